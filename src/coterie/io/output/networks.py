"""A network with its communities as GraphML or GEXF, and the communities of such a file.

NetworkX's writers need a graph of its own and a tree of every element, at about a kilobyte an edge.
"""

from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any
from xml.etree import ElementTree

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.names import name_array
from coterie.io.output.stored import DETAIL, KEY, NOT_XML

if TYPE_CHECKING:
    from coterie.graph.graph import Graph

_EDGES_AT_ONCE = 1 << 16
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\t\n\r"}
)
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
SIGNATURES = (f'<key id="{KEY}" for="graph"'.encode(), f"<creator>{KEY}</creator>".encode())


def write_network(
    stream: IO[bytes], form: str, graph: "Graph", columns: dict[str, np.ndarray], facts: str
) -> None:
    """Write the graph, with the ``columns`` of its nodes as their attributes."""
    attributes = {"community": columns["community"]} | columns
    ids = np.array([_escaped(node) for node in columns["node"].tolist()], object)
    if graph.sides is not None:
        attributes.setdefault("bipartite", graph.sides.astype(np.int8))  # as NetworkX has it
    if graph.sides is not None and len(set(ids)) < len(ids):
        ids = np.array([_escaped(side) + ":" for side in columns["side"]], object) + ids
    else:
        del attributes["node"]
    write = _graphml if form == "graphml" else _gexf
    for text in write(graph.to_edges(), ids, attributes, _escaped(facts)):
        stream.write(text.encode())


def read_columns(stream: IO[bytes]) -> tuple[str, dict[str, list[str]]]:
    """The facts and the nodes' columns, as text, of a file that `write_network` wrote."""
    facts, names, rows = "", {}, []
    try:
        for _, element in ElementTree.iterparse(stream):
            tag = element.tag.rpartition("}")[2]
            if tag == "description" or element.get("key") == KEY:
                facts = element.text or ""
            elif tag in ("key", "attribute"):
                name = element.get("attr.name", element.get("title", ""))
                if name in ("node", "community") or DETAIL.fullmatch(name):
                    names[element.get("id")] = name
            elif tag == "node":
                row = {"node": element.get("id", "")}
                for cell in element.iter():
                    if key := names.get(cell.get("key", cell.get("for"))):
                        row[key] = cell.get("value", cell.text) or ""
                rows.append(row)
                element.clear()
            elif tag == "edge":  # All nodes come first.
                break
    except ElementTree.ParseError as error:
        raise CoterieError(f"the file is damaged or cut short ({error})") from None
    wanted = "node", "community", *names.values()
    return facts, {name: [row.get(name, "") for row in rows] for name in wanted}


def _graphml(
    edges: Edges, ids: np.ndarray, attributes: dict[str, np.ndarray], facts: str
) -> Iterator[str]:
    yield _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield f'<key id="{KEY}" for="graph" attr.name="{KEY}" attr.type="string"/>\n'
    if "name" in attributes:  # Gephi shows the label.
        attributes.setdefault("label", attributes["name"])
    for key, name, kind in _declared(attributes, "int"):
        yield f'<key id="{key}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    data = ""
    if edges.weights is not None:
        yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
        data += '<data key="weight">%r</data>'
    if edges.layers:
        kind = _kind(name_array(edges.layers), "int")
        yield f'<key id="layer" for="edge" attr.name="layer" attr.type="{kind}"/>\n'
        data += '<data key="layer">%s</data>'
    yield f'<graph edgedefault="{_direction(edges)}">\n<data key="{KEY}">{facts}</data>\n'
    for node, cells in zip(ids, _cells(attributes, '<data key="{}">{}</data>'), strict=True):
        yield f'<node id="{node}">{cells}</node>\n'
    end = f">{data}</edge>" if data else "/>"
    yield from _edges(edges, ids, '<edge id="e%d" source="%s" target="%s"' + end + "\n")
    yield "</graph>\n</graphml>\n"


def _gexf(
    edges: Edges, ids: np.ndarray, attributes: dict[str, np.ndarray], facts: str
) -> Iterator[str]:
    yield _DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield f"<meta><creator>{KEY}</creator><description>{facts}</description></meta>\n"
    yield f'<graph defaultedgetype="{_direction(edges)}" mode="static">\n'
    end = "/>"
    if edges.layers:
        kind = _kind(name_array(edges.layers), "integer")
        yield f'<attributes class="edge">\n<attribute id="layer" title="layer" type="{kind}"/>\n'
        yield "</attributes>\n"
        end = '><attvalues><attvalue for="layer" value="%s"/></attvalues></edge>'
    yield '<attributes class="node">\n'
    names = attributes.pop("name", None)
    for key, name, kind in _declared(attributes, "integer"):
        yield f'<attribute id="{key}" title="{name}" type="{kind}"/>\n'
    yield "</attributes>\n<nodes>\n"
    for at, cells in enumerate(_cells(attributes, '<attvalue for="{}" value="{}"/>')):
        label = ids[at] if names is None or names[at] is None else _escaped(names[at])
        yield f'<node id="{ids[at]}" label="{label}"><attvalues>{cells}</attvalues></node>\n'
    yield "</nodes>\n<edges>\n"
    weight = "" if edges.weights is None else ' weight="%r"'
    yield from _edges(edges, ids, f'<edge id="%d" source="%s" target="%s"{weight}{end}\n')
    yield "</edges>\n</graph>\n</gexf>\n"


def _keys(attributes: dict[str, np.ndarray]) -> list[str]:
    return ["community", *(f"a{number}" for number in range(1, len(attributes)))]


def _declared(attributes: dict[str, np.ndarray], integer: str) -> Iterator[tuple[str, str, str]]:
    for key, (name, values) in zip(_keys(attributes), attributes.items(), strict=True):
        yield key, _escaped(name), _kind(values, integer)


def _kind(values: np.ndarray, integer: str) -> str:
    if values.dtype.kind in "iu":
        return integer if (values.astype(np.int32) == values).all() else "long"
    return {"f": "double", "b": "boolean"}.get(values.dtype.kind, "string")


def _direction(edges: Edges) -> str:
    return "directed" if edges.directed else "undirected"


def _cells(attributes: dict[str, np.ndarray], template: str) -> Iterator[str]:
    """Each node's elements. A missing value has none."""
    keys = _keys(attributes)
    for values in zip(*(column.tolist() for column in attributes.values()), strict=True):
        yield "".join(
            template.format(key, str(value).lower() if isinstance(value, bool) else _escaped(value))
            for key, value in zip(keys, values, strict=True)
            if value is not None and value == value
        )


def _edges(edges: Edges, ids: np.ndarray, template: str) -> Iterator[str]:
    """Fill the template with each tie's number, its ends, and any weight and layer."""
    numbers, layers = range(len(edges.source)), np.array(list(map(_escaped, edges.layers)), object)
    for start in numbers[::_EDGES_AT_ONCE]:
        part = slice(start, start + _EDGES_AT_ONCE)
        columns = [numbers[part], ids[edges.source[part]], ids[edges.target[part]]]
        columns += [] if edges.weights is None else [edges.weights[part].tolist()]
        columns += [] if edges.layer is None else [layers[edges.layer[part]]]
        yield "".join(map(template.__mod__, zip(*columns, strict=True)))


def _escaped(value: Any) -> str:
    text = str(value)
    if text.isalnum():
        return text
    return NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text).translate(_ESCAPES)
