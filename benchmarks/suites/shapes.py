"""Time on graphs of other shapes: roads, rings, dense, weighted, a star, components, noise."""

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


def _complete(seed: int) -> Case:
    """Every pair has a weight, as in a table of similarities."""
    groups = np.arange(1200) // 200
    weights = np.random.default_rng(seed).random((1200, 1200)) + (groups[:, None] == groups) / 2
    return Case(Graph(np.triu(weights, 1)), groups)


def _small_world(seed: int) -> Case:
    """A ring whose nodes link to the next five, with a tenth of the links rewired."""
    n, random = 100_000, np.random.default_rng(seed)
    source = np.arange(n).repeat(5)
    near = (source + np.tile(np.arange(1, 6), n)) % n
    target = np.where(random.random(near.size) < 0.1, random.integers(n, size=near.size), near)
    return Case(Graph.from_edges(source, target, nodes=n))


def _kronecker(seed: int) -> Case:
    """R-MAT as in Graph500: hubs and faint patterns, but no communities."""
    corners = np.random.default_rng(seed).choice(4, (16, 800_000), p=[0.57, 0.19, 0.19, 0.05])
    bits = 1 << np.arange(16)
    return Case(Graph.from_edges(bits @ (corners // 2), bits @ (corners % 2), nodes=2**16))


SUITE = Suite(
    graphs={
        "road": _road,
        "dense": lambda seed: Case(*generators.block_model([500] * 4, 0.6, 0.3, seed=seed)),
        "dense noise": lambda seed: Case(generators.erdos_renyi(2000, 0.25, seed=seed)),
        "complete": _complete,
        "weighted": _weighted,
        "small world": _small_world,
        "cliques": lambda seed: Case(*generators.ring_of_cliques(20_000, 10)),
        "kronecker": _kronecker,
        "star": _star,
        "triangles": _triangles,
        "noise": lambda seed: Case(generators.erdos_renyi(200_000, degree=10, seed=seed)),
    },
    scores={"modularity": scores.modularity},
    methods=("detect", "modularity", "plm"),
    repeats=3,
)
