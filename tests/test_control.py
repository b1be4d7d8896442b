import networkx as nx
import numpy as np
import pytest
from graphs import assert_valid, karate, labelled, small_graphs
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

import coterie as ct
from coterie.generators import block_model, erdos_renyi, ring_of_cliques, sbm
from coterie.metrics import ami, nmi


@given(small_graphs(), st.data())
def test_any_possible_k_is_met(graph, data):
    k = data.draw(st.integers(connected_components(graph.adjacency)[0], graph.n_nodes))
    result = ct.detect(graph, k=k)
    assert result.n_communities - result.describe()["n_set_apart"] == k
    assert_valid(result, graph)
    assert result.summary()


@pytest.mark.parametrize("limits", [{"k": 3}, {"min_size": 20}, {"k": 6, "max_size": 10}])
def test_strays_and_tiny_components_stand_apart_uncounted(limits):
    strays = [nx.empty_graph(5), nx.path_graph(2), nx.complete_graph(4)]
    result = ct.detect(nx.disjoint_union_all([nx.ring_of_cliques(6, 10), *strays]), **limits)
    assert result.describe()["n_set_apart"] == 7
    assert result.sizes[-7:].tolist() == [4, 2, 1, 1, 1, 1, 1]
    assert result.n_communities - 7 == limits.get("k", result.n_communities - 7)
    assert result.sizes[:-7].min() >= limits.get("min_size", 1)


@given(small_graphs(), st.integers(1, 10))
def test_any_max_size_is_met(graph, most):
    result = ct.detect(graph, max_size=most)
    assert result.sizes.max() <= most
    assert_valid(result, graph)


@given(small_graphs(), st.integers(1, 10))
def test_min_size_is_met_but_for_smaller_components(graph, least):
    components = np.bincount(connected_components(graph.adjacency)[1])
    if components.max() < least:
        with pytest.raises(ct.CoterieError, match="component"):
            ct.detect(graph, min_size=least)
    else:
        sizes = ct.detect(graph, min_size=least).sizes
        assert sorted(sizes[sizes < least]) == sorted(components[components < least])


@given(small_graphs(), st.dictionaries(st.integers(0, 23), st.sampled_from([0, 3, 70])))
def test_fixed_nodes_have_their_ids(graph, fixed):
    fixed = {node: label for node, label in fixed.items() if node < graph.n_nodes}
    result = ct.detect(graph, fixed=fixed)
    assert fixed.items() <= result.to_dict().items()
    assert result.community_frame()["size"].sum() == graph.n_nodes


@pytest.fixture(scope="module")
def nested():
    """Six groups, in three pairs."""
    density = np.kron(np.eye(3), np.ones((2, 2))) * 0.15 + np.eye(6) * 0.3 + 0.002
    return block_model([40] * 6, density, seed=0)


def test_k_picks_either_level_of_nested_groups(nested):
    graph, groups = nested
    assert nmi(ct.detect(graph, k=3), groups // 2) == pytest.approx(1)
    assert nmi(ct.detect(graph, k=6), groups) > 0.95
    assert nmi(ct.detect(graph, max_size=50), groups) > 0.9


def test_the_k_that_the_evidence_chose_changes_nothing():
    graph = sbm("SBM1", seed=0).graph
    assert np.array_equal(ct.detect(graph, k=3).labels, ct.detect(graph).labels)


def test_a_forced_split_of_noise_is_even_handed_and_has_no_evidence():
    graph = erdos_renyi(300, 0.05)
    result = ct.detect(graph, k=2)
    assert result.sizes.min() > 60
    assert result.evidence == pytest.approx(ct.metrics.evidence(graph, result))
    assert (result.evidence < 0, result.has_structure, result.p_value) == (True, False, 1)
    assert "No evidence for the communities asked for" in result.summary()


@pytest.mark.parametrize(
    ("network", "limits"),
    [
        (nx.karate_club_graph(), {"min_size": 8, "max_size": 12}),
        (nx.karate_club_graph(), {"k": 2, "min_size": 17}),
        (nx.grid_2d_graph(12, 12), {"k": 6, "min_size": 23, "max_size": 25}),
        (nx.gnp_random_graph(120, 0.1, 0), {"min_size": 30, "max_size": 30}),
        (nx.ring_of_cliques(20, 5), {"min_size": 12, "max_size": 18}),
        (nx.star_graph(3000), {"k": 1000}),
        (nx.star_graph(3000), {"max_size": 10}),
    ],
)
def test_tight_limits(network, limits):
    result = ct.detect(network, **limits)
    assert result.n_communities == limits.get("k", result.n_communities)
    assert result.sizes.min() >= limits.get("min_size", 1)
    assert result.sizes.max() <= limits.get("max_size", len(network))
    assert_valid(result, ct.Graph(network))


@pytest.mark.parametrize(
    ("network", "limits", "cause"),
    [
        (nx.Graph([(0, 1), (2, 3), (4, 5)]), {"k": 2}, "3 components"),
        (nx.path_graph(5), {"k": 6}, "5 nodes"),
        (nx.path_graph(10), {"k": 2, "max_size": 3}, "max_size=3 takes 4"),
        (nx.path_graph(10), {"k": 3, "min_size": 4}, "the most is 2"),
        (nx.path_graph(7), {"min_size": 4, "max_size": 5}, "cannot be divided"),
        (nx.path_graph(7), {"min_size": 5, "max_size": 4}, "more than max_size"),
        (nx.star_graph(11), {"min_size": 3, "max_size": 6}, "found no connected"),
        (nx.path_graph(7), {"fixed": {0: 0, 1: 1, 2: 2}, "k": 2}, "fixed names 3"),
        (nx.path_graph(7), {"fixed": {"x": 0}}, "unknown nodes: 'x'"),
        (nx.path_graph(7), {"fixed": [1, 2]}, "with initial="),
        (nx.path_graph(7), {"initial": {"a": 0}}, "none of this graph's nodes"),
        (nx.path_graph(7), {"k": 0}, "k must be"),
    ],
)
def test_an_impossible_request_says_why(network, limits, cause):
    with pytest.raises(ct.CoterieError, match=cause):
        ct.detect(network, **limits)


def test_fixed_nodes_draw_their_communities_with_them():
    result = ct.detect(karate(), fixed={0: 7, 33: 2})
    assert result.ids.tolist() == [2, 7]
    assert nmi(result, ct.detect(karate())) > 0.8
    graph, cliques = ring_of_cliques(6, 8)
    moved = ct.detect(graph, initial=cliques + 10, fixed=[3, 20]).to_dict()
    assert (moved[3], moved[4], moved[20]) == (10, 10, 12)


def test_fixed_nodes_may_come_from_an_iterator_or_a_mask():
    graph, cliques = ring_of_cliques(6, 8)
    mask = np.isin(graph.nodes, [3, 20])
    for fixed in iter([3, 20]), np.array([3, 20]), mask, mask.tolist():
        result = ct.detect(graph, initial=cliques + 10, fixed=fixed)
        assert (result.options["n_fixed"], *result.labels[mask]) == (2, 10, 12)
    for nothing in iter([]), np.zeros(48, bool):
        assert "n_fixed" not in ct.detect(graph, initial=cliques, fixed=nothing).options
    with pytest.raises(ct.CoterieError, match="47 true or false values, but the graph has 48"):
        ct.detect(graph, initial=cliques, fixed=mask[1:])


def test_a_start_may_lack_nodes_and_have_others():
    network = nx.ring_of_cliques(8, 6)
    before = ct.detect(network)
    network.remove_node(3)
    network.add_edges_from((99, node) for node in range(6, 12))
    after = ct.detect(network, initial=before).to_dict()
    assert all(type(node) is int for node in after)
    assert (after[99], len(set(after.values()))) == (after[7], 8)


def test_a_poor_start_is_climbed_from():
    graph, groups = sbm("SBM2", seed=0)
    assert nmi(ct.detect(graph, initial=np.arange(graph.n_nodes) % 5), groups) > 0.98


def test_k_finds_the_fields_of_research(shared):
    graph, fields = labelled(shared, "coauthor-cs")
    assert ami(ct.detect(graph, k=15), fields) > 0.58


def test_fixed_nodes_beside_components_that_are_set_apart():
    network = nx.disjoint_union(nx.empty_graph(20), nx.ring_of_cliques(3, 5))
    assert ct.detect(network, k=3, fixed={20: 0, 25: 1}).n_communities == 23


@pytest.mark.parametrize("limits", [{"min_size": 2}, {"k": 3}, {"fixed": {0: 7}}])
def test_the_background_stays_marked_under_limits(limits):
    network = nx.gnm_random_graph(600, 1500, seed=1)
    for clique in range(30), range(30, 42):
        network.add_edges_from(nx.complete_graph(clique).edges)
    loose = ct.detect(network, **limits).in_background
    assert loose[42:].mean() > 0.95
    assert not loose[:42].any()
