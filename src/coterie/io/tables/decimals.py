"""Numbers written as text, with a decimal point or a decimal comma."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coterie.errors import CoterieError
from coterie.io.edges import checked_weights
from coterie.io.tables.arrow import to_numpy
from coterie.io.tables.dialect import shown


def parse_weights(
    cells: pa.ChunkedArray, delimiter: str, place: Callable[[int], str]
) -> np.ndarray:
    """Convert a column of text, or name its first bad cell by ``place(its row)``."""
    numbers, bad = parse_numbers(cells, delimiter, lambda row: f"{place(row)}: the weight")
    if bad is not None:
        raise CoterieError(
            f"{place(bad)}: the weight {shown(cells[bad].as_py())} is not a number; "
            "weight=None (--no-weight) ignores weights"
        )
    return checked_weights(numbers, place)


def parse_numbers(
    cells: pa.ChunkedArray, delimiter: str, subject: Callable[[int], str]
) -> tuple[np.ndarray, int | None]:
    """The numbers, or none and the first cell that is not one. ``subject`` introduces a cell."""
    # Semicolons come from countries that write 1.234 for a thousand and more.
    if delimiter != ";" and (numbers := _as_floats(cells)) is not None:
        return numbers, None
    plain = _with_decimal_points(cells, delimiter, subject)
    if (numbers := _as_floats(plain)) is not None:
        return numbers, None
    low, high = 0, len(plain)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if _as_floats(plain[low:middle]) is None else (middle, high)
    return np.empty(0), low


def _as_floats(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        return to_numpy(pc.cast(cells, pa.float64()))
    except pa.ArrowInvalid:
        return None


def _with_decimal_points(
    cells: pa.ChunkedArray, delimiter: str, subject: Callable[[int], str]
) -> pa.ChunkedArray:
    """Find the decimal mark under which all cells are numbers, and rewrite them with a point."""
    cells = pc.replace_substring_regex(cells, "[ \u00a0\u202f'](\\d{3})\\b", r"\1")  # 1 234,5
    fits = {
        mark: pc.match_substring_regex(
            cells, rf"^[-+]?(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?$"
        )
        for mark, group in (".,", ",.")
    }
    counts = {mark: pc.sum(fit).as_py() or 0 for mark, fit in fits.items()}
    mark = max(counts, key=lambda mark: counts[mark])
    if counts["."] == counts[","] == len(cells):
        usual = "," if delimiter == ";" else "."
        foreign = pc.match_substring(cells, "." if usual == "," else ",")
        if pc.any(foreign).as_py():
            row = pc.indices_nonzero(foreign)[0].as_py()
            raise CoterieError(
                f"{subject(row)} {shown(cells[row].as_py())} could have a decimal mark "
                "or a thousands separator. Save the numbers without separators, or with other "
                "than three decimals"
            )
        mark = usual
    plain = pc.replace_substring(cells, "," if mark == "." else ".", "")
    plain = pc.replace_substring(plain, ",", ".")
    # A cell that does not fit must not turn into a number by losing its marks.
    return pc.if_else(fits[mark], plain, pc.replace_substring(cells, ".", ","))
