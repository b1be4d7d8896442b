"""Modularity by leading eigenvector, refined ("spectral") and plain ("signs"), beside igraph's."""

from benchmarks import scores
from benchmarks.suites import Suite, planted

SUITE = Suite(
    graphs={name: planted.SUITE.graphs[name] for name in ("SBM3", "SBM7")},
    scores={"modularity": scores.modularity},
    methods=("spectral", "signs", "igraph-eig"),
    repeats=3,
    memory=False,
)
