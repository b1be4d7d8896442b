"""Read communities back: a result of ours, or a table of nodes and labels from elsewhere."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.labels import Labelling
from coterie.graph.modes import Modes, renamed, spellings
from coterie.io.files import Opened, find_format, opened, read_as
from coterie.io.names import gaps_among_integers, locate, name_array
from coterie.io.output import networks
from coterie.io.output.cells import unshielded
from coterie.io.output.columns import Columns, Facts, typed_columns
from coterie.io.output.stored import DETAIL, KEY, parse_facts
from coterie.io.request import Request
from coterie.io.tables.arrow import to_list
from coterie.io.tables.columns import SAMPLE_ROWS, is_numeral
from coterie.io.tables.dialect import MAX_TITLE_ROWS, Row, shown
from coterie.io.tables.node_rows import column_rows, find_named, sheet_rows, text_rows
from coterie.phrases import listed

Stored = tuple[Columns, Facts]

# Earlier words win: in Gephi's tables, Label is the node's caption.
_LABEL_WORDS = "community modularityclass cluster membership partition group class module label"
_NODE_WORDS = "node vertex id name"
_FIX = "start the table with the header node,community"
_OUR_HEADER = re.compile(rf"node([,\t])(?:side\1)?community(?:\1(?:{DETAIL.pattern}|name))*\n")
_CELL = r'(?:[^\s,"#%][^,"\t\r\n]*+(?<!\s)|"(?:[^"]|"")*+")'


def read_labels(file: Any, *, encoding: str | None = None) -> Labelling:
    """Read the communities in anything that `opened` takes."""
    return read_result(file, encoding)[0]


def read_result(file: Any, encoding: str | None) -> tuple[Labelling, dict[str, np.ndarray], Facts]:
    """The communities, any further columns of a result, and what the file says of it."""
    with opened(file, encoding, folders=True) as source:
        is_json = re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"|\xff\xfe\{\0', source.start)
        form = "text" if is_json or source.name.lower().endswith(".json") else find_format(source)
        reader = {"text": _from_text, "parquet": _from_parquet, "xlsx": _from_workbook}.get(form)
        columns, facts = reader(source) if reader else _from_network(source, form)
        labelling, details = typed_columns(columns, facts)
        _refuse_gaps(labelling)
        return labelling, details, facts


def spelled_like(labelling: Labelling, target: Any) -> Labelling:
    """Name nodes as a graph or labelling does: 7 is an integer in one file, and text in another."""
    nodes, modes = labelling.nodes, labelling.modes
    assert nodes is not None
    if modes is not None and target.modes is not None:
        if not modes.ids.dtype.kind == target.modes.ids.dtype.kind == "i":
            modes = target.modes.spelled(modes)
    elif not nodes.dtype.kind == target.nodes.dtype.kind == "i":
        known = spellings(target)
        nodes = name_array([known.get(str(node), node) for node in nodes.tolist()])
    return labelling._replace(nodes=renamed(nodes, modes, target), modes=modes)


def shared_nodes(first: Labelling, second: Labelling, *, nested: bool) -> list[Labelling]:
    """Keep the nodes that both files name. If ``nested``, those must be all of one file's."""
    assert first.nodes is not None
    others = spelled_like(second, first).nodes
    assert others is not None
    positions = locate(first.nodes, others)
    shared = np.flatnonzero(positions >= 0)
    if len(shared) == 0 or (nested and len(shared) < min(len(first.nodes), len(others))):
        only_first = first.nodes[positions < 0][:1].tolist()
        only_second = np.delete(others, positions[shared])[:1].tolist()
        raise CoterieError(
            f"each file has nodes that the other lacks, such as {listed(only_first)} and "
            f"{listed(only_second)}; "
            + (f"--common uses the {len(shared):,} in both" if len(shared) else "none is in both")
        )
    kept = first.select(shared), second.select(positions[shared])
    return [labelling._replace(nodes=None) for labelling in kept]


def _refuse_gaps(labelling: Labelling) -> None:
    """Among numbered communities, NA is no label: its nodes would pass for one more community."""
    codes, communities, nodes, _ = labelling
    gaps = gaps_among_integers(communities) if communities.dtype == object else []
    if nodes is not None and 0 < len(gaps) < len(communities):
        node = nodes.item(int(np.argmax(codes == gaps[0])))
        raise CoterieError(
            f"the node {node!r} has {communities[gaps[0]]!r} for a community, which looks like a "
            "missing value, as the others are numbers. Remove such rows, or give them a number"
        )


def _from_text(source: Opened) -> Stored:
    source.text.reconfigure(newline="")  # A quoted name keeps its own line breaks.
    text = source.text.read().removeprefix("\ufeff")
    if re.match(r'\s*\{\s*"', text):
        return _from_json(text)
    if "\0" in text:
        raise CoterieError("this is not text in this encoding; set encoding= (--encoding)")
    ours = _from_our_table(text)
    columns = ours or _from_rows(text_rows(text))
    for name in ("node", "side") if "'" in text else ():
        if name in columns:
            columns[name] = list(map(unshielded, columns[name]))
    # We quote digits that are text.
    is_text = ours and "side" not in ours and text.startswith('"', text.index("\n") + 1)
    facts: Facts = {"node_type": "text"} if is_text else {}
    if ours and list(ours)[1] == "side":  # In another place, a side may be a mere attribute.
        facts["graph_kind"] = {"two_mode": True}
    return columns, facts


def _from_json(text: str) -> Stored:
    facts = parse_facts(text)
    given = facts.get("membership")
    columns = {k: v for k, v in given.items() if _is_ours(k)} if isinstance(given, dict) else {}
    lengths = {len(values) if isinstance(values, list) else -1 for values in columns.values()}
    if not {"node", "community"} <= columns.keys() or len(lengths) > 1 or -1 in lengths:
        raise CoterieError(
            'JSON needs "membership": {"node": [...], "community": [...]}, in lists of one length'
        )
    return columns, facts


def _from_parquet(source: Opened) -> Stored:
    from coterie.io.tables.parquet import read_table

    table = read_table(source)
    names, stored = table.schema.names, (table.schema.metadata or {}).get(KEY.encode())
    facts = parse_facts(stored) if stored else {}
    if facts and names[0] == "node" and "community" in names:
        return {name: table[name].to_pylist() for name in names if _is_ours(name)}, facts
    return _from_rows(column_rows(names, map(to_list, table.columns))), {}


def _from_workbook(source: Opened) -> Stored:
    from coterie.io.tables.spreadsheet import as_text, read_sheets

    sheets = {sheet.name: sheet for sheet in read_sheets(source)}
    about = sheets.pop(KEY, None) if len(sheets) > 1 else None
    facts = parse_facts("".join(as_text(c) for row in about.values for c in row)) if about else {}
    values = sheets["communities"].values if facts and "communities" in sheets else [[]]
    if values[0][:1] == ["node"] and "community" in values[0]:
        places = {name: values[0].index(name) for name in values[0] if _is_ours(name)}
        filled = [row for row in values[1:] if row[:2] != ["", ""]]
        return {name: [as_text(row[at]) for row in filled] for name, at in places.items()}, facts
    with sheet_rows(list(sheets.values()), "communities labels clusters nodes") as rows:
        return _from_rows(rows), facts


def _from_network(source: Opened, form: str) -> Stored:
    if any(signature in source.start for signature in networks.SIGNATURES):
        facts, saved = networks.read_columns(source.binary)
        return saved, parse_facts(facts)
    edges = read_as(form, source, Request(weight=None))
    names = list(edges.attributes)
    if (found := find_named(names, _LABEL_WORDS.removesuffix(" label"))) is None:
        raise CoterieError(
            f"the nodes have no attribute 'community', only {listed(names) or 'ids'}"
        )
    table: Columns = {"node": edges.nodes, "community": edges.attributes[names[found]].tolist()}
    if edges.sides is not None:
        table["side"] = Modes(edges.nodes, edges.sides, edges.side_names).side_column().tolist()
    return table, {}


def _is_ours(name: Any) -> bool:
    return name in ("node", "community") or bool(DETAIL.fullmatch(str(name)))


def _from_our_table(text: str) -> Columns | None:
    """Read a table that is just as we write it, which needs no guesses and keeps any name exact."""
    if not (header := _OUR_HEADER.match(text)):
        return None
    delimiter, body = header[1], text[header.end() :]
    names = header[0].strip().split(delimiter)
    forms = {"node": _CELL, "side": _CELL, "community": "[0-9]++", "name": f"{_CELL}?"}
    row = delimiter.join(forms.get(name, r"[\w.-]++") for name in names)
    if not re.fullmatch(f"(?:{row}\n)++", body):
        return None
    cells = list(
        chain.from_iterable(csv.reader(io.StringIO(body, newline=""), delimiter=delimiter))
    )
    return {name: cells[place :: len(names)] for place, name in enumerate(names)}


def _from_rows(rows: Iterator[Row]) -> Columns:
    sample = list(islice(rows, SAMPLE_ROWS))
    start, node, label, width = _find_columns(sample)
    kept = []
    for line, cells, is_marked in chain(sample[start:], rows):
        if max(node, label) < len(cells) <= width and cells[node] and cells[label]:
            kept.append(cells)
        elif not is_marked:
            raise CoterieError(f"line {line}: {listed(cells)} is not a node and its community")
    if not kept:
        raise CoterieError("there are no labels")
    header = [name.lower().replace(" ", "_") for name in sample[start - 1].cells] if start else []
    places = {name: at for at, name in enumerate(header) if DETAIL.fullmatch(name)}
    places = {name: at for name, at in places.items() if at not in (node, label)}
    places |= {"node": node, "community": label}
    return {
        name: [cells[at] if at < len(cells) else "" for cells in kept]
        for name, at in places.items()
    }


def _find_columns(rows: list[Row]) -> tuple[int, int, int, int]:
    """The first row of labels, the columns of the node and the label, and the table's width."""
    for start, row in enumerate(rows[:MAX_TITLE_ROWS]):
        label = find_named(row.cells, _LABEL_WORDS)
        node = find_named(row.cells, _NODE_WORDS)
        if label is None or len(row.cells) < 2:
            continue
        # Without a word for the node too, this may be a row whose label is "group".
        is_labelled = any(_recurs(above, label, rows) for above in rows[: start + 1])
        if node is None and (is_labelled or any(map(is_numeral, row.cells))):
            continue
        others = [column for column in range(len(row.cells)) if column != label]
        if node is None:  # An unnamed first column is an index, unless there is no other.
            node = next((column for column in others if row.cells[column]), 0)
        return start + 1, node, label, len(row.cells)

    plain = [row for row in rows if not row.is_marked]
    if len(plain) < 2:
        return 0, 0, 1, 2
    first, *rest = plain
    place = f"line {first.line}: {shown(', '.join(first.cells))}"
    if len(first.cells) != 2:
        raise CoterieError(f"{place} does not show the node and the community: {_FIX}")
    if first.cells[0] and (any(map(is_numeral, first.cells)) or _recurs(first, 1, rest)):
        return 0, 0, 1, 2
    if not first.cells[0] or any(all(is_numeral(r.cells[end]) for r in rest) for end in (0, -1)):
        return rows.index(first) + 1, 0, 1, 2
    raise CoterieError(f"{place} could be a header or a node: {_FIX}")


def _recurs(row: Row, column: int, rows: list[Row]) -> bool:
    """Whether another row has the same cell in this column, as a label does and a heading not."""
    cell = row.cells[column : column + 1]
    others = (other.cells[column : column + 1] for other in rows if other is not row)
    return bool(cell) and cell in others
