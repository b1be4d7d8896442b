"""coterie track"""

from typing import Annotated

from typer import Context, Option

import coterie
from coterie.cli import methods, options
from coterie.cli.console import tell, working

TRACK_OPTIONS = ("time", "window", "time_format", "tz", "null", "seed", "threads")


@options.sharing(without=("format", "nodes", "directed", "layer", "largest_component"))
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
        str | None, Option(metavar="FORMAT", help="Such as %d/%m/%Y, excel, s, ms, us or ns.")
    ] = None,
    tz: Annotated[
        str | None, Option(metavar="ZONE", help="Whose calendar to follow, such as Europe/Paris.")
    ] = None,
    null: methods.Null = None,
) -> None:
    """Follow communities through a table of timed edges.

    Writes window,node,community as CSV to standard output or OUT, and a summary to standard error.
    """
    from coterie.io.output.destination import STANDARD, Output, check_destinations, write_outputs
    from coterie.io.output.results import TABLES, format_of, write_columns, write_json

    as_json, quiet = context.params["as_json"], context.params["quiet"]
    if file is None:
        file = options.pipe("name a table of edges with a column of times")
    output, form = options.destination(context, table=True)
    events_form = "" if events is None else format_of(events, TABLES)
    if as_json and events == STANDARD:
        raise options.UsageError("--json and --events cannot both use standard output")
    check_destinations([output] if events is None else [output, events], [file])
    arguments = options.given(context, TRACK_OPTIONS) | options.file_arguments(context)

    with working(quiet) as progress:
        timeline = coterie.track(file, progress=progress, **arguments)

    outputs: list[Output] = [(output, lambda to: write_columns(to, form, timeline.columns()))]
    if events is not None:
        outputs += [(events, lambda to: write_columns(to, events_form, timeline.event_columns()))]
    if as_json and output != STANDARD:
        outputs += [(STANDARD, lambda to: write_json(to, timeline.describe()))]
    write_outputs(*outputs)
    if not quiet:
        tell(timeline.summary())
