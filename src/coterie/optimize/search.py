"""The one driver: ascend from a start, and from others only while the evidence is in doubt."""

from dataclasses import replace

import numpy as np

from coterie.kernels.objective import is_core
from coterie.kernels.statistics import BACKGROUND, SIZE
from coterie.models.model import Model
from coterie.models.selection import Fit, ModelSelection
from coterie.models.term import Guide
from coterie.multilevel.level import connected_pieces
from coterie.optimize import starts
from coterie.optimize.ascent import ascend
from coterie.optimize.dendrogram import FINE
from coterie.optimize.merging import STRAYS, connect
from coterie.optimize.optimizer import Optimizer
from coterie.optimize.schedule import Schedule
from coterie.optimize.state import BlockState
from coterie.runtime.context import Context

# With this share of all pairs linked, the plain score is too low, and would merge real groups.
_DENSE = 0.03
# Beside given labels, another start moves many nodes, so it must win by this share of the evidence.
_MARGIN = 0.02
# A start is poor if it has under the first share of the evidence. Its gain counts by the second.
_POOR_START, _GAIN_COUNTED = 0.45, 1 / 3
# Loose nodes inside groups can cost the uniform model so many nats for each node of the graph.
_LOOSE_MISFIT = 3.0
# Without them, it needs this share of the best evidence at once, or it will not catch up.
_IN_REACH = 0.9


class Search:
    """``best`` is the partition with the most evidence so far, which is at first no partition."""

    def __init__(
        self, selection: ModelSelection, context: Context, schedule: Schedule | None = None
    ) -> None:
        self.selection, self.context = selection, context
        self.schedule = schedule or Schedule.for_edges(selection.base.indices.size / 2)
        self._first = self.optimizer(selection.models[0])
        whole = np.zeros(selection.base.n_nodes, np.int32)
        self.best = Fit(whole, np.zeros((1, 0)), self._first.model, -np.inf)
        self._margin, self._start_score = 0.0, np.inf
        self.modular: Fit | None = None  # Leiden's split, if the search has needed it

    @property
    def doubt(self) -> float:
        """The share of clear evidence that the best partition lacks.

        Where the first start was far from it, single moves have probably stuck short of a better
        one too, and its evidence counts for less.
        """
        found = max(self.best.evidence, 0)
        found = min(found, max(self._start_score, 0) + _GAIN_COUNTED * found)
        return max(1 - found / self._first.clear_evidence, 0)

    @property
    def has_cycles(self) -> bool:
        """Without any, there is nothing dense or faint for another start to find."""
        return self.selection.base.indices.size >= 2 * self.selection.base.n_nodes

    def run(self, labels: np.ndarray | None = None, active: np.ndarray | None = None) -> Fit:
        """Search afresh, or from ``labels``; with ``active``, only around those nodes."""
        if labels is None:
            self._afresh()
        else:
            self._from_labels(labels, active)
        if self.best.evidence > 0 and active is None:
            self._follow_up()
        self._margin = 0.0 if labels is None else _MARGIN
        if labels is not None and active is None and self.schedule.thorough:
            self._afresh()  # Given labels may be a dead end.
        if self.doubt:
            self.restart()
        self._margin = 0.0
        return self.best

    def _afresh(self) -> None:
        start = starts.from_dendrogram(self._first)
        if start and start.score > self._first.clear_evidence:
            start = self._adopt_model(start)
        self._start_score = start.score if start else 0.0
        self._ascend(self._first, start)
        # From poor pieces, faint groups melt into one large one. Leiden's moves keep them apart.
        if not self.doubt and self._start_score < _POOR_START * self.best.evidence:
            optimizer = replace(self._first, schedule=self.schedule._replace(least_splitting=1))
            self._ascend(optimizer, starts.from_modularity(optimizer, FINE))

    def _from_labels(self, labels: np.ndarray, active: np.ndarray | None) -> None:
        first = self._first
        start = BlockState.of_labels(first.model, labels, self.context.pool)
        if active is None:
            self.offer(self.judge(connect(first, start)))
        start = self._adopt_model(start)
        if active is not None:
            start = starts.with_new_spots(first, start, active)
        self._ascend(first, start, active)

    def optimizer(self, model: Model, guide: Guide | None = None) -> Optimizer:
        return Optimizer(self.context, model, guide or model.guides[0], self.schedule)

    def judge(self, state: BlockState) -> Fit:
        """The evidence for a partition as it stands, but for a core in its background."""
        base, pool, state = self.selection.base, self.context.pool, state.with_background()
        background, n = state.groups[BACKGROUND], float(base.n_nodes)
        if background[SIZE] > STRAYS * n and is_core(background, state.model.objective.terms):
            labels = state.labels
            pieces, _ = connected_pieces(base.indptr, base.indices, labels, state.n_labels, pool)
            core = pieces == np.bincount(pieces[labels == BACKGROUND]).argmax()
            state = BlockState.of_labels(state.model, np.where(core, state.n_labels, labels), pool)
        return self.selection.fit(state.labels.copy(), state.groups.copy(), pool)

    def offer(self, fit: Fit) -> None:
        if fit.evidence > self.best.evidence * (1 + self._margin * (self.best.evidence > 0)):
            self.best = fit

    def offer_near(self, labels: np.ndarray, moved: np.ndarray) -> None:
        """Offer labels that differ from the best in the ``moved`` nodes, once those settle."""
        first = self._first
        state = first.polished(BlockState.of_labels(first.model, labels, self.context.pool), moved)
        self.offer(self.judge(connect(first, state)))

    def _adopt_model(self, start: BlockState) -> BlockState:
        """A clear start already shows which model is worth the ascent."""
        model = self.selection.likeliest(start.groups)
        if start.n_labels > 1 and model.objective.volume > _DENSE * model.base.n_nodes**2:
            model = model.calibrated(start.labels, start.groups, self.context.pool).scaled_up_only()
        self._first.model, self._first.guide = model, model.guides[0]
        return start.copy(model)

    def _screening(self, model: Model, guide: Guide | None = None) -> Optimizer:
        """Other starts are only moved and merged, since splitting takes most of the time."""
        return replace(self.optimizer(model, guide), schedule=self.schedule._replace(rounds=0))

    def _ascend(
        self, optimizer: Optimizer, start: BlockState | None, active: np.ndarray | None = None
    ) -> None:
        # From a start with no evidence, an ascent mostly melts the groups, which is slow if large.
        if start and (
            start.score > 0 or self.schedule.thorough or optimizer.polished(start).score > 0
        ):
            self.offer(self.judge(ascend(optimizer, start, active)))

    def _follow_up(self) -> None:
        """Go on from the best partition: under other models, without bridges, by other guides."""
        slack = _LOOSE_MISFIT * self.schedule.effort
        for model in self.selection.contenders(self.best.groups, slack)[1:]:
            optimizer = self._screening(model)
            start = starts.without_loose_nodes(optimizer, self.best.labels, self.best.groups)
            in_reach = start.score > _IN_REACH * self.best.evidence
            is_new = start.groups[BACKGROUND, SIZE] > self.best.groups[BACKGROUND, SIZE]
            if (
                in_reach
                and (is_new or self.schedule.thorough)
                and model in self.selection.contenders(start.groups)
            ):
                self._ascend(optimizer, start)
        model = self._first.model
        if self.schedule.thorough:
            start = starts.without_bridges(self._first, self.best.labels, self.best.groups)
            if start.score > model.score(self.best.groups):
                self.offer(self.judge(connect(self._first, self._first.polished(start))))
        for guide in model.guides[1:]:
            if self.schedule.thorough or model.weights_tell(guide, self.best.groups):
                self._ascend(self.optimizer(model, guide), _state(model, self.best))

    def restart(self) -> None:
        """Try the other starts."""
        self.modular = modular = self.judge(starts.from_modularity(self._first))
        self.offer(modular)
        if not self.has_cycles:
            return
        for model in self.selection.contenders(
            (self.best if self.best.evidence > 0 else modular).groups
        ):
            # In a dense graph the plain score is too low, and would melt real groups.
            model = modular.model.scaled_up_only() if model.null == modular.model.null else model
            self._ascend(self._screening(model), _state(model, modular))
            for guide in model.guides:
                optimizer = self._screening(model, guide)
                for start in (starts.from_core, starts.from_dendrogram, starts.from_dense_spots):
                    tried = start is starts.from_dendrogram and guide == self._first.guide
                    if self.doubt and (self.schedule.thorough or not tried):
                        self._ascend(optimizer, start(optimizer))
                if self.doubt and guide.channel:
                    self._ascend(optimizer, starts.from_modularity(optimizer))
        if self.best.evidence > 0:
            model = self.best.model.scaled_up_only()
            optimizer = replace(self.optimizer(model), schedule=Schedule(1, bisects=True))
            self._ascend(optimizer, _state(model, self.best))


def _state(model: Model, fit: Fit) -> BlockState:
    return BlockState(model, fit.labels.copy(), fit.groups.copy())
