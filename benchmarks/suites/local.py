"""`local_clique`, by default and as published, on planted, real and structureless graphs."""

import numpy as np

from benchmarks import scores
from benchmarks.graphs import Case, real
from benchmarks.suites import Suite, noise, planted


def _split_off(case: Case, labels: np.ndarray) -> float:
    """The share of the nodes outside the largest community."""
    return 1 - np.bincount(labels).max() / labels.size


SUITE = Suite(
    graphs={
        **planted.SUITE.graphs,
        "cora": lambda seed: real("cora", labelled=True),
        **noise.SUITE.graphs,
    },
    scores={"NMI": scores.nmi, "AMI": scores.ami, "split off": _split_off},
    methods=("local", "local-4.1"),
    seeds=12,
    memory=False,
)
