"""From anything that `Graph` takes to edges whose kinds are settled."""

import os
from numbers import Integral
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.two_mode import with_column_sides, with_node_sides
from coterie.io.edges import AUTO, Edges
from coterie.io.objects.graphs import from_object, is_frame, is_instance
from coterie.io.request import Request
from coterie.io.ties import with_direction


def edges_of(data: Any, request: Request, encoding: str | None = None, nodes: Any = None) -> Edges:
    """The edges of anything that `Graph` takes."""
    _check_kinds(request)
    has_settled_sides = isinstance(data, Edges) or _is_graph(data)
    if has_settled_sides and request.two_mode is None:
        request = request._replace(two_mode=data.sides is not None if nodes is None else None)
    return _settled(_as_given(data, request, encoding), request, nodes, encoding)


def file_edges(
    file: Any, request: Request, encoding: str | None, format: str | None, nodes: Any
) -> Edges:
    """The edges of anything that `read` takes."""
    from coterie.io.files import read_edges

    _check_kinds(request)
    return _settled(read_edges(file, request, encoding, format), request, nodes, encoding)


def _is_graph(data: Any) -> bool:
    return is_instance(data, "coterie.graph.graph", "Graph")


def _check_kinds(request: Request) -> None:
    if request.two_mode not in (None, True, False) or request.directed not in (True, False):
        raise CoterieError("two_mode is True, False or None, and directed is True or False")
    if not isinstance(request.layer, str | Integral | None) or isinstance(request.layer, bool):
        raise CoterieError("layer is the name of a column or an edge attribute")


def _settled(edges: Edges, request: Request, nodes: Any, encoding: str | None) -> Edges:
    """Give edges as they were read their table of nodes, and the kinds that are asked or shown."""
    if request.layer is not None and edges.layer is None and len(edges.source):
        raise CoterieError(f"this input has no column or attribute {request.layer!r} for the layer")
    if request.layer is not None:
        edges = edges._replace(layer_column=request.layer)
    two_mode = None if request.two_mode is None else bool(request.two_mode)
    edges = with_column_sides(edges, two_mode)
    if nodes is not None:
        from coterie.io.tables.nodes import with_nodes

        edges = with_nodes(edges, nodes, encoding)
    edges = with_node_sides(edges, two_mode)
    return edges._replace(directed=edges.directed or bool(request.directed))


def _reweighed(edges: Edges, weight: Any) -> Edges:
    """A graph's own edges, with or without their weights. Enemies stay enemies."""
    if weight not in (AUTO, None, "weight"):
        raise CoterieError(f"a Graph has no weight {weight!r}: keep its own, or pass weight=None")
    if weight is not None or edges.weights is None:
        return edges
    return edges._replace(weights=np.sign(edges.weights) if edges.is_signed else None)


def _as_given(data: Any, request: Request, encoding: str | None) -> Edges:
    if isinstance(data, Edges):
        return data
    if isinstance(data, str | os.PathLike) or hasattr(data, "read"):
        from coterie.io.files import read_edges

        return read_edges(data, request, encoding)
    if is_frame(data):
        from coterie.io.objects.frames import from_frame

        return from_frame(data, request)
    if request.source is not None or request.target is not None:
        raise CoterieError("source and target name the columns of a file or a data frame")
    if _is_graph(data):
        edges = _reweighed(data.to_edges(), request.weight)
        return edges if data.is_directed else with_direction(edges, request, False)
    return from_object(data, request)
