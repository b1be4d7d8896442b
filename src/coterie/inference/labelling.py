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
_CLEAR_LEAD = 0.4


def likeliest_labels(sampler: Sampler, earlier: np.ndarray | None) -> np.ndarray:
    """Each node's likeliest group, unless the heir of its earlier one is nearly as likely."""
    likeliest = sampler.likeliest()
    if earlier is None:
        return likeliest
    kept = heirs(earlier, likeliest, int(earlier.max()) + 1)[earlier]
    leads = sampler.confidence(likeliest) - sampler.confidence(kept) > _CLEAR_LEAD
    return np.where(leads, likeliest, kept).astype(np.int32)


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
