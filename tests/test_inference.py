"""The sum over partitions, the confidence and the levels."""

import math
from itertools import pairwise, product

import networkx as nx
import numpy as np
import pytest
from graphs import assert_valid, largest_component, ranked_level
from scipy.special import logsumexp

import coterie as ct
from coterie.generators import block_model, degree_corrected_block_model, erdos_renyi
from coterie.graph.crosstab import heirs
from coterie.inference.estimate import best_partition
from coterie.inference.race import Chain
from coterie.inference.sampler import Sampler
from coterie.kernels.triangles import close_wedges
from coterie.metrics import ami
from coterie.models.network import Network
from coterie.models.selection import plain_model
from coterie.multilevel.level import group_stats
from coterie.runtime.context import Context
from coterie.runtime.threads import ONE_THREAD


@pytest.mark.parametrize("null", ["degree", "uniform"])
def test_annealing_estimates_the_sum_over_all_labellings(null):
    model = plain_model(ranked_level(ct.Graph(nx.barbell_graph(3, 1))), null)

    def score(labels):
        return model.score(group_stats(model.base, np.array(labels, np.int32), 4))

    exact = logsumexp([score(labels) for labels in product((1, 2, 3), repeat=7)])
    estimates, context = [], Context(ONE_THREAD, 0)
    for _ in range(3000):
        sampler = Sampler(model, np.array([1, 1, 1, 3, 2, 2, 2]), context)
        sampler.chain.slots["group"][:, :3], sampler.chain.slots["mass"][:, :3] = (1, 2, 3), 0.3
        labels, weight = sampler.anneal(2)
        estimates.append(weight + score(labels))
    assert logsumexp(estimates) - math.log(3000) == pytest.approx(exact, abs=0.3)


@pytest.fixture(scope="module")
def faint():
    """Two groups whose best single partition has no evidence."""
    whole, groups = block_model([2000, 2000], 8.5 / 4000, 1.5 / 4000)
    graph, kept = largest_component(whole)
    return graph, groups[kept], ct.detect(graph)


def test_faint_groups_are_found_by_the_sum(faint):
    graph, groups, result = faint
    assert ct.metrics.evidence(graph, groups) < 0 < 100 < result.evidence
    assert ami(result, groups) > 0.5
    assert_valid(result, graph)
    assert np.array_equal(ct.detect(graph, threads=1).labels, result.labels)


def calibration_error(result, groups):
    right = heirs(result.codes, groups, result.n_communities)[result.codes] == groups
    bins = np.minimum(10 * result.confidence, 9).astype(int)
    return np.abs(np.bincount(bins, right - result.confidence)).sum() / right.size


def test_confidence_is_calibrated(faint):
    assert calibration_error(faint[2], faint[1]) < 0.03
    graph, groups = block_model([300] * 10, 50 / 3000, 4 / 3000)
    result = ct.detect(graph)
    assert calibration_error(result, groups) < 0.03
    assert 0.05 < result.describe()["unsure_share"] == np.mean(result.confidence < 0.8)


def test_a_node_between_two_cliques_is_torn():
    network = nx.barbell_graph(10, 1)
    network.add_edges_from((10, node) for node in (*range(3, 9), *range(12, 18)))
    result = ct.detect(network)
    assert result.confidence[result.nodes == 10] == pytest.approx(0.5, abs=0.1)
    assert result.confidence[result.nodes != 10].min() > 0.99


def test_two_linked_hubs_are_the_only_graph_with_their_degrees():
    assert not ct.detect([(0, 1), *((node % 2, node) for node in range(2, 402))]).has_structure


def test_rewired_hubs_are_no_evidence(shared):
    assert not ct.detect(shared / "cases" / "rewired-hubs.txt").has_structure


@pytest.mark.parametrize("seed", range(3))
def test_messages_between_random_people_are_no_evidence(seed):
    random = np.random.default_rng(seed)
    activity = random.lognormal(size=400)
    ends = random.choice(400, (2, 40_000), p=activity / activity.sum())
    assert not ct.detect(ct.Graph.from_edges(*ends, np.ones(40_000), nodes=400)).has_structure


def nested(leaf=40):
    """Four groups of four groups."""
    coarse = np.arange(16) // 4
    rates = np.where(coarse[:, None] == coarse, 6 / (3 * leaf), 1 / (12 * leaf))
    np.fill_diagonal(rates, 10 / leaf)
    return block_model([leaf] * 16, rates)


def assert_nested(result):
    levels = result.levels
    assert any(level is result for level in levels)
    for finer, coarser in pairwise(levels):
        assert len(set(zip(finer.labels, coarser.labels, strict=True))) == finer.n_communities
        assert finer.n_communities > coarser.n_communities
    for level in levels:
        assert_valid(level, result.graph)
        assert ami(result.hierarchy.cut(level.n_communities), level) == pytest.approx(1)


@pytest.mark.parametrize("k", [None, 4, 16])
def test_groups_within_groups(k):
    graph, groups = nested()
    result = ct.detect(graph, k=k)
    assert [level.n_communities for level in result.levels] == [16, 4]
    assert ami(result.levels[0], groups) > 0.95
    assert ami(result.levels[1], groups // 4) > 0.95
    assert all(level.evidence > 100 for level in result.levels)
    assert_nested(result)


def test_there_is_no_level_without_evidence():
    plain = degree_corrected_block_model([80] * 25, degree=14, mixing=0.3).graph
    for graph in plain, erdos_renyi(500, degree=10):
        result = ct.detect(graph)
        assert result.levels == (result,)


def test_levels_nest_down_to_the_cap():
    graph, groups = nested()
    result = ct.detect(graph, max_size=15)
    assert result.levels[0].sizes.max() <= 15
    assert max(ami(level, groups // 4) for level in result.levels) > 0.9
    assert_nested(result)


def test_faint_groups_each_have_evidence_of_their_own():
    result = ct.detect(nx.planted_partition_graph(4, 250, 0.03, 0.005, seed=1))
    assert result.community_frame()["evidence"][:4].min() > result.evidence / 8


def test_limits_and_updates_keep_what_the_sum_found(faint):
    graph, _, result = faint
    assert ct.detect(graph, fixed={graph.nodes[0]: 5}).evidence > result.evidence / 2
    again = ct.update(result, graph)
    assert again.evidence > result.evidence / 2
    assert np.mean(again.labels == result.labels) > 0.98


def test_a_sum_that_adds_nothing_leaves_the_background_as_it_is():
    for seed in range(8):
        network = nx.compose(nx.fast_gnp_random_graph(300, 0.1, seed=seed), nx.complete_graph(20))
        assert ct.detect(network).in_background.sum() == 280


def test_triangles_are_counted_as_networkx_does():
    network = nx.powerlaw_cluster_graph(200, 4, 0.5, seed=0)
    graph = ct.Graph(network)
    closed, _ = close_wedges(graph.indptr, graph.indices, 200, np.full(200, -1, np.int32))
    assert closed == sum(nx.triangles(network).values())
    noise = ct.generators.erdos_renyi(3000, degree=20)
    closed, expected = close_wedges(noise.indptr, noise.indices, 100, np.full(3000, -1, np.int32))
    assert closed == pytest.approx(expected, rel=0.1)


def test_a_chain_counts_each_partition_once():
    """With sure groups the sum is the best partition's term, not k! times more or less."""
    graph, _ = block_model([12] * 30, 0.7, 0.004)
    search = best_partition(Network(graph, "auto", ONE_THREAD), Context(ONE_THREAD, 0))
    chain = Chain(search, search.best.labels)
    chain.advance(200)
    assert -5 < chain.evidence - search.best.evidence < 15 < math.lgamma(31) / 4


def test_cuts_of_faint_groups_keep_the_evidence_of_the_sum():
    graph, _ = block_model([600] * 4, 22 / 2400, 5 / 2400)
    result = ct.detect(graph)
    assert ct.metrics.evidence(graph, result) < 0 < result.evidence
    assert result.hierarchy.cut(result.n_communities).evidence == result.evidence
    assert result.hierarchy.cut(result.n_communities - 1).evidence > 0
