"""coterie scan"""

from typing import Annotated, Any

from typer import Context, Option

import coterie
from coterie.cli import options, pictures, results
from coterie.cli.console import tell, working

SCAN_OPTIONS = ("over", "values", "steps", "seed", "threads")


@options.sharing()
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
) -> None:
    """Try many values of p or of the resolution.

    Writes a row for each value as CSV to standard output or OUT, and the stable ranges with their
    evidence to standard error.
    """
    from coterie.io.output.destination import STANDARD, Output, check_destinations, write_outputs
    from coterie.io.output.results import write_json, write_table

    as_json, quiet = context.params["as_json"], context.params["quiet"]
    file = options.file_or_pipe(file, example)
    output, form = options.destination(context, table=True)
    pictures.check(plot)
    check_destinations([output, plot] if plot else [output], options.inputs(context, file))

    with working(quiet) as report:
        report("reading", 0.0)
        graph = options.read_graph(context, file)
        result = coterie.scan(graph, progress=report, **options.given(context, SCAN_OPTIONS))
        facts, columns = result.describe(), result.columns()

    outputs: list[Output] = [
        (
            output,
            lambda to: write_json(to, facts) if form == "json" else write_table(to, form, columns),
        )
    ]
    if plot:
        outputs += [(plot, lambda to: pictures.save(to, plot, coterie.plot.scan(result)))]
    if as_json and output != STANDARD:
        outputs += [(STANDARD, lambda to: write_json(to, facts))]
    write_outputs(*outputs)
    if not quiet:
        tell(result.summary())
        method = "p-clique" if result.over == "p" else "modularity"
        tell(f"\nFor the communities, run detect with --method {method} --{result.over} VALUE.")
