"""GraphML and GEXF, parsed by lxml a block at a time. Nested graphs are flattened.

yEd's captions are labels. GEXF's times are ignored: every edge that ever exists is read.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from lxml import etree

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.formats.records import Records, Table
from coterie.io.request import Request

_BLOCK = 1 << 16
_PARSER = partial(
    etree.XMLPullParser, ("start",), resolve_entities=False, no_network=True, load_dtd=False,
    remove_blank_text=True, remove_comments=True, remove_pis=True, collect_ids=False,
)  # fmt: skip
_RECORDS = "{*}node", "{*}edge"
_OWN = {"node": ("@label",), "edge": ("@weight", "@kind", "@label")}  # GEXF's XML attributes
_REFUSED = {
    "hyperedge": "hyperedges are not read: an edge joins two nodes",
    "locator": "<locator> points to another file, which is never opened",
}


def read(source: Opened, request: Request) -> Edges:
    source.text.reconfigure(errors="strict")
    # XML names its own encoding, unless the user or a byte-order mark does.
    encoding = "utf-8" if source.encoding or source.text.encoding == "utf-16" else None
    data = source.text.read().encode() if encoding else source.binary.read()
    try:
        return _Reader(data, encoding).read().to_edges(request)
    except etree.XMLSyntaxError as error:
        raise CoterieError(
            f"line {error.lineno}: the XML is damaged, cut short or in another encoding "
            f"({error.msg.partition(', line ')[0]})"
        ) from None


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


class _Reader:
    """A record's mark is its place among all nodes and edges."""

    def __init__(self, data: bytes, encoding: str | None) -> None:
        self.data, self.encoding, self.records = data, encoding, Records(self._line_of)
        self.is_gexf = self.is_nested = False

    def read(self) -> Records:
        parser = _PARSER(tag=("{*}graph", "{*}nodes", "{*}edges"), encoding=self.encoding)
        graph, lists = None, []
        for start in range(0, len(self.data), _BLOCK):
            parser.feed(self.data[start : start + _BLOCK])
            for _, element in parser.read_events():
                if next(element.iterancestors(*_RECORDS), None) is not None:
                    self.is_nested = True
                elif _tag(element) != "graph":
                    lists.append(element)
                elif graph is None:
                    graph, self.is_gexf = element, _tag(element.getroottree().getroot()) == "gexf"
                    lists = [] if self.is_gexf else [graph]
                else:
                    raise CoterieError("a second graph starts; save each in its own file")
            for parent in lists:
                self._take(parent, is_open=parent is lists[-1])
        root = parser.close()
        if (dtd := root.getroottree().docinfo.internalDTD) is not None and dtd.entities():
            raise CoterieError("XML that defines its own entities is not read")
        if graph is None or _tag(root) not in ("graphml", "gexf"):
            raise CoterieError("there is no <graph> of GraphML or GEXF in it")
        for parent in lists:
            self._take(parent, is_open=False)
        default = graph.get("defaultedgetype" if self.is_gexf else "edgedefault")
        self.records.are_arcs = default and default == "directed"
        for kind, table in ("node", self.records.nodes), ("edge", self.records.edges):
            _name_columns(table, _declared(root, kind))
        return self.records

    def _take(self, parent: Any, is_open: bool) -> None:
        """Move the finished children into the records. While ``is_open``, the last is not one."""
        if not is_open:
            etree.SubElement(parent, "end")
        if len(parent) > 1 and (self.is_nested or not self._take_like_edges(parent)):
            for child in parent[:-1]:
                for element in child.iter(*_RECORDS, *(f"{{*}}{tag}" for tag in _REFUSED)):
                    self._take_one(element)
        del parent[:-1]

    def _take_like_edges(self, parent: Any) -> bool:
        """Take the children a column at a time, if all are edges with the same attributes."""

        def column(path: str) -> list[str]:
            found = parent.xpath(f"*/{path}", smart_strings=False)
            return found[: len(found) - len(parent[-1].xpath(path))]

        sources, targets, count = column("@source"), column("@target"), len(parent) - 1
        paths = ("*/*/@for", "*/*/@value") if self.is_gexf else ("*/@key", "*/text()")
        keys, values = map(column, paths)
        names = keys[: len(keys) // count]
        columns = {name: values[at :: len(names)] for at, name in enumerate(names)}
        if len(columns) < len(names) or keys != names * count or len(keys) != len(values):
            return False
        columns |= {n: cells for n in _OWN["edge"] * self.is_gexf if (cells := column(n))}
        if any(len(cells) != count for cells in (sources, targets, *columns.values())):
            return False
        records, row = self.records, len(self.records.sources)
        records.edges.marks.extend(range(len(records.ids) + row, len(records.ids) + row + count))
        records.sources += sources
        records.targets += targets
        for name, cells in columns.items():
            records.edges.columns[name].update(enumerate(cells, row))
        return True

    def _take_one(self, element: Any) -> None:
        records, kind = self.records, _tag(element)
        if kind in _REFUSED:
            raise CoterieError(f"line {element.sourceline}: {_REFUSED[kind]}")
        table = records.nodes if kind == "node" else records.edges
        row, mark = len(table.marks), len(records.ids) + len(records.sources)
        table.marks.append(mark)
        ends = {"source": records.sources, "target": records.targets}
        for name, column in ends.items() if kind == "edge" else [("id", records.ids)]:
            if (value := element.get(name)) is None:
                raise CoterieError(f"line {self._line_of(mark)}: <{kind}> has no {name}")
            column.append(value)
        for name in _OWN[kind] * self.is_gexf:
            if (value := element.get(name[1:])) is not None:
                table.put(name, row, value)
        for child in element:
            if (tag := _tag(child)) == "attvalues":
                for given in child:  # Version 1.0 has `id` for `for`.
                    table.put(given.get("id", given.get("for", "")), row, given.get("value", ""))
            elif tag == "data" and not len(child):
                table.put(child.get("key", ""), row, child.text or "")
            elif tag == "data" and (caption := child.findtext(".//{*}NodeLabel", "").strip()):
                table.put("@label", row, caption)

    def _line_of(self, mark: int) -> int:
        """Parse again, line by line: only an error needs this, and lxml's own count is rough."""
        parser = _PARSER(tag=_RECORDS, encoding=self.encoding)
        for number, line in enumerate(self.data.splitlines(keepends=True), 1):
            parser.feed(line)
            if (mark := mark - len(list(parser.read_events()))) < 0:
                return number
        return 1


def _declared(root: Any, kind: str) -> Iterator[tuple[Any, ...]]:
    """The key, name, type and default of each attribute. A drawing has no name."""
    for key in root.iterfind("{*}key"):
        if key.get("for", "all") in (kind, "all"):
            name = None if "yfiles.type" in key.attrib else key.get("attr.name", key.get("id"))
            yield key.get("id"), name, key.get("attr.type", "string"), key.findtext("{*}default")
    for key in root.iterfind("{*}graph/{*}attributes/{*}attribute"):
        if key.getparent().get("class", "node") == kind:
            # Gephi gives weights that change over time the id weight and the title Weight.
            name = "weight" if key.get("id") == "weight" else key.get("title", key.get("id"))
            yield key.get("id"), name, key.get("type", "string"), key.findtext("{*}default")


def _name_columns(table: Table, declared: Iterator[tuple[Any, ...]]) -> None:
    names = {}
    for key, name, kind, default in declared:
        names[key] = name
        # NetworkX declares a name once for each type that its values have.
        if name and (earlier := table.types.setdefault(name, kind)) != kind:
            table.types[name] = "string" if "string" in (kind, earlier) else "double"
        if name and default:
            table.defaults[name] = default
    by_key, table.columns = table.columns, defaultdict(dict)
    for key, cells in by_key.items():
        if name := names.get(key, key.removeprefix("@")):
            table.columns[name] = table.columns[name] | cells if name in table.columns else cells
            if key in table.repeated:
                table.repeated[name] = table.repeated.pop(key)
