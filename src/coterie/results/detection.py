"""The result of `detect`: a partition with the evidence for it."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.inference.assessment import Assessment, assess, summed_evidence
from coterie.inference.levels import coarser_levels, finer_levels
from coterie.results.hierarchy import Cut, Hierarchy, judge
from coterie.results.partition import Partition
from coterie.results.remarks import SURE_FROM
from coterie.results.roles import BACKGROUND, COMMUNITY, PIECE
from coterie.runtime.sharding import ShardedArray


class Finding(NamedTuple):
    """What a search found, for every node of the graph."""

    groups: np.ndarray
    null: str
    evidence: float = 0.0
    in_background: np.ndarray | None = None
    confidence: np.ndarray | None = None  # if the search has it already
    best_split: "Finding | None" = None  # where there is no evidence
    unconstrained: np.ndarray | None = None  # the communities before limits changed them
    n_set_apart: int = 0
    threads: int | None = None
    nesting: Any = None  # under the geometric null, its `Nesting`
    drift: float = 0.0  # the share of the nodes that updates have changed since a fresh search
    is_summed: bool = False  # whether the evidence is more than that of this one partition


class NestedLevel(Partition):
    """A level above or below a result of `detect`.

    Attributes
    ----------
    evidence
        In nats, that this level adds to its neighbour on the result's side.
    """

    evidence: float

    def __init__(self, result: Partition, groups: np.ndarray, evidence: float) -> None:
        super().__init__(result.graph, groups, result.method, result.options, result.seed)
        self.__dict__["evidence"] = evidence

    def _findings(self) -> dict[str, Any]:
        return {"evidence": self.evidence}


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
        What chance keeps of the graph: ``"degree"``, ``"uniform"`` or ``"geometric"``.
    in_background
        For each node, whether it is in no community. Each connected piece of such nodes has an id
        of its own.
    background
        The id of the largest such piece, or None.
    next_id
        The id that `update` would give the next new community. No id is ever used twice.
    drift
        The share of the nodes that updates have changed since the last fresh search.
    """

    has_structure: bool
    evidence: float
    null: str
    background: int | None
    next_id: int
    drift: float
    in_background: np.ndarray
    _found: Finding

    def __init__(
        self,
        graph: Graph,
        found: Finding,
        options: Mapping[str, Any],
        seed: int,
        ids: np.ndarray | None = None,
        next_id: int = 0,
        method: str = "detect",
    ) -> None:
        super().__init__(graph, found.groups, method, options, seed, ids)
        loose, background = np.zeros(graph.n_nodes, np.bool_), None
        if found.in_background is not None:
            loose = found.in_background
            background = int(self.ids[np.bincount(self.codes[loose]).argmax()])
        loose.flags.writeable = False
        self.__dict__.update(
            has_structure=found.evidence > 0,
            evidence=found.evidence,
            null=found.null,
            in_background=loose,
            background=background,
            next_id=max(next_id, int(self.ids.max(initial=-1)) + 1),
            drift=found.drift,
            _found=found,
        )
        if isinstance(graph.indices, ShardedArray):
            # Now, since the cluster may be gone when they are wanted.
            _ = self._assessment, self._coarser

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
        if (split := self._found.best_split) is not None:
            return Hierarchy(
                Partition(self.graph, split.groups, self.method, self.options, self.seed),
                links=self._links,
            )
        leaves = Partition(self.graph, self.codes, self.method, self.options, self.seed, self.ids)
        return Hierarchy(
            leaves,
            self._coarser,
            finer=self._finer_levels,
            node_roles=self._node_roles if self.has_structure else None,
            threads=self._found.threads,
            links=self._links,
            weigh=self._weigh_cut,
        )

    @property
    def levels(self) -> tuple["NestedLevel | Detection", ...]:
        """Nested partitions, the finest first, each with its ``evidence``. This result is one."""
        return (*self._finer, self, *self._coarser)

    @cached_property
    def confidence(self) -> np.ndarray:
        """For each node, the probability that it belongs where it is."""
        confidence = self._found.confidence
        if confidence is None:
            confidence = self._assessment.confidence
        confidence.flags.writeable = False
        return confidence

    @cached_property
    def _assessment(self) -> Assessment:
        labels = np.where(self.in_background, 0, self.codes + 1) * (self.evidence != 0)
        return assess(self.graph, labels, self.null, self.evidence, *self._effort)

    @cached_property
    def _roles(self) -> np.ndarray:
        roles = np.full(self.n_communities, COMMUNITY, object)
        detached, n_set_apart = np.flatnonzero(self._tally.cut == 0), self._found.n_set_apart
        if self.evidence == 0 and detached.size == roles.size:
            return np.full_like(roles, PIECE)
        if self.options.get("k") or n_set_apart:
            by_size = detached[np.argsort(self.sizes[detached], kind="stable")]
            roles[by_size[:n_set_apart]] = PIECE
        elif detached.size and not (unweighed := np.isnan(self._own_evidence)).all():
            roles[detached[unweighed[detached]]] = PIECE
        roles[self.codes[self.in_background]] = BACKGROUND
        return roles

    @property
    def _own_evidence(self) -> np.ndarray:
        """For each group, by its code; NaN if it was not weighed."""
        own = np.full(self.n_communities, np.nan)
        own[self.codes] = self._assessment.own_evidence
        return own

    @cached_property
    def _coarser(self) -> list[NestedLevel]:
        if not self.has_structure and self._found.unconstrained is None:
            return []
        return self._levels(
            coarser_levels(self.graph, self.codes, self._found.unconstrained, *self._effort)
        )

    @cached_property
    def _finer(self) -> list[NestedLevel]:
        if not self.has_structure or (
            self._found.unconstrained is not None and "k" not in self.options
        ):
            return []
        return self._levels(
            finer_levels(self.graph, self.codes, self.in_background, *self._effort)
        )[::-1]

    @property
    def _links(self) -> Graph:
        return self.graph

    @property
    def _effort(self) -> tuple[int, int | None]:
        """The seed and the threads, for what is worked out on request."""
        return self.seed or 0, self._found.threads

    def _weigh_cut(self, cut: Cut) -> float:
        """Where the result's evidence is a sum over partitions, so is that of a cut."""
        if not self._found.is_summed:
            return judge(cut)
        if cut.n_communities == self.n_communities:
            return self.evidence
        labels = np.where(cut.in_background, 0, cut.codes + 1)
        return summed_evidence(self.graph, labels, self.options["null"], *self._effort)

    def _finer_levels(self) -> list[NestedLevel]:
        return self._finer

    def _node_roles(self) -> np.ndarray:
        return self._roles[self.codes]

    def _levels(self, found: Iterable[tuple[np.ndarray, float]]) -> list[NestedLevel]:
        return [NestedLevel(self, *level) for level in found]

    def _columns(self, codes: np.ndarray) -> dict[str, np.ndarray]:
        return super()._columns(codes) | {"evidence": self._own_evidence[codes]}

    def _findings(self) -> dict[str, Any]:
        placed, best_split = (self._roles == COMMUNITY)[self.codes], None
        if (split := self._found.best_split) is not None:
            count = self.hierarchy.leaves.n_communities
            best_split = {"n_communities": count, "evidence": split.evidence}
        return {
            "has_structure": self.has_structure,
            "evidence": self.evidence,
            "p_value": self.p_value,
            "log10_p": self.log10_p,
            "null": self.null,
            "background": self.background,
            "n_background": int(np.count_nonzero(self.in_background)),
            "n_set_apart": self._found.n_set_apart,
            "unsure_share": float(
                np.count_nonzero(self.confidence < SURE_FROM) / max(self.nodes.size, 1)
            ),
            "best_split": best_split,
            "levels": [
                {"n_communities": it.n_communities, "evidence": it.evidence} for it in self.levels
            ],
            "communities_by_level": [
                int(np.count_nonzero(np.bincount(it.codes[placed]))) for it in self.levels
            ],
        } | ({"layers": layers} if (layers := self._assessment.layers) else {})
