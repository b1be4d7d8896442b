"""The steps of the search for evidence on a `Stack`, each of which spans all its tiers."""

import numpy as np

from coterie.kernels.evidence import BACKGROUND, BY_DEGREE, SIZE, VOLUME, fit_model
from coterie.kernels.groups import (
    count_up,
    fill,
    first_links,
    join_pieces,
    renumber,
    shuffle,
    take_active,
)
from coterie.kernels.jit import helper, kernel
from coterie.kernels.moves import Agenda, Groups, Links, Proposals, Rules
from coterie.kernels.pieces import PIECES_SETTLED, link_scales, next_resolution
from coterie.kernels.regroup import SWEEPS, TRIES, improve_nodes
from coterie.kernels.stack import (
    COUNTS,
    RANK_SUMS,
    VISIBLE,
    Stack,
    channel_size,
    coarsen,
    set_groups,
)
from coterie.kernels.sweeps import sweep_in_turn


@helper
def _move(
    stack: Stack,
    tier: int,
    guide: int,
    resolution: float,
    whole: bool,
    spare: int,
    seed: int,
    sweeps: int,
) -> int:
    """Local moves on a tier's holders: over the ``whole`` graph, or else within each group."""
    n, indptr, indices = stack.sizes[tier], stack.indptr[tier], stack.indices[tier]
    labels, x = stack.labels[tier], stack.floats[0][:n]
    column = VOLUME if stack.model[BY_DEGREE] else SIZE
    for node in range(n):
        x[node] = stack.stats[tier, node, column] * stack.scales[0 if whole else labels[node]]
    weights = stack.channels[tier][guide]
    if whole:
        weights = weights[: channel_size(stack, tier, guide)]
    else:
        visible = stack.channels[tier][VISIBLE]
        for node in range(n):
            own = labels[node]
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                visible[entry] = weights[entry] * (labels[np.uint32(indices[entry])] == own)
        weights = visible
    settled = 0.0 if spare else PIECES_SETTLED
    rules, slots = Rules(x, (resolution,), spare, n < 0), spare + n
    groups = Groups(
        stack.holders[tier][:n], stack.floats[1][: 2 * slots], stack.integers[0][:slots]
    )
    if not spare:
        count_up(groups.labels)
    fill(groups.table, 0.0)
    fill(groups.counts, 0.0)
    agenda = Agenda(stack.integers[2][:n], stack.marks, stack.marks, stack.integers[1])
    none = Proposals(stack.integers[:0], x[:0], stack.floats[:0])
    links = Links(indptr, indices, weights)
    return sweep_in_turn(links, rules, groups, agenda, none, (seed, sweeps, settled))


@kernel
def grow(
    stack: Stack,
    n_labels: int,
    guide: int,
    resolution: float,
    lowest: float,
    sweeps: int,
    seed: int,
) -> int:
    """Grow a tree of pieces within each group, and return its height."""
    link_scales(stack.groups[:n_labels], stack.model, stack.scales)
    tier, n_groups = 0, n_labels - (stack.groups[BACKGROUND, SIZE] == 0)
    while resolution >= lowest and tier + 1 < stack.sizes.size:
        n, seed = stack.sizes[tier], seed + stack.sizes[0]
        count = _move(stack, tier, guide, resolution, n_labels == 1, np.int64(0), seed, sweeps)
        if count <= n_groups:
            break
        resolution = next_resolution(resolution, n, count, tier)
        if count < n:
            coarsen(stack, tier, count)
            for node in range(n):
                stack.labels[tier + 1, stack.holders[tier, node]] = stack.labels[tier, node]
            tier += 1
    return tier


@kernel
def cut(stack: Stack, height: int, guide: int, seed: int) -> None:
    """Label the graph by the tier with the most evidence, mended by moves on the way down."""
    best, most = 1, -np.inf
    for tier in range(1, height + 1):
        evidence = set_groups(stack, tier, np.int64(1))
        if evidence > most:
            best, most = tier, evidence
    count = stack.sizes[best]
    count_up(stack.holders[best])
    for tier in range(best - 1, -1, -1):
        for node in range(stack.sizes[tier]):
            stack.holders[tier, node] = stack.holders[tier + 1, stack.holders[tier, node]]
        seed += stack.sizes[0]
        count = _move(stack, tier, guide, 1.0, np.bool_(True), count, seed, np.int64(SWEEPS))
    for node in range(stack.sizes[0]):
        stack.labels[0, node] = stack.holders[0, node] + 1


@kernel
def descend(stack: Stack, top: int, n_labels: int, tries: int, changed: bool, seed: int) -> bool:
    """Move the pieces of each tier while the evidence rises, then nodes if anything has changed."""
    groups, totals, active = stack.groups, stack.totals[0], stack.marks
    for row in range(n_labels, groups.shape[0]):
        fill(groups[row], 0.0)
    fit_model(groups[:n_labels], stack.model, totals)
    for tier in range(top, -1, -1):
        n, labels, channels = stack.sizes[tier], stack.labels[tier], stack.channels[tier]
        for node in range(n if tier < top else 0):
            labels[node] = stack.labels[tier + 1, stack.holders[tier, node]]
        order, nodes = stack.integers[0][:n], stack.integers[1]
        shuffle(seed + tier * stack.sizes[0], order)
        fill(active, 1.0)
        for _ in range(SWEEPS if tier or changed else 0):
            moved, n_labels = improve_nodes(
                stack.indptr[tier], stack.indices[tier],
                channels[COUNTS][: channel_size(stack, tier, np.int64(COUNTS))],
                channels[RANK_SUMS][: channel_size(stack, tier, np.int64(RANK_SUMS))],
                stack.stats[tier], labels, groups, n_labels, stack.model, totals, active,
                nodes[: take_active(order, active, nodes)], stack.zeros[0], stack.zeros[1],
                stack.integers[2], stack.totals[1:], tries if tier else TRIES, np.bool_(True),
            )  # fmt: skip
            if not moved:
                break
            changed = True
            fit_model(groups[:n_labels], stack.model, totals)
    return changed


@kernel
def connect(stack: Stack) -> tuple[int, float]:
    """Make each connected piece of a community a group, and a node of tier 1.

    Returns the number of labels, and the evidence.
    """
    n = stack.sizes[0]
    labels, pieces, known = stack.labels[0][:n], stack.holders[0][:n], stack.integers[0]
    indptr, indices, ends = stack.indptr[0], stack.indices[0], stack.integers[2][: 2 * n]
    fill(known, 0.0)
    first_links(indptr, indices, labels, np.int64(0), ends)
    join_pieces(indptr, indices, labels, ends, pieces, stack.integers[1], known)
    for node in range(n):
        pieces[node] = BACKGROUND if labels[node] == BACKGROUND else pieces[node] + 1
    fill(known, 0.0)
    count = renumber(pieces, known, np.int64(1))
    for node in range(n):
        labels[node] = pieces[node]
    coarsen(stack, np.int64(0), count)
    return count, set_groups(stack, np.int64(1), np.int64(0))
