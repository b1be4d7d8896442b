"""Tell a crosstab, whose rows and columns name different things, from a table of edges."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import AXIS_NAMES, Edges, Hint, two_sided
from coterie.io.tables import headings
from coterie.io.tables.columns import is_numeral, is_numeric

_EMPTY = re.compile(r"|-|na|n/a|nan|none|<na>|false|0([.,]0*)?", re.IGNORECASE)
_ROWS, _COLUMNS = 200, 50  # enough to judge by
FEW_COLUMNS = 10


def is_crosstab(
    heading: Sequence[str], body: Sequence[Sequence[str]], two_mode: bool | None
) -> bool:
    """Judge a table by its first rows. A matrix has many empty cells; columns of nodes have not."""
    (corner, *top), body = heading, body[:_ROWS]
    left = [row[0] for row in body]
    has_corner, has_names = not headings.is_index(corner), not is_numeric(left)
    if len(body) < 2 or len(top) < 2 + (has_corner or not has_names) or is_numeral(corner):
        return False
    if len(set(top)) < len(top) or (has_corner and len(set(left)) < len(left)):
        return False
    keys = list(map(headings.column_key, heading))
    ends = headings.named_ends(keys) or (1, 2)
    judged = sorted({*range(1, min(len(heading), _COLUMNS)), *ends} - {0})
    filled = {
        c: [row[c] for row in body if c < len(row) and not _EMPTY.fullmatch(row[c])] for c in judged
    }
    # A stray column of text makes no table of edges of it: reading will name that column.
    texts = [
        c
        for c, cells in filled.items()
        if not (is_numeric(cells) or set(cells) <= {"True", "TRUE"})
    ]
    if 4 * len(texts) > len(judged) or set(texts) & set(ends):
        return False
    filled = {column: cells for column, cells in filled.items() if column not in texts}
    top = [name for column, name in enumerate(top, 1) if column not in texts]
    is_sparse = 4 * sum(map(len, filled.values())) <= 3 * len(body) * len(filled)
    is_series = len(top) > 2 and len({re.sub(r"\d+", "0", name) for name in top}) == 1
    is_usual = headings.may_name_the_ends(heading) or any(map(headings.names_a_quantity, top))
    is_wide = len(top) > FEW_COLUMNS  # Among so many, some are named like ends by chance.
    # Read as edges, a row with both ends empty would be a self-loop on the node 0.
    n_void = sum(all(c >= len(row) or _EMPTY.fullmatch(row[c]) for c in ends) for row in body)
    if len(top) > 3 and is_sparse and 10 * n_void > len(body) and (is_wide or not is_usual):
        return True
    is_numbered = all(headings.PLACEHOLDER.fullmatch(key) for key in keys[1:]) and not has_corner
    if (is_usual and not is_series) or (is_numbered and not has_names and len(top) < 5):
        return False
    if has_names or is_series:
        if is_sparse or (has_names and not has_corner and len(top) > 2):
            return True
    elif not (is_sparse and (is_wide or headings.names_a_kind(corner))):
        return False
    if headings.ID.fullmatch(keys[0]) or headings.ABOUT_THE_EDGE.fullmatch(keys[0]):
        return False
    if two_mode is not None:
        return two_mode
    raise CoterieError(
        "this could be a matrix whose rows and columns name different things. If it is, pass "
        "two_mode=True (--two-mode); if its rows are edges, name their two columns with source= "
        "and target= (--source, --target)"
    )


def with_axes(edges: Edges, rows: np.ndarray, columns: np.ndarray, *titles: Any) -> Edges:
    """Name a matrix's rows and columns, whose ``titles`` may show them to be one kind."""
    if len(rows) and len(columns):
        refuse_margins([str(columns[-1])], [str(rows[-1])])
    given = [None if title is None or headings.is_index(title) else str(title) for title in titles]
    if None not in given:
        hint = headings.hint_of(*given)
    elif set(rows.tolist()) == set(columns.tolist()):
        hint = Hint.ONE_KIND
    else:  # Equal numbers mean little, but equal names mean the same nodes.
        hint = Hint.DIFFERENT_WORDS if rows.dtype == columns.dtype == object else Hint.TWO_KINDS
    names = given[0] or AXIS_NAMES[0], given[1] or AXIS_NAMES[1]
    names = AXIS_NAMES if names[0] == names[1] else names
    return two_sided(edges, rows, columns)._replace(hint=hint, side_names=names)


def refuse_margins(top: Sequence[str], left: Sequence[str]) -> None:
    """A row or a column of totals would be a hub. pandas heads both with All."""
    for axis, names in ("column", top), ("row", left):
        if headings.is_total(names[-1]) or top[-1] == left[-1] == "All":
            raise CoterieError(f"the {axis} {names[-1]!r} looks like a summary: remove it")
