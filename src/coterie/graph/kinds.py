"""The kinds of graph: two-mode, directed, signed and multilayer."""

from collections.abc import Collection
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.names import distinct_names, locate, name_array

TWO_MODE, DIRECTED, SIGNED, MULTILAYER = "two-mode", "directed", "signed", "multilayer"
_WITHOUT = {
    TWO_MODE: "pass two_mode=False (--one-mode) if the nodes are of one kind",
    DIRECTED: "leave out directed=True (--directed)",
    SIGNED: "drop the edges of negative weight",
    MULTILAYER: "leave out layer= (--layer)",
}


def kinds_of(graph: Any) -> list[str]:
    """The kinds of a graph, or of `Edges`: none if it is plain."""
    is_directed = graph.directed if isinstance(graph, Edges) else graph.is_directed
    marks = graph.sides is not None, is_directed, graph.is_signed, bool(graph.layers)
    return [kind for kind, mark in zip(_WITHOUT, marks, strict=True) if mark]


def kind_options(graph: Any) -> dict[str, Any]:
    """The options that read an input as this graph's kind. Signs need none."""
    layer = (graph.to_edges().layer_column or "layer") if graph.layers else None
    return {"two_mode": graph.is_two_mode, "directed": graph.is_directed, "layer": layer}


def refuse_kinds(
    what: str, kinds: list[str], takes: Collection[str] = (), instead: str = "detect"
) -> None:
    """The one check by which a method refuses every kind of graph but those that it ``takes``."""
    for kind in kinds:
        if kind not in takes:
            raise CoterieError(
                f"{what} does not take a {kind} graph: {_WITHOUT[kind]}, or use {instead}"
            )


def with_kinds(edges: Edges, directed: bool, layer: Any) -> Edges:
    """Give edges their directions, and their layers from a name for each edge."""
    edges = edges._replace(directed=bool(directed))
    if layer is None:
        return edges
    if isinstance(layer, str) or not hasattr(layer, "__len__") or len(layer) != len(edges.source):
        raise CoterieError("layer must hold the name of a layer for each edge")
    layers, codes = distinct_names(name_array(layer))
    return edges._replace(layers=tuple(layers.tolist()), layer=codes)


def check_sides(edges: Edges) -> None:
    """Refuse two-mode edges unless each joins the two sides, and ids differ within a side."""
    sides = edges.sides
    if sides is None:
        return
    if sides.shape != edges.nodes.shape or sides.dtype != np.bool_:
        raise CoterieError("sides must hold true or false for each node")
    names = edges.side_names
    if len(names) != 2 or names[0] == names[1] or not all(isinstance(n, str) for n in names):
        raise CoterieError(f"side_names must be two different strings, not {names!r}")
    for ids in edges.nodes[sides], edges.nodes[~sides]:
        if (locate(ids, ids) != np.arange(len(ids))).any():
            raise CoterieError("the ids of the nodes on one side must all differ")
    if (inside := sides[edges.source] == sides[edges.target]).any():
        ends = [int(end[inside.argmax()]) for end in (edges.source, edges.target)]
        raise CoterieError(
            f"the edge {tuple(edges.nodes[ends].tolist())} joins two nodes of the side "
            f"{names[int(sides[ends[0]])]!r}; in a two-mode graph every edge joins the two sides"
        )


def subgraph(edges: Edges, kept: np.ndarray) -> Edges:
    """The nodes that ``kept`` marks, and the edges among them."""
    edges = edges.select(kept[edges.source] & kept[edges.target])
    position = np.cumsum(kept) - 1
    return edges._replace(
        nodes=edges.nodes[kept],
        source=position[edges.source],
        target=position[edges.target],
        sides=None if edges.sides is None else edges.sides[kept],
        attributes={name: values[kept] for name, values in edges.attributes.items()},
    )
