"""Changes to a partition, each scored by its exact change in the objective."""

import math
from typing import NamedTuple

import numpy as np

from coterie.kernels.groups import fill
from coterie.kernels.jit import helper, kernel, subroutine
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
ANY, _NEW_GROUP, _TO_BACKGROUND = -3, -2, -1
# A node's best move is nearly always to one of so many groups, with this share of its own's pull.
_RIVALS, _RIVAL_SHARE = 3, 0.3
# The error of a linear gain has this factor. Past so many nats a link, it would rule nothing out.
_CURVATURE, _WORTH_SLOPES = 0.1, 0.15


class State(NamedTuple):
    """``groups`` has the statistics of each label, and room for more; ``used[0]`` are in use."""

    labels: np.ndarray
    groups: np.ndarray
    used: np.ndarray
    totals: np.ndarray
    active: np.ndarray


class Scratch(NamedTuple):
    """One thread's buffers. ``links`` is zeros: a row for each channel, and one for the pull."""

    links: np.ndarray
    touched: np.ndarray
    totals: np.ndarray  # four rows
    stats: np.ndarray
    pulls: np.ndarray  # for each term, and one more
    slopes: np.ndarray  # of the score in each group's statistics; NaN until they are needed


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
def _set_pulls(totals: np.ndarray, objective: Objective, pulls: np.ndarray) -> None:
    """Weigh each term's links by how much they tell. Last comes what chance gives a pair."""
    terms = objective.terms
    outer = 0.0
    for place in range(terms.size):
        term, sums = terms[place], totals[place]
        pulls[place] = term.sign * max(abs(sums.excess) / term.n_edges, 0.01)
        if term.kind == RANKS:
            pulls[place] = 2.0
            outer += term.n_edges - sums.pairs
        else:
            outer += pulls[place] * (term.n_edges - sums.inner)
    all_x = terms[0].n_nodes if terms[0].kind == UNIFORM else objective.volume
    pulls[terms.size] = 2 * outer / (all_x * all_x)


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


@subroutine
def _measure_slopes(state: State, objective: Objective, group: int, scratch: Scratch) -> None:
    terms, stats, current = objective.terms, scratch.stats, score_of(state.totals, objective)
    trial, without = scratch.totals[1], scratch.totals[3]
    copy_totals(state.totals, without)
    add_group(without, -1.0, terms, group, state.groups[group])
    for column in range(stats.size):
        for other in range(stats.size):
            stats[other] = state.groups[group, other] + (other == column)
        copy_totals(without, trial)
        add_group(trial, 1.0, terms, group, stats)
        scratch.slopes[group, column] = score_of(trial, objective) - current


@helper
def _linear_gain(
    state: State, objective: Objective, group: int, stats: np.ndarray, scratch: Scratch, side: float
) -> float:
    """About the most (``side`` 1) or least (-1) that a node adds to the score in a group.

    It is right to first order, and a count c that changes by d adds an error of about d² / c.
    """
    sums, slopes = state.groups[np.uint64(group)], scratch.slopes[np.uint64(group)]
    error = stats[SIZE] * stats[SIZE] / (sums[SIZE] + 1)
    for term in objective.terms[: 0 if group == BACKGROUND else objective.terms.size]:
        column = np.uint64(term.column)
        if term.kind != RANKS:
            inner, stubs = sums[column] + 1, stats[column + np.uint64(1)]
            outer = sums[column + np.uint64(1)] - 2 * inner + 3
            error += _CURVATURE * stubs * stubs * (inner + outer) / (inner * outer)
    if error > _WORTH_SLOPES * stats[VOLUME]:
        return side * np.inf
    if math.isnan(slopes[SIZE]):
        _measure_slopes(state, objective, group, scratch)
    gain = side * error
    for place in range(stats.size):
        gain += slopes[place] * stats[place]
    for channel in range(scratch.links.shape[0] - 1):
        gain += slopes[EDGES + COLUMNS_A_CHANNEL * channel] * scratch.links[channel, group]
    return gain


@helper
def _is_interior(rows: Rows, labels: np.ndarray, node: int) -> bool:
    entry, stop = np.uint64(rows.indptr[node]), np.uint64(rows.indptr[node + 1])
    while entry < stop and labels[np.uint32(rows.indices[entry])] == labels[node]:
        entry += np.uint64(1)
    return bool(entry == stop)


@helper
def _list_rivals(
    state: State, objective: Objective, node: int, stats: np.ndarray, scratch: Scratch, count: int
) -> int:
    """Put first in ``touched`` the groups that pull a node nearly as its own does, and count them.

    The last row of ``links`` gets their pulls.
    """
    terms, groups, own = objective.terms, state.groups, state.labels[node]
    pull, touched = scratch.links[-1], scratch.touched
    x = SIZE if terms[0].kind == UNIFORM else VOLUME
    expected, least, rivals = scratch.pulls[terms.size] * stats[x], 0.0, 0
    if groups[own, SIZE] == stats[SIZE] > 1:  # A whole group may gain by any merge.
        least = -np.inf
    elif own != BACKGROUND:
        own_pull = _pull(scratch, terms, own) - expected * (groups[own, x] - stats[x])
        least = min(own_pull, own_pull * _RIVAL_SHARE)
    for slot in range(count):
        group = touched[slot]
        strength = _pull(scratch, terms, group)
        if strength > least and group != own and group != BACKGROUND:
            pull[rivals] = strength - expected * groups[np.uint32(group), x]
            touched[slot], touched[rivals] = touched[rivals], group
            rivals += pull[rivals] > least
    return rivals


@helper
def _next_rival(scratch: Scratch, rivals: int) -> int:
    pull, found = scratch.links[-1], 0
    for slot in range(1, rivals):
        found = slot if pull[slot] > pull[found] else found
    pull[found] = -np.inf
    return scratch.touched[found]


@helper
def _may_found(groups: np.ndarray, terms: np.ndarray, own: int, stats: np.ndarray) -> bool:
    """Whether a node may leave for a new group."""
    if groups[own, SIZE] == stats[SIZE]:
        return own == BACKGROUND and stats[SIZE] > 1 and is_core(stats, terms)
    return stats[SIZE] > 1


@helper
def _may_stray(
    groups: np.ndarray, terms: np.ndarray, own: int, stats: np.ndarray, inside: float
) -> bool:
    """Whether a node with so many links ``inside`` its group may leave for the background."""
    size, loose = stats[SIZE], groups[BACKGROUND, SIZE]
    if own == BACKGROUND or not (loose or groups[own, SIZE] == size > 1):
        return False
    # A smaller background costs more to name, and loses the node's inner links.
    if loose < groups[own, SIZE] - size and 2 * inside > stats[VOLUME]:
        return False
    return size <= loose or not is_core(stats, terms)


@kernel
def improve_nodes(
    rows: Rows,
    stats: np.ndarray,
    state: State,
    objective: Objective,
    nodes: np.ndarray,
    choices: np.ndarray,
    scratch: Scratch,
    commit: bool,
) -> tuple[int, float]:
    """Move each of ``nodes`` to the group that raises the score most, and mark its neighbours.

    A node tries its entry of ``choices`` or, if that is ANY, a new group, the background and its
    strongest rivals. Without ``commit`` nothing moves, and the choices are written instead. Returns
    the number of moves, and the score.
    """
    labels, groups, used, totals, active = state
    terms, links, touched = objective.terms, scratch.links, scratch.touched
    without, trial, best_totals = scratch.totals[0], scratch.totals[1], scratch.totals[2]
    _set_pulls(totals, objective, scratch.pulls)
    current, moved = score_of(totals, objective), 0
    fill(scratch.slopes[: used[0], SIZE], np.nan)
    for position in range(nodes.size):
        fetch_ahead(rows.indptr, rows.indices, labels, nodes, position, nodes.size)
        node, choice = np.uint32(nodes[position]), choices[position]
        own, mine = np.int64(labels[node]), stats[node]
        left_behind = groups[own, SIZE] - mine[SIZE]
        if mine[SIZE] == 0 or left_behind < objective.least_size:
            continue
        settled = mine[SIZE] == 1 and groups[BACKGROUND, SIZE] < left_behind
        if settled and mine[VOLUME] and _is_interior(rows, labels, node):
            continue
        count = gather(rows, labels, node, links, touched)
        # The attempts are a new group, the background, and from 0 on the other groups.
        if choice == ANY:
            rivals = _list_rivals(state, objective, node, mine, scratch, count)
            first, stop = (0 if objective.least_size else _NEW_GROUP), min(rivals, _RIVALS)
        else:
            first = _TO_BACKGROUND if choice == BACKGROUND else min(choice, 0)
            rivals, stop = 0, first + 1

        best, best_score, left, to_beat = own, current + LEAST_GAIN, False, np.nan
        for attempt in range(first, stop):
            if attempt == _NEW_GROUP:
                target = used[0]
                if target == groups.shape[0] or not _may_found(groups, terms, own, mine):
                    continue
            elif attempt == _TO_BACKGROUND:
                target = BACKGROUND
                if not _may_stray(groups, terms, own, mine, links[0, own]):
                    continue
            else:
                target = np.int64(_next_rival(scratch, rivals) if choice == ANY else choice)
                if not links[0, target]:
                    continue
            if groups[target, SIZE] + mine[SIZE] > objective.most_size:
                continue
            if choice == ANY and attempt != _NEW_GROUP:
                if math.isnan(to_beat):
                    to_beat = _linear_gain(state, objective, own, mine, scratch, -1.0)
                if to_beat > -np.inf and (
                    _linear_gain(state, objective, target, mine, scratch, 1.0)
                    < to_beat + best_score - current
                ):
                    continue
            if not left:
                copy_totals(totals, without)
                _move(without, terms, groups, own, -1.0, mine, scratch)
                left = True
            copy_totals(without, trial)
            _move(trial, terms, groups, target, 1.0, mine, scratch)
            score = score_of(trial, objective)
            if score > best_score and trial[0].groups >= 2:
                best, best_score = target, score
                copy_totals(trial, best_totals)

        moved += best != own
        if best != own and commit:
            for changed, sign in ((own, -1.0), (best, 1.0)):
                _changed(groups, changed, sign, mine, scratch)
                for column in range(groups.shape[1]):
                    groups[changed, column] = scratch.stats[column]
            labels[node], current = best, best_score
            if best == used[0]:
                used[0], scratch.slopes[best, SIZE] = best + 1, np.nan
            copy_totals(best_totals, totals)
            for entry in range(np.uint64(rows.indptr[node]), np.uint64(rows.indptr[node + 1])):
                neighbour = np.uint32(rows.indices[entry])
                active[neighbour] |= labels[neighbour] != best
        elif best != own:
            choices[position] = _NEW_GROUP if best == used[0] else best
        elif choice != ANY:  # Earlier moves have spoilt its choice, so it needs another look.
            active[node] = True
        for channel in range(links.shape[0] - 1):
            for slot in range(count):
                links[channel, np.uint32(touched[slot])] = 0
    return moved, current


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
def number_communities(
    groups: np.ndarray, terms: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> int:
    """Number the communities from 1, give the other groups 0, and count the communities."""
    count = 0
    for group in range(groups.shape[0]):
        is_community = add_group(scratch, 1.0, terms, group, groups[group])
        count += is_community
        out[group] = count * is_community
    return count
