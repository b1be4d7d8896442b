"""Summing over partitions, where no single one has clear evidence. See docs/evidence.md."""

import math
from collections.abc import Iterator

import numpy as np

from coterie.inference.labelling import (
    CLEAR_LEAD,
    confidence_in,
    likeliest_labels,
    without_fragments,
)
from coterie.inference.sampler import Sampler
from coterie.kernels.statistics import SIZE
from coterie.models.selection import STRONG_EVIDENCE
from coterie.optimize import starts
from coterie.optimize.dendrogram import FINE
from coterie.optimize.nonbacktracking import sign_labels
from coterie.optimize.search import Search

# The sweeps that faint groups need on a graph of this many nodes and edges. A smaller one mixes
# sooner, and a larger one gets fewer, so that the time grows more slowly than the edges.
_SWEEPS, _NODES, _EDGES = 500, 5_000, 50_000
# With less doubt than this, the sweeps fall in proportion.
_FULL_DOUBT = 0.3
# Two estimates of one sum can differ by this factor.
_MARGIN = 1.1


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
    labels = likeliest_labels(
        sampler, sampler.likeliest(), earlier, 0.0 if earlier is None else 2 * CLEAR_LEAD
    )
    search.offer(fit := search.judge(without_fragments(search, labels)))
    # Only this last estimate counts, so choosing among the others cannot inflate it.
    evidence = _estimate(search, sampler, 4 * step)
    # A sum that adds little is mostly the best partition, whose labels are then the better ones.
    least = search.best.evidence + STRONG_EVIDENCE if search.best.evidence > 0 else 0.0
    if evidence > least and fit.evidence > -math.inf:
        search.best = fit._replace(evidence=evidence)
    return confidence_in(sampler, fit, labels) if search.best.labels is fit.labels else None


def sum_around(search: Search) -> float:
    """The evidence of the best partition, or of the sum around it if that has more."""
    if not search.doubt:
        return search.best.evidence
    sampler, step = Sampler(search.best.model, search.best.labels, search.context), _step(search)
    sampler.record(step)
    sampler.record(4 * step)
    return max(search.best.evidence, _estimate(search, sampler, 4 * step))


def _step(search: Search) -> int:
    """A twentieth of the sweeps that a chain gets. On a tiny graph eight cost next to nothing."""
    base = search.selection.base
    size = min(base.n_nodes / _NODES, 1) * min(2 * _EDGES / base.indices.size, 1)
    step = math.ceil(_SWEEPS * _effort(search) * math.sqrt(size) / 20)
    return max(step, min(_EDGES // 5 // base.indices.size, 8))


def _effort(search: Search) -> float:
    return min(search.doubt / _FULL_DOUBT, 1)


def _best_chain(search: Search, earlier: np.ndarray | None) -> Sampler | None:
    """Race a chain from each start. One runs on while its gains could still make it the best."""
    most, winner, step = 0.0, None, _step(search)
    for labels in _starts(search, earlier):
        forming = labels is not search.best.labels
        sampler, evidence = Sampler(search.best.model, labels, search.context, forming), -math.inf
        for steps in (1, 4, 4, 4):
            sampler.burn_in(steps * step)
            sampler.record(step)
            before, evidence = evidence, _estimate(search, sampler, step)
            if steps > 1 and not most - 3 * (evidence - before) < evidence < most:
                break
        if evidence > most:
            # Another chain moves many nodes of an update, so it must clearly beat the first.
            most, winner = evidence * (_MARGIN if labels is earlier else 1), sampler
    return winner


def _starts(search: Search, earlier: np.ndarray | None) -> Iterator[np.ndarray]:
    """The best partition; a few large groups; many small ones. Noise gets none of them."""
    has_evidence = search.best.evidence > 0
    if earlier is not None and earlier.max() > 1:
        yield earlier
    if has_evidence:
        yield search.best.labels
    if _effort(search) < 0.25 or not search.has_cycles:  # Chains from afar could not catch up.
        return
    # Later vectors may only show hubs, so the first is tried alone too.
    signs = list(sign_labels(search.selection.base, search.context))
    yield from (labels + 1 for labels in signs[:1] + signs[1:][-1:])
    if has_evidence or signs:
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
