"""A partition with its score under one model, and the changes that keep that score current."""

from typing import Self

import numpy as np

from coterie.kernels import regroup
from coterie.kernels.objective import score_of
from coterie.kernels.statistics import BACKGROUND, SIZE
from coterie.models.model import Model
from coterie.multilevel.level import Level, group_stats, identity, sort_by_group
from coterie.runtime.threads import ThreadPool


class BlockState:
    """Labels for the nodes of some level, with each label's statistics. Label 0 is the background.

    The statistics do not depend on the level, so ``labels`` may be carried down to a finer one.
    """

    def __init__(self, model: Model, labels: np.ndarray, groups: np.ndarray) -> None:
        self.model, self.labels, self.groups = model, labels, groups
        self.totals = np.empty_like(model.empty)
        self.score = model.score(groups, self.totals)

    @classmethod
    def of_labels(cls, model: Model, labels: np.ndarray, pool: ThreadPool) -> Self:
        """From labels for the graph's own nodes."""
        groups = group_stats(model.base, labels, int(labels.max()) + 1, pool)
        return cls(model, labels.astype(np.int32), groups).compacted()

    @classmethod
    def of_pieces(cls, model: Model, stats: np.ndarray, piece_of_node: np.ndarray) -> Self:
        """Each piece as a group of its own, with an empty background."""
        return cls(model, piece_of_node + 1, np.concatenate([np.zeros_like(stats[:1]), stats]))

    @classmethod
    def of_level(cls, model: Model, level: Level) -> Self:
        """Each node of a level as a group of its own, node 0 being the background."""
        return cls(model, identity(level.n_nodes), level.stats.copy())

    @property
    def n_labels(self) -> int:
        return len(self.groups)

    def copy(self, model: Model | None = None) -> "BlockState":
        return BlockState(model or self.model, self.labels.copy(), self.groups.copy())

    def compacted(self) -> Self:
        """Drop the labels of empty groups, in place."""
        if self.totals[0]["groups"] - (self.groups[BACKGROUND, SIZE] > 0) < self.n_labels - 1:
            filled = self.groups[:, SIZE] > 0
            filled[BACKGROUND] = True
            self.labels = (filled.cumsum(dtype=np.int32) - 1).take(self.labels)
            self.groups = self.groups.compress(filled, axis=0)
        return self

    def collapse(self, parent_of_node: np.ndarray, parents: np.ndarray) -> bool:
        """Merge all the groups under a parent wherever that pays. Groups must nest in parents."""
        parent_of_group = np.zeros(self.n_labels, np.int32)
        parent_of_group[self.labels] = parent_of_node
        merged_into = identity(self.n_labels)
        children, starts = sort_by_group(parent_of_group, len(parents), merged_into[1:])
        scoring = self.model.objective, self.totals, np.empty_like(self.totals)
        if not regroup.collapse(children, starts, parents, self.groups, *scoring, merged_into):
            return False
        self.labels = merged_into.take(self.labels)
        self.compacted().score = score_of(self.totals, self.model.objective)
        return True

    def with_background(self, least: float = -np.inf) -> "BlockState":
        """As `Model.with_background`; this very state, if that changes nothing."""
        if least == -np.inf and self.totals[0]["communities"] == self.n_labels - 1:
            return self
        labels, groups = self.model.with_background(self.labels, self.groups, least)
        return self if groups is self.groups else BlockState(self.model, labels, groups)
