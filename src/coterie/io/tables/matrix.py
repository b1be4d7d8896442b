"""Matrices written as tables, with the nodes' names along the top and the left."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from coterie.errors import CoterieError
from coterie.io.edges import AUTO, AXIS_NAMES, Edges, Hint
from coterie.io.files import Opened
from coterie.io.names import typed_names
from coterie.io.request import Request
from coterie.io.tables import crosstab
from coterie.io.tables.columns import SAMPLE_ROWS, counts_up, is_numeral, is_numeric
from coterie.io.tables.decimals import parse_weights
from coterie.io.tables.dialect import MAX_TITLE_ROWS, Row, find_delimiter, given_delimiter, shown
from coterie.io.tables.headings import names_a_kind
from coterie.io.tables.node_rows import text_rows
from coterie.phrases import counted

_NO_EDGE = frozenset(["", "0", "0.0", "0,0", "-", "False", "FALSE"])
_TRUE = {"True": "1", "TRUE": "1"}
_NOT_GIVEN = ("na", "n/a", "nan", "x")  # usual on a diagonal
_FIX = "; if rows and columns name different things, pass two_mode=True (--two-mode)"


def read(source: Opened, request: Request) -> Edges:
    """Read text that the user calls a matrix, with or without names."""
    text = source.whole_text()
    delimiter = given_delimiter(request.delimiter) or find_delimiter(text)
    return from_rows(text_rows(text, delimiter), request._replace(delimiter=delimiter))


def has_labels(rows: Iterable[Row]) -> bool:
    """Whether these first rows of a table can only be those of a labelled matrix."""
    return _find_labels(list(islice(rows, SAMPLE_ROWS)), on_trust=False) is not None


def is_matrix(rows: Iterable[Row], request: Request) -> bool:
    """Whether these first rows are those of a labelled matrix, with one set of nodes or two."""
    if request.source is not None:
        return False
    head = list(islice(rows, SAMPLE_ROWS))
    return has_labels(head) or (
        request.allows_crosstab and _find_crosstab(head, request.two_mode) is not None
    )


def from_rows(rows: Iterable[Row], request: Request) -> Edges:
    """The edges of a matrix. Only the cells that are not zero are kept."""
    if request.weight not in (AUTO, None, "weight"):
        raise CoterieError(f"a matrix has no weight {request.weight!r}: its cells are the weights")
    rows = iter(rows)
    head = list(islice(rows, SAMPLE_ROWS))
    if not head:
        raise CoterieError("there is no matrix: the input is empty, or holds only comments")
    square = _find_labels(head, on_trust=True)
    found = square or _find_crosstab(head, two_mode=True)
    start, top = found or (1, head[0].cells)
    if not found and is_numeric(top):
        start, top = 0, [str(column) for column in range(len(top))]
    crosstab.refuse_margins(top, [""])
    position = _positions(top, head[max(start - 1, 0)].line)
    loosely = {_loose(name): node for name, node in position.items()}
    labels = {row.cells[0] for row in head[start:]}
    is_square = bool(square) and (not request.two_mode or labels == set(top))
    left: dict[str, int] = {}  # each row's line
    sources: list[int] = []
    targets: list[int] = []
    texts: list[str] = []
    own_columns: dict[int, str] = {}
    for line, cells, is_marked in chain(head[start:], rows):
        label, cells = (cells[0], cells[1:]) if found else (str(len(left)), cells)
        node = position.get(label, loosely.get(_loose(label))) if is_square else len(left)
        if is_marked and (node is None if is_square else not is_numeric(cells)):
            continue
        if not label or label.startswith("```"):
            raise CoterieError(f"line {line}: {shown(label)} is no name for a row of the matrix")
        if node is None:
            raise CoterieError(f"line {line}: the matrix row {shown(label)} has no column{_FIX}")
        if label in left or own_columns.setdefault(node, label) != label:
            earlier = left.get(label) or left[own_columns[node]]
            raise CoterieError(
                f"line {line}: the matrix row {shown(label)} is on line {earlier} too"
            )
        if len(cells) > len(top):
            raise CoterieError(
                f"line {line}: {counted(len(cells), 'value')}, in a matrix of {len(top):,} columns"
            )
        left[label] = line
        filled = [column for column, cell in enumerate(cells) if cell not in _NO_EDGE]
        if found and not is_square:
            filled = [column for column in filled if cells[column].lower() not in _NOT_GIVEN[:3]]
        elif node in filled and cells[node].lower() in _NOT_GIVEN:
            filled.remove(node)
        sources += [node] * len(filled)
        targets += filled
        texts += [_TRUE.get(cells[column], cells[column]) for column in filled]
    if is_square and len(left) < len(top):
        missing = next(name for node, name in enumerate(top) if node not in own_columns)
        raise CoterieError(f"the matrix has a column {shown(missing)} but no such row{_FIX}")
    names = [own_columns[node] for node in range(len(left))]

    def place(cell: int) -> str:
        return f"line {left[names[sources[cell]]]}, column {shown(top[targets[cell]])}"

    advice = "a matrix with text among its values is not read, so remove any column of text"
    values = parse_weights(pa.chunked_array([texts], pa.string()), request, place, advice)
    kept = values != 0
    source, target = (np.array(end, np.int32)[kept] for end in (sources, targets))
    weights = None if request.weight is None or (values[kept] == 1).all() else values[kept]
    if is_square or (not found and len(left) == len(top)):
        notes = ("Read as an adjacency matrix.",)
        edges = Edges(
            typed_names(names if found else top), source, target, weights, notes, is_matrix=True
        )
        # Under a corner such as user, the numbers along the top may be those of items.
        is_open = found and request.two_mode is None and names_a_kind(head[start - 1].cells[0])
        if is_open and edges.nodes.dtype != object:
            return edges._replace(hint=Hint.DIFFERENT_WORDS, side_names=AXIS_NAMES)
        return edges
    heading = head[start - 1].cells
    corner = heading[0] if found and len(heading) > len(top) else None
    edges = Edges(np.empty(0), source, target, weights, is_matrix=True)
    return crosstab.with_axes(edges, typed_names(names), typed_names(top), corner, None)


def _find_crosstab(rows: list[Row], two_mode: bool | None) -> tuple[int, list[str]] | None:
    """As `_find_labels`, for rows and columns that name different things."""
    width = max(
        (len(row.cells) for row in rows[: 2 * MAX_TITLE_ROWS] if not row.is_marked), default=0
    )
    for start, heading in enumerate(rows[:MAX_TITLE_ROWS], 1):
        # Only a title may stand above, and that is narrower.
        if not heading.is_marked and len(heading.cells) >= max(width - 1, 3):
            body = [row.cells for row in rows[start:] if not row.is_marked]
            lacks_corner = all(len(cells) == len(heading.cells) + 1 for cells in body)
            cells = [""] * lacks_corner + heading.cells
            return (start, cells[1:]) if crosstab.is_crosstab(cells, body, two_mode) else None
    return None


def _positions(top: list[str], line: int) -> dict[str, int]:
    position: dict[str, int] = {}
    for column, name in enumerate(top):
        if position.setdefault(name, column) != column:
            raise CoterieError(f"line {line}: two columns of the matrix are named {shown(name)}")
    return position


def _find_labels(rows: list[Row], *, on_trust: bool) -> tuple[int, list[str]] | None:
    """The first row of values, and the names above it. Faults among them are reported later."""
    for start, heading in enumerate(rows[:MAX_TITLE_ROWS], 1):
        # The first cell is a corner, unless R has left that out.
        corner, *top = heading.cells
        body = [row.cells for row in rows[start : start + len(top) + 3]]
        if len(body) < 2:
            break
        if any(len(title.cells) >= max(len(heading.cells), 3) for title in rows[: start - 1]):
            continue  # Only a title may stand above, and that is narrower.
        lacks_corner = all(len(cells) == len(top) + 2 for cells in body)
        top = heading.cells if lacks_corner else top
        left, names = [cells[0] for cells in body], set(map(_loose, top))
        matches = len(names.intersection(map(_loose, left)))
        if matches < 2 or 2 * matches <= len(left):
            continue
        values = [cell for cells in body[:20] for cell in cells[1:]]
        words = [v for v in values if not (is_numeral(v) or v.lower() in (*_NO_EDGE, *_NOT_GIVEN))]
        if len(words) >= min(len(body), 20):  # as many as a column of nodes would have
            continue
        if is_numeric(top):  # Rows of edges can look like this.
            is_plain = matches == len(left) and (lacks_corner or not is_numeral(corner))
            is_short = len(top) <= 3 and counts_up(top) and top[0] == "0"
            if not is_plain or ((is_short or len(top) < 3) and not on_trust):
                continue
        if on_trust or len(top) > 2 or lacks_corner or corner not in {*values, *left}:
            return start, top
    return None


def _loose(name: str) -> str:
    """A name in any letter case, and as R rewrites it to head a column: X7, East.Asia."""
    name = unicodedata.normalize("NFC", name).casefold()
    return ("" if name[:1].isalpha() else "x") + re.sub(r"\W", ".", name)
