"""The result of `detect`: a partition with the evidence for it."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.optimize.merging import Summit
from coterie.results.hierarchy import Hierarchy
from coterie.results.partition import Partition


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
        The log of the odds of this partition against no communities, in nats; 0 without structure,
        and negative where limits forced a partition that chance explains better.
    null
        What chance keeps of the graph: ``"degree"`` or ``"uniform"``.
    background
        The label of the nodes that are in no community, or None.
    next_id
        The id that `update` would give the next new community. No id is ever used twice.
    """

    has_structure: bool
    evidence: float
    null: str
    background: int | None
    next_id: int
    _finding: Finding | None
    _shown: bool

    def __init__(
        self,
        graph: Graph,
        groups: np.ndarray,
        finding: Finding | None,
        null: str,
        options: Mapping[str, Any],
        seed: int,
        ids: np.ndarray | None = None,
        next_id: int = 0,
    ) -> None:
        """``groups`` are the finding's own, or else the components, if it has no evidence."""
        super().__init__(graph, groups, "detect", options, seed, ids)
        shown = finding if finding is not None and finding.groups is groups else None
        in_background = shown.background if shown else None
        self.__dict__.update(
            has_structure=shown is not None and shown.evidence > 0,
            evidence=shown.evidence if shown else 0.0,
            null=null,
            background=None if in_background is None else int(self.labels[in_background]),
            next_id=max(next_id, int(self.ids.max(initial=-1)) + 1),
            _finding=finding,
            _shown=shown is not None,
        )

    @property
    def p_value(self) -> float:
        """A bound on the chance that a random graph has any partition with this much evidence."""
        return math.exp(-max(self.evidence, 0))

    @property
    def log10_p(self) -> float:
        """The logarithm of `p_value`, which itself underflows to 0 on most real graphs."""
        return 0.0 - max(self.evidence, 0) / math.log(10)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The coarser levels; without structure, those of the best split found."""
        groups, ids = self.codes, self.ids
        if self._finding is None or self._shown:
            leaves = Partition(self.graph, groups, self.method, self.options, self.seed, ids)
        else:
            leaves = Partition(
                self.graph, self._finding.groups, self.method, self.options, self.seed
            )
        return Hierarchy(leaves)

    def _columns(self, codes: np.ndarray) -> dict[str, np.ndarray]:
        """Adds the evidence lost by merging each into its best neighbour; NaN if it has none."""
        own = np.full(codes.size, np.nan)
        if self._finding is not None and self._shown:
            grouping, level = self._finding.summit
            group_of_code = np.full(self.n_communities, -1, np.int32)
            group_of_code[self.codes[self._finding.searched]] = grouping.labels
            linked = (group_of_code[codes] >= 0) & (self._tally.cut[codes] > 0)
            own[linked] = grouping.merge_losses(level, group_of_code[codes[linked]])
        return {**super()._columns(codes), "evidence": np.where(np.isinf(own), np.nan, own)}

    def _findings(self) -> dict[str, Any]:
        best_split = None
        if self._finding is not None and not self._shown:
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
