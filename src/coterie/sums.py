"""Sums over each node's links."""

import numpy as np

from coterie.kernels import links
from coterie.spread import Spread, by_nodes
from coterie.threads import ALONE, Team, even_cuts


def row_sums(indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each node's weight of links, in float64; empty ``weights`` are all ones."""
    return by_nodes(_row_sums, indptr, [weights])


def inner_and_outer(
    indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Two rows: the weight of each node's links inside its own group, and outside it."""
    return by_nodes(_inner_and_outer, indptr, [indices, weights], labels)


def neighbour_sums(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, team: Team = ALONE
) -> np.ndarray:
    """For each node, the sum of its neighbours' values."""
    if isinstance(indices, Spread):
        return by_nodes(_neighbour_sums, indptr, [indices], values)
    sums, cuts = np.empty(indptr.size - 1), even_cuts(indptr, team.shares(indices.size / 30))

    def add(share: int) -> None:
        first, stop = cuts[share], cuts[share + 1]
        links.neighbour_sums(indptr[first:], indices, values, sums[first:stop])

    team.run(add, cuts.size - 1)
    return sums


def _row_sums(first: int, stop: int, indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    indptr = indptr[first : stop + 1]
    sums = np.diff(indptr).astype(np.float64)
    if weights.size:
        linked = np.flatnonzero(sums)
        sums[linked] = np.add.reduceat(weights, indptr[linked], dtype=np.float64)
    return sums


def _inner_and_outer(
    first: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
) -> np.ndarray:
    sums = np.empty((2, stop - first))
    links.inner_links(indptr[first:], indices, weights, labels, labels[first:stop], *sums)
    return sums


def _neighbour_sums(
    first: int, stop: int, indptr: np.ndarray, indices: np.ndarray, values: np.ndarray
) -> np.ndarray:
    sums = np.empty(stop - first)
    links.neighbour_sums(indptr[first:], indices, values, sums)
    return sums
