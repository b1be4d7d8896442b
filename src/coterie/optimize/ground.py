"""What every step of the search for evidence works with."""

import numpy as np

from coterie.kernels.evidence import BACKGROUND, N_EDGES, SIZE, VOLUME
from coterie.kernels.pieces import link_scales
from coterie.multilevel.level import Level, aggregate, lift
from coterie.optimize.grouping import Grouping
from coterie.optimize.models import Model
from coterie.runtime.context import Context
from coterie.runtime.sharding import by_entries

# Past this many edges the last hundredth of the evidence is not worth doubling the time.
_LARGE = 100_000
_SWEEPS_ON_TRIAL = 3
_SMALL_LEVEL = 0.05
_MEAN_RANK = 0.5


class Ground:
    """A graph under one model. The quadratic form proposes pieces, and the evidence judges them.

    ``guide`` is the channel that the form reads: 0 for the edges, 1 for their weights' ranks.
    """

    def __init__(self, base: Level, model: Model, context: Context, guide: int = 0) -> None:
        self.base, self.model, self.context, self.guide = base, model, context, guide
        self._x = VOLUME if model.null == "degree" else SIZE
        self.large = model.entries[N_EDGES] > _LARGE
        self.settled = 2e-2 if self.large else 1e-4
        # With less evidence than this, a far better partition may lie elsewhere.
        self.strong_evidence = float(min(0.2 * model.entries[N_EDGES], 4 * base.n_nodes))
        self.balanced: Grouping | None = None
        self.pieces: tuple[Level, np.ndarray] | None = None

    def keep_pieces(self, level: Level, holder: np.ndarray) -> None:
        """Keep a level of pieces for `aggregate`, if it is small beside the graph."""
        if level.indices.size < _SMALL_LEVEL * self.base.indices.size:
            self.pieces = level, holder

    def aggregate(self, level: Level, labels: np.ndarray, count: int) -> Level:
        """The graph of the groups. Where no node has left its piece, that takes no full pass."""
        if level is self.base and self.pieces:
            (pieces, holder), self.pieces = self.pieces, None
            lifted = lift(labels, holder, pieces.n_nodes)
            if np.array_equal(lifted.take(holder), labels):
                level, labels = pieces, lifted
        return aggregate(level, labels, count, self.context.pool)

    def is_weak(self, evidence: float) -> bool:
        return evidence < self.strong_evidence

    def improve(self, grouping: Grouping, level: Level, active: np.ndarray | None = None) -> int:
        """Move the nodes of a level, and count the moves."""
        moves = 0
        # Without evidence, moves mostly melt the groups into one, which is slow on a large graph.
        if self.large and grouping.evidence <= 0:
            active = np.ones(level.n_nodes, np.bool_) if active is None else active
            moves = grouping.improve(level, self.context, active, sweeps=_SWEEPS_ON_TRIAL)
            if grouping.evidence <= 0:
                return moves
        return moves + grouping.improve(level, self.context, active, settled=self.settled)

    def polished(self, grouping: Grouping, active: np.ndarray | None = None) -> Grouping:
        """Move single nodes, in place."""
        self.improve(grouping, self.base, active)
        return grouping.compacted()

    def with_pool(self, grouping: Grouping) -> Grouping:
        """Try all the groups that have no evidence of their own as one background."""
        pooled = grouping.weak_ones_pooled()
        return grouping if pooled is grouping else self.polished(pooled)

    def sharpened(self) -> np.ndarray:
        """The guide, with the top ranks set well apart from the rest."""
        return by_entries(_sharpen_rows, self.base.indptr, [self.base.channels[self.guide]])

    def scales(self, groups: np.ndarray) -> np.ndarray:
        """Factors on x that make resolution 1 the guide's mean rate within each group."""
        scales = np.empty(len(groups))
        link_scales(groups, self.model.entries, scales)
        return scales * _MEAN_RANK**0.5 if self.guide else scales

    def x(self, level: Level, scales: np.ndarray | None = None) -> np.ndarray:
        """The form's x, with a scale for each node; by default, that of the whole graph."""
        scales = self.scales(self.model.whole[None]) if scales is None else scales
        return level.stats[:, self._x] * scales

    def note_balanced(self, grouping: Grouping, holder: np.ndarray | None = None) -> None:
        """Remember the best real split: where none has evidence, the least bad peels off a node."""
        if not self.is_weak(grouping.evidence) or grouping.groups[BACKGROUND, SIZE]:
            return
        if self.balanced is not None and self.balanced.evidence >= grouping.evidence:
            return
        if grouping.groups[:, SIZE].max() > 0.9 * self.base.n_nodes:
            return
        self.balanced = grouping.copy()
        if holder is not None:
            self.balanced.labels = grouping.labels.take(holder)


def sharpen(ranks: np.ndarray) -> np.ndarray:
    return np.maximum(np.square(np.square(ranks)), np.finfo(np.float32).tiny)


def _sharpen_rows(first: int, stop: int, indptr: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    return sharpen(ranks)
