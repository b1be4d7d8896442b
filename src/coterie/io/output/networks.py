"""A network with its communities as GraphML or GEXF, and the communities of such a file.

NetworkX's writers need a graph of its own and a tree of every element, at about a kilobyte an edge.
"""

from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any
from xml.etree import ElementTree

import numpy as np

from coterie.errors import CoterieError
from coterie.io.output.stored import KEY, NOT_XML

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
    """Write the graph. ``columns`` start with ``node`` and ``community``."""
    attributes = dict(columns)
    ids = np.array([_escaped(node) for node in attributes.pop("node").tolist()], object)
    write = _graphml if form == "graphml" else _gexf
    for text in write(graph, ids, attributes, _escaped(facts)):
        stream.write(text.encode())


def read_communities(stream: IO[bytes]) -> tuple[str, list[str], list[str]]:
    """The facts, node ids and communities of a file that `write_network` wrote."""
    facts, nodes, labels = "", [], []
    try:
        for _, element in ElementTree.iterparse(stream):
            tag = element.tag.rpartition("}")[2]
            if tag == "description" or element.get("key") == KEY:
                facts = element.text or ""
            elif tag == "node":
                nodes.append(element.get("id", ""))
                cells = (e for e in element.iter() if e.get("key", e.get("for")) == "community")
                labels.append(next((e.get("value", e.text) for e in cells), None) or "")
                element.clear()
            elif tag == "edge":  # All nodes come first.
                break
    except ElementTree.ParseError as error:
        raise CoterieError(f"the file is damaged or cut short ({error})") from None
    return facts, nodes, labels


def _graphml(
    graph: "Graph", ids: np.ndarray, attributes: dict[str, np.ndarray], facts: str
) -> Iterator[str]:
    yield _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield f'<key id="{KEY}" for="graph" attr.name="{KEY}" attr.type="string"/>\n'
    if "name" in attributes:  # Gephi shows the label.
        attributes.setdefault("label", attributes["name"])
    for key, name, kind in _declared(attributes, "int"):
        yield f'<key id="{key}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    if graph.weighted:
        yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
    yield f'<graph edgedefault="undirected">\n<data key="{KEY}">{facts}</data>\n'
    for node, cells in zip(ids, _cells(attributes, '<data key="{}">{}</data>'), strict=True):
        yield f'<node id="{node}">{cells}</node>\n'
    end = '><data key="weight">%r</data></edge>' if graph.weighted else "/>"
    yield from _edges(graph, ids, '<edge id="e%d" source="%s" target="%s"' + end + "\n")
    yield "</graph>\n</graphml>\n"


def _gexf(
    graph: "Graph", ids: np.ndarray, attributes: dict[str, np.ndarray], facts: str
) -> Iterator[str]:
    yield _DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield f"<meta><creator>{KEY}</creator><description>{facts}</description></meta>\n"
    yield '<graph defaultedgetype="undirected" mode="static">\n<attributes class="node">\n'
    names = attributes.pop("name", None)
    for key, name, kind in _declared(attributes, "integer"):
        yield f'<attribute id="{key}" title="{name}" type="{kind}"/>\n'
    yield "</attributes>\n<nodes>\n"
    for at, cells in enumerate(_cells(attributes, '<attvalue for="{}" value="{}"/>')):
        label = ids[at] if names is None or names[at] is None else _escaped(names[at])
        yield f'<node id="{ids[at]}" label="{label}"><attvalues>{cells}</attvalues></node>\n'
    yield "</nodes>\n<edges>\n"
    end = ' weight="%r"/>\n' if graph.weighted else "/>\n"
    yield from _edges(graph, ids, '<edge id="%d" source="%s" target="%s"' + end)
    yield "</edges>\n</graph>\n</gexf>\n"


def _keys(attributes: dict[str, np.ndarray]) -> list[str]:
    return ["community", *(f"a{number}" for number in range(1, len(attributes)))]


def _declared(attributes: dict[str, np.ndarray], integer: str) -> Iterator[tuple[str, str, str]]:
    for key, (name, values) in zip(_keys(attributes), attributes.items(), strict=True):
        kind = {"f": "double", "b": "boolean"}.get(values.dtype.kind, "string")
        if values.dtype.kind in "iu":
            kind = integer if (values.astype(np.int32) == values).all() else "long"
        yield key, _escaped(name), kind


def _cells(attributes: dict[str, np.ndarray], template: str) -> Iterator[str]:
    """Each node's elements. A missing value has none."""
    keys = _keys(attributes)
    for values in zip(*(column.tolist() for column in attributes.values()), strict=True):
        yield "".join(
            template.format(key, str(value).lower() if isinstance(value, bool) else _escaped(value))
            for key, value in zip(keys, values, strict=True)
            if value is not None and value == value
        )


def _edges(graph: "Graph", ids: np.ndarray, template: str) -> Iterator[str]:
    from scipy.sparse import triu

    edges = triu(graph.adjacency, format="coo")
    for start in range(0, edges.nnz, _EDGES_AT_ONCE):
        part = slice(start, start + _EDGES_AT_ONCE)
        columns = [range(edges.nnz)[part], ids[edges.row[part]], ids[edges.col[part]]]
        columns += [edges.data[part].tolist()] if graph.weighted else []
        yield "".join(map(template.__mod__, zip(*columns, strict=True)))


def _escaped(value: Any) -> str:
    text = str(value)
    if text.isalnum():
        return text
    return NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text).translate(_ESCAPES)
