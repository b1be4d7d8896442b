"""Look through a whole Arrow or pandas column for the marks of hostile ties."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from coterie.io.tables.arrow import to_list

_NEGATIVE = "^\\s*[-\u2212][0.,]*[1-9][\\d.,' \xa0]*([eE][-+]?\\d+)?\\s*$"


def has_negative_number(column: Any) -> bool:
    """Whether any cell is a number below 0, or is written as one."""
    kind = column.type if isinstance(column, pa.ChunkedArray) else pa.null()
    if pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64()):
        return (pc.min(column).as_py() or 0) < 0
    if kind in (pa.string(), pa.large_string()):
        return bool(pc.any(pc.match_substring_regex(column, _NEGATIVE)).as_py())
    return any(re.match(_NEGATIVE, text) for text in distinct_texts(column))


def distinct_texts(column: Any) -> list[str]:
    """The different cells, as text."""
    if not isinstance(column, pa.ChunkedArray):
        return list(set(map(str, column)))
    is_text = column.type in (pa.string(), pa.large_string())
    return list(set(map(str, to_list(column.unique() if is_text else column))))
