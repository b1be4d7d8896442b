"""Read communities back: a result of ours, or a table of nodes and labels from elsewhere."""

import csv
import io
import json
import re
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from coterie.errors import CoterieError
from coterie.io.cells import unshielded
from coterie.io.columns import is_numeral
from coterie.io.dialect import Row, find_delimiter, shown, split_rows
from coterie.io.edges import listed
from coterie.io.files import opened
from coterie.io.names import name_array
from coterie.labels import Labelling, locate, named_labelling

# Earlier words win: in Gephi's tables, Label is the node's caption.
_LABEL_WORDS = "community modularityclass cluster membership partition group class module label"
_NODE_WORDS = "node vertex id name"
_SAMPLE_ROWS = 1000
_FIX = "start the table with the header node,community"


def read_labels(file: str, *, encoding: str | None = None) -> Labelling:
    """Read a text table or our JSON from anything that `opened` takes."""
    with opened(file, encoding) as source:
        source.text.reconfigure(newline="")  # A quoted name keeps its own line breaks.
        text = source.text.read().removeprefix("\ufeff")
        if re.match(r'\s*\{\s*"', text):
            nodes, labels = _from_json(text)
        else:
            nodes, labels = _from_our_table(text) or _from_table(text)
            nodes = list(map(unshielded, nodes)) if "'" in text else nodes
        return named_labelling(typed_names(nodes), typed_names(labels))


def spelled_like(labelling: Labelling, nodes: np.ndarray) -> Labelling:
    """Match names by their text: 7 is an integer in one file, and a string in another."""
    assert labelling.nodes is not None
    if labelling.nodes.dtype.kind == nodes.dtype.kind == "i":
        return labelling
    spellings = {str(node): node for node in nodes.tolist()}
    names = [spellings.get(str(node), node) for node in labelling.nodes.tolist()]
    return labelling._replace(nodes=name_array(names))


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


def _from_json(text: str) -> tuple[list[str], list[str]]:
    try:
        membership = json.loads(text)["membership"]
        nodes, labels = membership["node"], membership["community"]
    except (ValueError, RecursionError) as error:
        raise CoterieError(f"this is not valid JSON ({error})") from None
    except (KeyError, TypeError):
        nodes = labels = None
    if not (isinstance(nodes, list) and isinstance(labels, list) and len(nodes) == len(labels) > 0):
        raise CoterieError('JSON needs "membership": {"node": [...], "community": [...]}')
    return list(map(str, nodes)), list(map(str, labels))


def _from_our_table(text: str) -> tuple[list[str], list[str]] | None:
    """Read a table that is just as we write it, which needs no guesses and keeps any name exact."""
    if not (header := re.match(r"node([,\t])community\n", text)):
        return None
    row = rf'(?:[^\s,"#%][^,"\t\r\n]*+(?<!\s)|"(?:[^"]|"")*+"){header[1]}[0-9]++\n'
    body = text[header.end() :]
    if not re.fullmatch(f"(?:{row})++", body):
        return None
    cells = list(
        chain.from_iterable(csv.reader(io.StringIO(body, newline=""), delimiter=header[1]))
    )
    return cells[::2], cells[1::2]


def _from_table(text: str) -> tuple[list[str], list[str]]:
    text = re.sub(r"\r\n?", "\n", text)
    if "\0" in text:
        raise CoterieError("this is not text in this encoding; set --encoding")
    rows = split_rows(text, find_delimiter(text))
    sample = list(islice(rows, _SAMPLE_ROWS))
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
    for start, row in enumerate(rows[:20]):
        label = _named(row.cells, _LABEL_WORDS)
        node = _named(row.cells, _NODE_WORDS)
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


def _named(cells: list[str], words: str) -> int | None:
    keys = [re.sub(r"[\W_]+", "", cell.casefold()) for cell in cells]
    wanted = (word + ending for word in words.split() for ending in ("", "id", "s"))
    return next((keys.index(key) for key in wanted if key in keys), None)


def _recurs(row: Row, column: int, rows: list[Row]) -> bool:
    """Whether another row has the same cell in this column, as a label does and a heading not."""
    cell = row.cells[column : column + 1]
    others = (other.cells[column : column + 1] for other in rows if other is not row)
    return bool(cell) and cell in others


def typed_names(texts: list[str]) -> np.ndarray:
    """Integers if every one would be written back unchanged, and text otherwise."""
    with suppress(ValueError):
        integers = list(map(int, texts))
        if list(map(str, integers)) == texts:
            return name_array(integers)
    return name_array(texts)
