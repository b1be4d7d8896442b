"""coterie scan"""

from typing import Annotated, Any

from typer import Context, Option

import coterie
from coterie.cli import options, pictures, results
from coterie.cli.console import show_figures, tell, working

SCAN_OPTIONS = ("over", "values", "steps", "seed", "threads")


def scan(
    context: Context,
    file: options.File = None,
    example: options.Example = None,
    output: options.TableOutput = None,
    over: Annotated[
        str | None,
        Option(metavar="NAME", help="p, of p-clique, or resolution, of modularity.  [default: p]"),
    ] = None,
    values: Annotated[
        Any, Option(parser=options.numbers, metavar="X,X,...", help="The values to try.")
    ] = None,
    steps: Annotated[
        int | None, Option(help="How many to try, if --values is not given.  [default: 24]")
    ] = None,
    plot: results.Plot = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    source: options.Source = None,
    target: options.Target = None,
    weight: options.Weight = None,
    no_weight: options.NoWeight = False,
    header: options.Header = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    sheet: options.Sheet = None,
    nodes: options.Nodes = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Try many values of p or of the resolution.

    Writes a row for each value as CSV to standard output or OUT, and the stable ranges with their
    evidence to standard error.
    """
    from coterie.io.destination import STANDARD, check_destinations, opened
    from coterie.io.output import TABLES, format_of, write_json, write_table

    file = options.file_or_pipe(file, example)
    output = STANDARD if output is None else output
    form = "json" if as_json and output == STANDARD else format_of(output, TABLES)
    pictures.check(plot)
    check_destinations([output, plot] if plot else [output], options.inputs(context, file))

    with working(quiet) as report:
        report("reading", 0.0)
        graph = options.read_graph(context, file)
        result = coterie.scan(graph, progress=report, **options.given(context, SCAN_OPTIONS))
        facts, columns = result.describe(), result.columns()

    with opened(output) as stream:
        if form == "json":
            write_json(stream, facts)
        else:
            write_table(stream, form, columns)
        if plot:
            pictures.save(plot, coterie.plot.scan(result))
    if as_json and output != STANDARD:
        show_figures(facts, as_json)
    if not quiet:
        tell(result.summary())
        method = "p-clique" if result.over == "p" else "modularity"
        tell(f"\nFor the communities, run detect with --method {method} --{result.over} VALUE.")
