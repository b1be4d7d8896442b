"""UCINET's DL: matrices, edge lists and node lists, with one set of nodes or two."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import AUTO, AXIS_NAMES, Edges, check_size, two_sided
from coterie.io.files import Opened
from coterie.io.formats.words import Words, joined, numbered, wants_weights, with_weights
from coterie.io.names import typed_names
from coterie.io.request import Request
from coterie.io.tables.dialect import shown
from coterie.io.ties import with_direction, with_layers
from coterie.phrases import listed

_OWNER = r"(?:(?P<owner>row|col|column|matrix|level)\s++)?"
_KEYWORD = re.compile(
    rf"""[\s,]*+(?P<keyword>
        (?P<count>n[rcm]?)[\s=]++(?P<number>\d{{1,18}})\b | format[\s=]++(?P<format>\w++)
        | diagonal[\s=]++(?P<diagonal>present|absent) | (?P<data>data\s*+:) | dl\b
        | {_OWNER}(?:(?:labels[\s:=]++)?(?P<embedded>embedded):?|(?P<labels>labels)\s*+:)
        | (?P<other>\S*+)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_LABEL = re.compile(
    rf'[\s,]*+(?!{_OWNER}labels\s*+(?::|embedded)|data\s*+:)(?:"([^"\n]*+)"|([^\s,]++))',
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"([^"\n]++)"')
# Stand-ins that keep a quoted label in one word.
_HIDE, _SHOW = (
    str.maketrans(" \t,%", "\ufdd0\ufdd1\ufdd2\ufdd3"),
    str.maketrans("\ufdd0\ufdd1\ufdd2\ufdd3", " \t,%"),
)
_SHORT = {"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf", "el1": "edgelist1"}
_SHORT |= {"el2": "edgelist2", "nl1": "nodelist1", "nl2": "nodelist2"}


@dataclass
class _Side:
    """The rows or the columns."""

    size: int
    labels: list[str]
    embedded: bool
    known: dict[str, int] = field(default_factory=dict)  # the position of each embedded label

    def locate(self, words: Words, indices: np.ndarray) -> np.ndarray:
        if not self.embedded:
            return words.nodes(indices, self.size)
        known = self.known
        for label in self.labels:
            known.setdefault(label.translate(_HIDE), len(known))
        found = np.array([known.setdefault(w, len(known)) for w in words.texts(indices)], np.int64)
        if (is_extra := found >= self.size).any():
            raise words.fault(indices[is_extra.argmax()], f"is one more than {self.size:,} labels")
        return found

    def nodes(self) -> np.ndarray:
        """With embedded labels, a node that has no edge and no listed label has no name either."""
        if self.embedded:
            return typed_names([label.translate(_SHOW) for label in self.known])
        return numbered(self.size)


@dataclass
class _Header:
    counts: dict[str, int] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)  # by owner; "" is both sides
    embedded: set[str] = field(default_factory=set)
    format: str = "fullmatrix"
    has_diagonal: bool = True
    end: int = 0

    def side(self, owner: str) -> _Side:
        size = self.counts.get("n" + owner[0], self.counts.get("n"))
        if size is None:
            raise CoterieError("the DL header does not give the number of nodes, N")
        labels = self.labels.get(owner, self.labels.get("", []))
        if labels and len(labels) != size:
            raise CoterieError(
                f"there are {len(labels):,} labels for {size:,} nodes; "
                "a label with a space or a comma needs quotes"
            )
        return _Side(size, labels, bool(self.embedded & {owner, ""}))


def read(source: Opened, request: Request) -> Edges:
    text = source.whole_text()
    header = _read_header(text)
    rows, columns = header.side("row"), header.side("col")
    check_size(rows.size + columns.size * (rows.size != columns.size), len(text) // 4)
    is_two_sided = (
        header.format.endswith("2")
        or rows.size != columns.size
        or bool(rows.labels and columns.labels and sorted(rows.labels) != sorted(columns.labels))
    )
    if not is_two_sided:
        rows.labels = rows.labels or columns.labels
    chosen, weight = _choose_layers(header, request)
    body = _QUOTED.sub(lambda quoted: quoted[1].translate(_HIDE), text[header.end :])
    body, line = body.replace(",", " "), text.count("\n", 0, header.end) + 1
    weighted = wants_weights(weight)
    if "list" not in header.format:
        words = Words(body, line)
        parts = [_matrix(words, header, rows, columns, layer, weighted) for layer in chosen]
        *ends, weights = joined(parts)
        if not is_two_sided and rows.embedded and columns.embedded:
            is_two_sided = rows.known.keys() != columns.known.keys()
            if not is_two_sided:
                ends[1] = np.array([rows.known[label] for label in columns.known], int)[ends[1]]
        elif not is_two_sided and columns.embedded:
            rows = columns
    else:
        layers = re.split(r"(?m)^[ \t]*+[!|][ \t]*+$", body)
        if sum(bool(part.strip()) for part in layers[header.counts.get("nm", 1) :]) or (
            chosen[-1] >= len(layers)
        ):
            raise CoterieError("the number of lists between '!' lines is not the header's NM")
        parts = []
        for layer in chosen:
            words = Words(layers[layer], line + "".join(layers[:layer]).count("\n"))
            parts.append(_lists(words, header, rows, columns if is_two_sided else rows, weighted))
        *ends, weights = joined(parts)

    if not (is_two_sided or rows.embedded) and columns.labels and columns.labels != rows.labels:
        position = {label: row for row, label in enumerate(rows.labels)}
        ends[1] = np.array([position[label] for label in columns.labels])[ends[1]]

    sides = [rows, columns][: 1 + is_two_sided]
    edges = Edges(rows.nodes(), ends[0], ends[1], is_matrix=header.format == "fullmatrix")
    if is_two_sided:
        edges = two_sided(edges, edges.nodes, columns.nodes())._replace(side_names=AXIS_NAMES)
    if all(side.labels and not side.embedded for side in sides):
        names = np.array([label for side in sides for label in side.labels], object)
        edges = edges._replace(attributes={"name": names})
    if request.layer is not None:
        titles = dict(enumerate(header.labels.get("mat", [])))
        names = np.array([titles.get(layer, layer + 1) for layer in chosen], object)
        edges = with_layers(edges, np.repeat(names, [len(part[0]) for part in parts]), str)
    edges = with_weights(edges, weights, weight)
    return with_direction(edges, request, False if "half" in header.format else None)


def _read_header(text: str) -> _Header:
    header = _Header()
    while (found := _KEYWORD.match(text, header.end)) and found["other"] is None:
        header.end = found.end()
        owner = (found["owner"] or "").lower().replace("level", "matrix")[:3]
        if found["data"]:
            return header
        if found["count"]:
            header.counts[found["count"].lower()] = int(found["number"])
        elif found["format"]:
            header.format = _SHORT.get(found["format"].lower(), found["format"].lower())
            if header.format not in _SHORT.values():
                break
        elif found["diagonal"]:
            header.has_diagonal = found["diagonal"].lower() == "present"
        elif found["embedded"]:
            header.embedded.add(owner)
        elif found["labels"]:
            labels = header.labels[owner] = []
            while label := _LABEL.match(text, header.end):
                labels.append(label[3] or label[2])
                header.end = label.end()
    assert found is not None
    line, keyword = text.count("\n", 0, found.start("keyword")) + 1, found["keyword"]
    if not keyword:
        raise CoterieError("the DL header has no 'DATA:' after it: the file may be cut short")
    is_link = "file" in keyword.lower()
    what = "points to another file, which is never opened" if is_link else "is not read in DL"
    raise CoterieError(f"line {line}: {shown(keyword)} {what}")


def _choose_layers(header: _Header, request: Request) -> tuple[range, Any]:
    """Which of the file's matrices to read, and what is left of the request for weights."""
    n_layers, names = header.counts.get("nm", 1), header.labels.get("mat", [])
    weight = request.weight
    if weight in names[:n_layers]:
        return range(names.index(weight), names.index(weight) + 1), AUTO
    if n_layers == 1 or (n_layers and request.layer is not None):
        return range(n_layers), weight
    if str(weight).isdecimal() and 1 <= int(weight) <= n_layers:
        return range(int(weight) - 1, int(weight)), AUTO
    raise CoterieError(
        f"the file holds {n_layers:,} matrices; read all with layer='relation' (--layer relation), "
        "or choose one with weight= (--weight): " + (listed(names) or "its number from 1")
    )


def _matrix(
    words: Words, header: _Header, rows: _Side, columns: _Side, layer: int, weighted: bool
) -> tuple[Any, ...]:
    height, width, gap = rows.size, columns.size, int(not header.has_diagonal)
    is_full = header.format == "fullmatrix"
    if height != width and (gap or not is_full):
        raise CoterieError("only a square matrix can leave out its diagonal or one half")
    n_cells = (height * width if is_full else height * (height + 1) // 2) - gap * height
    n_words = n_cells + height * rows.embedded + width * columns.embedded
    indices = words.spread()[1]
    if len(indices) != (needed := n_words * header.counts.get("nm", 1)):
        raise CoterieError(
            f"the header calls for {needed:,} values, and {len(indices):,} follow: "
            "the file is damaged or cut short"
        )
    indices = indices[layer * n_words :][:n_words]
    column_order = None
    if columns.embedded:
        column_order, indices = columns.locate(words, indices[:width]), indices[width:]
    row = np.arange(height)
    lengths = {"upperhalf": height - row, "lowerhalf": row + 1}.get(header.format, 0 * row + width)
    starts = np.cumsum(lengths - gap) - (lengths - gap)
    row_order = row
    if rows.embedded:
        row_order = rows.locate(words, indices[starts + row])
        indices = np.delete(indices, starts + row)
    if any(side.embedded and len(side.known) < side.size for side in (rows, columns)):
        raise CoterieError("two rows, or two columns, of the matrix have the same label")
    cells, weights = words.entries(indices, weighted)
    source = np.searchsorted(starts, cells, "right") - 1
    target = cells - starts[source] + source * (header.format == "upperhalf")
    target += gap * (target >= source)
    if column_order is None:
        column_order = row_order if height == width else np.arange(width)
    elif not rows.embedded and height == width:
        row_order = column_order
    return row_order[source], column_order[target], weights


def _lists(
    words: Words, header: _Header, rows: _Side, columns: _Side, weighted: bool
) -> tuple[Any, ...]:
    sources = rows.locate(words, words.first)
    if header.format.startswith("node"):
        owners, indices = words.spread(1)
        return sources[owners], columns.locate(words, indices), None
    words.require(words.counts <= 3, "two nodes and a weight")
    is_edge = words.counts > 1  # a label alone is a node without edges
    words.require(is_edge | rows.embedded, "a pair of nodes")
    weights = words.edge_weights((words.counts == 3) & weighted)
    targets = columns.locate(words, words.first[is_edge] + 1)
    return sources[is_edge], targets, None if weights is None else weights[is_edge]
