"""A graph as the models see it: without its small trees, in layers, and with ranks for weights."""

from typing import Any

import numpy as np

from coterie.graph.graph import Graph
from coterie.models.counts import model_of_counts
from coterie.models.layers import Layer, disjoint_layers, layer_ranks, layer_terms, with_layers
from coterie.models.model import base_level
from coterie.models.ranks import rank_weights, strengths_vary, with_adjusted_ranks
from coterie.models.selection import ModelSelection
from coterie.multilevel.blocks import subgraph
from coterie.multilevel.level import ABSENT, Level, components
from coterie.runtime.threads import ONE_THREAD, ThreadPool

# Sparse random graphs have many trees beside their giant. Under this size, none can split.
_SMALL_TREE = 30


class Network:
    """``base`` is the graph among the ``searched`` nodes; ``component`` labels every node."""

    def __init__(
        self, graph: Graph, null: str, pool: ThreadPool, among: np.ndarray | None = None
    ) -> None:
        """``among`` marks whole components to search; by default, all but the small trees."""
        self.graph, self.null, self._pool = graph, null, pool
        self.component, _ = components(graph.indptr, graph.indices, pool)
        self.searched = _without_small_trees(graph, self.component) if among is None else among
        self._layers: list[Layer] = []
        if graph.relations or graph.is_two_mode:
            layers = disjoint_layers(graph)
            ranks = layer_ranks(graph, layers, self.searched)
            self._layers = self._restricted(layers)
        else:
            ranks = rank_weights(graph.indptr, graph.weights, self.searched)
        self.base = base_level(*self._rows(ranks), pool)
        self._weighted = self._adjustable = ranks is not None
        self._guard = None
        if self._layers:
            self.base = with_layers(self.base, self._layers)
        elif self._weighted:
            self._guard = model_of_counts(*self._rows(graph.weights))

    @property
    def can_split(self) -> bool:
        return self.base.n_nodes > 2 and self.base.indices.size > 0

    def selection(self) -> ModelSelection:
        terms = layer_terms(self.base, self._layers, self._weighted) if self._layers else ()
        return ModelSelection(self.base, self.null, terms, self._guard)

    def correct_for_strength(self, labels: np.ndarray) -> bool:
        """Adjust the ranks if some nodes have heavier edges even outside these communities.

        Such nodes would pass for a community, and hide real ones. Returns whether ``base`` changed.
        """
        if not self._adjustable or not strengths_vary(self.base, labels):
            return False
        # Ranks within layers are on one scale, which their weights need not be.
        weights = (
            np.exp(self.base.channels[-1])
            if len(self._layers) > 1
            else self._rows(self.graph.weights)[2]
        )
        self.base, self._adjustable = with_adjusted_ranks(self.base, weights), False
        return True

    def _rows(self, values: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, Any]:
        return subgraph(self.graph.indptr, self.graph.indices, values, self.searched, self._pool)

    def _restricted(self, layers: list[Layer]) -> list[Layer]:
        kept = self.searched.repeat(np.diff(self.graph.indptr))
        cut = (
            Layer(s, ties[kept], None if arcs is None else arcs[kept]) for s, ties, arcs in layers
        )
        return [layer for layer in cut if layer.ties.any()]


def ranked_level(graph: Graph, among: np.ndarray | None = None) -> Level:
    """A graph of any kind as a plain one, with ranks for weights, and none between enemies."""
    ranks = rank_weights(graph.indptr, graph.weights)
    if graph.is_signed:
        friends = sum(relation.sign * relation.weights for relation in graph.relations) > 0
        ranks = np.where(friends, np.float32(0.5) if ranks is None else ranks, ABSENT)
    among = np.ones(graph.n_nodes, np.bool_) if among is None else among
    return base_level(*subgraph(graph.indptr, graph.indices, ranks, among, ONE_THREAD))


def _without_small_trees(graph: Graph, component: np.ndarray) -> np.ndarray:
    if not component.any():
        return np.ones(component.size, np.bool_)
    sizes = np.bincount(component)
    kept = (sizes >= _SMALL_TREE) | (np.bincount(component, np.diff(graph.indptr)) >= 2 * sizes)
    kept[sizes.argmax()] = True
    return kept.take(component)
