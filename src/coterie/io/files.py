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
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import pyarrow as pa

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.request import Request
from coterie.phrases import listed

_START_BYTES = 65_536
FREE_EXPANSION_BYTES = 1 << 27
MAX_EXPANSION = 200
_COMPRESSIONS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_BESIDE_DATA = re.compile(r"/$|(^|/)(__MACOSX|\.|readme|licen[cs]e)", re.IGNORECASE)
_XML = rb"\s*(<[?!](?s:.*))?<(\w+:)?"


class Format(NamedTuple):
    module: str  # in coterie.io
    suffixes: str = ""
    signature: bytes | None = None  # how the content starts, which outranks any suffix
    function: str = "read"  # takes an `Opened` and a `Request`, and returns `Edges`


FORMATS = {
    "text": Format("tables.text"),
    "matrix": Format("tables.matrix"),
    "parquet": Format("tables.parquet", ".parquet .pq", rb"PAR1[\x00-\x1f]"),
    "npz": Format("formats.npz", ".npz"),
    "xlsx": Format("tables.spreadsheet", ".xlsx .xlsm"),
    "graphml": Format("formats.markup", ".graphml", _XML + rb"graphml[\s>]"),
    "gexf": Format("formats.markup", ".gexf", _XML + rb"gexf[\s>]"),
    "gml": Format("formats.gml", ".gml", rb"((#|creator|version).*\s+|\s)*+graph\s*\["),
    "pajek": Format("formats.pajek", ".paj .pajek", rb"(%[^\r\n]*\s+|\s)*+\*(vertices|network)\s"),
    "mtx": Format("formats.matrix_market", ".mtx", rb"%+MatrixMarket"),
    "metis": Format("formats.metis", ".graph .metis"),
    "dl": Format(
        "formats.ucinet", ".dl", rb"\s*dl[\s,]+((n|nr|nc|nm|format)\s*=|n \d+\s+\w+.*[=:])"
    ),
    "bip": Format("tables.text", "", rb"%[ \t]*bip\s", "read_two_mode"),
    "json": Format("formats.node_link", ".json .cyjs", rb'\s*(\[\s*)?\{\s*"'),
    "dot": Format("formats.dot", ".dot .gv", rb"\s*(strict )?(di)?graph\b[^\n,]*\{\s"),
    "sif": Format("formats.adjacency", ".sif", function="read_sif"),
    "adjlist": Format("formats.adjacency", ".adjlist"),
}
# What is not read: its suffixes, and how its content starts.
_OTHER_FORMATS = {
    "an Arrow file": (".arrow .feather", rb"ARROW1\0"),
    "a spreadsheet other than xlsx": (".xls .ods", rb"\xd0\xcf\x11\xe0"),
    "a NumPy file": (".npy", rb"\x93NUMPY"),
    "an archive": (".tar .tgz", rb"PK\x03\x04|(?s:.{257})ustar[ \0]"),
    "an XML file": (".xml", rb"\s*<(\?xml|!doctype|html)"),
    "JSON without named fields": (".jsonl", rb"\s*\[\s*\["),
}


class Opened(NamedTuple):
    """An input. Read either ``text`` or its bytes, ``binary``; neither can seek."""

    name: str
    start: bytes  # the first bytes, decompressed
    text: io.TextIOWrapper
    path: Path | None = None  # of a folder or an uncompressed file, for readers that seek
    encoding: str | None = None  # as the user gave it

    @property
    def binary(self) -> IO[bytes]:
        return cast(IO[bytes], self.text.buffer)

    def whole_text(self) -> str:
        """All of the input, with plain line breaks and one at the end."""
        if self.start.startswith((b"PK\x03\x04", b"PAR1\x15")):
            raise CoterieError("a workbook or a Parquet file is not read here: save it as CSV")
        self.text.reconfigure(errors="strict")
        text = self.text.read().removeprefix("\ufeff").removesuffix("\x1a")  # DOS ends a file so.
        if "\0" in text:
            raise CoterieError("this is not text in this encoding; set encoding= (--encoding)")
        return text if text.endswith("\n") else text + "\n"


def read_edges(
    file: Any, request: Request, encoding: str | None = None, format: str | None = None
) -> Edges:
    """Read the edges of anything that `opened` takes, or of a folder of Parquet files."""
    if format is not None and (format := str(format).lower()) not in FORMATS:
        raise CoterieError(f"{format!r} is not a known format: choose from {', '.join(FORMATS)}")
    with opened(file, encoding, folders=format in (None, "parquet")) as source:
        format = format or find_format(source)
        if request.sheet is not None and format != "xlsx":
            raise CoterieError("sheet= (--sheet) applies to xlsx files only")
        edges = read_as(format, source, request)
    pa.default_memory_pool().release_unused()  # or Arrow keeps the parsed columns' memory
    return edges


def read_as(format: str, source: Opened, request: Request) -> Edges:
    """Hand an open input to the reader of a format."""
    if format == "matrix" and find_format(source) in ("xlsx", "parquet"):
        raise CoterieError("format='matrix' is for text; here, name the rows and columns alike")
    source.text.reconfigure(errors="surrogateescape")  # so that a bad byte can be given a line
    module, *_, function = FORMATS[format]
    edges: Edges = getattr(import_module(f"coterie.io.{module}"), function)(source, request)
    return edges


@contextmanager
def opened(file: Any, encoding: str | None, *, folders: bool = False) -> Iterator[Opened]:
    """Open a path, an open file or ``"-"`` as text. Every error in the block names the file."""
    path, given_encoding = None, encoding
    if isinstance(file, str | os.PathLike):
        path = None if file == "-" else Path(file).expanduser()
        name = "standard input" if file == "-" else os.fspath(file)
    elif hasattr(file, "read"):
        name = file.name if isinstance(getattr(file, "name", None), str) else "the input"
    else:
        raise CoterieError(
            f"read takes a path or an open file; Graph takes a {type(file).__name__}"
        )
    try:
        with ExitStack() as stack:
            is_folder = folders and path is not None and path.is_dir()
            stream: Any = getattr(sys.stdin, "buffer", sys.stdin) if file == "-" else file
            if path is not None:
                stream = io.BytesIO() if is_folder else stack.enter_context(path.open("rb"))
            path = path if is_folder or (path and path.is_file()) else None
            if isinstance(stream.read(0), str):
                stream, encoding = io.BytesIO(stream.read().encode()), "utf-8"
                given_encoding = encoding
            start, stream = _peek(stream)
            if start.startswith(b"PK\x03\x04"):
                member, stream = _unzipped(stream.read(), stack)
                start, stream = _peek(stream)
                name, path = (f"{name}/{member}", None) if member else (name, path)
            packed = stream.raw
            for magic, decompress in _COMPRESSIONS.items():
                if re.match(magic, start):
                    start, stream = _peek(stack.enter_context(decompress(stream)), packed)
                    path = None
            if encoding is None:
                is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
                encoding = "utf-16" if is_wide else "utf-8"
            yield Opened(name, start, _decode(stream, encoding), path, given_encoding)
    except (CoterieError, csv.Error) as error:
        joint = ", " if str(error).startswith("line ") else ": "
        raise CoterieError(f"{name}{joint}{error}") from None
    except UnicodeError as error:
        raise CoterieError(f"{name}: {error}; set encoding= (--encoding)") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or f"the file is damaged or cut short ({error})"
        raise CoterieError(f"cannot read {name}: {reason}") from None


def _unzipped(data: bytes, stack: ExitStack) -> tuple[str, Any]:
    """The one data file of a zip archive. Workbooks and NumPy's files are zips too: they stay."""
    try:
        archive = stack.enter_context(zipfile.ZipFile(io.BytesIO(data)))
        names = [name for name in archive.namelist() if not _BESIDE_DATA.search(name)]
        if any(name.startswith("xl/") or name.endswith(".npy") for name in names):
            return "", io.BytesIO(data)
        for name in list(names):  # karate.txt describes karate.gml.
            if name.endswith(".txt") and name.removesuffix("txt") + "gml" in names:
                names.remove(name)
        if len(names) != 1:
            raise CoterieError(f"the archive holds {listed(names) or 'no data'}: unpack one file")
        check_expansion(len(data), archive.getinfo(names[0]).file_size)
        return names[0], stack.enter_context(archive.open(names[0]))
    except RuntimeError as error:  # a password, or an unusual compression
        raise CoterieError(f"cannot unpack the archive ({error})") from None


def _decode(stream: Any, encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(stream, encoding)
    except LookupError:
        raise CoterieError(f"{encoding!r} is not a known encoding") from None


def find_format(source: Opened) -> str:
    if source.path and source.path.is_dir():
        return "parquet"
    suffix = Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", source.name.lower())).suffix
    if source.start.startswith(b"PK\x03\x04"):
        return "npz" if suffix == ".npz" or b".npy" in source.start[:100] else "xlsx"
    start = source.start.removeprefix(codecs.BOM_UTF8)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start.decode("utf-16", "replace").encode()
    for name, known in FORMATS.items():
        if known.signature and re.match(known.signature, start, re.IGNORECASE):
            return name
    for name, known in FORMATS.items():
        if suffix in known.suffixes.split():
            return name
    for kind, (suffixes, content) in _OTHER_FORMATS.items():
        if suffix in suffixes.split() or (content and re.match(content, start, re.IGNORECASE)):
            raise CoterieError(
                f"this looks like {kind}, which is not read. Save it as CSV, name its format "
                "with format= (--format), or load it in Python and pass the result to Graph"
            )
    return "text"


def check_expansion(packed: int, unpacked: int) -> None:
    """Refuse a compression bomb."""
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise CoterieError(
            f"it unpacks to over {FREE_EXPANSION_BYTES >> 20} MiB and over {MAX_EXPANSION} times "
            "its size, which is the limit. If you trust it, unpack it first"
        )


def _peek(stream: Any, packed: Any = None) -> tuple[bytes, Any]:
    """The first bytes of a stream, and the whole stream again: a pipe cannot seek."""
    buffered = io.BufferedReader(_Counted(stream, packed), _START_BYTES)
    return buffered.peek(), buffered


class _Counted(io.RawIOBase):
    """A stream that is never closed, and that stops if it outgrows the one that it unpacks."""

    def __init__(self, stream: Any, packed: Any) -> None:
        self.count, self._stream, self._packed = 0, stream, packed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        if self._packed:
            check_expansion(self._packed.count, self.count)
        return len(data)
