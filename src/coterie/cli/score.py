"""coterie score"""

from typing import Annotated

from typer import Argument, Context, Option

from coterie.cli import options
from coterie.cli.console import show_figures, tell, working


@options.sharing(without=("seed", "threads"))
def score(
    context: Context,
    file: Annotated[str, Argument(metavar="FILE", help="A network file, or - for standard input.")],
    labels: Annotated[str, Argument(metavar="LABELS", help="A table of node and community.")],
    resolution: Annotated[float, Option(help="The resolution of the modularity.")] = 1.0,
    p: Annotated[float | None, Option("--p", help="Add the p-clique index at this p.")] = None,
) -> None:
    """Score given communities on a network.

    LABELS may come from coterie detect or from any other tool, and must cover every node of FILE.
    """
    from coterie.io.labels import read_labels, spelled_like
    from coterie.io.output.cells import printable
    from coterie.metrics.quality import quality

    as_json, quiet = context.params["as_json"], context.params["quiet"]
    options.check_one_pipe(file, labels, context.params["nodes"])
    with working(quiet) as report:
        report("reading", 0.0)
        labelling = read_labels(labels, encoding=context.params["encoding"])
        graph = options.read_graph(context, file)
        figures = quality(graph, spelled_like(labelling, graph), resolution=resolution, p=p)
    show_figures(figures, as_json)
    if not quiet:
        for note in graph.notes:
            tell(printable(note))
