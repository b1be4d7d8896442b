import csv
import gzip
import io
import random
import zipfile

import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from coterie import read
from coterie.errors import CoterieError


def parse(data, **options):
    return read(io.BytesIO(data.encode() if isinstance(data, str) else data), **options)


def edges(graph):
    names = graph.attributes.get("name", graph.nodes)
    upper = sparse.triu(graph.adjacency).tocoo()
    pairs = zip(upper.row, upper.col, upper.data, strict=True)
    return {"-".join(sorted([str(names[u]), str(names[v])])): w for u, v, w in pairs}


def saved(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def test_public_files_give_their_counts(shared):
    folder = shared / "data" / "formats"
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        graph, loops = read(folder / row["file"]), int(row["self_loops"])
        assert graph.n_nodes == int(row["nodes"]), row["file"]
        assert graph.n_edges == int(row["distinct_undirected_edges"]) + loops, row["file"]
        assert np.count_nonzero(graph.loops) == loops, row["file"]
        has_weights = row["weighted"] == "yes" and "every weight is 1" not in row["note"]
        assert graph.weighted == has_weights, row["file"]


def rows(matrix):
    return "".join(" ".join(map(str, row)) + "\n" for row in matrix)


def triples(matrix):
    return rows((u + 1, v + 1, matrix[u, v]) for u, v in np.argwhere(np.triu(matrix)))


def metis(matrix):
    lists = [[f"{v + 1} {row[v]}" for v in np.flatnonzero(row)] for row in matrix]
    return f"{len(matrix)} {np.count_nonzero(np.triu(matrix))} 1\n" + rows(lists)


def networkx(write):
    return lambda matrix: saved(lambda out: write(nx.from_numpy_array(matrix), out))


WRITERS = [
    ("gml", networkx(nx.write_gml)),
    ("graphml", networkx(nx.write_graphml)),
    ("gexf", networkx(nx.write_gexf)),
    ("pajek", networkx(nx.write_pajek)),
    ("pajek", lambda m: f"*Vertices {len(m)}\n*Matrix\n{rows(m)}"),
    ("metis", metis),
    ("dl", lambda m: f"DL N={len(m)}\nDATA:\n{rows(m)}"),
    ("dl", lambda m: f"dl n={len(m)} format=edgelist1\ndata:\n{triples(m)}"),
    ("dl", lambda m: f"dl n={len(m)} format=uh data:\n" + rows(r[i:] for i, r in enumerate(m))),
    ("mtx", lambda m: saved(lambda out: scipy.io.mmwrite(out, m))),
    ("mtx", lambda m: saved(lambda out: scipy.io.mmwrite(out, m, symmetry="general"))),
    ("mtx", lambda m: saved(lambda out: scipy.io.mmwrite(out, sparse.coo_array(m)))),
    ("npz", lambda m: saved(lambda out: sparse.save_npz(out, sparse.csr_array(m)))),
    ("npz", lambda m: saved(lambda out: sparse.save_npz(out, sparse.coo_array(m), False))),
    ("npz", lambda m: saved(lambda out: np.savez(out, m))),
]


def written(write, matrix):
    data = write(matrix)
    return data.encode() if isinstance(data, str) else data


@st.composite
def matrices(draw):
    n = draw(st.integers(1, 6))
    cells = st.sampled_from([0.0, 0.0, 1.0, 2.5, 1e-9, 3e20])
    upper = np.triu(np.reshape(draw(st.lists(cells, min_size=n * n, max_size=n * n)), (n, n)))
    return upper + np.triu(upper, 1).T


@pytest.mark.parametrize(("format", "write"), WRITERS)
@given(matrix=matrices(), pack=st.sampled_from([bytes, gzip.compress]))
def test_round_trip(format, write, matrix, pack):
    graph = parse(pack(written(write, matrix)), format="metis" if format == "metis" else None)
    assert np.array_equal(graph.adjacency.toarray(), matrix)


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml, nx.write_gexf])
@given(names=st.lists(st.text('aé7 <&"#[]日', min_size=1), min_size=2, max_size=4, unique=True))
def test_names_and_attributes_survive(write, names):
    original = nx.path_graph(names)
    nx.set_node_attributes(original, {name: i for i, name in enumerate(names)}, "rank")
    graph = parse(saved(lambda out: write(original, out)))
    assert list(map(str, graph.attributes.get("name", graph.nodes))) == names
    assert graph.attributes["rank"].tolist() == list(range(len(names)))


@pytest.mark.parametrize(("format", "write"), WRITERS)
def test_damage_gives_a_graph_or_our_error(format, write):
    data = written(write, np.array([[0, 2.5, 1], [2.5, 0, 0], [1, 0, 3]]))
    rng, refused = random.Random(0), 0
    for _ in range(300):
        at = rng.randrange(len(data))
        junk = bytes([rng.choice(b'09-.e \n"[]<*%\xff')])
        damaged = [data[:at], data[:at] + junk + data[at + 1 :], data[:at] + data[at + 3 :]]
        try:
            parse(rng.choice(damaged), format=format)
        except CoterieError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("format", ["gml", "graphml", "pajek"])
def test_files_from_igraph(format, tmp_path):
    original = igraph.Graph(4, [(0, 1), (1, 2)], edge_attrs={"weight": [2, 0.5]})
    original.vs["name"] = ["a b", "c", "d", "e"]
    original.write(str(tmp_path / "graph"), format)
    graph = read(tmp_path / "graph")
    assert graph.n_nodes == 4
    assert edges(graph) == {"a b-c": 2, "c-d": 0.5}


YED = """<graphml xmlns:y="y"><key for="node" id="d" yfiles.type="nodegraphics"/>
<key for="edge" id="w" attr.name="Weight"><default>4</default></key><graph>
<node id="n0"><data key="d"><y:ShapeNode><y:NodeLabel>a<y:LabelModel/>
</y:NodeLabel></y:ShapeNode></data><graph><node id="n0::n0"/></graph></node>
<edge source="n0" target="n0::n0"/></graph></graphml>"""
GEPHI_GML = """graph [ Creator Gephi node [ id "x" label "a" graphics [ x 1.0 ] ] # note
node [ id y label "b" ] edge [ id 0 source "x" target y value 2.0 directed 0 ] ]"""
GEXF = """<gexf><graph><attributes class="edge"><attribute id="0" title="calls"/></attributes>
<nodes><node id="007"/><node id="7"/></nodes><edges><edge source="7" target="007" weight="2">
<attvalues><attvalue for="0" value="5"/></attvalues></edge></edges></graph></gexf>"""
LAYERS = "dl n=2 nm=2\nlevel labels:\nlikes calls\ndata:\n0 1\n1 0\n0 3\n3 0"
MTX = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (YED, {}, {"a-n0::n0": 4}),
        (GEPHI_GML, {}, {"a-b": 2}),
        (GEXF, {}, {"007-7": 2}),
        (GEXF, {"weight": "calls"}, {"007-7": 5}),
        (GEXF, {"weight": None}, {"007-7": 1}),
        ("*Vertices 3\n*Arcs :1\n1 2 c Blue\n2 3 4 c Red\n*Edges", {}, {"1-2": 1, "2-3": 4}),
        ("*Vertices 3 1\n*Matrix\n0 2", {}, {"1-3": 2}),
        ("*Vertices 2\n*Edges\n1 2\n2 1", {"weight": "count"}, {"1-2": 2}),
        ("*Network a\n*Vertices 2\n*Edges\n1 2\n*Vector v\n*Vertices 2\n1\n2", {}, {"1-2": 1}),
        ('dl n=3 format=nodelist1\nlabels embedded\ndata:\n"a b" c', {}, {"a b-c": 1}),
        ("dl\nformat = edgelist1\nn = 2\nlabels embedded:\ndata:\na b 2.0", {}, {"a-b": 2}),
        (
            "dl n=3 format=lh diagonal absent labels:\na,b,c\ndata:\n2\n0 3",
            {},
            {"a-b": 2, "b-c": 3},
        ),
        ("dl n=2 diagonal absent data:\n2\n3", {}, {"1-2": 5}),
        ("dl n=2 labels embedded data:\nb a\na 2 0\nb 0 2", {}, {"a-b": 2}),
        ("dl n=2 row labels:\na b\ncol labels:\nb a\ndata:\n2 0\n0 2", {}, {"a-b": 2}),
        (LAYERS, {"weight": "calls"}, {"1-2": 3}),
        ("% c\n3 1 10\n5 3\n6\n% c\n7 1\n", {"format": "metis"}, {"1-3": 1}),
        ("3 1\n3\n\n1", {"format": "metis"}, {"1-3": 1}),
        ("%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1 ", {}, {"1-2": 1}),
    ],
)
def test_dialects(text, options, expected):
    assert edges(parse(text, **options)) == expected
    assert edges(parse(text.replace("\n", "\r\n").encode("utf-8-sig"), **options)) == expected
    assert edges(parse(text.encode("utf-16"), **options)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 2: no node has the id '2'"),
        ("graph [ node [ id 1 ]\nnode [ id 1 ] ]", "line 2: an earlier node"),
        ("graph [ node [ id 1 ]", "cut short"),
        (GEXF.replace('"2"', '"heavy"'), "line 2: the weight 'heavy'"),
        ('<!DOCTYPE gexf [<!ENTITY a "b">]><gexf>&a;</gexf>', "entities"),
        ("<graphml><graph/><graph/></graphml>", "second graph"),
        ("*Vertices 2\n*Edges\n\n1 3", "line 4: '3' is not a node"),
        ("*Vertices 2\n*Edges\n1 2 1,5", "line 3: '1,5' is not a number"),
        ("*Vertices 1000000000000\n*Edges", "the limit"),
        ("dl n=1000000000000 data:", "the limit"),
        ("dl n=1000000 data:\n1", "cut short"),
        ("dl n=2\ndatafile=other.txt", "line 2: .* never opened"),
        (LAYERS, "choose one .* 'likes', 'calls'"),
        (MTX + "1000000000000 1000000000000 0", "the limit"),
        (MTX + "2 2 1000000000000\n1 2 1", "cut short"),
        (MTX + "2 2 1\n1 2 1,5", "line 3: '1 2 1,5'"),
        (MTX + "%\n2 2 1\n1 3 1", "Line 4: Column index out of bounds"),
        (MTX + "2 2 2\n1 2 1\n2 1 1e999", r"edge \(2, 1\): the weight is infinite"),
    ],
)
def test_bad_input_names_its_cause(text, message):
    with pytest.raises(CoterieError, match=f"the input.*{message}"):
        parse(text)


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_blocks_of_xml_keep_lines_and_skip_comments(write, newline, monkeypatch):
    monkeypatch.setattr("coterie.io.formats.markup._BLOCK", 700)
    original = nx.Graph((u, u + 1, {"weight": u + 0.5}) for u in range(100))
    text = saved(lambda out: write(original, out)).decode()
    assert (parse(text).adjacency != nx.adjacency_matrix(original)).nnz == 0
    for u in range(60, 70):
        at = text.index(f'<edge source="{u}"')
        line = text.count("\n", 0, at) + 1
        for old, new in ((f"{u}.5", "heavy"), (f'<edge source="{u}"', "<edge")):
            with pytest.raises(CoterieError, match=f"line {line}: "):
                parse(text.replace(old, new).replace("\n", newline).encode())
    for start, end in (("<!--", "-->"), ("<![CDATA[", "]]>")):
        hidden = text.replace('<edge source="10"', start + '<edge source="10"')
        assert parse(hidden.replace('<edge source="90"', end + '<edge source="90"')).n_edges == 20


def test_archives_are_checked_before_they_are_loaded(monkeypatch):
    with pytest.raises(CoterieError, match="pickled"):
        parse(saved(lambda out: np.savez(out, np.array([{}]))))
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive, archive.open("a.npy", "w") as out:
        claim = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(out, claim)
    with pytest.raises(CoterieError, match="claims more"):
        parse(stream.getvalue())
    arrays = {"format": "csr", "shape": (2, 2), "data": [1], "indices": [9], "indptr": [0, 1, 1]}
    with pytest.raises(CoterieError, match="not a matrix"):
        parse(saved(lambda out: np.savez(out, **arrays)))
    monkeypatch.setattr("coterie.io.files.FREE_EXPANSION_BYTES", 1 << 20)
    zeros = saved(lambda out: np.savez_compressed(out, np.zeros((1000, 1000))))
    for bomb in (zeros, gzip.compress(b"graph [" + b" " * 10**7)):
        with pytest.raises(CoterieError, match="unpacks to"):
            parse(bomb)
