"""coterie detect"""

from typer import Context

import coterie
from coterie.cli import cluster, methods, options, results
from coterie.cli.console import working
from coterie.cli.methods import LABEL_OPTIONS, METHOD_OPTIONS, METHODS


@options.sharing()
def detect(
    context: Context,
    file: options.File = None,
    example: options.Example = None,
    output: options.Output = None,
    method: methods.Method = "detect",
    null: methods.Null = None,
    cut: methods.Cut = None,
    resolution: methods.Resolution = None,
    p: methods.P = None,
    alpha: methods.Alpha = None,
    k: methods.K = None,
    min_size: methods.MinSize = None,
    max_size: methods.MaxSize = None,
    initial: methods.Initial = None,
    fixed: methods.Fixed = None,
    objective: methods.Objective = None,
    regularize: methods.Regularize = None,
    search: methods.Search = None,
    refine: methods.Refine = None,
    degree_corrected: methods.DegreeCorrected = None,
    link: methods.Link = None,
    inference: methods.Inference = None,
    chains: methods.Chains = None,
    draws: methods.Draws = None,
    memberships: methods.Memberships = None,
    confidence: results.Confidence = False,
    levels: results.Levels = False,
    report: results.Report = None,
    plot: results.Plot = None,
    scheduler: cluster.Scheduler = None,
    workers: cluster.Workers = None,
) -> None:
    """Find the communities of a network.

    Writes node,community as CSV to standard output or OUT, and a summary to standard error.

    \b
    detect        the communities with the most evidence  [--null --cut --k --min-size --max-size
                  --initial --fixed --confidence --levels]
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
    method = options.choose(method, METHODS, "method")
    function = getattr(coterie, METHODS[method])
    level = _level(cut) if cut is not None and method in methods.WITH_HIERARCHY else None
    names = [name for name in METHOD_OPTIONS if name != "cut" or level is None]
    arguments = options.arguments_for(function, context, names, f"--method {method}")
    if level is not None:
        options.refuse(context, ["k", "min_size", "max_size", "fixed"], "--cut")
    if level is not None or method != "detect":
        asked = [name for name in ("confidence", "levels") if context.params[name]]
        options.refuse(context, asked, "--cut" if method == "detect" else f"--method {method}")
    if method not in methods.WITH_POSTERIOR:
        options.refuse(context, ["memberships"], f"--method {method}")
    file = options.file_or_pipe(file, example)
    label_files = options.given(context, LABEL_OPTIONS)
    options.check_one_pipe(
        None if example else file, context.params["nodes"], *label_files.values()
    )
    outputs = results.Outputs(context, [*options.inputs(context, file), *label_files.values()])

    with working(context.params["quiet"]) as progress, cluster.reading(context, file) as read_graph:
        progress("reading", 0.0)
        graph = read_graph()
        outputs.admit(graph)
        for name, path in label_files.items():
            arguments[name] = coterie.load(path, graph=graph, encoding=context.params["encoding"])
        result = function(graph, progress=progress, **arguments)
        if level is not None:
            result = result.hierarchy.cut(level)
        outputs.prepare(result)
    outputs.write(result)


def _level(cut: str) -> int:
    if not cut.isdecimal() or int(cut) < 1:
        raise options.UsageError(f"--cut takes a number of communities, not {cut!r}")
    return int(cut)
