"""Modularity as the quadratic form of the search, for every kind of graph."""

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.margins import margins
from coterie.graph.ties import signed_weights
from coterie.multilevel.leiden import Resolution, form_level
from coterie.multilevel.level import Level


def modularity_level(graph: Graph) -> tuple[Level, Resolution, float]:
    """A graph of any kind for the search, its form's resolution at 1, and its unit of weight."""
    if not (graph.relations or graph.is_two_mode):
        level, unit = form_level(graph.indptr, graph.indices, graph.weights, graph.loops)
        return level, 1 / (level.stats.sum() or 1.0), unit
    level, unit = form_level(graph.indptr, graph.indices, graph.weights)
    weights = level.channels[0]
    if graph.is_signed:
        weights = (signed_weights(graph) / unit).astype(np.float32)
    # The null model's term for a pair, ``sent_i * received_j + received_i * sent_j``, is half the
    # product of their sums less half that of their differences.
    columns, resolutions = [], []
    for sign, total, sent, received in margins(graph):
        for column, factor in (sent + received, sign), (sent - received, -sign):
            if column.any():
                columns.append(column / unit)
                resolutions.append(factor / (2 * total / unit))
    x = np.column_stack(columns or [np.zeros(graph.n_nodes)])
    return Level(graph.indptr, graph.indices, (weights,), x), np.array(resolutions or [0.0]), unit
