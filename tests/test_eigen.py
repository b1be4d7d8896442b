"""The operator and its solver, against dense algebra."""

import networkx as nx
import numpy as np
import pytest

import coterie as ct
from coterie.multilevel.leiden import form_level
from coterie.runtime.threads import ThreadPool
from coterie.spectra.eigen import Operator, leading_eigenpairs

NETWORKS = {
    "small": nx.les_miserables_graph(),
    "random": nx.gnp_random_graph(300, 0.03, seed=1),
    "copies": nx.disjoint_union_all([nx.gnp_random_graph(50, 0.2, seed=1)] * 5),
    "star": nx.star_graph(200),
    "empty": nx.empty_graph(150),
    "cycle": nx.cycle_graph(200),
    "two-sided": nx.complete_bipartite_graph(70, 80),
}


def operator_of(network, **terms):
    graph = ct.Graph(network)
    level, _ = form_level(graph.indptr, graph.indices, graph.weights)
    return Operator(level.indptr, level.indices, level.channels[0], **terms)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_operator_is_its_formula(weighted):
    random = np.random.default_rng(0)
    upper = np.triu(random.random((40, 40)) < 0.3, 1) * (random.random((40, 40)) if weighted else 1)
    matrix = (upper + upper.T) / upper.max()
    scale, diagonal, x, vector = random.random((4, 40))
    operator = operator_of(matrix, scale=scale, diagonal=diagonal, x=x, resolution=0.3)
    expected = matrix * np.outer(scale, scale) + np.diag(diagonal) - 0.3 * np.outer(x, x)
    assert np.allclose(operator.dense(), expected, atol=1e-6)
    assert np.allclose(operator.apply(vector, ThreadPool(1)), expected @ vector, atol=1e-6)


@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize("name", NETWORKS)
def test_the_largest_eigenpairs_with_their_repeats(name, count):
    operator = operator_of(NETWORKS[name], x=np.ones(len(NETWORKS[name])), resolution=0.5)
    values, vectors = leading_eigenpairs(operator, count, seed=0, pool=ThreadPool(1))
    matrix = operator.dense()
    assert np.allclose(values, np.linalg.eigvalsh(matrix)[::-1][:count], atol=1e-5)
    assert np.allclose(vectors.T @ vectors, np.eye(count))
    assert np.allclose(matrix @ vectors, vectors * values, atol=1e-5)


def test_a_solve_cut_short_returns_its_best():
    operator = operator_of(nx.path_graph(5_000))
    values, vectors = leading_eigenpairs(operator, 1, seed=0, pool=ThreadPool(1), steps=60)
    assert 1.99 < values[0] < 2
    assert np.linalg.norm(vectors) == pytest.approx(1)


def test_threads_change_no_bit():
    operator = operator_of(ct.generators.block_model([1500] * 3, 0.1, 0.02).graph.adjacency)
    answers = set()
    for threads in (1, 2, 5):
        with ThreadPool(threads) as pool:
            answers.add(leading_eigenpairs(operator, 3, seed=0, pool=pool)[1].tobytes())
    assert len(answers) == 1
