import json
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import coterie as ct
from coterie.cli import run
from coterie.graph.labels import as_labelling

TYPED = ["json", "parquet", "xlsx", "graphml", "gexf"]
FORMS = ["csv", "tsv", *TYPED]


def result_on(names):
    graph = ct.Graph.from_edges([0], [len(names) - 1], nodes=names)
    labels = 3 + 2 * (np.arange(len(names)) // 2)
    return SimpleNamespace(
        graph=graph,
        nodes=graph.nodes,
        labels=labels,
        method="update",
        options={"k": 2},
        background=np.int64(3),
        next_id=99,
    )


def assert_round_trip(names, path):
    result = result_on(names)
    ct.save(result, path)
    loaded = as_labelling(ct.load(path))
    assert list(map(repr, loaded.nodes.tolist())) == list(map(repr, names))
    assert loaded.communities[loaded.codes].tolist() == result.labels.tolist()


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.text("a07 =-@'\",#<&_x\t\n\r\x1bé", min_size=1), min_size=1, unique=True)
    | st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1, unique=True)
)
@example(["1", "2"])
@example(["007", "7", "NA", "=1+1", "<r><t>x</t></r>", "]]>"])
@example(["_x0041_", "a_x"])
def test_names_and_ids_survive(tmp_path_factory, form, names):
    assert_round_trip(names, tmp_path_factory.getbasetemp() / f"saved.{form}")


@pytest.mark.parametrize("form", TYPED)
def test_typed_formats_keep_any_literal_name_and_the_facts(tmp_path, form):
    path = tmp_path / f"saved.{form}.gz"
    assert_round_trip([(0, "a_x"), 1, "1", 2.5, 10**30, ""], path)
    saved = ct.load(path)
    assert (saved.method, saved.options) == ("update", {"k": 2})
    assert (saved.background, saved.next_id) == (3, 99)


def test_a_graph_gives_csv_names_their_type(tmp_path):
    result = result_on([(0, 1), (0, 2)])
    ct.save(result, tmp_path / "a.csv")
    assert ct.load(tmp_path / "a.csv", graph=result.graph).to_dict() == {(0, 1): 3, (0, 2): 3}


@pytest.mark.parametrize("form", TYPED)
def test_a_later_format_is_refused(tmp_path, monkeypatch, form):
    monkeypatch.setattr("coterie.io.output.results.FORMAT_VERSION", 2)
    ct.save(result_on([1, 2]), tmp_path / f"a.{form}")
    with pytest.raises(ct.CoterieError, match=r"format version 2.*Upgrade"):
        ct.load(tmp_path / f"a.{form}")


@pytest.mark.parametrize("form", TYPED)
def test_a_file_cut_short_is_refused(tmp_path, form):
    path = tmp_path / f"a.{form}"
    ct.save(result_on(list(range(50))), path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ct.CoterieError, match=form):
        ct.load(path)


def test_a_workbook_holds_no_formula(tmp_path):
    import openpyxl

    names = ["=1+1", "{=A1}", "@a", "http://example.org"]
    ct.save(result_on(names), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [(n, "s", None) for n in names]


def test_a_failed_save_keeps_the_old_file(tmp_path):
    (path := tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(ct.CoterieError, match="32,767 characters"):
        ct.save(result_on(["a", "b" * 40_000]), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("form", "label"), [("graphml", "name"), ("gexf", "label")])
def test_networkx_reads_our_networks(tmp_path, form, label):
    nodes = pd.DataFrame({"id": ["a", "b&", "z"], "name": ["A", "<B>", "Z"], "age": [1, None, 3]})
    result = ct.detect(ct.Graph([("a", "b&", 2.5)], nodes=nodes))
    ct.save(result, path := tmp_path / f"a.{form}")
    theirs = getattr(nx, f"read_{form}")(path)
    assert dict(theirs.nodes(data="community")) == result.to_dict()
    assert dict(theirs.nodes(data="age")) == {"a": 1, "b&": None, "z": 3}
    assert theirs.nodes["b&"][label] == "<B>"
    assert list(theirs.edges(data="weight")) == [("a", "b&", 2.5)]


@pytest.mark.parametrize("form", FORMS)
def test_commands_read_what_detect_writes(tmp_path, monkeypatch, capsys, form):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nodes.csv").write_text("id,label\n0,=Ann\n99,Zed\n")
    for command in (
        "generate ring-of-cliques --cliques 4 --size 6 -o edges.parquet --labels truth.xlsx",
        f"detect edges.parquet --nodes nodes.csv -o found.{form}",
        f"score edges.parquet found.{form} --format parquet",
        f"compare truth.xlsx found.{form} --json",
    ):
        assert run(command.split()) == 0
    figures = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (figures["nmi"], figures["nodes_left_out"]) == (pytest.approx(1), 1)
    if form == "csv":
        assert (tmp_path / "found.csv").read_text().startswith("node,community,name\n0,0,'=Ann\n")
        assert run(["detect", "edges.parquet", "--nodes", "nodes.csv", "-o", "nodes.csv"]) == 1
