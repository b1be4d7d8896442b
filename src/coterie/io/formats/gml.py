"""GML. NetworkX refuses the repeated edges and raw UTF-8 of real files, so this parses it."""

import html
import re

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.formats.records import Records
from coterie.io.request import Request
from coterie.io.tables.dialect import shown

_GAP = r"\s*+(?:\#.*+\s*+)*+"
_ITEM = re.compile(
    rf"""{_GAP}(?P<item>
        # Most of a file is plain edges, which one match takes whole.
        edge\s*+\[\s*+(?:id\s++\d++\s++)?source\s++(?P<source>\d++)\s++target\s++(?P<target>\d++)
            (?:\s++(?P<name>weight|value)\s++(?P<number>[-+.\deE]++))?\s*+\]
        | (?P<key>[^\s\[\]"]++){_GAP}(?:(?P<open>\[)|"(?P<text>[^"]*+)"|(?P<bare>[^\s\[\]"]++))
        | (?P<close>\]) | \Z | (?P<other>.)
    )""",
    re.VERBOSE,
)
_ENTITY = re.compile(r"&(#\d{1,7}|#x[\da-fA-F]{1,6}|\w{1,32});")
_OWN_KEYS = {"node": ("id",), "edge": ("source", "target")}


def read(source: Opened, request: Request) -> Edges:
    text = source.whole_text()

    def line_of(offset: int) -> int:
        return text.count("\n", 0, offset) + 1

    def fault(offset: int, what: str) -> CoterieError:
        return CoterieError(f"line {line_of(offset)}: {what}")

    records = Records(line_of)
    edges, table = records.edges, records.nodes
    path: list[str] = []  # the keys of the open lists
    own: dict[str, str] = {}
    has_graph = False
    for match in _ITEM.finditer(text):
        _, first, second, name, number, key, opens, quoted, bare, closes, other = match.groups()
        if first:
            if path == ["graph"]:
                if name:
                    edges.columns[name][len(edges.marks)] = number
                edges.marks.append(match.start(1))
                records.sources.append(first)
                records.targets.append(second)
            continue
        in_record = len(path) == 2 and path[0] == "graph" and path[1] in _OWN_KEYS
        if other or (key and not (key[0].isalpha() or key[0] == "_")):
            at = match.start(1)
            raise fault(at, f"{shown(text[at : text.index(chr(10), at)])} is not a key and a value")
        if opens:
            path.append(key.lower())
            if path == ["graph"]:
                if has_graph:
                    raise fault(match.start(1), "a second graph starts; save each in its own file")
                has_graph = True
            elif len(path) == 2 and path[0] == "graph" and path[1] in _OWN_KEYS:
                table, own = records.nodes if path[1] == "node" else edges, {}
                table.marks.append(match.start(1))
        elif closes:
            if not path:
                raise fault(match.start(1), "']' closes nothing")
            kind = path.pop()
            if in_record:
                columns = [records.ids] if kind == "node" else [records.sources, records.targets]
                for needed, column in zip(_OWN_KEYS[kind], columns, strict=True):
                    if needed not in own:
                        raise fault(table.marks[-1], f"the {kind} has no {needed}")
                    column.append(own[needed])
        elif key == "directed" and path == ["graph"]:
            records.are_arcs = bare == "1"
        elif key and in_record:
            value = bare or _ENTITY.sub(_character, quoted)
            if key in _OWN_KEYS[path[1]]:
                if key in own:
                    raise fault(match.start(1), f"{shown(value)} is the {path[1]}'s second {key}")
                own[key] = value
            elif key != "id":
                table.put(key, len(table.marks) - 1, value)
                table.types[key] = table.types.get(key, "number") if bare else "string"
    if path:
        raise fault(len(text) - 1, f"the GML is cut short: {shown(path[-1])} has no ']'")
    if not has_graph:
        raise CoterieError("this is not GML: it has no 'graph ['")
    return records.to_edges(request)


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])
