"""The steps that `detect` and `update` share, from a graph to what a `Detection` holds."""

from typing import Any, NamedTuple

import numpy as np

from coterie.controls.conform import Conformer
from coterie.controls.limits import Limits
from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.graph.labels import align, as_labelling, locate
from coterie.inference.estimate import estimate
from coterie.inference.judging import background_of, judge
from coterie.inference.marginal import sum_around
from coterie.kernels.statistics import BACKGROUND
from coterie.models.network import Network
from coterie.models.selection import Fit
from coterie.multilevel.blocks import subgraph
from coterie.multilevel.clusters import FREE
from coterie.multilevel.level import components, identity, renumber
from coterie.results.clouds import CloudDetection
from coterie.results.detection import Detection, Finding
from coterie.results.identities import NEW, inherit_ids
from coterie.runtime.context import Context


class Start(NamedTuple):
    """Earlier labels, laid over a graph's nodes."""

    codes: np.ndarray  # a position in `communities`, or NEW
    communities: np.ndarray
    in_background: np.ndarray
    changed: np.ndarray | None = None  # the nodes to revisit; by default, all

    @classmethod
    def of(cls, labels: Any, graph: Graph) -> "Start":
        labelling = as_labelling(labels, graph)
        loose = background_of(labels, labelling)
        if labelling.nodes is None:
            labelling = align(labelling, graph)
        assert labelling.nodes is not None
        codes = labelling.codes
        if not np.array_equal(labelling.nodes, graph.nodes):
            codes = np.append(codes, NEW)[locate(graph.nodes, labelling.nodes)]
        return cls(codes, labelling.communities, np.append(loose, False)[codes])

    def labels(self, searched: np.ndarray) -> np.ndarray:
        """Labels for a search: 0 for the background, and each new node alone."""
        codes = self.codes[searched].astype(np.int32)
        labels = np.where(codes == NEW, self.communities.size + identity(codes.size), codes) + 1
        labels[self.in_background[searched]] = BACKGROUND
        renumber(labels, self.communities.size + codes.size + 1, fixed=1)
        return labels


def find(network: Network, context: Context, start: Start | None = None) -> Finding:
    """The communities with the most evidence, from ``start`` or afresh."""
    if start is not None and start.codes.size and (start.codes == NEW).all():
        raise CoterieError(
            "the earlier labels name none of this graph's nodes: are the names of one type?"
        )
    if not network.can_split:
        return Finding(network.component, "degree" if network.null == "degree" else "uniform")
    labels = active = None
    if start is not None:
        labels = start.labels(network.searched)
        active = None if start.changed is None else start.changed[network.searched]
    search, marginals = estimate(network, context, labels, active)
    if search.best.evidence <= 0:
        modular = search.modular
        split = (
            _finding(network, modular, context) if modular and modular.evidence > -np.inf else None
        )
        return Finding(network.component, search.selection.models[0].null, best_split=split)
    found = _finding(network, search.best, context)
    if marginals is None:
        return found
    confidence = np.ones(network.searched.size)
    confidence[network.searched] = marginals
    return found._replace(confidence=confidence, is_summed=True)


def bend(found: Finding, network: Network, conformer: Conformer, context: Context) -> Finding:
    """The finding within the limits, scored again if they changed it."""
    groups = conformer.run(found.groups, found.null, found.evidence > 0, context)
    if groups is not found.groups:
        found = _judged(found, groups, network, context)
    return found._replace(n_set_apart=conformer.n_set_apart)


def _judged(found: Finding, groups: np.ndarray, network: Network, context: Context) -> Finding:
    """Groups that were made from a finding's. Those that are mostly its background stay so."""
    loose = np.zeros(groups.size, np.bool_)
    if found.in_background is not None:
        loose = (2 * np.bincount(groups, found.in_background) > np.bincount(groups))[groups]
    fit = judge(network, np.where(loose, BACKGROUND, groups + 1)[network.searched], context)
    if fit is None:
        return Finding(groups, found.null)
    if found.evidence <= 0:
        return Finding(groups, fit.model.null, fit.evidence)
    evidence, marked = sum_around(fit, network, context), loose if loose.any() else None
    judged = Finding(groups, fit.model.null, evidence, marked, unconstrained=found.groups)
    return judged._replace(is_summed=evidence > fit.evidence)


def detection(
    graph: Graph,
    found: Finding,
    options: dict[str, Any],
    limits: Limits,
    seed: int,
    old_ids: np.ndarray | None = None,
    next_id: int = 0,
) -> Detection:
    """With each node's former id in ``old_ids``, communities keep their ids."""
    if limits.ids.size:
        old_ids = np.where(limits.anchors != FREE, limits.ids[limits.anchors], NEW)
        next_id = int(limits.ids[-1]) + 1
    ids = None if old_ids is None else inherit_ids(old_ids, found.groups, next_id)
    kind = Detection if found.nesting is None else CloudDetection
    return kind(graph, found, options | limits.options(), seed, ids, next_id)


def _finding(network: Network, fit: Fit, context: Context) -> Finding:
    """Put the small trees back, and part the background into its connected pieces."""
    graph, count = network.graph, len(fit.groups)
    groups = network.component + np.int32(count)
    groups[network.searched] = fit.labels
    loose = groups == BACKGROUND
    if not loose.any():
        return Finding(groups, fit.model.null, fit.evidence)
    indptr, indices, _ = subgraph(graph.indptr, graph.indices, None, loose, context.pool)
    groups[loose] = groups.max() + 1 + components(indptr, indices, context.pool)[0]
    return Finding(groups, fit.model.null, fit.evidence, loose)
