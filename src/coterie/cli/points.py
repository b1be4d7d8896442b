"""coterie points"""

from typing import Annotated

from typer import Argument, Context, Option

import coterie
from coterie.cli import options, results
from coterie.cli.console import working


def points(
    context: Context,
    file: Annotated[
        str, Argument(metavar="FILE", help="A table of coordinates, or - for standard input.")
    ],
    output: options.Output = None,
    k: Annotated[
        int | None, Option("--k", "-k", help="The number of clusters.  [default: estimated]")
    ] = None,
    neighbors: Annotated[
        int | None,
        Option(help="How many of its nearest a point is linked to.  [default: up to 15]"),
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B", help="The coordinates: names, or numbers from 1.")
    ] = None,
    name: Annotated[
        str | None, Option("--id", metavar="COLUMN", help="The column that names the points.")
    ] = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Cluster the rows of a table of coordinates.

    Writes node,community as CSV to standard output or OUT, and a summary to standard error.
    Without a column of names, the points are numbered from 0.
    """
    from coterie.io.tables.points import read_points

    outputs = results.Outputs(context, [file])

    with working(quiet) as report:
        report("reading", 0.0)
        chosen = None if columns is None else columns.split(",")
        layout = options.given(context, options.TEXT_OPTIONS)
        table = read_points(file, columns=chosen, name=name, **layout)
        arguments = options.given(context, ("k", "neighbors", "seed", "threads"))
        result = coterie.cluster_points(table, progress=report, **arguments)
        outputs.prepare(result)
    outputs.write(result)
