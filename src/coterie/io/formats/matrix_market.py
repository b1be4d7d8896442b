"""Matrix Market, parsed by SciPy once its lines are known to be sound.

SciPy takes memory for as many entries as the header claims, and reads ``1,5`` as 1.
"""

import io
import re

import numpy as np
import pyarrow.compute as pc
from scipy.io import mmread

from coterie.errors import CoterieError
from coterie.io.edges import Edges, check_size, checked_weights
from coterie.io.files import Opened
from coterie.io.formats.words import (
    Words,
    numbered,
    string_array,
    wants_weights,
    whole_text,
    with_weights,
)
from coterie.io.tables.columns import Request
from coterie.io.tables.dialect import shown

# Network Repository's files start with a single %.
_HEADER = re.compile(
    r"\s*+%+MatrixMarket\s+matrix\s+(coordinate|array)\s+(real|double|integer|unsigned-integer|"
    r"pattern)\s+(general|symmetric)[ \t]*\n(?:%.*+\n|\s)*+"
    r"(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+(\d{1,18}))?[ \t]*\n",
    re.IGNORECASE | re.ASCII,
)
_NUMBER = r"-?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_PAIR = r"[0-9]+[ \t]+[0-9]+"


def read(source: Opened, request: Request) -> Edges:
    text, weighted = whole_text(source), wants_weights(request.weight)
    if not (header := _HEADER.match(text)):
        raise CoterieError(
            f"line 1: {shown(text[: text.index(chr(10))])} does not start a general or symmetric "
            "Matrix Market matrix of real numbers, followed by its size"
        )
    layout, field, symmetry = (word.lower() for word in header.groups()[:3])
    n_nodes, width = int(header[4]), int(header[5])
    if n_nodes != width:
        raise CoterieError(f"an adjacency matrix must be square, not {n_nodes:,} × {width:,}")
    body, line = text[header.end() :], header[0].count("\n") + 1
    check_size(n_nodes, n_lines := body.count("\n"))
    is_general = symmetry == "general"
    if layout == "array":
        n_entries = n_nodes**2 if is_general else n_nodes * (n_nodes + 1) // 2
        size, entry, what = f"{n_entries} 1", _NUMBER, "a number"
    else:
        n_entries = int(header[6] or 0)
        size, entry, what = f"{n_nodes} {n_nodes} {n_entries}", _PAIR, "a row and a column"
        # Some files that say `pattern` have weights all the same.
        if field != "pattern" or len(body[:200].lstrip().split("\n")[0].split()) == 3:
            field, entry, what = "real", rf"{_PAIR}[ \t]+{_NUMBER}", "a row, a column and a number"
    data = _checked(body, line, entry, what)
    if n_entries > n_lines:
        raise CoterieError(
            f"the header gives {n_entries:,} entries, but the file is cut short at {n_lines:,}"
        )
    # As `general`, the entries come back once each and in the file's order.
    field = "real" if layout == "array" else field
    banner = f"%%MatrixMarket matrix {layout} {field} general\n" + "%\n" * (line - 3) + f"{size}\n"
    try:
        matrix = mmread(io.BytesIO(banner.encode() + data)) if n_entries or data.strip() else None
    except (ValueError, OverflowError) as error:
        raise CoterieError(_with_value(str(error), text)) from None

    def place(row: int) -> str:
        words = Words(body, line)
        return words.place(words.first[row])

    values = np.empty(0) if matrix is None else matrix.ravel() if layout == "array" else matrix.data
    if weighted:
        checked_weights(values, place)
    kept = np.flatnonzero(values)
    if matrix is None:
        ends = kept, kept
    elif layout == "coordinate":
        ends = matrix.row[kept], matrix.col[kept]
    elif is_general:
        ends = np.divmod(kept, n_nodes)
    else:
        rows, columns = np.triu_indices(n_nodes)
        ends = rows[kept], columns[kept]
    edges = Edges(numbered(n_nodes), ends[0], ends[1], is_matrix=is_general)
    weights = values[kept] if weighted and (values[kept] != 1).any() else None
    return with_weights(edges, weights, request.weight)


def _checked(body: str, first_line: int, entry: str, what: str) -> bytes:
    """The body as bytes, if each line is blank or one entry."""
    data, pattern = body.encode(), rf"[ \t]*(?:{entry}[ \t]*)?"
    whole = string_array(data, np.array([0, len(data)], np.int64))
    if not pc.match_substring_regex(whole, rf"\A(?:{pattern}\n)*\z")[0].as_py():
        is_sound = re.compile(pattern).fullmatch
        for line, text in enumerate(body.split("\n"), first_line):
            if not is_sound(text):
                raise CoterieError(f"line {line}: {shown(text)} is not {what}")
    return data


def _with_value(message: str, text: str) -> str:
    """Add the text of the line that SciPy's message names."""
    if not (found := re.match(r"Line (\d+): (.*)", message)):
        return message
    line = int(found[1])
    return f"line {line}: {shown(''.join(text.split(chr(10), line)[line - 1 : line]))}: {found[2]}"
