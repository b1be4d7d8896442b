"""The models that `detect` compares, and how a graph is put to them. See docs/evidence.md."""

import math
from dataclasses import dataclass

import numpy as np

from coterie.kernels import evidence as terms
from coterie.kernels.degrees import fill_masses, with_groups, without_groups
from coterie.search.multilevel.level import NO_WEIGHTS, Level
from coterie.threads import ALONE, Team

# Where degrees are uneven, the uniform model is a second try, and pays for being one.
_SECOND_MODEL_COST = math.log(10)


@dataclass(frozen=True, slots=True)
class Model:
    """A null, with the constants of one graph."""

    null: str
    entries: np.ndarray
    whole: np.ndarray  # the mass of all the nodes, without their inner edges

    @classmethod
    def of(cls, level: Level, null: str) -> "Model":
        """``level`` is the graph itself."""
        n, m = float(level.n_nodes), level.indices.size / 2
        stub_pairs = float(level.masses[:, terms.STUB_PAIRS].sum())
        whole = np.zeros(terms.MASS_COLUMNS)
        whole[terms.SIZE], whole[terms.VOLUME], whole[terms.STUB_PAIRS] = n, 2 * m, stub_pairs
        entries = np.zeros(terms.MODEL_ENTRIES)
        entries[terms.N_NODES], entries[terms.N_EDGES] = n, m
        entries[terms.WEIGHTED] = len(level.channels) > 1
        if null == "degree":
            entries[terms.BY_DEGREE] = True
            pairings = math.lgamma(2 * m + 1) - math.lgamma(m + 1) - m * math.log(2)
            entries[terms.NULL_TERM] = pairings - stub_pairs / (4 * m - 2)
        else:
            entries[terms.NULL_TERM] = terms.log_choose_exactly(n * (n - 1) / 2, m)
        return cls(null, entries, whole)

    def within(self, least: float, most: float, charge_labels: bool) -> "Model":
        """The same, for moves that keep every group and keep it within these sizes."""
        entries = self.entries.copy()
        entries[[terms.LEAST_SIZE, terms.MOST_SIZE]] = least, most
        entries[terms.LABELS_FREE] = not charge_labels
        return Model(self.null, entries, self.whole)


def base_level(
    indptr: np.ndarray, indices: np.ndarray, ranks: np.ndarray | None, team: Team = ALONE
) -> Level:
    """A graph with the masses that the evidence needs, and any ranks as a second channel."""
    n = indptr.size - 1
    masses = np.empty((n, terms.MASS_COLUMNS))
    team.run_in_parts(lambda first, stop: fill_masses(indptr[first:], masses[first:stop]), n, n / 8)
    if ranks is None:
        return Level(indptr, indices, (NO_WEIGHTS,), masses, (terms.EDGES,))
    return Level(indptr, indices, (NO_WEIGHTS, ranks), masses, (terms.EDGES, terms.RANKS))


class DegreeCodes:
    """How briefly a graph's degrees can be stated, in nats, to set one null against the other.

    The uniform model leaves the degrees to chance: binomial, with each group's own mean. The degree
    model states them outright, by their histogram or a bell curve, whichever is briefer.
    """

    def __init__(self, indptr: np.ndarray) -> None:
        self._n, frequency = float(indptr.size - 1), np.bincount(indptr[1:] - indptr[:-1])
        self._outright, self._ungrouped = without_groups(frequency, self._n, float(indptr[-1]))

    def saving(self, groups: np.ndarray | None = None) -> float:
        """What stating the degrees outright saves, against the uniform model with these groups."""
        uniform = self._ungrouped if groups is None else with_groups(groups, self._n)[0]
        return self._outright - uniform

    def dispersion(self, groups: np.ndarray) -> float:
        """How much the degrees vary within these groups: about 1 if the uniform model is true."""
        return with_groups(groups, self._n)[2]

    def head_start(self, groups: np.ndarray) -> float:
        """What the degrees alone explain, with no communities: the uniform model must beat that.

        The groups may serve as classes of degree too, at the cost of naming each node's class.
        """
        saving = max(self._outright, with_groups(groups, self._n)[1]) - self._ungrouped
        return saving + _SECOND_MODEL_COST if saving > 0 else 0.0
