"""Take a run of XML edges in one step, where each differs from the first only in its values.

Programs write nearly all edges so, and Expat would call Python four times for each.
"""

import re
from typing import NamedTuple

_VALUE = r"([ !#-%'-;=?-~]*+)"  # printable ASCII that XML leaves as it is
_ATTRIBUTE = re.compile(rf' ([a-z]++)="{_VALUE}"')
_DATA = re.compile(rf'[ \t\r\n]*+<data key="{_VALUE}">{_VALUE}</data>')
_EDGE = re.compile(
    rf"<edge(?:{_ATTRIBUTE.pattern}){{2,8}} ?(?:/>|>(?:{_DATA.pattern}){{0,20}}[ \t\r\n]*+</edge>)"
    r"[ \t\r\n]*+"
)
_LONGEST_EDGE = 2000


class Run(NamedTuple):
    """Offsets in the text, and the values of all edges but the first."""

    first: int
    second: int
    end: int
    lines_each: int
    attributes: dict[str, list[str]]
    data: dict[str, list[str]]


def find_run(text: str) -> Run | None:
    """The run from the first edge on. The caller must check that it is not inside a comment."""
    first = text.find("<edge ")
    if first < 0 or not (model := _EDGE.match(text, first, first + _LONGEST_EDGE)):
        return None
    edge = model[0]
    attributes = list(_ATTRIBUTE.finditer(edge, 0, edge.index(">")))
    data = list(_DATA.finditer(edge))
    pattern, done = "", 0
    for field in attributes + data:
        pattern += re.escape(edge[done : field.start(2)]) + _VALUE
        done = field.end(2)
    pattern += re.escape(edge[done:])
    run = re.compile(f"(?:{pattern.replace(_VALUE, _VALUE[1:-1])})++").match(text, model.end())
    if not run or len({field[1] for field in data}) < len(data):
        return None
    pieces, step = re.split(pattern, run[0]), len(attributes + data) + 1
    columns = [(field[1], pieces[i::step]) for i, field in enumerate(attributes + data, 1)]
    return Run(
        first,
        *run.span(),
        len(re.findall(r"\r\n?|\n", edge)),
        dict(columns[: len(attributes)]),
        dict(columns[len(attributes) :]),
    )
