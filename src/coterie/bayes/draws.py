"""Draws from a chain, and the cure for label switching."""

from typing import NamedTuple

import numpy as np


class Draws(NamedTuple):
    """Successive draws of one chain.

    ``memberships`` is (draws, n, k) with rows that sum to 1 or, where each node has one community,
    (draws, n) whole numbers. Each of ``parameters`` is (draws,), (draws, k) or (draws, k, k):
    every axis after the first runs over the communities, and is relabelled with them.
    """

    memberships: np.ndarray
    parameters: dict[str, np.ndarray]

    @property
    def hard(self) -> bool:
        return self.memberships.ndim == 2

    def total(self, k: int) -> np.ndarray:
        """The sum of the memberships over the draws, n by k."""
        if not self.hard:
            return self.memberships.sum(axis=0, dtype=np.float64)
        n = self.memberships.shape[1]
        cells = self.memberships + np.arange(n) * k
        return np.bincount(cells.ravel(), minlength=n * k).reshape(n, k).astype(np.float64)

    def reorder(self, which: np.ndarray | slice, order: np.ndarray) -> None:
        """In the chosen draws, give label ``r`` to the community that was ``order[r]``."""
        chosen = self.memberships[which]
        self.memberships[which] = np.argsort(order)[chosen] if self.hard else chosen[..., order]
        for values in self.parameters.values():
            values[which] = reordered(values[which], order, first_axis=1)

    def align(self, reference: np.ndarray) -> bool:
        """Relabel each draw to lie closest to an n by k ``reference``; say if any changed."""
        overlaps = self._overlaps(reference)
        k = reference.shape[1]
        own = np.diagonal(overlaps, axis1=1, axis2=2)
        settled = (own >= overlaps.max(axis=1)).all(axis=1)
        orders = np.tile(np.arange(k), (len(overlaps), 1))
        unsettled = np.flatnonzero(~settled)
        favourites = overlaps[unsettled].argmax(axis=2)
        orders[unsettled] = favourites
        for draw in unsettled[(np.sort(favourites, axis=1) != np.arange(k)).any(axis=1)]:
            from scipy.optimize import linear_sum_assignment

            orders[draw] = linear_sum_assignment(overlaps[draw], maximize=True)[1]
        moved = np.flatnonzero((orders != np.arange(k)).any(axis=1))
        distinct, kind = np.unique(orders[moved], axis=0, return_inverse=True)
        for place, order in enumerate(distinct):
            self.reorder(moved[kind.ravel() == place], order)
        return bool(moved.size)

    def _overlaps(self, reference: np.ndarray) -> np.ndarray:
        """For each draw, what each community of the reference shares with each of its own."""
        if not self.hard:
            return np.einsum("ir,dis->drs", reference, self.memberships, optimize=True)
        from scipy.sparse import csc_array

        (count, n), k = self.memberships.shape, reference.shape[1]
        rows = (self.memberships.T + np.arange(count) * k).ravel()
        members = csc_array((np.ones(rows.size), rows, np.arange(n + 1) * count), (count * k, n))
        return (members @ reference).reshape(count, k, k).transpose(0, 2, 1)


def reordered(values: np.ndarray, order: np.ndarray, first_axis: int = 0) -> np.ndarray:
    """``values`` with each axis from ``first_axis`` on put in ``order``."""
    for axis in range(first_axis, values.ndim):
        values = values.take(order, axis)
    return values


def joined(parts: list[Draws]) -> Draws:
    return Draws(
        np.concatenate([part.memberships for part in parts]),
        {
            name: np.concatenate([part.parameters[name] for part in parts])
            for name in parts[0].parameters
        },
    )


def shares(memberships: np.ndarray, k: int) -> np.ndarray:
    """Memberships as shares of each community, even if they are held as labels."""
    if memberships.dtype.kind == "f":
        return memberships
    return (memberships[..., None] == np.arange(k)).astype(np.float32)
