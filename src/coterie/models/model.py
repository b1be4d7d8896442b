"""A model of a graph with communities: all that the optimiser sees of it. See docs/evidence.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from coterie.kernels import objective as scoring
from coterie.kernels.degrees import fill_stats
from coterie.kernels.regroup import number_communities, score_alone
from coterie.kernels.statistics import RANKS, STUB_PAIRS, TERM, TOTALS, VOLUME, Objective
from coterie.models.term import Guide, Term, inner_column
from coterie.multilevel.level import NO_WEIGHTS, Level, sum_rows
from coterie.runtime.threads import ONE_THREAD, ThreadPool


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """The prior over partitions, and a term for each thing that the links say.

    The *score* is what moves raise, in constant time. The *evidence* is the score with each term's
    exact fit in place of the kernels' own.
    """

    null: str
    terms: Sequence[Term]
    objective: Objective
    empty: np.ndarray  # the totals of no groups

    @classmethod
    def of(cls, null: str, terms: Sequence[Term]) -> Self:
        base = terms[0].base
        rows = [
            (t.kind, t.channel, t.column, t.sign, base.n_nodes, t.n_edges, 0, 1, 0) for t in terms
        ]
        records, empty = np.array(rows, TERM), np.zeros(len(terms), TOTALS)
        for place, term in enumerate(terms):
            term.start_totals(empty[place : place + 1])
            records["null"][place] = -scoring.term_fit(empty, records, place)
        return cls(null, terms, Objective(records, float(base.stats[:, VOLUME].sum())), empty)

    @property
    def base(self) -> Level:
        return self.terms[0].base

    @property
    def guides(self) -> list[Guide]:
        x = self.terms[0].guide(VOLUME).x
        # Each guide costs several searches, and a layer that touches few nodes leads nowhere.
        fewest = min(self.base.n_nodes / 4, self.objective.volume / 20)
        guides = [term.guide(x) for term in self.terms if term.sign > 0 and term.n_edges >= fewest]
        # Layers of friends are first followed all together, as is a graph with none.
        if (self.terms[0].channel and all(term.sign > 0 for term in self.terms)) or not guides:
            guides.insert(0, Guide(0, VOLUME, self.objective.volume))
        n = self.base.n_nodes
        if self.base.indices.size == n * (n - 1):  # Where all pairs are linked, links show nothing.
            guides = [guide for guide in guides if guide.channel] or guides
        return guides

    def within(self, least: float, most: float, charge_labels: bool) -> Self:
        """The same, for moves that keep every group and keep it within these sizes."""
        terms, volume = self.objective[:2]
        objective = Objective(terms, volume, bool(charge_labels), float(least), float(most))
        return replace(self, objective=objective)

    def score(self, groups: np.ndarray, totals: np.ndarray | None = None) -> float:
        """From the groups' statistics. Their ``totals`` are written too."""
        totals = np.empty_like(self.empty) if totals is None else totals
        return scoring.add_up(groups, self.objective, self.empty, totals)

    def scores_alone(self, groups: np.ndarray) -> np.ndarray:
        """Each group's score as the one community in a background; -inf if it is no community."""
        alone = np.empty(len(groups))
        score_alone(groups, self.objective, self.empty, np.empty_like(self.empty), alone)
        return alone

    def with_background(
        self, labels: np.ndarray, groups: np.ndarray, least: float = -np.inf
    ) -> tuple[np.ndarray, np.ndarray]:
        """Put in the background each group whose score alone is not over ``least``.

        By default those are the groups that are no communities.
        """
        if least > -np.inf:
            keep = self.scores_alone(groups) > least
            new_label, count = keep.cumsum(dtype=np.int32) * keep, int(keep.sum())
        else:
            new_label = np.empty(len(groups), np.int32)
            count = number_communities(groups, self.objective.terms, self.empty.copy(), new_label)
        if count == len(groups) - 1:
            return labels, groups
        return new_label.take(labels), sum_rows(groups, new_label, count + 1)

    def calibrated(self, labels: np.ndarray, groups: np.ndarray, pool: ThreadPool) -> Self:
        """The model whose score for this partition is its evidence, and near that for like ones."""
        records, totals = self.objective.terms.copy(), np.empty_like(self.empty)
        self.score(groups, totals)
        earlier = 0.0
        for place, term in enumerate(self.terms):
            exact = term.exact_fit(*self._only(place).with_background(labels, groups), pool)
            if exact is not None:
                exact = term.beyond(exact, earlier)
                earlier += max(exact, 0) * (not term.overlap)
                fit = scoring.term_fit(totals, records, place)
                scale = max(exact, 0) / fit if fit > 1 else 1.0
                records["scale"][place], records["offset"][place] = scale, exact - scale * fit
        return replace(self, objective=self.objective._replace(terms=records))

    def scaled_up_only(self) -> Self:
        """A calibrated model, but for the terms that calibration has flattened.

        Those are fooled by hubs, and no scale mends that.
        """
        records = self.objective.terms.copy()
        flat = records["scale"] < 1
        records["scale"][flat], records["offset"][flat] = 1, 0
        return replace(self, objective=self.objective._replace(terms=records))

    def weights_tell(self, guide: Guide, groups: np.ndarray) -> bool:
        """Whether a guide follows the weights, and those have evidence for these groups."""
        last = self.terms[-1]
        if last.kind != RANKS or last.channel != guide.channel:
            return False
        return self._only(len(self.terms) - 1).within(0, np.inf, False).score(groups) > 0

    def _only(self, place: int) -> Self:
        one = slice(place, place + 1)
        objective = self.objective._replace(terms=self.objective.terms[one])
        return type(self)(self.null, self.terms[one], objective, self.empty[one])


def base_level(
    indptr: np.ndarray, indices: np.ndarray, ranks: np.ndarray | None, pool: ThreadPool = ONE_THREAD
) -> Level:
    """A graph with its nodes' statistics, and any ranks as a second channel."""
    n, channels = indptr.size - 1, (NO_WEIGHTS,) if ranks is None else (NO_WEIGHTS, ranks)
    stats = np.empty((n, STUB_PAIRS + len(channels)))

    def fill(_: int, first: int, stop: int) -> None:
        fill_stats(indptr[first:], stats[first:stop])

    pool.run_in_parts(fill, n, n / 8)
    return Level(indptr, indices, channels, stats, tuple(map(inner_column, range(len(channels)))))
