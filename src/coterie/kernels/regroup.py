"""Changes to a partition, each scored by its exact change in evidence.

``groups`` holds a mass for each label. ``scratch`` has three rows of totals.
"""

import numpy as np

from coterie.kernels.evidence import (
    BACKGROUND,
    BY_DEGREE,
    COMMUNITIES,
    EDGES,
    FLOOR,
    GROUPS,
    INNER,
    LEAD,
    LEAD_STUBS,
    LEAST_SIZE,
    MOST_SIZE,
    N_EDGES,
    RANKS,
    SIZE,
    STAT_COLUMNS,
    STUB_PAIRS,
    VOLUME,
    add_group,
    add_mass,
    copy_totals,
    evidence_of,
    is_community,
)
from coterie.kernels.jit import helper, kernel
from coterie.kernels.links import fetch_ahead, gather_links, sum_up

# Nats that a change must gain: well above rounding, well below anything that matters.
LEAST_GAIN = 1e-3
ALL_NEIGHBOURS = 2**31
# The neighbouring groups that a node usually tries, and the most sweeps over a level.
TRIES, SWEEPS = 3, 20


@helper
def _outer(groups: np.ndarray, group: int) -> float:
    return groups[group, VOLUME] - 2 * groups[group, EDGES]


@helper
def _add_changed(
    totals: np.ndarray,
    model: np.ndarray,
    groups: np.ndarray,
    group: int,
    stats: np.ndarray,
    node: int,
    sign: float,
    links: float,
    ranks: float,
) -> bool:
    """Update ``totals`` as if a node joined (sign 1) or left (-1) a group that it links to.

    Returns whether the group would then be a community.
    """
    add_mass(totals, -1.0, model, group, groups, group)
    others = totals[COMMUNITIES]
    add_group(
        totals,
        1.0,
        model,
        np.int64(group),
        groups[group, SIZE] + sign * stats[node, SIZE],
        groups[group, VOLUME] + sign * stats[node, VOLUME],
        groups[group, EDGES] + sign * (stats[node, EDGES] + links),
        groups[group, STUB_PAIRS] + sign * stats[node, STUB_PAIRS],
        groups[group, RANKS] + sign * (stats[node, RANKS] + ranks),
    )
    return totals[COMMUNITIES] > others


@kernel
def improve_nodes(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    ranks: np.ndarray,
    stats: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    n_groups: int,
    model: np.ndarray,
    totals: np.ndarray,
    active: np.ndarray,
    nodes: np.ndarray,
    links: np.ndarray,
    rank_sums: np.ndarray,
    touched: np.ndarray,
    scratch: np.ndarray,
    tries: int,
    commit: bool,
) -> tuple[int, int]:
    """Move each of ``nodes`` to the group that raises the evidence most, and mark its neighbours.

    A node tries the background, a new group if it is a piece and not a single node, and the
    ``tries`` groups that it links to furthest above chance. Without ``commit`` nothing moves, and
    the nodes that would are marked instead. Returns the moves and the number of labels in use.
    """
    without, trial, best_totals = scratch[0], scratch[1], scratch[2]
    x = VOLUME if model[BY_DEGREE] else SIZE
    chance = model[FLOOR] * (1 - totals[INNER] / model[N_EDGES] if model[BY_DEGREE] else 1)
    current = evidence_of(totals, model)
    moved = 0
    for position in range(nodes.size):
        fetch_ahead(indptr, indices, labels, nodes, position, nodes.size)
        node = nodes[position]
        if stats[node, SIZE] == 0:  # An empty background.
            continue
        own = labels[node]
        if groups[own, SIZE] - stats[node, SIZE] < model[LEAST_SIZE]:
            continue
        if ranks.size:
            gather_links(indptr, indices, ranks, labels, node, own, rank_sums, 1, touched, 0)
        count = gather_links(indptr, indices, counts, labels, node, own, links, 1, touched, 0)
        sum_up(counts, links, 1, touched, count)
        pull = rank_sums if ranks.size else links
        expected = chance * stats[node, x] / (2 if ranks.size else 1)
        # A group with far less pull than the node's own is not worth the logarithms.
        least_pull = 0.0
        if own != BACKGROUND:
            least_pull = (pull[own] - expected * (groups[own, x] - stats[node, x])) / 4
        alone = groups[own, SIZE] == stats[node, SIZE]
        is_piece = stats[node, SIZE] > 1

        best, best_evidence, best_leads, left = own, current + LEAST_GAIN, False, False
        for attempt in range(0 if model[LEAST_SIZE] else -2, min(tries, count)):
            if attempt == -2:
                target = n_groups
                if (alone and own != BACKGROUND) or not is_piece or n_groups == groups.shape[0] - 1:
                    continue
            elif attempt == -1:
                target = BACKGROUND
                if own == BACKGROUND or not (groups[BACKGROUND, SIZE] or (alone and is_piece)):
                    continue
                # Under the degree null, one clear community would cost no more as the background.
                size, volume = stats[node, SIZE], stats[node, VOLUME]
                if size > groups[BACKGROUND, SIZE] and is_community(
                    model, size, volume, stats[node, EDGES] / 1.5, stats[node, RANKS] / 1.5
                ):
                    continue
            elif tries == ALL_NEIGHBOURS:
                target = touched[attempt]
                if target == own:
                    continue
            else:
                found, most_pull = -1, least_pull
                for slot in range(attempt, count):
                    group = touched[slot]
                    if group != own and pull[group] > most_pull and group != BACKGROUND:
                        excess = pull[group] - expected * groups[group, x]
                        if excess > most_pull:
                            found, most_pull = slot, excess
                if found < 0:
                    break
                target = touched[found]
                touched[found] = touched[attempt]
                touched[attempt] = target
            if model[LEAST_SIZE] and groups[target, SIZE] + stats[node, SIZE] > model[MOST_SIZE]:
                continue
            if not left:
                copy_totals(totals, without)
                _add_changed(
                    without, model, groups, own, stats, node, -1.0, links[own], rank_sums[own]
                )
                left = True
            copy_totals(without, trial)
            joins_community = _add_changed(
                trial, model, groups, target, stats, node, 1.0, links[target], rank_sums[target]
            )
            outer = _outer(groups, target) + _outer(stats, node) - 2 * links[target]
            takes_lead = outer > trial[LEAD_STUBS] and joins_community
            if takes_lead:
                trial[LEAD_STUBS] = outer
            evidence = evidence_of(trial, model)
            if evidence > best_evidence and trial[GROUPS] >= 2:
                best, best_evidence, best_leads = target, evidence, takes_lead
                copy_totals(trial, best_totals)

        if best != own:
            moved += 1
            if commit:
                for group, sign in ((np.int64(own), -1.0), (np.int64(best), 1.0)):
                    for column in range(STAT_COLUMNS):
                        groups[group, column] += sign * stats[node, column]
                    groups[group, EDGES] += sign * links[group]
                    groups[group, RANKS] += sign * rank_sums[group]
                labels[node] = best
                if best_leads:
                    model[LEAD] = best
                n_groups += best == n_groups
                copy_totals(best_totals, totals)
                current = best_evidence
                for entry in range(indptr[node], indptr[node + 1]):
                    if labels[indices[entry]] != best:
                        active[indices[entry]] = True
            else:
                active[node] = True
        for slot in range(count):
            links[touched[slot]] = 0
            if ranks.size:
                rank_sums[touched[slot]] = 0
    return moved, n_groups


@kernel
def collapse(
    children: np.ndarray,
    starts: np.ndarray,
    parents: np.ndarray,
    groups: np.ndarray,
    model: np.ndarray,
    totals: np.ndarray,
    scratch: np.ndarray,
    merged_into: np.ndarray,
) -> int:
    """Replace the groups under each parent by that parent, wherever the evidence rises."""
    trial = scratch[0]
    current = evidence_of(totals, model)
    collapsed = 0
    for parent in range(starts.size - 1):
        family = children[starts[parent] : starts[parent + 1]]
        if family.size < 2:
            continue
        copy_totals(totals, trial)
        heir = family[0]
        for child in family:
            add_mass(trial, -1.0, model, child, groups, child)
            if groups[child, VOLUME] > groups[heir, VOLUME]:
                heir = child
        add_mass(trial, 1.0, model, heir, parents, parent)
        evidence = evidence_of(trial, model)
        if evidence > current + LEAST_GAIN and trial[GROUPS] >= 2:
            for child in family:
                merged_into[child] = heir
                for column in range(STAT_COLUMNS):
                    groups[child, column] = parents[parent, column] if child == heir else 0.0
            copy_totals(trial, totals)
            current = evidence
            collapsed += 1
    return collapsed


@kernel
def evidence_alone(
    groups: np.ndarray, whole: np.ndarray, model: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> None:
    """The evidence for each group as the one community in a background; -inf if it is none."""
    trial, out[BACKGROUND] = scratch[0], -np.inf
    for group in range(1, groups.shape[0]):
        size, volume = groups[group, SIZE], groups[group, VOLUME]
        if not is_community(model, size, volume, groups[group, EDGES], groups[group, RANKS]):
            out[group] = -np.inf
            continue
        for entry in range(trial.size):
            trial[entry] = 0
        add_mass(trial, 1.0, model, group, groups, group)
        rest_pairs = whole[STUB_PAIRS] - groups[group, STUB_PAIRS]
        add_group(trial, 1.0, model, np.int64(0), whole[SIZE] - size, 0.0, 0.0, rest_pairs, 0.0)
        out[group] = evidence_of(trial, model)


@kernel
def merge_losses(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    ranks: np.ndarray,
    groups: np.ndarray,
    model: np.ndarray,
    totals: np.ndarray,
    scratch: np.ndarray,
    leaders: np.ndarray,
    wanted: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Lower ``losses`` to the least evidence lost by merging each wanted group with a neighbour.

    ``leaders`` are the three communities with the most outer links, as a merge may change the lead.
    """
    trial = scratch[0]
    current = evidence_of(totals, model)
    for position in range(wanted.size):
        group = wanted[position]
        for entry in range(indptr[group], indptr[group + 1]):
            target = indices[entry]
            rank_sum = np.float64(ranks[entry]) if ranks.size else 0.0
            copy_totals(totals, trial)
            add_mass(trial, -1.0, model, group, groups, group)
            links = np.float64(counts[entry])
            lead = 0.0
            if _add_changed(trial, model, groups, target, groups, group, 1.0, links, rank_sum):
                lead = _outer(groups, group) + _outer(groups, target) - 2 * links
            for leader in leaders:
                if leader != group and leader != target:
                    lead = max(lead, _outer(groups, leader))
            trial[LEAD_STUBS] = lead
            losses[position] = min(losses[position], current - evidence_of(trial, model))
