"""Time on graphs of other shapes: roads, dense, weighted, a star, tiny components, noise."""

import numpy as np

from benchmarks import scores
from benchmarks.graphs import Case, reweighted
from benchmarks.suites import Suite, speed
from coterie import Graph, generators

_MILLION = 1_000_000


def _road(seed: int) -> Case:
    """A grid that has lost a third of its streets."""
    place = np.arange(_MILLION).reshape(1000, 1000)
    source = np.concatenate([place[:-1].ravel(), place[:, :-1].ravel()])
    target = np.concatenate([place[1:].ravel(), place[:, 1:].ravel()])
    kept = np.random.default_rng(seed).random(source.size) < 2 / 3
    return Case(Graph.from_edges(source[kept], target[kept], nodes=_MILLION))


def _weighted(seed: int) -> Case:
    graph, truth = speed.SUITE.graphs["lfr-1m"](seed)
    return Case(reweighted(graph, np.random.default_rng(seed).lognormal(size=graph.n_edges)), truth)


def _star(seed: int) -> Case:
    leaves = np.arange(1, _MILLION + 1)
    return Case(Graph.from_edges(np.zeros_like(leaves), leaves, nodes=_MILLION + 1))


def _triangles(seed: int) -> Case:
    corner = np.arange(3 * _MILLION)
    return Case(Graph.from_edges(corner, corner - corner % 3 + (corner + 1) % 3, nodes=corner.size))


SUITE = Suite(
    graphs={
        "road": _road,
        "dense": lambda seed: Case(*generators.block_model([500] * 4, 0.6, 0.3, seed=seed)),
        "weighted": _weighted,
        "star": _star,
        "triangles": _triangles,
        "noise": lambda seed: Case(generators.erdos_renyi(200_000, degree=10, seed=seed)),
    },
    scores={"modularity": scores.modularity},
    methods=("detect", "modularity", "plm"),
    repeats=3,
)
