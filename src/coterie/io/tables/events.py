"""Edge tables with a time on each row. The usual readers take the edges, and this the times."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, NamedTuple

import pandas as pd

from coterie.errors import CoterieError
from coterie.io.edges import AUTO, COUNT, Edges
from coterie.io.files import find_format, opened
from coterie.io.objects.frames import from_frame
from coterie.io.objects.graphs import is_instance
from coterie.io.tables.columns import SAMPLE_ROWS, Request, choose_columns
from coterie.io.tables.layout import Layout, find_layout
from coterie.io.tables.text import read_table
from coterie.io.tables.times import Clock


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
            from coterie.io.tables import parquet

            return _from_frame(parquet.read_table(source), time, clock, request, first_row=1)
        if format != "text":
            raise CoterieError(f"times are read from tables, not from {format}: save it as CSV")
        source.text.reconfigure(errors="surrogateescape")
        return _from_text(source.text, time, clock, request)


@contextmanager
def _as_the_third_column() -> Iterator[None]:
    """The readers find the times where they would the weights, and their errors must not say so."""
    try:
        yield
    except CoterieError as error:
        message = str(error).replace("for the weight;", "for the time= (--time);")
        message = message.replace("source, target and weight must", "source, target and time must")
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
    from coterie.io.tables import spreadsheet

    sheet = spreadsheet.edge_sheet(spreadsheet.read_sheets(source), request.sheet)
    with spreadsheet.naming(sheet):
        with spreadsheet.as_csv(sheet) as stream:
            events = _from_text(stream, time, clock, request, ",")
        spreadsheet.refuse_damaged_names(sheet, events.edges.nodes)
    return events


def _from_text(
    stream: IO[str], time: Any, clock: Clock, request: Request, delimiter: str | None = None
) -> Events:
    edges, cells, place = read_table(stream, request, delimiter, partial(_timed_layout, time))
    if cells is None:
        raise CoterieError("a matrix has no times: track takes a table of timed edges")
    return Events(edges, clock.read(cells.to_pandas(), place))


def _timed_layout(time: Any, head: str, request: Request, delimiter: str) -> Layout | None:
    """Find the nodes and the times, and then the weights among the other columns."""
    with _as_the_third_column():
        timed = find_layout(head, request._replace(weight=time), delimiter)
    if timed is None:
        return None
    named = timed.header is not None and len(timed.header) == timed.width
    labels: Any = timed.header if named else range(1, timed.width + 1)
    source, target, at = (labels[column] for column in timed.columns.used)
    weight = None if request.weight == AUTO and timed.header is None else request.weight
    layout = find_layout(head, Request(weight, source, target, timed.header is not None), delimiter)
    assert layout is not None
    at = at if named or str(time).isdecimal() else time  # as a header in a comment names it
    notes = [note for note in layout.columns.notes if note != f"Ignored column {at!r}."]
    notes = [note.replace(f"{at!r}, ", "").replace(f", {at!r}", "") for note in notes]
    columns = layout.columns._replace(time=timed.columns.weight, notes=tuple(notes))
    return timed._replace(columns=columns, first_row_in_doubt=False)
