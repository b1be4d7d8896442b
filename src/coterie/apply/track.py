"""Following communities through a table of timed edges."""

from functools import partial
from typing import Any

import numpy as np

from coterie.apply.lineage import Lineage
from coterie.apply.timeline import Timeline
from coterie.apply.windows import Window
from coterie.controls.limits import Limits
from coterie.errors import CoterieError
from coterie.geometry.choice import NULLS
from coterie.graph.graph import Graph
from coterie.graph.inputs import edges_of
from coterie.io.edges import AUTO, Edges
from coterie.io.request import Request
from coterie.io.tables.times import Clock
from coterie.methods.detect import communities
from coterie.methods.finding import detection
from coterie.runtime.context import running
from coterie.runtime.options import check_choice, check_whole
from coterie.runtime.progress import Report, reporting
from coterie.runtime.threads import thread_limit


def track(
    events: Any,
    *,
    time: Any = "time",
    window: Any = "1D",
    time_format: str | None = None,
    tz: Any = None,
    weight: Any = AUTO,
    source: Any = None,
    target: Any = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    two_mode: bool | None = None,
    null: str = "auto",
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Timeline:
    """Find the communities of each window of time, with ids that last from one to the next.

    Each window is searched on its own edges alone, so its evidence means what `detect`'s does.
    It costs a sort of the rows and one `detect` for each window, and keeps every window's graph.

    Parameters
    ----------
    events
        A data frame, or a table in text, a workbook or Parquet, with a row for each contact.
    time
        The column of times: datetimes, dates as text, or Unix seconds.
    window
        Such as ``"6h"``, ``"1D"``, ``"1W"`` or ``"3M"``. Days start at midnight, weeks on Monday
        and months on the 1st. Windows without edges are left out.
    time_format
        For times that could be read in two ways: a pattern such as ``"%d/%m/%Y"``, or the unit of
        Unix times: ``"s"``, ``"ms"``, ``"us"`` or ``"ns"``. ``"excel"`` reads a
        spreadsheet's day numbers.
    tz
        The zone whose calendar to follow. By default it is the times' own, or else UTC.
    weight, source, target, header, encoding, sheet, delimiter, decimal
        As in `read`. Without weights a pair counts once in a window, unless ``weight="count"``.
    two_mode
        Two-mode edges are tracked as a plain graph, so their sides may share no id. ``False`` says
        that an id in both columns is one node.
    null, seed, threads, progress
        As in `detect`.

    Returns
    -------
    Timeline
        Each window's communities, and their births, deaths, merges and splits.

    Examples
    --------
    >>> import networkx as nx, pandas as pd
    >>> edges = nx.to_pandas_edgelist(nx.ring_of_cliques(6, 5))
    >>> track(pd.concat([edges.assign(time="2024-03-01"), edges.assign(time="2024-03-04")]))
    <Timeline: 6 communities over 2 windows>
    """
    check_choice("null", null, NULLS)
    seed, span = check_whole("seed", seed), Window.of(window)
    if time in (None, AUTO):
        raise CoterieError("time must name the column of times")
    clock = Clock(time_format, tz, span.seconds)
    request = Request(
        weight,
        source,
        target,
        header,
        sheet,
        delimiter,
        decimal,
        two_mode,
        time=time,
        clock=clock.read,
    )
    with reporting(progress) as report:
        report("reading", 0.0)
        with thread_limit(threads):
            edges = edges_of(events, request, encoding)
        if (times := edges.times) is None:
            raise CoterieError("track takes a data frame or a file with a table of timed edges")
        if edges.sides is not None and len(set(edges.nodes.tolist())) < len(edges.nodes):
            raise CoterieError(
                "track does not take a two-mode graph whose sides share ids: give them prefixes "
                "or, if the columns hold one kind of node, pass two_mode=False (--one-mode)"
            )
        starts, windows = span.divide(times)
        lineage, partitions = Lineage(edges.nodes.size), []
        for rows in windows:
            present, graph = _graph_of(edges, rows)
            with running("tracking", seed, threads, False) as context:
                found = communities(graph, null, limits := Limits.of(graph), context)
            result = partial(
                detection, graph, found._replace(threads=threads), {"null": null}, limits, seed
            )
            claims = lineage.claims(present, result().codes)
            partitions.append(result(claims, lineage.next_id))
            lineage.record(present, partitions[-1])
            report("tracking communities", len(partitions) / len(windows))
    notes = [note for note in edges.notes if not note.startswith("Read as two-mode")]
    if times.tz is not None:
        notes.append(f"Windows follow the clock of {times.tz}; tz= (--tz) sets another zone.")
    return Timeline(starts, partitions, lineage.events(), notes)


def _graph_of(edges: Edges, rows: np.ndarray) -> tuple[np.ndarray, Graph]:
    """The nodes that these rows name, as positions among all, and their graph."""
    present, ends = np.unique([edges.source[rows], edges.target[rows]], return_inverse=True)
    source, target = ends.reshape(2, -1)
    weights = None if edges.weights is None else edges.weights[rows]
    part = Edges(edges.nodes[present], source, target, weights, count_rows=edges.count_rows)
    return present, Graph(part)
