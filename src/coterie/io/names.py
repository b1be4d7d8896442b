"""Node names as arrays, and their numbering."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import repeat
from numbers import Real
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges

Numbered = tuple[np.ndarray, np.ndarray, np.ndarray]  # names, and two columns of positions in them

INTEGER = re.compile(r"0|-?[1-9][0-9]*")  # as Python would write it back
SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE)!)")
_GAPS = {"na", "n/a", "nan", "<na>", "null", "none", "-", "?", r"\n"}  # A database writes \N.
# A whole number that passed through a float: pandas writes 101.0, and R 1e+05.
_WHOLE = re.compile(r"-?(0|[1-9]\d*)(\.(?!000$)0+|,0)|-?\d(\.\d{1,4}|\.\d{14,})?e\+\d\d")
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d\d|\d+[.,]000")  # or open to two readings
_UNSEEN = dict.fromkeys([0xAD, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, 0xFEFF], "")
_UNSEEN |= dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
_UNSEEN |= {0x2010: "-", 0x2011: "-", 0x2019: "'"}
_UNSEEN |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width ASCII


def name_array(names: Collection[Any]) -> np.ndarray:
    """A new array of the names: int64 if they all fit, and Python objects otherwise."""
    if isinstance(names, np.ndarray):
        if names.dtype.kind == "i":
            return names.astype(np.int64)
        names = list(names) if names.dtype.kind in "mM" else names.tolist()
    kinds = set(map(type, names))
    if all(issubclass(kind, int | np.integer) and kind is not bool for kind in kinds):
        with suppress(OverflowError):
            return np.fromiter(map(int, names), np.int64, len(names))
    return np.fromiter(names, object, len(names))


def locate(wanted: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The position in ``among`` of each name in ``wanted``, or -1."""
    if wanted.dtype.kind == among.dtype.kind == "i" and len(among):
        order = np.argsort(among, kind="stable")
        found = order[np.searchsorted(among[order], wanted).clip(max=len(among) - 1)]
        return np.where(among[found] == wanted, found, -1)
    position = dict(zip(among.tolist(), range(len(among)), strict=True))
    return np.fromiter(map(position.get, wanted.tolist(), repeat(-1)), np.int64, len(wanted))


def distinct_names(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, sorted if they can be, and each value as a position in them."""
    if values.dtype.kind == "i" and len(values) and 0 <= values.min() <= values.max() < len(values):
        used = np.bincount(values) > 0
        return np.flatnonzero(used), (np.cumsum(used) - 1)[values]
    if values.dtype != object:
        return np.unique(values, return_inverse=True)
    distinct = list(dict.fromkeys(values))
    with suppress(TypeError):
        distinct = sorted(distinct)
    names = name_array(distinct)
    return names, locate(values, names)


def typed_names(texts: list[str]) -> np.ndarray:
    """Integers if every one would be written back unchanged, and text otherwise."""
    with suppress(ValueError):
        integers = list(map(int, texts))
        if list(map(str, integers)) == texts:
            return name_array(integers)
    return name_array(texts)


def spelled(names: Iterable[Any], nodes: np.ndarray) -> list[Any]:
    """For each name, the node that is written the same way or looks it, or else the name itself."""
    given, exact = list(names), {str(node): node for node in nodes.tolist()}
    if all(str(name) in exact for name in given):
        return [exact[str(name)] for name in given]
    alike = {plain_name(text): node for text, node in exact.items()}
    return [exact.get(str(n), alike.get(plain_name(str(n)), n)) for n in given]


def plain_name(name: str) -> str:
    """What the spellings of one name share."""
    return _plain_number(_plain_text(name))


def _plain_number(name: str) -> str:
    """The digits of a whole number that was written as a float. Any other name stays."""
    value = float(name.replace(",", ".")) if _WHOLE.fullmatch(name) else 0.5
    return str(int(value)) if value.is_integer() and abs(value) <= 2**53 else name


def _plain_text(name: str) -> str:
    """A name without the differences that a reader cannot see, such as a no-break space."""
    return (
        name if name.isascii() else unicodedata.normalize("NFC", name.translate(_UNSEEN))
    ).strip()


def merge_spellings(edges: Edges, place: Callable[[int], str]) -> Edges:
    """Make one node of names that look alike, and of the ways to write an integer id."""
    names = edges.nodes.tolist() if edges.nodes.dtype == object else []
    if not names or set(map(type, names)) != {str}:
        return edges
    numbers = (INTEGER.fullmatch(n) or _WHOLE.fullmatch(n) or _ROUNDED.fullmatch(n) for n in names)
    are_numbers = all(numbers) and any(map(INTEGER.fullmatch, names))
    if not are_numbers and "".join(names).isascii() and list(map(str.strip, names)) == names:
        return edges
    keys = list(map(_plain_number if are_numbers else _plain_text, names))
    if are_numbers and (bad := [n for n, key in enumerate(keys) if not INTEGER.fullmatch(key)]):
        row = int(np.argmax((edges.source == bad[0]) | (edges.target == bad[0])))
        raise CoterieError(
            f"{place(row)}: the node {names[bad[0]]!r} looks like a whole number that was saved "
            "as a decimal one, and perhaps rounded. Save the nodes as integers or as text"
        )
    if keys == names or (not are_numbers and len(set(keys)) == len(keys)):
        return edges
    uses = Counter(keys)
    kept = [key if are_numbers or uses[key] > 1 else n for n, key in zip(names, keys, strict=True)]
    odd, usual = next(pair for pair in zip(names, kept, strict=True) if pair[0] != pair[1])
    nodes, position, _ = number_objects(list(map(int, kept)) if are_numbers else kept, [])
    note = f"Names that differ only in how they are written are one node, as {odd!a} is {usual!a}."
    source, target = position[edges.source], position[edges.target]
    return edges._replace(nodes=nodes, source=source, target=target, notes=(*edges.notes, note))


def gaps_among_integers(names: Iterable[Any]) -> list[int]:
    """The positions of names such as NA and NULL, if all the others are integers."""
    gaps = []
    for position, name in enumerate(map(str, names)):
        if name.lower() in _GAPS or SPREADSHEET_ERROR.fullmatch(name):
            gaps.append(position)
        elif not INTEGER.fullmatch(name):
            return []
    return gaps


def number_objects(source: Sequence[Any], target: Sequence[Any]) -> Numbered:
    """The sorted names of two columns of Python objects, and each column as positions in them."""
    try:
        distinct = {*source, *target}
    except TypeError as error:
        raise CoterieError(f"node names must be hashable: {error}") from None
    try:
        names = sorted(distinct)
        if names and isinstance(names[0], frozenset):  # `<` on sets is no total order
            raise TypeError
    except TypeError:
        names = sorted(distinct, key=_mixed_order)
    position = dict(zip(names, range(len(names)), strict=True)).__getitem__
    return (
        name_array(names),
        np.fromiter(map(position, source), np.int32, len(source)),
        np.fromiter(map(position, target), np.int32, len(target)),
    )


def _mixed_order(name: Any) -> tuple[str, Any]:
    if isinstance(name, Real):
        return "", name
    if isinstance(name, tuple):
        return "tuple", [_mixed_order(part) for part in name]
    if isinstance(name, frozenset):
        return "frozenset", sorted(map(_mixed_order, name))
    return ("str", name) if isinstance(name, str) else (type(name).__name__, repr(name))
