"""Pajek networks and projects. NetworkX skips their lists of neighbours and their comments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges, check_size
from coterie.io.files import Opened
from coterie.io.formats.words import Words, joined, numbered, wants_weights, with_weights
from coterie.io.request import Request
from coterie.io.tables.dialect import shown
from coterie.io.ties import with_direction, with_layers

_HEADING = re.compile(r"\n[ \t]*+\*(\w*)(.*)")
_COUNTS = re.compile(r"(\d{1,18})(?:\s+(\d{1,18}))?\s*(?:%.*)?")
_VERTEX = re.compile(r'\s*+(\d{1,18})(?:\s++(?:"(.*?)"(?!\S)|([^"\s]\S*+))(.*)|\s*)')
# What may stand where the weight would: a drawing parameter, a time span or a comment.
_NOT_A_WEIGHT = re.compile(r"[wcpsal]|ap|l[prca]|lphi|fos|font|[hak][12]|[\[%].*", re.IGNORECASE)
_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_VALUES = ("partition", "vector", "permutation", "cluster", "hierarchy")


class _Section(NamedTuple):
    kind: str
    title: str
    line: int
    body: str  # from the end of the heading's line

    def fault(self, what: str) -> CoterieError:
        return CoterieError(
            f"line {self.line}: {shown(f'*{self.kind} {self.title}'.strip())} {what}"
        )


def read(source: Opened, request: Request) -> Edges:
    text, weighted = source.whole_text(), wants_weights(request.weight)
    n_nodes, n_first = None, 0
    attributes: dict[str, np.ndarray] = {}
    parts, sections = [], []
    owner = None  # a project's partition or vector, which has a *Vertices line of its own
    for section in _sections(text):
        if section.kind in ("network", *_VALUES):
            owner = None if section.kind == "network" else section
        elif owner is not None:
            if section.kind == "vertices" and owner.kind in ("partition", "vector"):
                words = Words(section.body, section.line)
                if len(values := words.numbers(words.spread()[1])) == n_nodes:
                    is_whole = owner.kind == "partition" and np.abs(values).max(initial=0) < 2**53
                    name = owner.title.strip('"') or owner.kind
                    attributes.setdefault(name, values.astype(np.int64) if is_whole else values)
        elif section.kind == "vertices":
            if n_nodes is not None:
                raise section.fault("starts a second network; save each in its own file")
            if not (counts := _COUNTS.fullmatch(section.title)):
                raise section.fault("does not give the number of vertices")
            n_nodes, n_first = int(counts[1]), int(counts[2] or 0)
            check_size(n_nodes, text.count("\n"))
            if n_first > n_nodes:
                raise section.fault("has more vertices on one side than in all")
            attributes = _vertices(section, n_nodes)
            if n_first:
                attributes["side"] = (np.arange(n_nodes) >= n_first) + 1
        elif section.kind not in _LINKS:
            raise section.fault("is not a part of a Pajek network")
        elif n_nodes is None:
            raise section.fault("comes before *Vertices")
        else:
            parts.append(_links(section, n_nodes, n_first, weighted))
            sections.append(section)
    if n_nodes is None:
        raise CoterieError("this is not a Pajek network: it has no *Vertices line")
    if not parts:
        raise CoterieError("the Pajek file has no *Edges, *Arcs or *Matrix: it may be cut short")
    tails, heads, weights = joined(parts)
    edges = Edges(numbered(n_nodes), tails, heads, attributes=attributes)
    edges = with_weights(edges, weights, request.weight)
    owners = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
    if request.layer is not None:
        edges = with_layers(edges, np.array(_relations(sections), object)[owners], str)
    kinds = ("arcs", "matrix") if request.directed else ("arcs",)  # A matrix may be symmetric.
    return with_direction(
        edges, request, np.array([s.kind.startswith(kinds) for s in sections])[owners]
    )


def _relations(sections: list[_Section]) -> list[str]:
    """Each section's relation, which a heading such as ``*Arcs :2 "advice"`` gives."""
    found = [re.match(r'(?::\s*(\d+))?\s*"?([^"]*)', section.title) for section in sections]
    titles = [(match[1] or "1", match[2]) for match in found if match]
    names = {number: name for number, name in titles if name}
    return [names.get(number, number) for number, _ in titles]


def _sections(text: str) -> Iterator[_Section]:
    pieces = _HEADING.split("\n" + text)
    line = pieces[0].count("\n") + 1
    for kind, title, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        yield _Section(kind.lower(), title.strip(), line, body + "\n")
        line += body.count("\n") + 1


def _vertices(section: _Section, n_nodes: int) -> dict[str, np.ndarray]:
    labels, places = {}, {}
    for line, text in enumerate(section.body.split("\n"), section.line):
        if text.lstrip()[:1] in ("", "%"):
            continue
        vertex = _VERTEX.fullmatch(text)
        if not vertex or not 0 <= (node := int(vertex[1]) - 1) < n_nodes or node in labels:
            raise CoterieError(
                f"line {line}: {shown(text)} is not a new vertex from 1 to {n_nodes:,} and a label"
            )
        labels[node] = vertex[2] or vertex[3] or str(node + 1)
        if vertex[4]:
            with suppress(ValueError):
                x, y = map(float, vertex[4].split()[:2])
                places[node] = x, y
    attributes = {}
    if any(label != str(node + 1) for node, label in labels.items()):
        attributes["name"] = np.full(n_nodes, None)
        attributes["name"][list(labels)] = list(labels.values())
    if any(map(any, places.values())):  # NetworkX puts every vertex at 0, 0
        coordinates = np.full((n_nodes, 2), np.nan)
        coordinates[list(places)] = list(places.values())
        attributes["x"], attributes["y"] = coordinates.T
    return attributes


def _links(
    section: _Section, n_nodes: int, n_first: int, weighted: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    words = Words(section.body, section.line)
    if section.kind == "matrix":
        height, width = n_first or n_nodes, n_nodes - n_first
        if len(indices := words.spread()[1]) != height * width:
            raise section.fault(f"has {len(indices):,} values, not {height:,} × {width:,}")
        cells, weights = words.entries(indices, weighted)
        return cells // width, cells % width + n_first, weights
    sources = words.nodes(words.first, n_nodes)
    if section.kind.endswith("list"):
        rows, indices = words.spread(1)
        return sources[rows], words.nodes(indices, n_nodes), None
    words.require(words.counts >= 2, "a pair of vertices")
    has_weight = (words.counts > 2) & weighted
    try:
        weights = words.edge_weights(has_weight)
    except CoterieError:
        thirds = words.texts(words.first[has_weight] + 2)
        has_weight[has_weight.copy()] = [not _NOT_A_WEIGHT.fullmatch(word) for word in thirds]
        weights = words.edge_weights(has_weight)
    return sources, words.nodes(words.first + 1, n_nodes), weights
