"""`detect` and `update` on two-mode, directed, signed and multilayer graphs."""

import networkx as nx
import numpy as np
import pytest
from graphs import assert_valid
from scipy.sparse import triu

import coterie as ct
from coterie import generators
from coterie.metrics import ami

PLANTED = {
    "two-mode": generators.two_mode_block_model,
    "directed": generators.directed_block_model,
    "signed": lambda sizes, **options: generators.signed_block_model(sizes, degree=30, **options),
    "multilayer": generators.multilayer_block_model,
}
each_kind = pytest.mark.parametrize("draw", PLANTED.values(), ids=PLANTED)


@each_kind
def test_planted_groups_with_their_evidence_confidence_and_limits(draw):
    graph, groups = draw([80] * 4, exponent=6)
    result = ct.detect(graph)
    assert ami(result, groups) > 0.9
    assert result.evidence == pytest.approx(ct.metrics.evidence(graph, result))
    assert result.confidence.mean() > 0.9
    assert result.levels == (result,)
    assert np.mean(ct.update(result, graph).labels == result.labels) > 0.99
    assert ct.detect(graph, k=2).n_communities == 2
    capped = ct.detect(graph, max_size=50)
    assert capped.sizes.max() <= 50
    assert_valid(capped, graph)


@each_kind
def test_noise_with_heavy_tails(draw):
    for seed in range(4):
        assert ct.detect(draw([200], exponent=2.1, seed=seed).graph).p_value > 0.01


def random_pairs(n, density, seed=0):
    return triu(generators.erdos_renyi(n, density, seed=seed).adjacency).tocoo().coords


def test_a_tie_counts_once_in_both_directions_or_in_many_layers():
    one, other = random_pairs(500, 0.01)
    both = ct.Graph.from_edges(np.r_[one, other], np.r_[other, one], nodes=500, directed=True)
    layer = np.arange(3).repeat(one.size)
    copies = ct.Graph.from_edges(np.tile(one, 3), np.tile(other, 3), nodes=500, layer=layer)
    assert not ct.detect(both).has_structure
    assert not ct.detect(copies).has_structure


def test_random_signs_on_a_complete_graph_count_once():
    ends = random_pairs(150, 1.0)
    signs = np.random.default_rng(0).choice([-1, 1], ends[0].size)
    graph = ct.Graph.from_edges(*ends, signs, nodes=150)
    assert not ct.detect(graph).has_structure
    assert ct.detect(graph, k=2).evidence < 0


def test_factions_that_show_only_in_the_signs():
    graph, groups = generators.signed_block_model([250] * 4, degree=24, flipped=0.12, exponent=50)
    assert ami(ct.detect(graph), groups) > 0.9


def test_the_three_blocs_of_the_gahuku_gama(shared):
    result = ct.detect(shared / "data" / "kinds" / "signed" / "gahuku-gama.edges.csv.gz")
    assert {"Gama", "Gavev", "Kotun", "Nagad"} in result.communities()
    assert result.sizes.tolist() == [7, 5, 4]


def test_noisy_layers_do_no_harm_and_tell_nothing():
    graph, groups = generators.multilayer_block_model(
        [250] * 4, layers=1, noise_layers=4, noise_degree=20, exponent=50
    )
    result = ct.detect(graph)
    assert ami(result, groups) > 0.95
    *noise, planted = sorted(row["evidence"] for row in result.describe()["layers"])
    assert max(noise) < 5 < 1000 < planted


def test_an_update_sees_a_change_of_signs_alone():
    graph, groups = generators.signed_block_model([60] * 3, degree=40, flipped=0, exponent=50)
    ties, moved = graph.to_edges(), groups.copy()
    moved[0] = groups[-1]
    signs = np.where(moved[ties.source] == moved[ties.target], 1, -1)
    later = ct.Graph.from_edges(ties.source, ties.target, signs, nodes=graph.n_nodes)
    assert ami(ct.update(ct.detect(graph), later), moved) == pytest.approx(1)


@pytest.mark.parametrize("kind", ["directed", "layered"])
def test_random_messages_with_directions_or_layers_are_no_evidence(kind):
    for seed in range(3):
        random = np.random.default_rng(seed)
        activity = random.lognormal(size=400)
        ends = random.choice(400, (2, 40_000), p=activity / activity.sum())
        options = (
            {"directed": True} if kind == "directed" else {"layer": random.integers(3, size=40_000)}
        )
        graph = ct.Graph.from_edges(*ends, np.ones(40_000), nodes=400, **options)
        assert not ct.detect(graph).has_structure


def test_arcs_that_point_back_in_time_are_no_evidence():
    older, newer = np.sort(nx.barabasi_albert_graph(600, 16, seed=0).edges).T
    assert not ct.detect(ct.Graph.from_edges(newer, older, nodes=600, directed=True)).has_structure


def test_separate_groups_beside_a_layer_of_noise_are_no_background():
    planted, groups = generators.block_model([100] * 4, 0.07, 0)
    inner, noise = triu(planted.adjacency).tocoo().coords, random_pairs(400, 0.05)
    layer = np.repeat(["groups", "noise"], [inner[0].size, noise[0].size])
    result = ct.detect(ct.Graph.from_edges(*np.hstack([inner, noise]), nodes=400, layer=layer))
    assert ami(result, groups) > 0.95
    assert result.in_background.mean() < 0.02


def test_a_graph_of_enemies_alone_is_refused():
    with pytest.raises(ct.CoterieError, match="every tie is negative"):
        ct.detect([(0, 1, -1), (1, 2, -1), (2, 3, -1)])


@pytest.mark.parametrize("share", [1, 0.8, 0.5])
def test_liked_and_disliked_people_are_no_factions(share):
    source, target = np.triu_indices(40, 1)
    for seed in range(20):
        random = np.random.default_rng(seed)
        liking = random.normal(size=40)
        weights = liking[source] + liking[target] + random.normal(size=source.size)
        kept = random.random(source.size) < share
        graph = ct.Graph.from_edges(source[kept], target[kept], weights[kept], nodes=40)
        assert ct.detect(graph).p_value > 0.01


def test_a_chain_with_the_right_factions_beats_one_with_two():
    graph, _ = generators.signed_block_model([1400] * 6, degree=22, flipped=0.16, exponent=2.1)
    assert np.count_nonzero(ct.detect(graph).sizes > 1000) == 6


def test_factions_whose_ties_are_spread_over_many_layers():
    graph, factions = generators.signed_block_model([600] * 3, degree=18)
    edges = graph.to_edges()
    layer = np.arange(edges.source.size) % 30
    spread = ct.Graph.from_edges(edges.source, edges.target, edges.weights, nodes=1800, layer=layer)
    assert ami(ct.detect(spread), factions) > 0.9 * ami(ct.detect(graph), factions)
