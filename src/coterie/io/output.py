"""Results as CSV, TSV or JSON, in UTF-8."""

import json
import math
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.cells import cell, printable

if TYPE_CHECKING:
    from coterie.graph import Graph

_ROWS_AT_ONCE = 1 << 16
# Names that promise a format which we do not write.
_FOREIGN = {
    *("parquet", "feather", "arrow", "xlsx", "xls", "ods", "npz", "npy", "mtx", "html"),
    *("gml", "graphml", "gexf", "net", "zip", "bz2", "xz", "zst"),
}


def format_of(name: str, formats: tuple[str, ...] = ("csv", "tsv", "json")) -> str:
    """The format that a file's name asks for; CSV if it asks for none."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix[1:]
    if suffix in formats:
        return suffix
    if suffix in _FOREIGN or suffix == "json":
        endings = ", ".join(f".{ending}" for ending in formats)
        raise CoterieError(f"cannot write {name} as {suffix}: end the name in one of {endings}")
    return "csv"


def write_labels(
    stream: IO[bytes], form: str, nodes: np.ndarray, labels: np.ndarray, facts: dict[str, Any]
) -> None:
    """Write each node's community. Only JSON has room for the ``facts`` about the result."""
    if form == "json":
        membership = {"node": nodes.tolist(), "community": labels.tolist()}
        stream.write(_json(_strict(facts) | {"membership": membership}))
    else:
        write_table(stream, form, {"node": nodes, "community": labels})


def write_columns(stream: IO[bytes], form: str, columns: dict[str, np.ndarray]) -> None:
    """Write a table in any format. JSON holds a list for each column."""
    if form == "json":
        write_json(stream, columns)
    else:
        write_table(stream, form, columns)


def write_edges(stream: IO[bytes], form: str, graph: "Graph") -> None:
    """Write each edge once, with its weight if the graph has weights."""
    from scipy.sparse import triu

    edges = triu(graph.adjacency, format="coo")
    columns = {"source": graph.nodes[edges.row], "target": graph.nodes[edges.col]}
    write_table(stream, form, columns | ({"weight": edges.data} if graph.weighted else {}))


def write_json(stream: IO[bytes], facts: dict[str, Any]) -> None:
    """Write one line of strict JSON, with ``null`` for NaN and infinity."""
    stream.write(_json(_strict(facts)))


def write_table(stream: IO[bytes], form: str, columns: dict[str, np.ndarray]) -> None:
    """Write columns of equal length under a header."""
    separator = "\t" if form == "tsv" else ","
    stream.write(f"{separator.join(columns)}\n".encode())
    width, length = len(columns), len(next(iter(columns.values())))
    row = separator.join(["%s"] * width) + "\n"
    for start in range(0, length, _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, length - start)
        fields: list[Any] = [None] * (count * width)
        for place, column in enumerate(columns.values()):
            fields[place::width] = _fields(column[start : start + count], stream.isatty())
        # One format call for many rows is several times faster than the csv module.
        stream.write((row * count % tuple(fields)).encode(errors="backslashreplace"))


def _fields(column: np.ndarray, on_screen: bool) -> list[Any]:
    if column.dtype.kind in "iuf":
        return column.tolist()
    texts = map(str, column.tolist())
    return list(map(cell, map(printable, texts) if on_screen else texts))


def _json(document: Any) -> bytes:
    # ASCII escapes keep every name exact, and harmless on a terminal.
    return (json.dumps(document, allow_nan=False, default=str) + "\n").encode()


def _strict(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
