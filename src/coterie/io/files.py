"""Open a file or a stream, undo its compression, and hand it to the reader of its format."""

import bz2
import codecs
import csv
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from coterie.errors import CoterieError
from coterie.io.columns import Request
from coterie.io.edges import Edges
from coterie.io.text import read_text

_START_BYTES = 4096
_COMPRESSIONS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
# Formats that are not edge lists: their suffixes, and how their content starts.
_OTHER_FORMATS = {
    "a Parquet file": (".parquet .pq", rb"PAR1[\x00-\x1f]"),
    "an Arrow file": (".arrow .feather", rb"ARROW1\0"),
    "a spreadsheet": (".xlsx .xls .ods", rb"\xd0\xcf\x11\xe0"),
    "a NumPy file": (".npz .npy", rb"\x93NUMPY"),
    "an archive": (".zip .zst .tar .tgz", rb"PK\x03\x04|\x28\xb5\x2f\xfd|(?s:.{257})ustar[ \0]"),
    "an XML file": (".graphml .gexf .xml", rb"\s*<(\?xml|graphml|gexf|!doctype|html)"),
    "a GML file": (".gml", rb"((#|creator|version).*\s+|\s)*+graph\s*\["),
    "a Pajek file": (".paj", rb"(%.*\s+|\s)*+\*(vertices|network)\s"),
    "a Matrix Market file": (".mtx", rb"%+MatrixMarket"),
    "a METIS file": (".graph .metis", None),
    "an adjacency list": (".adjlist", None),
    "a UCINET DL file": (".dl", rb"\s*dl[\s,]+(n|nr|nm|format)\s*="),
    "a DOT file": (".dot .gv", rb"\s*(strict )?(di)?graph\b[^\n,]*\{\s"),
    "a JSON file": (".json .jsonl", rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\['),
}


class Opened(NamedTuple):
    name: str
    start: bytes  # the first bytes, decompressed
    text: io.TextIOWrapper


def read_edges(file: Any, request: Request, encoding: str | None = None) -> Edges:
    """Read a table of edges from anything that `opened` takes."""
    with opened(file, encoding) as (name, start, text):
        _refuse_other_formats(name, start)
        text.reconfigure(errors="surrogateescape")  # so that the reader can give a bad byte's line
        edges = read_text(text, request)
    pa.default_memory_pool().release_unused()  # or Arrow keeps the parsed columns' memory
    return edges


@contextmanager
def opened(file: Any, encoding: str | None) -> Iterator[Opened]:
    """Open a path, an open file or ``"-"`` as text. Every error in the block names the file."""
    if isinstance(file, str | os.PathLike):
        name = "standard input" if file == "-" else os.fspath(file)
    elif hasattr(file, "read"):
        name = file.name if isinstance(getattr(file, "name", None), str) else "the input"
    else:
        raise CoterieError(
            f"read takes a path or an open file; Graph takes a {type(file).__name__}"
        )
    try:
        with ExitStack() as stack:
            stream = _open(file, stack)
            if isinstance(stream.read(0), str):
                stream, encoding = io.BytesIO(stream.read().encode()), "utf-8"
            start, stream = _peek(stream)
            for magic, decompress in _COMPRESSIONS.items():
                if re.match(magic, start):
                    start, stream = _peek(stack.enter_context(decompress(stream)))
            if encoding is None:
                is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
                encoding = "utf-16" if is_wide else "utf-8"
            yield Opened(name, start, _decode(stream, encoding))
    except (CoterieError, csv.Error) as error:
        joint = ", " if str(error).startswith("line ") else ": "
        raise CoterieError(f"{name}{joint}{error}") from None
    except UnicodeError as error:
        raise CoterieError(f"{name}: {error}; set encoding= (--encoding)") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"the file is damaged or cut short ({error})"
        raise CoterieError(f"cannot read {name}: {reason}") from None


def _open(file: Any, stack: ExitStack) -> Any:
    if hasattr(file, "read"):
        return file
    if file == "-":
        return getattr(sys.stdin, "buffer", sys.stdin)
    return stack.enter_context(Path(file).expanduser().open("rb"))


def _decode(stream: Any, encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(stream, encoding)
    except LookupError:
        raise CoterieError(f"{encoding!r} is not a known encoding") from None


def _refuse_other_formats(name: str, start: bytes) -> None:
    suffix = Path(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix
    start = start.removeprefix(codecs.BOM_UTF8)
    for kind, (suffixes, content) in _OTHER_FORMATS.items():
        if suffix in suffixes.split() or (content and re.match(content, start, re.IGNORECASE)):
            raise CoterieError(
                f"this looks like {kind}, and only edge lists in CSV, TSV or whitespace text are "
                "read. Save it as one, or load it in Python and pass the result to Graph"
            )


def _peek(stream: Any) -> tuple[bytes, io.BufferedReader]:
    """The first bytes of a stream, and the whole stream again: a pipe cannot seek."""
    start = stream.read(_START_BYTES)
    return start, io.BufferedReader(_Replay(start, stream))


class _Replay(io.RawIOBase):
    """Bytes that were already read, then the rest of their stream, which it never closes."""

    def __init__(self, start: bytes, rest: Any) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
