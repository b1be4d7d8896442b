"""GEXF, of any version. Time is ignored: every edge that ever exists is read."""

from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.formats.markup import GraphReader
from coterie.io.formats.records import Table
from coterie.io.formats.runs import Run
from coterie.io.tables.columns import Request


def read(source: Opened, request: Request) -> Edges:
    return _Reader().read(source, request.weight)


class _Reader(GraphReader):
    root = "gexf"

    def __init__(self) -> None:
        super().__init__()
        self._titles: dict[tuple[Table, str], str] = {}
        self._table, self._title = self.records.nodes, ""  # of the attribute being declared

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("edge", "node"):
            if (name := "weight" if tag == "edge" else "label") in attributes:
                table, row = self.open[-1]
                table.columns[name][row] = attributes[name]
        elif tag == "attvalue" and self.open:
            table, row = self.open[-1]
            key = attributes["id" if "id" in attributes else "for"]  # `id` in version 1.0
            table.put(self._titles.get((table, key), key), row, attributes["value"])
        elif tag == "attributes":
            tables = {"node": self.records.nodes, "edge": self.records.edges}
            self._table = tables.get(attributes.get("class", "node"), Table())
        elif tag == "attribute":
            key = attributes["id"]
            # Gephi gives weights that change over time the id weight and the title Weight.
            self._title = key if key == "weight" else attributes.get("title", key)
            self._titles[self._table, key] = self._title
            self._table.types[self._title] = attributes.get("type", "string")
        elif tag == "default":
            self.start_text()

    def edge_columns(self, run: Run) -> dict[str, list[str]]:
        return {name: values for name, values in run.attributes.items() if name == "weight"}

    def end(self, tag: str) -> None:
        if tag == "default" and (text := self.end_text()):
            self._table.defaults[self._title] = text
