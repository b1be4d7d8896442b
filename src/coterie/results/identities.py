"""Keeping community ids from one partition to the next."""

import numpy as np

from coterie.graph.crosstab import crosstab

NEW = -1


def inherit_ids(old_ids: np.ndarray, groups: np.ndarray, next_id: int) -> np.ndarray:
    """An id for each group: an old one where they overlap, the largest overlaps choosing first.

    ``old_ids`` has each node's former id, or NEW. The other groups are numbered from ``next_id``,
    the largest first.
    """
    sizes = np.bincount(groups)
    heirs, former, shared = overlaps(groups, old_ids)
    ids, taken = [NEW] * sizes.size, set()
    order = np.argsort(-shared, kind="stable")
    for heir, old in zip(heirs[order].tolist(), former[order].tolist(), strict=True):
        if ids[heir] == NEW and old not in taken:
            ids[heir] = old
            taken.add(old)
    kept = np.array(ids, np.int64)
    born = np.flatnonzero((kept == NEW) & (sizes > 0))
    kept[born[np.argsort(-sizes[born], kind="stable")]] = next_id + np.arange(born.size)
    return kept


def overlaps(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of labels that some node has, and how many do. ``other`` may hold NEW."""
    known = other != NEW
    return crosstab(one[known], other[known])
