"""Measures of quality: each takes a case and the labels that a method found."""

from collections.abc import Callable

import numpy as np

from benchmarks.graphs import Case
from coterie import metrics

Score = Callable[[Case, np.ndarray], float]


def nmi(case: Case, labels: np.ndarray) -> float:
    return np.nan if case.truth is None else metrics.nmi(case.truth, labels)


def ami(case: Case, labels: np.ndarray) -> float:
    return metrics.ami(case.truth, labels)


def modularity(case: Case, labels: np.ndarray) -> float:
    return metrics.modularity(case.graph, labels)


def split(case: Case, labels: np.ndarray) -> float:
    return float(labels.min() != labels.max())


def smallest_group(case: Case, labels: np.ndarray) -> float:
    """The Jaccard index of the smallest planted group and the community most like it."""
    groups, sizes = np.unique(case.truth, return_counts=True)
    communities, shared = np.unique(
        labels[case.truth == groups[sizes.argmin()]], return_counts=True
    )
    return float(np.max(shared / (sizes.min() + np.bincount(labels)[communities] - shared)))
