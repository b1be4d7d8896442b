"""Numbers written as text, with a decimal point or a decimal comma."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coterie.errors import CoterieError
from coterie.io.edges import checked_weights
from coterie.io.request import Request
from coterie.io.tables.arrow import to_numpy
from coterie.io.tables.dialect import shown

_THOUSANDS = "[ \xa0\u2009\u202f'\u2019](\\d{3})\\b"  # as in 1 234,5


def parse_weights(
    cells: pa.ChunkedArray,
    request: Request,
    place: Callable[[int], str],
    advice: str = "weight=None (--no-weight) ignores weights",
) -> np.ndarray:
    """Convert a column of text, or name its first bad cell by ``place(its row)``."""
    numbers, bad = parse_numbers(cells, request, lambda row: f"{place(row)}: the weight")
    if bad is not None:
        raise CoterieError(
            f"{place(bad)}: the weight {shown(cells[bad].as_py())} is not a number; {advice}"
        )
    return checked_weights(numbers, place)


def finite_numbers(
    texts: list[str], request: Request, subject: Callable[[int], str]
) -> tuple[np.ndarray, int | None]:
    """`parse_numbers` for a list, in which NaN and infinity are no numbers."""
    numbers, bad = parse_numbers(pa.chunked_array([texts], pa.string()), request, subject)
    if bad is None and not (is_finite := np.isfinite(numbers)).all():
        return np.empty(0), int(is_finite.argmin())
    return numbers, bad


def parse_numbers(
    cells: pa.ChunkedArray, request: Request, subject: Callable[[int], str]
) -> tuple[np.ndarray, int | None]:
    """The numbers, or none and the first cell that is not one. ``subject`` introduces a cell."""
    if request.decimal not in (None, ".", ","):
        raise CoterieError(f"decimal= (--decimal) is '.' or ',', not {request.decimal!r}")
    # Semicolons come from countries that write 1.234 for a thousand and more.
    usual = request.decimal or ("," if request.delimiter == ";" else ".")
    if usual == "." and (parsed := as_numbers(cells))[1] is None:
        return parsed
    return as_numbers(_with_decimal_points(cells, usual, request.decimal is not None, subject))


def as_numbers(plain: pa.ChunkedArray) -> tuple[np.ndarray, int | None]:
    """`parse_numbers` for cells that must have a decimal point, and no separators."""
    with suppress(pa.ArrowInvalid):
        return to_numpy(pc.cast(plain, pa.float64())), None
    if not (half := len(plain) // 2):
        return np.empty(0), 0
    bad = as_numbers(plain[:half])[1]
    return np.empty(0), half + (as_numbers(plain[half:])[1] or 0) if bad is None else bad


def _with_decimal_points(
    cells: pa.ChunkedArray, usual: str, is_given: bool, subject: Callable[[int], str]
) -> pa.ChunkedArray:
    """Find the decimal mark under which all cells are numbers, and rewrite them with a point."""
    cells = pc.replace_substring(cells, "\u2212", "-")  # a typeset minus
    cells = pc.replace_substring_regex(cells, _THOUSANDS, r"\1")
    fits = {
        mark: pc.match_substring_regex(
            cells, rf"^[-+]?(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?$"
        )
        for mark, group in (".,", ",.")
    }
    counts = {mark: pc.sum(fit).as_py() or 0 for mark, fit in fits.items()}
    mark = usual if is_given else max(counts, key=lambda mark: counts[mark])
    if counts["."] == counts[","] == len(cells) and not is_given:
        foreign = pc.match_substring(cells, "." if usual == "," else ",")
        if pc.any(foreign).as_py():
            row = pc.indices_nonzero(foreign)[0].as_py()
            raise CoterieError(
                f"{subject(row)} {shown(cells[row].as_py())} could have a decimal mark "
                "or a thousands separator. Name the decimal mark with decimal= (--decimal)"
            )
        mark = usual
    plain = pc.replace_substring(cells, "," if mark == "." else ".", "")
    plain = pc.replace_substring(plain, ",", ".")
    # A cell that does not fit must not turn into a number by losing its marks.
    return pc.if_else(fits[mark], plain, pc.replace_substring(cells, ".", ","))
