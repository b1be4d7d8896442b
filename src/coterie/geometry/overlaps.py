"""How the neighbourhoods of a sample of nodes overlap, which tells space from blocks."""

import numpy as np

from coterie.graph.graph import Graph
from coterie.multilevel.level import NO_WEIGHTS
from coterie.multilevel.parts import picked_rows

# The links read for a sample, and the fewest and most nodes that it has.
_WORK, _FEWEST, _MOST = 300_000, 16, 400
_LONGEST_ROW = 1_000
# A first sample, so many times smaller, dismisses most other graphs.
_PILOT = 25


def spread_out(count: int, wanted: int) -> np.ndarray:
    """At most ``wanted`` positions below ``count``, at even steps."""
    return np.arange(min(count, wanted)) * count // max(min(count, wanted), 1)


def cosine(one: np.ndarray, two: np.ndarray) -> float:
    return float(one @ two / max(np.linalg.norm(one) * np.linalg.norm(two), 1e-300))


class Overlaps:
    """The sample's ``nodes``, with their rows of links.

    Attributes
    ----------
    starts
        Where each row begins.
    rows, ends, weights, overlaps
        For each link: its row, its far end, its weight if it has one, and the Jaccard overlap.
    crossing
        Two close nodes each have neighbours that the other lacks. This is the ratio of the links
        between those two sets to the links within them. In a block of a block model it is 1 or
        more. In space the sets lie on opposite sides, and it is less.
    """

    def __init__(self, graph: Graph, degrees: np.ndarray, fraction: int = 1) -> None:
        from coterie.kernels.overlaps import sample_overlaps  # Most graphs never get this far.

        mean = graph.indices.size / graph.n_nodes
        count = max(int(min(max(_WORK / mean**2, _FEWEST), _MOST)) // fraction, 4)
        nodes = spread_out(graph.n_nodes, 4 * count)
        nodes = nodes[(degrees[nodes] > 2) & (degrees[nodes] <= _LONGEST_ROW)]
        self.nodes = nodes = nodes[spread_out(nodes.size, count)]
        arrays = graph.indices, NO_WEIGHTS if graph.weights is None else graph.weights
        indptr, (self.ends, self.weights) = picked_rows(graph.indptr, arrays, nodes)
        self.starts, self.rows = indptr[:-1], np.arange(nodes.size).repeat(degrees[nodes])
        self.overlaps, sides = np.zeros(self.rows.size), np.zeros((nodes.size, 3))
        marks = np.zeros(graph.n_nodes, np.int8)
        sample_overlaps(
            graph.indptr, graph.indices, nodes, _LONGEST_ROW, marks, self.overlaps, sides
        )
        within, across = np.sqrt(sides[:, 0] * sides[:, 1]), sides[:, 2]
        scale = 1 / np.sqrt(1 + within + across)
        # What is added keeps a few links from deciding.
        self.crossing = float((scale @ across + 2) / (scale @ within + 2))
        self.margin = 3 / np.sqrt(within.sum() + across.sum() + 1)  # of error, in the crossing

    def agreement(self, values: np.ndarray) -> float:
        """The correlation, within rows, between the overlap of a link's ends and its value."""
        rows, lengths = self.rows, np.bincount(self.rows)
        return cosine(
            *(x - (np.bincount(rows, x) / lengths)[rows] for x in (self.overlaps, values))
        )


def spatial_sample(graph: Graph, degrees: np.ndarray, limit: float) -> Overlaps | None:
    """A sample whose crossing is under the limit, or None if the graph's is not."""
    pilot = Overlaps(graph, degrees, _PILOT)
    if pilot.crossing > limit + pilot.margin:
        return None
    sample = Overlaps(graph, degrees)
    return sample if sample.crossing < min(limit, 1 - 1.2 * sample.margin) else None
