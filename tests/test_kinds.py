"""Two-mode, directed, signed and multilayer graphs, and how their nodes are matched."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coterie as ct
from coterie import examples
from coterie.graph.labels import align, as_labelling
from coterie.results.partition import Partition

N = 5
ROWS = st.lists(
    st.tuples(
        st.integers(0, N - 1),
        st.integers(0, N - 1),
        st.sampled_from([-2.0, -1.0, 0.0, 0.5, 1.0, 3.0]),
        st.sampled_from("ab"),
    ),
    min_size=1,
    max_size=25,
)


def ties_of(graph):
    edges = graph.to_edges()
    weights = np.ones(len(edges.source)) if edges.weights is None else edges.weights
    layers = [None] * len(weights) if edges.layer is None else np.array(edges.layers)[edges.layer]
    rows = zip(layers, edges.source, edges.target, weights, strict=True)
    return {(layer, np.sign(w), u, v): abs(w) for layer, u, v, w in rows}


def two_mode(users, items, names=("user", "item")):
    """Every user has every item."""
    source, target = np.indices((len(users), len(items))).reshape(2, -1)
    sides = np.arange(len(users) + len(items)) >= len(users)
    return ct.Graph.from_edges(
        source, target + len(users), nodes=[*users, *items], sides=sides, side_names=names
    )


def divided(graph, labels):
    return Partition(graph, np.array(labels), "given", {}, None, np.arange(max(labels) + 1))


@given(ROWS, st.booleans(), st.booleans(), st.booleans())
def test_ties_merge_within_a_layer_a_sign_and_a_direction(rows, directed, layered, weighted):
    source, target, weights, layer = map(list, zip(*rows, strict=True))
    graph = ct.Graph.from_edges(
        source,
        target,
        weights if weighted else None,
        nodes=N,
        directed=directed,
        layer=layer if layered else None,
    )
    arcs = Counter()
    for u, v, weight, name in rows:
        if weight or not weighted:
            arcs[name if layered else None, np.sign(weight) if weighted else 1, u, v] += abs(weight)
    mirrored = all(arcs[name, sign, v, u] == w for (name, sign, u, v), w in list(arcs.items()))
    expected = Counter()
    for (name, sign, u, v), weight in arcs.items():
        ends = (u, v) if directed else sorted((u, v))
        expected[name, sign, *ends] += weight / (2 if mirrored and not directed and u != v else 1)
    expected = {key: weight if weighted else 1 for key, weight in expected.items()}
    assert ties_of(graph) == ties_of(ct.Graph(graph)) == expected
    assert graph.n_edges == len(expected)
    assert graph.is_signed == any(sign < 0 for _, sign, _, _ in expected)

    union, matrices = np.zeros((N, N)), {key[:2]: np.zeros((N, N)) for key in expected}
    for (name, sign, u, v), weight in expected.items():
        union[u, v] += weight
        if u != v:
            union[v, u] += weight
            matrices[name, sign][u, v] = weight
            if not directed:
                matrices[name, sign][v, u] = weight
    assert (graph.adjacency.toarray() == union).all()
    is_plain = not (directed or layered or graph.is_signed)
    assert len(graph.relations) == (0 if is_plain else len(matrices))
    row = np.repeat(np.arange(N), np.diff(graph.indptr))
    for name, sign, weights in graph.relations:
        assert weights.dtype == np.float32
        assert (weights == matrices[name, sign][row, graph.indices]).all()


def test_a_graph_without_weights_keeps_its_signs():
    graph = ct.Graph(ct.Graph([("a", "b", 3), ("b", "c", -5)]), weight=None)
    assert graph.is_signed and not graph.weighted
    assert ties_of(graph) == {(None, 1, 0, 1): 1, (None, -1, 1, 2): 1}


def test_the_largest_component_keeps_the_kind_and_the_attributes():
    edges = ct.Graph.from_edges(
        [0, 3, 3, 4], [1, 2, 4, 3], [1, -2, 0.1, 7], nodes=list("abcdef"), directed=True
    ).to_edges()
    edges = edges._replace(layers=("x",), layer=np.zeros(4, int), attributes={"age": np.arange(6)})
    part = pickle.loads(pickle.dumps(ct.Graph(edges).largest_component()))
    assert part.nodes.tolist() == list("cde") and part.attributes["age"].tolist() == [2, 3, 4]
    assert ties_of(part) == {("x", -1, 1, 0): 2, ("x", 1, 1, 2): 0.1, ("x", 1, 2, 1): 7}
    assert part.notes[-1] == "Kept the largest component: 3 of 6 nodes."

    sides = [False, False, True, True, True]
    graph = ct.Graph.from_edges([0, 1, 1], [2, 3, 4], nodes=[1, 2, 1, 2, 3], sides=sides)
    assert graph.largest_component().nodes.tolist() == [("source", 2), ("target", 2), ("target", 3)]


def test_one_id_on_both_sides_is_two_nodes():
    result = divided(two_mode([1, 2], [1, 3]), [0, 1, 1, 0])
    assert result.to_dict() == {("user", 1): 0, ("user", 2): 1, ("item", 1): 1, ("item", 3): 0}
    assert result.communities() == [{("user", 1), ("item", 3)}, {("user", 2), ("item", 1)}]
    assert result.to_frame().to_dict("list") == {
        "node": [1, 2, 1, 3],
        "side": ["user", "user", "item", "item"],
        "community": [0, 1, 1, 0],
    }
    for labels in result, result.to_dict(), result.communities(), result.to_frame()[::-1]:
        assert align(labels, result.graph).codes.tolist() == [0, 1, 1, 0]
        assert ct.metrics.ari(labels, result) == 1
    with pytest.raises(ct.CoterieError, match="both sides have a node 1"):
        align({1: 0, 2: 1, 3: 0}, result.graph)


def test_sides_that_share_no_id_keep_plain_names():
    result = divided(two_mode(["ann"], ["tea", "jam"]), [0, 0, 1])
    assert result.to_dict() == {"ann": 0, "tea": 0, "jam": 1}
    mixed = {("user", "ann"): 5, "tea": 6, ("item", "jam"): 7}
    assert align(mixed, result.graph).codes.tolist() == [0, 1, 2]


def test_labels_follow_their_side_from_one_graph_to_another():
    apart, shared = two_mode([1, 2], [3]), two_mode([1, 2, 3], [1, 3])
    names = as_labelling(divided(apart, [0, 1, 2]), shared).nodes
    assert names.tolist() == [("user", 1), ("user", 2), ("item", 3)]
    result = divided(shared, [0, 1, 2, 3, 4])
    for graph, expected in [
        (apart, [0, 1, 4]),
        (two_mode([3], [1, 2], ("item", "user")), [4, 0, 1]),
        (two_mode([1, 2], [3], ("source", "target")), [0, 1, 4]),
    ]:
        labelling = align(result, graph)
        assert labelling.communities[labelling.codes].tolist() == expected
    one_side = pd.DataFrame({"node": [1], "side": "item", "community": 0})
    assert as_labelling(one_side, shared).nodes.tolist() == [("item", 1)]
    with pytest.raises(ct.CoterieError, match="both sides have a node 1"):
        as_labelling(one_side.assign(side="film"), shared)
    as_text = {"left:2": 0, "right:1": 0, "item:3": 0}
    assert as_labelling(as_text, shared).nodes.tolist() == [("user", 2), ("item", 1), ("item", 3)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sides": [False, False, True]}, r"\(0, 1\) joins two nodes of the side 'source'"),
        ({"sides": [False, True]}, "true or false for each node"),
        ({"sides": [False, True, True], "nodes": [1, 2, 2]}, "must all differ"),
        ({"sides": [False, True, True], "side_names": ("a", "a")}, "two different strings"),
        ({"layer": ["a", "b"]}, "a layer for each edge"),
        ({"weights": [-1e60]}, "scale them down"),
    ],
)
def test_bad_kinds_are_refused(options, message):
    with pytest.raises(ct.CoterieError, match=message):
        ct.Graph.from_edges([0], [1], **{"nodes": 3} | options)


@pytest.mark.parametrize(
    "method",
    [
        ct.bisect,
        ct.scan,
        lambda graph: ct.spectral(graph, k=2),
        lambda graph: ct.p_clique(graph, 0.5),
        lambda graph: ct.local_clique(graph),
        lambda graph: ct.block_model(graph, k=2),
        lambda graph: ct.mixed_membership(graph, k=2),
    ],
)
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("directed", {"directed": True}),
        ("signed", {"weights": [1, -1]}),
        ("multilayer", {"layer": ["a", "b"]}),
    ],
)
def test_other_methods_refuse_a_kind(method, kind, options):
    with pytest.raises(ct.CoterieError, match=f"does not take a {kind} graph"):
        method(ct.Graph.from_edges([0, 1], [1, 2], nodes=3, **options))


@pytest.mark.parametrize("kind", ["two_mode", "directed", "signed", "multilayer"])
def test_the_uniform_null_is_for_plain_graphs(kind):
    graph, labels = getattr(ct.generators, f"{kind}_block_model")([30, 30])
    message = f"the uniform null does not take a {kind.replace('_', '-')} graph"
    with pytest.raises(ct.CoterieError, match=message):
        ct.detect(graph, null="uniform")
    with pytest.raises(ct.CoterieError, match=message):
        ct.metrics.evidence(graph, labels, null="uniform")


def test_a_refusal_speaks_of_machines_only_on_a_cluster():
    with pytest.raises(ct.CoterieError, match=r"\(--directed\), or use detect$"):
        ct.bisect(ct.Graph([(0, 1), (1, 2)], directed=True))


def test_the_example_s_sides_have_their_names():
    graph = examples.load("southern-women")
    assert graph.side_names == ("woman", "event")
    assert np.bincount(graph.sides).tolist() == [18, 14]
