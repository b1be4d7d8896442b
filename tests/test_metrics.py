from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from coterie import CoterieError, Graph, metrics

label_pairs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=30)
AGREEMENTS = [
    (metrics.nmi, reference.normalized_mutual_info_score),
    (metrics.ami, reference.adjusted_mutual_info_score),
    (metrics.ari, reference.adjusted_rand_score),
    (metrics.pair_error, lambda a, b: 1 - reference.rand_score(a, b)),
]


@st.composite
def labelled_graphs(draw):
    """A weighted graph with self-loops and isolated nodes, and a label for each node."""
    n = draw(st.integers(2, 9))
    node = st.integers(0, n - 1)
    graph = nx.empty_graph(n)
    edge = st.tuples(node, node, st.sampled_from([0.5, 1.0, 3.0]))
    graph.add_weighted_edges_from(draw(st.lists(edge, min_size=1, max_size=25)))
    return graph, np.array(draw(st.lists(st.integers(0, 3), min_size=n, max_size=n)))


def groups_of(labels):
    return [set(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)]


@given(labelled_graphs(), st.sampled_from([0, 0.5, 1, 2]))
def test_modularity_matches_networkx(case, resolution):
    graph, labels = case
    expected = nx.community.modularity(graph, groups_of(labels), resolution=resolution)
    assert metrics.modularity(graph, labels, resolution=resolution) == pytest.approx(expected)


@given(labelled_graphs())
def test_cuts_match_networkx(case):
    graph, labels = case
    groups = groups_of(labels)
    cut = np.array([nx.cut_size(graph, group, weight="weight") for group in groups])
    volume = np.array([nx.volume(graph, group, weight="weight") for group in groups])
    smaller = np.minimum(volume, volume.sum() - volume)
    assert metrics.conductance(graph, labels) == pytest.approx(cut / np.maximum(smaller, 1e-9))
    assert metrics.normalized_cut(graph, labels) == pytest.approx(
        sum(cut[cut > 0] / volume[cut > 0])
    )
    assert metrics.ratio_cut(graph, labels) == pytest.approx(sum(cut / list(map(len, groups))))


@given(labelled_graphs(), st.floats(0, 1))
def test_clique_measures_match_their_sums_over_pairs(case, p):
    graph, labels = case
    matrix = nx.to_numpy_array(graph)
    rewards = [
        matrix[i, j] - p if labels[i] == labels[j] else p - matrix[i, j]
        for i, j in permutations(graph, 2)
    ]
    assert metrics.p_clique_index(graph, labels, p) == pytest.approx(np.mean(rewards))
    for group, score in zip(groups_of(labels), metrics.clique_score(graph, labels), strict=True):
        linked = [matrix[pair] > 0 for pair in permutations(group, 2)]
        assert score == pytest.approx(np.mean(linked or np.nan), nan_ok=True)


@pytest.mark.parametrize("unit", [1, 1e-30, 1e30, 1e200])
def test_two_triangles_and_a_bridge(unit):
    edges = [(a + k, b + k, 2 * unit) for a, b in [(0, 1), (1, 2), (0, 2)] for k in (0, 3)]
    graph = Graph([*edges, (2, 3, unit)])
    assert metrics.modularity(graph, list("aaabbb")) == pytest.approx(11 / 26)
    assert metrics.conductance(graph, list("aaabbb")) == pytest.approx([1 / 13, 1 / 13])


def test_conductance_of_a_community_that_holds_nearly_all_the_weight():
    graph = Graph([(0, 1, 1e20), (1, 2, 1.0), (2, 3, 1.0)])
    assert metrics.conductance(graph, [0, 0, 1, 1]) == pytest.approx([1 / 3, 1 / 3])


@pytest.mark.parametrize("n", [0, 1, 3])
def test_graphs_without_edges(n):
    graph, labels = nx.empty_graph(n), list(range(n))
    for score in (metrics.modularity, metrics.normalized_cut, metrics.ratio_cut):
        assert score(graph, labels) == 0
    assert metrics.p_clique_index(graph, labels, 0) == 0
    assert metrics.conductance(graph, labels).tolist() == [0] * n
    assert [ours(labels, labels) for ours, _ in AGREEMENTS] == [1, 1, 1, 0]


@pytest.mark.parametrize(("ours", "theirs"), AGREEMENTS)
@given(label_pairs)
def test_agreement_matches_scikit_learn(ours, theirs, pairs):
    a, b = np.array(pairs).T
    if len(set(a)) == len(set(b)) == len(set(pairs)):
        assert ours(a, b) == (ours is not metrics.pair_error)
    else:
        assert ours(a, b) == pytest.approx(theirs(a, b), abs=1e-9)


@pytest.mark.parametrize(("ours", "theirs"), AGREEMENTS)
def test_agreement_on_communities_of_very_unequal_size(ours, theirs):
    random = np.random.default_rng(0)
    a = random.zipf(2, 20_000)
    b = np.where(random.random(len(a)) < 0.6, a, random.zipf(1.8, len(a)))
    assert ours(a, b) == pytest.approx(theirs(a, b), abs=1e-9)


@pytest.mark.parametrize("k", [2, 300_000])
def test_a_million_random_labels_agree_by_chance_only(k):
    a, b = np.random.default_rng(0).integers(k, size=(2, 1_000_000))
    assert abs(metrics.ari(a, b)) < 1e-4
    assert abs(metrics.ami(a, b)) < 1e-4


@given(label_pairs)
def test_block_errors_match_their_sums_over_pairs(pairs):
    truth, found = np.array(pairs).T
    wrong = (truth[:, None] == truth) != (found[:, None] == found)
    expected = [
        [np.mean([wrong[i, j] for i in r for j in s if i != j] or 0) for s in groups_of(truth)]
        for r in groups_of(truth)
    ]
    assert metrics.block_error_matrix(truth, found) == pytest.approx(np.array(expected))


def test_bad_arguments_are_named():
    with pytest.raises(CoterieError, match="past the limit"):
        metrics.block_error_matrix(np.arange(20_000), np.arange(20_000))
    with pytest.raises(CoterieError, match="resolution"):
        metrics.modularity([(0, 1)], [0, 0], resolution=float("nan"))
    with pytest.raises(CoterieError, match="p must"):
        metrics.p_clique_index([(0, 1)], [0, 0], -1)
