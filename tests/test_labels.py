import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import coterie as ct
from coterie import CoterieError, metrics
from coterie.graph.labels import align

NODES = np.array(["d", "007", 7, ("x", 1)], dtype=object)


@pytest.mark.parametrize(
    "labels",
    [
        [5, 5, 10**12, 10**12],
        np.array([-3, -3, 2, 2], dtype=np.int8),
        np.array([2**63, 2**63, 2**63 + 1, 2**63 + 1], dtype=np.uint64),
        np.array([0.5, 0.5, 1.5, 1.5]),
        np.array([False, False, True, True]),
        np.array(list("aabb")),
        [1, 1, "1", "1"],
        [(0, 1), (0, 1), (0, 2), (0, 2)],
        [None, None, 0, 0],
        {7: "b", "d": "a", ("x", 1): "b", "007": "a", "not in the graph": "A"},
        [{"d", "007"}, set(), frozenset({7, ("x", 1)})],
        [["007", "d"], [("x", 1), 7]],
        pd.Series(list("aabb"), dtype="category"),
        pd.Series([1, 0, 1, 0], index=[7, "d", ("x", 1), "007"]),
        igraph.Clustering([0, 0, 1, 1]),
    ],
)
def test_every_form_gives_the_same_communities(labels):
    assert align(labels, NODES).codes.tolist() == [0, 0, 1, 1]


def test_a_generator_of_sets():
    graph = nx.Graph([(3, 2), (1, 0)])
    assert metrics.modularity(graph, nx.connected_components(graph)) == 0.5


def test_partitions_are_matched_by_name():
    graph = nx.ring_of_cliques(8, 6)
    other = nx.Graph()
    other.add_nodes_from(np.random.default_rng(0).permutation(48).tolist())
    other.add_edges_from(graph.edges)
    first, second = ct.maximize_modularity(graph), ct.maximize_modularity(other)
    assert metrics.nmi(first.labels, second.labels) < 0.9
    for form in (second, second.to_dict(), second.communities(), second.to_frame()):
        assert metrics.nmi(first, form) == 1
        assert metrics.modularity(graph, form) == pytest.approx(first.modularity)
    assert metrics.nmi(second, second.labels) == 1


def test_a_dict_faces_an_array_by_position_only_if_its_nodes_are_positions():
    assert metrics.nmi({2: "b", 0: "a", 1: "a"}, [0, 0, 1]) == 1
    with pytest.raises(CoterieError, match="name both"):
        metrics.nmi([{"a", "b"}, {"c"}], [0, 0, 1])


@pytest.mark.parametrize("order", [1, -1])
def test_two_labellings_must_cover_the_same_nodes(order):
    with pytest.raises(CoterieError, match="no label for 1 node of 2: 'b'"):
        metrics.nmi(*[{"a": 0}, {"a": 0, "b": 1}][::order])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "2 labels cannot be matched with 4 nodes"),
        ({"d": 0, "007": 0, "7": 0, ("x", 1): 0}, "no label for 1 node of 4: 7"),
        ([{"d", "007"}, {"d", 7, ("x", 1)}], "'d' is listed more than once"),
        (np.array([0, 0, np.nan, 1]), "position 2 is missing"),
        (["a", float("nan"), "b", "b"], "position 1 is missing"),
        (pd.Series(["a", "a", "b", None], dtype="string"), "position 3 is missing"),
        (np.zeros((4, 2)), "shape"),
        ([0, 1, 2, {3}], "labels must be"),
        ({0, 1, 2, 3}, "one set"),
        ("aabb", "not str"),
        (None, "not NoneType"),
    ],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(CoterieError, match=message):
        align(labels, NODES)
