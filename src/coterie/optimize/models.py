"""The models that `detect` compares, and how a graph is put to them. See docs/evidence.md."""

import math
from dataclasses import dataclass

import numpy as np

from coterie.kernels import evidence as terms
from coterie.kernels.degrees import fill_stats
from coterie.multilevel.level import NO_WEIGHTS, Level
from coterie.runtime.threads import ONE_THREAD, ThreadPool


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
        stub_pairs = float(level.stats[:, terms.STUB_PAIRS].sum())
        whole = np.zeros(terms.STAT_COLUMNS)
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
    indptr: np.ndarray, indices: np.ndarray, ranks: np.ndarray | None, pool: ThreadPool = ONE_THREAD
) -> Level:
    """A graph with the stats that the evidence needs, and any ranks as a second channel."""
    n = indptr.size - 1
    stats = np.empty((n, terms.STAT_COLUMNS))

    def fill(_: int, first: int, stop: int) -> None:
        fill_stats(indptr[first:], stats[first:stop])

    pool.run_in_parts(fill, n, n / 8)
    if ranks is None:
        return Level(indptr, indices, (NO_WEIGHTS,), stats, (terms.EDGES,))
    return Level(indptr, indices, (NO_WEIGHTS, ranks), stats, (terms.EDGES, terms.RANKS))
