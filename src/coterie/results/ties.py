"""A graph's links as results show them: one for each pair, with enemies counting against."""

from typing import Any

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.sums import inner_and_outer
from coterie.graph.ties import net_weights


def net_strengths(graph: Graph, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's net weight of links inside its community, and of those that leave it."""
    weights = np.empty(0) if (net := net_weights(graph)) is None else net
    inner, outer = inner_and_outer(graph.indptr, graph.indices, weights, codes.astype(np.int32))
    return inner, outer


def kind_facts(graph: Graph, codes: np.ndarray) -> dict[str, Any]:
    """What `Partition.describe` says of sides, directions and signs, where the graph has them."""
    facts: dict[str, Any] = {"directed": True} if graph.is_directed else {}
    if graph.sides is not None and graph.side_names:
        counts = np.bincount(graph.sides, minlength=2).tolist()
        facts["sides"] = dict(zip(graph.side_names, counts, strict=True))
    if graph.is_signed:
        ties = graph.to_edges()
        inside, negative = codes[ties.source] == codes[ties.target], np.asarray(ties.weights) < 0
        counts = np.bincount(2 * negative + ~inside, minlength=4).tolist()
        names = "positive_inside", "positive_between", "negative_inside", "negative_between"
        facts["signs"] = dict(zip(names, counts, strict=True))
    return facts
