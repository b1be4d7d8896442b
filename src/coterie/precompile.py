"""Compile every kernel ahead, by running the public methods on a small input of each form.

A kernel is compiled for the types that it is called with, so only real calls find them all.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import coterie as ct
from coterie import generators, metrics
from coterie.errors import CoterieError
from coterie.interop import networkx as backend
from coterie.kernels import cache

_Job = Callable[[ct.Graph, Path], None]

_SIZES = [120, 100, 80, 60, 20, 20]


def precompile(announce: Callable[[str], None]) -> Path:
    """Fill the cache and return its folder. ``announce`` is told of each step before it starts."""
    with TemporaryDirectory() as name:
        for form, graph, jobs in _graphs():
            _check_cache()
            announce(form)
            for job in jobs:
                # A method may refuse a kind of graph, and then has nothing to compile for it.
                with suppress(CoterieError):
                    job(graph, Path(name))
        announce("points and correlations")
        _cluster_points()
        _cluster_correlations()
    _check_cache()
    return cache.cache_folder()


def _check_cache() -> None:
    for error in cache.write_errors:
        reason = getattr(error, "strerror", None) or error
        raise CoterieError(
            f"cannot store compiled code in {cache.cache_folder()}: {reason}. "
            "NUMBA_CACHE_DIR chooses another folder"
        )


def _graphs() -> Iterator[tuple[str, ct.Graph, list[_Job]]]:
    """Each form's name, a graph of it, and the jobs to run on that."""
    searches: list[_Job] = [_detect, _control, _update, _score, _write, _recommend]
    others: list[_Job] = [_modularity, _cliques, _spectral, _networkx]
    plain = generators.degree_corrected_block_model(_SIZES, degree=12).graph
    for form, graph in _with_weights("undirected", plain):
        yield form, graph, [*searches, *others, _track]
    yield "the Bayesian models", generators.ring_of_cliques(3, 5).graph, [_bayesian]
    kinds = {
        "two-mode": generators.two_mode_block_model(_SIZES),
        "directed": generators.directed_block_model(_SIZES),
        "signed": generators.signed_block_model(_SIZES),
        "multilayer": generators.multilayer_block_model(_SIZES),
    }
    for kind, planted in kinds.items():
        for form, graph in _with_weights(kind, planted.graph):
            yield form, graph, [*searches, _modularity]
    # The searches take other paths by a graph's size and by what they find in it.
    shapes = {
        "tiny": generators.ring_of_cliques(4, 5).graph,
        "long": generators.ring_of_cliques(100, 4).graph,
        "fragmented": generators.block_model([40] * 3 + [6] * 30, 0.5, 0).graph,
        "random": generators.erdos_renyi(500, degree=8),
        "faint": generators.block_model([500, 500], 0.016, 0.004).graph,
        "large": generators.degree_corrected_block_model([200] * 100, degree=18).graph,
    }
    for shape, example in shapes.items():
        for form, graph in _with_weights(shape, example):
            more = [_modularity] if shape == "large" else others
            yield form, graph, [_detect, _update, _score, *more]
    for dimensions in 2, 30:
        links = ct.cluster_points(_clouds(dimensions)).graph.to_edges()
        neighbours = ct.Graph(links._replace(weights=None))
        for form, graph in _with_weights(f"{dimensions}-dimensional neighbour", neighbours):
            yield form, graph, searches


def _with_weights(name: str, graph: ct.Graph) -> Iterator[tuple[str, ct.Graph]]:
    yield f"{name} graphs", graph
    edges = graph.to_edges()
    # Counts, which are higher at busy nodes, as real ones are.
    random = np.random.default_rng(0)
    activity = random.uniform(1, 4, graph.n_nodes)
    weights = 1.0 + random.poisson(activity[edges.source] * activity[edges.target])
    if edges.weights is not None:
        weights *= edges.weights
    yield f"{name} graphs with weights", ct.Graph(edges._replace(weights=weights))


def _detect(graph: ct.Graph, _: Path) -> None:
    result = ct.detect(graph)
    result.summary()
    result.to_frame(confidence=True, levels=True)
    result.community_frame()
    result.hierarchy.cut(result.hierarchy.fewest).summary()
    for null in "degree", "uniform":
        ct.detect(graph, null=null)


def _control(graph: ct.Graph, _: Path) -> None:
    ct.detect(graph, initial=np.arange(graph.n_nodes) // 50)
    ct.detect(graph, fixed={graph.nodes[0]: 0, graph.nodes[-1]: 1})
    for limits in {"k": 2}, {"k": 12}, {"min_size": 30}, {"max_size": 50}:
        ct.detect(graph, **limits).summary()  # type: ignore[arg-type]


def _update(graph: ct.Graph, _: Path) -> None:
    edges = graph.to_edges()
    target = edges.target.copy()
    target[:5] = target[-5:]
    ct.update(ct.detect(graph), ct.Graph(edges._replace(target=target))).summary()


def _score(graph: ct.Graph, _: Path) -> None:
    labels = np.arange(graph.n_nodes) // 10
    for score in metrics.evidence, metrics.modularity, metrics.conductance, metrics.clique_score:
        score(graph, labels)
    metrics.ami(labels, labels // 2)


def _write(graph: ct.Graph, folder: Path) -> None:
    result = ct.detect(graph)
    ct.save(result, folder / "result.json")
    ct.update(ct.load(folder / "result.json"), graph)
    ct.report(graph, result, folder / "report.html")


def _recommend(graph: ct.Graph, _: Path) -> None:
    ct.recommend(graph)


def _modularity(graph: ct.Graph, _: Path) -> None:
    ct.maximize_modularity(graph).summary()


def _cliques(graph: ct.Graph, _: Path) -> None:
    for search in "multilevel", "spectral":
        ct.p_clique(graph, 0.1, search=search).summary()
    ct.local_clique(graph).summary()
    ct.scan(graph, steps=3).summary()


def _spectral(graph: ct.Graph, _: Path) -> None:
    ct.maximize_modularity(graph, search="spectral")
    ct.bisect(graph).summary()
    for k in None, 3:
        ct.spectral(graph.largest_component(), k).summary()


def _networkx(graph: ct.Graph, _: Path) -> None:
    edges = graph.to_edges()
    converted = backend.Converted(edges, {"weight": edges.weights})
    backend.leiden_communities(converted, max_level=1, seed=np.random.RandomState(0), theta=0.01)
    backend.louvain_communities(converted, seed=np.random.RandomState(0))


def _track(graph: ct.Graph, _: Path) -> None:
    import pandas as pd

    edges = graph.to_edges()
    days = np.datetime64("2020-01-01") + np.arange(edges.source.size) % 2
    events = pd.DataFrame({"source": edges.source, "target": edges.target, "time": days})
    ct.track(events if edges.weights is None else events.assign(weight=edges.weights)).summary()


def _bayesian(graph: ct.Graph, _: Path) -> None:
    short: dict[str, Any] = {"chains": 2, "draws": 10}
    for corrected in True, False:
        ct.block_model(graph, degree_corrected=corrected, **short).summary()
    for link, inference in ("scaled", "mcmc"), ("scaled", "variational"), ("cosine", "mcmc"):
        ct.mixed_membership(graph, 3, link=link, inference=inference, **short).summary()


def _clouds(dimensions: int) -> np.ndarray:
    """Two clouds that touch, and one that lies apart."""
    centres = np.zeros((3, dimensions))
    centres[:, 0] = 0, 5, 40
    return centres.repeat(200, axis=0) + np.random.default_rng(0).normal(size=(600, dimensions))


def _cluster_points() -> None:
    for dimensions in 2, 30:
        for k in None, 2, 5:
            result = ct.cluster_points(_clouds(dimensions), k)
            result.summary()
            _ = result.embedding


def _cluster_correlations() -> None:
    random = np.random.default_rng(0)
    series = random.normal(size=(300, 3)).repeat(20, axis=1) + random.normal(size=(300, 60))
    for k in None, 2, 5:
        ct.cluster_correlations(series, k=k).summary()
    ct.detect(np.corrcoef(series.T)).summary()
