"""What the headings of a table say of its columns."""

import re
from collections.abc import Sequence
from typing import Any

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
WEIGHT = re.compile(r"(edge|link|total)?weights?|w|wt|wgt")
WEIGHT_LIKE = re.compile(
    r"weight(?!ed).*|.*weight|value|count|n|strength|freq|frequency|similarity|(combined)?score"
)
TIME = re.compile(r"t|ts|year|month|day|(start|end|event|unix|date)?(time|timestamp|date)")
INDEX = re.compile(r"|unnamed\d+|index|indexlevel\d+|nulldaskindex|level0|rownames?")
ABOUT_THE_EDGE = re.compile(r"(edge|row)(id|key)|(edge)?(type|label)|relation(ship)?|interaction")
ID = re.compile(r"id|key|no")
PLACEHOLDER = re.compile(r"(v|x|c|f|col|column|field)?\d+")


def column_key(name: Any) -> str:
    """A heading as it is compared: in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def names_the_ends(cells: Sequence[str]) -> bool:
    """Whether two of the cells are words, such as source and target, that only a header has."""
    return worded_ends([column_key(cell) for cell in cells]) is not None


def may_name_the_ends(cells: Sequence[str]) -> bool:
    """Whether two of the cells are usual in a header, as u and v are, but could be nodes too."""
    keys = [column_key(cell) for cell in cells]
    pair = numbered_ends(keys)
    is_usual = pair and re.fullmatch(
        f"(v|x|.*interactor|{_NODE_WORD})[01ax]{_NODE_WORD}", keys[pair[0]]
    )
    return bool(named_ends(keys) or (is_usual and len(keys[pair[0] if pair else 0]) > 1))


def names_a_quantity(cell: str) -> bool:
    """Whether the cell is a usual name for a column of weights or times."""
    return any(pattern.fullmatch(column_key(cell)) for pattern in (WEIGHT, WEIGHT_LIKE, TIME))


def is_index(name: str) -> bool:
    """Whether this heads a column of row numbers, as pandas and R write them."""
    return INDEX.fullmatch(column_key(name)) is not None


def is_total(cell: str) -> bool:
    """Whether the cell heads a summary of the rows or columns before it."""
    return re.fullmatch(r"((grand )?totals?|sum|mean|average):?", cell, re.IGNORECASE) is not None


def worded_ends(keys: list[str]) -> tuple[int, int] | None:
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


def are_two_kinds(one: str, other: str) -> bool:
    who, what = _TWO_KINDS
    return any(who.fullmatch(a) and what.fullmatch(b) for a, b in ((one, other), (other, one)))


def named_ends(keys: list[str]) -> tuple[int, int] | None:
    short = ((keys.index(u), keys.index(v)) for u, v in _SHORT_ENDS if u in keys and v in keys)
    return worded_ends(keys) or _prefixed_ends(keys) or next(short, None)


def _prefixed_ends(keys: list[str]) -> tuple[int, int] | None:
    """The first pair such as src_ip and dst_ip."""
    for first, second in _END_WORDS:
        for column, key in enumerate(keys):
            if found := re.fullmatch(f"{first}([a-z]+)", key):
                for other, other_key in enumerate(keys):
                    if re.fullmatch(second + found[1], other_key):
                        return column, other
    return None


def numbered_ends(keys: list[str]) -> tuple[int, int] | None:
    """The first pair such as gene1 and gene2, if it leads the table or its stem means a node."""
    position = {key: column for column, key in reversed(list(enumerate(keys)))}
    for column, key in enumerate(keys):
        for mark, next_mark in ("12", "01", "ab", "xy"):
            before, found, after = key.rpartition(mark)
            other = position.get(before + next_mark + after) if found else None
            is_node = before and re.fullmatch(f"{_NODE_WORD}|.*interactor", before + after)
            if other is not None and (is_node or not any(keys[:column])):
                return column, other
    return None
