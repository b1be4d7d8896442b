import csv
import datetime
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import coterie as ct
from coterie.io.tables.dialect import split_rows
from coterie.io.tables.matrix import has_labels

FRAME = pd.DataFrame({"source": [1, 2, 30], "target": [2, 30, 4], "weight": [1.234, 2, 3]})
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
EDGES = {(1, 2): 1.234, (2, 30): 2, (4, 30): 3}


def edges(graph):
    entries, names = graph.adjacency.tocoo(), graph.nodes.tolist()
    found = zip(entries.row, entries.col, entries.data, strict=True)
    return {(names[u], names[v]): weight for u, v, weight in found if u <= v}


def workbook(corner=(0, 0), **sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(
        file, {"default_date_format": "d-mmm", "nan_inf_to_errors": 1}
    ) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, corner[0]):
                sheet.write_row(number, corner[1], row)
    return io.BytesIO(file.getvalue())


def test_public_tables(shared):
    folder = shared / "data" / "formats"
    with (folder / "expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].endswith((".csv", ".xlsx"))]
    assert len(rows) >= 4
    for row in rows:
        graph = ct.read(folder / row["file"])
        loops = np.count_nonzero(graph.loops)
        expected = [int(row[key]) for key in ("nodes", "distinct_undirected_edges", "self_loops")]
        assert [graph.n_nodes, graph.n_edges - loops, loops] == expected
        assert graph.weighted


def test_parquet_file_stream_and_folder(tmp_path):
    assert edges(ct.read(io.BytesIO(FRAME.set_axis([7, 3, 5]).to_parquet()))) == EDGES
    (tmp_path / "day=2").mkdir()
    FRAME[:0].to_parquet(tmp_path / "0.parquet")
    FRAME[:1].astype({"source": "int8"}).to_parquet(tmp_path / "1.parquet")
    FRAME[1:][["weight", "target", "source"]].to_parquet(tmp_path / "day=2" / "part")
    (tmp_path / "_SUCCESS").touch()
    assert edges(ct.read(tmp_path)) == EDGES
    FRAME[:1].assign(source=2**40).to_parquet(tmp_path / "2.parquet")
    assert edges(ct.read(tmp_path)) == EDGES | {(2, 2**40): 1.234}
    FRAME.assign(weight=[1, float("inf"), 3]).to_parquet(tmp_path / "2.parquet")
    with pytest.raises(ct.CoterieError, match=r"2\.parquet, row 2: the weight is infinite"):
        ct.read(tmp_path)
    FRAME.astype({"source": str}).to_parquet(tmp_path / "2.parquet")
    with pytest.raises(ct.CoterieError, match="different types"):
        ct.read(tmp_path)


def test_workbooks_with_titles_and_other_sheets():
    titled = [["Calls, by week"], [], *ROWS]
    assert edges(ct.read(workbook((2, 1), Notes=[["read me"]], Data=titled))) == EDGES
    assert edges(ct.read(workbook(Data=ROWS[1:]))) == EDGES
    assert edges(ct.read(workbook(a=ROWS[:2], b=ROWS), sheet="B")) == EDGES
    names = [["from", "to"], ["007", 7], ["a;b", 'c, "d"'], ["# e", "f\ng"]]
    assert set(ct.read(workbook(a=names)).nodes) == {"007", "7", "a;b", 'c, "d"', "# e", "f\ng"}
    with pytest.raises(ct.CoterieError, match=r"'a', 'b' .*--sheet"):
        ct.read(workbook(a=ROWS, b=ROWS))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([5, 6, "heavy"], "the weight 'heavy'"),
        ([5, None, 1], "'5,,1' has no target"),
        ([5, 1e18, 1], "rounded"),
        ([5, np.nan, 1], "'#NUM!' is a spreadsheet's error"),
        ([5, datetime.date(2024, 9, 2), 1], "is a date"),
    ],
)
def test_a_bad_cell_is_named_with_its_row(row, message):
    with pytest.raises(ct.CoterieError, match=f"sheet 'a', row 8: .*{message}"):
        ct.read(workbook((2, 0), a=[*ROWS, [], row]))


def test_a_stray_cell_is_refused_before_memory_is_taken():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD9000", 1)
    with pytest.raises(ct.CoterieError, match="stray cells"):
        ct.read(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize(
    "data", [FRAME.to_parquet(), workbook(a=ROWS).getvalue()], ids=["pq", "xl"]
)
def test_damage_gives_our_own_error(data):
    for at in range(8, len(data), 23):
        with pytest.raises(ct.CoterieError):
            ct.read(io.BytesIO(data[:at]))
        try:
            graph = ct.read(io.BytesIO(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]))
        except ct.CoterieError:
            continue
        assert graph.n_edges <= 3


def test_zip_and_zstd():
    text = FRAME.to_csv().encode()
    assert edges(ct.read(io.BytesIO(pa.compress(text, "zstd", asbytes=True)))) == EDGES
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in ("data/edges.csv", "__MACOSX/._edges.csv", "README.md"):
            archive.writestr(name, text)
    assert edges(ct.read(io.BytesIO(file.getvalue()))) == EDGES
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("more.csv", text)
    with pytest.raises(ct.CoterieError, match="unpack one file"):
        ct.read(io.BytesIO(file.getvalue()))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.integers(4, 7).flatmap(
        lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 1, 2.5]))
    ),
    st.sampled_from([["Ann Lee", "b", "007", "d,e", "NA", "from", "to"], list(range(1, 8))]),
)
def test_a_saved_matrix_means_what_the_frame_does(values, names):
    values[0, 1] = values[2, 3] = 1
    frame = pd.DataFrame(values, names[: len(values)], names[: len(values)])
    texts = [
        frame.to_csv(),
        frame.to_csv(index_label=False),
        "A title\n\n" + frame.rename_axis("who").to_csv(sep=";", decimal=","),
        frame.iloc[::-1].replace(0, np.nan).to_csv(sep="\t"),
    ]
    rows = [["", *frame], *map(list, frame.itertuples())]
    files = [workbook(a=rows), io.BytesIO(frame.rename(columns=str).reset_index().to_parquet())]
    for file in [*map(io.StringIO, texts), *files]:
        assert edges(ct.read(file)) == edges(ct.Graph(frame))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,c\na,0,1,0\nb,1,0,oops\nc,0,1,0\n", "line 3, column 'c': the weight 'oops'"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nd,0,1,0\n", "line 4: the matrix row 'd' has no column"),
        (",a,b,c\na,0,1,0\nb,1,0,1\n", "column 'c' but no such row"),
        (",a,b,Total\na,0,1,1\nb,1,0,1\nTotal,1,1,2\n", "summary"),
        ("a,b,c\n0,2,0\n2,0,1\n0,1,0\n", "--format matrix"),
    ],
)
def test_a_bad_matrix_is_explained(text, message):
    with pytest.raises(ct.CoterieError, match=message):
        ct.read(io.StringIO(text))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=2, max_size=8),
    st.sampled_from(["{},{},{}", "n{},n{},{}", "{},{},{},call", "n{},n{},{},1,2"]),
    st.booleans(),
)
def test_edges_are_never_taken_for_a_matrix(rows, template, has_header):
    header = ["from", "to", "w", "type", "day"][: template.count(",") + 1]
    lines = [",".join(header)] * has_header + [template.format(*row) for row in rows]
    assert not has_labels(split_rows("\n".join(lines), ","))


def test_a_matrix_without_names_is_read_on_request():
    graph = ct.read(io.StringIO("0 1 1\n1 0 0\n1 0 0\n"), format="matrix")
    assert edges(graph) == {(0, 1): 1, (0, 2): 1}
    graph = ct.read(io.StringIO("a,b,c\n0,2,0\n2,0,1\n0,1,0\n"), format="matrix")
    assert edges(graph) == {("a", "b"): 2, ("b", "c"): 1}


@pytest.mark.parametrize("top", [",ANN LEE,7,BO", ",Ann.Lee,X7,Bo"])
def test_a_matrix_is_named_by_its_rows(top):
    graph = ct.read(io.StringIO(top + "\nAnn Lee,NA,2,0\n7,2,NA,1\nBo,0,1,NA\n"))
    assert edges(graph) == {("Ann Lee", "7"): 2, ("7", "Bo"): 1}


def test_attributes_are_numbers_as_weights_are():
    table = io.StringIO("id;pay\n1;1.200,5\n2;n/a\n4;-3\n30;0,5\n")
    np.testing.assert_equal(
        ct.Graph(FRAME, nodes=table).attributes["pay"], [1200.5, np.nan, -3, 0.5]
    )


PEOPLE = pd.DataFrame({"Label": ["Zed", "Ann"], "Id": [3, 1], "zip": ["007", "1"], "age": [2.5, 4]})


@pytest.mark.parametrize(
    "table",
    [
        PEOPLE,
        PEOPLE.set_index("Id"),
        pa.table(PEOPLE),
        io.BytesIO(PEOPLE.to_parquet()),
        io.StringIO(PEOPLE.to_csv()),
        io.StringIO("People\n" + PEOPLE.to_csv(sep=";", decimal=",", index=False)),
        workbook(Edges=ROWS, Nodes=[list(PEOPLE), *PEOPLE.to_numpy().tolist()]),
    ],
)
def test_a_node_table_adds_nodes_names_and_attributes(table):
    graph = ct.Graph(FRAME, nodes=table)
    assert (graph.nodes.tolist(), edges(graph)) == ([1, 2, 3, 4, 30], EDGES)
    assert set(graph.attributes) == {"name", "zip", "age"}
    assert graph.attributes["name"].tolist() == ["Ann", "2", "Zed", "4", "30"]
    assert graph.attributes["zip"].tolist() == ["1", None, "007", None, None]
    np.testing.assert_equal(graph.attributes["age"], [4, np.nan, 2.5, np.nan, np.nan])


@pytest.mark.parametrize("text", ["a\nb c\nz\n", "name\nz\nb c\na\n", "id,name\n1,a\n2,b c\n3,z\n"])
def test_node_lists(text):
    assert ct.Graph([("a", "b c")], nodes=io.StringIO(text)).nodes.tolist() == ["a", "b c", "z"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n1,a\n1,b\n", "line 3: the node '1' is on line 2 too"),
        ("id,name\n1,a\n,b\n", "line 3: .* has no node"),
        ("id,name\n1,a\n2,Lee, B\n", "line 3: .* needs quotes"),
        ("id,name\nn1,a\nn2,b\n", "no column names the nodes"),
        ("id,age\n1,5\n2,6\nTotal,11\n", "line 4: 'Total' looks like a summary"),
    ],
)
def test_a_bad_node_table_is_explained(text, message):
    with pytest.raises(ct.CoterieError, match=message):
        ct.Graph(FRAME, nodes=io.StringIO(text))
