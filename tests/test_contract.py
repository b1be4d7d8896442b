"""What every method promises, on the inputs that have broken other libraries."""

import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import assert_valid, karate, reweighted, small_graphs
from hypothesis import given
from scipy import sparse

import coterie as ct

METHODS = {
    "detect": ct.detect,
    "modularity": ct.maximize_modularity,
    "eigenvector": partial(ct.maximize_modularity, search="spectral"),
    "p_clique": partial(ct.p_clique, p=0.1),
    "local_clique": ct.local_clique,
    "bisect": ct.bisect,
    "spectral": ct.spectral,
}


def check(method, graph):
    """The spectral cuts do not promise connected sides."""
    result = method(graph)
    assert_valid(result, graph, connected=method not in (ct.bisect, ct.spectral))
    return result


@pytest.fixture(params=METHODS, scope="module")
def method(request):
    return METHODS[request.param]


@pytest.fixture(scope="module")
def large():
    """Large enough to be swept in rounds, and noisy enough that any race would show."""
    return ct.generators.block_model([300] * 40, np.eye(40) * 0.04 + 0.0015, seed=1).graph


@given(graph=small_graphs())
def test_any_small_graph_gets_a_valid_partition(method, graph):
    assert check(method, graph).summary()


def test_every_graph_of_the_atlas(method):
    for network in nx.graph_atlas_g():
        graph = ct.Graph(network)
        check(method, graph)


def test_three_cliques_joined_in_a_triangle(method):
    if method is ct.bisect:
        pytest.skip("gives two sides")
    network = nx.disjoint_union_all([nx.complete_graph(5)] * 3)
    network.add_edges_from([(0, 5), (5, 10), (10, 0)])
    result = method(network)
    assert result.labels.tolist() == [0] * 5 + [1] * 5 + [2] * 5
    assert result.modularity == pytest.approx(19 / 33)


@pytest.mark.parametrize(
    "network",
    [
        nx.disjoint_union_all([nx.path_graph(4), nx.empty_graph(3), nx.star_graph(9)]),
        nx.path_graph(3000),
        nx.grid_2d_graph(40, 40),
        nx.star_graph(2000),
        nx.complete_bipartite_graph(30, 40),
    ],
    ids=["forest", "path", "grid", "star", "two-sided"],
)
def test_awkward_shapes(method, network):
    graph = ct.Graph(network)
    check(method, graph)


def test_graphs_with_next_to_nothing(method):
    assert method(nx.Graph()).communities() == []
    assert method(nx.empty_graph(3)).communities() == [{0}, {1}, {2}]
    assert method(nx.Graph({0: [1], 2: []})).communities() == [{0, 1}, {2}]
    assert method([(0, 1, 0.0), (1, 2, 0.0)]).n_communities == 3
    assert method(np.eye(3)).n_communities == 3


def test_the_same_call_gives_the_same_answer(method):
    graph = karate()
    assert len({method(graph).labels.tobytes() for _ in range(20)}) == 1


@pytest.mark.parametrize("weighted", [False, True])
def test_labels_do_not_depend_on_threads(method, large, weighted):
    if weighted:
        large = reweighted(large, lambda u, v: np.random.default_rng(0).lognormal(size=u.size))
    results = [method(large, threads=threads) for threads in (1, 3, 7)]
    assert {result.labels.tobytes() for result in results} == {
        check(method, large).labels.tobytes()
    }


def test_calls_from_several_threads(method, large):
    with ThreadPoolExecutor(3) as pool:
        answers = set(pool.map(lambda _: method(large, threads=2).labels.tobytes(), range(3)))
    assert answers == {method(large).labels.tobytes()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_call_after_a_fork(method, large):
    expected = method(large, threads=2).labels
    with multiprocessing.get_context("fork").Pool(1) as pool:
        result = pool.apply_async(method, (large,), {"threads": 2}).get(timeout=120)
    assert np.array_equal(result.labels, expected)


def test_an_interrupt_ends_the_run_and_its_threads(method, large):
    before = threading.active_count()

    def interrupt(stage, fraction):
        if fraction > 0.1:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        method(large, threads=2, progress=interrupt)
    assert threading.active_count() == before


def test_progress_rises_to_one(method):
    fractions = []
    method(karate(), progress=lambda stage, fraction: fractions.append(fraction))
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_gains_that_tie_within_rounding(method):
    grid = ct.Graph(nx.grid_2d_graph(20, 20))
    graph = reweighted(grid, lambda u, v: np.array([0.1, 0.2, 0.1 + 0.2, 0.3])[(u + v) % 4])
    check(method, graph)


@pytest.mark.parametrize("factor", [1e-30, 1e30, 3.7])
def test_the_unit_of_weights_does_not_matter(method, factor):
    matrix = ct.Graph(nx.les_miserables_graph()).adjacency
    scaled = {"p": 0.1 * factor} if method is METHODS["p_clique"] else {}
    assert np.array_equal(method(matrix * factor, **scaled).labels, method(matrix).labels)


def test_row_and_column_order_do_not_matter(method):
    table = nx.to_pandas_edgelist(nx.les_miserables_graph())
    shuffled = table.sample(frac=1, random_state=0)
    swapped = shuffled.rename(columns={"source": "target", "target": "source"})
    assert method(swapped).to_dict() == method(table).to_dict()


def test_every_matrix_form_gives_one_answer(method):
    matrix = karate().adjacency
    wide = matrix.copy()
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    frozen = matrix.toarray()
    frozen.flags.writeable = False
    for form in (sparse.csr_matrix(matrix), matrix.tocoo(), wide, frozen):
        assert np.array_equal(method(form).labels, method(matrix).labels)


def test_names_come_back_as_they_were(method):
    table = pd.DataFrame({"source": ["007", "NA"], "target": ["7", "null"]})
    result = method(table)
    assert result.communities() == [{"007", "7"}, {"NA", "null"}]
    assert result.to_frame()["node"].tolist() == ["007", "7", "NA", "null"]
    assert set(method([(10**19 + 1, 10**19 + 2)]).to_dict()) == {10**19 + 1, 10**19 + 2}


def test_a_result_is_immutable_and_pickles(method):
    result = method(karate(), seed=3)
    for copy in (result, pickle.loads(pickle.dumps(result))):
        assert (copy.seed, copy.version) == (3, ct.__version__)
        assert copy.summary() == result.summary()
        with pytest.raises(ValueError, match="read-only"):
            copy.labels[0] = 1
        with pytest.raises(AttributeError, match="immutable"):
            copy.method = "other"


@pytest.mark.parametrize("option", [{"seed": -1}, {"seed": 0.5}, {"threads": 0}, {"progress": "x"}])
def test_a_bad_option_is_named(method, option):
    with pytest.raises(ct.CoterieError, match=next(iter(option))):
        method(karate(), **option)
