"""Which model, and which start, gives a graph the most evidence."""

from typing import NamedTuple

import numpy as np

from coterie.search.evidence.ascent import SIZE_WORTH_RIPPLES, climb
from coterie.search.evidence.ground import Ground
from coterie.search.evidence.grouping import Grouping
from coterie.search.evidence.merging import Summit, connect
from coterie.search.evidence.models import DegreeCodes, Model
from coterie.search.evidence.revisit import revisit
from coterie.search.evidence.starts import (
    from_dense_spots,
    from_modularity,
    from_ripples,
    from_scratch,
)
from coterie.search.multilevel.level import Level, aggregate, group_masses
from coterie.search.multilevel.moves import Mover

NULLS = "auto", "degree", "uniform"

_FIRST_RESOLUTION, _SECOND_RESOLUTION = 3.0, 1.5
# Nats a node, and in all, by which stating the degrees must win before the uniform null is dropped.
_CLEAR_SAVING_A_NODE, _CLEAR_SAVING = 0.15, 20.0
# One small group that the degree model dissolved can pass for this much, or a nat a node.
_DOUBT = 200
# Nats by which a partition's degrees may fit the uniform model worse than their own histogram.
_MISFIT = 10.0


class Outcome(NamedTuple):
    """The best partition with evidence, or else the best balanced split that has none."""

    summit: Summit
    evidence: float


class Contest:
    """Searches a graph once, and again from other starts only while its evidence is weak."""

    def __init__(self, base: Level, null: str, mover: Mover) -> None:
        self._base, self._mover = base, mover
        self._codes = DegreeCodes(np.diff(base.indptr)) if null == "auto" else None
        if self._codes is not None:
            null = "degree" if self._codes.saving() > 0 else "uniform"
        self._grounds = [Ground(base, Model.of(base, null), mover)]
        self._best: Summit | None = None
        self._evidence = -np.inf

    @property
    def null(self) -> str:
        """The null of the best description: with communities, or else without."""
        if self._best is None or self._evidence <= 0:
            return self._grounds[0].model.null
        return self._best.grouping.model.null

    def run(self) -> Outcome | None:
        """None if the graph has no split at all, as a clique or a star has none."""
        first, n, m = self._grounds[0], self._base.n_nodes, self._base.indices.size // 2
        weighted = len(self._base.channels) > 1
        if m == n * (n - 1) // 2 and not weighted:
            return None
        self._climb(first, from_scratch(first, _FIRST_RESOLUTION))
        if self._uniform_may_win():
            self._grounds.append(Ground(self._base, Model.of(self._base, "uniform"), self._mover))
            self._try_uniform(self._grounds[-1])
        # Without cycles there is nothing dense or faint for another start to find.
        if self._is_weak() and m >= n:
            for ground in self._contenders():
                self._restart(ground)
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
        ground, grouping = self._better_model(labels)
        if changed is None:
            summit = climb(ground, ground.polished(grouping))
        else:
            summit = revisit(ground, grouping, changed)
        self._best, self._evidence = summit, self._net(summit.grouping)
        return Outcome(summit, self._evidence) if self._evidence > 0 else self.run()

    def judge(self, labels: np.ndarray) -> Outcome:
        """Given labels and their evidence. Groups no denser than chance join the background."""
        _, grouping = self._better_model(labels)
        grouping = grouping.pooled(grouping.communities())
        level = aggregate(self._base, grouping.labels, grouping.n_labels, self._mover.team)
        grouping.groups, evidence = level.masses.copy(), self._net(grouping)
        self._best = Summit(grouping, level)
        return Outcome(self._best, evidence if evidence > -np.inf else 0.0)

    def _better_model(self, labels: np.ndarray) -> tuple[Ground, Grouping]:
        """Label 0 is the background."""
        groups = group_masses(self._base, labels, int(labels.max()) + 1)
        grounds = self._grounds[:1]
        if self._codes is not None and grounds[0].model.null == "degree":
            grounds.append(Ground(self._base, Model.of(self._base, "uniform"), self._mover))
        fits = [(g, Grouping(g.model, labels.copy(), groups.copy()).compacted()) for g in grounds]
        return max(fits, key=lambda fit: self._net(fit[1]))

    def _uniform_may_win(self) -> bool:
        if self._codes is None or self._grounds[0].model.null == "uniform":
            return False
        saving = self._codes.saving(self._best and self._best.grouping.groups)
        n = self._base.n_nodes
        return saving < _CLEAR_SAVING_A_NODE * n + _CLEAR_SAVING + min(n, _DOUBT)

    def _try_uniform(self, ground: Ground) -> None:
        if self._best is not None and self._evidence > 0:
            self._climb(ground, ground.polished(self._best.grouping.copy(ground.model)))
        if self._is_weak() or (self.null == "degree" and not ground.large):
            self._climb(ground, from_scratch(ground, _FIRST_RESOLUTION))

    def _restart(self, ground: Ground) -> None:
        if not ground.large:
            self._climb(ground, from_scratch(ground, _SECOND_RESOLUTION))
        self._climb(ground, from_modularity(ground))
        if self._base.n_nodes >= SIZE_WORTH_RIPPLES and not ground.guide:
            self._climb(ground, from_ripples(ground))
        self._climb(ground, from_dense_spots(ground))

    def _follow_weights(self) -> None:
        """Let the weights propose pieces too, since the edges alone may show nothing."""
        for by_edges in self._contenders():
            ground = Ground(self._base, by_edges.model, self._mover, guide=1)
            self._grounds.append(ground)
            if self._is_weak():
                self._restart(ground)
            if self._best is not None and self._best.grouping.weights_speak():
                self._climb(ground, self._best.grouping.copy(ground.model))

    def _contenders(self) -> list[Ground]:
        """Once a model has evidence it alone goes on."""
        if self._best is None or self._evidence <= 0:
            return self._grounds[:]
        return [ground for ground in self._grounds if ground.model is self._best.grouping.model]

    def _climb(self, ground: Ground, start: Grouping | None) -> None:
        # On a large graph, climbing from no evidence is slow, and only melts the groups into one.
        if start is not None and (start.evidence > 0 or not ground.large):
            summit = climb(ground, start)
            if (evidence := self._net(summit.grouping)) > self._evidence:
                self._best, self._evidence = summit, evidence

    def _net(self, grouping: Grouping | None) -> float:
        if grouping is None or grouping.n_groups < 2:
            return -np.inf
        if self._codes is None or grouping.model.null == "degree":
            return grouping.evidence
        # The degree model's evidence is conservative in dense groups, and must not lose for that
        # alone to a partition that sorts nodes by degree.
        rival = self._grounds[0].model.null == "degree"
        if rival and self._codes.saving(grouping.groups) > _MISFIT:
            return -np.inf
        return grouping.evidence - self._codes.head_start(grouping.groups)

    def _is_weak(self) -> bool:
        return self._grounds[0].is_weak(self._evidence)
