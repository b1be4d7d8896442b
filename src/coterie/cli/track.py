"""coterie track"""

from typing import Annotated

from typer import Context, Option

import coterie
from coterie.cli import methods, options
from coterie.cli.console import show_figures, tell, working

TRACK_OPTIONS = (
    *("time", "window", "time_format", "tz", "null", "seed", "threads"),
    *("source", "target", "weight", "header", "encoding", "sheet"),
)


def track(
    context: Context,
    file: options.File = None,
    output: options.TableOutput = None,
    events: Annotated[
        str | None, Option(metavar="OUT", help="Also write the births, deaths, merges and splits.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of times.  [default: time]")
    ] = None,
    window: Annotated[
        str | None, Option(metavar="SPAN", help="Such as 6h, 1D, 1W or 3M.  [default: 1D]")
    ] = None,
    time_format: Annotated[
        str | None, Option(metavar="FORMAT", help="Such as %d/%m/%Y, or a unit: s, ms, us or ns.")
    ] = None,
    tz: Annotated[
        str | None, Option(metavar="ZONE", help="Whose calendar to follow, such as Europe/Paris.")
    ] = None,
    null: methods.Null = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    source: options.Source = None,
    target: options.Target = None,
    weight: options.Weight = None,
    no_weight: options.NoWeight = False,
    header: options.Header = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Follow communities through a table of timed edges.

    Writes window,node,community as CSV to standard output or OUT, and a summary to standard error.
    """
    from coterie.io.destination import STANDARD, check_destinations, opened
    from coterie.io.output import TABLES, format_of, write_columns

    if file is None:
        file = options.pipe("name a table of edges with a column of times")
    output = STANDARD if output is None else output
    form = "json" if as_json and output == STANDARD else format_of(output, TABLES)
    events_form = "" if events is None else format_of(events, TABLES)
    if as_json and events == STANDARD:
        raise options.UsageError("--json and --events cannot both use standard output")
    check_destinations([output] if events is None else [output, events], [file])
    arguments = options.given(context, TRACK_OPTIONS)
    if no_weight:
        options.refuse(context, ["weight"], "--no-weight")
        arguments["weight"] = None

    with working(quiet) as progress:
        timeline = coterie.track(file, progress=progress, **arguments)

    with opened(output) as stream:
        write_columns(stream, form, timeline.columns())
        if events is not None:
            with opened(events) as table:
                write_columns(table, events_form, timeline.event_columns())
    if as_json and output != STANDARD:
        show_figures(timeline.describe(), as_json)
    if not quiet:
        tell(timeline.summary())
