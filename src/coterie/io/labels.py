"""Read communities back: a result of ours, or a table of nodes and labels from elsewhere."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.labels import Labelling, locate, named_labelling
from coterie.io.edges import listed
from coterie.io.files import Opened, find_format, opened, read_as
from coterie.io.names import gaps_among_integers, name_array, spelled, typed_names
from coterie.io.output import networks
from coterie.io.output.cells import unshielded
from coterie.io.output.stored import KEY, decode_names, parse_facts
from coterie.io.request import Request
from coterie.io.tables.arrow import to_list
from coterie.io.tables.columns import SAMPLE_ROWS, is_numeral
from coterie.io.tables.dialect import MAX_TITLE_ROWS, Row, shown
from coterie.io.tables.node_rows import column_rows, find_named, sheet_rows, text_rows

Stored = tuple[np.ndarray, np.ndarray, dict[str, Any]]  # nodes, labels and facts

# Earlier words win: in Gephi's tables, Label is the node's caption.
_LABEL_WORDS = "community modularityclass cluster membership partition group class module label"
_NODE_WORDS = "node vertex id name"
_FIX = "start the table with the header node,community"


def read_labels(file: Any, *, encoding: str | None = None) -> Labelling:
    """Read the communities in anything that `opened` takes."""
    return read_result(file, encoding)[0]


def read_result(file: Any, encoding: str | None) -> tuple[Labelling, dict[str, Any]]:
    """The communities, and what the file says of how they were found."""
    with opened(file, encoding, folders=True) as source:
        is_json = re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"|\xff\xfe\{\0', source.start)
        form = "text" if is_json or source.name.lower().endswith(".json") else find_format(source)
        reader = {"text": _from_text, "parquet": _from_parquet, "xlsx": _from_workbook}.get(form)
        nodes, labels, facts = reader(source) if reader else _from_network(source, form)
        labelling = named_labelling(nodes, labels)
        _refuse_gaps(labelling)
        return labelling, facts


def spelled_like(labelling: Labelling, nodes: np.ndarray) -> Labelling:
    """Match names by their text: 7 is an integer in one file, and a string in another."""
    assert labelling.nodes is not None
    if labelling.nodes.dtype.kind == nodes.dtype.kind == "i":
        return labelling
    return labelling._replace(nodes=name_array(spelled(labelling.nodes.tolist(), nodes)))


def shared_nodes(first: Labelling, second: Labelling, *, nested: bool) -> list[Labelling]:
    """Keep the nodes that both files name. If ``nested``, those must be all of one file's."""
    assert first.nodes is not None
    others = spelled_like(second, first.nodes).nodes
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
    nodes, labels = ours or _from_rows(text_rows(text))
    nodes = list(map(unshielded, nodes)) if "'" in text else nodes
    is_text = ours and text.startswith('"', text.index("\n") + 1)  # We quote digits that are text.
    return name_array(nodes) if is_text else typed_names(nodes), typed_names(labels), {}


def _from_json(text: str) -> Stored:
    facts = parse_facts(text)
    try:
        nodes, labels = facts["membership"]["node"], facts["membership"]["community"]
    except (KeyError, TypeError):
        nodes = labels = None
    if not (isinstance(nodes, list) and isinstance(labels, list) and len(nodes) == len(labels)):
        raise CoterieError('JSON needs "membership": {"node": [...], "community": [...]}')
    return _stored(facts, nodes, labels)


def _from_parquet(source: Opened) -> Stored:
    from coterie.io.tables.parquet import read_table

    table = read_table(source)
    names, stored = table.schema.names, (table.schema.metadata or {}).get(KEY.encode())
    facts = parse_facts(stored) if stored else {}
    if facts and names[:2] == ["node", "community"]:
        return _stored(facts, table[0].to_pylist(), table[1].to_pylist())
    columns = map(to_list, table.columns)
    return _stored({}, *_from_rows(column_rows(names, columns)))


def _from_workbook(source: Opened) -> Stored:
    from coterie.io.tables.spreadsheet import as_text, read_sheets

    sheets = {sheet.name: sheet for sheet in read_sheets(source)}
    about = sheets.pop(KEY, None) if len(sheets) > 1 else None
    facts = parse_facts("".join(as_text(c) for row in about.values for c in row)) if about else {}
    values = sheets["communities"].values if facts and "communities" in sheets else [[]]
    if values[0][:2] == ["node", "community"]:
        cells = [list(map(as_text, row[:2])) for row in values[1:] if row[:2] != ["", ""]]
        return _stored(facts, [row[0] for row in cells], [row[1] for row in cells])
    with sheet_rows(list(sheets.values()), "communities labels clusters nodes") as rows:
        return _stored(facts, *_from_rows(rows))


def _from_network(source: Opened, form: str) -> Stored:
    if any(signature in source.start for signature in networks.SIGNATURES):
        facts, nodes, labels = networks.read_communities(source.binary)
        return _stored(parse_facts(facts), nodes, labels)
    edges = read_as(form, source, Request(weight=None))
    names = list(edges.attributes)
    if (found := find_named(names, _LABEL_WORDS.removesuffix(" label"))) is None:
        raise CoterieError(
            f"the nodes have no attribute 'community', only {listed(names) or 'ids'}"
        )
    return edges.nodes, _labels(edges.nodes.tolist(), edges.attributes[names[found]].tolist()), {}


def _stored(facts: dict[str, Any], nodes: list[Any], labels: list[Any]) -> Stored:
    if "node_type" in facts:
        return decode_names(facts["node_type"], nodes), _labels(nodes, labels), facts
    return typed_names(list(map(str, nodes))), _labels(nodes, labels), facts


def _labels(nodes: list[Any], labels: list[Any]) -> np.ndarray:
    if set(map(type, labels)) <= {int}:
        return name_array(labels)
    for node, label in zip(nodes, labels, strict=True):
        if label is None or label == "" or label != label:
            raise CoterieError(f"the node {node!r} has no community")
    return typed_names(list(map(str, labels)))


def _from_our_table(text: str) -> tuple[list[str], list[str]] | None:
    """Read a table that is just as we write it, which needs no guesses and keeps any name exact."""
    if not (header := re.match(r"node([,\t])community(\1name)?\n", text)):
        return None
    name = r'(?:[^\s,"#%][^,"\t\r\n]*+(?<!\s)|"(?:[^"]|"")*+")'
    row = rf"{name}{header[1]}[0-9]++" + (f"{header[1]}{name}?" if header[2] else "")
    body = text[header.end() :]
    if not re.fullmatch(f"(?:{row}\n)++", body):
        return None
    cells = list(
        chain.from_iterable(csv.reader(io.StringIO(body, newline=""), delimiter=header[1]))
    )
    width = 3 if header[2] else 2
    return cells[::width], cells[1::width]


def _from_rows(rows: Iterator[Row]) -> tuple[list[str], list[str]]:
    sample = list(islice(rows, SAMPLE_ROWS))
    start, node, label, width = _find_columns(sample)
    nodes, labels = [], []
    for line, cells, is_marked in chain(sample[start:], rows):
        if max(node, label) < len(cells) <= width and cells[node] and cells[label]:
            nodes.append(cells[node])
            labels.append(cells[label])
        elif not is_marked:
            raise CoterieError(f"line {line}: {listed(cells)} is not a node and its community")
    if not nodes:
        raise CoterieError("there are no labels")
    return nodes, labels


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
