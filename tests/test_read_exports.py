"""Files as other programs export them."""

import io
import json
import re
import threading

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import coterie as ct
from coterie.cli import app
from coterie.io.tables import text as text_reader
from coterie.io.tables.points import read_points

KARATE = nx.karate_club_graph()
FRAME = nx.to_pandas_edgelist(KARATE)
CROWD = "{" + " ".join(map(str, range(3000))) + "}"


def edges(graph):
    entries, names = graph.adjacency.tocoo(), list(map(str, graph.nodes.tolist()))
    found = zip(entries.row, entries.col, entries.data, strict=True)
    return {"-".join(sorted([names[u], names[v]])): weight for u, v, weight in found}


def parse(text, **options):
    return ct.read(io.StringIO(text), **options)


def test_an_index_of_pandas_holds_nodes(tmp_path):
    expected = edges(ct.Graph(KARATE))
    named = FRAME.set_axis(["user", "friend", "weight"], axis=1).assign(year=2020, month=3)
    for frame in (named.set_index(["user", "friend"]), FRAME.set_index("source")):
        frame.to_parquet(tmp_path / "a.parquet")
        for data in (frame, pa.table(frame), tmp_path / "a.parquet", tmp_path):
            assert edges(ct.Graph(data)) == expected
    assert edges(ct.Graph(FRAME.groupby(["source", "target"]).weight.sum())) == expected


@pytest.mark.parametrize("key", ["weight", "source"])
def test_keys_in_folder_names_are_columns(tmp_path, key):
    frame = FRAME.assign(weight=FRAME.weight / 2)
    frame.to_parquet(tmp_path / "pandas", partition_cols=[key])
    pl.from_pandas(frame).write_parquet(tmp_path / "polars", partition_by=[key])
    for folder in tmp_path.iterdir():
        assert edges(ct.read(folder)) == edges(ct.Graph(frame))


@pytest.mark.parametrize(
    ("log", "kind"), [("_delta_log/0.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_a_table_with_a_log_is_refused(tmp_path, log, kind):
    FRAME.to_parquet(tmp_path / "part.parquet")
    (tmp_path / log).parent.mkdir()
    (tmp_path / log).touch()
    with pytest.raises(ct.CoterieError, match=kind):
        ct.read(tmp_path)


def test_a_time_past_the_year_9999_does_no_harm(tmp_path):
    end = pa.array([2**62, 0], pa.timestamp("us"))
    day = pa.array([2**30, 0], pa.date32())
    table = pa.table({"from": [1, 2], "to": [2, 3], "time": [2 * 10**9] * 2, "end": end, "on": day})
    pq.write_table(table, path := tmp_path / "a.parquet")
    for data in (path, table, pl.from_arrow(table)):
        assert edges(ct.Graph(data)) == {"1-2": 1, "2-3": 1}
    assert len(ct.track(path).partitions) == 1
    assert ct.Graph(table, nodes=pa.table({"id": [1, 9], "end": end})).n_nodes == 4


def test_a_node_table_matches_other_spellings():
    graph = parse("u,v\n1,2\n2,100000\n", nodes=io.StringIO("id,name\n1.0,a\n1e+05,b\n7.0,c\n"))
    assert graph.nodes.tolist() == [1, 2, 7, 100_000]
    assert graph.attributes["name"].tolist() == ["a", "2", "c", "b"]
    graph = ct.Graph([("A B", "é")], nodes=io.StringIO("id,age\nA\xa0B,3\ne\u0301,4\n"))
    assert graph.attributes["age"].tolist() == [3, 4]


def test_a_rounded_id_is_refused_however_late_it_comes():
    with pytest.raises(ct.CoterieError, match=r"line 2002: the node '1.23457e\+11'"):
        parse("u,v\n" + "1,2\n" * 2000 + "1,1.23457e+11\n")


def test_the_advice_of_an_error_leads_to_the_graph():
    ports = [("AAA", "BBB"), ("BBB", "CCC"), ("CCC", "AAA"), ("DDD", "AAA")]
    text = "".join(
        f"X{n},70{n},{a},{ord(a[0])},{b},{ord(b[0])},,0\n" for n, (a, b) in enumerate(ports)
    )
    for weight in ("auto", None):
        with pytest.raises(ct.CoterieError, match="3: 'AAA', 'BBB'; 4: '65'") as caught:
            parse(text, weight=weight)
    source, target = re.findall(r"--source (\d) --target (\d) --no-weight", str(caught.value))[0]
    assert edges(parse(text, source=source, target=target, weight=None)) == edges(ct.Graph(ports))


def test_delimiter_and_decimal_settle_what_is_unclear():
    assert edges(parse("a;b;1.200\nb;c;7\n", decimal=",")) == {"a-b": 1200, "b-c": 7}
    assert edges(parse("a;b;1.200\nb;c;7\n", decimal=".")) == {"a-b": 1.2, "b-c": 7}
    assert edges(parse('a,b,"1,200"\nb,c,7\n', decimal=",")) == {"a-b": 1.2, "b-c": 7}
    for given, written in ((":", ":"), (" -> ", " -> "), ("tab", "\t"), ("¦", "¦")):
        assert edges(parse("a,1@b\nb@c,2\n".replace("@", written), delimiter=given)) == {
            "a,1-b": 1,
            "b-c,2": 1,
        }
    for options in ({"decimal": "x"}, {"delimiter": ""}):
        with pytest.raises(ct.CoterieError, match=next(iter(options))):
            parse("a,b,1\nb,c,2\n", **options)


@pytest.mark.parametrize("space", [" ", "\xa0", "\u202f", "'"])
def test_coordinates_with_thousands_stay(space):
    text = "name;x;y\na;1_206,25;2\nb;\u22121_197,5;3\n".replace("_", space)
    assert read_points(io.StringIO(text)).coordinates.tolist() == [[1206.25, 2], [-1197.5, 3]]


def test_day_numbers_of_a_spreadsheet():
    events = pd.DataFrame(
        {"source": [1, 2], "target": [2, 3], "time": [45355.375, 45364.9999999999]}
    )
    with pytest.raises(ct.CoterieError, match="--time-format excel"):
        ct.track(events)
    windows = ct.track(events, time_format="excel").columns()["window"]
    assert sorted(set(windows)) == ["2024-03-04", "2024-03-14"]


def test_what_networkx_writes():
    expected = edges(ct.Graph(KARATE))
    written = [nx.node_link_data(KARATE, edges=key) for key in ("links", "edges")]
    for data in [*written, nx.cytoscape_data(KARATE)]:
        text = json.dumps(data)
        assert edges(parse(text)) == expected
        assert parse(text).attributes["club"][-1] == "Officer"
    assert edges(parse(FRAME.to_json(orient="records"))) == expected
    assert edges(parse(nx.nx_pydot.to_pydot(KARATE).to_string())) == expected
    listed = parse("# made by\n" + "\n".join(nx.generate_adjlist(KARATE)), format="adjlist")
    assert edges(listed) == dict.fromkeys(expected, 1)


@pytest.mark.parametrize(
    ("format", "text", "n_nodes", "expected"),
    [
        (
            "json",
            '{"nodes":[{"name":"a"},{"name":"b"},{"name":"c"}],"links":[{"source":0,"target":2,"value":3}]}',
            3,
            {"a-c": 3},
        ),
        (
            "json",
            '{"nodes":[{"name":"a"},{"name":"a"}],"links":[{"source":0,"target":1}]}',
            2,
            {"0-1": 1},
        ),
        (
            "json",
            '{"nodes":[{"id":1},{"id":0},{"id":5}],"edges":[{"from":0,"to":5}]}',
            3,
            {"0-5": 1},
        ),
        (
            "json",
            '{"edges":[{"source":"a","target":"b","attributes":{"weight":2}}]}',
            2,
            {"a-b": 2},
        ),
        ("dot", 'graph { a:p:n -- "b:1":q -- c; d [color=red] }', 4, {"a-b:1": 1, "b:1-c": 1}),
        ("dot", "graph { node [shape=box]; a -- {b c} // d -- e\n}", 3, {"a-b": 1, "a-c": 1}),
        ("dot", "graph { subgraph x { edge [weight=2]; a -- b } b -- c }", 3, {"a-b": 2, "b-c": 1}),
        ("dot", "strict graph { a -- b [weight=2]; b -- a [weight=4]; a -- b }", 2, {"a-b": 4}),
        ("dot", "graph { a -- b [weight=2]; b -- a [weight=4]; a -- b }", 2, {"a-b": 7}),
        ("dot", "GRAPH G { rankdir = LR; a, b -- nodes }", 3, {"a-nodes": 1, "b-nodes": 1}),
        ("dot", 'graph { "a" + "\\"" /* } */ -- "edge" [weight=1e-1] }', 2, {'a"-edge': 0.1}),
        ("dot", "# 1\ngraph { é [label=<<b>]</b>>]; é -- -1.5 [x][weight=2] }", 2, {"-1.5-é": 2}),
        ("json", '[{"source":[[0],1],"target":2}]', 2, {"((0,), 1)-2": 1}),
        ("sif", "a pp b c\nd\n", 4, {"a-b": 1, "a-c": 1}),
        ("sif", "a 1\tbinds to\tb 2\n", 2, {"a 1-b 2": 1}),
        ("adjlist", "1 2 3\n2 1\n4\n", 4, {"1-2": 1, "1-3": 1}),
        (
            "mtx",
            "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1 2.5",
            2,
            {"1-2": 2.5},
        ),
    ],
)
def test_dialects(format, text, n_nodes, expected):
    graph = parse(text, format=format)
    assert (graph.n_nodes, edges(graph)) == (n_nodes, expected)
    rng = np.random.default_rng(0)
    for at, junk in zip(
        rng.integers(len(text), size=60), rng.choice([*'{}[]",: 0'], 60), strict=True
    ):
        try:
            assert parse(text[:at] + junk + text[at + 1 :], format=format).n_nodes < 100
        except ct.CoterieError as error:
            assert "the input" in str(error)


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("json", '{"nodes":[{"id":1}],"links":[{"source":1,"target":0}]}', "no node has the id 0"),
        ("json", '{"links":[{"source":1}]}', "record 1 of the JSON has no 'target'"),
        ("dot", "graph { a -- }", "damaged"),
        ("json", '{"nodes":[{"id":{}}],"links":[]}', "record 1 of the JSON has no 'id'"),
        ("dot", "graph {\n a-1 -- b }", "line 2: the DOT is damaged at '-1 -- b }'"),
        ("dot", "graph { a -- b", "cut short"),
        ("dot", "graph { a } graph { b }", "a second graph"),
        pytest.param("dot", "graph" + "{" * 5000 + "}" * 5000, "too deeply", id="deep"),
        pytest.param("dot", f"graph {{ {CROWD} -- {CROWD} }}", "limit", id="all pairs"),
        ("sif", "a pp b\nb c\n", "line 2"),
        ("adjlist", "\n".join(nx.generate_multiline_adjlist(KARATE)), "line 2.*multiline"),
        ("text", "\n".join(nx.generate_adjlist(KARATE)), "--format adjlist"),
        ("text", "1 2\n2 3\n3 4\n4 5 6 7\n", "--format adjlist"),
    ],
)
def test_faults_are_named(format, text, message):
    with pytest.raises(ct.CoterieError, match=message):
        parse(text, format=format)


def test_input_of_the_wrong_type_is_named():
    with pytest.raises(ct.CoterieError, match="not a known format"):
        parse("a b\n", format=3)
    with pytest.raises(ct.CoterieError, match="hashable"):
        ct.Graph([(1, 2)], nodes=[[1, "one"]])
    with pytest.raises(ct.CoterieError, match="save it as CSV"):
        read_points(io.BytesIO(FRAME.to_parquet()))
    assert parse('{"links":[{"source":1,"target":2}],"directed":[[1],2]}').n_edges == 1


def test_directions_that_are_left_out_are_reported():
    graph = nx.DiGraph([(0, 1), (1, 2)])
    for data in (
        graph,
        io.StringIO("\n".join(nx.generate_gml(graph))),
        io.StringIO("digraph {\na -> b }"),
    ):
        assert "made symmetric" in ct.detect(data).summary()
    assert not ct.Graph(graph.to_undirected()).notes


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_views_of_a_multigraph(kind):
    graph = kind([(0, 1), (0, 1), (1, 2), (2, 3), (3, 0)])
    views = [
        graph.edge_subgraph([(0, 1, 1), (2, 3, 0)]),
        nx.restricted_view(graph, [], [(1, 2, 0)]),
    ]
    for view in [*views, views[1].to_undirected(as_view=True), views[1].subgraph([0, 1, 2])]:
        assert edges(ct.Graph(view, weight="count")) == edges(ct.Graph(view.copy(), weight="count"))


def test_one_thread_reads_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(text_reader, "BLOCK_CHARACTERS", 50_000)
    frame = pd.DataFrame({"source": np.arange(90_000) % 300, "target": np.arange(90_000) % 299})
    frame.to_csv(tmp_path / "a.csv")
    frame.to_parquet(tmp_path / "a.parquet")
    started = []
    monkeypatch.setattr(threading.Thread, "start", started.append)
    for name in ("a.csv", "a.parquet"):
        app(["detect", str(tmp_path / name), "--threads", "1", "-q"], standalone_mode=False)
        assert ct.detect(tmp_path / name, threads=1).graph.n_nodes == 300
    assert not started
