"""The two ways to sweep a graph with the moves of moves.py: in turn, and in rounds of chunks."""

import numpy as np

from coterie.kernels.groups import count_up, fill, renumber, shuffle
from coterie.kernels.jit import kernel
from coterie.kernels.machine import peek, swap
from coterie.kernels.moves import apply_proposals, fill_table, visit_nodes

CHUNKS_A_ROUND = 16
PENDING = -1
_SPINS = 200_000


@kernel
def sweep_in_turn(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    x: np.ndarray,
    resolution: float,
    spare: int,
    loners_only: bool,
    labels: np.ndarray,
    integers: np.ndarray,
    floats: np.ndarray,
    active: np.ndarray,
    seed: int,
    sweeps: int,
    settled: float,
) -> int:
    """Sweep in random order, each move seeing all before it. Renumber the labels, and count them.

    Without ``spare`` labels, each node starts alone. ``integers`` is three rows of scratch, each
    longer than the nodes and spare labels together, and ``floats`` has one twice as long.
    """
    n = labels.size
    counts, seen, order = integers[0][: spare + n], integers[1], integers[2][:n]
    table = floats[0][: 2 * (spare + n)]
    if not spare:
        count_up(labels)
    fill(table, 0.0)
    fill(counts, 0.0)
    fill_table(x, labels, table, counts)
    shuffle(seed, order)
    for sweep in range(sweeps):
        if sweep < (1 if spare else 2):
            fill(active[:n], 1.0)
        marks = active[: n if sweep or spare else 0]
        moved = visit_nodes(
            indptr, indices, weights, x, resolution, spare, loners_only, labels, table, counts,
            seen, order, active, marks, integers[:0], x[:0], floats[:0],
        )  # fmt: skip
        if moved <= settled * n:
            break
    fill(counts, 0.0)
    return renumber(labels, counts, np.int64(0))


@kernel
def sweep_in_rounds(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    x: np.ndarray,
    resolution: float,
    spare: int,
    loners_only: bool,
    labels: np.ndarray,
    table: np.ndarray,
    counts: np.ndarray,
    seen: np.ndarray,
    nodes: np.ndarray,
    active: np.ndarray,
    marks: np.ndarray,
    proposals: np.ndarray,
    margins: np.ndarray,
    undo: np.ndarray,
    chunks: np.ndarray,
    moves: np.ndarray,
    taken: np.ndarray,
    applied: int,
) -> int:
    """Take the next chunk that no thread has, once all earlier rounds are applied to this state.

    A chunk is a range of ``nodes``, and of ``proposals``. ``taken[0]`` counts the chunks taken, and
    ``moves`` their proposals, or is PENDING. Returns the chunks applied: all, unless another thread
    has kept this one waiting. It then holds no chunk, so it can leave the core to that thread.
    """
    while applied < moves.size:
        chunk = peek(taken, 0)
        if applied < chunk - chunk % CHUNKS_A_ROUND:
            spins = 0
            while peek(moves, applied) == PENDING:
                spins += 1
                if spins == _SPINS:
                    return applied
            first = chunks[applied, 0]
            apply_proposals(
                x, resolution, spare, loners_only, labels, table, counts,
                marks, proposals[first:], margins[first : first + moves[applied]],
            )  # fmt: skip
            applied += 1
        elif swap(taken, 0, chunk, chunk + 1):
            first, stop = chunks[chunk, 0], chunks[chunk, 1]
            moved = visit_nodes(
                indptr, indices, weights, x, resolution, spare, loners_only, labels, table, counts,
                seen, nodes[first:stop], active, marks, proposals[first:], margins[first:], undo,
            )  # fmt: skip
            swap(moves, chunk, PENDING, moved)
    return applied
