"""Partitions to ascend from."""

import numpy as np

from coterie.graph.crosstab import crosstab
from coterie.graph.sums import inner_and_outer, neighbour_sums, row_sums
from coterie.kernels.statistics import BACKGROUND, EDGES, SIZE, STUB_PAIRS, VOLUME
from coterie.multilevel.blocks import Blocks
from coterie.multilevel.leiden import leiden
from coterie.multilevel.level import Level, group_stats
from coterie.multilevel.moves import Form, move_nodes
from coterie.optimize.dendrogram import FINE, best_cut, grow
from coterie.optimize.optimizer import Optimizer
from coterie.optimize.state import BlockState
from coterie.runtime.sharding import by_entries

# A dense spot is sought at this charge a pair or more, which keeps chance pieces tiny.
_SPOT_DENSITY, _SPOT_SWEEPS = 0.05, 2
# A loose node has under this share of the degree that its group's links lead to.
_LOOSE = 0.45
# A bridge keeps under this share of what its group keeps inside.
_BRIDGE = 0.85
# A sparse group has under this many times the density of the graph.
_SPARSE = 1.25


def from_dendrogram(optimizer: Optimizer) -> BlockState | None:
    """Cut a dendrogram of pieces, then move pieces. None if nothing would merge."""
    base = optimizer.base
    cut = best_cut(optimizer, grow(optimizer, base, optimizer.x(base), FINE, 0.1))
    if cut is None:
        return None
    (pieces, parent), state = cut
    if 20 * pieces.indices.size < base.indices.size:  # They take little memory.
        optimizer.pieces = pieces, parent
    optimizer.improve(state, pieces)
    state.labels = state.compacted().labels.take(parent)
    return state


def from_modularity(optimizer: Optimizer, resolution: float = 1.0) -> BlockState:
    """Leiden's answer, whose moves on the way down mend noisy pieces."""
    base, weights = optimizer.base, _sharpened(optimizer, optimizer.base)
    degrees = row_sums(base.indptr, weights)
    pieces, _ = leiden(base.plain(weights, degrees), resolution / degrees.sum(), optimizer.context)
    return _state(optimizer, pieces + 1)


def from_dense_spots(optimizer: Optimizer) -> BlockState | None:
    """Small dense pieces in a background, which larger pieces would dilute."""
    spots = _dense_spots(optimizer, optimizer.base)
    return spots if spots.n_labels > 1 else None


def with_new_spots(optimizer: Optimizer, state: BlockState, active: np.ndarray) -> BlockState:
    """Make a group of each dense spot among the active nodes that spans groups, if that pays.

    No move or split finds one: its part in each group may be too small to leave.
    """
    pool = optimizer.context.pool
    blocks = Blocks(optimizer.base, active.astype(np.int32), 2, np.array([False, True]))
    if blocks.members.size < 2:
        return state
    spots = _dense_spots(optimizer, blocks.cut_out(blocks.starts, pool))
    spot, _, shared = crosstab(spots.labels, state.labels[blocks.members])
    spanning = np.ones(spots.n_labels, np.bool_)
    spanning[BACKGROUND] = spanning[spot[2 * shared > spots.groups[spot, SIZE]]] = False
    if not spanning.any():
        return state
    labels, taken = state.labels.copy(), spanning[spots.labels]
    labels[blocks.members[taken]] = state.n_labels + spots.labels[taken]
    carved, state = (
        optimizer.polished(s, active.copy()) for s in (_state(optimizer, labels), state)
    )
    return carved if carved.score > state.score else state


def from_core(optimizer: Optimizer) -> BlockState | None:
    """One community in a background: nodes of high degree that link to each other.

    Its links may be too few for any piece of it to show, yet they add to its nodes' degrees.
    """
    base = optimizer.base
    if optimizer.guide.x != SIZE:  # To a model that keeps the degrees, such a core is chance.
        return None
    lead = base.stats[:, VOLUME] - base.indices.size / base.n_nodes
    for _ in range(5):
        votes = np.maximum(lead, 0)
        if not (total := votes.sum()):
            return None
        lead = neighbour_sums(base.indptr, base.indices, votes / total, optimizer.context.pool)
        lead -= lead.sum() / lead.size
    votes = np.maximum(lead, 0)
    # The core's nodes lead by at least half as much as the voters do.
    core = _state(optimizer, (2 * votes.sum() * lead > (votes * lead).sum()).astype(np.int32))
    return core if core.score > 0 else None


def without_loose_nodes(optimizer: Optimizer, labels: np.ndarray, groups: np.ndarray) -> BlockState:
    """Put in the background each node with far fewer links than its group's, and sparse groups.

    The degree model has no cause to keep such a node out of the group that it links to, nor to tell
    the noise around a community from a second one.
    """
    base = optimizer.base
    least = _LOOSE * groups[:, STUB_PAIRS] / np.maximum(groups[:, VOLUME], 1)
    sparse = _SPARSE * base.indices.size / base.n_nodes**2
    least[2 * groups[:, EDGES] <= sparse * np.square(groups[:, SIZE])] = np.inf
    return _state(optimizer, labels * (base.stats[:, VOLUME] >= least.take(labels)))


def without_bridges(optimizer: Optimizer, labels: np.ndarray, groups: np.ndarray) -> BlockState:
    """Put in the background the nodes that keep less of their links inside than their group does.

    Many nodes that two communities share belong in neither, but none would be the first to leave.
    """
    base, pool = optimizer.base, optimizer.context.pool
    inner, outer = inner_and_outer(base.indptr, base.indices, base.channels[0], labels, pool)
    usual = 2 * groups[:, EDGES] / np.maximum(groups[:, VOLUME], 1)
    return _state(optimizer, labels * (inner >= _BRIDGE * usual[labels] * (inner + outer)))


def _dense_spots(optimizer: Optimizer, level: Level) -> BlockState:
    """Of a level's nodes, which are the graph's or some of them."""
    base, weights, n = optimizer.base, _sharpened(optimizer, level), level.n_nodes
    density = row_sums(base.indptr, _sharpened(optimizer, base)).sum() / base.n_nodes**2
    form = Form(weights, np.ones(n), np.clip(FINE * density, _SPOT_DENSITY, (1 + density) / 2))
    pieces, count = move_nodes(optimizer.context, level, form, sweeps=_SPOT_SWEEPS)
    stats = group_stats(level, pieces, count, optimizer.context.pool)
    return BlockState.of_pieces(optimizer.model, stats, pieces).with_background(0)


def _state(optimizer: Optimizer, labels: np.ndarray) -> BlockState:
    return BlockState.of_labels(optimizer.model, labels, optimizer.context.pool)


def _sharpened(optimizer: Optimizer, level: Level) -> np.ndarray:
    """The guide's weights, with the top ranks set well apart from the rest."""
    weights = level.channels[optimizer.guide.channel]
    return (
        by_entries(_fourth_powers, level.indptr, [weights]) if optimizer.guide.channel else weights
    )


def _fourth_powers(first: int, stop: int, indptr: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    return np.maximum(np.square(np.square(ranks)), np.finfo(np.float32).tiny)
