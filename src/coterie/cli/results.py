"""Everything that a command writes of the communities that it found."""

from typing import Annotated, Any

from typer import Context, Option

from coterie.cli import options, pictures
from coterie.cli.console import tell

Report = Annotated[
    str | None, Option(metavar="OUT", help="Also write a page to explore and share: an .html file.")
]
Plot = Annotated[
    str | None, Option(metavar="OUT", help="Also draw the result: a .png, .svg or .pdf file.")
]
Confidence = Annotated[
    bool, Option("--confidence", help="Add the probability that each node is where it belongs.")
]
Levels = Annotated[
    bool, Option("--levels", help="Add each node's community at every level, the finest first.")
]


class Outputs:
    """The outputs that a command's options ask for, checked before any work is done."""

    def __init__(self, context: Context, inputs: list[str]) -> None:
        from coterie.io.output.destination import STANDARD, check_destinations
        from coterie.io.output.results import TABLES, format_of

        given = context.params
        self._output, self._form = options.destination(context)
        self._source = given.get("example") or inputs[0]
        self._memberships, self._report, self._plot = (
            given.get(name) for name in ("memberships", "report", "plot")
        )
        as_json, self._quiet, self._threads = given["as_json"], given["quiet"], given["threads"]
        self._details = bool(given.get("confidence")), bool(given.get("levels"))
        self._prints_facts = as_json and self._output != STANDARD
        if self._memberships is not None:
            self._table_form = format_of(self._memberships, TABLES)
        if as_json and self._memberships == STANDARD:
            raise options.UsageError("--json and --memberships cannot both use standard output")
        if self._report is not None and not self._report.lower().endswith((".html", ".htm")):
            raise options.UsageError(f"--report takes a name ending in .html, not {self._report!r}")
        pictures.check(self._plot)
        names = self._output, self._memberships, self._report, self._plot
        check_destinations([name for name in names if name is not None], inputs)

    def admit(self, graph: Any) -> None:
        """Refuse, before the search, a graph that one of the outputs could not hold."""
        if self._report is not None:
            from coterie.view.report import check_size

            check_size(graph)
        if self._form in ("graphml", "gexf"):
            from coterie.graph.graph import as_graph

            as_graph(graph)  # These hold the edges, which must not be on a cluster.

    def prepare(self, result: Any) -> None:
        """Do the slow part, while the progress bar is up."""
        self._facts = result.describe() if self._prints_facts else {}
        self._summary = "" if self._quiet else result.summary()
        self._axes = None if self._plot is None else pictures.draw(result)
        if self._report is not None:
            from coterie.view.report import page, title_for

            self._page = page(result.graph, result, title_for(self._source), self._threads)

    def write(self, result: Any) -> None:
        from coterie.io.output.destination import STANDARD, Output, write_outputs
        from coterie.io.output.results import write_columns, write_json
        from coterie.results.saving import write_result

        outputs: list[Output] = [
            (self._output, lambda to: write_result(to, self._form, result, *self._details))
        ]
        if (table := self._memberships) is not None:
            outputs += [(table, lambda to: write_columns(to, self._table_form, result.columns()))]
        if self._report is not None:
            outputs += [(self._report, lambda to: to.write(self._page))]
        if (plot := self._plot) is not None:
            outputs += [(plot, lambda to: pictures.save(to, plot, self._axes))]
        if self._prints_facts:
            outputs += [(STANDARD, lambda to: write_json(to, self._facts))]
        write_outputs(*outputs)
        if self._summary:
            tell(self._summary)
