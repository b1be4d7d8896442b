"""From the probabilities that a sampler has recorded to one connected partition."""

import numpy as np

from coterie.graph.crosstab import heirs
from coterie.inference.sampler import Sampler
from coterie.kernels.statistics import BACKGROUND
from coterie.models.selection import Fit
from coterie.multilevel.fragments import join_neighbours
from coterie.multilevel.level import aggregate, connected_pieces
from coterie.optimize.search import Search
from coterie.optimize.state import BlockState

# A lead in probability that the noise of a few dozen sweeps does not give.
CLEAR_LEAD = 0.2
# Moving unsure nodes keeps this share of the evidence. If not, the chain has left the partition.
_KEPT = 0.97


def settle_unsure(search: Search, earlier: np.ndarray | None) -> np.ndarray | None:
    """Move each node of the best partition to its likeliest group, and return the confidence.

    The best single partition places an unsure node by its neighbours' labels, as if those were
    sure. A node keeps its group, or its ``earlier`` one, unless another is clearly likelier.
    """
    best = search.best
    sampler = Sampler(best.model, best.labels, search.context)
    sampler.record_unsure()
    labels = likeliest_labels(sampler, best.labels, earlier, CLEAR_LEAD)
    if not np.array_equal(labels, best.labels):
        fit = search.judge(without_fragments(search, labels))
        if fit.evidence < max(_KEPT * best.evidence - 1, 1e-9):
            return None
        search.best = fit
    return confidence_in(sampler, search.best, labels)


def likeliest_labels(
    sampler: Sampler, labels: np.ndarray, earlier: np.ndarray | None, lead: float
) -> np.ndarray:
    """Each node's likeliest group, if that leads its label, or the heir of its earlier one."""
    if earlier is not None:
        labels = heirs(earlier, labels, int(earlier.max()) + 1)[earlier]
    likeliest = sampler.likeliest()
    leads = sampler.confidence(likeliest) - sampler.confidence(labels) > lead
    return np.where(leads, likeliest, labels).astype(np.int32)


def confidence_in(sampler: Sampler, fit: Fit, labels: np.ndarray) -> np.ndarray:
    """Of a partition that was made from the sampler's ``labels``."""
    return sampler.confidence(heirs(fit.labels, labels, len(fit.groups))[fit.labels])


def without_fragments(search: Search, labels: np.ndarray) -> BlockState:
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
