"""coterie correlations"""

from typing import Annotated

from typer import Argument, Context, Option

import coterie
from coterie.cli import options, results
from coterie.cli.console import working


def correlations(
    context: Context,
    file: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="A table with a column for each series, their matrix, or - for standard input.",
        ),
    ],
    output: options.Output = None,
    k: Annotated[
        int | None, Option("--k", "-k", help="The number of groups.  [default: as found]")
    ] = None,
    n_samples: Annotated[
        int | None, Option(help="How many samples a matrix was computed from, if known.")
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
    """Group series that move together, beyond their common mode and noise.

    Writes node,community as CSV to standard output or OUT, and a summary to standard error.
    """
    from coterie.io.tables.series import read_series

    outputs = results.Outputs(context, [file])
    with working(quiet) as report:
        report("reading", 0.0)
        layout = options.given(context, options.TEXT_OPTIONS)
        arguments = options.given(context, ("n_samples", "k", "seed", "threads"))
        result = coterie.cluster_correlations(
            read_series(file, **layout), progress=report, **arguments
        )
        outputs.prepare(result)
    outputs.write(result)
