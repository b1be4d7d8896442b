"""Reading two-mode, signed, directed and multilayer networks."""

import io
import json

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.io
from scipy import sparse

import coterie as ct
from coterie import cli

BOTH_FLAGS = "--two-mode.*--one-mode"


def ties(graph):
    """Each tie as (id, id) or (id, id, layer), with the first side or the source first."""
    edges, found = graph.to_edges(), {}
    for row, ends in enumerate(zip(edges.source, edges.target, strict=True)):
        names = [graph.node_ids.item(end) for end in ends]
        if graph.is_two_mode:
            names = names[:: -1 if graph.sides[ends[0]] else 1]
        elif not graph.is_directed:
            names.sort()
        layer = [graph.layers[edges.layer[row]]] if graph.layers else []
        found[*names, *layer] = 1 if edges.weights is None else edges.weights[row]
    return found


def parse(text, **options):
    return ct.read(io.StringIO(text), **options)


def saved(write):
    write(stream := io.BytesIO())
    return io.BytesIO(stream.getvalue())


def tables(frame, index=False):
    """A pandas frame in every form of table."""
    yield frame
    plain = (frame.reset_index() if index else frame).rename(columns=str)
    yield from (pl.from_pandas(plain), pa.table(plain))
    yield io.StringIO(frame.to_csv(index=index))
    yield io.StringIO("A title\n\n" + frame.to_csv(index=index, sep=";", decimal=","))
    yield saved(frame.rename(columns=str).to_parquet)
    yield saved(lambda out: frame.to_excel(out, index=index))


def ratings(n_users=60, n_items=150, n_rows=1500):
    rng = np.random.default_rng(0)
    pairs = np.c_[rng.integers(n_users, size=n_rows), n_items * rng.random(n_rows) ** 2]
    return pd.DataFrame(pairs.astype(int) + 1).drop_duplicates()


@pytest.mark.parametrize("names", [("userId", "movieId"), ("channel", "video"), ("ship", "dock")])
def test_ids_that_overlap_are_two_nodes_in_every_table(names):
    frame = ratings().set_axis(names, axis=1)
    for data in tables(frame):
        graph = ct.Graph(data)
        assert graph.side_names == names
        assert set(ties(graph)) == set(frame.itertuples(index=False, name=None))
    assert ct.Graph(frame, two_mode=False).n_nodes == len(np.unique(frame))


@pytest.mark.parametrize("between", ["\t", "::"])
def test_the_layout_of_movielens(between):
    frame = ratings().assign(stars=4, time=881250949)
    graph = parse(frame.to_csv(sep="\t", header=False, index=False).replace("\t", between))
    assert ties(graph) == dict.fromkeys(zip(frame[0], frame[1], strict=True), 4)


@pytest.mark.parametrize(
    "frame",
    [
        ratings().set_axis(["source", "target"], axis=1),
        ratings(60, 60).set_axis(["ship", "dock"], axis=1),
        ratings(60, 60).assign(v2=4, v3=881250949),
        pd.DataFrame({"ship": [*"abcdefgh"], "dock": [*"aqrstuvw"]}),
    ],
)
def test_what_is_unclear_names_both_options(frame):
    with pytest.raises(ct.CoterieError, match=BOTH_FLAGS):
        ct.Graph(frame)
    first, second = (set(frame.iloc[:, column]) for column in (0, 1))
    assert ct.Graph(frame, two_mode=True).n_nodes == len(first) + len(second)
    assert ct.Graph(frame, two_mode=False).n_nodes == len(first | second)


@pytest.mark.parametrize("names", [("source", "target"), (0, 1), ("user_id", "friend_id")])
def test_one_mode_tables_stay_so(names):
    rng = np.random.default_rng(0)
    crawl = [(u, v) for u in range(50) for v in rng.choice(200, 30) if u != v]
    graphs = [nx.barabasi_albert_graph(300, 3, 0), nx.balanced_tree(3, 4), nx.gn_graph(200, seed=0)]
    for pairs in [crawl, rng.integers(100, size=(900, 2)), *(list(g.edges) for g in graphs)]:
        assert not ct.Graph(pd.DataFrame(pairs, columns=names)).is_two_mode


def test_public_files_have_their_kinds(shared):
    folder = shared / "data" / "kinds"
    for row in pd.read_csv(folder / "index.csv").query("kind != 'points'").itertuples():
        is_directed = row.kind == "directed" or "DIRECTED" in str(row.note)
        layer = "layer" if row.kind == "multilayer" else None
        path = folder / row.kind / f"{row.name}.edges.csv.gz"
        graph = ct.read(path, directed=is_directed, layer=layer)
        assert (graph.n_nodes, graph.n_edges) == (row.nodes, row.edges), row.name
        assert graph.is_two_mode == (row.kind == "two-mode"), row.name


@pytest.mark.parametrize("ids", ["names", "numbers"])
def test_a_crosstab_is_two_mode(ids):
    frame = ratings(12, 9, 40).set_axis(["port", "land"], axis=1).assign(weight=2.5)
    if ids == "names":
        frame = frame.assign(port="p" + frame.port.astype(str), land="l" + frame.land.astype(str))
    expected = dict.fromkeys(zip(frame.port, frame.land, strict=True), 2.5)
    pivot = frame.pivot_table("weight", "port", "land")
    plain = pivot.fillna(0).rename_axis(index=None, columns=None)
    for data in [*tables(pivot.rename_axis(columns=None), True), *tables(plain, True)]:
        graph = ct.Graph(data)
        found = {(str(u), str(v)): weight for (u, v), weight in ties(graph).items()}
        assert graph.is_two_mode
        assert found == {(str(u), str(v)): weight for (u, v), weight in expected.items()}
    assert ties(ct.Graph(pivot, two_mode=True)) == expected
    with pytest.raises(ct.CoterieError, match="'All' looks like a summary"):
        ct.Graph(pd.crosstab(frame.port, frame.land, margins=True))


def test_the_titles_of_a_crosstab_tell_its_kind():
    first, second = pd.Series([1, 1, 2, 3]), pd.Series([1, 2, 3, 3])
    assert ct.Graph(pd.crosstab(first.rename("user"), second.rename("item"))).n_nodes == 6
    square = pd.DataFrame([[np.nan, 2], [2, np.nan]], [7, 3], [7, 3])
    assert ct.Graph(square.rename_axis(index="from", columns="to")).nodes.tolist() == [7, 3]
    graph = ct.Graph(pd.crosstab(first.rename("from"), second.rename("to") + 1))
    assert ties(graph) == dict.fromkeys([(1, 2), (1, 3), (2, 4), (3, 4)], 1)


@pytest.mark.parametrize(
    "names",
    [
        ["source", "target", "weight", "flag", "done"],
        ["id", "who", "whom", "calls", "texts"],
        ["node1", "node2", "calls", "texts"],
        [0, 1, 2],
    ],
)
def test_small_tables_of_numbers_are_no_crosstabs(names):
    rng = np.random.default_rng(0)
    for n_rows in [7, 8, 9] * 5:
        pairs = np.array([rng.choice(5, 2, replace=False) for _ in range(n_rows)])
        cells = np.c_[np.arange(n_rows), pairs, rng.integers(2, size=(n_rows, 3))]
        frame = pd.DataFrame(cells[:, names[0] != "id" :][:, : len(names)], columns=names)
        for data in frame, io.StringIO(frame.to_csv()):
            assert ct.Graph(data, two_mode=False).nodes.tolist() == np.unique(pairs).tolist()


def test_a_rectangular_matrix_is_two_mode():
    matrix = np.eye(4, 5) * 2
    text = "".join(" ".join(map(str, row)) + "\n" for row in matrix)
    npz = saved(lambda out: sparse.save_npz(out, sparse.csr_array(matrix)))
    for graph in (
        *map(ct.Graph, (matrix, sparse.coo_array(matrix), npz)),
        parse(text, format="matrix"),
    ):
        assert (graph.n_nodes, ties(graph)) == (9, {(n, n): 2 for n in range(4)})
    graph = ct.read(saved(lambda out: scipy.io.mmwrite(out, sparse.coo_array(matrix))))
    assert ties(graph) == {(n, n): 2 for n in range(1, 5)}
    assert ties(ct.Graph(np.triu(np.ones((2, 2))), two_mode=True)) == {
        (0, 0): 1,
        (0, 1): 1,
        (1, 1): 1,
    }
    assert ct.Graph(nx.to_numpy_array(nx.cycle_graph(4)), two_mode=True).sides.tolist() == [
        0,
        1,
        0,
        1,
    ]
    for rows in (np.array([[0, 1], [1, 2], [2, 3]]), np.arange(1, 41).reshape(10, 4)):
        with pytest.raises(ct.CoterieError, match="--two-mode"):
            ct.Graph(rows)


def test_graphs_that_state_their_sides():
    women = nx.davis_southern_women_graph()
    women.graph.clear()
    sides = [side == 1 for _, side in women.nodes(data="bipartite")]
    typed = igraph.Graph.Bipartite(sides, list(nx.convert_node_labels_to_integers(women).edges))
    files = [
        saved(lambda out, w=w: w(women, out))
        for w in (nx.write_gml, nx.write_graphml, nx.write_gexf)
    ]
    texts = (
        json.dumps(nx.node_link_data(women, edges="links")),
        nx.nx_pydot.to_pydot(women).to_string(),
    )
    for data in [women, typed, *files, *map(io.StringIO, texts)]:
        assert ct.Graph(data).sides.tolist() == sides
    assert not ct.Graph(women, two_mode=False).is_two_mode
    assert not ct.Graph(nx.bipartite.projected_graph(women, list(women)[:18])).is_two_mode
    assert ct.Graph(nx.path_graph(3), two_mode=True).sides.tolist() == [False, True, False]
    with pytest.raises(ct.CoterieError, match="not two-mode"):
        ct.Graph(nx.cycle_graph(3), two_mode=True)


@pytest.mark.parametrize("name", ["a.graphml", "a.gexf"])
def test_a_saved_network_reads_as_it_was(tmp_path, name):
    graph = ct.Graph(ratings().set_axis(["user", "item"], axis=1))
    ct.save(ct.maximize_modularity(graph), tmp_path / name)
    again = ct.read(tmp_path / name)
    assert (again.side_names, ties(again)) == (("user", "item"), ties(graph))


LAYERED = {(1, 2, "likes"): 1, (1, 2, "calls"): 3}
ARCS = {(1, 2): 1, (2, 1): 1, (2, 3): 1}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("% bip posweighted\n1 1 2\n2 1 3\n", {}, {(1, 1): 2, (2, 1): 3}),
        ("1 2\n2 1\n3 1\n", {"format": "bip"}, {(1, 2): 1, (2, 1): 1, (3, 1): 1}),
        ("dl nr=1, nc=2 data:\n0 2", {}, {(1, 2): 2}),
        ("*Vertices 3 2\n*Edges\n3 1\n2 3", {}, {(1, 3): 1, (2, 3): 1}),
        (
            "2 1 2\n3 1\n",
            {"format": "adjlist", "two_mode": True},
            {(2, 1): 1, (2, 2): 1, (3, 1): 1},
        ),
        ("woman,event\nAnn,tea\nBo,ball\n", {}, {("Ann", "tea"): 1, ("Bo", "ball"): 1}),
        ("1 2\n2 1\n2 3\n", {"directed": True}, ARCS),
        ("*Vertices 3\n*Arcs\n2 3\n*Edges\n1 2", {"directed": True}, ARCS),
        ("digraph {\n1 -> 2 -> 1; 2 -> 3 }", {"directed": True}, ARCS),
        ("dl n=3 data:\n0 1 0\n1 0 1\n0 0 0", {"directed": True}, ARCS),
        (
            "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1",
            {"directed": True},
            {(1, 2): 1, (2, 1): 1},
        ),
        (
            "dl n=2 nm=2\nlevel labels:\nlikes calls\ndata:\n0 1\n1 0\n0 3\n3 0",
            {"layer": "relation"},
            LAYERED,
        ),
        (
            '*Vertices 2\n*Edges :1 "likes"\n*Edges :2 "calls"\n1 2 3\n*Edges :1\n1 2',
            {"layer": "relation"},
            LAYERED,
        ),
        ("1 2 1 likes\n1 2 3 calls\n", {"layer": 4}, LAYERED),
        (
            "1 pp 2\n1 pd 2\n",
            {"format": "sif", "layer": "interaction"},
            {(1, 2, "pp"): 1, (1, 2, "pd"): 1},
        ),
        (",a,b,c\nx,TRUE,FALSE,FALSE\ny,FALSE,FALSE,TRUE\n", {}, {("x", "a"): 1, ("y", "c"): 1}),
        ("1 2 +\n2 3 -\n", {}, {(1, 2): 1, (2, 3): -1}),
        ("u,v,type\n1,2,Friend\n2,3,Enemy\n", {}, {(1, 2): 1, (2, 3): -1}),
        ("source,target,rating\n1,2,4\n2,3,\u22122\n", {}, {(1, 2): 4, (2, 3): -2}),
        (",a,b,c\na,0,1,-2\nb,1,0,0\nc,-2,0,0\n", {}, {("a", "b"): 1, ("a", "c"): -2}),
    ],
)
def test_kinds_in_each_format(text, options, expected):
    assert ties(parse(text, **options)) == expected


def every_form(frame):
    graph = nx.from_pandas_edgelist(frame, edge_attr=True, create_using=nx.MultiDiGraph)
    yield from tables(frame)
    yield from (graph, list(graph.edges(data=True)), igraph.Graph.DataFrame(frame))
    for write in (nx.write_gml, nx.write_graphml, nx.write_gexf):
        yield saved(lambda out, write=write: write(graph, out))
    yield io.StringIO(json.dumps(nx.node_link_data(graph, edges="edges")))


@pytest.mark.parametrize("signs", [[1, -1, -1], ["+", "-", "-"], ["Positive", "enemy", "neg"]])
@pytest.mark.parametrize("layers", [["a", "a", "b"], [2019, 2019, 2020]])
def test_signs_directions_and_layers_together(signs, layers):
    columns = {"source": [0, 1, 1], "target": [1, 0, 2], "weight": [2, 3, -4]}
    frame = pd.DataFrame(columns | {"sign": signs, "tie": layers})
    expected = {(0, 1, layers[0]): 2, (1, 0, layers[0]): -3, (1, 2, layers[2]): -4}
    for data in every_form(frame):
        assert ties(ct.Graph(data, directed=True, layer="tie")) == expected
    assert list(ties(ct.Graph(frame, directed=True, weight="sign")).values()) == [1, -1, -1]
    assert not ct.Graph(frame, weight=None).is_signed


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("u,v,sign\n1,2,+\n2,3,maybe\n", {}, "line 3: the sign 'maybe'"),
        ("u,v,tie\n1,2,a\n2,3,\n", {"layer": "tie"}, "line 3: .* has no layer"),
        ("u,v,tie\n1,2,a\n", {"layer": "kind"}, "no column 'kind' for the layer"),
        ("u,v\n1,2\n", {"layer": "v"}, "no two columns of nodes"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", {"layer": "tie"}, "for the layer"),
        ("u,v\n1,2\n", {"directed": "no"}, "directed is True or False"),
        (",a,b,c,d,note\nx,1,0,2,0,ok\ny,0,3,0,1,ok\n", {}, "column 'note'"),
        ("u,v\n1,2\n2,1.000\n", {}, "line 3: the node '1.000'"),
        ("port,oil,gas,tea\nx,1,2,3\ny,4,5,6\n", {}, "--two-mode.*--source"),
    ],
)
def test_faults_are_named(text, options, message):
    with pytest.raises(ct.CoterieError, match=message):
        parse(text, **options)


def test_a_node_table_names_one_side_or_both():
    text = "userId,movieId\n1,1\n1,2\n2,2\n"
    graph = parse(text, nodes=io.StringIO("movieId,title\n1,Up\n2,Jaws\n3,Ran\n"))
    assert graph.attributes["name"].tolist() == ["1", "2", "Up", "Jaws", "Ran"]
    assert graph.sides.tolist() == [False, False, True, True, True]
    graph = parse(text, nodes=io.StringIO("node,side,name\n1,movieId,Up\n1,userId,Ann\n"))
    assert graph.attributes["name"].tolist() == ["Ann", "2", "Up", "2"]
    graph = parse(text + "2,3\n", nodes=io.StringIO("id,name\n1,Up\n2,Jaws\n3,Ran\n"))
    assert graph.attributes["name"].tolist() == ["1", "2", "Up", "Jaws", "Ran"]
    with pytest.raises(ct.CoterieError, match="both sides have a node '1'"):
        parse(text, nodes=io.StringIO("id,name\n1,Up\n"))


def test_track_does_not_merge_two_sides():
    events = ratings().set_axis(["user", "item"], axis=1).assign(time="2024-03-01")
    with pytest.raises(ct.CoterieError, match="--one-mode"):
        ct.track(events)
    assert len(ct.track(events, two_mode=False).partitions) == 1


@pytest.mark.parametrize(
    ("flags", "size"),
    [
        ("--one-mode", (5, 3)),
        ("--two-mode", (7, 4)),
        ("--one-mode --directed", (5, 4)),
        ("--one-mode --layer tie", (5, 4)),
        ("--one-mode --largest-component", (3, 2)),
    ],
)
def test_the_command_line(tmp_path, capfd, flags, size):
    (path := tmp_path / "a.csv").write_text("u,v,tie\n1,2,a\n2,1,b\n2,3,a\n8,9,a\n")
    options = ["--method", "modularity", "--json", *flags.split()]
    assert cli.run(["detect", str(path), *options]) == 0
    facts = json.loads(capfd.readouterr().out)
    assert (facts["n_nodes"], facts["n_edges"]) == size


def every_table(frame):
    yield from (frame, frame.astype(object), pl.from_pandas(frame), pa.table(frame))
    yield io.StringIO(frame.to_csv(index=False))
    yield saved(frame.to_parquet)
    yield saved(lambda out: frame.to_excel(out, index=False))


def path_with(**columns):
    return pd.DataFrame({"source": range(1500), "target": range(1, 1501)} | columns)


@pytest.mark.parametrize(
    ("name", "usual", "last", "weights"),
    [("rating", 2.5, -0.5, (2.5, -0.5)), ("type", "friend", "enemy", (1, -1))],
)
@pytest.mark.parametrize("step", [1, -1])
def test_an_enemy_counts_in_any_row(name, usual, last, weights, step):
    expected = {(n, n + 1): weights[n == 1499] for n in range(1500)}
    for data in every_table(path_with(**{name: [usual] * 1499 + [last]})[::step]):
        graph = ct.Graph(data)
        assert ties(graph) == expected
        assert graph.notes[-1].endswith(f"s are column {name!r}.")


@pytest.mark.parametrize("step", [1, -1])
def test_columns_without_enemies_are_ignored_with_their_gaps(step):
    frame = path_with(rating=[4.0] * 1498 + [-0.0, None], type=["friend"] * 1499 + ["aunt"])
    for data in every_table(frame[::step]):
        graph = ct.Graph(data)
        assert (graph.n_edges, graph.weighted, graph.is_signed) == (1500, False, False)
        assert graph.notes[-1] == "Ignored columns 'rating', 'type'."
    assert ties(parse("u,v,rating\n1,2,3\n2,3\n")) == {(1, 2): 1, (2, 3): 1}


def test_counting_rows_keeps_the_signs_of_the_weights():
    frame = pd.DataFrame({"source": [1, 1, 2, 2, 2], "target": [2, 2, 3, 3, 3]})
    texts = "1 2 5\n1 2 7\n2 3 -4\n2 3 -1\n2 3 -9\n"
    for data in (
        *every_form(frame.assign(weight=[5, 7, -4, -1, -9])),
        frame.assign(rating=[5, 7, -4, -1, -9]),
        io.StringIO(texts),
        io.StringIO(f"*Vertices 3\n*Edges\n{texts}"),
        io.StringIO("".join(f"{row[:4]}{{'weight': {row[4:]}}}\n" for row in texts.splitlines())),
    ):
        assert sorted(ties(ct.Graph(data, weight="count")).values()) == [-3, 2]
    for data in every_form(frame.assign(weight=[5, 0, 4, 1, 9])):
        assert sorted(ties(ct.Graph(data, weight="count")).values()) == [2, 3]


def test_signs_of_one_and_zero_are_ambiguous():
    frame = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3], "sign": [1, 0, 1]})
    for data in every_form(frame):
        with pytest.raises(ct.CoterieError, match="0 could mean an enemy or no tie"):
            ct.Graph(data)
    assert ties(ct.Graph(frame.assign(sign=[1, 0, -1]))) == {(0, 1): 1, (2, 3): -1}
