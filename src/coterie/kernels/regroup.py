"""Changes to a partition, each scored by its exact change in the objective."""

from typing import NamedTuple

import numpy as np

from coterie.kernels.groups import fill
from coterie.kernels.jit import helper, kernel
from coterie.kernels.links import fetch_ahead, gather_links, sum_up
from coterie.kernels.objective import add_group, add_size, copy_totals, is_core, score_of
from coterie.kernels.statistics import (
    BACKGROUND,
    COLUMNS_A_CHANNEL,
    EDGES,
    RANKS,
    SIZE,
    UNIFORM,
    VOLUME,
    Objective,
    Rows,
)

# Nats that a change must gain: well above rounding, well below anything that matters.
LEAST_GAIN = 1e-3
_NEW_GROUP, _TO_BACKGROUND = -2, -1


class State(NamedTuple):
    """``groups`` has the statistics of each label, and room for more; ``used[0]`` are in use."""

    labels: np.ndarray
    groups: np.ndarray
    used: np.ndarray
    totals: np.ndarray
    active: np.ndarray


class Tries(NamedTuple):
    """A node tries the ``groups`` that pull it most, of those with this share of its own's."""

    groups: int
    share: float


class Scratch(NamedTuple):
    """One thread's buffers. ``links`` is zeros: a row for each channel, and one for the pull."""

    links: np.ndarray
    touched: np.ndarray
    totals: np.ndarray  # three rows
    stats: np.ndarray
    pulls: np.ndarray  # for each term


@helper
def gather(
    rows: Rows, labels: np.ndarray, node: int, links: np.ndarray, touched: np.ndarray
) -> int:
    """Sum each channel of a node's links by group, and list those groups."""
    indptr, indices, counts, channels = rows
    count = gather_links(
        indptr, indices, counts, labels, node, labels[node], links[0], 1, touched, 0
    )
    sum_up(counts, links[0], 1, touched, count)
    for channel in range(channels.shape[0]):
        values, sums = channels[channel], links[channel + 1]
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            sums[np.uint32(labels[np.uint32(indices[entry])])] += values[entry]
    return count


@helper
def _changed(
    groups: np.ndarray, group: int, sign: float, stats: np.ndarray, scratch: Scratch
) -> None:
    """Write a group's statistics to the scratch, as if the node joined (1) or left (-1) it."""
    for column in range(stats.size):
        scratch.stats[column] = groups[group, column] + sign * stats[column]
    for channel in range(scratch.links.shape[0] - 1):
        scratch.stats[EDGES + COLUMNS_A_CHANNEL * channel] += sign * scratch.links[channel, group]


@helper
def _set_pulls(totals: np.ndarray, terms: np.ndarray, pulls: np.ndarray) -> float:
    """Weigh each term's links by how much they tell, and return the weight of all outer links."""
    outer = 0.0
    for place in range(terms.size):
        term, sums = terms[place], totals[place]
        pulls[place] = term.sign * max(abs(sums.excess) / term.n_edges, 0.01)
        if term.kind == RANKS:
            pulls[place] = 2.0
            outer += term.n_edges - sums.pairs
        else:
            outer += pulls[place] * (term.n_edges - sums.inner)
    return outer


@helper
def _pull(scratch: Scratch, terms: np.ndarray, group: int) -> float:
    """The weight of the links to a group that were gathered."""
    if terms.size == 1:  # The common case, which is worth sparing the loop.
        return scratch.pulls[0] * scratch.links[np.uint64(terms[0].channel), np.uint32(group)]
    pull = 0.0
    for place in range(terms.size):
        pull += (
            scratch.pulls[place] * scratch.links[np.uint64(terms[place].channel), np.uint32(group)]
        )
    return pull


@kernel
def improve_nodes(
    rows: Rows,
    stats: np.ndarray,
    state: State,
    objective: Objective,
    nodes: np.ndarray,
    scratch: Scratch,
    tries: Tries,
    commit: bool,
) -> int:
    """Move each of ``nodes`` to the group that raises the score most, and mark its neighbours.

    A node tries a new group if it is a piece and not a single node, the background, and its
    ``tries``. Without ``commit`` nothing moves, and the nodes that would
    are marked instead. Returns the number of moves.
    """
    labels, groups, used, totals, active = state
    terms, links, touched = objective.terms, scratch.links, scratch.touched
    without, trial, best_totals = scratch.totals[0], scratch.totals[1], scratch.totals[2]
    pull, n, limited = links[-1], terms[0].n_nodes, objective.least_size > 0
    x = SIZE if terms[0].kind == UNIFORM else VOLUME
    all_x = n if x == SIZE else objective.volume
    chance = 2 * _set_pulls(totals, terms, scratch.pulls) / (all_x * all_x)
    current, moved = score_of(totals, objective), 0
    for position in range(nodes.size):
        fetch_ahead(rows.indptr, rows.indices, labels, nodes, position, nodes.size)
        node = nodes[position]
        own, size = labels[node], stats[node, SIZE]
        if size == 0 or groups[own, SIZE] - size < objective.least_size:
            continue
        count = gather(rows, labels, node, links, touched)
        expected = chance * stats[node, x]
        own_pull = _pull(scratch, terms, own) - expected * (groups[own, x] - stats[node, x])
        least_pull = min(own_pull, own_pull * tries.share) if own != BACKGROUND else 0.0
        least_pull = least_pull if tries.share else -np.inf
        rivals = 0
        for slot in range(count):
            group = touched[slot]
            strength = _pull(scratch, terms, group)
            if strength > least_pull and group != own and group != BACKGROUND:
                pull[rivals] = strength - expected * groups[group, x]
                touched[slot], touched[rivals] = touched[rivals], group
                rivals += pull[rivals] > least_pull
        alone = groups[own, SIZE] == size

        best, best_score, left = own, current + LEAST_GAIN, False
        for attempt in range(0 if limited else _NEW_GROUP, min(tries.groups, rivals)):
            if attempt == _NEW_GROUP:
                target = used[0]
                if size == 1 or target == groups.shape[0]:
                    continue
                if alone and not (own == BACKGROUND and is_core(stats[node], terms)):
                    continue
            elif attempt == _TO_BACKGROUND:
                target = BACKGROUND
                if own == BACKGROUND or not (groups[BACKGROUND, SIZE] or (alone and size > 1)):
                    continue
                # A smaller background costs more to name, and loses the node's inner links.
                if (
                    groups[BACKGROUND, SIZE] < groups[own, SIZE] - size
                    and 2 * links[0, own] > stats[node, VOLUME]
                ):
                    continue
                if size > groups[BACKGROUND, SIZE] and is_core(stats[node], terms):
                    continue
            else:
                found = 0
                for slot in range(1, rivals):
                    found = slot if pull[slot] > pull[found] else found
                target, pull[found] = touched[found], -np.inf
            if groups[target, SIZE] + size > objective.most_size:
                continue
            if not left:
                copy_totals(totals, without)
                _move(without, terms, groups, np.int64(own), -1.0, stats[node], scratch)
                left = True
            copy_totals(without, trial)
            _move(trial, terms, groups, np.int64(target), 1.0, stats[node], scratch)
            score = score_of(trial, objective)
            if score > best_score and trial[0].groups >= 2:
                best, best_score = target, score
                copy_totals(trial, best_totals)

        moved += best != own
        if best != own and commit:
            for changed, sign in ((np.int64(own), -1.0), (np.int64(best), 1.0)):
                _changed(groups, changed, sign, stats[node], scratch)
                for column in range(groups.shape[1]):
                    groups[changed, column] = scratch.stats[column]
            labels[node], current = best, best_score
            used[0] += best == used[0]
            copy_totals(best_totals, totals)
            for entry in range(rows.indptr[node], rows.indptr[node + 1]):
                active[rows.indices[entry]] |= labels[rows.indices[entry]] != best
        elif best != own:
            active[node] = True
        for channel in range(links.shape[0] - 1):
            for slot in range(count):
                links[channel, touched[slot]] = 0
    return moved


@helper
def _move(
    totals: np.ndarray,
    terms: np.ndarray,
    groups: np.ndarray,
    group: int,
    sign: float,
    stats: np.ndarray,
    scratch: Scratch,
) -> None:
    add_group(totals, -1.0, terms, group, groups[group])
    _changed(groups, group, sign, stats, scratch)
    add_group(totals, 1.0, terms, group, scratch.stats)


@kernel
def collapse(
    children: np.ndarray,
    starts: np.ndarray,
    parents: np.ndarray,
    groups: np.ndarray,
    objective: Objective,
    totals: np.ndarray,
    trial: np.ndarray,
    merged_into: np.ndarray,
) -> int:
    """Replace the groups under each parent by that parent, wherever the score rises."""
    current, collapsed = score_of(totals, objective), 0
    for parent in range(starts.size - 1):
        family = children[starts[parent] : starts[parent + 1]]
        if family.size < 2:
            continue
        copy_totals(totals, trial)
        heir = np.int64(family[0])
        for child in family:
            add_group(trial, -1.0, objective.terms, np.int64(child), groups[child])
        add_group(trial, 1.0, objective.terms, heir, parents[parent])
        score = score_of(trial, objective)
        if score > current + LEAST_GAIN and trial[0].groups >= 2:
            for child in family:
                merged_into[child] = heir
                fill(groups[child], 0.0)
            for column in range(groups.shape[1]):
                groups[heir, column] = parents[parent, column]
            copy_totals(trial, totals)
            current, collapsed = score, collapsed + 1
    return collapsed


@kernel
def score_alone(
    groups: np.ndarray, objective: Objective, empty: np.ndarray, trial: np.ndarray, out: np.ndarray
) -> None:
    """Each group's score as the one community in a background; -inf if it is none."""
    terms = objective.terms
    for group in range(groups.shape[0]):
        copy_totals(empty, trial)
        out[group] = -np.inf
        if add_group(trial, 1.0, terms, group, groups[group]):
            add_size(trial, 1.0, terms[0].n_nodes - groups[group, SIZE])
            out[group] = score_of(trial, objective)


@kernel
def mark_communities(
    groups: np.ndarray, terms: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> None:
    for group in range(groups.shape[0]):
        out[group] = add_group(scratch, 1.0, terms, group, groups[group])
