"""Graphviz's DOT, parsed by pydot. Subgraphs are flattened, and a port stands for its node."""

import re
from threading import Lock
from typing import Any

import numpy as np
from pydot.dot_parser import GraphParser
from pyparsing import ParseBaseException

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.names import typed_names
from coterie.io.objects.attributes import with_records
from coterie.io.objects.graphs import with_edge_records
from coterie.io.request import Request
from coterie.io.ties import with_direction

# pydot is slow, and parses the inside of each subgraph twice for every brace around it.
MAX_CHARACTERS = 4_000_000
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_PARSING = Lock()  # pydot's grammar is shared.


def read(source: Opened, request: Request) -> Edges:
    text = source.whole_text()
    depth = size = 0
    for piece in re.findall(rf'{_QUOTED}|[{{}}]|[^"{{}}]+', text, re.DOTALL):
        depth += (piece == "{") - (piece == "}")
        size += len(piece) << min(max(depth - 1, 0), 30)
    if size > MAX_CHARACTERS:
        raise CoterieError(
            f"DOT is read up to {MAX_CHARACTERS:,} characters, each counting double for every "
            "subgraph around it. Convert the file with Graphviz's gv2gml"
        )
    try:
        with _PARSING:
            graph, *others = GraphParser.parser.parse_string(text, parse_all=True)
    except (ParseBaseException, TypeError) as error:
        raise CoterieError(
            f"the DOT is damaged, or in a form that pydot does not read ({error})"
        ) from None
    if others:
        raise CoterieError("a second graph starts; save each in its own file")
    nodes: dict[str, dict[str, str]] = {}
    links: list[Any] = []  # each with its two ends and its attributes
    _collect(graph.obj_dict, {}, nodes, links)
    names, position = typed_names(list(nodes)), {name: row for row, name in enumerate(nodes)}
    ends = (np.array([position[link[end]] for link in links], np.int32) for end in (0, 1))
    edges = with_records(Edges(names, next(ends), next(ends)), list(nodes.values()))
    edges = with_edge_records(edges, [link[2] for link in links], request, is_file=True)
    return with_direction(edges, request, graph.get_type() == "digraph")


def _collect(
    graph: Any, defaults: dict[str, str], nodes: dict[str, Any], links: list[Any]
) -> list[str]:
    """Record a graph's statements in their order, and return the nodes that they name."""

    def nodes_of(end: Any) -> list[str]:
        if not isinstance(end, str):
            return _collect(end, defaults, nodes, links)
        name = _unquoted(quoted[0] if (quoted := re.match(_QUOTED, end)) else end.split(":")[0])
        nodes.setdefault(name, {})
        return [name]

    named: list[str] = []
    groups = (group for kind in ("nodes", "edges", "subgraphs") for group in graph[kind].values())
    for statement in sorted((s for group in groups for s in group), key=lambda s: s["sequence"]):
        given = {_unquoted(k): _unquoted(v or "") for k, v in statement["attributes"].items()}
        if statement["type"] == "subgraph":
            named += nodes_of(statement)
        elif statement["type"] == "edge":
            tails, heads = map(nodes_of, statement["points"])
            named += tails + heads
            links += [(tail, head, defaults | given) for tail in tails for head in heads]
        elif statement["name"] == "edge":
            defaults = defaults | given
        elif statement["name"] not in ("node", "graph"):
            named += nodes_of(statement["name"])
            nodes[named[-1]] |= given
    return list(dict.fromkeys(named))


def _unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if text.startswith('"') else text
