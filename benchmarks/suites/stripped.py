"""The share of nodes that `local_clique` splits off connected, structureless graphs."""

from dataclasses import replace

import numpy as np

from benchmarks.graphs import Case
from benchmarks.suites import noise


def _split_off(case: Case, labels: np.ndarray) -> float:
    return 1 - np.bincount(labels).max() / labels.size


SUITE = replace(noise.SUITE, scores={"split off": _split_off}, methods=("local", "local-4.1"))
