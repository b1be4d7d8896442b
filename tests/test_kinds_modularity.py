"""Modularity and the other scores on each kind of graph, against their definitions."""

from itertools import product

import networkx as nx
import numpy as np
import pytest

import coterie as ct
from coterie import generators, metrics
from coterie.multilevel.leiden import score
from coterie.multilevel.level import aggregate, connected_pieces
from coterie.multilevel.modularity import modularity_level
from coterie.runtime.context import running

KINDS = pytest.mark.parametrize(
    ("two_mode", "directed", "signed", "layered"), list(product([False, True], repeat=4))
)


def random_graph(seed, n, two_mode, directed, signed, layered):
    """A graph, and the matrix of each layer and sign. Without directions a loop counts twice."""
    random = np.random.default_rng(seed)
    sides = random.permutation(n) < n // 2
    rows, matrices = [], []
    for layer, sign in product("ab"[: 1 + layered], [1, -1][: 1 + signed]):
        matrix = random.choice([0, 0, 0, 0.3, 1, 2], (n, n))
        matrix *= (sides[:, None] != sides) if two_mode else 1
        matrix = matrix if directed else np.triu(matrix)
        rows += [(u, v, sign * matrix[u, v], layer) for u, v in np.argwhere(matrix)]
        matrices.append((sign, matrix if directed else matrix + matrix.T))
    source, target, weights, layer = zip(*rows, strict=True)
    options = {"sides": sides if two_mode else None, "layer": layer if layered else None}
    graph = ct.Graph.from_edges(source, target, weights, nodes=n, directed=directed, **options)
    return graph, matrices


def modularity_matrix(matrices, sides, resolution=1.0):
    """Barber's null is Leicht and Newman's within each block from one side to the other."""
    blocks = [1] if sides is None else [np.outer(sides, ~sides), np.outer(~sides, sides)]
    terms = [
        sign * (part - resolution * np.outer(part.sum(axis=1), part.sum(axis=0)) / part.sum())
        for sign, matrix in matrices
        for block in blocks
        if (part := matrix * block).any()
    ]
    return sum(terms) / sum(matrix.sum() for _, matrix in matrices)


def partitions(n):
    found = [[0]]
    for _ in range(n - 1):
        found = [[*labels, label] for labels in found for label in range(max(labels) + 2)]
    return np.array(found)


@KINDS
def test_modularity_follows_its_definition(two_mode, directed, signed, layered):
    graph, matrices = random_graph(0, 14, two_mode, directed, signed, layered)
    base, scale, unit = modularity_level(graph)
    total = sum(matrix.sum() for _, matrix in matrices) * (2 if directed else 1)
    offsets = []
    for seed in range(5):
        labels = np.random.default_rng(seed).permutation(14).astype(np.int32) % 3
        expected = modularity_matrix(matrices, graph.sides, 1.3)[labels[:, None] == labels].sum()
        assert metrics.modularity(graph, labels, resolution=1.3) == pytest.approx(expected, 1e-10)
        with running("", 0, 1, False) as context:
            offsets.append(score(base, 1.3 * scale, context, labels, 3) * unit / total - expected)
    assert np.ptp(offsets) < 1e-6


@KINDS
def test_the_search_nears_the_best_groups_that_friends_connect(two_mode, directed, signed, layered):
    every = partitions(7)
    together = every[:, :, None] == every[:, None, :]
    for seed in range(4):
        graph, matrices = random_graph(seed, 7, two_mode, directed, signed, layered)
        scores = (together * modularity_matrix(matrices, graph.sides)).sum(axis=(1, 2))
        net = sum(sign * (matrix + matrix.T) for sign, matrix in matrices)
        linked = together * ((net > 0) + np.eye(7))
        connected = ((np.linalg.matrix_power(linked, 6) > 0) == together).all(axis=(1, 2))
        found = ct.maximize_modularity(graph).modularity
        assert scores[connected].max() - 0.02 < found < scores.max() + 1e-12


def test_other_scores_count_positive_ties():
    arcs = [(0, 1, 2), (1, 0, 1), (1, 2, 1), (2, 3, 4), (3, 2, -1), (0, 3, -3)]
    source, target, weights = zip(*arcs, strict=True)
    graph = ct.Graph.from_edges(source, target, weights, nodes=4, directed=True)
    labels = [0, 0, 1, 1]
    assert metrics.clique_score(graph, labels).tolist() == [1, 0.5]
    assert metrics.normalized_cut(graph, labels) == pytest.approx(1 / 7 + 1 / 9)
    assert metrics.frustration(graph, labels) == pytest.approx(2 / 12)
    with pytest.raises(ct.CoterieError, match="does not take a directed graph"):
        metrics.p_clique_index(graph, labels, 0.5)
    star = ct.Graph.from_edges([0, 0], [1, 2], nodes=4, sides=[False, True, True, True])
    assert metrics.clique_score(star, [0] * 4).tolist() == [2 / 3]


def test_links_that_cancel_out_survive_aggregation():
    graph = ct.Graph([(0, 2, 1), (0, 3, -1), (1, 2, 1), (1, 3, -1), (0, 1, 1)])
    with running("", 0, 1, False) as context:
        top = aggregate(modularity_level(graph)[0], np.int32([0, 0, 1, 1]), 2, context.pool)
    assert (top.indices.tolist(), top.channels[0].tolist()) == ([1, 0], [0, 0])


@pytest.mark.parametrize(
    "make",
    [
        lambda sizes: generators.two_mode_block_model(sizes, degree=14),
        lambda sizes: generators.directed_block_model(sizes, degree=15),
        lambda sizes: generators.signed_block_model(sizes, degree=30, flipped=0.02),
        lambda sizes: generators.multilayer_block_model(sizes, noise_layers=1),
    ],
)
def test_large_graphs_give_their_groups_at_any_thread_count(make):
    graph, labels = make([4000] * 4)
    one, two = (ct.maximize_modularity(graph, threads=threads) for threads in (1, 2))
    assert (one.labels == two.labels).all()
    assert np.count_nonzero(one.sizes > 100) == 4
    pieces, _ = connected_pieces(graph.indptr, graph.indices, labels.astype(np.int32), 4)
    assert one.modularity > metrics.modularity(graph, pieces) - 0.001


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiDiGraph])
def test_networkx_gets_directed_modularity(kind):
    edges = generators.directed_block_model([60] * 5, mixing=0.4).graph.to_edges()
    network = kind(zip(edges.source.tolist(), edges.target.tolist(), strict=True))
    network.add_edges_from([(0, 0), (0, 1), (0, 1)], weight=3)
    ours = nx.community.louvain_communities(network, seed=0, backend="coterie")
    theirs = nx.community.louvain_communities(network, seed=0, backend="networkx")
    quality = nx.community.modularity(network, ours)
    assert quality > nx.community.modularity(network, theirs) - 0.005
    source, target, weights = zip(*network.edges(data="weight", default=1), strict=True)
    graph = ct.Graph.from_edges(source, target, weights, nodes=300, directed=True)
    assert metrics.modularity(graph, ours) == pytest.approx(quality, 1e-12)
