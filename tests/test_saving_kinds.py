"""Saved results with sides, a background, confidence and levels, and files of earlier releases."""

import ast
import json
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import coterie as ct
from coterie.cli import run
from coterie.graph.labels import align
from coterie.results.partition import Partition

TYPED = ["json", "parquet", "xlsx", "graphml", "gexf"]
FORMS = ["csv", "tsv", *TYPED]
RELEASED = sorted(
    path for path in (Path(__file__).parent / "released").glob("*/*") if path.stem != "expected"
)


def two_mode_result(ids):
    sides = [False, False, True, True]
    graph = ct.Graph.from_edges([0, 1], [3, 2], nodes=ids, sides=sides, side_names=("=u", "film"))
    return Partition(graph, np.array([0, 1, 1, 0]), "given", {}, None)


def detailed_result(**attributes):
    edges = ct.Graph([("a", "b"), ("c", "d"), ("d", "e")]).to_edges()
    graph = ct.Graph(edges._replace(attributes=attributes))
    levels = [[0, 1, 2, 3, 3], [0, 0, 1, 2, 2]]
    return SimpleNamespace(
        graph=graph,
        nodes=graph.nodes,
        labels=np.array(levels[0]),
        background=3,
        in_background=np.array([0, 0, 1, 1, 1], bool),
        confidence=np.array([1, 0.125, 0.5, 1e-7, 0.75]),
        levels=[
            SimpleNamespace(labels=np.array(labels), n_communities=max(labels) + 1, evidence=nats)
            for labels, nats in zip(levels, [9.5, 2.0], strict=True)
        ],
    )


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_released_files_open_whole(path):
    expected = json.loads(path.with_name("expected.json").read_text("utf-8"))[path.stem]
    saved = ct.load(path)
    membership = {ast.literal_eval(node): label for node, label in expected["membership"].items()}
    assert saved.to_dict() == membership
    facts = [expected[name] for name in ("method", "background", "next_id")]
    facts = [None] * 3 if path.suffix in (".csv", ".tsv") else facts
    assert [saved.method, saved.background, saved.next_id] == facts
    assert saved.in_background.tolist() == [label == facts[1] for label in saved.labels.tolist()]
    assert saved.confidence is None and saved.levels is None


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "ids", [[1, 2, 1, 2], [1, 2, 3, 4], [1, 2, "1", "Up"], ["x y", "z", 1, 2], ["a", "b", "b", "c"]]
)
def test_sides_survive(tmp_path, form, ids):
    result = two_mode_result(ids)
    ct.save(result, path := tmp_path / f"a.{form}")
    ct.save(ct.load(path), again := tmp_path / "again.json")
    for saved in ct.load(path), ct.load(path, graph=result.graph), ct.load(again):
        assert saved.to_dict() == result.to_dict()
        pd.testing.assert_frame_equal(saved.to_frame(), result.to_frame())


def test_a_table_with_sides_may_be_sorted_and_saved_by_another_program(tmp_path):
    result = two_mode_result([1, 2, 1, 2])
    result.to_frame()[::-1].rename(columns=str.title).to_csv(
        tmp_path / "a.csv", sep=";", lineterminator="\r\n"
    )
    (tmp_path / "b.csv").write_text("node,community\n=u:1,0\n=u:2,1\nfilm:1,1\nfilm:2,0\n")
    for name in "a.csv", "b.csv":
        saved = ct.load(tmp_path / name, graph=result.graph)
        assert align(saved, result.graph).codes.tolist() == [0, 1, 1, 0]
    (tmp_path / "c.csv").write_text("node,side,community\n1,user,0\n2,User,0\n1,film,0\n")
    with pytest.raises(ct.CoterieError, match="must hold two names, not 'user', 'User', 'film'"):
        ct.load(tmp_path / "c.csv")


@pytest.mark.parametrize("form", FORMS)
def test_the_background_confidence_and_levels_survive(tmp_path, form):
    result, path = detailed_result(confidence=np.arange(5)), tmp_path / f"a.{form}"
    ct.save(result, path, **({} if form in TYPED else {"confidence": True, "levels": True}))
    saved = ct.load(path)
    assert saved.to_frame(confidence=True, levels=True).to_dict("list") == {
        "node": list("abcde"),
        "community": [0, 1, 2, 3, 3],
        "background": [False, False, True, True, True],
        "confidence": result.confidence.tolist(),
        "level_0": [0, 1, 2, 3, 3],
        "level_1": [0, 0, 1, 2, 2],
    }
    assert saved.background == 3
    assert [it.evidence for it in saved.levels] == ([9.5, 2] if form in TYPED else [None, None])


def test_csv_marks_the_background_unasked(tmp_path):
    ct.save(detailed_result(), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().startswith("node,community,background\na,0,False\n")
    with pytest.raises(ct.CoterieError, match="has no confidence"):
        ct.load(tmp_path / "a.csv").to_frame(confidence=True)


@pytest.mark.parametrize("form", TYPED)
def test_attributes_do_not_pass_for_a_result_s_columns(tmp_path, form):
    attributes = {"side": np.array([1, 1, 2, 2, 2]), "background": np.ones(5, bool)}
    graph = detailed_result(**attributes).graph
    ct.save(ct.maximize_modularity(graph), tmp_path / f"a.{form}")
    assert list(ct.load(tmp_path / f"a.{form}").to_frame()) == ["node", "community"]


@pytest.mark.parametrize("form", ["graphml", "gexf"])
def test_saved_graphs_keep_arrows_signs_layers_and_sides(tmp_path, form):
    ties = [(0, 1, 0.1, "a&b"), (0, 1, 2.0, "c"), (1, 0, -1.0, "c"), (2, 2, 1.0, "c")]
    *arcs, layer = zip(*ties, strict=True)
    graph = ct.Graph.from_edges(*arcs, nodes=3, directed=True, layer=layer)
    path, read = tmp_path / f"a.{form}", getattr(nx, f"read_{form}")
    ct.save(ct.maximize_modularity(graph), path)
    theirs = read(path, node_type=int)
    assert theirs.is_directed()
    assert sorted((u, v, it["weight"], it["layer"]) for u, v, it in theirs.edges(data=True)) == ties

    ct.save(two_mode_result([1, 2, 1, 2]), path)
    theirs = read(path)
    assert sorted(theirs.edges()) == [("=u:1", "film:2"), ("=u:2", "film:1")]
    assert {"node": 2, "side": "film", "bipartite": 1}.items() <= theirs.nodes["film:2"].items()


def test_a_field_of_the_wrong_type_gives_one_clear_error(tmp_path):
    ct.save(detailed_result(), path := tmp_path / "a.json")
    text = path.read_text()
    fields = "format_version node_type method options seed version background next_id evidence"
    for field in [*fields.split(), "details", "levels", "graph_kind", "membership"]:
        for wrong in True, [[]]:
            path.write_text(json.dumps(json.loads(text) | {field: wrong}))
            with pytest.raises(ct.CoterieError, match=f"{field}|stated type"):
                ct.load(path)
    for column in json.loads(text)["membership"]:
        gap = "high" if column == "confidence" else None  # There, null stands for NaN.
        for wrong in 5, [[1]] * 5, [gap] * 5, [1]:
            facts = json.loads(text)
            facts["membership"][column] = wrong
            path.write_text(json.dumps(facts))
            with pytest.raises(ct.CoterieError):
                ct.load(path)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot catch SIGTERM")
def test_sigterm_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    program = (
        "import os, signal, sys, time\n"
        "from coterie.io.output.destination import write_outputs\n"
        "def write(to): to.write(b'new'); os.kill(os.getpid(), signal.SIGTERM); time.sleep(9)\n"
        "write_outputs((sys.argv[1], write))"
    )
    assert subprocess.run([sys.executable, "-c", program, path]).returncode == -signal.SIGTERM
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("form", FORMS)
def test_detect_s_own_columns_reach_the_file_and_come_back(tmp_path, monkeypatch, form):
    monkeypatch.chdir(tmp_path)
    network = nx.gnm_random_graph(150, 500, seed=0)
    network.add_edges_from(nx.complete_graph(14).edges)
    nx.to_pandas_edgelist(network).to_csv("edges.csv", index=False)
    assert run(f"detect edges.csv -q -o a.{form} --confidence --levels".split()) == 0
    result, saved = ct.detect("edges.csv"), ct.load(f"a.{form}")
    expected = result.to_frame(confidence=True, levels=True)
    assert list(expected)[:5] == ["node", "community", "background", "confidence", "level_0"]
    assert not expected["background"][:14].any() and expected["background"][14:].mean() > 0.9
    pd.testing.assert_frame_equal(saved.to_frame(confidence=True, levels=True), expected)
    assert saved.background == result.background
    assert ct.update(saved, "edges.csv").to_dict() == result.to_dict()


def test_an_update_keeps_each_side_s_ids_when_the_sides_come_to_share_one(tmp_path):
    rows = [(u, 100 + i) for u in range(24) for i in range(24) if u // 8 == i // 8]
    before = ct.detect(ct.Graph(rows, two_mode=True))
    graph = ct.Graph([*rows, *((100, 100 + i) for i in range(16, 24))], two_mode=True)
    ct.save(before, tmp_path / "a.csv")
    expected = before.to_dict()
    for earlier in before, ct.load(tmp_path / "a.csv"):
        after = ct.update(earlier, graph).to_dict()
        assert (after["source", 100], after["target", 100]) == (expected[116], expected[100])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("confidence", [[np.nan] * 5, [1, np.nan, 0.5, 0.25, np.nan]])
def test_an_unknown_confidence_survives(tmp_path, form, confidence):
    result = detailed_result()
    result.confidence = np.array(confidence)
    ct.save(result, path := tmp_path / f"a.{form}", confidence=True)
    np.testing.assert_array_equal(ct.load(path).confidence, confidence)
