"""What every step of the search works with: a model, a guide and a schedule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from coterie.kernels.statistics import BACKGROUND
from coterie.models.model import Model
from coterie.models.term import Guide, inner_column
from coterie.multilevel.level import Level, aggregate, lift
from coterie.optimize.schedule import Schedule
from coterie.optimize.state import BlockState
from coterie.optimize.sweeps import improve
from coterie.runtime.context import Context

# A faint group's score leaves out the other partitions that fit as well: so many nats a node.
_UNSURE = 0.25


@dataclass
class Optimizer:
    """The guide's quadratic form proposes pieces, and the model's score judges them."""

    context: Context
    model: Model
    guide: Guide
    schedule: Schedule
    # The first level of pieces, and each node's piece: the next aggregation may start from them.
    pieces: tuple[Level, np.ndarray] | None = None

    @property
    def base(self) -> Level:
        return self.model.base

    @property
    def clear_evidence(self) -> float:
        """Edges past the twentieth of a node add little to what is known of its group."""
        return self.schedule.clear * min(self.model.objective.volume / 2, 20 * self.base.n_nodes)

    def aggregate(self, level: Level, labels: np.ndarray, count: int) -> Level:
        """The graph of the groups. Where no node has left its piece, that takes no full pass."""
        if level is self.base and self.pieces:
            (pieces, parent), self.pieces = self.pieces, None
            lifted = lift(labels, parent, pieces.n_nodes)
            if np.array_equal(lifted.take(parent), labels):
                level, labels = pieces, lifted
        return aggregate(level, labels, count, self.context.pool)

    def improve(self, state: BlockState, level: Level, active: np.ndarray | None = None) -> int:
        """Move the nodes of a level, and count the moves."""
        return improve(self.context, state, level, active, settled=self.schedule.settled)

    def polished(self, state: BlockState, active: np.ndarray | None = None) -> BlockState:
        """Move single nodes, in place."""
        self.improve(state, self.base, active)
        return state.compacted()

    def pooled(self, state: BlockState) -> BlockState:
        """Try all the groups that have no evidence of their own as one background."""
        pooled = state.with_background(0)
        # One group alone is no pool, and merging decides whether it is the background.
        if not 1 < pooled.n_labels < state.n_labels - 1:
            return state
        weak = np.bincount(state.labels[pooled.labels == BACKGROUND])
        if pooled.score > state.score + _UNSURE * (weak.sum() - weak.max(initial=0)):
            return self.polished(pooled)
        return state

    def x(self, level: Level, groups: np.ndarray | None = None, labels: Any = 0) -> np.ndarray:
        """The guide's x, scaled so that resolution 1 is the mean rate in each node's group.

        Without ``groups``, and in the background, that is the rate of the whole graph.
        """
        channel, x, total = self.guide
        scales = np.array([total**0.5 / self.base.stats[:, x].sum()])
        if groups is not None:
            inner = np.maximum(groups[1:, inner_column(channel)], 0)
            scales = np.append(scales, np.sqrt(2 * inner) / np.maximum(groups[1:, x], 1))
        return level.stats[:, x] * scales.take(labels)
