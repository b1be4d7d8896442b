"""Graphs and checks that the tests of several methods share."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy.sparse import triu
from scipy.sparse.csgraph import connected_components

import coterie as ct
from coterie.models.model import base_level
from coterie.models.ranks import rank_weights


def karate():
    return ct.Graph(nx.karate_club_graph(), weight=None)


def reweighted(graph, weigh):
    """The same edges, weighed by ``weigh(source, target)``."""
    upper = triu(graph.adjacency, 1).tocoo()
    weights = weigh(upper.row, upper.col)
    return ct.Graph.from_edges(upper.row, upper.col, weights, nodes=graph.n_nodes)


def ranked_level(graph):
    return base_level(graph.indptr, graph.indices, rank_weights(graph.indptr, graph.weights))


def largest_component(graph):
    component = connected_components(graph.adjacency)[1]
    kept = np.flatnonzero(component == np.bincount(component).argmax())
    return ct.Graph(graph.adjacency[kept][:, kept]), kept


def labelled(shared, name):
    """The unweighted largest component of a reference graph, and its published labels."""
    import pandas as pd

    folder = shared / "data" / "graphs"
    whole = ct.read(folder / f"{name}.edges.csv.gz", weight=None)
    graph, kept = largest_component(whole)
    labels = pd.read_csv(folder / f"{name}.labels.csv.gz", index_col="node")["label"]
    return graph, labels.loc[whole.nodes[kept]].to_numpy()


def set_partitions(n):
    """Every partition of n items, as labels in order of appearance."""
    partitions = [[0]]
    for _ in range(n - 1):
        partitions = [[*p, label] for p in partitions for label in range(max(p) + 2)]
    return np.array(partitions, np.int32)


def assert_valid(result, graph, connected=True):
    assert list(result.nodes) == list(graph.nodes)
    assert np.array_equal(np.bincount(result.labels), result.sizes)
    assert (result.sizes > 0).all()
    assert (np.diff(result.sizes) <= 0).all()
    if connected and graph.n_nodes:
        inside = graph.adjacency.tocoo()
        inside.data *= result.labels[inside.row] == result.labels[inside.col]
        inside.eliminate_zeros()
        pieces = connected_components(inside)[1]
        pairs = np.unique(np.column_stack([result.labels, pieces]), axis=0)
        assert len(pairs) == result.n_communities


@st.composite
def small_graphs(draw, most_nodes=24):
    n = draw(st.integers(1, most_nodes))
    node = st.integers(0, n - 1)
    weight = st.sampled_from([1.0] if draw(st.booleans()) else [0, 0.1, 0.2, 0.3, 1, 7, 1e9])
    edges = draw(st.lists(st.tuples(node, node, weight), max_size=4 * n))
    source, target, weights = np.array(edges).reshape(-1, 3).T
    return ct.Graph.from_edges(source.astype(int), target.astype(int), weights, nodes=n)


def nested(graph, labellings, own, **facts):
    """A result with the given levels, finest first, of which it is number ``own``."""
    levels = [ct.Partition(graph, np.asarray(labels), "given", {}, 0) for labels in labellings]
    findings = {"communities_by_level": [level.n_communities for level in levels]}
    vars(levels[own]).update(facts, levels=tuple(levels), _findings=lambda: findings)
    return levels[own]
