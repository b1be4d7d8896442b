"""Edge tables with a time on each row. The usual readers take the edges, and this the times."""

import csv
import io
import os
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate, chain
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from coterie.errors import CoterieError
from coterie.io import text
from coterie.io.columns import SAMPLE_ROWS, Request, choose_columns
from coterie.io.dialect import find_delimiter
from coterie.io.edges import AUTO, COUNT, Edges
from coterie.io.files import find_format, opened
from coterie.io.frames import from_frame
from coterie.io.layout import find_layout
from coterie.io.objects import is_instance
from coterie.io.times import Clock


class Events(NamedTuple):
    edges: Edges
    times: pd.DatetimeIndex  # one for each row of `edges`


def read_events(
    data: Any, time: Any, clock: Clock, request: Request, encoding: str | None = None
) -> Events:
    """Read a data frame, or a table in text, a workbook or Parquet."""
    if time in (None, AUTO):
        raise CoterieError("time must name the column of times")
    if not (isinstance(data, str | os.PathLike) or hasattr(type(data), "read")):
        return _from_frame(data, time, clock, request)
    with opened(data, encoding, folders=True) as source:
        format = find_format(source)
        if format == "xlsx":
            return _from_workbook(source, time, clock, request)
        if request.sheet is not None:
            raise CoterieError("sheet= (--sheet) applies to xlsx files only")
        if format == "parquet":
            from coterie.io.parquet import read_table

            return _from_frame(read_table(source), time, clock, request, first_row=1)
        if format != "text":
            raise CoterieError(f"times are read from tables, not from {format}: save it as CSV")
        source.text.reconfigure(errors="surrogateescape")
        return _from_text(list(text._blocks(source.text)), time, clock, request)


@contextmanager
def _as_the_third_column() -> Iterator[None]:
    """The readers find the times where they would the weights, and their errors must not say so."""
    try:
        yield
    except CoterieError as error:
        message = str(error).replace("for the weight;", "for the time= (--time);")
        message = message.replace("source, target and weight must", "source, target and time must")
        message = message.replace("no weight; weight=None (--no-weight) ignores weights", "no time")
        raise CoterieError(message) from None


def _from_frame(
    frame: Any, time: Any, clock: Clock, request: Request, first_row: int = 0
) -> Events:
    if is_instance(frame, "polars", "DataFrame", "LazyFrame"):
        frame = frame.lazy().collect().to_arrow()
    if is_instance(frame, "pyarrow", "Table", "RecordBatch"):
        frame = frame.to_pandas(ignore_metadata=True)
        frame.index += first_row
    if not isinstance(frame, pd.DataFrame):
        raise CoterieError(
            f"track takes a data frame or a file of timed edges, not a {type(frame).__name__}"
        )
    if time in frame.index.names and time not in frame.columns:
        frame = frame.reset_index()
    names = frame.columns.tolist()
    sample = [list(map(str, column.iloc[:SAMPLE_ROWS])) for _, column in frame.items()]
    with _as_the_third_column():
        source, target, at = choose_columns(names, sample, request._replace(weight=time)).used
    request = request._replace(source=names[source], target=names[target])
    if request.weight not in (AUTO, None, COUNT):  # It may be a number, which the next line shifts.
        request = request._replace(weight=names[choose_columns(names, sample, request).used[2]])
    rest = frame.iloc[:, [column for column in range(len(names)) if column != at]]
    edges = from_frame(rest, request)
    return Events(edges, clock.read(frame.iloc[:, at], lambda row: f"row {frame.index[row]}"))


def _from_workbook(source: Any, time: Any, clock: Clock, request: Request) -> Events:
    from coterie.io import spreadsheet

    sheet = spreadsheet._edge_sheet(spreadsheet.read_sheets(source), request.sheet)
    table, last = io.StringIO(), 0
    writer = csv.writer(table, lineterminator="\n")
    for row in sheet.rows():
        table.write("\n" * (row.line - last - 1))  # so that a line's number is its row's
        writer.writerow(row.cells)
        last = row.line
    table.seek(0)
    with spreadsheet.naming(sheet):
        events = _from_text(list(text._blocks(table)), time, clock, request, ",")
        if events.edges.nodes.dtype == object:
            spreadsheet._refuse_damaged_names(sheet, set(events.edges.nodes))
    return events


def _from_text(
    blocks: list[text.Block], time: Any, clock: Clock, request: Request, delimiter: str = ""
) -> Events:
    head = blocks[0] if blocks else text.Block("", range(0))
    delimiter = delimiter or find_delimiter(head.text)
    with _as_the_third_column():
        layout = find_layout(head.text, request._replace(weight=time), delimiter)
        if layout is None:
            raise CoterieError("there are no edges: the input is empty, or holds only comments")
        skipped = layout.first_line - 1
        body = text.Block("".join(head.text.split("\n", skipped)[skipped:]), head.lines[skipped:])
        parts = text._parse_all(chain([body], blocks[1:]), layout)
    cells = pa.chunked_array([part.columns[2] for part in parts], pa.string())
    times = clock.read(cells.to_pandas(), _placer([part.lines for part in parts]))

    named = layout.header is not None and len(layout.header) == layout.width
    labels: Any = layout.header if named else range(1, layout.width + 1)
    source, target, at = (labels[column] for column in layout.columns.used)
    weight = None if request.weight == AUTO and layout.header is None else request.weight
    request = Request(weight, source, target, layout.header is not None)
    edges = text.read_text(io.StringIO("".join(b.text for b in blocks)), request, delimiter)
    if len(edges.source) != len(times):
        raise CoterieError("some rows could be comments or edges: remove the comments")
    at = at if named or str(time).isdecimal() else time  # as a header in a comment names it
    notes = [note for note in edges.notes if note != f"Ignored column {at!r}."]
    notes = [note.replace(f"{at!r}, ", "").replace(f", {at!r}", "") for note in notes]
    return Events(edges._replace(notes=tuple(notes)), times)


def _placer(lines: list[Any]) -> Callable[[int], str]:
    starts = list(accumulate(map(len, lines), initial=0))

    def place(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return f"line {lines[part][row - starts[part]]}"

    return place
