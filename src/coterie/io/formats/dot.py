"""Graphviz's DOT. Subgraphs are flattened, and a port stands for its node.

pydot reads under a thousand edges a second, so this follows graphviz.org/doc/info/lang.html itself.
"""

import re
from itertools import pairwise, product

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.names import typed_names
from coterie.io.objects.attributes import with_records
from coterie.io.objects.graphs import with_edge_records
from coterie.io.request import Request
from coterie.io.tables.dialect import shown
from coterie.io.ties import with_direction

# `{a b} -- {c d}` links every pair, so a short file can stand for very many edges.
MAX_IMPLIED_EDGES = 5_000_000

_QUOTED = re.compile(r'"((?:[^"\\]|\\[\s\S])*+)"')
_TOKEN = re.compile(
    rf"""(?:\s|//.*|\#.*|/\*[\s\S]*?\*/)*+(?P<token>
        (?i:strict|graph|digraph|subgraph|node|edge)(?![\w.])
        | (?P<id>(?:{_QUOTED.pattern}(?:\s*\+\s*(?="))?)++
            | (?<!\w)-?[\d.]++(?:[eE][-+]?\d++)?(?!\w) | (?:[\w.]|[^\s\0-\x7f])++
        )(?P<equals>\s*=)?
        | -- | -> | .?
    )""",
    re.VERBOSE,
)
_ANGLE = re.compile("[<>]")

Attributes = dict[str, str]


def read(source: Opened, request: Request) -> Edges:
    parser = _Parser(source.whole_text())
    try:
        parser.graph()
    except RecursionError:
        raise CoterieError("the subgraphs of the DOT are nested too deeply") from None
    ends = np.array(parser.pairs, np.int32).reshape(-1, 2).T
    edges = with_records(Edges(typed_names(list(parser.position)), ends[0], ends[1]), parser.nodes)
    edges = with_edge_records(edges, parser.links, request, is_file=True)
    return with_direction(edges, request, parser.is_directed)


class _Tokens:
    """A token's ``kind`` is its keyword or mark, "id", "key" for ``id =``, or "" at the end."""

    def __init__(self, text: str) -> None:
        self._text, self._end = text, 0
        self._advance()

    def accept(self, *kinds: str) -> bool:
        if is_there := self.kind in kinds:
            self._advance()
        return is_there

    def take(self, *kinds: str) -> str:
        """The value of a token that must be of one of these kinds."""
        value = self._value
        if self.accept(*kinds):
            return value
        if not self.kind:
            raise CoterieError("the DOT is cut short")
        rest = self._text[self._start :].partition("\n")[0]
        raise self.fault(f"the DOT is damaged at {shown(rest)}")

    def fault(self, what: str) -> CoterieError:
        line = self._text.count("\n", 0, self._start) + 1
        return CoterieError(f"line {line}: {what}")

    def _advance(self) -> None:
        found = _TOKEN.match(self._text, self._end)
        assert found is not None
        self._start, self._end = found.span("token")
        self.kind = self._value = found["token"].lower()
        if name := found["id"]:
            if name[0] == '"':
                name = "".join(_QUOTED.findall(name)).replace("\\\n", "").replace('\\"', '"')
            self.kind, self._value = "key" if found["equals"] else "id", name
        elif self.kind == "<":  # An HTML string ends where its angle brackets balance.
            depth = 1
            for angle in _ANGLE.finditer(self._text, self._end):
                if not (depth := depth + (1 if angle[0] == "<" else -1)):
                    self._end = angle.end()
                    self.kind, self._value = "id", self._text[self._start : self._end]
                    break


class _Parser(_Tokens):
    """Collects each node's position and attributes, and each edge's ends and attributes."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.position: dict[str, int] = {}
        self.nodes: list[Attributes] = []
        self.pairs: list[tuple[int, int]] = []
        self.links: list[Attributes] = []
        self._row_of: dict[tuple[int, ...], int] = {}
        self._is_strict = self.accept("strict")
        self.is_directed = self.take("graph", "digraph") == "digraph"

    def graph(self) -> None:
        self._block({})
        self.accept(";")
        if self.kind in ("strict", "graph", "digraph"):
            raise self.fault("a second graph starts; save each in its own file")
        self.take("")

    def _block(self, defaults: Attributes) -> list[int]:
        """Read ``name { statements }``, given the defaults of edges, and return its nodes."""
        self.accept("id")
        self.take("{")
        named: list[int] = []
        while not self.accept("}"):
            if self.accept("key"):
                self.take("id")
            elif self.accept("graph", "node"):
                self._attributes()
            elif self.accept("edge"):
                defaults = defaults | self._attributes()
            elif not self.accept(";"):
                named += self._statement(defaults)
        return list(dict.fromkeys(named))

    def _statement(self, defaults: Attributes) -> list[int]:
        """Read nodes or a chain of edges, with their attributes, and return the nodes."""
        chain = [self._members(defaults)]
        while self.accept("--", "->"):
            chain.append(self._members(defaults))
        given = self._attributes()
        for node in chain[0] if len(chain) == 1 else ():
            self.nodes[node] |= given
        for tails, heads in pairwise(chain):
            self._link(tails, heads, defaults, given)
        return [node for members in chain for node in members]

    def _members(self, defaults: Attributes) -> list[int]:
        """Read a subgraph, or nodes with commas between them."""
        if self.accept("subgraph") or self.kind == "{":
            return self._block(defaults)
        members: list[int] = []
        while not members or self.accept(","):
            members.append(self.position.setdefault(self.take("id"), len(self.position)))
            if len(self.nodes) < len(self.position):
                self.nodes.append({})
            while self.accept(":"):
                self.take("id")
        return members

    def _attributes(self) -> Attributes:
        given = {}
        while self.accept("["):
            while not self.accept("]"):
                has_value, key = self.kind == "key", self.take("key", "id")
                given[key] = self.take("id") if has_value else ""
                self.accept(",", ";")
        return given

    def _link(
        self, tails: list[int], heads: list[int], defaults: Attributes, given: Attributes
    ) -> None:
        if len(self.pairs) + len(tails) * len(heads) > MAX_IMPLIED_EDGES + len(self._text):
            raise self.fault(f"links between subgraphs pass the limit of {MAX_IMPLIED_EDGES:,}")
        attributes = defaults | given
        for pair in product(tails, heads):
            if self._is_strict:  # A pair that comes again is the same edge.
                key = pair if self.is_directed else tuple(sorted(pair))
                if (row := self._row_of.setdefault(key, len(self.pairs))) < len(self.pairs):
                    self.links[row] = self.links[row] | given
                    continue
            self.pairs.append(pair)
            self.links.append(attributes)
