"""coterie detect"""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

import coterie
from coterie import examples
from coterie.cli import options
from coterie.cli.console import show_figures, tell, working

if TYPE_CHECKING:
    from coterie.graph import Graph

# Each method's function in `coterie`. Its signature says which of METHOD_OPTIONS apply to it.
METHODS = {"detect": "detect", "modularity": "maximize_modularity"}
METHOD_OPTIONS = ("resolution", "null", "seed", "threads")
WITH_HIERARCHY = {"detect"}


def detect(
    context: Context,
    file: Annotated[
        str | None, Argument(metavar="FILE", help="An edge list, or - for standard input.")
    ] = None,
    example: Annotated[
        str | None, Option(metavar="NAME", help=f"In place of FILE: {', '.join(examples.NAMES)}.")
    ] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="OUT", help="Write to a .csv, .tsv or .json file."),
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(METHODS)}.")] = "detect",
    cut: Annotated[
        int | None, Option(metavar="K", min=1, help="Cut the hierarchy at K communities.")
    ] = None,
    null: Annotated[
        str | None, Option(metavar="NAME", help="For detect: auto, degree or uniform.")
    ] = None,
    resolution: Annotated[
        float | None, Option(help="For modularity: higher gives smaller communities.  [default: 1]")
    ] = None,
    seed: options.Seed = None,
    threads: Annotated[int | None, Option(help="The most threads to use.  [default: all]")] = None,
    source: options.Source = None,
    target: options.Target = None,
    weight: options.Weight = None,
    no_weight: options.NoWeight = False,
    header: options.Header = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Find the communities of a network.

    Writes node,community as CSV to standard output or OUT, and a summary to standard error.
    """
    from coterie.io.destination import STANDARD, check_destinations, opened
    from coterie.io.output import format_of, write_labels

    method = options.choose(method, METHODS, "method")
    function = getattr(coterie, METHODS[method])
    arguments = options.arguments_for(function, context, METHOD_OPTIONS, f"--method {method}")
    if method not in WITH_HIERARCHY:
        options.refuse(context, ["cut"], f"--method {method}")
    if file is not None and example is not None:
        raise options.UsageError("give a FILE or --example, not both")
    if file is None and example is None and (sys.stdin is None or sys.stdin.isatty()):
        raise options.UsageError("name an edge list, or try --example les-miserables")
    file = STANDARD if file is None else file
    output = STANDARD if output is None else output
    form = "json" if as_json and output == STANDARD else format_of(output)
    check_destinations([output], [file])

    with working(quiet) as report:
        report("reading", 0.0)
        graph = options.read_graph(context, file) if example is None else _load(context, example)
        result = function(graph, progress=report, **arguments)
        if cut is not None:
            result = result.hierarchy.cut(cut)
        facts = result.describe() if as_json or form == "json" else {}
        summary = "" if quiet else result.summary()

    with opened(output) as stream:
        write_labels(stream, form, result.nodes, result.labels, facts)
    if as_json and output != STANDARD:
        show_figures(facts, as_json)
    if summary:
        tell(summary)


def _load(context: Context, example: str) -> "Graph":
    options.refuse(context, options.FILE_OPTIONS, "--example")
    name = options.choose(example, examples.NAMES, "example")
    return examples.load(name, weighted=not context.params["no_weight"])
