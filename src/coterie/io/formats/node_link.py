"""JSON with a list of nodes and one of edges: NetworkX's, D3's, Cytoscape's and their like."""

import json
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.names import locate, name_array, number_objects
from coterie.io.objects.attributes import with_records
from coterie.io.objects.graphs import with_edge_records
from coterie.io.request import Request
from coterie.io.tables.headings import hint_of
from coterie.io.ties import with_direction


def read(source: Opened, request: Request) -> Edges:
    try:
        data = json.loads(source.whole_text())
    except (ValueError, RecursionError) as error:
        raise CoterieError(f"the JSON is damaged or cut short ({error})") from None
    data = data if isinstance(data, dict) else {"edges": data}
    lists = data["elements"] if isinstance(data.get("elements"), dict) else data
    links = _records(lists.get("links", lists.get("edges")))
    nodes = _records(lists.get("nodes", []))
    usual = ("from", "to") if links and "from" in links[0] else ("source", "target")
    keys = request.source or usual[0], request.target or usual[1]
    ends = [_ids(links, key) for key in keys]
    edges = Edges(*number_objects(*ends))
    edges = _among(nodes, edges) if nodes else edges._replace(hint=hint_of(*keys), side_names=keys)
    edges = with_edge_records(edges, links, request, is_file=True)
    said = data.get("directed")
    return with_direction(edges, request, None if said is None else bool(said))


def _among(nodes: list[dict[str, Any]], edges: Edges) -> Edges:
    """Put the nodes in their list's order. D3 refers to one by its id, its name or its place."""
    keys = [key for key in ("id", "key", "name") if key in nodes[0]][:1]
    places = np.arange(len(nodes))
    ids = name_array(_ids(nodes, keys[0])) if keys else places
    ends = locate(edges.nodes, ids)
    if (
        (ends < 0).any()
        and ids.dtype == object
        and (by_place := locate(edges.nodes, places)).min() >= 0
    ):
        ends = by_place
        if (locate(ids, ids) != places).any():  # Names may repeat where nothing refers to them.
            nodes, ids = [node | {"name": n} for node, n in zip(nodes, ids, strict=True)], places
    if (ends < 0).any():
        raise CoterieError(f"no node has the id {edges.nodes.item(ends.argmin())!r}")
    if (is_repeated := locate(ids, ids) != places).any():
        raise CoterieError(f"two nodes have the id {ids.item(is_repeated.argmax())!r}")
    return with_records(Edges(ids, ends[edges.source], ends[edges.target]), nodes)


def _records(given: Any) -> list[dict[str, Any]]:
    """Cytoscape nests a record's fields under ``data``, and Graphology under ``attributes``."""
    if not isinstance(given, list) or not set(map(type, given)) <= {dict}:
        raise CoterieError(
            'JSON needs a list of objects under "links" or "edges", and may have one under "nodes"'
        )
    for key in ("data", "attributes"):
        if given and isinstance(given[0].get(key), dict):
            given = [r.pop(key) | r if isinstance(r.get(key), dict) else r for r in given]
    return given


def _ids(records: list[dict[str, Any]], key: str) -> list[Any]:
    """Take a field out of each record."""
    ids = [record.pop(key, None) for record in records]
    if not set(map(type, ids)) <= {str, int}:
        ids = list(map(_name, ids))
    if None in ids:
        raise CoterieError(
            f"record {ids.index(None) + 1} of the JSON has no {key!r} that is text or a number"
        )
    return ids


def _name(value: Any) -> Any:
    """NetworkX writes a tuple as a list. An object names no node."""
    if isinstance(value, list):
        return tuple(map(_name, value))
    return None if isinstance(value, dict) else value
