"""Everything that a command writes of the communities that it found."""

from contextlib import ExitStack
from typing import Annotated, Any

from typer import Context, Option

import coterie
from coterie.cli import options, pictures
from coterie.cli.console import show_figures, tell

Report = Annotated[
    str | None, Option(metavar="OUT", help="Also write a page to explore and share: an .html file.")
]
Plot = Annotated[
    str | None, Option(metavar="OUT", help="Also draw the result: a .png, .svg or .pdf file.")
]


class Outputs:
    """The outputs that a command's options ask for, checked before any work is done."""

    def __init__(self, context: Context, inputs: list[str]) -> None:
        from coterie.io.destination import STANDARD, check_destinations
        from coterie.io.output import TABLES, format_of

        given = context.params
        self._output, self._form = options.destination(context)
        self._source = given.get("example") or inputs[0]
        self._memberships, self._report, self._plot = (
            given.get(name) for name in ("memberships", "report", "plot")
        )
        as_json, self._quiet = given["as_json"], given["quiet"]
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
            from coterie.graph import as_graph

            as_graph(graph)  # These hold the edges, which must not be on a cluster.

    def prepare(self, result: Any) -> None:
        """Do the slow part, while the progress bar is up."""
        self._facts = result.describe() if self._prints_facts else {}
        self._summary = "" if self._quiet else result.summary()
        if "cut" in getattr(result, "options", ()) and result.method == "detect":
            self._add_verdict(result)
        self._axes = None if self._plot is None else pictures.draw(result)
        if self._report is not None:
            from coterie.view.report import title_for

            partition = getattr(result, "partition", result)
            coterie.report(partition.graph, partition, self._report, title=title_for(self._source))

    def _add_verdict(self, cut: Any) -> None:
        from coterie.view.verdict import judge

        if self._summary or self._prints_facts:
            self._facts["evidence"], sentence = judge(cut)
            self._summary = self._summary.replace("\n\n", f"\n{sentence}\n\n", 1)

    def write(self, result: Any) -> None:
        from coterie.io.destination import opened
        from coterie.io.output import write_columns
        from coterie.results.saving import write_result

        with ExitStack() as files:  # A failure leaves all of these as they were.
            write_result(files.enter_context(opened(self._output)), self._form, result)
            if self._memberships is not None:
                table = files.enter_context(opened(self._memberships))
                write_columns(table, self._table_form, result.columns())
            if self._plot is not None:
                pictures.save(self._plot, self._axes)
        if self._prints_facts:
            show_figures(self._facts, as_json=True)
        if self._summary:
            tell(self._summary)
