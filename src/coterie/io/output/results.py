"""Results and tables in the format that a file's name asks for. Text is UTF-8."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.names import INTEGER, name_array
from coterie.io.output.binary import Sheets, write_parquet, write_workbook
from coterie.io.output.cells import cell, printable
from coterie.io.output.stored import DETAIL, FORMAT_VERSION, encode_ids

if TYPE_CHECKING:
    from coterie.graph.graph import Graph

_ROWS_AT_ONCE = 1 << 16
TABLES = ("csv", "tsv", "json", "parquet", "xlsx")
RESULTS = (*TABLES, "graphml", "gexf")
# Names that promise a format which we do not write.
_FOREIGN = {
    *("feather", "arrow", "xls", "xlsm", "ods", "npz", "npy", "mtx", "html", "xml", "pq"),
    *("gml", "net", "zip", "bz2", "xz", "zst"),
}


def format_of(name: str, formats: tuple[str, ...] = RESULTS) -> str:
    """The format that a file's name asks for; CSV if it asks for none."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix[1:]
    if suffix in formats:
        return suffix
    if suffix in _FOREIGN or suffix in RESULTS:
        endings = ", ".join(f".{ending}" for ending in formats)
        raise CoterieError(f"cannot write {name} as {suffix}: end the name in one of {endings}")
    return "csv"


def write_labels(
    stream: IO[bytes],
    form: str,
    columns: dict[str, np.ndarray],
    facts: dict[str, Any],
    graph: "Graph | None" = None,
    sheets: Sheets | None = None,
) -> None:
    """Write a result's columns, then what the graph says of each node.

    CSV and TSV have no room for the ``facts`` about the result.
    """
    attributes = {} if graph is None else graph.attributes
    details = [name for name in columns if DETAIL.fullmatch(name)]
    columns = columns | ({"name": attributes["name"]} if "name" in attributes else {})
    if form in ("csv", "tsv"):
        return write_table(stream, form, columns)
    node_type, columns["node"] = encode_ids(columns["node"], columns.get("side"))
    head = {"format_version": FORMAT_VERSION, "node_type": node_type, "details": details}
    facts = head | _strict(facts)
    if form == "json":
        membership = {name: _listed(values) for name, values in columns.items()}
        stream.write(_json(facts | {"membership": membership}))
        return None
    for name, values in attributes.items():
        while name in columns and name != "name":  # such as the communities of an earlier run
            name = f"input_{name}"
        columns[name] = values
    stated = _json(facts).decode().strip()
    if form == "xlsx":
        return write_workbook(stream, columns, stated, sheets)
    if form in TABLES:
        return write_table(stream, form, columns, stated)
    if graph is None:
        raise CoterieError(f"{form} holds the edges, and these communities have no graph")
    from coterie.io.output.networks import write_network

    return write_network(stream, form, graph, columns, stated)


def write_columns(stream: IO[bytes], form: str, columns: dict[str, np.ndarray]) -> None:
    """Write a table in any format. JSON holds a list for each column."""
    if form == "json":
        write_json(stream, columns)
    else:
        write_table(stream, form, columns)


def write_edges(stream: IO[bytes], form: str, graph: "Graph") -> None:
    """Write each tie once, with its layer and its weight if the graph has them."""
    edges = graph.to_edges()
    source, target = edges.source, edges.target
    if edges.sides is not None:
        source, target = np.where(edges.sides[source], [target, source], [source, target])
    names = graph.side_names or ("source", "target")
    columns = dict(zip(names, (edges.nodes[source], edges.nodes[target]), strict=True))
    if edges.layer is not None:
        columns["layer"] = name_array(edges.layers)[edges.layer]
    write_table(
        stream, form, columns | ({} if edges.weights is None else {"weight": edges.weights})
    )


def write_json(stream: IO[bytes], facts: dict[str, Any]) -> None:
    """Write one line of strict JSON, with ``null`` for NaN and infinity."""
    stream.write(_json(_strict(facts)))


def write_table(
    stream: IO[bytes], form: str, columns: dict[str, np.ndarray], facts: str | None = None
) -> None:
    """Write columns of equal length under a header."""
    if form in ("parquet", "xlsx"):
        return (write_parquet if form == "parquet" else write_workbook)(stream, columns, facts)
    # Quotes tell the text "7" from the number 7.
    quoted = {name for name in ("node", "candidate") if _is_digit_text(columns.get(name))}
    separator = "\t" if form == "tsv" else ","
    stream.write(f"{separator.join(columns)}\n".encode())
    width, length = len(columns), len(next(iter(columns.values())))
    row = separator.join(["%s"] * width) + "\n"
    for start in range(0, length, _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, length - start)
        fields: list[Any] = [None] * (count * width)
        for place, (name, column) in enumerate(columns.items()):
            cells = _fields(column[start : start + count], stream.isatty())
            fields[place::width] = [f'"{text}"' for text in cells] if name in quoted else cells
        # One format call for many rows is several times faster than the csv module.
        stream.write((row * count % tuple(fields)).encode(errors="backslashreplace"))


def _is_digit_text(names: np.ndarray | None) -> bool:
    if names is None or names.dtype != object:
        return False
    return all(isinstance(name, str) and INTEGER.fullmatch(name) for name in names)


def _fields(column: np.ndarray, on_screen: bool) -> list[Any]:
    if column.dtype.kind in "iuf":
        return column.tolist()
    texts = ("" if value is None else str(value) for value in column.tolist())
    return list(map(cell, map(printable, texts) if on_screen else texts))


def _json(document: Any) -> bytes:
    # ASCII escapes keep every name exact, and harmless on a terminal.
    return (json.dumps(document, allow_nan=False, default=str) + "\n").encode()


def _listed(column: np.ndarray) -> list[Any]:
    """`_strict` for a long column."""
    if column.dtype.kind == "f":
        column = np.where(np.isfinite(column), column, np.array(None))
    return column.tolist()


def _strict(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
