"""Points from an array, a data frame or a text table."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.names import name_array, typed_names
from coterie.io.objects.graphs import is_instance
from coterie.io.request import Request
from coterie.io.tables.columns import SAMPLE_ROWS, counts_up, find_column, is_numeral, is_numeric
from coterie.io.tables.dialect import (
    MAX_TITLE_ROWS,
    Row,
    column_cells,
    find_delimiter,
    given_delimiter,
    shown,
)
from coterie.io.tables.headings import is_total
from coterie.io.tables.node_rows import text_rows
from coterie.phrases import counted, listed

_NAME = re.compile(r"(|unnamed: 0|id|.*[\W_]id|node|name|point|index|row|sample)", re.IGNORECASE)
_LABEL = re.compile(r"label|class|cluster|community|group|target|truth", re.IGNORECASE)


class Points(NamedTuple):
    names: np.ndarray
    coordinates: np.ndarray  # float64, finite, a row for each point
    notes: tuple[str, ...] = ()


def as_points(data: Any) -> Points:
    """Check an array or a data frame, all of whose columns are coordinates, or read a file."""
    if isinstance(data, Points):
        return data
    if isinstance(data, str | os.PathLike) or hasattr(data, "read"):
        return read_points(data)
    try:
        given = np.asarray(data.toarray() if hasattr(data, "toarray") else data)
        if given.dtype.kind in "cmM":
            raise TypeError(f"found {given.dtype}")
        coordinates = given.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise CoterieError(f"points must be rows of real numbers, all as long ({error})") from None
    coordinates = coordinates[:, None] if coordinates.ndim == 1 else coordinates
    if coordinates.ndim != 2 or not coordinates.size:
        raise CoterieError(f"points need a row each, and a column or more, not shape {given.shape}")
    if (bad := np.argwhere(~np.isfinite(coordinates))).size:
        row, column = bad[0]
        raise CoterieError(
            f"row {row}, column {column} of the points is {coordinates[row, column]}"
        )
    is_named = is_instance(data, "pandas", "DataFrame", "Series") and data.index.is_unique
    names = name_array(data.index.tolist()) if is_named else np.arange(len(coordinates))
    return Points(names, coordinates)


def read_points(
    file: Any,
    *,
    columns: Sequence[str] | None = None,
    name: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> Points:
    """Read a text table with a row for each point. A column goes by its name or number from 1.

    By default the coordinates are the numeric columns that are not headed as names or labels.
    """
    from coterie.io.files import opened  # Points in memory need no PyArrow.

    with opened(file, encoding) as source:
        text = source.whole_text()
        delimiter = given_delimiter(delimiter) or table_delimiter(text)
        heading, rows = numeric_table(text, delimiter, header, "points")
        named, used = _choose(heading, rows, columns, name)
        titles = heading or [str(column + 1) for column in range(max(used) + 1)]
        notes = [
            f"Coordinates: {counted(len(used), 'column')}, {listed([titles[c] for c in used])}."
        ]
        if unused := [title for c, title in enumerate(titles) if c not in (*used, named)]:
            notes.append(f"Not used: {listed(unused)}.")
        coordinates = _numbers(rows, used, titles, Request(delimiter=delimiter, decimal=decimal))
        names = np.arange(len(rows)) if named is None else typed_names(_names(rows, named))
    return Points(names, coordinates, tuple(notes))


def table_delimiter(text: str) -> str:
    """Two numbers with decimal commas and a blank between them are not three numbers."""
    lines = text.split("\n", 200)[:200]
    if sum(bool(re.search(r"\d,\d+ +[-+]?\d+,\d", line)) for line in lines) * 2 > len(lines):
        return " "
    return find_delimiter(text)


def numeric_table(
    text: str, delimiter: str, header: bool | None, what: str
) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows of numbers."""
    every = list(text_rows(text, delimiter))
    plain = [row for row in islice(every, SAMPLE_ROWS) if not row.is_marked]
    if not plain:
        raise CoterieError(f"there are no {what}: the input is empty, or holds only comments")
    widths = Counter(len(row.cells) for row in plain)
    width = max(widths, key=lambda width: (widths[width], width))
    # A marked row is a point only if it looks like one, with a name such as #12.
    rows = [
        row
        for row in every
        if not row.is_marked or (len(row.cells) == width > 1 and is_numeral(row.cells[-1]))
    ]
    numeric = [c for c in range(width) if is_numeric(column_cells(plain[len(plain) // 2 :], c))]

    def has_numbers(row: Row) -> bool:
        return any(is_numeral(cell) for c, cell in enumerate(row.cells) if c in numeric)

    start = next((at for at, row in enumerate(rows[:MAX_TITLE_ROWS]) if has_numbers(row)), None)
    if start is None:
        raise CoterieError(
            f"line {rows[0].line}: no column from here on holds plain numbers, as -1.5"
        )
    first = rows[start].cells
    numbered = first[first[0] == "" :]  # as pandas heads the columns of an array
    is_numbered = len(numbered) > 1 and numbered == [str(c) for c in range(len(numbered))]
    if header is None and not start and is_numbered and first[0]:
        below = [cell for row in rows[1:SAMPLE_ROWS] for cell in row.cells]
        if all(cell.lstrip("-").isdecimal() for cell in below):
            is_numbered = False
        else:
            raise CoterieError(
                f"line {rows[0].line}: {shown(delimiter.join(first))} could be column names or "
                "numbers. Say which with --header or --no-header"
            )
    is_mixed = not all(is_numeral(cell) for c, cell in enumerate(first) if c in numeric)
    is_mixed = is_mixed and bool(_NAME.fullmatch(first[0])) and bool(first[0])
    if not start and (header or (header is None and (is_numbered or is_mixed))):
        start = 1
    if header is False or not start:
        heading, body = [], rows
    else:
        heading, body = rows[start - 1].cells, rows[start:]
        if len(heading) == width - 1:  # R leaves its row names without a heading.
            heading = ["", *heading]
        elif len(heading) < width:  # a title
            heading = []
    body = [row for row in body if row.cells != heading]
    if not body:
        raise CoterieError(f"there are no {what} below the header")
    if is_total(last := body[-1].cells[0]):
        raise CoterieError(
            f"line {body[-1].line}: {shown(last)} looks like a summary of the rows above. "
            "Remove the line, or rename it if it is data"
        )
    most = max(width, len(heading))
    for row in body:
        if len(row.cells) > most:
            raise CoterieError(
                f"line {row.line}: {counted(len(row.cells), 'cell')}, but the table has {most} "
                "columns. A cell that holds the delimiter needs quotes"
            )
    return heading, body


def _choose(
    heading: list[str], rows: list[Row], columns: Sequence[str] | None, name: str | None
) -> tuple[int | None, list[int]]:
    """The column of names, if any, and those of the coordinates."""
    titles = heading or [""] * max(len(row.cells) for row in rows)
    every = range(len(titles))
    numeric = [c for c in every if is_numeric(column_cells(rows[:SAMPLE_ROWS], c))]
    ids = [c for c in every if heading and _NAME.fullmatch(titles[c])]
    if len(numeric) > 1 and len(rows) > 2 and counts_up(column_cells(rows, 0)):
        if not heading and columns is None and name is None:
            raise CoterieError(
                "the first column counts the rows, so it could be names or a coordinate. "
                "Say which with --id 1 or --columns"
            )
        if titles[0].casefold() not in ("x", "t", "time"):
            ids.append(0)
    named = None if name is None else find_column(name, heading, len(titles), "names")
    if columns is not None:
        used = [find_column(column, heading, len(titles), "coordinates") for column in columns]
    else:
        used = [c for c in numeric if c not in (*ids, named) and not _LABEL.fullmatch(titles[c])]
    if not used:
        raise CoterieError("no column holds coordinates: name them with --columns")
    if named is None:
        texts = [c for c in every if c not in numeric]
        fits = (c for c in chain(ids, texts) if c not in used)
        named = next((c for c in fits if len(set(column_cells(rows, c)) - {""}) == len(rows)), None)
    return named, used


def _names(rows: list[Row], column: int) -> list[str]:
    lines: dict[str, int] = {}
    for row, name in zip(rows, column_cells(rows, column), strict=True):
        if not name or lines.setdefault(name, row.line) != row.line:
            fault = f"the name {shown(name)} is on line {lines[name]} too" if name else "no name"
            raise CoterieError(f"line {row.line}: {fault}")
    return list(lines)


def _numbers(rows: list[Row], used: list[int], titles: list[str], request: Request) -> np.ndarray:
    from coterie.io.tables.decimals import finite_numbers

    texts = list(chain.from_iterable(column_cells(rows, column) for column in used))

    def place(cell: int) -> str:
        return f"line {rows[cell % len(rows)].line}, column {titles[used[cell // len(rows)]]}"

    numbers, bad = finite_numbers(texts, request, lambda cell: f"{place(cell)}: the coordinate")
    if bad is None:
        return np.ascontiguousarray(numbers.reshape(len(used), -1).T)
    fault = f"{shown(texts[bad])} is not a finite number" if texts[bad] else "a value is missing"
    raise CoterieError(f"{place(bad)}: {fault}; --columns chooses the coordinates")
