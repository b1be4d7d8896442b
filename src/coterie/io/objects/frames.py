"""Edges from a pandas, Polars or Arrow table."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coterie.errors import CoterieError
from coterie.io.edges import Edges, Hint, checked_weights
from coterie.io.names import Numbered, number_objects
from coterie.io.objects import labelled
from coterie.io.objects.graphs import is_instance
from coterie.io.request import Request
from coterie.io.tables.arrow import number_columns, to_list, to_numpy
from coterie.io.tables.columns import SAMPLE_ROWS, Columns, choose_columns
from coterie.io.tables.decimals import parse_weights


def from_frame(frame: Any, request: Request) -> Edges:
    """Read the columns that hold the edges, and convert no other."""
    n_index, labels = 0, None
    if is_instance(frame, "pandas", "Series"):  # as a groupby of the two ends gives
        frame = frame.to_frame("weight")
    if is_instance(frame, "pandas", "DataFrame"):
        if request.source is None and labelled.is_matrix(frame):
            return labelled.to_edges(frame, request)
        labels = frame.index
        are_ends = labels.nlevels > frame.shape[1]  # as those of a stacked matrix are
        levels = [n for n, name in enumerate(labels.names) if name is not None or are_ends]
        levels = [n for n in levels if labels.names[n] not in frame.columns.tolist()]
        names = [*frame.columns, *(labels.names[n] or f"index_level_{n}" for n in levels)]
        series = [column for _, column in frame.items()]
        series += [labels.get_level_values(level).to_series() for level in levels]
        heads = list(map(first_cells, series))
        n_index = len(levels)
    elif is_instance(frame, "polars", "DataFrame", "LazyFrame"):
        frame = frame.lazy().collect()
        names, series = frame.columns, frame.get_columns()
        heads = [first_cells(_from_polars(column[:SAMPLE_ROWS])) for column in series]
    else:
        names, series = frame.schema.names, frame.columns
        heads, n_index = list(map(first_cells, series)), index_width(frame.schema)

    if (
        request.allows_crosstab
        and (table := labelled.as_crosstab(frame, names, heads, request)) is not None
    ):
        return labelled.to_edges(table, request)

    def place(row: int) -> str:
        return f"row {row if labels is None else labels[row : row + 1].tolist()[0]!r}"

    chosen = choose_columns(names, heads, request, n_index)
    return from_columns(names, [series[column] for column in chosen.used], chosen, request, place)


def from_columns(
    names: list[Any],
    used: list[Any],
    chosen: Columns,
    request: Request,
    place: Callable[[int], str],
) -> Edges:
    """Check the chosen columns, and number the nodes."""
    whole = dict(zip(chosen.used, map(plain_column, used), strict=True))
    chosen = chosen.settled(whole)
    cells = {role: whole[column] for role, column in chosen.roles.items()}
    for role in "source", "target":
        if (row := _first_missing(cells[role])) is not None:
            name = names[chosen.roles[role]]
            raise CoterieError(f"{place(row)}: the node in column {name!r} is missing")
    if "weight" in cells:
        cells["weight"] = _weights(cells["weight"], request, place)
    numbered = _number(cells["source"], cells["target"], chosen.hint == Hint.TWO_KINDS)
    return chosen.edges(numbered, cells, request, place)


def index_width(schema: pa.Schema) -> int:
    """How many of the last columns were the index of a pandas frame."""
    stored = (schema.pandas_metadata or {}).get("index_columns", [])
    return sum(name in schema.names for name in stored)


def first_cells(column: Any) -> list[str]:
    """The start of a pandas or Arrow column, as text."""
    if is_instance(column, "pandas", "Series"):
        if not hasattr(column.dtype, "pyarrow_dtype"):
            return list(map(str, column.iloc[:SAMPLE_ROWS].tolist()))
        column = pa.array(column.iloc[:SAMPLE_ROWS])
    return list(map(str, to_list(column[:SAMPLE_ROWS])))


def plain_column(series: Any) -> Any:
    """An Arrow column of plain values or, for mixed objects and tuples, the pandas series."""
    if is_instance(series, "polars", "Series"):
        series = _from_polars(series)
    if is_instance(series, "pandas", "Series"):
        kinds = set(map(type, series.to_numpy())) if series.dtype == object else set()
        if not (kinds <= {str} or kinds <= {int}):
            return series
        try:
            series = pa.array(series)
        except (pa.ArrowException, OverflowError, UnicodeError):
            return series
    column = pa.chunked_array([series]) if isinstance(series, pa.Array) else series
    if pa.types.is_dictionary(column.type):
        chunks = [_plain(chunk.dictionary).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(chunks, None if chunks else pa.int64())
    return _plain(column)


def _from_polars(series: Any) -> Any:
    # Arrow has no 128-bit integers, and would get the addresses of objects.
    if str(series.dtype) not in ("Object", "Int128", "UInt128"):
        return series.to_arrow()
    import pandas as pd

    return pd.Series(series.to_list(), dtype=object)


def _plain(column: Any) -> Any:
    """One type for all text, and one for all integers that fit it; 32 bits stay, to save memory."""
    if column.type == pa.int32():
        return column
    if column.type in (pa.string(), pa.string_view()):
        return pc.cast(column, pa.large_string())
    if pa.types.is_integer(column.type) and (
        column.type != pa.uint64() or (pc.max(column).as_py() or 0) < 2**63
    ):
        return pc.cast(column, pa.int64())
    return column


def _first_missing(column: Any) -> int | None:
    if isinstance(column, pa.ChunkedArray):
        if not column.null_count and not pa.types.is_floating(column.type):
            return None
        missing = pc.is_null(column, nan_is_null=True).to_numpy()
    else:
        missing = column.isna().to_numpy()
    return int(missing.argmax()) if missing.any() else None


def _values(column: Any) -> list[Any]:
    return column.to_pylist() if isinstance(column, pa.ChunkedArray) else column.tolist()


def _number(source: Any, target: Any, are_apart: bool) -> Numbered:
    kinds = {getattr(column, "type", None) for column in (source, target)}
    if kinds == {pa.int32(), pa.int64()}:
        return number_columns(pc.cast(source, pa.int64()), pc.cast(target, pa.int64()))
    if kinds in ({pa.int32()}, {pa.int64()}, {pa.large_string()}, {pa.float64()}):
        return number_columns(source, target)
    numbered = number_objects(_values(source), _values(target))
    names = set(numbered[0].tolist())
    for name in [] if are_apart else numbered[0].tolist():
        if isinstance(name, int) and str(name) in names:
            raise CoterieError(
                f"the nodes include both the number {name} and the text '{name}': "
                "give the two columns one type, as with frame.astype(str)"
            )
    return numbered


def _weights(column: Any, request: Request, place: Callable[[int], str]) -> np.ndarray:
    if (row := _first_missing(column)) is not None:
        return checked_weights(np.array([np.nan]), lambda _: place(row))
    kind = getattr(column, "type", pa.null())
    if kind == pa.large_string():
        return parse_weights(pc.utf8_trim_whitespace(column), request, place)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return checked_weights(to_numpy(column), place)
    return checked_weights(_values(column), place)
