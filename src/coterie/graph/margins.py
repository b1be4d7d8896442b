"""The degrees that modularity's null model keeps, on a graph of any kind."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coterie.graph.graph import Graph


class Margins(NamedTuple):
    """Ties that the null model shuffles among themselves.

    It expects ``sent[i] * received[j] / total`` from i to j. An edge without a direction is half an
    arc each way; on a two-mode graph it is an arc from the first side to the second.
    """

    sign: int
    total: float
    sent: np.ndarray
    received: np.ndarray


def margins(graph: Graph) -> Iterator[Margins]:
    """One set for each layer and sign; two if arcs run both ways between two sides."""
    if not graph.relations:
        if graph.strengths.any():
            yield _without_directions(1, graph.strengths, graph.sides)
        return
    ties, n = graph.to_edges(), graph.n_nodes
    weights = np.ones(len(ties.source)) if ties.weights is None else ties.weights
    # Ties come in runs of one layer and sign.
    breaks = np.diff(weights < 0) | (False if ties.layer is None else np.diff(ties.layer) != 0)
    runs = (np.split(values, np.flatnonzero(breaks) + 1) for values in (*ties[1:3], abs(weights)))
    for relation, source, target, sizes in zip(graph.relations, *runs, strict=True):
        sent, received = np.bincount(source, sizes, n), np.bincount(target, sizes, n)
        if not graph.is_directed:
            yield _without_directions(relation.sign, sent + received, graph.sides)
        elif graph.sides is None:
            yield Margins(relation.sign, sent.sum(), sent, received)
        else:
            for side in ~graph.sides, graph.sides:
                if total := sent[side].sum():
                    yield Margins(relation.sign, total, sent * side, received * ~side)


def _without_directions(sign: int, strengths: np.ndarray, sides: np.ndarray | None) -> Margins:
    share = 0.5 if sides is None else sides
    return Margins(sign, strengths.sum() / 2, strengths * (1 - share), strengths * share)
