"""The result of `detect`: a partition with the evidence for it."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from coterie.graph import Graph
from coterie.hierarchy import Hierarchy
from coterie.partition import Partition
from coterie.search.merging import Summit


class Finding(NamedTuple):
    """The best split of the ``searched`` nodes, whatever its evidence."""

    summit: Summit
    evidence: float
    searched: np.ndarray
    groups: np.ndarray  # for every node of the graph, with small components set apart
    background: int | None  # one node of it


class Detection(Partition):
    """A `Partition` with its evidence. docs/evidence.md says what the figures mean.

    Attributes
    ----------
    has_structure
        Whether any partition found describes the graph better than chance does. If not, each
        connected component is one community.
    evidence
        The log of the odds of this partition against no communities, in nats; 0 without structure.
    null
        What chance keeps of the graph: ``"degree"`` or ``"uniform"``.
    background
        The label of the nodes that are in no community, or None.
    """

    has_structure: bool
    evidence: float
    null: str
    background: int | None
    _finding: Finding | None

    def __init__(
        self,
        graph: Graph,
        components: np.ndarray,
        finding: Finding | None,
        null: str,
        options: Mapping[str, Any],
        seed: int,
    ) -> None:
        real = finding if finding is not None and finding.evidence > 0 else None
        super().__init__(graph, real.groups if real else components, "detect", options, seed)
        in_background = real.background if real else None
        self.__dict__.update(
            has_structure=real is not None,
            evidence=real.evidence if real else 0.0,
            null=null,
            background=None if in_background is None else int(self.labels[in_background]),
            _finding=finding,
        )

    @property
    def p_value(self) -> float:
        """A bound on the chance that a random graph has any partition with this much evidence."""
        return math.exp(-self.evidence)

    @property
    def log10_p(self) -> float:
        """The logarithm of `p_value`, which itself underflows to 0 on most real graphs."""
        return 0.0 - self.evidence / math.log(10)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The coarser levels; without structure, those of the best split found."""
        groups = self.labels if self._finding is None else self._finding.groups
        return Hierarchy(Partition(self.graph, groups, self.method, self.options, self.seed))

    def _columns(self, labels: np.ndarray) -> dict[str, np.ndarray]:
        """Adds the evidence lost by merging each into its best neighbour; NaN if it has none."""
        own = np.full(labels.size, np.nan)
        if self._finding is not None and self.has_structure:
            grouping, level = self._finding.summit
            group_of_label = np.full(self.n_communities, -1, np.int32)
            group_of_label[self.labels[self._finding.searched]] = grouping.labels
            linked = (group_of_label[labels] >= 0) & (self._tally.cut[labels] > 0)
            own[linked] = grouping.merge_losses(level, group_of_label[labels[linked]])
        return {**super()._columns(labels), "evidence": own}

    def _findings(self) -> dict[str, Any]:
        best_split = None
        if self._finding is not None and not self.has_structure:
            count = self.hierarchy.leaves.n_communities
            best_split = {"n_communities": count, "evidence": self._finding.evidence}
        return {
            "has_structure": self.has_structure,
            "evidence": self.evidence,
            "p_value": self.p_value,
            "log10_p": self.log10_p,
            "null": self.null,
            "background": self.background,
            "best_split": best_split,
        }
