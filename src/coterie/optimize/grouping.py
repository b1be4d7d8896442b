"""A partition together with its evidence, and the steps that raise it."""

import numpy as np

from coterie.kernels import regroup
from coterie.kernels.evidence import (
    BACKGROUND,
    COMMUNITIES,
    EDGES,
    GROUPS,
    INNER,
    N_EDGES,
    RANK_SUM,
    SIZE,
    STAT_COLUMNS,
    TOTAL_ENTRIES,
    VOLUME,
    fit_model,
)
from coterie.multilevel.level import Level, identity, sort_by_group, sum_rows
from coterie.optimize.models import Model
from coterie.optimize.screen import Screen, evidence_rows
from coterie.runtime.context import Context


class Grouping:
    """Labels for the nodes of some level, with a mass for each label. Label 0 is the background.

    The stats do not depend on the level, so ``labels`` may be carried down to a finer one.
    """

    def __init__(self, model: Model, labels: np.ndarray, groups: np.ndarray) -> None:
        self.model, self.labels, self.groups = model, labels, groups
        self.entries = model.entries.copy()
        self.totals = np.zeros(TOTAL_ENTRIES)
        self._refit()

    @classmethod
    def of_pieces(cls, model: Model, stats: np.ndarray, piece_of_node: np.ndarray) -> "Grouping":
        """Each piece as a group of its own, with an empty background."""
        groups = np.zeros((len(stats) + 1, STAT_COLUMNS))
        groups[1:] = stats
        return cls(model, piece_of_node + 1, groups)

    @classmethod
    def of_level(cls, model: Model, level: Level) -> "Grouping":
        """Each node of a level as a group of its own, node 0 being the background."""
        return cls(model, identity(level.n_nodes), level.stats.copy())

    @property
    def n_labels(self) -> int:
        return len(self.groups)

    @property
    def n_groups(self) -> int:
        """The labels in use: all of them, unless the background is empty."""
        return round(self.totals[GROUPS])

    def weights_speak(self) -> bool:
        """Whether inner edges are heavier than the rest, by three standard deviations."""
        inner, m = self.totals[INNER], self.entries[N_EDGES]
        return bool(self.totals[RANK_SUM] - inner / 2 > 3 * (inner * (1 - inner / m) / 12) ** 0.5)

    def copy(self, model: Model | None = None) -> "Grouping":
        return Grouping(model or self.model, self.labels.copy(), self.groups.copy())

    def compacted(self) -> "Grouping":
        """Drop the labels of empty groups, in place."""
        filled = self.groups[:, SIZE] > 0
        filled[BACKGROUND] = True
        if not filled.all():
            self.labels = (filled.cumsum(dtype=np.int32) - 1).take(self.labels)
            self.groups = self.groups[filled]
            self._refit()
        return self

    def _refit(self) -> None:
        """Take the totals afresh, so that rounding cannot build up."""
        self.evidence: float = fit_model(self.groups, self.entries, self.totals)

    def collapse(self, parent_of_node: np.ndarray, parents: np.ndarray) -> bool:
        """Merge all the groups under a parent wherever that pays. Groups must nest in parents."""
        parent_of_group = np.zeros(self.n_labels, np.int32)
        parent_of_group[self.labels] = parent_of_node
        merged_into = identity(self.n_labels)
        children, starts = sort_by_group(parent_of_group, len(parents), merged_into[1:])
        if not regroup.collapse(
            *(children, starts, parents, self.groups, self.entries, self.totals),
            *(np.empty((3, TOTAL_ENTRIES)), merged_into),
        ):
            return False
        self.labels = merged_into.take(self.labels)
        self.compacted()
        return True

    def merge_losses(self, level: Level, wanted: np.ndarray) -> np.ndarray:
        """What each wanted label loses by joining its best neighbour; ``level`` is the groups'."""
        losses = np.full(wanted.size, np.inf)
        leaders = 1 + np.argsort(2 * self.groups[1:, EDGES] - self.groups[1:, VOLUME])[:3]
        regroup.merge_losses(
            *(*evidence_rows(level), self.groups, self.entries, self.totals),
            *(np.empty((3, TOTAL_ENTRIES)), leaders, wanted, losses),
        )
        return losses

    def evidence_alone(self) -> np.ndarray:
        """For each label, the evidence that it would have as the one community in a background."""
        alone = np.empty(self.n_labels)
        scratch = np.empty((3, TOTAL_ENTRIES))
        regroup.evidence_alone(self.groups, self.model.whole, self.entries, scratch, alone)
        return alone

    def communities(self) -> np.ndarray:
        """Mark the labels whose groups are denser or heavier than chance."""
        return self.evidence_alone() > -np.inf

    def pooled(self, keep: np.ndarray) -> "Grouping":
        """The same, with all but the kept labels put in the background."""
        new_label = identity(self.n_labels) * keep
        groups = sum_rows(self.groups, new_label, self.n_labels)
        return Grouping(self.model, new_label.take(self.labels), groups).compacted()

    def with_background(self) -> "Grouping | None":
        """Pool the groups that have no evidence of their own; None if none has any."""
        keep = self.evidence_alone() > 0
        return self.pooled(keep) if np.count_nonzero(keep) else None

    def weak_ones_pooled(self) -> "Grouping":
        """`with_background`, if that pays; or else this very grouping."""
        keep = self.evidence_alone() > 0
        kept = np.count_nonzero(keep)
        # One group alone is no pool, and merging decides whether it is the background.
        if not kept or self.n_groups - kept < 2:
            return self
        pooled = self.pooled(keep)
        return pooled if pooled.evidence > self.evidence else self

    def false_ones_pooled(self) -> "Grouping":
        """Pool the groups that are no communities; if all are, this very grouping."""
        filled = self.n_groups - bool(self.groups[BACKGROUND, SIZE])
        return (
            self if round(self.totals[COMMUNITIES]) == filled else self.pooled(self.communities())
        )

    def improve(
        self,
        level: Level,
        context: Context,
        active: np.ndarray | None = None,
        *,
        free: np.ndarray | None = None,
        sweeps: int = regroup.SWEEPS,
        tries: int = regroup.TRIES,
        settled: float = 1e-4,
    ) -> int:
        """Move the nodes of ``level`` one at a time while the evidence rises, and count the moves.

        Only ``free`` nodes move, and the ``active`` ones are tried first. Threads pick out the
        nodes that would move; one thread then moves them, in order.
        """
        n = level.n_nodes
        active = np.ones(n, np.bool_) if active is None else active
        n_labels = self.n_labels
        slots = n_labels + min(n, int(level.stats[:, SIZE].sum()) - n) + 1
        groups = np.zeros((slots, STAT_COLUMNS))
        groups[:n_labels] = self.groups
        screen = Screen(level, context, free, slots)
        moves = 0
        for _ in range(sweeps):
            before, moves_before = self.evidence, moves
            state = [self.labels, groups, n_labels, self.entries, self.totals, active]
            for rows, nodes in screen.likely_movers(state, tries):
                moved, n_labels = screen.visit(rows, state, nodes, tries, commit=True)
                state[2] = n_labels
                moves += moved
            if moves == moves_before:
                break
            self.evidence = fit_model(groups[:n_labels], self.entries, self.totals)
            # A few stragglers cost nothing to finish, however little they add.
            if moves - moves_before > 100 and self.evidence - before < settled * abs(before):
                break
        self.groups = groups[:n_labels]
        return moves
