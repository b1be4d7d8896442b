import math
import pickle
import sys

import networkx as nx
import numpy as np
import pytest
from graphs import assert_valid, karate, reweighted, small_graphs
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

import coterie as ct
from coterie.multilevel.leiden import form_level
from coterie.runtime.context import Context
from coterie.runtime.threads import ThreadPool
from coterie.spectra.bisection import Split, divide

PUBLISHED = {"null": "uniform", "refine": False}


def test_many_components_are_not_peeled_one_at_a_time():
    blocks = []

    def peel(block, context):
        blocks.append(block.n_nodes)
        return Split(np.arange(block.n_nodes) < 2 if block.n_nodes > 2 else None, 0.0, 0.0)

    graph = ct.Graph(nx.Graph((node, node + 1) for node in range(0, 2000, 2)))
    level, _ = form_level(graph.indptr, graph.indices, None)
    divide(level, peel, Context(ThreadPool(1), 0), components_first=False)
    assert blocks == [2] * 1000


def algorithm_4_1(matrix, nodes):
    """The dissertation's text, in dense algebra, except that a leaf falls into its components."""
    n, block = len(nodes), matrix[np.ix_(nodes, nodes)]
    if n == 1:
        return [set(nodes)]
    p = ct.thresholds.upper_bound(n, block.sum() / (n * (n - 1)))
    sides = np.linalg.eigh(block - p * (1 - np.eye(n)))[1][:, -1] >= 0
    if p * sides.sum() * (~sides).sum() <= block[sides][:, ~sides].sum():
        sides = connected_components(block)[1] == 0
    if sides.all():
        return [set(nodes)]
    return algorithm_4_1(matrix, nodes[sides]) + algorithm_4_1(matrix, nodes[~sides])


@pytest.mark.parametrize("seed", range(4))
def test_the_published_form_follows_the_text(seed):
    graph = ct.generators.sbm("SBM5", seed=seed).graph
    expected = algorithm_4_1(graph.adjacency.toarray(), np.arange(graph.n_nodes))
    found = ct.local_clique(graph, **PUBLISHED).communities()
    assert sorted(map(sorted, found)) == sorted(map(sorted, expected))


def mean_nmi(name, draws, **options):
    cases = [ct.generators.sbm(name, seed=seed) for seed in range(draws)]
    return np.mean([ct.metrics.nmi(ct.local_clique(g, **options), truth) for g, truth in cases])


@pytest.mark.parametrize(
    ("name", "draws", "published"),
    [
        ("SBM1", 60, 0.8596),
        ("SBM2", 5, 0.9687),
        ("SBM3", 1, 0.9895),
        ("SBM4", 30, 0.9493),
        ("SBM5", 30, 0.9724),
        ("SBM6", 30, 0.9008),
    ],
)
def test_table_4_13(name, draws, published):
    assert mean_nmi(name, draws) >= published
    assert mean_nmi(name, draws, **PUBLISHED) == pytest.approx(published, abs=0.05)


def test_the_karate_club_is_whole_as_published_and_two_by_default():
    assert ct.local_clique(karate(), **PUBLISHED).n_communities == 1
    assert ct.local_clique(karate()).n_communities == 2


def test_a_sparse_real_graph(shared):
    import pandas as pd

    graph = ct.read(shared / "data/graphs/cora.edges.csv.gz")
    truth = pd.read_csv(shared / "data/graphs/cora.labels.csv.gz", index_col="node")["label"]
    assert ct.metrics.ami(ct.local_clique(graph), truth.loc[graph.nodes].to_numpy()) > 0.3


@pytest.mark.parametrize(("n", "degree"), [(20, 8), (300, 3), (300, 12)])
@pytest.mark.parametrize("uneven", [False, True])
def test_few_nodes_leave_a_structureless_graph(n, degree, uneven):
    shares = []
    for seed in range(40):
        graph = ct.generators.erdos_renyi(n, degree=degree, seed=seed)
        if uneven:
            graph = ct.generators.degree_corrected_block_model([n], degree=degree, seed=seed).graph
        giant = max(map(len, nx.connected_components(nx.Graph(graph.adjacency))))
        shares.append(1 - ct.local_clique(graph).sizes[0] / giant)
    assert np.mean(shares) <= 0.025


def test_noisy_weights_hide_nothing():
    graph, truth = ct.generators.sbm("SBM2")
    noisy = reweighted(graph, lambda u, v: np.random.default_rng(0).lognormal(0, 2, u.size))
    assert ct.metrics.nmi(ct.local_clique(noisy), truth) > 0.97


def test_groups_that_only_the_weights_show_despite_an_outlier():
    truth = np.arange(90) // 30
    weights = np.triu(np.random.default_rng(0).random((90, 90)) + (truth[:, None] == truth), 1)
    weights[0, 1] = 1e9
    assert ct.metrics.nmi(ct.local_clique(weights + weights.T), truth) == pytest.approx(1)


@given(small_graphs(), st.sampled_from(["auto", "uniform", "degree"]), st.booleans())
def test_the_tree_is_a_binary_division_of_the_nodes(graph, null, refine):
    result = ct.local_clique(graph, null=null, refine=refine, alpha=0.4)
    assert_valid(result, graph)
    tree = result.tree
    assert sorted(tree.members(0)) == graph.nodes.tolist()
    for place, block in enumerate(tree):
        if block.left is None:
            assert not block.gain > 0
            assert refine or set(tree.members(place)) == result.communities()[block.community]
        else:
            assert block.gain > 0 or math.isnan(block.gain)
            assert tree[block.left].parent == tree[block.right].parent == place
            assert tree.members(place) == tree.members(block.left) + tree.members(block.right)


@pytest.mark.parametrize("refine", [False, True])
def test_the_figures_of_the_tree(refine):
    graph = reweighted(ct.generators.sbm("SBM5").graph, lambda u, v: np.full(u.size, 2.5))
    matrix = graph.adjacency.toarray()
    result = ct.local_clique(graph, null="uniform", refine=refine)
    tree = pickle.loads(pickle.dumps(result)).tree
    assert len(tree.to_frame()) == len(tree) >= 5
    for place, block in enumerate(tree):
        inside = matrix[np.ix_(tree.members(place), tree.members(place))].sum()
        assert block.density * block.size * (block.size - 1) == pytest.approx(inside)
        if block.left is not None and not math.isnan(block.gain):
            across = matrix[np.ix_(tree.members(block.left), tree.members(block.right))]
            assert block.gain == pytest.approx(block.threshold * across.size - across.sum())


def test_a_recursion_deeper_than_the_stack():
    graph = ct.Graph(nx.path_graph(2 * sys.getrecursionlimit()))
    level, _ = form_level(graph.indptr, graph.indices, None)

    def peel(block, context):
        return Split(np.arange(block.n_nodes) == 0, 1, 1)

    assert np.unique(divide(level, peel, Context(ThreadPool(1), 0)).leaves).size == graph.n_nodes


@pytest.mark.parametrize("option", [{"alpha": 0}, {"alpha": 1}, {"alpha": "x"}, {"null": "er"}])
def test_a_bad_option_is_named(option):
    with pytest.raises(ct.CoterieError, match=next(iter(option))):
        ct.local_clique(karate(), **option)
