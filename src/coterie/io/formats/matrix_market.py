"""Matrix Market, parsed by SciPy."""

import io
import re

import numpy as np
import pyarrow.compute as pc
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array
from threadpoolctl import threadpool_limits

from coterie.errors import CoterieError
from coterie.io.edges import AXIS_NAMES, Edges, check_size, checked_weights, pair_namer, two_sided
from coterie.io.files import Opened
from coterie.io.formats.words import numbered, string_array, wants_weights, with_weights
from coterie.io.request import Request
from coterie.io.tables.dialect import shown
from coterie.io.ties import with_direction
from coterie.runtime.threads import ThreadPool

_NUMBER = r"-?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_HEADER = re.compile(rb"(?:%.*+\n|\s)*+.*\n")


def read(source: Opened, request: Request) -> Edges:
    data, weighted = source.whole_text().lstrip().encode(), wants_weights(request.weight)
    if len(data[-200:].strip().rpartition(b"\n")[2].split()) == 3:  # Some say pattern, wrongly.
        data = re.sub(rb"(?i) (pattern|integer) ", b" real ", data[:60]) + data[60:]
    try:
        height, width, n_entries, layout, field, symmetry = mminfo(io.BytesIO(data))
        if field == "complex" or symmetry not in ("general", "symmetric"):
            raise ValueError(f"it is {field} and {symmetry}")
        if height != width and (request.two_mode is False or symmetry != "general"):
            raise ValueError(f"it must be square, not {height:,} × {width:,}")
        check_size(sum({height, width}), n_lines := data.count(b"\n"))
        if n_entries > n_lines * (2 if layout == "array" else 1):  # SciPy would take the memory.
            raise ValueError(
                f"it claims {n_entries:,} entries, and is cut short at {n_lines:,} lines"
            )
        _check_lines(data, layout, field)
        with threadpool_limits(ThreadPool().shares(n_entries), "scipy"):
            matrix = coo_array(mmread(io.BytesIO(data), spmatrix=False))
    except (ValueError, OverflowError) as error:
        if isinstance(error, CoterieError):
            raise
        raise CoterieError(
            f"this is not a Matrix Market matrix that can be a graph: {error}"
        ) from None
    kept = (matrix.data != 0) & ((matrix.row >= matrix.col) | (symmetry == "general"))
    rows, columns, is_general = matrix.row[kept], matrix.col[kept], symmetry == "general"
    edges = Edges(numbered(height), rows, columns, is_matrix=is_general)
    if height != width:
        edges = two_sided(edges, edges.nodes, numbered(width))._replace(side_names=AXIS_NAMES)
    weights = checked_weights(matrix.data[kept], pair_namer(*edges[:3])) if weighted else None
    edges = with_weights(edges, None if np.all(weights == 1) else weights, request.weight)
    return with_direction(edges, request, None if is_general else False)


def _check_lines(data: bytes, layout: str, field: str) -> None:
    """SciPy reads as much of a line as fits, so that 1,5 would be 1."""
    value = [] if field == "pattern" else ["-?[0-9]+" if "integer" in field else _NUMBER]
    words = ["[0-9]+"] * 2 * (layout != "array") + value
    entry = r"[ \t]*(?:" + r"[ \t]+".join(words) + r"[ \t]*)?"
    start = header.end() if (header := _HEADER.match(data)) else 0
    body = string_array(data, np.array([start, len(data)], np.int64))
    if not pc.match_substring_regex(body, rf"\A(?:{entry}\n)*\z")[0].as_py():
        first = data.count(b"\n", 0, start) + 1
        for line, text in enumerate(data[start:].decode().split("\n"), first):
            if not re.fullmatch(entry, text):
                raise CoterieError(f"line {line}: {shown(text)} is no entry of a {field} matrix")
