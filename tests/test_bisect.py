"""`bisect` against dense solves, brute force and published labels."""

import networkx as nx
import numpy as np
import pytest
from graphs import assert_valid, karate, labelled, small_graphs
from hypothesis import given
from scipy.linalg import eigh

import coterie as ct

OBJECTIVES = ["modularity", "likelihood", "ncut", "ratio_cut"]


def score(matrix, side, objective):
    degree, cut = matrix.sum(axis=1), matrix[side][:, ~side].sum()
    first, second, total = degree[side].sum(), degree[~side].sum(), degree.sum()
    if objective == "ratio_cut":
        return -cut / (side.sum() * (~side).sum())
    if objective == "ncut":
        return -cut / (first * second)
    if objective == "modularity":
        return 1 - 2 * cut / total - (first**2 + second**2) / total**2
    inside = total - 2 * cut
    return inside * np.log(inside / (first**2 + second**2)) + 2 * cut * np.log(cut / first / second)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("network", [nx.karate_club_graph(), nx.les_miserables_graph()])
def test_the_published_cuts_match_a_dense_solve(network, objective):
    matrix = nx.to_numpy_array(network)
    degrees = np.diag(matrix.sum(axis=1))
    vector = eigh(degrees - matrix, None if objective == "ratio_cut" else degrees)[1][:, 1]
    options = {"objective": objective, "regularize": False, "refine": False}
    assert ct.metrics.nmi(ct.bisect(matrix, cut="zero", **options), vector > 0) == pytest.approx(1)
    best = max(score(matrix, vector > at, objective) for at in np.unique(vector)[:-1])
    swept = ct.bisect(matrix, **options).labels == 0
    assert score(matrix, swept, objective) == pytest.approx(best)
    refined = ct.bisect(matrix, objective=objective).labels == 0
    assert score(matrix, refined, objective) >= best - 1e-9


@pytest.mark.parametrize("objective", OBJECTIVES)
@given(graph=small_graphs())
def test_any_graph_gets_two_sides_at_most(objective, graph):
    result = ct.bisect(graph, objective=objective)
    assert_valid(result, graph, connected=False)
    linked = np.diff(graph.indptr) > 0
    assert len(set(result.labels[linked])) == (2 if linked.sum() > 2 else linked.any())
    assert (result.sizes[result.labels[~linked]] == 1).all()
    assert result.summary()


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_long_graphs_are_cut_across_the_middle(objective):
    for network, weight in (nx.path_graph(6000), 1), (nx.grid_2d_graph(80, 30), 30):
        result = ct.bisect(network, objective=objective)
        assert (result.cut_weight, result.sizes[0]) == (weight, len(network) // 2)


@pytest.mark.parametrize("objective", ["modularity", "likelihood"])
def test_political_blogs(shared, objective):
    graph, truth = labelled(shared, "polblogs-lcc")
    assert ct.metrics.nmi(ct.bisect(graph, objective=objective), truth) > 0.7


def test_the_fitted_rates():
    result = ct.bisect(nx.barbell_graph(5, 0), objective="likelihood")
    assert (result.rate_in, result.rate_out) == pytest.approx((40 / (2 * 21**2), 1 / 21**2))
    assert result.ratio_cut == pytest.approx(1 / 25)
    assert "Fitted rates" in result.summary()


def test_a_small_component_does_not_take_the_cut():
    result = ct.bisect(nx.disjoint_union(nx.barbell_graph(20, 0), nx.path_graph(2)))
    assert (result.cut_weight, result.sizes.tolist()) == (1, [22, 20])


@pytest.mark.parametrize("option", ["objective", "cut", "regularize"])
def test_a_bad_option_is_named(option):
    with pytest.raises(ct.CoterieError, match=option):
        ct.bisect(karate(), **{option: "x"})
