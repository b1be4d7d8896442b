"""The methods that we compare. Each is timed on a graph already built in its library's form."""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

import igraph
import networkit
import numpy as np

import coterie
from benchmarks.graphs import edges_of


class Method(NamedTuple):
    build: Callable[[coterie.Graph], Any]
    run: Callable[[Any, int], Any]  # from the built graph and a thread count
    labels: Callable[[Any], Any]


def _to_igraph(graph: coterie.Graph) -> tuple[igraph.Graph, list[float] | None]:
    source, target, weights = edges_of(graph)
    built = igraph.Graph(n=graph.n_nodes, edges=np.column_stack([source, target]))
    return built, weights.tolist() if graph.weighted else None


def _to_networkit(graph: coterie.Graph) -> networkit.Graph:
    source, target, weights = edges_of(graph)
    built = networkit.Graph(graph.n_nodes, weighted=graph.weighted)
    built.addEdges((weights.astype(float), (source.astype(np.uint64), target.astype(np.uint64))))
    return built


def _leiden(built: Any, threads: int) -> Any:
    random.seed(0)  # igraph draws from Python's generator.
    return built[0].community_leiden(objective_function="modularity", weights=built[1])


def _infomap(built: Any, threads: int) -> Any:
    random.seed(0)
    return built[0].community_infomap(edge_weights=built[1], trials=1)


def _leading_eigenvector(built: Any, threads: int) -> Any:
    random.seed(0)
    return built[0].community_leading_eigenvector(weights=built[1])


def _plm(built: networkit.Graph, threads: int) -> Any:
    networkit.setNumberOfThreads(threads)
    search = networkit.community.PLM(built)
    search.run()
    return search.getPartition()


def _ours(name: str, **options: Any) -> Method:
    return Method(
        build=lambda graph: graph,
        run=lambda graph, threads: getattr(coterie, name)(graph, threads=threads, **options),
        labels=lambda result: result.labels,
    )


METHODS = {
    "detect": _ours("detect"),
    "modularity": _ours("maximize_modularity"),
    "leiden": Method(_to_igraph, _leiden, lambda result: result.membership),
    "infomap": Method(_to_igraph, _infomap, lambda result: result.membership),
    "plm": Method(_to_networkit, _plm, lambda result: result.getVector()),
    "spectral": _ours("maximize_modularity", search="spectral"),
    "signs": _ours("maximize_modularity", search="spectral", refine=False),
    "igraph-eig": Method(_to_igraph, _leading_eigenvector, lambda result: result.membership),
    "local": _ours("local_clique"),
    "local-4.1": _ours("local_clique", null="uniform", refine=False),
}
USUAL_METHODS = "detect", "modularity", "leiden", "infomap", "plm"
