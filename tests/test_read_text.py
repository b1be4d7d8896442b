import bz2
import csv
import gzip
import io
import lzma
import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coterie import CoterieError, Graph, read
from coterie.io.tables import text as text_reader

PLAIN = {("ann", "bob"): 1, ("bob", "cy"): 1, ("ann", "cy"): 1}
WEIGHTED = {("ann", "bob"): 1.5, ("bob", "cy"): 2, ("ann", "cy"): 3}
NUMBERED = {(1, 2): 1, (2, 3): 1, (1, 3): 1}
NUMBERED_WEIGHTED = {(1, 2): 5, (2, 3): 2, (1, 3): 4}


def edges(graph):
    entries = graph.adjacency.tocoo()
    names = graph.nodes.tolist()
    found = zip(entries.row, entries.col, entries.data, strict=True)
    return {(names[u], names[v]): w for u, v, w in found if u <= v}


def parse(text, **options):
    return read(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def lines(template, rows=(("ann", "bob", 1.5), ("bob", "cy", 2), ("cy", "ann", 3))):
    return "".join(
        template.format(u=u, v=v, w=w, n=n, r=n + 1, comma=str(w).replace(".", ",")) + "\n"
        for n, (u, v, w) in enumerate(rows)
    )


def numbers(template):
    return lines(template, [(1, 2, 5), (2, 3, 2), (3, 1, 4)])


SAME = {
    "no header": (lines("{u},{v}"), PLAIN),
    "header": ("source,target\n" + lines("{u},{v}"), PLAIN),
    "any case": ("FROM,To\n" + lines("{u},{v}"), PLAIN),
    "numbered names": ("Person 1,Person 2\n" + lines("{u},{v}"), PLAIN),
    "short names": ("u v\n" + lines("{u} {v}"), PLAIN),
    "unknown names over weights": ("who,whom,weight\n" + lines("{u},{v},{w}"), WEIGHTED),
    "unknown names over numbers": ("who,whom\n" + numbers("{u},{v}"), NUMBERED),
    "columns in any order": ("Weight,Target,Source\n" + lines("{w},{v},{u}"), WEIGHTED),
    "ncol": (lines("{u} {v} {w}"), WEIGHTED),
    "aligned": (lines("  {u:6}{v:6}{w}  "), WEIGHTED),
    "tabs and spaces": (numbers("{u} {v}\t{w}"), NUMBERED_WEIGHTED),
    "double tabs": (numbers("{u}\t\t{v}"), NUMBERED),
    "tabs": (lines("{u}\t{v}\t{w}"), WEIGHTED),
    "pipes": (lines("{u}|{v}|{w}"), WEIGHTED),
    "spaces after commas": ("source, target, weight\n" + lines('{u}, "{v}", {w}'), WEIGHTED),
    "decimal commas": ("source;target;weight\n" + lines("{u};{v};{comma}"), WEIGHTED),
    "decimal commas, no header": (lines("{u};{v};{comma}"), WEIGHTED),
    "decimal commas in blanks": (lines("{u} {v} {comma}"), WEIGHTED),
    "quoted decimal commas": (lines('{u},{v},"{comma}"'), WEIGHTED),
    "windows": ("\ufeffsource,target\r\n" + lines("{u},{v}\r"), PLAIN),
    "old mac": (lines("{u},{v}").replace("\n", "\r"), PLAIN),
    "no last line break": (lines("{u},{v}").rstrip(), PLAIN),
    "empty rows": ("\n,\nsource,target\n\n" + lines("{u},{v}\n,\n  "), PLAIN),
    "comments": ("# a, b\n" + lines("{u},{v}\n% it's \"x"), PLAIN),
    "comments after edges": (lines("{u} {v} # seen"), PLAIN),
    "an edge commented out": ("1 2\n#7 8\n2 3\n3 1\n", NUMBERED),
    "title": ("Friends at school\n\nsource,target\n" + lines("{u},{v}"), PLAIN),
    "title of full width": ("Exported,2024\nsource,target\n" + lines("{u},{v}"), PLAIN),
    "padded title": ("Friends,,\n,,\nwho,whom,weight\n" + lines("{u},{v},{w}"), WEIGHTED),
    "title over numbers": ("Friends\n" + numbers("{u} {v}"), NUMBERED),
    "excel's separator line": ("sep=;\nsource;target\n" + lines("{u};{v}"), PLAIN),
    "padded rows": ("source,target,,\n" + lines("{u},{v},,"), PLAIN),
    "padded rows only": ("source,target\n" + lines("{u},{v},"), PLAIN),
    "joined files": (lines("source,target\n{u},{v}"), PLAIN),
    "pandas index": (",source,target,weight\n" + lines("{n},{u},{v},{w}"), WEIGHTED),
    "pandas index twice": (",Unnamed: 0,who,whom\n" + lines("{n},{n},{u},{v}"), PLAIN),
    "pandas default names": (",0,1,2\n" + "0,1,2,5\n1,2,3,2\n", {(1, 2): 5, (2, 3): 2}),
    "pandas default names, no index": ("0,1,2\n" + lines("{u},{v},{w}"), WEIGHTED),
    "write.csv": ('"","V1","V2"\n' + lines('"{r}","{u}","{v}"'), PLAIN),
    "write.table": ('"from" "to" "weight"\n' + lines('"{r}" "{u}" "{v}" {w}'), WEIGHTED),
    "write.table of numbers": ('"V1" "V2"\n' + numbers('"{r}" {u} {v}'), NUMBERED),
    "edge ids": ("id,who,whom\n" + lines("{r},{u},{v}"), PLAIN),
    "node ids": ("id,friend,since\n1,2,x\n1,3,y\n2,3,z\n", NUMBERED),
    "a name that ends like a time": ("donor,candidate,sum\n" + numbers("{u},{v},9{n}"), NUMBERED),
    "thousands with spaces": ("a;b;1\u00a0200,5\nb;c;2\n", {("a", "b"): 1200.5, ("b", "c"): 2}),
    "a title like a header": ("Calls from A to B\n" + numbers("{u} {v}"), NUMBERED),
    "words as nodes": ("from to 5\nto be 2\n", {("from", "to"): 5, ("be", "to"): 2}),
    "prefixed names": ("src_ip,src_port,dst_ip\n" + lines("{u},8{n},{v}"), PLAIN),
    "attributes under a header": ("source,target,data\n" + lines("{u},{v},{{}}"), PLAIN),
    "double spacing": (lines("{u},{v},{w}\r\r"), WEIGHTED),
    "snap": ("# Nodes: 3\n# FromNodeId\tToNodeId\n" + numbers("{u}\t{v}"), NUMBERED),
    "konect": ("% sym positive\n% 3 3 3\n" + numbers("{u} {v} {w} {n}"), NUMBERED_WEIGHTED),
    "konect, unweighted": ("% asym unweighted\n" + numbers("{u} {v} {w} {n}"), NUMBERED),
    "header in a comment": ("# weight source target\n" + lines("{w} {u} {v}"), WEIGHTED),
    "header after a mark": ("#source,target,year\n" + lines("{u},{v},200{n}"), PLAIN),
    "years": ("source,target,year\n" + lines("{u},{v},200{n}"), PLAIN),
    "years first": ("year,who,whom\n" + lines("200{n},{u},{v}"), PLAIN),
    "unix times": (numbers("{u} {v} 108204096{n}"), NUMBERED),
    "dates": (lines("{u},{v},2024-01-0{r}"), PLAIN),
    "weights and times": (numbers("{u} {v} {w} 108204096{n}"), NUMBERED_WEIGHTED),
    "notes of several lines": ("source,target,note\n" + lines('{u},{v},"a\nb, c"'), PLAIN),
    "notes left empty": ("source,target,note\nann,bob,hi\nbob,cy,\ncy,ann\n", PLAIN),
    "networkx": (lines("{u} {v} {{'kind': 'a b', 'weight': {w}}}"), WEIGHTED),
    "networkx, unweighted": (numbers("{u} {v} {{}}"), NUMBERED),
    "one series of names": ("n7 n8\nn9 n10\n", {("n7", "n8"): 1, ("n10", "n9"): 1}),
    "names like a header": ("v1,v2\nv2,v3\n", {("v1", "v2"): 1, ("v2", "v3"): 1}),
    "hashtags": ("#a #b\n# note\n#b c\n", {("#a", "#b"): 1, ("#b", "c"): 1}),
    "spaces in names": ("A B\tC D\nC D\tE F\n", {("A B", "C D"): 1, ("C D", "E F"): 1}),
    "commas in names": ("A, B\tC\nC\tE, F\n", {("A, B", "C"): 1, ("C", "E, F"): 1}),
    "pipes in names": ("s|1 s|2\ns|2 s|3\n", {("s|1", "s|2"): 1, ("s|2", "s|3"): 1}),
    "thousands": ('a,b,"1,200"\nb,c,0.5\n', {("a", "b"): 1200, ("b", "c"): 0.5}),
    "thousands with points": ("a;b;1.200\nb;c;0,5\n", {("a", "b"): 1200, ("b", "c"): 0.5}),
    "ids that were floats": ("source,target\n" + numbers("{u},{v}.0"), NUMBERED),
    "r's round ids": ("u,v\n1e+05,2\n2,3\n3,100000\n", {(2, 10**5): 1, (2, 3): 1, (3, 10**5): 1}),
    "look-alikes": (
        "a b,é\ne\u0301,c\u200b\nc,a\xa0b\n",
        {("a b", "é"): 1, ("c", "é"): 1, ("a b", "c"): 1},
    ),
    "quotes inside a name": ('from\tto\n"Al" Y\tb\n', {('"Al" Y', "b"): 1}),
    "double colons": (numbers("{u}::{v}::{w}"), NUMBERED_WEIGHTED),
    "counts with thousands": ("from,to,count\na,b,1 200\n", {("a", "b"): 1200}),
    "biogrid": (
        "#Id\tName Interactor A\tName Interactor B\n" + numbers("7{n}\t{u}\t{v}"),
        NUMBERED,
    ),
    "headings of groups": (",,Looks\nVertex 1,Vertex 2,Color\n" + lines("{u},{v},"), PLAIN),
    "only a header": ("source,target\n", {}),
}


@pytest.mark.parametrize("case", SAME)
def test_tables_as_people_save_them(case):
    text, expected = SAME[case]
    assert edges(parse(text)) == expected


REFUSED = {
    "who,whom\n" + lines("{u},{v}"): "line 1: 'who' and 'whom' .* header=True",
    lines("{u},{v},200{n}"): "could be years.*weight=None",
    "".join(f"{n % 7} {n % 5} {n * 20}\n" for n in range(30)): "could be times",
    numbers("{u} {v} {w} {w}"): "among columns 3, 4",
    numbers("138598202{n} {u} {v}"): "row numbers or times",
    "".join(f"{n},{n * 3 % 7},{n * 5 % 7}\n" for n in range(9)): "row numbers or times",
    "source,target,count,score\n" + lines("{u},{v},{w},{w}"): "'count', 'score' could be",
    "class,who,whom,weight\n" + lines("x,{u},{v},{w}"): "not clear which.*source=",
    "source,target,weight\na,b,1\n\nb,c,heavy\n": "line 4: the weight 'heavy' is not a number",
    "source,target,weight\na,b,1\nb,c,NaN\n": "line 3: .*NaN",
    "source,target,weight\na,b,inf\n": "line 2: the weight is infinite",
    "source,target,weight\na,b,1\nb,c,\n": "line 3: 'b,c' has no weight",
    "a b\nb c 2\nc a\n": "line 1: 'a b' has no weight",
    "source,target\na,b\n,c\n": "line 3: ',c' has no source",
    "1 2\n2 3\n4\n": "line 3: '4' has no target",
    "ann\n" + lines("{u},{v}"): "line 1: 'ann' has no target",
    "3 3\n" + numbers("{u} {v} {w}"): "line 1: '3 3' has no weight",
    "source,target\na,b\nSmith, J,c\nb,c\n": "line 3: .* has 3 cells",
    "source,target,weight\n" + lines("{u},{v},1,5"): "line 2: .* has 4 cells",
    'source,target\na,b\nb,"c\nc,d\n': "line 3: a quote is not closed",
    "source;target;weight\na;b;1.200\nb;c;7\n": "line 2: .*'1.200' .* thousands",
    "a b\n#a c\nb c\n": "line 2: '#a c' could be a comment or an edge",
    "source,target\n1,2\n2,1.23457E+11\n": "line 3: the node '1.23457E",
    "0 1 1\n1 0 0\n1 0 0\n": "adjacency matrix",
    "who,whom\n": "could be column names",
    "target,weight,date\na,1,2024-01-01\n": "no two columns of nodes",
    "1,2\n#N/A,3\n2,3\n": "line 2: .* spreadsheet's error",
    "source,target\n#REF!,2\n1,3\n2,3\n": "line 2: .* spreadsheet's error",
    "#REF!,2\n1,3\n2,3\n": "line 1: .* spreadsheet's error",
    "source,target\nann,bob\nbob,#N/A\n": "line 3: .* spreadsheet's error",
    "source,target\n1E+11,2\n2,3\n": "line 2: .* saved as a decimal",
    ",a,b,c,note\na,0,1,2,ok\nb,1,0,1,ok\nc,2,1,0,ok\n": "matrix with text among",
    "a pp b\nb pp c\nc pp a\n": "not clear which of the columns",
    "x,y\nA,B\nB,C\n": "could be column names",
    "Edges,2024\n1,2\n2,3\n": "could be column names",
    "(0, 1) (0, 2) {}\n": "not clear which two nodes",
    "ann\nbob\n": "line 1: 'ann' is not two nodes",
    "": "no edges",
    "# nothing\n\n": "no edges",
    "%%MatrixMarket matrix coordinate\n3 3 1\n1 2 1\n": "Matrix Market",
    "*Vertices 2\n1 a\n2 b\n": "Pajek",
    'Creator "x"\ngraph\n[\n': "GML",
    '{"nodes": [1, 2]}': "JSON",
    "PAR1\x15\x04": "Parquet",
}


@pytest.mark.parametrize("text", REFUSED)
def test_what_is_wrong_or_ambiguous_is_named(text):
    with pytest.raises(CoterieError, match=REFUSED[text]):
        parse(text)


def test_options_settle_what_is_ambiguous():
    assert edges(parse("who,whom\n" + lines("{u},{v}"), header=True)) == PLAIN
    assert edges(parse("who,whom\n" + lines("{u},{v}"), source="who", target="WHOM")) == PLAIN
    assert parse("from,to\n" + lines("{u},{v}"), header=False).n_edges == 4
    assert edges(parse(lines("{u},{v},200{n}"), weight=None)) == PLAIN
    assert edges(parse(lines("{u},{v},200{n}"), weight=3))["bob", "cy"] == 2001
    assert edges(parse(lines("{n} {w} {u} {v}"), source=3, target="4", weight=2)) == WEIGHTED
    assert edges(parse("from,to,calls\n" + lines("{u},{v},{w}"), weight="calls")) == WEIGHTED
    assert edges(parse("1 2\n2 1\n1 2\n", weight="count")) == {(1, 2): 3}
    assert edges(parse("from,to,count\n1,2,9\n", weight="count")) == {(1, 2): 9}
    with pytest.raises(CoterieError, match=r"no column 'size'.*'from', 'to'"):
        parse("from,to\n1,2\n", weight="size")


def test_notes_say_how_the_file_was_read():
    notes = " ".join(parse("from,to,Weight,year\n1,2,1,2001\n1,2,1,2002\n").notes)
    assert "weights are column 'Weight'" in notes
    assert "Ignored column 'year'" in notes
    assert "Merged 1 repeated" in notes


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("007,7\nNA,null\n", ["007", "7", "NA", "null"]),
        ("10,9\n9,-3\n", [-3, 9, 10]),
        ("1,+1\n1,0x1\n-0,0\n", ["+1", "-0", "0", "0x1", "1"]),
        ("1000000,1000001\n", [10**6, 10**6 + 1]),
        (f"{10**10},5\n", [5, 10**10]),
        (f"{10**19},5\n5,{2**64}\n", [5, 10**19, 2**64]),
        (f"{-(2**63)},{2**63 - 1}\n", [-(2**63), 2**63 - 1]),
        ('é,"a ""b"""\n', ['a "b"', "é"]),
    ],
)
def test_names_are_never_altered(text, nodes):
    assert parse("source,target\n" + text).nodes.tolist() == nodes


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_compression_shows_in_the_content(tmp_path, compress):
    path = tmp_path / "edges"
    path.write_bytes(data := compress(lines("{u},{v}").encode()))
    assert edges(read(path)) == edges(Graph(str(path))) == PLAIN
    if compress is not bytes:
        with pytest.raises(CoterieError, match="damaged or cut short"):
            parse(data[:-9])


def test_encodings():
    text = "source,target\na,b\nb,Zoë\n"
    assert "Zoë" in parse(text.encode("utf-16")).nodes
    assert "Zoë" in parse(text.encode("cp1252"), encoding="cp1252").nodes
    with pytest.raises(CoterieError, match=r"line 3: the byte 0xeb .* encoding="):
        parse(text.encode("cp1252"))
    with pytest.raises(CoterieError, match="not a known encoding"):
        parse(text, encoding="klingon")


def test_errors_name_the_file(tmp_path):
    (path := tmp_path / "bad.csv").write_text("1,2\n2,3\n3,\n")
    with pytest.raises(CoterieError, match=r"bad\.csv, line 3"):
        read(path)
    for unreadable in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(CoterieError, match="cannot read"):
            read(unreadable)


def test_open_files_stay_open():
    for file in (io.StringIO(lines("{u},{v}\r")), io.BytesIO(lines("{u},{v}").encode())):
        assert edges(read(file)) == PLAIN
        assert not file.closed


def test_a_pipe_is_read_without_pandas():
    script = "import coterie, sys; print(coterie.read('-').n_edges, 'pandas' in sys.modules)"
    data = gzip.compress(lines("{u};{v};{comma}\n").encode())
    done = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True)
    assert done.stdout.decode() == f"3 False{os.linesep}", done.stderr


def test_an_endless_line_is_refused():
    with pytest.raises(CoterieError, match="line 2: longer than the limit"):
        parse("1 2\n" + "x" * 3_000_000)


def test_late_blocks_count_as_much_as_the_first(monkeypatch):
    monkeypatch.setattr(text_reader, "BLOCK_CHARACTERS", 300)
    body = "# note\n" * 100 + "".join(f"{n} {n + 1} {1 + n % 3}\n" for n in range(2000))
    assert parse(body).nodes.tolist() == list(range(2001))
    assert {"007", "7"} < set(parse(body + "# end\n007 7 1\n").nodes)
    with pytest.raises(CoterieError, match="line 2102: the weight 'x'"):
        parse(body + "\n1 2 x\n")
    with pytest.raises(CoterieError, match="line 2101: '5' has no target"):
        parse(body + "5\n" + body + "6\n")


def test_files_from_other_libraries(tmp_path):
    karate, path = nx.karate_club_graph(), tmp_path / "karate"
    frame = nx.to_pandas_edgelist(karate)
    for write in (
        lambda: nx.write_edgelist(karate, path),
        lambda: nx.write_weighted_edgelist(karate, path),
        lambda: frame.to_csv(path),
        lambda: frame.astype({"weight": float}).to_csv(path, sep=";", decimal=","),
        lambda: pd.DataFrame(frame.to_numpy()).to_csv(path),
        lambda: np.savetxt(path, frame, fmt="%d", header="source target weight"),
    ):
        write()
        assert edges(read(path)) == edges(Graph(karate))


def test_public_files_are_read_right(shared):
    folder = shared / "data" / "formats"
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        if row["format"] in ("KONECT", "Gephi CSV"):
            graph = read(folder / row["file"])
            assert graph.n_nodes == int(row["nodes"])
            assert graph.n_edges == int(row["distinct_undirected_edges"])
            assert graph.weighted


NAMES = st.text('ab1 ,;"|é\t\n', max_size=4).map(lambda middle: f"x{middle}y")


@given(
    st.lists(st.tuples(NAMES, NAMES, st.floats(0, 1e9)), min_size=1, max_size=12),
    st.sampled_from(",\t| "),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
)
@settings(max_examples=300)
def test_round_trip(rows, delimiter, quoting, line_end):
    if delimiter == " ":  # Whitespace text has one edge to a line.
        rows = [("_".join(u.split()), "_".join(v.split()), w) for u, v, w in rows]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator=line_end)
    writer.writerows([("source", "target", "weight"), *rows])
    assert edges(parse(file.getvalue())) == edges(Graph(rows))


@given(
    st.sampled_from([text for text, _ in SAME.values()]),
    st.integers(0, 60),
    st.integers(0, 60),
    st.binary(max_size=2) | st.text('\n",;\t #1a{', max_size=4).map(str.encode),
)
@settings(max_examples=500)
def test_damage_gives_a_graph_or_our_error(text, start, length, filling):
    data = text.encode()
    try:
        graph = parse(data[:start] + filling + data[start + length :])
    except CoterieError as error:
        assert str(error).startswith("the input") or "weights add up" in str(error)
    else:
        assert graph.n_edges <= data.count(b"\n") + data.count(b"\r") + 4


@pytest.mark.parametrize(
    "text",
    [
        "4 5\n0 1\n1 2\n2 3\n3 0\n0 2\n",
        "4 5\n1 2\n2 3\n3 4\n4 1\n1 3\n",
        "# counts\n9,3\n1,2\n2,3\n3,1\n",
        "3 2\n0 1\n1 0\n1 2\n2 1\n",
        "3 3\n10 20\n20 30\n30 10\n",
    ],
)
def test_a_count_line_is_not_taken_for_an_edge(text):
    with pytest.raises(CoterieError, match="counts or an edge"):
        parse(text)
    skipped = edges(parse(text, header=True))
    assert len(edges(parse(text, header=False))) == len(skipped) + 1


@pytest.mark.parametrize("first", ["4 6", "2 5"])
def test_a_first_row_that_matches_one_count_is_an_edge(first):
    assert parse(f"{first}\n0 1\n1 2\n2 3\n3 0\n0 2\n").n_edges == 6


def test_an_edge_that_equals_a_header_of_numbers_is_kept():
    assert edges(parse("0,1\n1,2\n0,1\n", header=True)) == {(0, 1): 1, (1, 2): 1}


@pytest.mark.parametrize(
    "top",
    ["| source | target |\n|---|:-:|\n", "source\ttarget\n------\t------\n", "from,to\n--,--\n"],
)
def test_a_rule_below_the_header_is_no_edge(tmp_path, top):
    row = top.splitlines()[0].replace("source", "1").replace("from", "1")
    (tmp_path / "edges").write_text(top + row.replace("target", "2").replace("to", "2"))
    assert read(tmp_path / "edges").nodes.tolist() == [1, 2]


@pytest.mark.parametrize("row", ["({}, {})\n", "[{},{}],\n", "('{}', '{}')\n"])
def test_printed_pairs_are_not_taken_for_names(tmp_path, row):
    (tmp_path / "edges").write_text("".join(row.format(0, n) for n in range(1, 5)))
    with pytest.raises(CoterieError, match=r"bracket|JSON"):
        read(tmp_path / "edges")


@pytest.mark.parametrize("gap", ["NA", "NULL", r"\N", "nan", "None", "-", "?"])
def test_a_gap_among_integer_ids_is_no_hub(gap):
    rows = f"source,target\n1,2\n2,{gap}\n{gap},3\n"
    with pytest.raises(CoterieError, match=r"line 3: .* missing value"):
        read(io.StringIO(rows))
    assert gap in read(io.StringIO(rows + "3,EU\n")).nodes


def test_a_hub_named_in_the_first_row_makes_no_matrix():
    assert parse("a,hub,1\nhub,b,2\nhub,c,3\nhub,d,4\n").n_edges == 4
