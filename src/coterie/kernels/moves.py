"""Local moves on the form ``sum(A_ij - resolution * x_i * x_j)`` over pairs in one group.

Where x has several columns, each has a resolution of its own, of either sign, and their terms add
up. Only then may links be negative. Label ``spare + i`` is kept for node i to stand alone in.
"""

from typing import Any, NamedTuple

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.links import gather_links, sum_up
from coterie.kernels.machine import NODES_IN_CACHE, either, prefetch, row_of

LINKS, TOTALS = 0, 1

# A gain must beat rounding, relative to the links at stake, or ties would trade places for ever.
_TOLERANCE = 1e-9
_AHEAD = 24
_LONG_ROW = 64


class Links(NamedTuple):
    """Symmetric CSR rows. Empty ``weights`` are all ones."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray


class Rules(NamedTuple):
    """What a move costs, and which moves are allowed."""

    x: np.ndarray  # flat, or a row for each node
    # One for each column of x. With a flat x it is a tuple, whose length the compiler knows.
    resolutions: Any
    spare: int
    loners_only: bool  # a node may only leave a group of one, as in Leiden's refinement


class Groups(NamedTuple):
    """A partition under way."""

    labels: np.ndarray
    # A row for each label: an accumulator of links, then the group's sums of x. They lie side by
    # side so that one cache miss brings both.
    table: np.ndarray
    counts: np.ndarray  # the size of each group


class Agenda(NamedTuple):
    """The nodes to visit."""

    nodes: np.ndarray
    active: np.ndarray  # only these are visited, and a visit clears the flag
    marks: np.ndarray  # set for the neighbours of a node that moves, unless it is empty
    seen: np.ndarray  # scratch, longer than any row


class Proposals(NamedTuple):
    """Moves that are written down and not made. If the arrays are empty, moves are made."""

    moves: np.ndarray  # rows of a node and its new label
    margins: np.ndarray  # the links that each node would gain
    undo: np.ndarray  # scratch: rows of the old label, and the two groups' old sums of x


@helper
def at(x: Any, label: int, column: int) -> np.uint64:
    """A place in the table, given any node's x."""
    # Unsigned indices spare Numba's test for negative ones, in the hottest loops of all.
    return np.uint64((1 + len(x)) * np.int64(label) + column)


@helper
def cost(resolutions: Any, x: Any, table: np.ndarray, label: int) -> float:
    """What a node with this x pays to join a group."""
    total = resolutions[0] * x[0] * table[at(x, label, TOTALS)]
    for column in range(1, len(x)):
        total += resolutions[column] * x[column] * table[at(x, label, TOTALS + column)]
    return total


@helper
def transfer(x: Any, table: np.ndarray, own: int, target: int) -> None:
    """Move a node's x from one group's sums to another's."""
    for column in range(len(x)):
        table[at(x, own, TOTALS + column)] -= x[column]
        table[at(x, target, TOTALS + column)] += x[column]


@helper
def _relabel(groups: Groups, node: int, target: int) -> None:
    groups.counts[np.uint32(groups.labels[node])] -= 1
    groups.counts[np.uint32(target)] += 1
    groups.labels[node] = target


@helper
def _fetch_ahead(links: Links, groups: Groups, x: Any, node: int) -> None:
    """Rows are read in order, so the entries to come are known: ask for labels, then the table."""
    indptr, indices, _ = links
    for entry in range(indptr[node], min(indptr[node + 1], indices.size - 2 * _AHEAD)):
        prefetch(groups.labels, np.int64(indices[np.uint64(entry + 2 * _AHEAD)]))
        coming = groups.labels[np.uint32(indices[np.uint64(entry + _AHEAD)])]
        prefetch(groups.table, np.int64(at(x, coming, LINKS)))


@helper
def _gain_to_beat(resolutions: Any, x: Any, table: np.ndarray, own: int) -> float:
    """What a node has from its own group, and a margin for rounding."""
    stay = table[at(x, own, LINKS)]
    at_stake = abs(stay)
    for column in range(len(x)):
        price, total = resolutions[column] * x[column], table[at(x, own, TOTALS + column)]
        stay -= price * (total - x[column])
        at_stake += abs(price * total)
    return stay + _TOLERANCE * at_stake


@helper
def _take_back(rules: Rules, groups: Groups, proposals: Proposals, count: int) -> None:
    """Undo the proposed moves. The old sums are copied back, as subtracting would round them."""
    moves, _, undo = proposals
    for move in range(count - 1, -1, -1):
        node, own = np.uint32(moves[move, 0]), np.int32(undo[move, 0])
        x = row_of(rules.x, node)
        for column in range(len(x)):
            groups.table[at(x, own, TOTALS + column)] = undo[move, 1 + 2 * column]
            groups.table[at(x, moves[move, 1], TOTALS + column)] = undo[move, 2 + 2 * column]
        _relabel(groups, node, own)


@kernel
def visit_nodes(
    links: Links, rules: Rules, groups: Groups, agenda: Agenda, proposals: Proposals
) -> int:
    """Move each active node to its best group, or propose to, and count the moves."""
    indptr, indices, weights = links
    labels, table, counts = groups
    nodes, active, marks, seen = agenda
    moves, margins, undo = proposals
    resolutions, spare, is_plain = rules.resolutions, rules.spare, rules.x.ndim == 1
    moved, far = 0, labels.size > NODES_IN_CACHE and moves.size > 0
    for position in range(nodes.size):
        node = np.uint32(nodes[position])
        own = labels[node]
        if not active[node] or (rules.loners_only and counts[own] > 1):
            continue
        active[node] = False
        x = row_of(rules.x, node)
        row = indices[indptr[node] : indptr[node + 1]]
        row_weights = weights[indptr[node] : indptr[node + 1]]
        if far:
            _fetch_ahead(links, groups, x, node)
        listed, step = row.size, 1 + len(x)
        if is_plain and row.size <= _LONG_ROW:
            # A group that is listed again has no links left, and loses: cheaper than a test.
            for slot in range(row.size):
                seen[slot] = group = labels[np.uint32(row[slot])]
                table[at(x, group, LINKS)] += row_weights[slot] if weights.size else 1.0
        else:
            listed = gather_links(indptr, indices, weights, labels, node, own, table, step, seen, 0)
            sum_up(weights, table, step, seen, listed)

        own_links = table[at(x, own, LINKS)]
        best, best_gain = own, _gain_to_beat(resolutions, x, table, own)
        if best_gain < 0 and counts[spare + node] == 0:
            best, best_gain = np.int32(spare + node), 0.0
        for slot in range(listed):
            group = seen[slot]
            gain = table[at(x, group, LINKS)] - cost(resolutions, x, table, group)
            table[at(x, group, LINKS)] = 0
            # The own group's cost counts the node itself, which in the plain form rules it out.
            if is_plain or group != own:
                best = either(gain > best_gain, group, best)
                best_gain = max(gain, best_gain)
        if best == own:
            continue

        if moves.size:
            moves[moved, 0], moves[moved, 1], undo[moved, 0] = node, best, own
            margins[moved] = best_gain + cost(resolutions, x, table, best) - own_links
            for column in range(len(x)):
                undo[moved, 1 + 2 * column] = table[at(x, own, TOTALS + column)]
                undo[moved, 2 + 2 * column] = table[at(x, best, TOTALS + column)]
        moved += 1
        transfer(x, table, own, best)
        _relabel(groups, node, best)
        for slot in range(row.size if marks.size else 0):
            neighbour = np.uint32(row[slot])
            is_enemy = not is_plain and weights.size > 0 and row_weights[slot] < 0
            marks[neighbour] |= (labels[neighbour] != best) | is_enemy
    _take_back(rules, groups, proposals, moved if moves.size else 0)
    return moved


@kernel
def apply_proposals(
    rules: Rules, groups: Groups, marks: np.ndarray, moves: np.ndarray, margins: np.ndarray
) -> None:
    """Make the proposed moves in order. One that an earlier move has spoilt is marked instead."""
    labels, table, counts = groups
    for move in range(margins.size):
        node, best = np.uint32(moves[move, 0]), moves[move, 1]
        x, own = row_of(rules.x, node), labels[node]
        if move + 8 < margins.size:
            for coming in moves[move + 8, 1], labels[np.uint32(moves[move + 8, 0])]:
                prefetch(table, np.int64(at(x, coming, LINKS)))
                prefetch(counts, np.int64(coming))
        extra_cost = 0.0
        for column in range(len(x)):
            growth = table[at(x, best, TOTALS + column)] - table[at(x, own, TOTALS + column)]
            extra_cost += rules.resolutions[column] * x[column] * (growth + x[column])
        if (
            margins[move] > extra_cost
            and (counts[best] > 0 or best == rules.spare + node)
            and not (rules.loners_only and counts[own] > 1)
        ):
            transfer(x, table, own, best)
            _relabel(groups, node, best)
        elif marks.size:
            marks[node] = True


@kernel
def fill_table(rules: Rules, groups: Groups) -> None:
    """Add every node to its group's sums and count, which start at zero."""
    for node in range(groups.labels.size):
        x, label = row_of(rules.x, node), groups.labels[node]
        for column in range(len(x)):
            groups.table[at(x, label, TOTALS + column)] += x[column]
        groups.counts[np.uint32(label)] += 1
