"""What the optimiser and the sampler may ask of one term of a model."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from coterie.kernels.statistics import COLUMNS_A_CHANNEL, EDGES
from coterie.multilevel.level import Level
from coterie.runtime.threads import ThreadPool


class Guide(NamedTuple):
    """A quadratic form ``A_ij - resolution * x_i * x_j`` that proposes pieces to a model."""

    channel: int  # of A
    x: int  # a column of the statistics
    total: float  # of A, over both ends of each link


class Term(ABC):
    """The evidence in one channel of a graph's links. Its kernels are in ``kernels/*_terms.py``.

    ``sign`` is -1 where the links avoid communities.
    """

    kind: ClassVar[int]
    overlap = 0.0  # the correlation, under the null, of its count with those of the terms before it

    def __init__(self, base: Level, channel: int, n_edges: float, sign: int = 1) -> None:
        self.base, self.channel, self.n_edges, self.sign = base, channel, n_edges, sign
        self.column = inner_column(channel)

    def start_totals(self, totals: np.ndarray) -> None:  # noqa: B027
        """Set this term's totals for a graph with no communities, if they are not zeros."""

    def exact_fit(self, labels: np.ndarray, groups: np.ndarray, pool: ThreadPool) -> float | None:
        """The fit of the groups other than 0; None if the kernels' own is exact."""
        return None

    def beyond(self, fit: float, earlier: float) -> float:
        """The part of a fit that those of the earlier terms do not imply. A fit is half a z²."""
        if fit <= 0 or not self.overlap:
            return fit
        return max(fit**0.5 - self.overlap * earlier**0.5, 0) ** 2

    @abstractmethod
    def guide(self, x: int) -> Guide:
        """The form that follows this term, where the model's first has column ``x``."""

    @abstractmethod
    def pair_factors(self, stats: np.ndarray) -> np.ndarray:
        """Two columns, u and v: chance puts ``sum(u) * sum(v)`` links inside a group."""


def inner_column(channel: int) -> int:
    """The column of the statistics that sums a channel's inner links."""
    return EDGES + COLUMNS_A_CHANNEL * channel
