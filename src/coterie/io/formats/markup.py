"""Stream an XML graph through Expat, which builds no tree and opens nothing by itself."""

from itertools import count as counting
from itertools import islice
from typing import Any, NoReturn
from xml.parsers import expat

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.formats.records import Records, Table
from coterie.io.formats.runs import Run, find_run
from coterie.io.tables.dialect import shown

_BLOCK = 1 << 18


class GraphReader:
    """Reads ``<node>`` and ``<edge>``. A format adds the elements that hold its attributes."""

    root: str

    def __init__(self) -> None:
        self.records = Records()
        self.parser = expat.ParserCreate()
        self.open: list[tuple[Table, int]] = []  # the nodes and edges around this point
        self._text: list[str] = []
        self._prefix = ""
        self._graphs = 0
        self._fed = 0  # bytes given to Expat
        self._edge_byte = -1  # where Expat saw the latest edge

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """Handle a start tag. A `KeyError` stands for an XML attribute that is missing."""
        raise NotImplementedError

    def end(self, tag: str) -> None:
        """Handle an end tag other than a node's or an edge's."""
        raise NotImplementedError

    def edge_columns(self, run: Run) -> dict[str, list[str]]:
        """The edge attributes of a run, by name."""
        raise NotImplementedError

    def read(self, source: Opened, weight: Any) -> Edges:
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start_root
        self.parser.EndElementHandler = self._end
        self.parser.StartDoctypeDeclHandler = self._check_doctype
        # XML names its own encoding, unless the user does.
        source.text.reconfigure(errors="strict")
        try:
            if source.encoding:
                self.parser.Parse(source.text.read())
            # Expat scans an unfinished token anew with each block, so blocks grow while it waits.
            while block := source.binary.read(
                max(_BLOCK, self._fed - self.parser.CurrentByteIndex)
            ):
                self._parse_block(block)
            self.parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise CoterieError(
                f"line {error.lineno}: the XML is damaged, cut short or in another encoding "
                f"({expat.ErrorString(error.code)}, at column {error.offset + 1})"
            ) from None
        except CoterieError:
            raise
        except (LookupError, ValueError) as error:  # an encoding that Expat lacks
            raise CoterieError(f"{error}; set encoding= (--encoding)") from None
        if not self._graphs:
            raise CoterieError("there is no <graph> in it")
        return self.records.to_edges(weight)

    def refuse(self, what: str) -> NoReturn:
        raise CoterieError(f"line {self.parser.CurrentLineNumber}: {what}")

    def start_text(self) -> None:
        self._text = []
        self.parser.CharacterDataHandler = self._text.append

    def end_text(self) -> str:
        self.parser.CharacterDataHandler = None
        return "".join(self._text)

    def _parse_block(self, block: bytes) -> None:
        if run := find_run(block.decode("latin-1")):
            first_byte = self._fed + run.first
            self._feed(block[: run.second])
            is_markup = self._edge_byte == first_byte and not self.open
            if is_markup:
                self._add_run(run)
            block = block[run.end if is_markup else run.second :]
        self._feed(block)

    def _feed(self, data: bytes) -> None:
        self.parser.Parse(data)
        self._fed += len(data)

    def _add_run(self, run: Run) -> None:
        records, edges = self.records, self.records.edges
        row, count = len(records.sources), len(run.attributes["source"])
        records.sources += run.attributes["source"]
        records.targets += run.attributes["target"]
        for name, values in self.edge_columns(run).items():
            edges.columns[name].update(enumerate(values, row))
        edges.marks.extend(islice(counting(edges.marks[-1], run.lines_each), 1, count + 1))
        self._feed(b" " + b"\n" * (count * run.lines_each))  # so that Expat's lines stay right

    def _check_doctype(self, name: str, system: Any, public: Any, has_subset: int) -> None:
        if has_subset:
            self.refuse("XML that defines its own entities or DTD is not read")

    def _start_root(self, tag: str, _: dict[str, str]) -> None:
        if tag.rpartition(":")[2] != self.root:
            self.refuse(f"the XML starts with {shown(tag)}, not {self.root!r}")
        self._prefix = tag.removesuffix(self.root)
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        records, tag = self.records, tag.removeprefix(self._prefix)
        try:
            if tag == "edge":
                self._edge_byte = self.parser.CurrentByteIndex
                self.open.append((records.edges, len(records.sources)))
                records.edges.marks.append(self.parser.CurrentLineNumber)
                records.sources.append(attributes["source"])
                records.targets.append(attributes["target"])
            elif tag == "node":
                self.open.append((records.nodes, len(records.ids)))
                records.nodes.marks.append(self.parser.CurrentLineNumber)
                records.ids.append(attributes["id"])
            elif tag == "graph" and not self.open:
                self._graphs += 1
                if self._graphs > 1:
                    self.refuse("a second graph starts; save each in its own file")
            self.start(tag, attributes)
        except KeyError as error:
            self.refuse(f"<{tag}> has no {error.args[0]}")

    def _end(self, tag: str) -> None:
        tag = tag.removeprefix(self._prefix)
        if tag in ("edge", "node"):
            self.open.pop()
        else:
            self.end(tag)
