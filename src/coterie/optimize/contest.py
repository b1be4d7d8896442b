"""Which model, and which start, gives a graph the most evidence."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from coterie.multilevel.level import Level, aggregate, group_stats
from coterie.optimize.ascent import Climber
from coterie.optimize.ground import Ground
from coterie.optimize.grouping import Grouping
from coterie.optimize.merging import Summit, connect
from coterie.optimize.models import Model
from coterie.optimize.referee import Referee
from coterie.optimize.revisit import revisit
from coterie.optimize.starts import from_core, from_scratch, without_loose_nodes
from coterie.optimize.tiny import TinyClimber
from coterie.optimize.tree import FIRST_IF_LARGE
from coterie.runtime.context import Context
from coterie.runtime.sharding import ShardedArray

NULLS = "auto", "degree", "uniform"

# With fewer nodes than this, calls from Python would cost more than the search.
_TINY = 300


class Outcome(NamedTuple):
    """The best partition with evidence, or else the best balanced split that has none."""

    summit: Summit
    evidence: float


class Contest:
    """Searches a graph once, and again from other starts only while its evidence is weak."""

    def __init__(self, base: Level, null: str, context: Context) -> None:
        self._base, self._context = base, context
        self._referee = Referee(base.indptr) if null == "auto" else None
        null = self._referee.first if self._referee else null
        self._grounds = [Ground(base, Model.of(base, null), context)]
        tiny = base.n_nodes < _TINY and not isinstance(base.indices, ShardedArray)
        self._climber = TinyClimber(base, context) if tiny else Climber()
        self._best: Summit | None = None
        self._evidence = self._by_degree = -np.inf

    @property
    def null(self) -> str:
        """The null of the best description: with communities, or else without."""
        if self._best is None or self._evidence <= 0:
            return self._grounds[0].model.null
        return self._best.grouping.model.null

    def run(self) -> Outcome | None:
        """None if the graph has no split at all, as a clique or a star has none."""
        n, m = self._base.n_nodes, self._base.indices.size // 2
        weighted = len(self._base.channels) > 1
        if m < n * (n - 1) // 2:
            self._follow_edges()
        if weighted:
            self._follow_weights()
        if self._evidence <= 0:
            splits = [(g.balanced, g) for g in self._grounds if g.balanced is not None]
            if not splits:
                return None
            balanced, ground = max(splits, key=lambda split: self._net(split[0]))
            self._best = connect(ground, balanced)
            self._evidence = self._net(self._best.grouping)
        assert self._best is not None
        return Outcome(self._best, self._evidence)

    def is_settled(self) -> bool:
        """Whether the best partition is too clear for a fresh search to be worth its time."""
        return self._grounds[0].large and not self._is_weak()

    def resume(self, labels: np.ndarray, changed: np.ndarray | None = None) -> Outcome | None:
        """Climb from given labels, or only mend them around the ``changed`` nodes.

        If that leaves no evidence, the search starts afresh.
        """
        ground, grouping = self._better_model(self._grouping(labels))
        if changed is None:
            self._offer(self._climber.onward(ground, grouping.copy()))
            if self._net(grouping) > max(self._evidence, 0):  # The climb left the model's fit.
                self._offer(connect(ground, grouping))
            if self._referee and ground.model.null == "degree":
                self._try_uniform(self._referee)
        else:
            self._offer(revisit(ground, grouping, changed))
        if self._best is None or self._evidence <= 0:
            return self.run()
        return Outcome(self._best, self._evidence)

    def judge(self, labels: np.ndarray) -> Outcome:
        """Given labels and their evidence. Groups no denser than chance join the background."""
        _, grouping = self._better_model(self._grouping(labels))
        grouping = grouping.pooled(grouping.communities())
        level = aggregate(self._base, grouping.labels, grouping.n_labels, self._context.pool)
        grouping.groups, evidence = level.stats.copy(), self._net(grouping)
        self._best = Summit(grouping, level)
        return Outcome(self._best, evidence if evidence > -np.inf else 0.0)

    def _grouping(self, labels: np.ndarray) -> Grouping:
        """Label 0 is the background."""
        groups = group_stats(self._base, labels, int(labels.max()) + 1, self._context.pool)
        return Grouping(self._grounds[0].model, labels.copy(), groups).compacted()

    def _better_model(self, grouping: Grouping) -> tuple[Ground, Grouping]:
        if self._referee and self._referee.first == "degree":
            other = Grouping(self._uniform.model, grouping.labels, grouping.groups)
            if self._net(other) > self._net(grouping):
                return self._uniform, other
        return self._grounds[0], grouping

    @cached_property
    def _uniform(self) -> Ground:
        return Ground(self._base, Model.of(self._base, "uniform"), self._context)

    def _follow_edges(self) -> None:
        ground = first = self._grounds[0]
        if not first.large:
            self._offer(self._climber.afresh(first))
        elif start := from_scratch(first, FIRST_IF_LARGE):
            # A clear start already shows which model is worth the climb.
            if not first.is_weak(start.evidence):
                ground, start = self._better_model(start)
                ground.pieces = first.pieces
            self._offer(self._climber.onward(ground, start))
        if ground is not first:
            self._grounds.append(ground)
        elif self._referee and self._referee.first == "degree":
            self._try_uniform(self._referee)
        # Without cycles there is nothing dense or faint for another start to find.
        if self._base.indices.size // 2 >= self._base.n_nodes:
            self._try_core()
            for ground in self._contenders():
                self._restart(ground)

    def _try_core(self) -> None:
        for ground in self._grounds:
            if ground.model.null == "uniform" and self._is_weak():
                core = from_core(ground)
                if core and core.evidence > 0:
                    self._offer(self._climber.onward(ground, core))

    def _try_uniform(self, referee: Referee) -> None:
        """Search under the second model, if the degrees within the groups found could be chance."""
        ground, found = self._uniform, self._best.grouping if self._best else None
        start = found.copy(ground.model) if found and self._evidence > 0 else None
        if start and not ground.large and not referee.fit_well(start.groups):
            firm = without_loose_nodes(ground, start)
            if firm and referee.fit_well(firm.groups) and referee.misfit(firm.groups) < 0:
                found = start = firm
        if not referee.is_mendable(found.groups if found else ground.model.whole[None]):
            return
        summit = self._climber.onward(ground, start) if start else self._climber.afresh(ground)
        if summit and referee.is_hopeless(summit.grouping.groups):
            return
        if ground not in self._grounds:
            self._grounds.append(ground)
        self._offer(summit)
        if start and (self._is_weak() or (self.null == "degree" and not ground.large)):
            self._offer(self._climber.afresh(ground))

    def _restart(self, ground: Ground) -> None:
        """Try other starts for as long as the evidence is weak."""
        for summit in self._climber.restarts(ground) if self._is_weak() else ():
            self._offer(summit)
            if not self._is_weak():
                break

    def _follow_weights(self) -> None:
        """Let the weights propose pieces too, since the edges alone may show nothing."""
        for by_edges in self._contenders():
            ground = Ground(self._base, by_edges.model, self._context, guide=1)
            self._grounds.append(ground)
            found = self._best
            self._restart(ground)
            if found and found is self._best and found.grouping.weights_speak():
                start = found.grouping.copy(ground.model)
                polished = found.grouping.model is ground.model
                self._offer(self._climber.onward(ground, start, polished))

    def _contenders(self) -> list[Ground]:
        """Once a model has evidence it alone goes on."""
        if self._best is None or self._evidence <= 0:
            return self._grounds[:]
        return [ground for ground in self._grounds if ground.model is self._best.grouping.model]

    def _offer(self, summit: Summit | None) -> None:
        if summit and (evidence := self._net(summit.grouping)) > self._evidence:
            self._best, self._evidence = summit, evidence
            if summit.grouping.model.null == "degree":
                self._by_degree = evidence

    def _net(self, grouping: Grouping) -> float:
        if grouping.n_groups < 2:
            return -np.inf
        if self._referee is None or grouping.model.null == "degree":
            return grouping.evidence
        return self._referee.net(grouping, self._by_degree)

    def _is_weak(self) -> bool:
        return self._grounds[0].is_weak(self._evidence)
