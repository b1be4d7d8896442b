"""The term whose null keeps in- and out-degrees, for directed and two-mode graphs."""

import numpy as np

from coterie.graph.sums import inner_and_outer
from coterie.kernels.statistics import DIRECTED
from coterie.models.degree import DegreeTerm
from coterie.multilevel.level import Level
from coterie.runtime.threads import ThreadPool


class DirectedTerm(DegreeTerm):
    """``arcs`` is 1 at each entry whose link leaves the row's node. No link runs both ways."""

    kind = DIRECTED

    def __init__(
        self, base: Level, channel: int, n_edges: float, sign: int, arcs: np.ndarray
    ) -> None:
        super().__init__(base, channel, n_edges, sign)
        self._arcs = arcs

    def start_totals(self, totals: np.ndarray) -> None:
        """Nothing: an arc from a node to itself is too rare to matter."""

    def pair_factors(self, stats: np.ndarray) -> np.ndarray:
        return self.degrees(stats).T / self.n_edges**0.5

    def degrees(self, stats: np.ndarray) -> np.ndarray:
        sent = stats[:, self.column + 2]
        return np.array([sent, stats[:, self.column + 1] - sent])

    def inner_degrees(self, labels: np.ndarray, pool: ThreadPool) -> np.ndarray:
        base = self.base
        sent = inner_and_outer(base.indptr, base.indices, self._arcs, labels, pool)[0]
        return np.array([sent, super().inner_degrees(labels, pool)[0] - sent])
