"""Which columns of a table hold the two nodes and the weight."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import AUTO, COUNT, Edges, listed

SAMPLE_ROWS = 1000

# Columns of two kinds of thing, where customer 7 is not product 7.
_TWO_KINDS = (
    re.compile("(customer|client|buyer|shopper|user|viewer|reader|author|actor)(id|no|key|name)?"),
    re.compile("(product|item|sku|movie|film|book|song|artist|paper|article)(id|no|key|name)?"),
)
# Names are compared in lower case, without spaces or punctuation. Earlier pairs win.
_END_WORDS = [
    ("source", "target"),
    ("from", "to"),
    ("(?:source|src|origin|orig)", "(?:target|tgt|trg|dst|dest|destination)"),
    ("(?:sender|caller)", "(?:receiver|recipient|callee)"),
    ("citing", "cited"),
    ("follower", "(?:followee|followed|following)"),
    ("parent", "child"),
    ("ego", "alter"),
    ("startid", "endid"),
]
_SHORT_ENDS = [*map(tuple, ["uv", "ij", "st", "vw", "xy"]), ("head", "tail"), ("row", "col")]
_NODE_WORDS = (
    "node|id|vertex|name|label|index|user|person|gene|protein|item|word|author|actor|character|"
    "entity|interactor|account|address|team|player|country|city|airport|station|var|col|column"
)
_NODE_WORD = f"(?:{_NODE_WORDS})*"
_WEIGHT = re.compile(r"(edge|link|total)?weights?|w|wt|wgt")
_WEIGHT_LIKE = re.compile(
    r"weight(?!ed).*|.*weight|value|count|n|strength|freq|frequency|similarity|(combined)?score"
)
_TIME = re.compile(r"t|ts|year|month|day|(start|end|event|unix|date)?(time|timestamp|date)")
_INDEX = re.compile(r"|unnamed\d+|index|indexlevel\d+|nulldaskindex|level0|rownames?")
_ABOUT_THE_EDGE = re.compile(r"(edge|row)(id|key)|(edge)?(type|label)|relation(ship)?|interaction")
_ID = re.compile(r"id|key|no")
_PLACEHOLDER = re.compile(r"(v|x|c|f|col|column|field)?\d+")
_NUMBER = re.compile(r"[-+]?([.,]?\d[\d.,]*(e[-+]?\d+)?|inf|infinity|nan)", re.IGNORECASE)
_MISSING = ("", "na", "n/a", "null", "none", "<na>")

_PICK_ENDS = "choose them with source= and target= (--source, --target)"
_PICK_WEIGHT = "choose it with weight= (--weight), or ignore weights with weight=None (--no-weight)"


class Request(NamedTuple):
    """What the user said about a table."""

    weight: Any = AUTO
    source: Any = None
    target: Any = None
    header: bool | None = None
    sheet: str | None = None
    two_sided: bool = False  # each column has ids of its own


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
        self, nodes: np.ndarray, source: np.ndarray, target: np.ndarray, weights: Any
    ) -> Edges:
        """The edges of these columns, unless one name would stand for two kinds of thing."""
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
        return Edges(nodes, source, target, weights, self.notes, self.count_rows)

    @property
    def used(self) -> list[int]:
        return list(self.roles.values())

    @property
    def roles(self) -> dict[str, int]:
        roles = {role: getattr(self, role) for role in ("source", "target", "weight", "time")}
        return {role: column for role, column in roles.items() if column is not None}


def choose_columns(
    names: Sequence[Any] | None, sample: Sequence[Sequence[str]], request: Request
) -> Columns:
    """Choose from the header, if there is one, and from the first cells of each column as text."""
    keys = (
        [column_key(name) for name in names] if names else [str(n + 1) for n in range(len(sample))]
    )
    labels = list(names) if names else list(range(1, len(sample) + 1))
    if len(keys) < 2:
        raise CoterieError(f"an edge table needs two columns of nodes, and this has {len(keys)}")
    is_unnamed = all(_PLACEHOLDER.fullmatch(key) or _INDEX.fullmatch(key) for key in keys)
    count_rows = request.weight == COUNT and COUNT not in keys
    weight = None
    if request.weight not in (AUTO, None) and not count_rows:
        weight = _find(request.weight, names, keys, "weight")

    ends = [
        None if wanted is None else _find(wanted, names, keys, role)
        for wanted, role in ((request.source, "source"), (request.target, "target"))
    ]
    free = [column for column in range(len(keys)) if column != weight and column not in ends]
    if None in ends:
        usual = None if is_unnamed else _named_ends(keys) or _numbered_ends(keys)
        if usual and weight not in usual and set(ends) <= {None, *usual}:
            guesses = [column for column in usual if column not in ends]
        else:
            guesses = _guess_ends(keys, labels, sample, free, ends.count(None))
        ends = [guesses.pop(0) if end is None else end for end in ends]
    source, target = (end for end in ends if end is not None)
    if len({source, target, weight}) < 3:
        raise CoterieError("source, target and weight must be different columns")

    rest = [column for column in free if column not in ends and any(sample[column])]
    rest = [column for column in rest if column > 0 or not _INDEX.fullmatch(keys[column])]
    if request.weight == AUTO and is_unnamed:
        weight = _unnamed_weight(labels, sample, rest, max(source, target) + 1)
    elif request.weight == AUTO:
        weight = _named_weight(keys, labels, sample, rest)

    notes = []
    if len(keys) > 2 + (weight is not None) or (names and not _worded_ends(keys)):
        notes.append(f"The nodes are columns {labels[source]!r} and {labels[target]!r}.")
    if weight is not None:
        notes.append(f"The weights are column {labels[weight]!r}.")
    if count_rows:
        notes.append("The weight of a pair is its number of rows.")
    blank = [c for c in free if sample[c] and not any(sample[c]) and _WEIGHT.fullmatch(keys[c])]
    if ignored := [labels[column] for column in rest + blank if column != weight]:
        notes.append(f"Ignored column{'s' * (len(ignored) > 1)} {listed(ignored)}.")
    kinds = (
        ()
        if request.two_sided or not _are_two_kinds(keys[source], keys[target])
        else (labels[source], labels[target])
    )
    return Columns(source, target, weight, count_rows, tuple(notes), kinds)


def names_the_ends(cells: Sequence[str]) -> bool:
    """Whether two of the cells are words, such as source and target, that only a header has."""
    return _worded_ends([column_key(cell) for cell in cells]) is not None


def may_name_the_ends(cells: Sequence[str]) -> bool:
    """Whether two of the cells are usual in a header, as u and v are, but could be nodes too."""
    keys = [column_key(cell) for cell in cells]
    pair = _numbered_ends(keys)
    is_usual = pair and re.fullmatch(f"(v|x|{_NODE_WORD})[01ax]{_NODE_WORD}", keys[pair[0]])
    return bool(_named_ends(keys) or (is_usual and len(keys[pair[0] if pair else 0]) > 1))


def names_a_quantity(cell: str) -> bool:
    """Whether the cell is a usual name for a column of weights or times."""
    return any(pattern.fullmatch(column_key(cell)) for pattern in (_WEIGHT, _WEIGHT_LIKE, _TIME))


def is_index(name: str) -> bool:
    """Whether this heads a column of row numbers, as pandas and R write them."""
    return _INDEX.fullmatch(column_key(name)) is not None


def is_total(cell: str) -> bool:
    """Whether the cell heads a summary of the rows or columns before it."""
    return re.fullmatch(r"((grand )?totals?|sum|mean|average):?", cell, re.IGNORECASE) is not None


def is_numeral(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether most cells are numbers. The rest are bad rows, and no reason to skip a column."""
    given = [cell for cell in cells if cell.lower() not in _MISSING]
    return 2 * sum(map(is_numeral, given)) >= len(given) > 0


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells number their rows, from 0 or 1."""
    return any(list(cells) == [str(n + first) for n in range(len(cells))] for first in (0, 1))


def column_key(name: Any) -> str:
    """A heading as it is compared: in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def _find(wanted: Any, names: Sequence[Any] | None, keys: list[str], role: str) -> int:
    exact = [column for column, name in enumerate(names or ()) if name == wanted]
    found = exact or [
        column for column, key in enumerate(keys) if key and key == column_key(wanted)
    ]
    if len(found) > 1:
        raise CoterieError(f"{len(found)} columns are named {wanted!r}: give the number of one")
    if found:
        return found[0]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(keys):
        return int(wanted) - 1
    there = listed(names) if names else f"numbered 1 to {len(keys)}, as there is no header"
    raise CoterieError(f"there is no column {wanted!r} for the {role}; the columns are {there}")


def _worded_ends(keys: list[str]) -> tuple[int, int] | None:
    for around in ("", _NODE_WORD):
        for words in _END_WORDS:
            first, second = (
                [c for c, key in enumerate(keys) if re.fullmatch(around + word + around, key)]
                for word in words
            )
            if first and second:
                return first[0], second[0]
    who, what = ([c for c, key in enumerate(keys) if kind.fullmatch(key)] for kind in _TWO_KINDS)
    return (who[0], what[0]) if len(who) == len(what) == 1 else None


def _are_two_kinds(one: str, other: str) -> bool:
    who, what = _TWO_KINDS
    return any(who.fullmatch(a) and what.fullmatch(b) for a, b in ((one, other), (other, one)))


def _named_ends(keys: list[str]) -> tuple[int, int] | None:
    short = ((keys.index(u), keys.index(v)) for u, v in _SHORT_ENDS if u in keys and v in keys)
    return _worded_ends(keys) or _prefixed_ends(keys) or next(short, None)


def _prefixed_ends(keys: list[str]) -> tuple[int, int] | None:
    """The first pair such as src_ip and dst_ip."""
    for first, second in _END_WORDS:
        for column, key in enumerate(keys):
            if found := re.fullmatch(f"{first}([a-z]+)", key):
                for other, other_key in enumerate(keys):
                    if re.fullmatch(second + found[1], other_key):
                        return column, other
    return None


def _numbered_ends(keys: list[str]) -> tuple[int, int] | None:
    """The first pair such as gene1 and gene2, if it leads the table or its stem means a node."""
    position = {key: column for column, key in reversed(list(enumerate(keys)))}
    for column, key in enumerate(keys):
        for mark, next_mark in ("12", "01", "ab", "xy"):
            before, found, after = key.rpartition(mark)
            other = position.get(before + next_mark + after) if found else None
            is_node = before and re.fullmatch(_NODE_WORD, before + after)
            if other is not None and (is_node or not any(keys[:column])):
                return column, other
    return None


def _guess_ends(
    keys: list[str], labels: list[Any], sample: Sequence[Sequence[str]], free: list[int], need: int
) -> list[int]:
    """The first columns that nothing marks as something else, unless their cells raise a doubt."""
    free = [c for c in free if not (_WEIGHT.fullmatch(keys[c]) or _TIME.fullmatch(keys[c]))]
    for other in (_INDEX, _WEIGHT_LIKE, _ABOUT_THE_EDGE):
        kept = [column for column in free if not other.fullmatch(keys[column])]
        free = kept if len(kept) >= need else free
    if len(free) < need:
        raise CoterieError(f"found no two columns of nodes among {listed(labels)}: {_PICK_ENDS}")
    if len(free) > 2 and _ID.fullmatch(keys[free[0]]):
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
    is_named = not _PLACEHOLDER.fullmatch(keys[free[0]])
    other_pair = any(_holds_nodes(sample[a], sample[b]) for a, b in _pairs(free))
    is_triple = kinds[1:] == [str, str] and 2 * len(set(second)) <= len(set(third))  # a knows b
    if not shared and (is_triple or (other_pair and (is_named or kinds[1] is str))):
        raise CoterieError(f"{doubt}: {_PICK_ENDS}")
    return free[:2]


def _pairs(free: list[int]) -> list[tuple[int, int]]:
    return [(free[0], free[2]), *pairwise(free[1:])]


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
    found = [column for column in rest if _WEIGHT.fullmatch(keys[column])] or [
        column
        for column in rest
        if _WEIGHT_LIKE.fullmatch(keys[column]) and is_numeric(sample[column])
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
