"""coterie recommend"""

from typing import Annotated, Any

from typer import Context, Option

import coterie
from coterie.cli import options
from coterie.cli.console import tell, working


@options.sharing()
def recommend(
    context: Context,
    file: options.File = None,
    example: options.Example = None,
    output: options.TableOutput = None,
    node: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A node to recommend to; repeat for more.  [default: all]"),
    ] = None,
    top: Annotated[int | None, Option(help="The most links for each node.  [default: 10]")] = None,
    partition: Annotated[
        str | None, Option(metavar="LABELS", help="The communities.  [default: detected]")
    ] = None,
    candidates: Annotated[
        str | None, Option(metavar="LIST", help="Recommend only the nodes in this file.")
    ] = None,
) -> None:
    """Recommend new links.

    Writes node,candidate,score,reason as CSV to standard output or OUT. LIST has one name a line.
    """
    from coterie.graph.modes import spellings
    from coterie.io.names import name_array
    from coterie.io.output.cells import printable
    from coterie.io.output.destination import check_destinations, write_outputs
    from coterie.io.output.results import write_columns
    from coterie.io.tables.nodes import read_names
    from coterie.phrases import counted

    encoding, quiet = context.params["encoding"], context.params["quiet"]
    file = options.file_or_pipe(file, example)
    options.check_one_pipe(
        None if example else file, context.params["nodes"], partition, candidates
    )
    output, form = options.destination(context, table=True)
    lists = options.given(context, ("partition", "candidates")).values()
    check_destinations([output], [*options.inputs(context, file), *lists])

    with working(quiet) as progress:
        progress("reading", 0.0)
        graph = options.read_graph(context, file)
        arguments = options.given(context, ("top", "seed", "threads"))
        if node:
            arguments["nodes"] = _nodes(node, graph, second=False)
        if partition is not None:
            arguments["partition"] = coterie.load(partition, graph=graph, encoding=encoding)
        if candidates is not None:
            names = read_names(candidates, name_array(spellings(graph).keys()), encoding)
            arguments["candidates"] = _nodes(names, graph, second=True)
        links = coterie.recommend(graph, progress=progress, **arguments)

    columns = {name: links[name].to_numpy() for name in links}
    write_outputs((output, lambda to: write_columns(to, form, columns)))
    if not quiet:
        tell(f"{counted(len(links), 'link')} for {counted(links['node'].nunique(), 'node')}.")
        for note in graph.notes:
            tell(printable(note))


def _nodes(texts: list[str], graph: Any, *, second: bool) -> list[Any]:
    """The nodes that are written so. On a two-mode graph, the given side's ids come first."""
    from coterie.graph.modes import spellings

    known = spellings(graph)
    if graph.is_two_mode:
        known |= {str(name): name for name in graph.node_ids[graph.sides == second].tolist()}
    return [known.get(text, text) for text in texts]
