"""The two ways to sweep a graph with the moves of moves.py: in turn, and in rounds of chunks."""

from typing import NamedTuple

import numpy as np

from coterie.kernels.groups import fill, renumber, shuffle
from coterie.kernels.jit import kernel
from coterie.kernels.machine import peek, swap
from coterie.kernels.moves import (
    Agenda,
    Groups,
    Links,
    Proposals,
    Rules,
    apply_proposals,
    fill_table,
    visit_nodes,
)

CHUNKS_A_ROUND = 64
PENDING = -1
_SPINS = 200_000


class Board(NamedTuple):
    """What the threads of one sweep share."""

    chunks: np.ndarray  # rows of the start and stop of a range of nodes, and of proposals
    counts: np.ndarray  # each chunk's number of proposals, or PENDING
    taken: np.ndarray  # one number: the chunks that threads have taken


@kernel
def sweep_in_turn(
    links: Links,
    rules: Rules,
    groups: Groups,
    agenda: Agenda,
    none: Proposals,
    pace: tuple[int, int, float],
) -> int:
    """Sweep in random order, each move seeing all before it. Renumber the labels, and count them.

    The groups' table and counts start at zero, and the agenda is scratch. Without spare labels,
    each node starts alone. ``pace`` is a seed, the most sweeps, and the share of the nodes that may
    still be moving at the end.
    """
    n = groups.labels.size
    order, active, _, seen = agenda
    seed, sweeps, settled = pace
    fill_table(rules, groups)
    shuffle(seed, order)
    for sweep in range(sweeps):
        if sweep < (1 if rules.spare else 2):
            fill(active[:n], 1.0)
        marks = active[: n if sweep or rules.spare else 0]
        moved = visit_nodes(links, rules, groups, Agenda(order, active, marks, seen), none)
        if moved <= settled * n:
            break
    fill(groups.counts, 0.0)
    return renumber(groups.labels, groups.counts, np.int64(0))


@kernel
def sweep_in_rounds(
    links: Links,
    rules: Rules,
    groups: Groups,
    agenda: Agenda,
    proposals: Proposals,
    board: Board,
    applied: int,
) -> int:
    """Take the next chunk that no thread has, once all earlier rounds are applied to ``groups``.

    Returns the chunks applied: all, unless another thread has kept this one waiting. It then holds
    no chunk, so it can leave the core to that thread.
    """
    nodes, active, marks, seen = agenda
    moves, margins, undo = proposals
    chunks, counts, taken = board
    while applied < counts.size:
        chunk = peek(taken, 0)
        if applied < chunk - chunk % CHUNKS_A_ROUND:
            spins = 0
            while peek(counts, applied) == PENDING:
                spins += 1
                if spins == _SPINS:
                    return applied
            first, stop = chunks[applied, 0], chunks[applied, 0] + counts[applied]
            apply_proposals(rules, groups, marks, moves[first:stop], margins[first:stop])
            applied += 1
        elif swap(taken, 0, chunk, chunk + 1):
            first, stop = chunks[chunk, 0], chunks[chunk, 1]
            part = Agenda(nodes[first:stop], active, marks, seen)
            room = Proposals(moves[first:], margins[first:], undo)
            swap(counts, chunk, PENDING, visit_nodes(links, rules, groups, part, room))
    return applied
