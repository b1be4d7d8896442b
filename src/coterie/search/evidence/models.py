"""The models that `detect` compares, and how a graph is put to them. See docs/evidence.md."""

import math
from dataclasses import dataclass

import numpy as np

from coterie.kernels import evidence as terms
from coterie.search.multilevel.level import NO_WEIGHTS, Level

# Where degrees are uneven, the uniform model is a second try, and pays for being one.
_SECOND_MODEL_COST = math.log(10)


@dataclass(frozen=True, slots=True)
class Model:
    """A null, with the constants of one graph."""

    null: str
    entries: np.ndarray

    @classmethod
    def of(cls, level: Level, null: str) -> "Model":
        n, _, _, stub_pairs, _ = level.masses.sum(axis=0)
        m = level.indices.size / 2
        entries = np.zeros(terms.MODEL_ENTRIES)
        entries[[terms.N_NODES, terms.N_EDGES]] = n, m
        entries[terms.WEIGHTED] = len(level.channels) > 1
        if null == "degree":
            entries[terms.BY_DEGREE] = True
            pairings = math.lgamma(2 * m + 1) - math.lgamma(m + 1) - m * math.log(2)
            entries[terms.NULL_TERM] = pairings - stub_pairs / (4 * m - 2)
        else:
            entries[terms.NULL_TERM] = terms.log_choose_exactly(n * (n - 1) / 2, m)
        return cls(null, entries)

    def within(self, least: float, most: float, charge_labels: bool) -> "Model":
        """The same, for moves that keep every group and keep it within these sizes."""
        entries = self.entries.copy()
        entries[[terms.LEAST_SIZE, terms.MOST_SIZE]] = least, most
        entries[terms.LABELS_FREE] = not charge_labels
        return Model(self.null, entries)


def node_masses(indptr: np.ndarray) -> np.ndarray:
    degrees = np.diff(indptr)
    masses = np.zeros((degrees.size, terms.MASS_COLUMNS))
    masses[:, terms.SIZE] = 1
    masses[:, terms.VOLUME] = degrees
    masses[:, terms.STUB_PAIRS] = degrees * (degrees - 1)
    return masses


def base_level(indptr: np.ndarray, indices: np.ndarray, ranks: np.ndarray | None) -> Level:
    """A graph with the masses that the evidence needs, and any ranks as a second channel."""
    masses = node_masses(indptr)
    if ranks is None:
        return Level(indptr, indices, (NO_WEIGHTS,), masses, (terms.EDGES,))
    return Level(indptr, indices, (NO_WEIGHTS, ranks), masses, (terms.EDGES, terms.RANKS))


def degree_variances(groups: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The variance of the degrees in each group, and what the uniform model expects of it."""
    sizes, stubs, edges, stub_pairs, _ = groups.T
    sizes = np.maximum(sizes, 1)
    mean, inner = stubs / sizes, 2 * edges / sizes
    outer = mean - inner
    expected = inner * (1 - inner / np.maximum(sizes - 1, 1)) + outer * (1 - outer / n)
    # A degree that is all but certain still has a bell of about this width.
    return stub_pairs / sizes + mean - mean**2, np.maximum(expected, 0.16)


class DegreeCodes:
    """How briefly a graph's degrees can be stated, in nats, to set one null against the other.

    The uniform model leaves the degrees to chance: binomial, with each group's own mean. The degree
    model states them outright, by their histogram or a bell curve, whichever is briefer.
    """

    def __init__(self, degrees: np.ndarray) -> None:
        self._n = n = degrees.size
        frequency = np.bincount(degrees)
        values = np.flatnonzero(frequency)
        frequency = frequency[values]
        outright = _sum_x_log(frequency, n) - 0.5 * np.log(2 * np.pi * frequency).sum()
        outright -= terms.log_choose_exactly(float(values[-1] - values[0] + 1), float(values.size))
        stubs = frequency @ values
        variance = frequency @ np.square(values - stubs / n) / n
        if variance > 1:
            bell = -n / 2 * math.log(2 * math.pi * math.e * variance) - math.log(n) / 2
            outright = max(outright, bell)
        choices = frequency @ [terms.log_choose_exactly(n - 1.0, float(d)) for d in values]
        self._outright = float(outright - choices)
        self._ungrouped = self._binomial(np.array([n]), np.array([stubs]))

    def saving(self, groups: np.ndarray | None = None) -> float:
        """What stating the degrees outright saves, against the uniform model with these groups."""
        if groups is None:
            return self._outright - self._ungrouped
        groups = groups[groups[:, terms.SIZE] > 0]
        sizes, stubs = groups[:, terms.SIZE], groups[:, terms.VOLUME]
        # In a dense group, degrees vary less than one binomial would have them.
        seen, narrow = degree_variances(groups, self._n)
        wide = np.maximum(stubs / sizes * (1 - stubs / sizes / (self._n - 1)), narrow)
        narrowing = sizes @ (np.log(wide / narrow) + seen * (1 / wide - 1 / narrow)) / 2
        return self._outright - self._binomial(sizes, stubs) - float(narrowing)

    def head_start(self, groups: np.ndarray) -> float:
        """What the degrees alone explain, with no communities: the uniform model must beat that.

        The groups may serve as classes of degree too, at the cost of naming each node's class.
        """
        sizes, stubs = groups[:, terms.SIZE], groups[:, terms.VOLUME]
        by_class = self._binomial(sizes, stubs) + _sum_x_log(sizes, self._n)
        saving = max(self._outright, by_class) - self._ungrouped
        return saving + _SECOND_MODEL_COST if saving > 0 else 0.0

    def _binomial(self, sizes: np.ndarray, stubs: np.ndarray) -> float:
        room = np.maximum(sizes, 1) * (self._n - 1)
        return _sum_x_log(stubs, room) + _sum_x_log((room - stubs) * (sizes > 0), room)


def _sum_x_log(counts: np.ndarray, out_of: np.ndarray | float) -> float:
    return float(counts @ np.log(np.maximum(counts, 1) / out_of))
