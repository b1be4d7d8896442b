"""Giving the stray fragments of groups to their neighbours."""

import numpy as np

from coterie.graph.crosstab import best_by_owner
from coterie.kernels.statistics import VOLUME
from coterie.multilevel.level import Level, connected_pieces


def join_neighbours(top: Level, settled: np.ndarray) -> np.ndarray:
    """Give each unsettled piece to its best settled neighbour, working outwards."""
    labels, x = np.arange(top.n_nodes), top.stats[:, VOLUME]
    sources, targets, weights = labels.repeat(np.diff(top.indptr)), top.indices, top.channels[0]
    while True:
        open_ = ~settled[sources]
        sources, targets, weights = sources[open_], targets[open_], weights[open_]
        reach = settled[targets]
        if not reach.any():
            # What is left are whole components without a settled piece.
            pooled = np.where(settled, labels, x.size).astype(np.int32)
            return connected_pieces(top.indptr, top.indices, pooled, x.size + 1)[0]
        source, target = sources[reach], labels[targets[reach]]
        gains = weights[reach] - x[source] * x[target] / x.sum()
        labels[source] = best_by_owner(source, target, gains, x.size)[source]
        settled[source] = True
