"""What the summary and the verdict say of results that are not a plain search's."""

import pickle

import networkx as nx
import numpy as np
from sklearn.neighbors import kneighbors_graph

import coterie as ct
from coterie.results.verdict import verdict_of


def test_members_that_share_an_id_go_by_their_side():
    pairs = [(user, film) for user in range(8) for film in range(8) if user // 4 == film // 4]
    result = ct.detect(ct.Graph(pairs, two_mode=True))
    for text in result.summary(), result._repr_html_():
        assert "source 0, source 1" in text


def test_limits_that_leave_one_group_do_not_deny_the_communities():
    graph = nx.ring_of_cliques(4, 10)
    one, large = ct.detect(graph, k=1), ct.detect(graph, min_size=30)
    assert "nothing was tested" in one.summary() and "No evidence" not in one.summary()
    assert verdict_of(one).headline == "No communities were looked for"
    assert "No evidence of communities of 30 nodes or more" in large.summary()
    assert verdict_of(large).headline == "No communities of 30 nodes or more were found"


def test_the_background_has_one_row():
    graph = nx.gnm_random_graph(600, 1200, seed=1)
    for group in range(3):
        graph.add_edges_from(nx.complete_graph(range(20 * group, 20 * group + 20)).edges)
    result = ct.detect(graph)
    assert result.describe()["roles"]["background"] > 1
    assert result.summary().count("(background)") == 1


def test_a_cut_and_a_repr_tell_communities_from_other_groups():
    graph = nx.gnm_random_graph(600, 1200, seed=1)
    for group in range(3):
        graph.add_edges_from(nx.complete_graph(range(20 * group, 20 * group + 20)).edges)
    result = ct.detect(graph)
    same = result.hierarchy.cut(result.n_communities)
    assert repr(result) == "<Detection: 600 nodes in 3 communities>"
    assert repr(same) == "<Cut: 600 nodes in 3 communities>" and same.n_communities > 3
    assert same.describe()["roles"] == result.describe()["roles"]
    assert same.to_frame().equals(result.to_frame()) and "In no community" in same.summary()
    assert same.evidence == ct.metrics.evidence(graph, result)
    top = pickle.loads(pickle.dumps(result.hierarchy)).cut(result.hierarchy.fewest)
    assert top.summary().startswith("1 community ") and not top.in_background[top.labels == 0].any()


def test_slices_are_judged_against_one_cloud_and_named():
    points = np.random.default_rng(0).normal(size=(400, 3)) + 12 * (np.arange(400) % 2)[:, None]
    graph = kneighbors_graph(points, 12)
    result, forced = ct.detect(graph), ct.detect(graph, k=4)
    for sliced in result.hierarchy.cut(4), result.levels[0], forced:
        verdict = verdict_of(sliced)
        assert "One cloud" in verdict.finding and "at random" not in verdict.finding
        assert "was divided into" in verdict.finding and "These" not in verdict.headline
        assert "slices" in sliced.summary() and "denser" not in sliced.summary()
    assert verdict_of(forced).headline.startswith("Only some")
    assert verdict_of(result).headline == "These communities are more than chance"
