"""Peak memory at 10 million edges, beyond the built graph and the imports."""

from functools import partial

import numpy as np

from benchmarks import scores
from benchmarks.graphs import Case, heavy_tailed, reweighted
from benchmarks.suites import Suite, speed


def _weighted(seed: int) -> Case:
    graph, truth = heavy_tailed(seed, edges=10_000_000)
    weights = np.random.default_rng([seed, 2]).lognormal(size=graph.n_edges)
    return Case(reweighted(graph, weights), truth)


SUITE = Suite(
    graphs={"heavy-tailed-10m": partial(heavy_tailed, edges=10_000_000)},
    large_graphs={"lfr-10m": speed.SUITE.large_graphs["lfr-10m"], "weighted-10m": _weighted},
    scores={"NMI": scores.nmi},
    methods=speed.SUITE.methods,
)
