"""Groups that only the weights show, and clear groups under weights that say nothing."""

from functools import partial

import numpy as np

from benchmarks import scores
from benchmarks.graphs import Case, edges_of, lfr, reweighted, shuffled
from benchmarks.suites import Suite
from coterie import generators


def _complete(seed: int) -> Case:
    graph, truth = generators.block_model([50] * 4, 1.0, 1.0)
    source, target, _ = edges_of(graph)
    weights = np.random.default_rng([seed, 2]).lognormal(1.0 * (truth[source] == truth[target]))
    return shuffled(reweighted(graph, weights), truth, seed)


def _one_huge(random: np.random.Generator, count: int) -> np.ndarray:
    return np.where(np.arange(count) == random.integers(count), 1e9, 1.0)


_CLEAR = {
    "blocks": lambda seed: shuffled(*generators.block_model([100] * 8, 0.2, 0.01, seed=seed), seed),
    "lfr": partial(lfr, n=5_000, mixing=0.3),
}
_NOISE = {
    "plain": lambda random, count: np.ones(count),
    "lognormal-1": lambda random, count: random.lognormal(0, 1, count),
    "lognormal-3": lambda random, count: random.lognormal(0, 3, count),
    "one-huge": _one_huge,
}


def _noisy(groups: str, noise: str, seed: int) -> Case:
    graph, truth = _CLEAR[groups](seed)
    weights = _NOISE[noise](np.random.default_rng([seed, 2]), graph.n_edges)
    return Case(graph if noise == "plain" else reweighted(graph, weights), truth)


SUITE = Suite(
    graphs={
        "complete": _complete,
        **{f"{g}-{noise}": partial(_noisy, g, noise) for g in _CLEAR for noise in _NOISE},
    },
    scores={"NMI": scores.nmi},
    seeds=3,
)
