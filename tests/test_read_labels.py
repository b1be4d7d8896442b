import bz2
import gzip
import lzma

import pytest

from coterie import CoterieError
from coterie.io.labels import read_labels

TABLE = 'node,community\n"a\r\nb",0\né,1\n'


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_label_files_open_as_edge_files_do(tmp_path, compress, encoding):
    (tmp_path / "labels").write_bytes(compress(TABLE.encode(encoding)))
    assert read_labels(str(tmp_path / "labels")).nodes.tolist() == ["a\r\nb", "é"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(TABLE.encode("latin-1"), "--encoding"), (lzma.compress(TABLE.encode())[:-9], "cut short")],
)
def test_an_unreadable_label_file_is_named_with_the_cause(tmp_path, data, cause):
    (tmp_path / "labels").write_bytes(data)
    with pytest.raises(CoterieError, match=f"labels.*{cause}"):
        read_labels(str(tmp_path / "labels"))


@pytest.mark.parametrize("gap", ["NA", "NaN", "#N/A", "-"])
def test_a_gap_among_numbered_communities_is_no_community(tmp_path, gap):
    (path := tmp_path / "labels").write_text(f"node,community\na,1\nb,{gap}\nc,{gap}\n")
    with pytest.raises(CoterieError, match=r"node 'b' .* missing value"):
        read_labels(path)
    path.write_text(f"node,community\na,EU\nb,{gap}\nc,{gap}\n")
    assert set(read_labels(path).communities) == {"EU", gap}
