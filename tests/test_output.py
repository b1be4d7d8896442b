import csv
import gzip
import io
import json
import os
import threading

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from coterie import CoterieError
from coterie.io.labels import read_labels
from coterie.io.output.destination import check_destinations, write_outputs
from coterie.io.output.results import format_of, write_columns, write_json, write_labels

names = st.lists(
    st.text("ab07 =+-@'\",;|#%\t\n\r\x1bé./", min_size=1, max_size=5),
    min_size=1,
    max_size=8,
    unique=True,
)


def written(nodes, form):
    stream = io.BytesIO()
    columns = {"node": np.array(nodes, dtype=object), "community": np.arange(len(nodes))}
    write_labels(stream, form, columns, {})
    return stream.getvalue()


@pytest.mark.parametrize("form", ["csv", "tsv", "json"])
@settings(max_examples=200)
@given(names)
@example(["007", "7", "NA", "null", "node", "-5", "+5", "'=x", "=x", "12345678901234567890"])
def test_names_survive_the_round_trip(tmp_path_factory, form, nodes):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{form}"
    path.write_bytes(written(nodes, form))
    labelling = read_labels(str(path))
    found = dict(zip(map(str, labelling.nodes), labelling.codes.tolist(), strict=True))
    assert found == {node: label for label, node in enumerate(nodes)}


@given(names)
@example(["\t=1", " =1", "\r1"])
def test_no_name_becomes_a_formula(nodes):
    rows = list(csv.reader(io.StringIO(written(nodes, "csv").decode(), newline="")))
    assert len(rows) == len(nodes) + 1
    for field, _ in rows:
        assert not field.startswith(("\t", "\r"))
        if field.lstrip().startswith(tuple("=+-@")):
            assert np.isfinite(float(field))


def test_ordinary_names_are_written_as_they_came():
    nodes = ["007", "NA", "-5", "O'Neil", "'t Hooft", "a-b", "Zoë Ng"]
    lines = written(nodes, "csv").decode().splitlines()
    assert lines == ["node,community", *(f"{node},{k}" for k, node in enumerate(nodes))]


def test_json_is_strict():
    stream = io.BytesIO()
    write_json(stream, {"a": [np.nan, np.float32(np.inf)], "b": np.arange(2), "c": np.True_})
    assert json.loads(stream.getvalue()) == {"a": [None, None], "b": [0, 1], "c": True}


def test_the_name_chooses_the_format():
    assert list(map(format_of, ["-", "a.txt", "a.TSV.gz", "a.json"])) == [
        "csv",
        "csv",
        "tsv",
        "json",
    ]
    with pytest.raises(CoterieError, match="as ods"):
        format_of("a.ods")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")

    def interrupted(stream):
        stream.write(b"half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_outputs((str(path), interrupted))
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_replacing_keeps_links_and_permissions(tmp_path):
    path, link = tmp_path / "private.csv.gz", tmp_path / "link.csv.gz"
    path.touch(0o600)
    link.symlink_to(path)
    write_outputs((str(link), lambda stream: stream.write(b"new")))
    assert link.is_symlink()
    assert gzip.decompress(path.read_bytes()) == b"new"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe, received = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    write_outputs((str(pipe), lambda stream: stream.write(b"rows")))
    reader.join(10)
    assert received == [b"rows"]
    assert pipe.is_fifo()


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_input_is_known_under_another_name(tmp_path, link):
    (tmp_path / "edges.csv").touch()
    link(tmp_path / "edges.csv", tmp_path / "other.csv")
    with pytest.raises(CoterieError, match="is the input"):
        check_destinations([str(tmp_path / "other.csv")], [str(tmp_path / "edges.csv")])


@pytest.mark.parametrize(
    "text",
    [
        "1,a\n2,a\n3,b\n",
        "# from another tool\n1 5\n2  5\n\n3 9",
        "\ufeffNode;Community;\r\n1;a;\r\n2;a;\r\n3;b;\r\n",
        "My groups\n\ncluster_id\tname\n7\t1\n7\t2\n8\t3\n",
        "Id,Label,modularity_class\n1,Ann,0\n2,Bo,0\n3,Cy,1\n",
        ",node,community\n0,1,0\n1,2,0\n2,3,1\n",
        ",0\n1,a\n2,a\n3,b\n",
        "person,team\n1,a\n2,a\n3,b\n",
        "1,class\n2,class\n3,group\n",
    ],
)
def test_label_files_as_other_tools_write_them(tmp_path, text):
    (tmp_path / "labels").write_bytes(text.encode())
    labelling = read_labels(str(tmp_path / "labels"))
    assert (labelling.nodes.tolist(), labelling.codes.tolist()) == ([1, 2, 3], [0, 0, 1])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no labels"),
        (b"node,community\n", "no labels"),
        (b"node,community\n1,0\n2\n", "line 3"),
        (b"node,community\n1,0\n1,1\n", "node 1 is listed more than once"),
        (b"person,team\nann,red\nbo,red\n", "could be a header"),
        (b"1,2,3\n4,5,6\n", "header node,community"),
        (b"node,community\n\xe9,0\n", "--encoding"),
        (b'{"membership": 3}', "JSON needs"),
        (b'{"membership": ', "not valid JSON"),
        (gzip.compress(b"node,community\n1,0\n")[:-9], "cannot read"),
    ],
)
def test_bad_label_files_are_explained(tmp_path, data, message):
    (tmp_path / "labels").write_bytes(data)
    with pytest.raises(CoterieError, match=message):
        read_labels(str(tmp_path / "labels"))


def test_digits_that_are_text_get_quotes_in_whichever_column_holds_nodes():
    stream, names = io.BytesIO(), np.array(["7"], object)
    write_columns(stream, "csv", {"window": np.array([1]), "node": names, "candidate": names})
    assert stream.getvalue() == b'window,node,candidate\n1,"7","7"\n'
