"""Leiden's refinement with its random choice of piece, on the form of moves.py."""

import math

import numpy as np

from coterie.kernels.jit import kernel
from coterie.kernels.links import gather_links, sum_up
from coterie.kernels.random import uniform


@kernel
def merge_at_random(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    resolution: float,
    theta: float,
    order: np.ndarray,
    state: np.ndarray,
    pieces: np.ndarray,
    alone: np.ndarray,
    links: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Let each node that is still alone join a piece that gains, with odds ``exp(gain / theta)``.

    Each node starts as the piece of its own number, and ``totals`` as its x.
    """
    for node in order:
        if not alone[node]:
            continue
        listed = gather_links(indptr, indices, weights, pieces, node, node, links, 1, seen, 0)
        sum_up(weights, links, 1, seen, listed)
        best, best_draw = node, -math.inf
        for slot in range(listed):
            piece = seen[slot]
            gain = links[piece] - resolution * totals[node] * totals[piece]
            links[piece] = 0
            if gain > 0:
                # The largest gain after Gumbel noise is a draw with those odds.
                draw = gain - theta * math.log(-math.log(uniform(state)))
                if draw > best_draw:
                    best, best_draw = piece, draw
        if best != node:
            pieces[node], alone[best] = best, False
            totals[best] += totals[node]
