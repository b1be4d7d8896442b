"""The term whose null is uniform over the simple graphs with the same degrees."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from coterie.graph.sums import inner_and_outer, row_sums
from coterie.kernels.statistics import DEGREE
from coterie.models.pairings import log_choices, log_inner, log_outer, log_whole
from coterie.models.term import Guide, Term, inner_column
from coterie.multilevel.level import sort_by_group
from coterie.runtime.threads import ThreadPool, even_cuts

_NODES_A_PART = 10_000


class DegreeTerm(Term):
    kind = DEGREE
    simple = True  # False for counts, where an edge may be repeated

    def start_totals(self, totals: np.ndarray) -> None:
        totals["loose"] = self.base.stats[:, self.column + 2].sum()

    def guide(self, x: int) -> Guide:
        return Guide(self.channel, self.column + 1, 2 * self.n_edges)

    def pair_factors(self, stats: np.ndarray) -> np.ndarray:
        return stats[:, [self.column + 1] * 2] / (2 * self.n_edges**0.5)

    def exact_fit(self, labels: np.ndarray, groups: np.ndarray, pool: ThreadPool) -> float:
        """Each community picks its inner stubs; then the inner and the outer stubs each pair up."""
        inner = self.inner_degrees(labels, pool) * (labels > 0)
        outer = self.degrees(self.base.stats) - inner
        members, starts = sort_by_group(labels, len(groups))
        # The graph alone decides the parts, so that the sum does not vary with the threads.
        cuts = even_cuts(starts, 1 + labels.size // _NODES_A_PART).tolist()
        jobs: list[Callable[[], float]] = [
            lambda: -self._null_count,
            partial(log_outer, outer, members, starts, self.simple),
            *(
                partial(log_inner, inner, members, starts[first : stop + 1], self.simple)
                for first, stop in pairwise(cuts)
            ),
        ]
        stubs = self.degrees(groups[1:])
        choices = log_choices(stubs, groups[1:, self.column] * 2 / len(stubs))
        return -choices - sum(pool.run_each(jobs, 4 * labels.size))

    @property
    def density(self) -> float:
        """About the chance of a link, for the pairs where links mostly are."""
        u, v = self.pair_factors(self.base.stats).T
        return float((u * u).sum() * (v * v).sum() + (u * v).sum() ** 2) / self.n_edges

    @cached_property
    def _null_count(self) -> float:
        return log_whole(self.degrees(self.base.stats), self.simple)

    def degrees(self, stats: np.ndarray) -> np.ndarray:
        """A row for each kind of stub."""
        return stats[None, :, self.column + 1]

    def inner_degrees(self, labels: np.ndarray, pool: ThreadPool) -> np.ndarray:
        base = self.base
        links = base.channels[self.channel]
        return inner_and_outer(base.indptr, base.indices, links, labels, pool)[:1]


def fill_degrees(
    stats: np.ndarray, channel: int, indptr: np.ndarray, links: np.ndarray, sent: np.ndarray | None
) -> None:
    """Write single nodes' columns for a channel. ``sent`` leaves the row's node, if any does."""
    column = inner_column(channel)
    stats[:, column + 1] = degrees = row_sums(indptr, links)
    stats[:, column + 2] = degrees * (degrees - 1) if sent is None else row_sums(indptr, sent)
