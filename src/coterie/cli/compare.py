"""coterie compare"""

from typing import Annotated

from typer import Argument, Option

from coterie.cli import options
from coterie.cli.console import show_figures
from coterie.runtime.progress import reporting


def compare(
    first: Annotated[str, Argument(metavar="FIRST", help="A table of node and community.")],
    second: Annotated[str, Argument(metavar="SECOND", help="Another, or - for standard input.")],
    common: Annotated[
        bool, Option("--common", help="Use the shared nodes even if each file has others.")
    ] = False,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Measure how far two sets of communities agree.

    Nodes are matched by name. One file may hold more nodes than the other, such as nodes without
    edges: those are counted and left out.
    """
    from coterie.io.labels import read_labels, shared_nodes
    from coterie.metrics.agreement import agreement

    options.check_one_pipe(first, second)
    with reporting(not quiet) as report:
        report("comparing", 0.0)
        one, other = (read_labels(file, encoding=encoding) for file in (first, second))
        shared = shared_nodes(one, other, nested=not common)
        left_out = len(one.codes) + len(other.codes) - 2 * len(shared[0].codes)
        figures = agreement(*shared) | {"nodes_left_out": left_out}
    show_figures(figures, as_json)
