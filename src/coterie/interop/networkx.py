"""The NetworkX back end: ``nx.community.leiden_communities(G, backend="coterie")``.

NetworkX calls these functions, with the graph converted and the seed made a random generator.
`NotImplementedError` declines a call, which NetworkX then offers to the next back end.
"""

import math
from collections.abc import Iterator
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.io.edges import Edges, checked_weights, pair_namer
from coterie.io.objects.graphs import attribute_values, networkx_edges
from coterie.methods.modularity import maximize_modularity
from coterie.multilevel.leiden import form_level, levels, score
from coterie.multilevel.level import identity
from coterie.results.partition import Partition
from coterie.runtime.context import running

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


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    graph = args[0] if args else kwargs["G"]
    return "the graph is directed" if graph.is_directed() else True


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
) -> Communities:
    graph, options = G.graph(weight), _options(resolution, seed, max_level)
    if max_level is None:
        return maximize_modularity(graph, **options).communities()
    return _communities(graph, _leiden_levels(graph, **options)[:max_level][-1])


def leiden_partitions(
    G: Converted, weight: Any = "weight", resolution: float = 1, seed: Any = None
) -> Iterator[Communities]:
    graph = G.graph(weight)
    found = _leiden_levels(graph, **_options(resolution, seed))
    return (_communities(graph, labels) for labels in found)


def louvain_communities(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    max_level: int | None = None,
    seed: Any = None,
) -> Communities:
    graph = G.graph(weight)
    found = _louvain_levels(graph, threshold, max_level, **_options(resolution, seed, max_level))
    return _communities(graph, found[-1])


def louvain_partitions(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    seed: Any = None,
) -> Iterator[Communities]:
    graph = G.graph(weight)
    found = _louvain_levels(graph, threshold, None, **_options(resolution, seed))
    return (_communities(graph, labels) for labels in found)


def _options(resolution: Any, seed: Any, max_level: int | None = None) -> dict[str, Any]:
    if max_level is not None and max_level <= 0:
        raise CoterieError("max_level argument must be a positive integer or None")
    if not (isinstance(resolution, Real) and 0 <= float(resolution) < math.inf):
        raise NotImplementedError(f"resolution must be a number of at least 0, not {resolution!r}")
    return {"resolution": float(resolution), "seed": int(seed.randint(0, 2**31 - 2))}


def _louvain_levels(
    graph: Graph, threshold: float, max_level: int | None, resolution: float, seed: int
) -> list[np.ndarray]:
    """Nested levels, up to the first that gains no more modularity than ``threshold``."""
    alone = identity(graph.n_nodes)
    if not graph.indices.size:
        return [alone]
    base, _ = form_level(graph.indptr, graph.indices, graph.weights, graph.loops)
    total = base.stats.sum()
    found: list[np.ndarray] = []
    with running("Louvain", seed, None, False) as context:
        last = score(base, resolution / total, context, alone, alone.size)
        for labels, value in islice(levels(base, resolution / total, context, False), max_level):
            if not found or labels.max() < found[-1].max():
                found.append(labels)
            if (value - last) / total <= threshold:
                break
            last = value
    return found


def _leiden_levels(graph: Graph, resolution: float, seed: int) -> list[np.ndarray]:
    """The levels that gain on the way up, then the polished result of the whole search."""
    best = maximize_modularity(graph, resolution=resolution, seed=seed)
    final = best.labels.astype(np.int32)
    if not graph.indices.size:
        return [final]
    base, _ = form_level(graph.indptr, graph.indices, graph.weights, graph.loops)
    total = base.stats.sum()
    found, last, margin = [], -math.inf, 1e-6 * total  # Scores carry float32's rounding.
    with running("Leiden", seed, None, False) as context:
        top = score(base, resolution / total, context, final, best.n_communities)
        for labels, value in levels(base, resolution / total, context, True):
            if last + margin < value < top - margin:
                found.append(labels)
                last = value
    return [*found, final]


def _communities(graph: Graph, labels: np.ndarray) -> Communities:
    return Partition(graph, labels, "modularity", {}, None).communities()
