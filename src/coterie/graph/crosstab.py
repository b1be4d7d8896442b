"""How the groups of two labellings of the same nodes overlap."""

import numpy as np


def crosstab(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of labels that some node has, in order, and how many nodes do."""
    width = int(other.max(initial=0)) + 1
    pairs, counts = np.unique(one.astype(np.int64, copy=False) * width + other, return_counts=True)
    return *np.divmod(pairs, width), counts


def heirs(old: np.ndarray, new: np.ndarray, n_old: int) -> np.ndarray:
    """For each old label, the new one that most of its nodes have; -1 if it has no nodes."""
    return best_by_owner(*crosstab(old, new), n_old)


def best_by_owner(
    owners: np.ndarray, options: np.ndarray, scores: np.ndarray, n_owners: int
) -> np.ndarray:
    """For each owner, its option with the highest score; -1 if it has none."""
    order = np.lexsort((-scores, owners))
    firsts = order[np.diff(owners[order], prepend=-1) != 0]
    best = np.full(n_owners, -1)
    best[owners[firsts]] = options[firsts]
    return best
