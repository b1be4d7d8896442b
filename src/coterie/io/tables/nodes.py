"""A table of nodes, which adds nodes without edges, display names and attributes."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.files import find_format, opened
from coterie.io.names import name_array, plain_name, spelled, typed_names
from coterie.io.objects.attributes import are_classes
from coterie.io.objects.graphs import is_instance
from coterie.io.output.cells import unshielded
from coterie.io.request import Request
from coterie.io.tables.arrow import to_list
from coterie.io.tables.columns import SAMPLE_ROWS, is_numeral
from coterie.io.tables.decimals import parse_numbers
from coterie.io.tables.dialect import MAX_TITLE_ROWS, Row, column_cells, shown
from coterie.io.tables.headings import column_key, is_index, is_total
from coterie.io.tables.node_rows import column_rows, find_named, sheet_rows, text_rows
from coterie.phrases import counted, listed

_ID_WORDS = "id node vertex key nodename name label"
_NAME_WORDS = "name label displayname fullname nodename title"
_CODE = re.compile(r"0\d|\+|\d{16}")  # a postcode, a telephone number or a long id
_MISSING = ("", "na", "n/a", "nan", "#n/a")


def with_nodes(edges: Edges, table: Any, encoding: str | None = None) -> Edges:
    """Join a file, a data frame or a list of names to the edges."""
    if isinstance(table, str | os.PathLike) or hasattr(table, "read"):
        with opened(table, encoding, folders=True) as source:
            form = find_format(source)
            if form == "xlsx":
                from coterie.io.tables.spreadsheet import read_sheets

                with sheet_rows(read_sheets(source), "nodes node vertices nodelist") as rows:
                    return _join(edges, rows)
            if form == "parquet":
                from coterie.io.tables.parquet import read_table

                return _join(edges, _frame_rows(read_table(source)))
            if form != "text":
                raise CoterieError(f"a node table is text, xlsx or Parquet, not {form}")
            text = source.whole_text()
            # Below a first line of one word, each line is one name, spaces and all.
            is_list = re.match(r"[^\s,;|]+\n", text) and not re.search("[,;|\t]", text)
            return _join(edges, text_rows(text, "," if is_list else None))
    if hasattr(table, "columns"):
        return _join(edges, _frame_rows(table))
    if isinstance(table, Mapping) or not isinstance(table, Iterable):
        raise CoterieError("nodes must be a file, a data frame or a list of names")
    known = set(edges.nodes.tolist())
    try:
        names = dict.fromkeys(name_array(list(table)).tolist())
    except TypeError as error:
        raise CoterieError(f"node names must be hashable: {error}") from None
    more = [name for name in names if name not in known]
    return _with_more_nodes(edges, more, [False] * len(more))


def read_names(file: Any, nodes: np.ndarray, encoding: str | None) -> list[Any]:
    """The nodes in a list, by each row's first cell. A first row that names none is a header."""
    with opened(file, encoding) as source:
        rows = list(text_rows(source.whole_text(), ","))
    known = set(map(str, nodes.tolist()))
    names = []
    for row in rows:
        whole = ",".join(row.cells)
        names.append(whole if whole in known else unshielded(row.cells[0]))
    return spelled(names[1:] if len(names) > 1 and names[0] not in known else names, nodes)


def _frame_rows(frame: Any) -> Iterable[Row]:
    if is_instance(frame, "pandas", "DataFrame"):
        if frame.index.name or not np.array_equal(frame.index, np.arange(len(frame))):
            frame = frame.reset_index(allow_duplicates=True)
        values = frame.astype(object).where(frame.notna(), None)
        return column_rows(frame.columns, [column.tolist() for _, column in values.items()])
    table = frame.to_arrow() if hasattr(frame, "to_arrow") else frame
    return column_rows(table.schema.names, map(to_list, table.columns))


def _join(edges: Edges, given: Iterable[Row]) -> Edges:
    known = {str(node) for node in edges.nodes.tolist()}
    header, rows = _split([row for row in given if _is_node_row(row, known)], known)
    columns = [column_cells(rows, column) for column in range(len(header))]
    sided = [
        c for c, name in enumerate(header) if edges.sides is not None and name in edges.side_names
    ]
    key = sided[0] if len(sided) == 1 else _id_column(header, columns, known)
    ids = list(map(plain_name, columns[key])) if edges.nodes.dtype.kind == "i" else columns[key]
    columns[key] = list(map(str, spelled(ids, edges.nodes)))
    row_of: dict[tuple[bool, str], int] = {}  # by side and id
    for at, node in enumerate(zip(_sides(edges, header, columns, key), columns[key], strict=True)):
        first = rows[row_of.setdefault(node, at)]
        if not node[1]:
            raise CoterieError(f"line {rows[at].line}: {listed(rows[at].cells)} has no node")
        if first.cells != rows[at].cells:
            raise CoterieError(
                f"line {rows[at].line}: the node {shown(node[1])} is on line {first.line} too"
            )
    linked = set(_keys(edges))
    sides = [side for side, name in row_of if (side, name) not in linked]
    more = [name for side, name in row_of if (side, name) not in linked]
    if more and more[-1] == columns[key][-1] and is_total(more[-1]):
        raise CoterieError(
            f"line {rows[-1].line}: {shown(more[-1])} looks like a summary of the rows above. "
            "Remove the line, or move it up if it is a node"
        )
    are_numbers = edges.nodes.dtype.kind == "i"
    edges = _with_more_nodes(edges, typed_names(more).tolist() if are_numbers else more, sides)
    places = np.array([row_of.get(node, -1) for node in _keys(edges)], np.int64)

    others = [c for c, name in enumerate(header) if c != key and not is_index(name)]
    attributes = dict(edges.attributes)
    headings = ["" if _holds_classes(header[c], columns[c]) else header[c] for c in others]
    shown_as = find_named(headings, _NAME_WORDS)
    for at, column in enumerate(others):
        cells = np.array([*columns[column], ""], object)[places].tolist()
        if at == shown_as:
            names = zip(cells, edges.nodes.tolist(), strict=True)
            attributes["name"] = np.array([cell or str(node) for cell, node in names], object)
        else:
            attributes[header[column]] = _typed(cells)
    notes = [f"The node table is matched on its column {header[key]!r}."]
    if unlisted := int(np.count_nonzero(places < 0)):
        notes.append(f"It lacks {counted(unlisted, 'node')} of the edges.")
    return edges._replace(attributes=attributes, notes=(*edges.notes, " ".join(notes)))


def _keys(edges: Edges) -> Iterable[tuple[bool, str]]:
    sides = [False] * len(edges.nodes) if edges.sides is None else edges.sides.tolist()
    return zip(sides, map(str, edges.nodes.tolist()), strict=True)


def _sides(edges: Edges, header: list[str], columns: list[list[str]], key: int) -> list[bool]:
    """Each row's side: by a column of the sides' names, by the heading of the ids, or by its id."""
    ids = columns[key]
    if edges.sides is None:
        return [False] * len(ids)
    for cells in columns:
        if set(cells) <= set(edges.side_names):
            return [cell == edges.side_names[1] for cell in cells]
    stems = [column_key(name).removesuffix("id") for name in (header[key], *edges.side_names)]
    if stems[0] in stems[1:] and stems[1] != stems[2]:
        return [stems[0] == stems[2]] * len(ids)
    first, second = ({name for side, name in _keys(edges) if side == s} for s in (False, True))
    if first != second and set(ids) in (first, second):
        return [set(ids) == second] * len(ids)
    if both := first.intersection(second, ids):
        raise CoterieError(
            f"both sides have a node {shown(min(both))}: head the ids with the name of one side, "
            f"{listed(edges.side_names)}, or add a column side that holds those names"
        )
    usual = len(second.intersection(ids)) > len(first.intersection(ids))  # for a node without edges
    return [name in second or (usual and name not in first) for name in ids]


def _holds_classes(heading: str, cells: list[str]) -> bool:
    """People share names, but a label or a title that many share is a class."""
    return column_key(heading).startswith(("label", "title")) and are_classes(cells)


def _is_node_row(row: Row, known: set[str]) -> bool:
    is_remark = row.is_marked or row.cells[0].startswith("```")
    return not is_remark or len(row.cells) > 1 or row.cells[0] in known


def _split(rows: list[Row], known: set[str]) -> tuple[list[str], list[Row]]:
    """The header, made up if there is none, and the rows of nodes."""
    if not rows:
        raise CoterieError("the node table is empty")
    top = rows[:MAX_TITLE_ROWS]
    top = top[: next((at for at, row in enumerate(top) if row.cells[0] in known), len(top))]
    width = max(len(row.cells) for row in rows[len(top) :][:SAMPLE_ROWS] or rows)
    wide = [at for at, row in enumerate(top) if len(row.cells) >= min(width, 2)]
    start = next((at for at in wide if find_named(top[at].cells, _ID_WORDS) is not None), None)
    if start is None and (not top or any(map(is_numeral, top[0].cells))):
        is_name = width == 2 and len({row.cells[-1] for row in rows}) == len(rows)
        is_name = is_name and not is_numeral(rows[0].cells[-1])
        others = ["name"] if is_name else [f"column {n}" for n in range(2, width + 1)]
        header, body = ["node", *others], rows
    else:
        if start is None:
            start = wide[0] if wide else 0
            if width == 1 and not all(map(is_numeral, known)):
                raise CoterieError(
                    f"line {top[0].line}: {shown(top[0].cells[0])} could be a header or a node: "
                    "start the table with the header id"
                )
        header = rows[start].cells
        body = [row for row in rows[start + 1 :] if row.cells != header]
        if body and all(len(row.cells) == len(header) + 1 for row in body):
            header = ["", *header]  # R leaves its row names without a heading.
    for line, cells, _ in body:
        if len(cells) > len(header):
            raise CoterieError(
                f"line {line}: {listed(cells)} has more cells than the table's "
                f"{counted(len(header), 'column')}. A cell that holds the delimiter needs quotes"
            )
    return header, body


def _id_column(header: list[str], columns: list[list[str]], known: set[str]) -> int:
    """The column with a usual name or, if the edges do not use it, the one that they do."""
    named = zip(header, columns, strict=True)
    headings = ["" if len(header) > 1 and _holds_classes(h, cells) else h for h, cells in named]
    usual = find_named(headings, _ID_WORDS)
    if usual is None:
        usual = next((c for c, name in enumerate(headings) if not is_index(name)), 0)
    if not known or not known.isdisjoint(columns[usual]):
        return usual
    plain = set(map(plain_name, known))
    matches = [len(plain.intersection(map(plain_name, cells))) for cells in columns]
    if matches[usual]:
        return usual
    best = int(np.argmax(matches))
    if not matches[best] or 2 * len(set(columns[best])) <= len(columns[best]):
        raise CoterieError(
            f"no column names the nodes of the edges, such as {listed(sorted(known)[:3])}; "
            f"the column {header[usual]!r} holds {listed(columns[usual][:3]) or 'nothing'}"
        )
    return best


def _with_more_nodes(edges: Edges, more: list[Any], sides: list[bool]) -> Edges:
    """Add nodes without edges. Names that were sorted stay so."""
    if not more:
        return edges
    nodes = name_array([*edges.nodes.tolist(), *more])
    order = np.arange(len(nodes))
    with suppress(TypeError):
        if not edges.is_matrix and (edges.nodes[:-1] < edges.nodes[1:]).all():
            order = np.argsort(nodes, kind="stable")
    if edges.sides is not None:  # The first side stays first.
        every = np.append(edges.sides, sides)
        order = order[np.argsort(every[order], kind="stable")]
        edges = edges._replace(sides=every[order])
    position = np.argsort(order).astype(np.int32)
    attributes = {}
    for name, values in edges.attributes.items():
        filler = np.full(len(more), np.nan if values.dtype.kind in "iuf" else None)
        added = np.array(list(map(str, more)), object) if name == "name" else filler
        attributes[name] = np.concatenate([values, added])[order]
    return edges._replace(
        nodes=nodes[order],
        source=position[edges.source],
        target=position[edges.target],
        attributes=attributes,
        notes=(*edges.notes, f"Added {counted(len(more), 'node')} without edges."),
    )


def _typed(cells: list[str]) -> np.ndarray:
    """Integers, floats with NaN for a gap, or text with ``None`` for one."""
    if (integers := typed_names(cells)).dtype.kind == "i":
        return integers
    given = [cell.lower() not in _MISSING for cell in cells]
    texts = list(compress(cells, given))
    if texts and is_numeral(texts[0][:1] + "0") and not any(map(_CODE.match, texts)):
        with suppress(CoterieError):  # Numbers that are open to two readings stay text.
            numbers, bad = parse_numbers(pa.chunked_array([texts], pa.string()), Request(), str)
            if bad is None:
                values = np.full(len(cells), np.nan)
                values[given] = numbers
                return values
    return np.array([cell or None for cell in cells], object)
