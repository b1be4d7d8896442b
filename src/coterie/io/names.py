"""Node names as arrays, and their numbering."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import repeat
from numbers import Real
from typing import Any

import numpy as np

from coterie.errors import CoterieError

INTEGER = re.compile(r"0|-?[1-9][0-9]*")  # as Python would write it back
SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE)!)")
_GAPS = {"na", "n/a", "nan", "<na>", "null", "none", "-", "?", r"\n"}  # A database writes \N.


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
    """For each name, the node that is written the same way, or else the name itself."""
    spellings = {str(node): node for node in nodes.tolist()}
    return [spellings.get(str(name), name) for name in names]


def gaps_among_integers(names: Iterable[Any]) -> list[int]:
    """The positions of names such as NA and NULL, if all the others are integers."""
    gaps = []
    for position, name in enumerate(map(str, names)):
        if name.lower() in _GAPS or SPREADSHEET_ERROR.fullmatch(name):
            gaps.append(position)
        elif not INTEGER.fullmatch(name):
            return []
    return gaps


def number_objects(
    source: Sequence[Any], target: Sequence[Any]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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
