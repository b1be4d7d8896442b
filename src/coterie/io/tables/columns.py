"""Which columns of a table hold the two nodes and the weight."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from operator import eq
from typing import Any, NamedTuple

from coterie.errors import CoterieError
from coterie.io import ties
from coterie.io.edges import AUTO, COUNT, SIDE_NAMES, Edges, Hint
from coterie.io.names import Numbered, merge_spellings
from coterie.io.request import Request
from coterie.io.tables import headings, negatives
from coterie.io.tables.headings import INDEX, PLACEHOLDER, WEIGHT, column_key
from coterie.phrases import listed

SAMPLE_ROWS = 1000
_MOST_COMPARED = 30  # Each pair of so many columns is tried as the two ends.

_NUMBER = re.compile(
    r"[-+\u2212]?((\d{1,3}([ \xa0\u2009\u202f'\u2019]\d{3})+(?!\d)|[.,]?\d)[\d.,]*(e[-+]?\d+)?"
    r"|inf|infinity|nan)",
    re.IGNORECASE,
)
_MISSING = ("", "na", "n/a", "null", "none", "<na>")

AS_ADJACENCY = "A node and its neighbours on each line need format='adjlist' (--format adjlist)"
_PICK_ENDS = "choose them with source= and target= (--source, --target)"
_PICK_WEIGHT = "choose it with weight= (--weight), or ignore weights with weight=None (--no-weight)"


class Columns(NamedTuple):
    """The position from 0 of each role: source, target, and any of weight, sign, layer and time."""

    roles: dict[str, int]
    count_rows: bool
    hint: Hint | None
    side_names: tuple[str, str]
    labels: list[Any]
    describe: Callable[[dict[str, int]], list[str]]  # the notes, given the roles
    # The columns that take a role only if some row is negative, which no sample can rule out.
    pending: Mapping[int, str]
    preface: tuple[str, ...] = ()

    @property
    def used(self) -> list[int]:
        return [*self.roles.values(), *self.pending]

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.preface, *self.describe(self.roles))

    def settled(self, whole: Mapping[int, Any]) -> "Columns":
        """Give the pending columns their roles or none, from all their cells."""
        weights = [c for c, role in self.pending.items() if role == "weight"]
        signs = [c for c in self.pending if c not in weights and _has_both_signs(whole[c])]
        weights = [c for c in weights if negatives.has_negative_number(whole[c])]
        found = {"weight": _only_weight(self.labels, weights), "sign": min(signs, default=None)}
        roles = {role: column for role, column in found.items() if column is not None}
        return self._replace(roles=self.roles | roles, pending={})

    def edges(
        self, numbered: Numbered, cells: dict[str, Any], request: Request, place: ties.Place
    ) -> Edges:
        """The edges of these columns, given their nodes and the values of the other roles."""
        edges = Edges(*numbered, cells.get("weight"), self.notes, self.count_rows)
        edges = edges._replace(hint=self.hint, side_names=self.side_names)
        if "sign" in cells:
            edges = ties.with_signs(edges, cells["sign"], place)
        if "layer" in cells:
            edges = ties.with_layers(edges, cells["layer"], place)
        if request.clock:
            edges = edges._replace(times=request.clock(cells["time"], place))
        return merge_spellings(edges, place)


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
        is_ragged = not names and len(sample) > 2 and "" in sample[2]
        advice = f". {AS_ADJACENCY}" * is_ragged
        raise CoterieError(f"{error}{advice}. The first rows hold, by column, {shown}") from None


def _choose(
    names: Sequence[Any] | None, sample: Sequence[Sequence[str]], request: Request, n_index: int
) -> Columns:
    labels = list(names) if names else list(range(1, len(sample) + 1))
    keys = list(map(column_key, labels))
    if len(keys) < 2:
        raise CoterieError(f"an edge table needs two columns of nodes, and this has {len(keys)}")
    is_unnamed = all(PLACEHOLDER.fullmatch(key) or INDEX.fullmatch(key) for key in keys)
    count_rows = request.weight == COUNT and COUNT not in keys
    asked = {
        role: getattr(request, role) for role in ("source", "target", "weight", "layer", "time")
    }
    if request.weight == AUTO or count_rows:
        asked["weight"] = None
    roles = {
        role: find_column(name, names, len(keys), role)
        for role, name in asked.items()
        if name is not None
    }
    if len(set(roles.values())) < len(roles):
        raise CoterieError(f"the {', '.join(roles)} must be different columns")
    if "weight" in roles and ties.SIGN_NAME.fullmatch(keys[roles["weight"]]):
        roles["sign"] = roles.pop("weight")

    order = [(column - n_index) % len(keys) for column in range(len(keys))]
    free = [column for column in order if column not in roles.values()]
    if missing := [role for role in ("source", "target") if role not in roles]:
        usual = None if is_unnamed else headings.named_ends(keys) or headings.numbered_ends(keys)
        guesses = [column for column in usual or () if column in free]
        ends = {*guesses, roles.get("source"), roles.get("target")}
        if len(guesses) != len(missing) or not ends.issuperset(usual or ()):
            guesses = _guess_ends(keys, labels, sample, free, len(missing))
        roles.update(zip(missing, guesses, strict=True))
    source, target = roles["source"], roles["target"]
    roles = {"source": source, "target": target} | roles

    others = [column for column in sorted(free) if column not in (source, target)]
    rest = [c for c in others if (c > 0 or not INDEX.fullmatch(keys[c])) and any(sample[c])]
    pending: dict[int, str] = {}
    if request.weight is not None and "sign" not in roles:
        if signs := [c for c in rest if ties.SIGN_NAME.fullmatch(keys[c])]:
            roles["sign"] = signs[0]
        else:
            pending = {c: "sign" for c in rest if _may_hold_signs(keys[c], sample[c])}
    if (request.weight == AUTO or count_rows) and not (is_unnamed and "time" in roles):
        third = max(source, target) + 1
        found = [] if is_unnamed else _named_weights(keys, sample, rest)
        if count_rows:  # The rows of enemies are counted apart.
            found += [c for c in rest if is_unnamed and c == third and is_numeric(sample[c])]
        elif is_unnamed:
            weight = _unnamed_weight(labels, sample, rest, third)
            roles |= {} if weight is None else {"weight": weight}
        elif (weight := _only_weight(labels, found)) is not None:
            roles["weight"] = weight
        if "weight" not in roles:
            found = found or [c for c in others if headings.SIGNED_WEIGHT.fullmatch(keys[c])]
            pending |= dict.fromkeys(found, "weight")
    blank = [c for c in free if sample[c] and not any(sample[c]) and WEIGHT.fullmatch(keys[c])]

    def describe(roles: dict[str, int]) -> list[str]:
        words = {"weight": "sign" if count_rows else "weight", "sign": "sign", "layer": "layer"}
        notes = [
            f"The {word}s are column {labels[roles[role]]!r}."
            for role, word in words.items()
            if role in roles
        ]
        if len(keys) > len(roles) or (names and not headings.worded_ends(keys)):
            notes.insert(0, f"The nodes are columns {labels[source]!r} and {labels[target]!r}.")
        if count_rows:
            notes.append("The weight of a pair is its number of rows.")
        if ignored := [labels[column] for column in rest + blank if column not in roles.values()]:
            notes.append(f"Ignored column{'s' * (len(ignored) > 1)} {listed(ignored)}.")
        return notes

    hint = headings.hint_of(labels[source], labels[target])
    side_names = str(labels[source]), str(labels[target])
    if hint == Hint.UNNAMED or side_names[0] == side_names[1]:
        side_names = SIDE_NAMES
    if hint == Hint.UNNAMED and len(keys) == 4 and is_numeric(sample[2]) and _is_time(sample[3]):
        hint = Hint.DIFFERENT_WORDS  # the usual layout of ratings
    settled = {None: hint, True: Hint.TWO_KINDS, False: None}[request.two_mode]
    return Columns(roles, count_rows, settled, side_names, labels, describe, pending)


def _may_hold_signs(key: str, cells: Sequence[str]) -> bool:
    """Whether the cells are friends or enemies, under a heading such as type, or under none."""
    if not (headings.ABOUT_THE_EDGE.fullmatch(key) or PLACEHOLDER.fullmatch(key)):
        return False
    return _word_signs(cells) in ({1}, {-1}, {1, -1})


def has_enemies(column: Any, role: str) -> bool:
    """Whether a pending column, or a part of one, holds a negative tie."""
    if role == "weight":
        return negatives.has_negative_number(column)
    return -1 in _word_signs(negatives.distinct_texts(column))


def _has_both_signs(column: Any) -> bool:
    return _word_signs(negatives.distinct_texts(column)) == {1, -1}


def _word_signs(cells: Sequence[str]) -> set[int | None]:
    words = (cell for cell in set(cells) if cell.lower() not in (*_MISSING, "nan"))
    return {None if is_numeral(word) else ties.sign_of(word) for word in words}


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
    free = [c for c in free if not (WEIGHT.fullmatch(keys[c]) or headings.TIME.fullmatch(keys[c]))]
    for other in (INDEX, headings.WEIGHT_LIKE, headings.ABOUT_THE_EDGE):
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
    is_named = not PLACEHOLDER.fullmatch(keys[free[0]])
    is_triple = kinds[1:] == [str, str] and 2 * len(set(second)) <= len(set(third))  # a knows b
    varied = [column for column in free[:_MOST_COMPARED] if len(set(sample[column])) > 2]
    pairs = [(a, b) for a, b in combinations(varied, 2) if _holds_nodes(sample[a], sample[b])]
    if not shared and (is_triple or (pairs and (is_named or str in kinds[:2]))):
        # Beside two columns of names, numbers that look alike are more likely to be counts.
        likely = [p for p in pairs if _kind(sample[p[0]]) is str or kinds[:2] != [str, str]]
        copies = [(a, b) for a, b in likely if 2 * sum(map(eq, sample[a], sample[b])) > len(first)]
        likely = [pair for pair in likely if pair not in copies]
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


def _named_weights(keys: list[str], sample: Sequence[Sequence[str]], rest: list[int]) -> list[int]:
    return [column for column in rest if WEIGHT.fullmatch(keys[column])] or [
        column
        for column in rest
        if headings.WEIGHT_LIKE.fullmatch(keys[column]) and is_numeric(sample[column])
    ]


def _only_weight(labels: list[Any], found: list[int]) -> int | None:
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
