"""A graph as the evidence sees it: without its small components, and with ranks for weights."""

import numpy as np

from coterie.graph.graph import Graph
from coterie.multilevel.blocks import subgraph
from coterie.multilevel.level import Level, components
from coterie.optimize.models import base_level
from coterie.optimize.ranks import rank_weights, some_nodes_are_busier, with_adjusted_ranks
from coterie.runtime.threads import ThreadPool

# Under 8 nodes a component is too small to hold evidence for a split. Up to 30, it is still small
# beside one that is ten times its size.
_SMALL_COMPONENT = 8, 30
_DWARFED = 10


class Subject:
    """``base`` is the graph among the ``searched`` nodes; ``component`` labels every node."""

    base: Level
    _discounted: bool

    def __init__(self, graph: Graph, pool: ThreadPool) -> None:
        self.graph, self._pool = graph, pool
        self.component, _ = components(graph.indptr, graph.indices, pool)
        self.sizes = np.bincount(self.component, minlength=1)
        (least, most), largest = _SMALL_COMPONENT, int(self.sizes.argmax())
        large = self.sizes >= min(max(int(self.sizes[largest]) / _DWARFED, least), most)
        large[largest] = True
        self._choose(large)

    def drop_minor_components(self, groups: np.ndarray) -> bool:
        """If these groups only tell components apart, keep just the one that dwarfs all others.

        That is no structure. Returns whether the subject has changed.
        """
        if self.base.n_nodes == self.sizes.max():
            return False
        if np.count_nonzero(np.bincount(groups)) != self.sizes.size:
            return False
        major = self.sizes * _DWARFED >= self.sizes.max()
        if major.sum() > 1:
            return False
        self._choose(major)
        return True

    def discount_busy_nodes(self, labels: np.ndarray) -> bool:
        """Adjust the ranks if some nodes have heavier edges even outside these communities.

        So it is with counts of messages. Busy nodes would pass for a community and hide real ones.
        """
        base = self.base
        if len(base.channels) == 1 or self._discounted or not some_nodes_are_busier(base, labels):
            return False
        _, _, weights = self._rows(self.graph.weights)
        assert weights is not None
        self.base = with_adjusted_ranks(base, weights)
        self._discounted = True
        return True

    def _choose(self, chosen: np.ndarray) -> None:
        self.searched, self._discounted = chosen.take(self.component), False
        rows = self._rows(rank_weights(self.graph.indptr, self.graph.weights, self.searched))
        self.base = base_level(*rows, self._pool)

    def _rows(self, values: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        return subgraph(self.graph.indptr, self.graph.indices, values, self.searched, self._pool)


def ranked_level(graph: Graph) -> Level:
    """The whole graph, small components too, with ranks for weights."""
    return base_level(graph.indptr, graph.indices, rank_weights(graph.indptr, graph.weights))
