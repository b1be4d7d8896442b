"""A graph as the models see it: without its small trees, in layers, and with ranks for weights."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.graph.ties import signed_weights
from coterie.io.relations import Relation
from coterie.models.layers import (
    Layer,
    disjoint_layers,
    friend_ties,
    layer_ranks,
    layer_terms,
    with_layers,
)
from coterie.models.model import Model, base_level
from coterie.models.ranks import across_signs, rank_weights, strengths_vary, with_adjusted_ranks
from coterie.models.rivals import against_counts, against_time
from coterie.models.selection import ModelSelection
from coterie.multilevel.blocks import subgraph
from coterie.multilevel.level import ABSENT, NO_WEIGHTS, Level, components
from coterie.runtime.threads import ONE_THREAD, ThreadPool

# Sparse random graphs have many trees beside their giant. Under this size, none can split.
_SMALL_TREE = 30


class Network:
    """``base`` is the graph among the ``searched`` nodes."""

    def __init__(
        self,
        graph: Graph,
        null: str,
        pool: ThreadPool,
        among: np.ndarray | None = None,
        relations: Sequence[Relation] | None = None,
    ) -> None:
        """By default it is ``among`` all nodes but those of small trees, with all ``relations``."""
        if graph.is_signed and all(relation.sign < 0 for relation in graph.relations):
            raise CoterieError(
                "every tie is negative, and a community needs positive ties to hold it together. "
                "If the weights are distances or logarithms, turn them into positive closeness"
            )
        self.graph, self.null, self._pool = graph, null, pool
        self.searched = _without_small_trees(graph, self.component) if among is None else among
        indptr, indices, self._weights = subgraph(
            graph.indptr, graph.indices, None if relations else graph.weights, self.searched, pool
        )
        self._layers: list[Layer] = []
        if graph.relations or graph.is_two_mode:
            self._layers = disjoint_layers(graph, relations or graph.relations, self.searched)
            ranks = layer_ranks(self._layers, self._weights)
        else:
            ranks = rank_weights(indptr, self._weights)
        self.base = base_level(indptr, indices, ranks, pool)
        self._weighted = self._adjustable = ranks is not None
        if self._layers:
            self.base = with_layers(self.base, self._layers)
        self._rivals: list[Model] = []
        if indices.size and not (relations or graph.is_signed):
            if self._weights is not None and self._weighted and graph.weighted:
                self._rivals += against_counts(graph, self.base, self._weights, self._among)
            if graph.is_directed and not graph.is_two_mode:
                self._rivals += against_time(self.base, self._layers, pool)

    @cached_property
    def component(self) -> np.ndarray:
        """Of each of the graph's nodes."""
        return components(self.graph.indptr, self.graph.indices, self._pool)[0]

    @property
    def can_split(self) -> bool:
        return self.base.n_nodes > 2 and self.base.indices.size > 0

    @property
    def has_layers(self) -> bool:
        return bool(self._layers)

    def selection(self) -> ModelSelection:
        terms = layer_terms(self.base, self._layers, self._weighted) if self._layers else ()
        return ModelSelection(self.base, self.null, terms, self._rivals)

    def _among(self, values: np.ndarray) -> np.ndarray | None:
        return subgraph(self.graph.indptr, self.graph.indices, values, self.searched, self._pool)[2]

    def correct_for_strength(self, labels: np.ndarray) -> bool:
        """Adjust the ranks if some nodes have heavier edges than these communities explain.

        Such nodes would pass for a community, and hide real ones. Returns whether ``base`` changed.
        """
        if self._weights is None or not self._adjustable:
            return False
        base, friends = self.base, friend_ties(self._layers)
        ranked = base if friends is None else across_signs(base, friends)
        if not strengths_vary(ranked, labels, self._pool):
            return False
        weights, ranks = self._weights, ranked.channels[-1]
        if len(self._layers) > 1:  # Ranks are on one scale, which the layers' weights need not be.
            # Across signs a rank counts by its odds, which stretch both tails.
            weights = np.exp(ranks) if friends is None else (ranks + 1e-3) / (1.001 - ranks)
        self.base, self._adjustable = with_adjusted_ranks(base, weights, friends), False
        return True


def ranked_level(graph: Graph, among: np.ndarray | None = None) -> Level:
    """A graph of any kind as a plain one, with ranks for weights, and none between enemies."""
    ranks = rank_weights(graph.indptr, graph.weights)
    if graph.is_signed:
        ranks = np.where(
            signed_weights(graph) > 0, np.float32(0.5) if ranks is None else ranks, ABSENT
        )
    among = np.ones(graph.n_nodes, np.bool_) if among is None else among
    return base_level(*subgraph(graph.indptr, graph.indices, ranks, among, ONE_THREAD))


def friend_level(graph: Graph) -> Level:
    """A graph's links, but for those between enemies, with no statistics."""
    links = (
        np.where(signed_weights(graph) > 0, np.float32(1), ABSENT)
        if graph.is_signed
        else NO_WEIGHTS
    )
    return Level(graph.indptr, graph.indices, (links,), np.empty((graph.n_nodes, 0)))


def _without_small_trees(graph: Graph, component: np.ndarray) -> np.ndarray:
    if not component.any():
        return np.ones(component.size, np.bool_)
    sizes = np.bincount(component)
    kept = (sizes >= _SMALL_TREE) | (np.bincount(component, np.diff(graph.indptr)) >= 2 * sizes)
    kept[sizes.argmax()] = True
    return kept.take(component)
