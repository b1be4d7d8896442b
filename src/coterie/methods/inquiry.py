"""The steps that `detect` and `update` share, from a graph to a `Detection`."""

import math
from typing import Any, NamedTuple

import numpy as np

from coterie.controls.limits import Limits
from coterie.controls.reshape import Reshaper
from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.graph.labels import align, as_labelling, locate
from coterie.kernels.evidence import BACKGROUND
from coterie.multilevel.clusters import FREE
from coterie.multilevel.level import identity, renumber
from coterie.optimize.contest import Contest, Outcome
from coterie.optimize.ground import Ground
from coterie.optimize.models import Model
from coterie.optimize.subject import Subject, ranked_level
from coterie.results.detection import Detection, Finding
from coterie.results.identities import NEW, inherit_ids
from coterie.runtime.context import Context


class Start(NamedTuple):
    """Earlier labels, laid over a graph's nodes."""

    codes: np.ndarray  # a position in `communities`, or NEW
    communities: np.ndarray
    background: int | None  # such a position
    changed: np.ndarray | None = None  # the nodes to revisit; by default, all

    @classmethod
    def of(cls, labels: Any, nodes: np.ndarray) -> "Start":
        labelling = as_labelling(labels)
        if labelling.nodes is None:
            labelling = align(labelling, nodes)
        assert labelling.nodes is not None
        codes = labelling.codes
        if not np.array_equal(labelling.nodes, nodes):
            codes = np.append(codes, NEW)[locate(nodes, labelling.nodes)]
        background = getattr(labels, "background", None)
        if background is not None:
            background = int(np.searchsorted(labelling.communities, background))
        return cls(codes, labelling.communities, background)

    def groups(self, searched: np.ndarray) -> np.ndarray:
        """Labels for a search: 0 for the background, and each new node alone."""
        codes = self.codes[searched].astype(np.int32)
        groups = np.where(codes == NEW, self.communities.size + identity(codes.size), codes) + 1
        if self.background is not None:
            groups[codes == self.background] = BACKGROUND
        renumber(groups, self.communities.size + codes.size + 1, fixed=1)
        return groups


class Inquiry:
    """Search, then conform to the limits, then take the result."""

    def __init__(self, graph: Graph, null: str, limits: Limits, context: Context) -> None:
        self._graph, self._asked_null, self._limits, self._context = graph, null, limits, context
        self._subject = Subject(graph, context.pool)
        self._counts = limits.counts(self._subject.component) if limits.bind else None
        self._null = "degree" if null == "degree" else "uniform"
        self._finding: Finding | None = None
        self._groups = self._subject.component

    @property
    def evidence(self) -> float:
        return self._finding.evidence if self._finding else -math.inf

    def search(self, start: Start | None = None, margin: float = 0.0) -> None:
        """Search from ``start`` or afresh. A later search must win by ``margin`` to count."""
        if start is not None and start.codes.size and (start.codes == NEW).all():
            raise CoterieError(
                "the earlier labels name none of this graph's nodes: are the names of one type?"
            )
        subject = self._subject
        finding, null = self._contest(start)
        if finding and subject.drop_minor_components(finding.groups):
            finding, null = self._contest(start)
        if self._finding is None or (finding and finding.evidence > self.evidence + margin):
            self._finding, self._null = finding, null
            self._groups = finding.groups if finding and finding.evidence > 0 else subject.component

    def conform(self) -> None:
        """Bend the partition to the limits, unless it meets them, and score it again."""
        if self._counts is None:
            return
        if not self._graph.indices.size:
            anchors = self._limits.anchors
            self._groups = np.where(anchors == FREE, self._groups, anchors.size + anchors)
            return
        sizes = np.bincount(self._groups)
        if self._limits.are_met(sizes[sizes > 0]) and not self._limits.ids.size:
            return
        graph, subject, base = self._graph, self._subject, self._subject.base
        if base.n_nodes < graph.n_nodes:
            base = ranked_level(graph)
        ground = Ground(base, Model.of(base, self._null), self._context)
        labels = self._groups.astype(np.int32)
        renumber(labels, sizes.size)
        self._groups = Reshaper(ground, self._limits, self._counts).run(labels, self.evidence > 0)
        labels = self._groups[subject.searched] + 1
        subject.discount_busy_nodes(labels)
        outcome = Contest(subject.base, self._asked_null, self._context).judge(labels)
        self._finding = Finding(*outcome, subject.searched, self._groups, None)
        self._null = outcome.summit.grouping.model.null

    def result(self, seed: int, old_ids: np.ndarray | None = None, next_id: int = 0) -> Detection:
        """With each node's former id in ``old_ids``, communities keep their ids."""
        limits, groups, ids = self._limits, self._groups, None
        if limits.ids.size:
            fixed = limits.anchors != FREE
            old_ids = np.where(fixed, limits.ids[limits.anchors], NEW)
            next_id = int(limits.ids[-1]) + 1
        if old_ids is not None:
            ids = inherit_ids(old_ids, groups, next_id)
        options = {"null": self._asked_null, **limits.options()}
        return Detection(
            self._graph, groups, self._finding, self._null, options, seed, ids, next_id
        )

    def _contest(self, start: Start | None) -> tuple[Finding | None, str]:
        """The best split, if there is any, and the null that it was measured against."""
        subject = self._subject
        if subject.base.n_nodes <= 2:
            return None, self._null
        if start is None:
            contest = Contest(subject.base, self._asked_null, self._context)
            outcome = contest.run()
            if subject.discount_busy_nodes(labels := self._found(outcome)):
                settled = contest.is_settled()
                contest = Contest(subject.base, self._asked_null, self._context)
                outcome = contest.resume(labels) if settled else contest.run()
        else:
            labels = start.groups(subject.searched)
            changed = None if start.changed is None else start.changed[subject.searched]
            subject.discount_busy_nodes(labels)
            while True:
                contest = Contest(subject.base, self._asked_null, self._context)
                outcome = contest.resume(labels, changed)
                if not subject.discount_busy_nodes(self._found(outcome)):
                    break
        return outcome and _tidy(outcome, subject.searched, subject.component), contest.null

    def _found(self, outcome: Outcome | None) -> np.ndarray:
        """The labels of a search, or all in the background if it has no evidence."""
        if outcome and outcome.evidence > 0:
            return outcome.summit.grouping.labels
        return np.zeros(self._subject.base.n_nodes, np.int32)


def _tidy(outcome: Outcome, searched: np.ndarray, component: np.ndarray) -> Finding:
    """Put the small components back, and stand apart those that lie wholly in the background."""
    grouping = outcome.summit.grouping
    groups = component + grouping.n_labels
    groups[searched] = grouping.labels
    loose = np.flatnonzero(groups == BACKGROUND)
    if not loose.size:
        return Finding(*outcome, searched, groups, None)
    loose_nodes = np.bincount(component[loose], minlength=component.max() + 1)
    apart = loose_nodes == np.bincount(component)
    if not loose_nodes[~apart].any():
        apart[loose_nodes.argmax()] = False
    groups = np.where(apart[component], component + grouping.n_labels, groups)
    return Finding(*outcome, searched, groups, int(np.argmax(groups == BACKGROUND)))
