"""The shortcuts of the search for evidence must not cost it what the long way finds."""

import networkx as nx
import numpy as np
import pytest
from graphs import ranked_level, reweighted

import coterie as ct
from coterie.generators import block_model, degree_corrected_block_model, erdos_renyi, sbm
from coterie.metrics import nmi
from coterie.optimize.nonbacktracking import sign_labels
from coterie.runtime.context import Context
from coterie.runtime.threads import ThreadPool


def only_in_weights(seed):
    graph, groups = block_model([25] * 4, 0.25, 0.25, seed=seed)
    noise = np.random.default_rng(seed).random
    return reweighted(graph, lambda u, v: noise(u.size) + 0.7 * (groups[u] == groups[v])), groups


FAMILIES = {
    "faint": lambda seed: block_model([25] * 4, 0.3, 0.06, seed=seed),
    "sparse": lambda seed: block_model([25] * 4, 0.16, 0.008, seed=seed),
    "small groups": lambda seed: sbm("SBM1", seed=seed),
    "hubs": lambda seed: degree_corrected_block_model(
        [40, 30, 20, 20], degree=10, mixing=0.2, seed=seed
    ),
    "weights": only_in_weights,
}


@pytest.mark.parametrize("draw", FAMILIES.values(), ids=FAMILIES)
def test_small_graphs_get_about_their_planted_evidence(draw):
    cases = [draw(seed) for seed in range(30)]
    found = np.mean([ct.detect(graph).evidence for graph, _ in cases])
    assert found > 0.98 * np.mean([max(ct.metrics.evidence(*case), 0) for case in cases]) > 5


@pytest.mark.parametrize(("inside", "between", "grows"), [(20, 20, False), (30, 10, True)])
def test_a_non_backtracking_vector_grows_only_on_a_pattern(inside, between, grows):
    for seed in range(3):
        graph, _ = block_model([2000, 2000], inside / 4000, between / 4000, seed=seed)
        signs = sign_labels(ranked_level(graph), Context(ThreadPool(1), seed))
        assert bool(list(signs)) == grows


def test_faint_groups_in_a_large_graph():
    graph, groups = block_model([6000, 6000], 15 / 6000, 5 / 6000)
    assert graph.n_edges > 100_000
    assert nmi(ct.detect(graph), groups) > 0.85
    assert not ct.detect(erdos_renyi(12_000, degree=20)).has_structure


@pytest.mark.parametrize("copies", [1, 6])
def test_loose_nodes_stay_out_of_dense_groups(copies):
    sizes = [25, 20, 15] * copies
    groups = np.repeat(np.arange(len(sizes) + 1), [*sizes, 70 * copies])
    together = (groups[:, None] == groups) & (groups < len(sizes))
    for seed in range(5):
        luck = np.random.default_rng(seed).random(together.shape)
        links = np.triu(luck < np.where(together, 0.9, 0.03 / copies), 1)
        found = ct.detect(1.0 * (links | links.T)).communities()
        assert all(set(np.flatnonzero(groups == one)) in found for one in range(len(sizes)))


def test_minor_characters_keep_their_communities_whatever_the_seed():
    for weight in ("weight", None):
        graph = ct.Graph(nx.les_miserables_graph(), weight=weight)
        assert {ct.detect(graph, seed=seed).null for seed in range(20)} == {"degree"}


def test_faint_groups_in_a_dense_graph():
    for seed in range(4):
        graph, groups = block_model([200] * 5, 0.61, 0.473, seed=seed)
        assert nmi(ct.detect(graph), groups) > 0.8


@pytest.mark.parametrize(
    ("sizes", "inside", "elsewhere"),
    [([24, 226], 1, 0.5), ([50, 950], 1, 0.5), ([2000, 18_000], 0.005, 0.0006)],
)
def test_a_core_with_no_dense_piece(sizes, inside, elsewhere):
    for seed in range(3):
        graph, groups = block_model(sizes, [[inside, elsewhere], [elsewhere] * 2], seed=seed)
        assert ct.detect(graph).evidence > 0.99 * ct.metrics.evidence(graph, groups) > 0


def test_an_update_does_not_take_busy_nodes_for_a_community():
    random = np.random.default_rng(0)
    activity = random.lognormal(size=100)
    weights = np.triu(np.outer(activity, activity) * random.lognormal(0, 0.5, (100, 100)), 1)
    before = ct.detect(weights)
    weights[0, 1] += 1
    assert not ct.update(before, weights).has_structure
    assert not ct.detect(weights, initial=before).has_structure
    assert ct.detect(weights, k=2).evidence <= 0


def test_a_start_does_not_decide_the_null():
    graph = nx.lollipop_graph(80, 80)
    evidence = ct.detect(graph, initial=np.arange(160)).evidence
    assert evidence == pytest.approx(ct.detect(graph).evidence, rel=0.01)


def test_a_result_loses_nothing_as_a_start():
    for seed in range(60):
        graph = ct.Graph(nx.random_geometric_graph(60, 0.25, seed=seed))
        result = ct.detect(graph)
        assert ct.detect(graph, initial=result).evidence > result.evidence - 1e-3


def test_the_noise_around_a_clique_is_a_background():
    for seed in range(30):
        network = nx.gnm_random_graph(600, 700, seed=seed)
        network.add_edges_from(nx.complete_graph(12).edges)
        loose = ct.detect(network).in_background
        assert not loose[:12].any()
        assert loose.mean() > 0.75


def test_sampling_mends_a_search_that_stuck():
    """The search's best has strong evidence here, but too few groups."""
    for seed in range(3):
        graph, groups = block_model([600] * 4, 5.44 / 600, 2.56 / 1800, seed=seed)
        assert nmi(ct.detect(graph), groups) > 0.7


def test_large_faint_groups_are_not_left_merged():
    sizes = np.geomspace(20, 500, 40).astype(int)
    for seed in range(4):
        graph, groups = degree_corrected_block_model(
            sizes, degree=20, mixing=0.62, exponent=4, seed=seed
        )
        assert ct.detect(graph).evidence > 0.99 * ct.metrics.evidence(graph, groups)


def test_many_faint_groups_do_not_melt_into_one():
    sizes = np.geomspace(20, 500, 130).astype(int)
    graph, groups = degree_corrected_block_model(sizes, degree=22, mixing=0.68, exponent=8)
    assert ct.detect(graph).evidence > 0.99 * ct.metrics.evidence(graph, groups)


def test_faint_groups_are_not_pooled_for_a_small_gain():
    graphs = pytest.importorskip("benchmarks.graphs")
    graph, _ = graphs.lfr(1, n=20_000, mixing=0.4, degrees=(6, 50), sizes=(20, 200))
    assert ct.detect(graph).in_background.mean() < 0.05


def test_a_clique_inside_a_large_community():
    clique = np.triu(np.ones((25, 25)), 1).nonzero()
    for seed in range(8):
        edges = block_model([2000] * 5, 10 / 2000, 2 / 10_000, seed=seed).graph.to_edges()
        pairs = np.unique(np.hstack([(edges.source, edges.target), clique]), axis=1)
        result = ct.detect(ct.Graph.from_edges(*pairs, nodes=10_000))
        assert (result.labels[:25] == result.labels[0]).all()
        assert result.sizes[result.labels[0]] < 50


def test_large_groups_that_show_only_in_the_weights():
    groups, noise = np.arange(10_000) % 4, np.random.default_rng(0).exponential
    graph = reweighted(
        erdos_renyi(10_000, degree=20, seed=0),
        lambda u, v: noise(size=u.size) + 3 * (groups[u] == groups[v]),
    )
    assert nmi(ct.detect(graph), groups) > 0.9


def test_pairs_of_sparse_nodes_do_not_stay_in_a_wrong_group():
    graph, groups = pytest.importorskip("benchmarks.graphs").lfr(0, mixing=0.3, degrees=(6, 30))
    assert nmi(ct.detect(graph), groups) > 0.987
