"""A table with a column for each series, or a matrix of their correlations."""

import io
import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.names import name_array, typed_names
from coterie.io.objects.graphs import is_instance
from coterie.io.request import Request
from coterie.io.tables import points
from coterie.io.tables.columns import SAMPLE_ROWS, is_numeral, is_numeric
from coterie.io.tables.dialect import Row, column_cells, given_delimiter, shown
from coterie.phrases import counted, listed

_INDEX = re.compile(
    r"|unnamed: 0|id|index|row|sample|date(time)?|time(stamp)?|year|month|week|day", re.IGNORECASE
)
_GAPS = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "-", "."])


class Series(NamedTuple):
    names: np.ndarray  # of the columns
    values: np.ndarray  # float64, with NaN for a gap
    notes: tuple[str, ...] = ()


def as_series(data: Any) -> Series | Edges:
    """Check an array or a data frame, or read a file. A list of pairs comes as its edges."""
    if isinstance(data, Series | Edges):
        return data
    if isinstance(data, str | os.PathLike) or hasattr(data, "read"):
        return read_series(data)
    names, notes = None, tuple[str, ...]()
    if is_instance(data, "polars", "DataFrame") or is_instance(data, "pyarrow", "Table"):
        data = data.to_pandas()
    if is_instance(data, "pandas", "DataFrame"):
        if data.shape[1] == 3 and all(_holds_names(data.iloc[:, c].astype(str)) for c in (0, 1)):
            from coterie.io.objects.frames import from_frame

            return from_frame(data, Request(data.columns[2], *data.columns[:2]))
        data, notes = _numeric_columns(data)
        names = _distinct(name_array(data.columns.tolist()))
        data = data.to_numpy(np.float64, na_value=np.nan)
    try:
        given = np.ma.asarray(data.toarray() if hasattr(data, "toarray") else data)
        if given.dtype.kind in "cmM":
            raise TypeError(f"found {given.dtype}")
        values = np.ma.filled(given.astype(np.float64), np.nan)
    except (TypeError, ValueError) as error:
        raise CoterieError(f"series must be columns of real numbers ({error})") from None
    if values.ndim != 2 or not values.size:
        raise CoterieError(f"series need a column each, and rows, not shape {values.shape}")
    names = np.arange(values.shape[1]) if names is None else names
    if (bad := np.argwhere(np.isinf(values))).size:
        raise CoterieError(f"row {bad[0, 0]} of the series {names.item(bad[0, 1])!r} is infinite")
    return Series(names, values, notes)


def read_series(
    file: Any,
    *,
    header: bool | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> Series | Edges:
    """Read a text or Parquet table. Text, dates and a first column of row numbers are no series."""
    from coterie.io.files import find_format, opened, read_edges  # These load PyArrow.

    with opened(file, encoding) as source:
        if find_format(source) == "parquet":
            from coterie.io.tables.parquet import read_table

            return as_series(read_table(source))
        text = source.whole_text()
        delimiter = given_delimiter(delimiter) or points.table_delimiter(text)
        heading, rows = points.numeric_table(text, delimiter, header, "series")
        rows = [row for row in rows if len(row.cells) > 1 or not _is_text(row.cells)]  # footnotes
        titles = heading or [str(c) for c in range(max(len(row.cells) for row in rows))]
        columns = [column_cells(rows, column) for column in range(len(titles))]
        if len(columns) == 3 and all(map(_holds_names, columns[:2])):
            request = Request(3, 1, 2, bool(heading), delimiter=delimiter, decimal=decimal)
            return read_edges(io.StringIO(text), request)
        first = int(_is_index(heading, columns))
        used = [c for c in range(first, len(titles)) if not _is_text(columns[c])]
        notes = _left_out([title for title in np.delete(np.array(titles), used).tolist() if title])
        request = Request(delimiter=delimiter, decimal=decimal)
        values = _numbers(rows, [columns[c] for c in used], [titles[c] for c in used], request)
        names = [titles[c] if heading else str(place) for place, c in enumerate(used)]
        if first and len(rows) == len(names):  # In a matrix, the rows have the same names.
            if not heading:
                names = columns[0]
            elif sorted(columns[0]) == sorted(names):
                values = values[np.argsort(columns[0])[np.argsort(np.argsort(names))]]
        return Series(_distinct(typed_names(names)), values, notes)


def _numeric_columns(frame: Any) -> tuple[Any, tuple[str, ...]]:
    """The frame without its columns of text or dates, and a first one of row numbers."""
    used = []
    for place, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "iufb":
            used += [place] * bool(place or not _INDEX.fullmatch(str(name)))
        elif not _is_text(column.dropna().astype(str)):
            raise CoterieError(f"the series {name!r} is of type {column.dtype}: make it numbers")
    kept = set(used)
    others = [name for place, name in enumerate(frame.columns) if place not in kept]
    return frame.iloc[:, used], _left_out(others)


def _left_out(names: list[Any]) -> tuple[str, ...]:
    return (f"Not taken as series: {listed(names)}.",) if names else ()


def _is_text(cells: Iterable[str]) -> bool:
    """Whether there is something in these cells, and none is a number."""
    given = [cell for cell in cells if cell.lower() not in _GAPS]
    return bool(given) and not any(map(is_numeral, given))


def _holds_names(column: Iterable[str]) -> bool:
    """Whether a column holds what the ends of pairs do: text, or whole numbers that repeat."""
    cells = list(column)
    is_given = any(cell.lower() not in _GAPS for cell in cells)
    is_text = is_given and not is_numeric(cells[:SAMPLE_ROWS])
    return is_text or (all(map(str.isdecimal, cells)) and len(set(cells)) < len(cells))


def _is_index(heading: list[str], columns: list[list[str]]) -> bool:
    cells = columns[0]
    if heading and _INDEX.fullmatch(heading[0]):
        return True
    given = [cell for cell in cells if cell.lower() not in _GAPS]
    if given and not is_numeric(given[:SAMPLE_ROWS]):
        return True
    return all(map(str.isdecimal, cells)) and bool((np.diff(np.array(cells, float)) > 0).all())


def _distinct(names: np.ndarray) -> np.ndarray:
    seen = set[Any]()
    for name in names.tolist():
        if name in seen:
            raise CoterieError(f"two series are named {name!r}")
        seen.add(name)
    return names


def _numbers(
    rows: list[Row], columns: list[list[str]], titles: list[str], request: Request
) -> np.ndarray:
    from coterie.io.tables.decimals import finite_numbers

    if not columns:
        raise CoterieError(f"there are no series, only {counted(len(rows), 'row')} of names")
    texts = [cell for cells in columns for cell in cells]
    given = [at for at, cell in enumerate(texts) if cell.lower() not in _GAPS]

    def place(cell: int) -> str:
        column, row = divmod(given[cell], len(rows))
        return f"line {rows[row].line}, column {titles[column]}"

    cells = [texts[at] for at in given]
    numbers, bad = finite_numbers(cells, request, lambda cell: f"{place(cell)}: the value")
    if bad is not None:
        raise CoterieError(f"{place(bad)}: {shown(cells[bad])} is not a finite number")
    values = np.full(len(texts), np.nan)
    values[given] = numbers
    return values.reshape(len(columns), -1).T
