"""GraphML. Nested graphs are flattened, and yEd's captions are labels."""

from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.formats.markup import GraphReader
from coterie.io.formats.records import Table
from coterie.io.formats.runs import Run
from coterie.io.tables.columns import Request


def read(source: Opened, request: Request) -> Edges:
    return _Reader().read(source, request.weight)


class _Reader(GraphReader):
    root = "graphml"

    def __init__(self) -> None:
        super().__init__()
        self._names: dict[tuple[Table, str], str | None] = {}  # None for yEd's drawings
        self._name: str | None = None  # of the attribute being declared or given
        self._tables: list[Table] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "data" and self.open:
            key = attributes["key"]
            self._name = self._names.get((self.open[-1][0], key), key)
            self.start_text()
        elif tag == "key":
            self._declare(attributes)
        elif tag in ("default", "y:NodeLabel"):
            self.start_text()
        elif tag == "hyperedge":
            self.refuse("hyperedges are not read: an edge joins two nodes")
        elif tag == "locator":
            self.refuse("<locator> points to another file, which is never opened")

    def end(self, tag: str) -> None:
        if tag == "data" and self.open:
            text, (table, row) = self.end_text(), self.open[-1]
            if self._name is not None:
                table.put(self._name, row, text)
        elif tag == "default":
            if (text := self.end_text()) and self._name is not None:
                for table in self._tables:
                    table.defaults[self._name] = text
        elif tag == "y:NodeLabel" and (text := self.end_text().strip()) and self.open:
            table, row = self.open[-1]
            table.put("label", row, text)

    def edge_columns(self, run: Run) -> dict[str, list[str]]:
        names = (self._names.get((self.records.edges, key), key) for key in run.data)
        return {name: run.data[key] for key, name in zip(run.data, names, strict=True) if name}

    def _declare(self, key: dict[str, str]) -> None:
        nodes, edges = self.records.nodes, self.records.edges
        owners = {"node": [nodes], "edge": [edges], "all": [nodes, edges]}
        self._tables = owners.get(key.get("for", "all"), [])
        self._name = None if "yfiles.type" in key else key.get("attr.name", key["id"])
        for table in self._tables:
            self._names[table, key["id"]] = self._name
            if self._name is not None:
                # NetworkX declares a name once for each type that its values have.
                kind = key.get("attr.type", "string")
                if (earlier := table.types.setdefault(self._name, kind)) != kind:
                    table.types[self._name] = "string" if "string" in (kind, earlier) else "double"
