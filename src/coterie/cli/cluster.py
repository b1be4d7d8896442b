"""--scheduler and --workers"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from coterie.cli import options

if TYPE_CHECKING:
    from coterie.graph.graph import Graph

Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster. FILE is Parquet.")
]
Workers = Annotated[int | None, Option(min=1, help="Run on so many new, local Dask workers.")]

_NOT_ON_A_CLUSTER = (
    *options.TEXT_OPTIONS,
    *("example", "format", "sheet", "nodes", "largest_component", "report", "plot"),
)


@contextmanager
def reading(context: Context, file: str) -> Iterator[Callable[[], "Graph"]]:
    """Yield what reads the graph: onto a cluster that lasts for the block, if asked for."""
    wanted = options.given(context, ["scheduler", "workers"])
    if not wanted:
        yield partial(options.read_graph, context, file)
        return
    if len(wanted) > 1:
        raise options.UsageError("give --scheduler or --workers, not both")
    options.refuse(context, _NOT_ON_A_CLUSTER, "a cluster")

    from coterie.distributed.cluster import connected, read_parquet
    from coterie.graph.graph import Graph

    arguments = options.file_arguments(context)
    with connected(wanted.get("scheduler"), wanted.get("workers")):
        yield lambda: Graph(read_parquet(file), **arguments)
