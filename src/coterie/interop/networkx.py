"""The NetworkX back end: ``nx.community.leiden_communities(G, backend="coterie")``.

NetworkX calls these functions, with the graph converted and the seed made a random generator.
`NotImplementedError` declines a call, which NetworkX then offers to the next back end.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.graph.sums import row_sums
from coterie.io.edges import Edges, checked_weights, pair_namer
from coterie.io.objects.graphs import attribute_values, networkx_edges
from coterie.multilevel.leiden import Resolution, form_level, levels, optimize, score
from coterie.multilevel.level import Level, identity
from coterie.multilevel.modularity import modularity_level
from coterie.results.partition import Partition
from coterie.runtime.context import running
from coterie.runtime.options import check_choice, check_number

Communities = list[set[Any]]


class Converted:
    """A graph as NetworkX caches it.

    The cache answers ``weight=None`` with a graph converted for any weight, so this keeps the edges
    apart from their weights.
    """

    __networkx_backend__ = "coterie"

    def __init__(self, edges: Edges, weights: dict[Any, np.ndarray | None]) -> None:
        self._edges, self._weights = edges, {None: None, **weights}
        self._graphs: dict[Any, Graph] = {}

    def graph(self, weight: Any) -> Graph:
        if weight not in self._graphs:
            self._graphs[weight] = Graph(self._edges._replace(weights=self._weights[weight]))
        return self._graphs[weight]


def convert_from_nx(
    graph: Any,
    edge_attrs: dict[Any, Any] | None = None,
    *,
    preserve_edge_attrs: bool = False,
    **_: Any,
) -> Converted:
    if preserve_edge_attrs:
        raise NotImplementedError("weight must be the name of an attribute, not a function")
    edges, attributes = networkx_edges(graph)
    edges = edges._replace(directed=graph.is_directed())
    weights: dict[Any, np.ndarray | None] = dict.fromkeys(edge_attrs or ())
    if edge_attrs and any(attributes):
        for key, default in edge_attrs.items():
            values = attribute_values(attributes, key, default)
            try:
                weights[key] = checked_weights(values, pair_namer(*edges[:3]))
            except CoterieError as error:
                raise NotImplementedError(str(error)) from None
            if edges._replace(weights=weights[key]).is_signed:
                raise NotImplementedError("NetworkX's modularity is not for negative weights")
    if graph.is_multigraph():  # Parallel edges add up, with weights or without.
        ones = np.ones(len(attributes))
        weights = {key: ones if given is None else given for key, given in weights.items()}
        weights[None] = ones
    return Converted(edges, weights)


def convert_to_nx(result: Any, **_: Any) -> Any:
    """Results are lists of sets already."""
    return result


def leiden_communities(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Any = None,
    metric: str = "modularity",
    theta: float = 0.0,
) -> Communities:
    """NetworkX passes ``metric`` and ``theta`` from 3.7 on, with defaults of its own."""
    _check_max_level(max_level)
    graph = G.graph(weight)
    search = _Search.of(graph, resolution, seed, metric, theta)
    found = [search.leiden()] if max_level is None else search.leiden_levels()[:max_level]
    return _communities(graph, found[-1])


def leiden_partitions(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    seed: Any = None,
    metric: str = "modularity",
    theta: float = 0.0,
) -> Iterator[Communities]:
    graph = G.graph(weight)
    found = _Search.of(graph, resolution, seed, metric, theta).leiden_levels()
    return (_communities(graph, labels) for labels in found)


def louvain_communities(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    max_level: int | None = None,
    seed: Any = None,
) -> Communities:
    _check_max_level(max_level)
    graph = G.graph(weight)
    found = _Search.of(graph, resolution, seed).louvain_levels(threshold, max_level)
    return _communities(graph, found[-1])


def louvain_partitions(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    seed: Any = None,
) -> Iterator[Communities]:
    graph = G.graph(weight)
    found = _Search.of(graph, resolution, seed).louvain_levels(threshold, None)
    return (_communities(graph, labels) for labels in found)


class _Search(NamedTuple):
    """A call's metric as the quadratic form of `multilevel`, in that form's unit of weight."""

    base: Level
    resolution: Resolution
    theta: float
    seed: int

    @classmethod
    def of(
        cls, graph: Graph, resolution: Any, seed: Any, metric: Any = "modularity", theta: Any = 0
    ) -> "_Search":
        try:
            is_modularity = check_choice("metric", metric, ("cpm", "modularity")) == "modularity"
            resolution, theta = check_number("resolution", resolution), check_number("theta", theta)
        except CoterieError as error:
            raise NotImplementedError(str(error)) from None
        if is_modularity:
            base, scale, unit = modularity_level(graph)
        else:
            # The constant Potts model weighs each node by 1. Its resolution is a density of weight,
            # which a pair with directions is charged twice.
            base, unit = form_level(graph.indptr, graph.indices, graph.weights)
            scale = (1 + graph.is_directed) / unit
        return cls(base, resolution * scale, theta / unit, int(seed.randint(0, 2**31 - 2)))

    def leiden(self) -> np.ndarray:
        with running("Leiden", self.seed, None, False) as context:
            return optimize(self.base, self.resolution, context, theta=self.theta)

    def leiden_levels(self) -> list[np.ndarray]:
        """The levels that gain on the way up, then the polished result of the whole search."""
        base, resolution, theta, seed = self
        final, found, last = self.leiden(), [], -math.inf
        # Scores carry float32's rounding.
        margin = 1e-6 * row_sums(base.indptr, base.channels[0]).sum()
        with running("Leiden", seed, None, False) as context:
            top = score(base, resolution, context, final, final.max(initial=-1) + 1)
            for labels, value in levels(base, resolution, context, True, theta):
                if last + margin < value < top - margin:
                    found.append(labels)
                    last = value
        return [*found, final]

    def louvain_levels(self, threshold: float, max_level: int | None) -> list[np.ndarray]:
        """Nested levels, up to the first that gains no more modularity than ``threshold``."""
        base, resolution, _, seed = self
        found: list[np.ndarray] = []
        with running("Louvain", seed, None, False) as context:
            last = score(base, resolution, context, identity(base.n_nodes), base.n_nodes)
            for labels, value in islice(levels(base, resolution, context, False), max_level):
                if not found or labels.max() < found[-1].max():
                    found.append(labels)
                if value - last <= threshold * base.stats[:, 0].sum():
                    break
                last = value
        return found


def _check_max_level(max_level: int | None) -> None:
    if max_level is not None and max_level <= 0:
        raise CoterieError("max_level argument must be a positive integer or None")


def _communities(graph: Graph, labels: np.ndarray) -> Communities:
    """The communities in the order of their first nodes."""
    partition = Partition(graph, labels, "modularity", {}, None)
    communities = partition.communities()
    return [communities[label] for label in dict.fromkeys(partition.labels.tolist())]
