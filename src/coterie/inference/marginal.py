"""Summing over partitions, where no single one has clear evidence. See docs/evidence.md."""

import math
from collections.abc import Iterator

import numpy as np

from coterie.graph.crosstab import heirs
from coterie.inference.sampler import Sampler
from coterie.kernels.statistics import BACKGROUND, SIZE
from coterie.models.selection import Fit
from coterie.multilevel.fragments import join_neighbours
from coterie.multilevel.level import aggregate, connected_pieces
from coterie.optimize import starts
from coterie.optimize.dendrogram import FINE
from coterie.optimize.nonbacktracking import sign_labels
from coterie.optimize.search import Search
from coterie.optimize.state import BlockState

# The sweeps that faint groups need on a graph of this many nodes and edges. A smaller one mixes
# sooner, and a larger one gets fewer, so that the time grows more slowly than the edges.
_SWEEPS, _NODES, _EDGES = 500, 5_000, 50_000
# With less doubt than this, the sweeps fall in proportion.
_FULL_DOUBT = 0.3
# A lead in probability that the noise of a few dozen sweeps does not give.
_CLEARLY = 0.2
# Moving unsure nodes keeps this share of the evidence. If not, the chain has left the partition.
_KEPT = 0.97


def sum_over_partitions(search: Search, earlier: np.ndarray | None) -> np.ndarray | None:
    """Replace the search's best by each node's likeliest group, if the sum has more evidence.

    Returns the nodes' confidence if it did. ``earlier`` labels are the first start, and are kept
    where they are about as likely.
    """
    if not search.doubt or (sampler := _best_chain(search, earlier)) is None:
        return None
    step = _step(search)
    sampler.burn_in(5 * step)
    sampler.record(3 * step)  # Surplus groups empty once shares are no longer evened.
    sampler.record(4 * step)
    labels = _likeliest(
        sampler, sampler.likeliest(), earlier, 0.0 if earlier is None else 2 * _CLEARLY
    )
    search.offer(fit := search.judge(_connected(search, labels)))
    # Only this last estimate counts, so choosing among the others cannot inflate it.
    evidence = _estimate(search, sampler, 4 * step)
    if evidence > max(search.best.evidence, 0) and fit.evidence > -math.inf:
        search.best = fit._replace(evidence=evidence)
    return _confidence(sampler, fit, labels) if search.best.labels is fit.labels else None


def sum_around(search: Search) -> float:
    """The evidence of the best partition, or of the sum around it if that has more."""
    if not search.doubt:
        return search.best.evidence
    sampler, step = Sampler(search.best.model, search.best.labels, search.context), _step(search)
    sampler.record(step)
    sampler.record(4 * step)
    return max(search.best.evidence, _estimate(search, sampler, 4 * step))


def settle_unsure(search: Search, earlier: np.ndarray | None) -> np.ndarray | None:
    """Move each node of the best partition to its likeliest group, and return the confidence.

    The best single partition places an unsure node by its neighbours' labels, as if those were
    sure. A node keeps its group, or its ``earlier`` one, unless another is clearly likelier.
    """
    best = search.best
    sampler = Sampler(best.model, best.labels, search.context)
    sampler.record_unsure()
    labels = _likeliest(sampler, best.labels, earlier, _CLEARLY)
    if not np.array_equal(labels, best.labels):
        fit = search.judge(_connected(search, labels))
        if fit.evidence < max(_KEPT * best.evidence - 1, 1e-9):
            return None
        search.best = fit
    return _confidence(sampler, search.best, labels)


def _step(search: Search) -> int:
    """A twentieth of the sweeps that a chain gets. On a tiny graph eight cost next to nothing."""
    base = search.selection.base
    size = min(base.n_nodes / _NODES, 1) * min(2 * _EDGES / base.indices.size, 1)
    step = math.ceil(_SWEEPS * _effort(search) * math.sqrt(size) / 20)
    return max(step, min(_EDGES // 5 // base.indices.size, 8))


def _effort(search: Search) -> float:
    return min(search.doubt / _FULL_DOUBT, 1)


def _best_chain(search: Search, earlier: np.ndarray | None) -> Sampler | None:
    """Race a chain from each start. One that is still gaining is credited with what it may gain."""
    most, winner, step = 0.0, None, _step(search)
    for labels in _starts(search, earlier):
        forming = labels is not search.best.labels
        sampler, estimates = Sampler(search.best.model, labels, search.context, forming), []
        for steps in (1, 4):
            sampler.burn_in(steps * step)
            sampler.record(step)
            estimates.append(_estimate(search, sampler, step))
        early, late = estimates
        if labels is earlier and late > max(search.best.evidence, 0):
            return sampler
        if early > -math.inf and (projected := late + 2 * max(late - early, 0)) > most:
            most, winner = projected, sampler
    return winner


def _likeliest(
    sampler: Sampler, labels: np.ndarray, earlier: np.ndarray | None, lead: float
) -> np.ndarray:
    """Each node's likeliest group, if that leads its label, or the heir of its earlier one."""
    if earlier is not None:
        labels = heirs(earlier, labels, int(earlier.max()) + 1)[earlier]
    likeliest = sampler.likeliest()
    leads = sampler.confidence(likeliest) - sampler.confidence(labels) > lead
    return np.where(leads, likeliest, labels).astype(np.int32)


def _confidence(sampler: Sampler, fit: Fit, labels: np.ndarray) -> np.ndarray:
    """Of a partition that was made from the sampler's ``labels``."""
    return sampler.confidence(heirs(fit.labels, labels, len(fit.groups))[fit.labels])


def _starts(search: Search, earlier: np.ndarray | None) -> Iterator[np.ndarray]:
    """The best partition; a few large groups; many small ones. Noise gets none of them."""
    has_evidence = search.best.evidence > 0
    if earlier is not None and earlier.max() > 1:
        yield earlier
    if has_evidence:
        yield search.best.labels
    if _effort(search) < 0.5:  # Chains from afar could not catch up.
        return
    if (signs := sign_labels(search.selection.base, search.context)) is not None:
        yield signs + 1
    if has_evidence or signs is not None:
        yield starts.from_modularity(search.optimizer(search.best.model), FINE).labels


def _estimate(search: Search, sampler: Sampler, sweeps: int) -> float:
    """The evidence of the sum over the partitions around the chain, but for the best one."""
    weight = sampler.anneal(sweeps)
    groups = sampler.groups()
    drawn = search.selection.fit(sampler.chain.labels, groups, search.context.pool, pooling=False)
    if math.isclose(drawn.evidence, search.best.evidence):  # That partition is counted already.
        return drawn.evidence
    # A partition has up to k! labellings, and any of its groups may be no community.
    k = len(groups) - 1 - np.count_nonzero(groups[1:, SIZE] == 0)
    return float(drawn.evidence + weight - math.lgamma(k + 1) - k * math.log(2))


def _connected(search: Search, labels: np.ndarray) -> BlockState:
    """Keep each group's largest piece. The rest go to the background, or else to a neighbour."""
    base, pool, n_labels = search.selection.base, search.context.pool, int(labels.max()) + 1
    pieces, count = connected_pieces(base.indptr, base.indices, labels, n_labels, pool)
    largest, settled = heirs(labels, pieces, n_labels), np.zeros(count, np.bool_)
    settled[largest[largest >= 0]] = True
    if largest[BACKGROUND] >= 0:
        labels = labels * settled[pieces]
    else:
        labels = join_neighbours(aggregate(base, pieces, count, pool), settled)[pieces] + 1
    return BlockState.of_labels(search.best.model, labels, pool)
