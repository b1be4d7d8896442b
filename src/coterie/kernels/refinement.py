"""Leiden's refinement with its random choice of piece, on the form of moves.py."""

import math

import numpy as np

from coterie.kernels.jit import kernel
from coterie.kernels.links import gather_links, sum_up
from coterie.kernels.machine import row_of
from coterie.kernels.moves import LINKS, Agenda, Groups, Links, Rules, at, cost, transfer
from coterie.kernels.random import uniform


@kernel
def merge_at_random(
    links: Links, rules: Rules, groups: Groups, agenda: Agenda, theta: float, state: np.ndarray
) -> None:
    """Let each node that is still alone join a piece that gains, with odds ``exp(gain / theta)``.

    Each node starts active, as the piece of its own number.
    """
    indptr, indices, weights = links
    pieces, table, _ = groups
    order, alone, _, seen = agenda
    for node in order:
        if not alone[node]:
            continue
        x = row_of(rules.x, node)
        step = 1 + len(x)
        listed = gather_links(
            indptr, indices, weights, pieces, np.uint32(node), node, table, step, seen, 0
        )
        sum_up(weights, table, step, seen, listed)
        best, best_draw = node, -math.inf
        for piece in seen[:listed]:
            gain = table[at(x, piece, LINKS)] - cost(rules.resolutions, x, table, piece)
            table[at(x, piece, LINKS)] = 0
            if gain > 0:
                # The largest gain after Gumbel noise is a draw with those odds.
                draw = gain - theta * math.log(-math.log(uniform(state)))
                if draw > best_draw:
                    best, best_draw = piece, draw
        if best != node:
            pieces[node], alone[best] = best, False
            transfer(x, table, node, best)
