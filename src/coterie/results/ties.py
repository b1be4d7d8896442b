"""A graph's links as results show them: one for each pair, with enemies counting against."""

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.sums import inner_and_outer


def mirrors(graph: Graph) -> np.ndarray:
    """For each entry of ``indices``, the entry of the same pair in the other node's row."""
    return np.argsort(graph.indices, kind="stable")


def net_weights(graph: Graph) -> np.ndarray | None:
    """The graph's ``weights``, but with each pair's negative ties taken from its positive ones."""
    if not graph.is_signed:
        return graph.weights
    net = np.zeros(graph.indices.size)
    for relation in graph.relations:
        net += relation.sign * relation.weights
    return net + net[mirrors(graph)] if graph.is_directed else net


def net_strengths(graph: Graph, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's net weight of links inside its community, and of those that leave it."""
    weights = np.empty(0) if (net := net_weights(graph)) is None else net
    inner, outer = inner_and_outer(graph.indptr, graph.indices, weights, codes.astype(np.int32))
    return inner, outer
