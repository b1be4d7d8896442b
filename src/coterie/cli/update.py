"""coterie update"""

from functools import partial
from typing import Annotated

from typer import Argument, Context

import coterie
from coterie.cli import options, results
from coterie.cli.console import working


@options.sharing()
def update(
    context: Context,
    previous: Annotated[str, Argument(metavar="PREVIOUS", help="An earlier result.")],
    file: options.File = None,
    output: options.Output = None,
    confidence: results.Confidence = False,
    levels: results.Levels = False,
    report: results.Report = None,
    plot: results.Plot = None,
) -> None:
    """Bring a result up to date with a changed network, and keep its community ids.

    FILE is the whole network as it is now. OUT may be PREVIOUS. Any format but CSV and TSV also
    keeps the size limits, the background, the ids that were retired and the kind of network.
    """
    from coterie.apply.same_kind import read_like
    from coterie.io.output.destination import check_destinations
    from coterie.results.saving import named_like

    if file is None:
        file = options.pipe("name the earlier result, and then the network as it is now")
    options.check_one_pipe(previous, file, context.params["nodes"])
    outputs = results.Outputs(context, options.inputs(context, file))
    check_destinations(options.given(context, ["report", "plot"]).values(), [previous])

    with working(context.params["quiet"]) as progress:
        progress("reading", 0.0)
        earlier = coterie.load(previous)
        graph = read_like(earlier, partial(options.read_graph, context, file))
        outputs.admit(graph)
        earlier = named_like(earlier, graph)
        arguments = options.given(context, ("seed", "threads"))
        result = coterie.update(earlier, graph, progress=progress, **arguments)
        outputs.prepare(result)
    outputs.write(result)
