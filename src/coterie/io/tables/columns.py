"""Which columns of a table hold the two nodes and the weight."""

import re
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import AUTO, COUNT, Edges, listed
from coterie.io.names import Numbered, merge_spellings
from coterie.io.request import Request
from coterie.io.tables import headings
from coterie.io.tables.headings import column_key

SAMPLE_ROWS = 1000
_MOST_COMPARED = 30  # Each pair of so many columns is tried as the two ends.

_NUMBER = re.compile(
    r"[-+\u2212]?((\d{1,3}([ \xa0\u2009\u202f'\u2019]\d{3})+(?!\d)|[.,]?\d)[\d.,]*(e[-+]?\d+)?"
    r"|inf|infinity|nan)",
    re.IGNORECASE,
)
_MISSING = ("", "na", "n/a", "null", "none", "<na>")

_PICK_ENDS = "choose them with source= and target= (--source, --target)"
_PICK_WEIGHT = "choose it with weight= (--weight), or ignore weights with weight=None (--no-weight)"


class Columns(NamedTuple):
    """Positions from 0."""

    source: int
    target: int
    weight: int | None
    count_rows: bool
    notes: tuple[str, ...]
    kinds: tuple[Any, ...] = ()  # the two headings, if they name different kinds of thing
    time: int | None = None

    def edges(
        self,
        numbered: Numbered,
        cells: dict[str, Any],
        request: Request,
        place: Callable[[int], str],
    ) -> Edges:
        """The edges of these columns, given their nodes and the values of the other roles."""
        nodes, source, target = numbered
        if self.kinds:
            in_source, in_target = np.zeros((2, len(nodes)), np.bool_)
            in_source[source] = in_target[target] = True
            if (both := in_source & in_target).any():
                raise CoterieError(
                    f"{nodes.item(int(both.argmax()))!r} is in both column {self.kinds[0]!r} and "
                    f"column {self.kinds[1]!r}. If those are different things, give the ids "
                    "different prefixes or, for a text file, use format='bip' (--format bip). If "
                    "they are one, name the columns source and target"
                )
        times = request.clock(cells["time"], place) if request.clock else None
        edges = Edges(*numbered, cells.get("weight"), self.notes, self.count_rows, times=times)
        return merge_spellings(edges, place)

    @property
    def used(self) -> list[int]:
        return list(self.roles.values())

    @property
    def roles(self) -> dict[str, int]:
        roles = {role: getattr(self, role) for role in ("source", "target", "weight", "time")}
        return {role: column for role, column in roles.items() if column is not None}


def choose_columns(
    names: Sequence[Any] | None, sample: Sequence[Sequence[str]], request: Request, n_index: int = 0
) -> Columns:
    """Choose from the header, if there is one, and from the first cells of each column as text.

    The last ``n_index`` columns are a data frame's index, which a saved table would show first.
    """
    try:
        return _choose(names, sample, request, n_index)
    except CoterieError as error:
        rows = (f"{n}: {listed([c[:20] for c in cells[:2]])}" for n, cells in enumerate(sample, 1))
        shown = "; ".join(list(rows)[:12])
        raise CoterieError(f"{error}. The first rows hold, by column, {shown}") from None


def _choose(
    names: Sequence[Any] | None, sample: Sequence[Sequence[str]], request: Request, n_index: int
) -> Columns:
    keys = (
        [column_key(name) for name in names] if names else [str(n + 1) for n in range(len(sample))]
    )
    labels = list(names) if names else list(range(1, len(sample) + 1))
    if len(keys) < 2:
        raise CoterieError(f"an edge table needs two columns of nodes, and this has {len(keys)}")
    is_unnamed = all(
        headings.PLACEHOLDER.fullmatch(key) or headings.INDEX.fullmatch(key) for key in keys
    )
    count_rows = request.weight == COUNT and COUNT not in keys
    weight = None
    if request.weight not in (AUTO, None) and not count_rows:
        weight = find_column(request.weight, names, len(keys), "weight")

    time = None if request.time is None else find_column(request.time, names, len(keys), "time")

    ends = [
        None if wanted is None else find_column(wanted, names, len(keys), role)
        for wanted, role in ((request.source, "source"), (request.target, "target"))
    ]
    order = [(column - n_index) % len(keys) for column in range(len(keys))]
    free = [column for column in order if column not in (weight, time, *ends)]
    if None in ends:
        usual = None if is_unnamed else headings.named_ends(keys) or headings.numbered_ends(keys)
        if usual and not {weight, time} & {*usual} and set(ends) <= {None, *usual}:
            guesses = [column for column in usual if column not in ends]
        else:
            guesses = _guess_ends(keys, labels, sample, free, ends.count(None))
        ends = [guesses.pop(0) if end is None else end for end in ends]
    source, target = (end for end in ends if end is not None)
    used = [column for column in (source, target, weight, time) if column is not None]
    if len(set(used)) < len(used):
        raise CoterieError("one column cannot serve twice, as for the source and the weight")

    rest = [column for column in free if column not in ends and any(sample[column])]
    rest = [column for column in rest if column > 0 or not headings.INDEX.fullmatch(keys[column])]
    if request.weight == AUTO and is_unnamed and time is None:
        weight = _unnamed_weight(labels, sample, rest, max(source, target) + 1)
    elif request.weight == AUTO:
        weight = _named_weight(keys, labels, sample, rest)

    notes = []
    if len(keys) > 2 + (weight is not None) + (time is not None) or (
        names and not headings.worded_ends(keys)
    ):
        notes.append(f"The nodes are columns {labels[source]!r} and {labels[target]!r}.")
    if weight is not None:
        notes.append(f"The weights are column {labels[weight]!r}.")
    if count_rows:
        notes.append("The weight of a pair is its number of rows.")
    blank = [
        c for c in free if sample[c] and not any(sample[c]) and headings.WEIGHT.fullmatch(keys[c])
    ]
    if ignored := [labels[column] for column in rest + blank if column != weight]:
        notes.append(f"Ignored column{'s' * (len(ignored) > 1)} {listed(ignored)}.")
    kinds = (
        ()
        if request.two_sided or not headings.are_two_kinds(keys[source], keys[target])
        else (labels[source], labels[target])
    )
    return Columns(source, target, weight, count_rows, tuple(notes), kinds, time)


def is_numeral(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether most cells are numbers. The rest are bad rows, and no reason to skip a column."""
    given = [cell for cell in cells if cell.lower() not in _MISSING]
    return 2 * sum(map(is_numeral, given)) >= len(given) > 0


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells number their rows, from 0 or 1."""
    return any(list(cells) == [str(n + first) for n in range(len(cells))] for first in (0, 1))


def find_column(wanted: Any, names: Sequence[Any] | None, width: int, role: str) -> int:
    """The column with this name, or else with this number from 1."""
    exact = [column for column, name in enumerate(names or ()) if name == wanted]
    key = column_key(wanted)
    found = exact or [c for c, name in enumerate(names or ()) if key and column_key(name) == key]
    if len(found) > 1:
        raise CoterieError(f"{len(found)} columns are named {wanted!r}: give the number of one")
    if found:
        return found[0]
    if str(wanted).strip().isdecimal() and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    there = listed(names) if names else f"numbered 1 to {width}, as there is no header"
    raise CoterieError(f"there is no column {wanted!r} for the {role}; the columns are {there}")


def _guess_ends(
    keys: list[str], labels: list[Any], sample: Sequence[Sequence[str]], free: list[int], need: int
) -> list[int]:
    """The first columns that nothing marks as something else, unless their cells raise a doubt."""
    free = [
        c
        for c in free
        if not (headings.WEIGHT.fullmatch(keys[c]) or headings.TIME.fullmatch(keys[c]))
    ]
    for other in (headings.INDEX, headings.WEIGHT_LIKE, headings.ABOUT_THE_EDGE):
        kept = [column for column in free if not other.fullmatch(keys[column])]
        free = kept if len(kept) >= need else free
    if len(free) < need:
        raise CoterieError(f"found no two columns of nodes among {listed(labels)}: {_PICK_ENDS}")
    if len(free) > 2 and headings.ID.fullmatch(keys[free[0]]):
        ids, second, third = (sample[column] for column in free[:3])
        # An id that repeats, or that the next column refers to, may be a node's.
        if len(set(ids)) == len(ids) and (_holds_nodes(second, third) or not {*ids} & {*second}):
            free = free[1:]
    if len(free) == need:
        return free
    doubt = f"it is not clear which of the columns {listed(labels)} hold the nodes"
    if need == 1:
        raise CoterieError(f"{doubt}: {_PICK_ENDS}")
    first, second, third = (sample[column] for column in free[:3])
    kinds = [_kind(cells) for cells in (first, second, third)]
    shared = len(set(first) & set(second))
    is_path = sum(a == b for a, b in zip(first[1:], second, strict=False)) >= len(first) / 2
    if kinds[1] == kinds[2] and (
        (len(first) >= 5 and counts_up(first) and not is_path and _holds_nodes(second, third))
        or (kinds[0] != kinds[1] and _holds_nodes(second, third))
        or (_is_time(first) and not _is_time(second))
    ):
        raise CoterieError(f"{doubt}, as the first may hold row numbers or times: {_PICK_ENDS}")
    is_named = not headings.PLACEHOLDER.fullmatch(keys[free[0]])
    is_triple = kinds[1:] == [str, str] and 2 * len(set(second)) <= len(set(third))  # a knows b
    varied = [column for column in free[:_MOST_COMPARED] if len(set(sample[column])) > 2]
    pairs = [(a, b) for a, b in combinations(varied, 2) if _holds_nodes(sample[a], sample[b])]
    if not shared and (is_triple or (pairs and (is_named or str in kinds[:2]))):
        # Beside two columns of names, numbers that look alike are more likely to be counts.
        likely = [p for p in pairs if _kind(sample[p[0]]) is str or kinds[:2] != [str, str]]
        example = "".join(f", such as --source {a + 1} --target {b + 1}" for a, b in likely[:1])
        example += " --no-weight" * bool(example and not is_named and len(free) > 3)
        raise CoterieError(f"{doubt}: {_PICK_ENDS}{example}")
    return free[:2]


def _holds_nodes(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two columns draw on one set of values, as the two ends of edges do."""
    one, other = set(first), set(second)
    return 4 * len(one & other) >= max(len(one), len(other), 1)


def _kind(cells: Sequence[str]) -> type:
    if not is_numeric(cells):
        return str
    return int if all(cell.lstrip("-").isdecimal() for cell in cells) else float


def _named_weight(
    keys: list[str], labels: list[Any], sample: Sequence[Sequence[str]], rest: list[int]
) -> int | None:
    found = [column for column in rest if headings.WEIGHT.fullmatch(keys[column])] or [
        column
        for column in rest
        if headings.WEIGHT_LIKE.fullmatch(keys[column]) and is_numeric(sample[column])
    ]
    if len(found) > 1:
        names = listed([labels[column] for column in found])
        raise CoterieError(f"each of the columns {names} could be the weight: {_PICK_WEIGHT}")
    return found[0] if found else None


def _unnamed_weight(
    labels: list[Any], sample: Sequence[Sequence[str]], rest: list[int], usual: int
) -> int | None:
    found = [c for c in rest if is_numeric(sample[c]) and not _is_time(sample[c])]
    if not found:
        return None
    if found != [usual]:
        names = listed([labels[column] for column in found])
        raise CoterieError(f"no header says if the weight is among columns {names}: {_PICK_WEIGHT}")
    values = _floats(sample[usual])
    if values and all(value.is_integer() for value in values):
        are_years = min(values) >= 1500 and max(values) <= 2100
        are_rising = len(set(values)) > 20 and values == sorted(values)
        if are_years or are_rising:
            raise CoterieError(
                f"column {labels[usual]!r} has no name, and values such as {sample[usual][0]} "
                f"could be {'years' if are_years else 'times'}. If it is the weight, {_PICK_WEIGHT}"
            )
    return usual


def _is_time(cells: Sequence[str]) -> bool:
    """Whether all cells are dates such as 20240131, or Unix times from 1980 to 2040 in one unit."""
    if all(re.fullmatch(r"(19|20)\d\d(0\d|1[012])([0-3]\d(\d{6})?)?", cell) for cell in cells):
        return bool(cells)
    values = _floats(cells)
    return bool(values) and any(
        min(values) >= 3.15e8 * unit and max(values) <= 2.21e9 * unit for unit in (1, 1e3, 1e6, 1e9)
    )


def _floats(cells: Sequence[str]) -> list[float]:
    try:
        return [float(cell) for cell in cells if cell.lower() not in _MISSING]
    except ValueError:
        return []
