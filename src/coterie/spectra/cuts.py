"""Scores of a graph's two sides, the best cut along a vector, and its refinement.

The level's mass x is the degrees, or all ones for the ratio cut.
"""

from typing import Any, NamedTuple

import numpy as np

from coterie.graph.sums import row_sums
from coterie.multilevel.level import Level, aggregate, identity
from coterie.multilevel.moves import Form, move_nodes
from coterie.runtime.context import Context

OBJECTIVES = ("modularity", "likelihood", "ncut", "ratio_cut")
_MOST_PASSES = 10
_TINY = 1e-300


class Cut(NamedTuple):
    """The weight between two sides and the mass of each: numbers, or arrays for many cuts."""

    weight: Any
    first: Any
    second: Any

    def rates(self) -> tuple[Any, Any]:
        """The block model's fitted ``w_in`` and ``w_out``."""
        inside = np.maximum(self.first + self.second - 2 * self.weight, 0)
        return inside / (self.first**2 + self.second**2), self.weight / (self.first * self.second)

    def score(self, objective: str) -> Any:
        """Higher is better. The likelihood is for a unit of weight, against no split."""
        total = self.first + self.second
        rate_in, rate_out = self.rates()
        if objective == "modularity":
            return 2 * (self.first / total) * (self.second / total) - 2 * self.weight / total
        if objective != "likelihood":
            return -rate_out
        crossing = 2 * self.weight / total
        gain = (1 - crossing) * np.log(np.maximum(rate_in * total, _TINY))
        gain += crossing * np.log(np.maximum(rate_out * total, _TINY))
        # Sides that avoid each other fit the model too, but are no communities.
        return np.where(rate_in > rate_out, gain, -gain)

    def resolution(self, objective: str) -> float:
        """The quadratic form in which a gain from this cut is a gain in the objective."""
        rate_in, rate_out = self.rates()
        if objective in ("ncut", "ratio_cut"):
            return float(rate_out)
        if objective == "likelihood" and rate_in > 1.000001 * rate_out > 0:
            return float((rate_in - rate_out) / np.log(rate_in / rate_out))
        return float(1 / (self.first + self.second))


def measure(level: Level, sides: np.ndarray, context: Context) -> Cut:
    top = aggregate(level, sides, 2, context.pool)
    return Cut(top.channels[0].sum(dtype=float) / 2, *top.stats[:, 0])


def cut_changes(level: Level, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The nodes in order of the vector, each node's place, and what each in turn adds to a cut."""
    order = vector.argsort(kind="stable")
    rank = np.empty(order.size, np.int32)
    rank[order] = identity(order.size)
    # A link enters the cut with its earlier end, and leaves with its later one.
    signs = np.sign(rank.take(level.indices) - rank.repeat(np.diff(level.indptr)))
    weights = level.channels[0]
    return order, rank, row_sums(level.indptr, signs * weights if weights.size else signs)[order]


def sweep(level: Level, vector: np.ndarray, objective: str) -> np.ndarray:
    """The best of the n - 1 cuts of the nodes in order of the vector, in one pass of the edges."""
    order, rank, change = cut_changes(level, vector)
    mass = level.stats[order, 0]
    first, second = mass.cumsum()[:-1], mass[::-1].cumsum()[-2::-1]
    # Summed from the lighter end, a faint cut is not lost in rounding.
    crossing = np.where(first < second, change.cumsum()[:-1], -change[::-1].cumsum()[-2::-1])
    scores = Cut(np.maximum(crossing, 0), first, second).score(objective)
    return (rank > scores.argmax()).astype(np.int32)


def refine(level: Level, sides: np.ndarray, objective: str, context: Context) -> np.ndarray:
    """Move single nodes across, fitting the form again after each pass, while the score rises."""
    cut = measure(level, sides, context)
    for _ in range(_MOST_PASSES):
        form = Form(level.channels[0], level.stats.reshape(-1), cut.resolution(objective))
        labels, _ = move_nodes(context, level, form, (sides, 2), settled=0)
        # The groups come back renumbered, and a node may stand alone: each takes its usual side.
        moved = (2 * np.bincount(labels, sides) > np.bincount(labels))[labels].astype(np.int32)
        if moved.min() == moved.max():
            break
        new = measure(level, moved, context)
        if new.score(objective) <= cut.score(objective):
            break
        sides, cut = moved, new
    return sides
