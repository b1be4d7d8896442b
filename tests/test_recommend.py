import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import karate, reweighted, small_graphs
from hypothesis import given
from hypothesis import strategies as st

import coterie as ct
from coterie.apply import links as scoring
from coterie.apply import regression
from coterie.apply.recommend import reasons, recommend_positions
from coterie.apply.sides import sides_of

PURCHASES = pd.DataFrame(
    [
        *[("ann", "tea"), ("ann", "jam"), ("bo", "tea"), ("bo", "jam"), ("bo", "scone")],
        *[("cy", "scone"), ("cy", "oil"), ("di", "oil")],
    ],
    columns=["customer", "product"],
)


def brute_force(graph, labels):
    """The weights without loops, and the score of every new link, from dense matrices."""
    weights = graph.adjacency.toarray() * (1 - np.eye(graph.n_nodes))
    strengths = weights.sum(axis=1)
    walk = weights / np.where(strengths > 0, strengths, 1)[:, None]
    same = labels[:, None] == labels
    is_new = (weights == 0) & ~np.eye(graph.n_nodes, dtype=bool)
    if (sides := sides_of(graph)) is not None:
        is_new &= sides.second[:, None] != sides.second
        volumes = (same & (sides.second[:, None] == sides.second)) @ strengths
    else:
        volumes = same @ strengths
    scores = walk @ walk + scoring.THIRD_STEP * walk @ walk @ walk
    pulls = scoring.PULL * strengths / np.where(volumes > 0, volumes, 1)
    return weights, np.where(same, scoring.BOOST * scores + pulls, scores) * is_new


@given(small_graphs(), st.integers(0, 99), st.integers(1, 6), st.booleans())
def test_scores_and_reasons_match_dense_matrices(graph, seed, top, is_restricted):
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=graph.n_nodes)
    allowed = rng.random(graph.n_nodes) < (0.5 if is_restricted else 1)
    links = recommend_positions(graph, None, top, labels, np.flatnonzero(allowed))
    weights, scores = brute_force(graph, labels)
    for node, row in enumerate(scores * allowed):
        best = np.sort(row[row > 0])[::-1][:top]
        assert links.score[links.node == node] == pytest.approx(best)
    assert links.score == pytest.approx((scores * allowed)[links.node, links.candidate])
    for node, other, _, shared, (one, two), together in zip(*links[:6], strict=True):
        common = np.flatnonzero(weights[node] * weights[other])
        assert (shared, together) == (common.size, labels[node] == labels[other])
        if shared:
            parts = weights[node] * weights[other] / weights.sum(axis=1).clip(min=1e-300)
            assert parts[[one, two][:shared]] == pytest.approx(
                np.sort(parts)[::-1][: min(shared, 2)]
            )
        elif one >= 0:
            assert weights[node, one] * weights[one, two] * weights[two, other] > 0
        else:
            assert together


def test_reasons_use_display_names_where_there_are_any():
    people = pd.DataFrame({"id": [1, 2, 3, 4, 5], "name": ["Ann", "Bo", None, "Di", "Ed"]})
    graph = ct.Graph([(1, 2), (1, 3), (2, 3), (2, 4), (3, 4), (4, 5)], nodes=people)
    frame = ct.recommend(graph, 1, partition=[0, 0, 0, 0, 1])
    assert list(frame) == ["node", "candidate", "score", "reason"]
    assert frame[["candidate", "reason"]].values.tolist() == [
        [4, "both are linked to Bo and 3; same community"],
        [5, "three steps away, through Bo and then Di"],
    ]


@pytest.mark.parametrize("form", ["frame", "file", "attribute"])
def test_products_go_to_customers(form, tmp_path):
    data = PURCHASES
    if form == "file":
        PURCHASES.to_csv(data := tmp_path / "purchases.csv", index=False, header=["from", "to"])
    elif form == "attribute":
        data = nx.Graph(PURCHASES.values.tolist())
        sides = [1 + (node in set(PURCHASES["product"])) for node in data]
        data = ct.Graph(data, nodes=pd.DataFrame({"id": list(data), "side": sides}))
    frame = ct.recommend(data)
    assert set(frame["node"]) == set(PURCHASES["customer"])
    assert set(frame["candidate"]) <= set(PURCHASES["product"])
    row = frame[frame["node"] == "ann"].iloc[0]
    assert row["candidate"] == "scone"
    assert row["reason"] in {f"goes with {had}: bo is linked to both" for had in ("tea", "jam")}


def test_candidates_restrict_and_can_ask_for_the_same_side():
    for data in PURCHASES, ct.Graph(PURCHASES):
        frame = ct.recommend(data, candidates=["scone"])
        assert frame[["node", "candidate"]].values.tolist() == [["ann", "scone"], ["di", "scone"]]
        alike = ct.recommend(data, "ann", candidates=PURCHASES["customer"])
        assert alike["candidate"].tolist() == ["bo"]


def test_a_hub_is_cut_short_but_hides_no_candidate():
    star = ct.Graph(nx.star_graph(20_000))
    links = recommend_positions(star, top=3)
    assert np.array_equal(np.bincount(links.node), [0] + [3] * 20_000)
    assert links.score == pytest.approx(1 / 20_000)
    assert reasons(star, links)[0] == ["both are linked to 0"]
    assert ct.recommend(star, 1, candidates=[19_999])["candidate"].tolist() == [19_999]
    assert len(ct.recommend(star, 1, top=10**9)) == 19_999


def test_heavy_links_count_for_more_in_any_unit():
    edges = [("me", "close", 9), ("me", "far", 1), ("close", "z", 1), ("far", "a", 1)]
    assert ct.recommend(edges, "me")["candidate"].tolist() == ["z", "a"]
    frames = [
        ct.recommend(reweighted(karate(), lambda u, v, unit=unit: unit * (1 + (u + v) % 5)))
        for unit in (1.0, 2.0**-600, 2.0**600)
    ]
    assert frames[0].equals(frames[1])
    assert frames[0].equals(frames[2])


def test_threads_and_the_choice_of_nodes_change_nothing():
    graph = ct.Graph(nx.powerlaw_cluster_graph(4000, 4, 0.5, seed=0))
    stages = []
    whole = ct.recommend(graph, threads=1, progress=lambda *state: stages.append(state))
    assert stages[-1] == ("recommending", 1.0)
    assert whole.equals(ct.recommend(graph, threads=3))
    expected = pd.concat([whole[whole["node"] == node] for node in (77, 0)], ignore_index=True)
    assert ct.recommend(graph, [77, 0, 77]).equals(expected)


def test_a_node_without_links_gets_the_leaders_of_its_community():
    graph = ct.Graph([("a", "b"), ("b", "c")], nodes=["new"])
    frame = ct.recommend(graph, "new", 1, dict.fromkeys(graph.nodes, 0))
    assert frame[["candidate", "reason"]].values.tolist() == [
        ["b", "well linked in the same community"]
    ]


def test_tuples_as_names():
    frame = ct.recommend(nx.triangular_lattice_graph(3, 3), (0, 0), top=1)
    assert frame[["node", "candidate"]].values.tolist() == [[(0, 0), (1, 1)]]


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (nx.empty_graph(0), {}),
        (nx.empty_graph(3), {}),
        (nx.complete_graph(4), {}),
        (nx.path_graph(5), {"nodes": []}),
        (nx.path_graph(5), {"candidates": []}),
        (PURCHASES, {"nodes": [], "candidates": []}),
    ],
)
def test_nothing_to_recommend(graph, options):
    assert ct.recommend(graph, **options).shape == (0, 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodes": ["7"]}, "nodes has 1 name that the graph lacks: '7'"),
        ({"candidates": [99]}, "candidates has 1 name"),
        ({"nodes": [[1]]}, "a node or a list of nodes"),
        ({"top": 0}, "top must be"),
        ({"partition": [0, 1]}, "2 labels cannot be matched"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ct.CoterieError, match=message):
        ct.recommend(karate(), **options)


def test_more_hidden_edges_are_found_than_by_resource_allocation(shared):
    graph = ct.read(shared / "data" / "graphs" / "cora.edges.csv.gz")
    network = nx.from_scipy_sparse_array(graph.adjacency)
    hidden = list(network.edges)[::10]
    network.remove_edges_from(hidden)
    hidden = {*hidden, *(edge[::-1] for edge in hidden)}
    theirs = 0
    for node in {node for node, _ in hidden}:
        near = nx.descendants_at_distance(network, node, 2)
        scored = nx.resource_allocation_index(network, [(node, other) for other in near])
        theirs += sum(link[:2] in hidden for link in sorted(scored, key=lambda x: -x[2])[:10])
    frame = ct.recommend(network)
    assert len(hidden & set(zip(frame["node"], frame["candidate"], strict=True))) > 1.05 * theirs


@pytest.mark.parametrize("option", ["nodes", "candidates"])
@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist])
def test_a_mask_is_not_taken_for_nodes_0_and_1(option, form):
    with pytest.raises(ct.CoterieError, match="not true or false"):
        ct.recommend(karate(), **{option: form(np.arange(34) > 20)})


def test_two_mode_scores_match_a_regression_that_leaves_each_customer_out():
    random = np.random.default_rng(0)
    table = random.integers(1, 6, (30, 20)) * (random.random((30, 20)) < 0.3)
    table[np.arange(30), np.arange(30) % 20] = 1
    graph = ct.Graph(table, two_mode=True)
    frame = ct.recommend(graph, top=20, partition=np.arange(50))

    held = table > 0
    values = (table / (table.sum(1) / held.sum(1))[:, None]) ** 0.25 * held.sum(0) ** (-1 / 6)
    squares = (values**2).sum(axis=1)
    values /= (squares * squares.mean())[:, None] ** 0.25
    alike = values @ values.T
    for user in range(30):
        others, kernel = np.arange(30) != user, alike + alike**2
        penalised = kernel[others][:, others] + regression.RIDGE * np.eye(29)
        fitted = np.linalg.solve(penalised, kernel[user, others]) @ values[others]
        walked = scoring.THIRD_STEP * alike[user, others] ** 2 @ values[others]
        scores = (fitted.clip(min=0) + scoring.WALK_SHARE * walked) * ~held[user] * (walked > 0)
        rows = frame[frame["node"] == user]
        assert rows["score"].tolist() == pytest.approx(np.sort(scores[scores > 0])[::-1], abs=1e-6)
        assert rows["score"].tolist() == pytest.approx(scores[rows["candidate"]], abs=1e-6)


def test_two_mode_ids_go_in_and_come_out_as_given():
    rows = pd.DataFrame({"user": [1, 1, 2, 2, 2, 3], "item": [1, 2, 1, 2, 9, 9]})
    graph = ct.Graph(rows, two_mode=True)
    for nodes in 1, [1], ("user", 1):
        found = ct.recommend(graph, nodes).values.tolist()
        assert [row[:2] for row in found] == [[1, 9]]
        assert found[0][3].startswith("goes with 1: 2 is linked to both")
    assert ct.recommend(graph, candidates=[2])[["node", "candidate"]].values.tolist() == [[3, 2]]
    buyers = ct.recommend(graph, ("item", 9))
    assert buyers[["node", "candidate"]].values.tolist() == [[("item", 9), ("user", 1)]]
    with pytest.raises(ct.CoterieError, match=r"lacks: 9\. Its nodes are 1, 2, 3"):
        ct.recommend(graph, 9)


def test_blocks_of_customers_do_not_depend_on_threads_or_on_who_asks(monkeypatch):
    monkeypatch.setattr(regression, "BLOCK", 100)
    graph, labels = ct.generators.two_mode_block_model([150] * 3, [60] * 3, degree=8, mixing=0.1)
    whole = ct.recommend(graph, partition=labels, threads=1)
    assert whole.equals(ct.recommend(graph, partition=labels, threads=3))
    expected = pd.concat([whole[whole["node"] == node] for node in (377, 0)], ignore_index=True)
    assert ct.recommend(graph, [377, 0], partition=labels).equals(expected)
    assert np.mean(whole["node"] // 150 == whole["candidate"] // 60) > 0.9


def test_directions_are_refused():
    with pytest.raises(ct.CoterieError, match="recommend does not take a directed graph"):
        ct.recommend(ct.Graph([(0, 1), (1, 2)], directed=True))
