"""`spectral`, and the eigenvectors under it."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest
from graphs import assert_valid, karate, labelled, small_graphs
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eigh

import coterie as ct
from coterie.multilevel.leiden import form_level
from coterie.runtime.context import Context
from coterie.runtime.threads import ThreadPool
from coterie.spectra.laplacian import is_long, spectrum


def test_the_published_embedding_matches_a_dense_solve():
    graph = ct.generators.block_model([60] * 3, 0.3, 0.03).graph
    matrix = graph.adjacency.toarray()
    vectors = eigh(matrix, np.diag(matrix.sum(axis=1)))[1][:, -3:]
    rows = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    ours = ct.spectral(graph, 3, regularize=False).embedding
    assert np.allclose(ours @ ours.T, rows @ rows.T, atol=1e-4)


def test_multigrid_finds_the_known_eigenvalues_of_a_path():
    graph = ct.Graph(nx.path_graph(20_000))
    level, _ = form_level(graph.indptr, graph.indices, None, graph.loops)
    values, _ = spectrum(level, 5, Context(ThreadPool(1), 0), long=True)
    assert np.allclose(values, 1 - np.cos(np.pi * np.arange(5) / 19_999), rtol=0.01, atol=0)


def with_tail(head, length):
    nx.add_path(head, range(len(head) - 1, len(head) + length))
    return ct.Graph(head)


@pytest.mark.parametrize(
    "make",
    [
        lambda n: with_tail(nx.star_graph(n), 2 * n),
        lambda n: with_tail(nx.star_graph(2 * n), n),
        lambda n: with_tail(nx.barabasi_albert_graph(n, 5, seed=0), 2 * n),
    ],
    ids=["hub", "large hub", "random head"],
)
def test_multigrid_is_right_and_linear_on_a_path_with_a_busy_end(make):
    graph = make(400)
    level, _ = form_level(graph.indptr, graph.indices, None, graph.loops)
    assert is_long(level)
    matrix = graph.adjacency.toarray()
    exact = 1 - eigh(matrix, np.diag(matrix.sum(axis=1)), eigvals_only=True)[:-5:-1]
    values, _ = spectrum(level, 4, Context(ThreadPool(1), 0), long=True)
    assert np.allclose(values[1:], exact[1:], rtol=0.03, atol=0)

    # A filled coarse matrix would hold a number for each pair of the hub's 6,000 leaves.
    graph = make(6000)
    tracemalloc.start()
    try:
        assert ct.bisect(graph, objective="ncut").cut_weight == 1
        assert tracemalloc.get_traced_memory()[1] < 8 * 6000**2 / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("k", [2, 5, 20])
def test_planted_groups_and_their_number(k):
    graph = ct.generators.block_model([80] * k, 0.4, 0.01).graph
    for result in ct.spectral(graph), ct.spectral(graph, k):
        assert ct.metrics.nmi(result, np.arange(80 * k) // 80) == pytest.approx(1)


def test_k_is_estimated_on_rings_and_in_noise():
    assert ct.spectral(nx.ring_of_cliques(30, 5)).sizes.tolist() == [5] * 30
    assert ct.spectral(nx.gnm_random_graph(500, 4000, seed=0)).k == 1


@pytest.mark.parametrize(("count", "size"), [(50, 12), (60, 20), (25, 30), (40, 50)])
def test_a_coarse_copy_does_not_hide_the_gap(count, size):
    assert ct.spectral(ct.generators.ring_of_cliques(count, size).graph).k == count


def test_strong_groups_do_not_hide_weak_ones(shared):
    graph, truth = labelled(shared, "football")
    result = ct.spectral(graph)
    assert result.k >= 11
    assert ct.metrics.nmi(result, truth) > 0.89


@pytest.mark.parametrize("k", [None, 6])
def test_a_few_heavy_edges_do_not_take_the_vectors(k):
    graph = nx.planted_partition_graph(6, 60, 0.25, 0.02, seed=1)
    weights = np.random.default_rng(0).lognormal(0, 2, len(graph.edges))
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    result = ct.spectral(graph, k)
    assert ct.metrics.nmi(result, np.array(list(graph)) // 60) > 0.95


def test_dangling_nodes_do_not_take_a_vector(shared):
    graph, truth = labelled(shared, "polblogs-lcc")
    assert ct.metrics.nmi(ct.spectral(graph, 2), truth) > 0.68


def test_small_components_do_not_count_towards_k():
    pieces = nx.barbell_graph(30, 0), nx.complete_graph(25), nx.path_graph(2), nx.empty_graph(1)
    result = ct.spectral(nx.disjoint_union_all(pieces), 3)
    assert result.sizes.tolist() == [30, 30, 25, 2, 1]
    assert np.allclose(np.linalg.norm(result.embedding, axis=1), [1] * 85 + [0] * 3)


def test_more_large_components_than_k_are_said_so():
    graph = nx.disjoint_union_all([nx.complete_graph(10)] * 5)
    with pytest.warns(UserWarning, match="k is 2, but the graph has 5 large components"):
        result = ct.spectral(graph, 2)
    assert result.sizes.tolist() == [10] * 5
    assert "5 large components" in result.summary()
    assert not any("components" in note for note in ct.spectral(graph, 5).notes)


@pytest.mark.filterwarnings("ignore:k is")
@given(graph=small_graphs(), k=st.none() | st.integers(1, 24))
def test_any_graph_gets_a_valid_partition(graph, k):
    k = k and min(k, graph.n_nodes)
    result = ct.spectral(graph, k)
    assert_valid(result, graph, connected=False)
    assert result.n_communities >= (k or 1)
    assert np.isfinite(result.embedding).all()
    assert result.summary()


@pytest.mark.parametrize("k", [0, 2.5, 35])
def test_a_bad_k_is_named(k):
    with pytest.raises(ct.CoterieError, match=r"^k "):
        ct.spectral(karate(), k)
