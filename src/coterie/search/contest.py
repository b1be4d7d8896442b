"""Which model, and which start, gives a graph the most evidence."""

from typing import NamedTuple

import numpy as np

from coterie.evidence import DegreeCodes, Model
from coterie.search.ascent import SIZE_WORTH_RIPPLES, Ascent, Summit
from coterie.search.grouping import Grouping
from coterie.search.level import Level, aggregate
from coterie.search.moves import Mover

NULLS = "auto", "degree", "uniform"

_FIRST_RESOLUTION, _SECOND_RESOLUTION = 3.0, 1.5
# Nats a node, and in all, by which stating the degrees must win before the uniform null is dropped.
_CLEAR_SAVING_A_NODE, _CLEAR_SAVING = 0.15, 20.0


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
        self._ascents = [Ascent(base, Model.of(base, null), mover)]
        self._best: Summit | None = None
        self._evidence = -np.inf

    @property
    def null(self) -> str:
        """The null of the best description: with communities, or else without."""
        if self._best is None or self._evidence <= 0:
            return self._ascents[0].model.null
        return self._best.grouping.model.null

    def run(self) -> Outcome | None:
        """None if the graph has no split at all, as a clique or a star has none."""
        first = self._ascents[0]
        self._climb(first, first.from_scratch(_FIRST_RESOLUTION))
        if self._uniform_may_win():
            self._ascents.append(Ascent(self._base, Model.of(self._base, "uniform"), self._mover))
            self._try_uniform(self._ascents[-1])
        if self._is_weak():
            for ascent in self._contenders():
                self._restart(ascent)
        if len(self._base.channels) > 1:
            self._follow_weights()
        if self._evidence <= 0:
            splits = [(a.balanced, a) for a in self._ascents if a.balanced is not None]
            if not splits:
                return None
            balanced, ascent = max(splits, key=lambda split: self._net(split[0]))
            self._best = ascent.connect(balanced)
            self._evidence = self._net(self._best.grouping)
        assert self._best is not None
        return Outcome(self._best, self._evidence)

    def judge(self, labels: np.ndarray, count: int) -> float:
        """The evidence for given labels, 0 being the background, under the better model."""
        groups = aggregate(self._base, labels, count, self._mover.team).masses
        models = [self._ascents[0].model]
        if self._codes is not None and models[0].null == "degree":
            models.append(Model.of(self._base, "uniform"))
        groupings = [Grouping(model, labels, groups.copy()).compacted() for model in models]
        best = max(self._net(grouping.pooled(grouping.communities())) for grouping in groupings)
        return best if best > -np.inf else 0.0

    def _uniform_may_win(self) -> bool:
        if self._codes is None or self._ascents[0].model.null == "uniform":
            return False
        saving = self._codes.saving(self._best and self._best.grouping.groups)
        return saving < _CLEAR_SAVING_A_NODE * self._base.n_nodes + _CLEAR_SAVING

    def _try_uniform(self, ascent: Ascent) -> None:
        if self._best is not None and self._evidence > 0:
            self._climb(ascent, ascent.polished(self._best.grouping.copy(ascent.model)))
        if self._is_weak():
            self._climb(ascent, ascent.from_scratch(_FIRST_RESOLUTION))

    def _restart(self, ascent: Ascent) -> None:
        if not ascent.large:
            self._climb(ascent, ascent.from_scratch(_SECOND_RESOLUTION))
        self._climb(ascent, ascent.from_modularity())
        if self._base.n_nodes >= SIZE_WORTH_RIPPLES and not ascent.guide:
            self._climb(ascent, ascent.from_ripples())
        self._climb(ascent, ascent.from_dense_spots())

    def _follow_weights(self) -> None:
        """Let the weights propose pieces too, since the edges alone may show nothing."""
        for by_edges in self._contenders():
            ascent = Ascent(self._base, by_edges.model, self._mover, guide=1)
            self._ascents.append(ascent)
            if self._is_weak():
                self._restart(ascent)
            if self._best is not None and self._best.grouping.weights_speak():
                self._climb(ascent, self._best.grouping.copy(ascent.model))

    def _contenders(self) -> list[Ascent]:
        """Once a model has evidence it alone goes on."""
        if self._best is None or self._evidence <= 0:
            return self._ascents[:]
        return [ascent for ascent in self._ascents if ascent.model is self._best.grouping.model]

    def _climb(self, ascent: Ascent, start: Grouping | None) -> None:
        # On a large graph, climbing from no evidence is slow, and only melts the groups into one.
        if start is not None and (start.evidence > 0 or not ascent.large):
            summit = ascent.climb(start)
            if (evidence := self._net(summit.grouping)) > self._evidence:
                self._best, self._evidence = summit, evidence

    def _net(self, grouping: Grouping | None) -> float:
        if grouping is None or grouping.n_groups < 2:
            return -np.inf
        if self._codes is None or grouping.model.null == "degree":
            return grouping.evidence
        return grouping.evidence - self._codes.head_start(grouping.groups)

    def _is_weak(self) -> bool:
        return self._ascents[0].is_weak(self._evidence)
