"""coterie detect"""

from typing import Annotated

from typer import Context, Option

import coterie
from coterie.cli import options
from coterie.cli.console import show_figures, tell, working

# Each method's function in `coterie`. Its signature says which of METHOD_OPTIONS apply to it.
METHODS = {
    "detect": "detect",
    "modularity": "maximize_modularity",
    "p-clique": "p_clique",
    "local-clique": "local_clique",
    "bisect": "bisect",
    "spectral": "spectral",
    "block-model": "block_model",
    "mixed-membership": "mixed_membership",
}
METHOD_OPTIONS = (
    *("null", "cut", "resolution", "p", "alpha", "k", "objective", "regularize", "search"),
    *("refine", "degree_corrected", "link", "inference", "chains", "draws", "seed", "threads"),
)
# For these, --cut is no argument of the method, but a level of its result.
WITH_HIERARCHY = {"detect"}
WITH_POSTERIOR = {"block-model", "mixed-membership"}


def detect(
    context: Context,
    file: options.File = None,
    example: options.Example = None,
    output: options.Output = None,
    method: Annotated[str, Option(metavar="NAME", help="One of the methods above.")] = "detect",
    null: Annotated[
        str | None, Option(metavar="NAME", help="What chance means: auto, degree or uniform.")
    ] = None,
    cut: Annotated[
        str | None,
        Option(
            metavar="K|NAME",
            help="Cut the hierarchy at K communities. For bisect: sweep (default) or zero.",
        ),
    ] = None,
    resolution: Annotated[
        float | None, Option(help="Higher gives smaller communities.  [default: 1]")
    ] = None,
    p: Annotated[
        float | None, Option("--p", help="The least density; with weights, the least mean weight.")
    ] = None,
    alpha: Annotated[
        float | None,
        Option(
            help="The share of nodes that chance may split off (default 0.025), "
            "or a Bayesian model's Dirichlet prior."
        ),
    ] = None,
    k: Annotated[
        int | None, Option("--k", "-k", help="The number of communities.  [default: estimated]")
    ] = None,
    objective: Annotated[
        str | None,
        Option(metavar="NAME", help="modularity (default), likelihood, ncut or ratio_cut."),
    ] = None,
    regularize: Annotated[
        bool | None,
        Option("--regularize/--no-regularize", help="Add the mean degree to D.  [default: auto]"),
    ] = None,
    search: Annotated[
        str | None, Option(metavar="NAME", help="multilevel (default) or spectral.")
    ] = None,
    refine: Annotated[
        bool | None, Option("--refine/--no-refine", help="Whether to refine.  [default: refine]")
    ] = None,
    degree_corrected: Annotated[
        bool | None,
        Option("--degree-corrected/--plain", help="The form of block model.  [default: auto]"),
    ] = None,
    link: Annotated[str | None, Option(metavar="NAME", help="scaled (default) or cosine.")] = None,
    inference: Annotated[
        str | None, Option(metavar="NAME", help="auto (default), mcmc or variational.")
    ] = None,
    chains: Annotated[int | None, Option(help="The number of Markov chains.")] = None,
    draws: Annotated[int | None, Option(help="The draws from each chain.")] = None,
    memberships: Annotated[
        str | None,
        Option(metavar="OUT", help="Also write each node's membership of each community."),
    ] = None,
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
    """Find the communities of a network.

    Writes node,community as CSV to standard output or OUT, and a summary to standard error.

    \b
    detect        the communities with the most evidence  [--null --cut]
    modularity    Leiden's objective  [--resolution --search --no-refine]
    p-clique      communities of density at least --p  [--search --no-refine]
    local-clique  a tree of splits that beat chance  [--alpha --null --no-refine]
    bisect        two sides  [--objective --cut --regularize --no-refine]
    spectral      k-way spectral clustering  [--k --regularize]

    \b
    With a probability for each node and community  [--k --alpha --chains --draws --memberships]:
    block-model       any pattern of links among groups  [--degree-corrected --plain]
    mixed-membership  overlapping communities  [--link --inference]
    """
    from coterie.io.destination import STANDARD, check_destinations, opened
    from coterie.io.output import TABLES, format_of, write_columns
    from coterie.saving import write_result

    method = options.choose(method, METHODS, "method")
    function = getattr(coterie, METHODS[method])
    level = _level(cut) if cut is not None and method in WITH_HIERARCHY else None
    names = [name for name in METHOD_OPTIONS if name != "cut" or level is None]
    arguments = options.arguments_for(function, context, names, f"--method {method}")
    if method not in WITH_POSTERIOR:
        options.refuse(context, ["memberships"], f"--method {method}")
    file = options.file_or_pipe(file, example)
    output = STANDARD if output is None else output
    form = "json" if as_json and output == STANDARD else format_of(output)
    table_form = "" if memberships is None else format_of(memberships, TABLES)
    if as_json and memberships == STANDARD:
        raise options.UsageError("--json and --memberships cannot both use standard output")
    check_destinations(
        [output] if memberships is None else [output, memberships], options.inputs(context, file)
    )

    with working(quiet) as report:
        report("reading", 0.0)
        graph = options.read_graph(context, file)
        result = function(graph, progress=report, **arguments)
        if level is not None:
            result = result.hierarchy.cut(level)
        facts = result.describe() if as_json and output != STANDARD else {}
        summary = "" if quiet else result.summary()

    with opened(output) as stream:
        write_result(stream, form, result)
        if memberships is not None:  # Within the block, so that a failure leaves both files whole.
            with opened(memberships) as table:
                write_columns(table, table_form, result.columns())
    if as_json and output != STANDARD:
        show_figures(facts, as_json)
    if summary:
        tell(summary)


def _level(cut: str) -> int:
    if not cut.isdecimal() or int(cut) < 1:
        raise options.UsageError(f"--cut takes a number of communities, not {cut!r}")
    return int(cut)
