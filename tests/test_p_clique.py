from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import assert_valid, karate, reweighted, set_partitions, small_graphs
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.stats import norm

import coterie as ct
from coterie.methods.p_clique import _strip_to_density
from coterie.thresholds import lower_bound, upper_bound

SEARCHES = [(search, refine) for search in ("multilevel", "spectral") for refine in (True, False)]
SHARES = st.sampled_from([0, 1e-9, 0.1, 0.2, 0.3, 1 / 3, 0.5, 2 / 3, 1]) | st.floats(0, 1)


@pytest.fixture(params=SEARCHES, ids=str, scope="module")
def p_clique(request):
    return partial(ct.p_clique, search=request.param[0], refine=request.param[1])


def assert_dense(graph, labels, p):
    matrix = graph.adjacency.toarray()
    np.fill_diagonal(matrix, 0)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        pairs = members.size * (members.size - 1)
        assert matrix[np.ix_(members, members)].sum() >= p * pairs * (1 - 1e-11)


@given(graph=small_graphs(), share=SHARES, scale=st.sampled_from([1, 7, 1e9]))
def test_every_community_is_dense_and_connected(p_clique, graph, share, scale):
    p = share * scale if graph.weighted else share
    result = p_clique(graph, p)
    assert_valid(result, graph)
    assert_dense(graph, result.labels, p)


@given(graph=small_graphs(), p=SHARES, seed=st.integers(0, 9))
def test_the_promise_holds_whatever_the_search_returns(graph, p, seed):
    labels = np.random.default_rng(seed).integers(min(graph.n_nodes, 3), size=graph.n_nodes)
    assert_dense(graph, _strip_to_density(graph, labels, p), p)


@pytest.mark.parametrize("p", [0.002, 0.05, 0.6, 1])
def test_the_promise_holds_on_a_graph_swept_in_rounds(p):
    graph = ct.generators.degree_corrected_block_model([500] * 40, mixing=0.5).graph
    assert np.nanmin(ct.metrics.clique_score(graph, ct.p_clique(graph, p))) >= p


@given(graph=small_graphs())
def test_zero_gives_the_components(p_clique, graph):
    assert p_clique(graph, 0).n_communities == connected_components(graph.adjacency)[0]


@pytest.mark.parametrize("weight", [1, 0.1, 1e-30])
def test_a_density_of_exactly_p_is_enough(p_clique, weight):
    cliques = nx.disjoint_union_all(map(nx.complete_graph, [7, 4, 2]))
    graph = ct.Graph(ct.Graph(cliques).adjacency * weight)
    assert p_clique(graph, weight).sizes.tolist() == [7, 4, 2]


def test_p_is_in_the_unit_of_the_weights(p_clique):
    edges = [(0, 1, 9), (1, 2, 9), (0, 2, 9), (2, 3, 1), (3, 4, 3), (4, 5, 3), (3, 5, 3)]
    sizes = [p_clique(edges, p).sizes.tolist() for p in (0.1, 2, 5, 10, 1e308)]
    assert sizes == [[6], [3, 3], [3, 1, 1, 1], [1] * 6, [1] * 6]
    matrix = ct.Graph(nx.les_miserables_graph()).adjacency
    for unit in (1e-30, 3.7, 1e30):
        found = p_clique(matrix * unit, 0.43 * unit)
        assert np.array_equal(found.labels, p_clique(matrix, 0.43).labels)


def test_self_loops_play_no_part(p_clique):
    looped = karate().adjacency.toarray() + 50 * np.eye(34)
    assert np.array_equal(p_clique(looped, 0.15).labels, p_clique(karate(), 0.15).labels)


def test_the_default_search_nearly_always_reaches_the_optimum():
    partitions = set_partitions(8)
    together = partitions[:, :, None] == partitions[:, None, :]
    reached = 0
    for seed in range(40):
        graph, p = ct.generators.erdos_renyi(8, 0.45, seed=seed), 0.21 + seed / 100
        if seed % 2:
            graph = reweighted(graph, lambda u, v: 0.5 + (u * v % 5) / 4)
        best = partitions[(together * (graph.adjacency.toarray() - p)).sum(axis=(1, 2)).argmax()]
        index = partial(ct.metrics.p_clique_index, graph, p=p)
        reached += index(ct.p_clique(graph, p)) >= index(best) - 1e-9
    assert reached >= 36


@pytest.mark.parametrize("p", [-0.1, 1.5, np.nan, "0.1", None, True])
def test_a_bad_p_is_named(p):
    with pytest.raises(ct.CoterieError, match="p must be a number from 0 to 1"):
        ct.p_clique(karate(), p)


def test_the_bounds_match_the_dissertations_examples():
    examples = {(100, 0.2): 0.118, (800, 0.1): 0.078, (50, 0.4): 0.257, (40, 0.3538): 0.1972}
    for arguments, published in examples.items():
        assert upper_bound(*arguments) == pytest.approx(published, abs=5e-4)
    assert lower_bound(10, 10, 0.05) == pytest.approx(0.0927, abs=5e-5)
    assert lower_bound(20, 20, 0.12) == pytest.approx(0.1518, abs=5e-5)
    assert upper_bound(100, 0.03) == upper_bound(1, 1.0) == 0


def test_the_upper_bound_matches_table_a3(shared):
    table = pd.read_csv(shared / "data" / "published" / "type-one-error.csv")
    table.loc[(table.n == 800) & (table.p0 == 0.02), "p"] = 0.0099  # a misprint
    bounds = [upper_bound(row.n, row.p0) for row in table.itertuples()]
    assert bounds == pytest.approx(table.p.tolist(), abs=1e-3)


@pytest.mark.parametrize("alpha", [1e-20, 0.001, 0.1, 0.5])
def test_the_bounds_hold_for_any_alpha(alpha):
    z = norm.isf(alpha)
    spread = np.sqrt(0.21 / (1 - alpha) / 999)
    expected = 0.3 - (z + norm.pdf(z) / (1 - alpha)) * spread
    assert upper_bound(1000, 0.3, alpha) == pytest.approx(expected)
    assert lower_bound(30, 70, 0.3, alpha) == pytest.approx(0.3 + z * 0.01)


@pytest.mark.parametrize("arguments", [(0, 0.1), (9, 1.1), (9, 0.1, 0), (9, 0.1, 1), (9.5, 0.1)])
def test_the_bounds_refuse_nonsense(arguments):
    for bound in (upper_bound, partial(lower_bound, 5)):
        with pytest.raises(ct.CoterieError):
            bound(*arguments)
