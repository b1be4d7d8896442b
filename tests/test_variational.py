"""The variational mixed-membership fit and its start."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import coterie as ct
from coterie.bayes.start import _split, count_blends, starting_labels
from coterie.bayes.variational import fit_variational
from coterie.generators import block_model, overlapping_block_model, ring_of_cliques
from coterie.runtime.threads import ThreadPool


def fit(graph, k, start=None, threads=1, report=lambda stage, fraction: None):
    with ThreadPool(threads) as pool:
        start = starting_labels(graph, k, None, 0, pool) if start is None else start
        return fit_variational(graph, k, start, pool=pool, report=report)


def matched(mean, truth):
    return mean[:, linear_sum_assignment(-truth.T @ mean)[1]]


@pytest.fixture(scope="module")
def planted():
    return overlapping_block_model([1500, 1000, 700, 500, 300], degree=30)


def test_planted_overlap_is_recovered(planted):
    result, truth = fit(planted.graph, 5), planted.memberships
    mean = matched(result.mean, truth)
    assert result.converged
    assert np.allclose(mean.sum(axis=1), 1)
    assert np.corrcoef(mean.ravel(), truth.ravel())[0, 1] > 0.98
    assert ((mean >= 0.25) == (truth > 0)).all(axis=1).mean() > 0.97


def test_threads_do_not_change_the_fit(planted):
    assert np.array_equal(fit(planted.graph, 5).mean, fit(planted.graph, 5, threads=3).mean)


def test_link_rates_add_up_to_the_edges(planted):
    first, second = np.random.default_rng(0).integers(4000, size=(2, 200_000))
    factors = fit(planted.graph, 5).factors
    assert (factors[first] * factors[second]).sum(axis=1).mean() * 4000**2 / 2 == pytest.approx(
        planted.graph.n_edges, rel=0.06
    )


def test_a_stray_edge_forces_no_overlap():
    result = fit(ring_of_cliques(8, 12).graph, 8)
    assert result.mean.max(axis=1).min() > 0.98


def test_a_report_can_stop_the_fit(planted):
    def stop(stage, fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(planted.graph, 5, threads=2, report=stop)


def test_an_overlap_that_detect_sets_apart_is_no_community():
    density = np.array([[4, 0, 0, 2], [0, 4, 0, 2], [0, 0, 16, 0], [2, 2, 0, 2]]) / 40 + 0.001
    graph, labels = block_model([600, 600, 60, 400], density)
    found = ct.detect(graph)
    assert found.n_communities == 4
    assert count_blends(found, ThreadPool(1)) == 1
    mean = fit(graph, 3).mean
    assert np.sort(mean[labels == 3].mean(axis=0)) == pytest.approx([0, 0.5, 0.5], abs=0.05)


@pytest.mark.parametrize("k", [1, 2, 5, 6, 13, 48])
def test_the_start_has_k_groups(k):
    labels = starting_labels(ring_of_cliques(6, 8).graph, k, None, 0, ThreadPool(1))
    assert np.unique(labels).tolist() == list(range(k))


def test_small_components_do_not_use_up_k():
    edges = [*combinations(range(30), 2), *combinations(range(30, 60), 2), (0, 30)]
    graph = ct.Graph(edges + [(node, node + 1) for node in range(60, 100, 2)])
    labels = starting_labels(graph, 2, None, 0, ThreadPool(1))
    for start in labels, np.where(labels[:, None] < 0, 0.5, np.eye(2)[labels]):
        mean = fit(graph, 2, start).mean
        assert np.allclose(mean.sum(axis=1), 1)
        assert ct.metrics.nmi(mean[:60].argmax(axis=1), np.arange(60) // 30) == 1


def test_a_group_with_two_real_halves_is_split_before_a_larger_one():
    graph, truth = block_model([900, 200, 200], [0.03, 0.12, 0.12], 0.002)
    labels = np.minimum(truth, 1)
    _split(graph, labels, 3, np.random.default_rng(0))
    assert ct.metrics.nmi(labels, truth) > 0.97
