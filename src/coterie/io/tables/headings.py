"""What the headings of a table say of its columns."""

import re
from collections.abc import Sequence
from typing import Any

from coterie.io.edges import Hint

# These two stand out as the nodes among any other columns.
_WHO = "customer|client|buyer|shopper|user|viewer|reader|author|actor"
_WHAT = "product|item|sku|movie|film|book|song|artist|paper|article"
_KEY = "(?:id|no|key|name|title)?"
_TWO_KINDS = tuple(re.compile(f"({words})(id|no|key|name)?") for words in (_WHO, _WHAT))
# Two words for people may mean one kind of node. A thing is never a person, or another thing.
_PEOPLE = (
    f"{_WHO}|person|people|man|woman|member|listener|student|patient|employee|developer|director|"
    "senator|legislator|voter|channel|account|player|inventor|investor|reviewer"
)
_THINGS = (
    f"{_WHAT}|video|track|album|playlist|document|doc|word|term|keyword|tag|hashtag|topic|genre|"
    "event|meeting|course|bill|patent|project|repo|repository|order|basket|recipe|ingredient|drug|"
    "disease|symptom|gene|pathway|plant|pollinator|skill|game|venue|club|committee|board|subreddit"
)
_NOUN = re.compile(f"(?:({_PEOPLE})|({_THINGS}))s?{_KEY}")
_RELATED = re.compile(r"friend|follow|neighbo|parent|cited|citing|repl[yi]|partner|whom|other(?!s)")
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
SIGNED_WEIGHT = re.compile(r"rating|trust|sentiment|corr(elation)?")  # a weight if any is negative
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
    if named_ends(keys) or (len(keys) > 1 and hint_of(*keys[:2]) == Hint.TWO_KINDS):
        return True
    first = keys[pair[0]] if (pair := numbered_ends(keys)) else ""
    usual = f"(v|x|.*interactor|{_NODE_WORD})[01ax]{_NODE_WORD}"
    return len(first) > 1 and re.fullmatch(usual, first) is not None


def names_a_quantity(cell: str) -> bool:
    """Whether the cell is a usual name for a column of weights or times."""
    return any(pattern.fullmatch(column_key(cell)) for pattern in (WEIGHT, WEIGHT_LIKE, TIME))


def names_a_kind(cell: str) -> bool:
    """Whether the cell is a usual name for the nodes of one side of two, such as user."""
    return _NOUN.fullmatch(column_key(cell)) is not None


def is_index(name: str) -> bool:
    """Whether this heads a column of row numbers, as pandas and R write them."""
    return INDEX.fullmatch(column_key(name)) is not None


def is_total(cell: str) -> bool:
    """Whether the cell heads a summary of the rows or columns before it."""
    return re.fullmatch(r"((grand )?totals?|sum|mean|average):?", cell, re.IGNORECASE) is not None


def worded_ends(keys: list[str]) -> tuple[int, int] | None:
    for around in ("", _NODE_WORD):
        for words in _END_WORDS:
            first, second = (_headed_by(word, around, keys) for word in words)
            if first is not None and second is not None:
                return first, second
    who, what = ([c for c, key in enumerate(keys) if kind.fullmatch(key)] for kind in _TWO_KINDS)
    return (who[0], what[0]) if len(who) == len(what) == 1 else None


def _headed_by(word: str, around: str, keys: list[str]) -> int | None:
    # The search spares a short run the compiling of many long patterns.
    holders = (column for column, key in enumerate(keys) if re.search(word, key))
    return next((c for c in holders if re.fullmatch(around + word + around, keys[c])), None)


def hint_of(one: Any, other: Any) -> Hint:
    """What the headings of the two columns of nodes say of their kinds."""
    keys = [column_key(one), column_key(other)]
    if any(PLACEHOLDER.fullmatch(key) or INDEX.fullmatch(key) for key in keys):
        return Hint.UNNAMED
    nouns = list(map(_NOUN.fullmatch, keys))
    if nouns[0] and nouns[1] and nouns[0][2] != nouns[1][2]:
        return Hint.TWO_KINDS
    short, long = sorted((re.sub(f"{_KEY}$", "", key) for key in keys), key=len)
    is_pair = any(named_ends(pair) or numbered_ends(pair) for pair in (keys, keys[::-1]))
    if is_pair or (len(short) > 2 and short in long) or any(map(_RELATED.search, keys)):
        return Hint.ONE_KIND
    return Hint.DIFFERENT_WORDS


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
