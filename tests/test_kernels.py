"""The kernels against plain NumPy and SciPy. CI runs this file again with bounds checking."""

from unittest import mock

import networkx as nx
import numba
import numpy as np
import pytest
from graphs import assert_valid, reweighted, small_graphs
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

import coterie as ct
from coterie.kernels.ranks import look_up
from coterie.kernels.statistics import log
from coterie.multilevel import moves, writing
from coterie.multilevel.blocks import Blocks, subgraph
from coterie.multilevel.leiden import form_level
from coterie.multilevel.level import aggregate, connected_pieces
from coterie.optimize import schedule, splitting
from coterie.runtime.threads import ThreadPool

seeds = st.integers(0, 1000)


def random_labels(graph, seed, k=4):
    return np.random.default_rng(seed).integers(k, size=graph.n_nodes, dtype=np.int32)


def dense(indptr, indices, weights):
    data = np.ones(indices.size) if weights is None or not weights.size else weights
    return csr_array((data, indices, indptr), shape=(indptr.size - 1,) * 2).toarray()


class EagerPool(ThreadPool):
    def shares(self, work):
        return self.size


@given(small_graphs(), seeds, st.integers(1, 3))
def test_aggregation_and_filtering_are_matrix_products(graph, seed, threads):
    level, _ = form_level(graph.indptr, graph.indices, graph.weights)
    matrix, labels = dense(level.indptr, level.indices, *level.channels), random_labels(graph, seed)
    with EagerPool(threads) as pool, mock.patch.object(writing, "_ENTRIES_A_ROUND", 1 + seed % 50):
        coarse = aggregate(level, labels, 4, pool)
        blocks = Blocks(level, labels, 4)
        inner = blocks.cut_out(blocks.starts, pool)
    expected = np.eye(4)[labels].T @ matrix @ np.eye(4)[labels] * (1 - np.eye(4))
    assert dense(coarse.indptr, coarse.indices, *coarse.channels) == pytest.approx(expected, 1e-6)
    kept = (matrix * (labels[:, None] == labels))[blocks.members][:, blocks.members]
    assert np.array_equal(dense(inner.indptr, inner.indices, *inner.channels), kept)


@given(small_graphs(), seeds)
def test_subgraphs_and_connected_pieces(graph, seed):
    rows = graph.indptr, graph.indices, graph.weights
    matrix, labels = dense(*rows), random_labels(graph, seed, 2)
    nodes = np.flatnonzero(labels)
    assert np.array_equal(
        dense(*subgraph(*rows, labels > 0, ThreadPool(1))), matrix[nodes][:, nodes]
    )
    count, expected = connected_components(csr_array(matrix * (labels[:, None] == labels)))
    pieces, found = connected_pieces(graph.indptr, graph.indices, labels, 2)
    assert (found, pieces.tolist()) == (count, expected.tolist())


@given(small_graphs(), seeds)
def test_moves_end_where_no_node_can_gain(graph, seed):
    assume(graph.indices.size)
    level, _ = form_level(graph.indptr, graph.indices, None)
    form, result = moves.Form(level.channels[0], np.ones(graph.n_nodes), 0.3), None
    for attempt in range(8):
        result = moves.move_nodes(
            moves.Context(ThreadPool(1), seed + attempt), level, form, result, settled=0
        )
    gains = dense(graph.indptr, graph.indices, None) - 0.3 * (1 - np.eye(graph.n_nodes))
    by_group = gains @ np.eye(result[1] + 1)[result[0]]
    assert (by_group.max(axis=1) <= by_group[np.arange(graph.n_nodes), result[0]] + 1e-6).all()


@pytest.mark.parametrize("method", [ct.detect, ct.maximize_modularity])
def test_sweeps_in_rounds_on_a_small_graph(method, monkeypatch):
    monkeypatch.setattr(moves, "_WORK_WORTH_ROUNDS", 0)
    monkeypatch.setattr(moves, "_NODES_WORTH_ROUNDS", 0)
    monkeypatch.setattr(splitting, "_ENTRIES_A_BATCH", 500)
    graph, planted = ct.generators.sbm("SBM4", seed=0)
    for network in (graph, reweighted(graph, lambda u, v: 1.0 + (u + v) % 3)):
        results = [method(network, threads=threads) for threads in (1, 3, 16)]
        assert all(np.array_equal(results[0].labels, other.labels) for other in results)
        assert ct.metrics.nmi(results[0], planted) > 0.6
    star = ct.Graph(nx.star_graph(50))
    assert_valid(method(star), star)


@pytest.mark.parametrize("full_effort", [10**5, 1])
@given(small_graphs())
def test_whole_searches_stay_in_bounds(full_effort, graph):
    with mock.patch.object(schedule, "_FULL_EFFORT", full_effort):
        result = ct.detect(graph)
    assert len(result.community_frame()) == result.n_communities
    assert_valid(result.hierarchy.cut(result.hierarchy.fewest), graph)
    assert_valid(ct.maximize_modularity(graph), graph)


@pytest.mark.parametrize("kind", ["two_mode", "directed", "signed", "multilayer"])
@given(seeds, st.integers(4, 14), st.integers(3, 6))
def test_chains_on_each_kind_stay_in_bounds(kind, seed, size, degree):
    graph, _ = getattr(ct.generators, f"{kind}_block_model")([size] * 2, degree=degree, seed=seed)
    result = ct.detect(graph, seed=seed)
    assert 0 <= result.evidence < np.inf
    assert ((result.confidence >= 0) & (result.confidence <= 1)).all()


def test_a_group_that_loses_one_side_keeps_finite_rates():
    graph = ct.Graph(nx.davis_southern_women_graph())
    assert all(np.isfinite(ct.detect(graph, seed=seed).confidence).all() for seed in range(20))


@pytest.mark.parametrize("degree", [1, 2, 3, 8])
def test_connected_pieces_of_sparse_groups_on_threads(degree):
    graph = ct.generators.erdos_renyi(3000, degree=3 * degree, seed=degree)
    labels, links = random_labels(graph, degree, 3), graph.adjacency.tocoo()
    inside = labels[links.row] == labels[links.col]
    within = csr_array((links.data[inside], (links.row[inside], links.col[inside])), links.shape)
    with EagerPool(3) as pool:
        pieces, count = connected_pieces(graph.indptr, graph.indices, labels, 3, pool)
    expected = connected_components(within)
    assert (count, pieces.tolist()) == (expected[0], expected[1].tolist())


@pytest.mark.parametrize("weighted", [False, True])
def test_long_rows_end_where_no_node_can_gain(weighted):
    graph, _ = ct.generators.block_model([90, 60, 40], 0.9, 0.3)
    if weighted:
        graph = reweighted(graph, lambda u, v: 9.0 + (u + v) % 3)
    level, _ = form_level(graph.indptr, graph.indices, graph.weights)
    form, result = moves.Form(level.channels[0], np.ones(190), 0.45), None
    for seed in range(4):
        result = moves.move_nodes(
            moves.Context(ThreadPool(1), seed), level, form, result, settled=0
        )
    gains = dense(level.indptr, level.indices, *level.channels) - 0.45 * (1 - np.eye(190))
    by_group = gains @ np.eye(result[1] + 1)[result[0]]
    assert result[1] == 3
    assert (by_group.max(axis=1) <= by_group[np.arange(190), result[0]] + 1e-6).all()


@given(seeds, st.integers(0, 700), st.integers(0, 40))
def test_classes_are_those_of_a_sorted_search(seed, count, marks):
    random = np.random.default_rng(seed)
    values = random.integers(-20, 20, count) / 2
    floors = np.unique(np.append(-np.inf, random.integers(-10, 10, marks)))
    classes = np.empty(count, np.int16)
    look_up(values, floors, classes)
    assert np.array_equal(classes, floors.searchsorted(values, side="right") - 1)


def test_the_inline_logarithm_against_numpy():
    values = np.exp(np.random.default_rng(0).uniform(-700, 700, 1000))
    inline = numba.njit(lambda value: log(value))
    assert list(map(inline, values)) == pytest.approx(np.log(values), rel=1e-14, abs=1e-13)
