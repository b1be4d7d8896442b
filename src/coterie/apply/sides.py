"""Whether a graph has two sides, such as customers and products, and which side is which."""

from typing import NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.kernels.recommend import colour_sides


class Sides(NamedTuple):
    second: np.ndarray  # True for the products, False for the customers
    is_ordered: bool  # False where nothing tells which of the two sides holds the customers


def sides_of(graph: Graph) -> Sides | None:
    """The sides of a two-mode graph, or a table's columns, or else those that the links show."""
    second = graph.second_column if graph.sides is None else graph.sides
    return _shown(graph) if second is None else Sides(second, True)


def _shown(graph: Graph) -> Sides | None:
    """A graph with cycles, none of them odd, has two sides. A forest has them by accident."""
    colours, queue = np.zeros(graph.n_nodes, np.int8), np.empty(graph.n_nodes, np.int32)
    components = colour_sides(graph.indptr, graph.indices, colours, queue)
    if components < 0 or graph.indices.size // 2 == graph.n_nodes - components:
        return None
    return Sides(colours < 0, False)
