"""The bound behind `p_value`: under the null, exp(evidence) sums over partitions to at most 1."""

import math
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from graphs import largest_component, ranked_level, reweighted

import coterie as ct
from coterie.kernels.statistics import log_choose
from coterie.models import selection
from coterie.models.model import Model
from coterie.models.ranks import RankTerm, rank_weights
from coterie.runtime.threads import ONE_THREAD


def evidence(graph, labels, null):
    """Of the given labels, where 0 is the background."""
    model = selection.plain_model(ranked_level(graph), null)
    return selection.evidence(model, np.asarray(labels, np.int32), ONE_THREAD)


def test_the_bound_over_every_order_of_the_weights():
    graph, labels = ct.Graph(nx.path_graph(7)), [1, 1, 1, 2, 2, 3, 3]
    odds = []
    for order in permutations(range(1, 7)):
        base = ranked_level(reweighted(graph, lambda u, v, order=order: order))
        model = Model.of("uniform", [RankTerm(base, 1, 6)]).within(0, np.inf, False)
        odds.append(math.exp(selection.evidence(model, np.array(labels, np.int32), ONE_THREAD)))
    assert 0.1 < np.mean(odds) <= 1


def test_the_uniform_evidence_by_hand():
    network = nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(4))
    network.add_edge(0, 5)
    likelihood = math.comb(36, 17) / 20 / (11 * 7)
    any_sizes = 2 / math.comb(9, 4) / 8
    prior = 1 / 2 * 0.9 * (any_sizes + 2 / 2**9) / 2
    found = evidence(ct.Graph(network), [1] * 5 + [2] * 4, "uniform")
    assert found == pytest.approx(math.log(likelihood * prior))


def noise(kind, n, seed):
    networks = {
        "sparse": lambda: nx.gnm_random_graph(n, n * 5 // 4, seed),
        "dense": lambda: nx.gnp_random_graph(n, 0.4, seed),
        "regular": lambda: nx.random_regular_graph(3, n, seed),
        "preferential": lambda: nx.barabasi_albert_graph(n, 1 + seed % 4, seed),
        "heavy-tailed": lambda: nx.expected_degree_graph(
            4 + 4 * np.random.default_rng(seed).pareto(1.2, n), seed, selfloops=False
        ),
    }
    return largest_component(ct.Graph(networks[kind]()))[0]


@pytest.mark.parametrize("weighted", [False, True])
def test_p_values_by_simulation(weighted):
    p_values = []
    for kind in ("sparse", "dense", "regular", "preferential", "heavy-tailed"):
        for seed in range(60):
            graph = noise(kind, (20, 50, 200)[seed % 3], seed)
            if weighted:
                draw = np.random.default_rng(seed).pareto
                graph = reweighted(graph, lambda u, v, draw=draw: 1 + draw(0.8, u.size))
            p_values.append(ct.detect(graph).p_value)
    assert np.mean(np.array(p_values) < 1) < 0.01
    assert min(p_values) > 0.01


@pytest.mark.parametrize("seed", range(4))
def test_hubs_that_link_to_most_of_the_graph_are_no_evidence(seed):
    assert not ct.detect(noise("heavy-tailed", 1500, seed)).has_structure


def test_a_dense_core_of_high_degrees_is_no_community():
    activity = np.repeat([0.3, 0.7], 150)
    links = np.random.default_rng(0).random((300, 300)) < np.outer(activity, activity)
    assert not ct.detect(np.triu(links, 1)).has_structure


def test_ranks_average_one_half_and_keep_rare_values_apart():
    weights = np.concatenate([np.ones(50_000), np.arange(2.0, 12), np.linspace(20, 30, 9000)])
    ranks = rank_weights(np.array([0, weights.size]), weights)
    assert ranks.mean(dtype=float) == pytest.approx(0.5)
    assert (np.diff(ranks) >= 0).all()
    assert ranks[50_000] > ranks[0]


@pytest.mark.parametrize(("total", "chosen"), [(40, 7), (5000, 2500), (10**8, 3), (10**17, 5000)])
def test_binomials_keep_their_digits(total, chosen):
    expected = math.log(math.comb(total, chosen))
    assert log_choose(float(total), float(chosen)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("null", ["degree", "uniform"])
def test_a_result_reports_the_evidence_of_its_own_labels(null):
    graph = ct.generators.block_model([30, 25, 20, 15], np.eye(4) * 0.4 + 0.05, seed=0).graph
    result = ct.detect(graph, null=null)
    labels = result.labels + 1
    assert result.evidence == pytest.approx(evidence(graph, labels, null))
    alone = [evidence(graph, result.labels == one, null) for one in range(4)]
    own = result.community_frame()["evidence"].to_numpy()
    assert (own > np.array(alone) - 5 * (null == "degree") - 1e-6).all()
    assert (own < result.evidence).all()


@pytest.mark.parametrize(
    ("n", "k", "mixing"), [(20_000, 2, 0.3), (8000, 4, 0.4), (11_000, 10, 0.55)]
)
def test_a_few_large_faint_groups_get_at_least_their_planted_evidence(n, k, mixing):
    inside, between = 20 * (1 - mixing) * k / n, 20 * mixing * k / (n * (k - 1))
    graph, groups = ct.generators.block_model([n // k] * k, inside, between, seed=0)
    assert ct.detect(graph, null="uniform").evidence > evidence(graph, groups + 1, "uniform") > 0


def test_any_labels_can_be_scored():
    planted = nx.fast_gnp_random_graph(500, 0.03, seed=0)
    planted.add_edges_from(combinations(range(15), 2))
    for network in (nx.les_miserables_graph(), planted, ct.generators.sbm("SBM1").graph):
        result = ct.detect(network)
        assert ct.metrics.evidence(network, result) == pytest.approx(result.evidence)
    noise = ct.generators.erdos_renyi(300, 0.05)
    assert ct.metrics.evidence(noise, ct.maximize_modularity(noise)) < 0
    assert ct.metrics.evidence(noise, [0] * 300) == 0


def test_small_dense_graphs_reach_their_planted_evidence():
    random, shortfalls = np.random.default_rng(0), []
    for seed in range(150):
        sizes = random.integers(6, 40, random.integers(2, 7))
        inside, between = random.choice([1, 0.8, 0.6]), random.choice([0.002, 0.01, 0.03])
        graph, groups = ct.generators.block_model(sizes, inside, between, seed=seed)
        shortfalls.append(ct.metrics.evidence(graph, groups) - ct.detect(graph).evidence)
    assert max(shortfalls) < 10
