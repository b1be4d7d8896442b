"""The term whose null keeps only the number of edges."""

import numpy as np

from coterie.kernels.statistics import SIZE, UNIFORM
from coterie.models.term import Guide, Term


class UniformTerm(Term):
    kind = UNIFORM

    def guide(self, x: int) -> Guide:
        return Guide(self.channel, SIZE, 2 * self.n_edges)

    def pair_factors(self, stats: np.ndarray) -> np.ndarray:
        return stats[:, [SIZE, SIZE]] * (self.n_edges**0.5 / self.base.n_nodes)
