"""Kernels that score new links by short walks, and find the nodes that explain each one."""

from typing import NamedTuple

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.machine import prefetch

NONE = -1
# A node's part in the walks from the present source.
_UNSEEN, _REACHED, _LINKED = 0, 1, 3
_ONE = np.uint64(1)


class Rows(NamedTuple):
    """CSR rows, with the chance that a walk takes each link."""

    starts: np.ndarray
    ends: np.ndarray
    chances: np.ndarray


class Walk(NamedTuple):
    """Where a walk may go, and what its steps count for."""

    rows: Rows
    short_rows: Rows  # for the second and third steps, with those of hubs cut short
    allowed: np.ndarray  # the candidates
    leads_on: np.ndarray  # their neighbours
    across: bool  # whether two steps end on the wrong side
    squared: bool  # whether the third step starts with the square of a node's score
    beam: int
    third_step: float
    boost: float


class Pools(NamedTuple):
    """The nodes of one community and side are a pool."""

    own: np.ndarray  # each node's pool
    wanted: np.ndarray  # the pool that it draws on
    starts: np.ndarray  # of each pool in `leaders`
    leaders: np.ndarray  # the candidates by pool, the strongest first
    pulls: np.ndarray  # what each node's share of its pool adds to a score


class Scratch(NamedTuple):
    """``scores`` and ``states`` come and are left all zero."""

    scores: np.ndarray
    states: np.ndarray
    lists: np.ndarray
    values: np.ndarray


@helper
def _is_worse(value: float, slot: int, other_value: float, other_slot: int) -> bool:
    return (value < other_value) | ((value == other_value) & (slot > other_slot))


@helper
def _sink(values: np.ndarray, slots: np.ndarray, size: int, value: float, slot: int) -> None:
    """Replace the root of a heap whose root is its worst."""
    place, child = np.uint64(0), _ONE
    while child < np.uint64(size):
        other = min(child + _ONE, np.uint64(size - 1))
        child += np.uint64(_is_worse(values[other], slots[other], values[child], slots[child]))
        if not _is_worse(values[child], slots[child], value, slot):
            break
        values[place], slots[place] = values[child], slots[child]
        place, child = child, child + child + _ONE
    values[place], slots[place] = value, slot


@helper
def _keep_best(
    values: np.ndarray, slots: np.ndarray, size: int, most: int, value: float, slot: int
) -> int:
    """Add to a heap, in place of its worst if it holds ``most``. Return its new size."""
    if size == most:
        _sink(values, slots, size, value, slot)
        return size
    place = size
    while place > 0 and value <= values[(place - 1) >> 1]:
        parent = (place - 1) >> 1
        values[place], slots[place] = values[parent], slots[parent]
        place = parent
    values[place], slots[place] = value, slot
    return size + 1


@helper
def _sort(values: np.ndarray, slots: np.ndarray, size: int) -> None:
    """Turn a heap into a ranking, with the best first."""
    for last in range(size - 1, 0, -1):
        value, slot = values[last], np.int64(slots[last])
        values[last], slots[last] = values[0], slots[0]
        _sink(values, slots, last, value, slot)


@helper
def _fetch_row(rows: Rows, node: int) -> None:
    """Ask for the start of a row, so that the waits for a walk's scattered rows overlap."""
    starts, ends, chances = rows
    entry = starts[node]
    prefetch(ends, entry)
    prefetch(ends, entry + 16)
    for line in range(3):
        prefetch(chances, entry + 8 * line)


@helper
def _step(rows: Rows, node: int, mass: float, origin: int, scratch: Scratch, count: int) -> int:
    """Spread ``mass`` from a node, listing with ``origin`` the nodes that are reached anew."""
    starts, ends, chances = rows
    scores, states, lists, _ = scratch
    reached, origins = lists[0], lists[1]
    for entry in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
        end = np.uint32(ends[entry])
        scores[end] += mass * chances[entry]
        reached[np.uint64(count)], origins[np.uint64(count)] = end, origin
        count += states[end] == _UNSEEN
        states[end] |= _REACHED
    return count


@kernel
def best_links(
    walk: Walk,
    pooled: Pools,
    scratch: Scratch,
    sources: np.ndarray,
    found: np.ndarray,
    found_scores: np.ndarray,
    paths: np.ndarray,
) -> None:
    """Fill a row of ``found`` for each source, and ``paths`` with the inner nodes of each walk."""
    rows, short_rows, allowed, leads_on, across, squared, beam, third_step, boost = walk
    indptr, indices, first_chances = rows
    pools, wanted_pools, leader_starts, leaders, pulls = pooled
    scores, states, lists, values = scratch
    # At two steps a node's origin is a neighbour of the source; at three, a slot of `reached`.
    reached, origins, ranking = lists[0], lists[1], lists[2]
    top = found.shape[1]
    for row in range(sources.size):
        source = sources[row]
        first, stop = indptr[source], indptr[source + 1]
        states[source] = _LINKED
        for entry in range(first, stop):
            states[indices[entry]], reached[entry - first] = _LINKED, indices[entry]
            _fetch_row(short_rows, np.int64(indices[entry]))
        in_one = count = stop - first
        for entry in range(first, stop):
            node, mass = np.int64(indices[entry]), first_chances[entry]
            count = _step(short_rows, node, mass, node, scratch, count)
        in_two = count

        size, least = np.int64(0), 0.0
        for slot in range(in_two):
            end = np.uint32(reached[slot])
            if scores[end] > least and leads_on[end]:
                size = _keep_best(values, ranking, size, beam, scores[end], slot)
                least = values[0] if size == beam else 0.0
        for rank in range(size):
            _fetch_row(short_rows, np.int64(reached[ranking[rank]]))
        _sort(values, ranking, size)
        for rank in range(size):
            slot, mass = int(ranking[rank]), third_step * values[rank]
            mass *= values[rank] if squared else 1.0
            node = np.int64(reached[slot])
            count = _step(short_rows, node, mass, slot, scratch, count)
        in_three = count

        pool, most_pull = wanted_pools[source], 0.0
        if pool != NONE:
            # Enough of the community's leaders to fill the row, however many are linked already.
            missing = top
            for slot in range(leader_starts[pool], leader_starts[pool + 1]):
                leader = leaders[slot]
                most_pull = max(most_pull, pulls[leader])
                missing -= states[leader] != _LINKED
                if states[leader] == _UNSEEN:
                    reached[count] = leader
                    count += 1
                if missing == 0:
                    break

        size, least = np.int64(0), 0.0
        for slot in range(in_two if across else in_one, count):
            end = np.uint32(reached[slot])
            score = scores[end]
            if boost * score + most_pull <= least:  # Most fall short, whatever their community.
                continue
            if pool != NONE and pools[end] == pool:
                score = boost * score + pulls[end]
            if score > least and allowed[end]:
                size = _keep_best(values, ranking, size, top, score, slot)
                least = values[0] if size == top else 0.0
        _sort(values, ranking, size)
        for rank in range(size):
            slot = ranking[rank]
            found[row, rank], found_scores[row, rank] = reached[slot], values[rank]
            if in_two <= slot < in_three:
                paths[row, rank, 0] = origins[origins[slot]]
                paths[row, rank, 1] = reached[origins[slot]]

        for slot in range(count):
            scores[reached[slot]], states[reached[slot]] = 0.0, _UNSEEN
        scores[source], states[source] = 0.0, _UNSEEN


@kernel
def shared_neighbours(
    rows: Rows,
    inverse_strengths: np.ndarray,
    sources: np.ndarray,
    found: np.ndarray,
    shared: np.ndarray,
    paths: np.ndarray,
) -> None:
    """Count the neighbours of both ends of each link; if any, put the best two in ``paths``."""
    indptr, indices, chances = rows
    for row in range(sources.size):
        for slot in range(found.shape[1]):
            if found[row, slot] != NONE:
                _fetch_row(rows, np.int64(found[row, slot]))
        for slot in range(found.shape[1]):
            small, large = sources[row], found[row, slot]
            if large == NONE:
                break
            if indptr[small + 1] - indptr[small] > indptr[large + 1] - indptr[large]:
                small, large = large, small
            low, stop, count = indptr[large], indptr[large + 1], 0
            best, second, most, next_most = NONE, NONE, -1.0, -1.0
            for entry in range(indptr[small], indptr[small + 1]):
                node, high, stride = indices[entry], low, 1
                # Gallop, then bisect: a hub's row is never read whole.
                while high < stop and indices[high] < node:
                    low, high, stride = high + 1, min(high + stride, stop), 2 * stride
                while low < high:
                    middle = (low + high) // 2
                    if indices[middle] < node:
                        low = middle + 1
                    else:
                        high = middle
                if low < stop and indices[low] == node:
                    count += 1
                    part = inverse_strengths[node] * chances[entry] * chances[low]
                    if part > most:
                        best, second, most, next_most = node, best, part, most
                    elif part > next_most:
                        second, next_most = node, part
            shared[row, slot] = count
            if count:
                paths[row, slot, 0], paths[row, slot, 1] = best, second


@kernel
def colour_sides(
    indptr: np.ndarray, indices: np.ndarray, colours: np.ndarray, queue: np.ndarray
) -> int:
    """Colour the ends of each link 1 and -1. Return the components, or NONE at an odd cycle."""
    components = head = tail = 0
    for root in range(colours.size):
        if colours[root] == 0:
            colours[root], queue[tail] = 1, root
            components, tail = components + 1, tail + 1
        while head < tail:
            node = queue[head]
            head += 1
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                if colours[other] == colours[node]:
                    return NONE
                if colours[other] == 0:
                    colours[other], queue[tail] = -colours[node], other
                    tail += 1
    return components
