"""Kernels that score new links by short walks, and find the nodes that explain each one."""

import numpy as np

from coterie.kernels.jit import helper, kernel

NONE = -1
# A node's part in the walks from the present source.
_UNSEEN, _REACHED, _LINKED = 0, 1, 2


@helper
def _is_worse(values: np.ndarray, one: int, other: int) -> bool:
    return values[one] < values[other] or (values[one] == values[other] and one > other)


@kernel
def _sink(values: np.ndarray, heap: np.ndarray, size: int, slot: int, node: int) -> None:
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        if child + 1 < size and _is_worse(values, heap[child + 1], heap[child]):
            child += 1
        if not _is_worse(values, heap[child], node):
            break
        heap[slot] = heap[child]
        slot = child
    heap[slot] = node


@kernel
def _bring_best_forward(values: np.ndarray, nodes: np.ndarray, count: int, most: int) -> int:
    """Overwrite the start of ``nodes[:count]`` with its best few, in order; return how many."""
    size = min(count, most)
    for slot in range(size // 2 - 1, -1, -1):
        _sink(values, nodes, size, slot, np.int64(nodes[slot]))
    root = np.int64(0)
    for slot in range(size, count):
        if _is_worse(values, nodes[0], nodes[slot]):
            _sink(values, nodes, size, root, np.int64(nodes[slot]))
    for last in range(size - 1, 0, -1):
        node, nodes[last] = np.int64(nodes[last]), nodes[0]
        _sink(values, nodes, last, root, node)
    return size


@helper
def _step(
    starts: np.ndarray,
    ends: np.ndarray,
    chances: np.ndarray,
    node: int,
    mass: float,
    scores: np.ndarray,
    states: np.ndarray,
    before: np.ndarray,
    reached: np.ndarray,
    count: int,
) -> int:
    """Spread ``mass`` from a node, listing the nodes that it is the first to reach."""
    for entry in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
        end = np.uint32(ends[entry])
        scores[end] += mass * chances[entry]
        if states[end] == _UNSEEN:
            states[end], before[end], reached[count] = _REACHED, node, end
            count += 1
    return count


@kernel
def best_links(
    indptr: np.ndarray,
    indices: np.ndarray,
    first_chances: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    chances: np.ndarray,
    allowed: np.ndarray,
    leads_on: np.ndarray,
    pools: np.ndarray,
    wanted_pools: np.ndarray,
    leader_starts: np.ndarray,
    leaders: np.ndarray,
    pulls: np.ndarray,
    across: bool,
    beam: int,
    third_step: float,
    boost: float,
    sources: np.ndarray,
    scores: np.ndarray,
    states: np.ndarray,
    lists: np.ndarray,
    masses: np.ndarray,
    found: np.ndarray,
    found_scores: np.ndarray,
    paths: np.ndarray,
) -> None:
    """Fill a row of ``found`` for each source, and ``paths`` with the inner nodes of each walk.

    ``starts``, ``ends`` and ``chances`` are the rows with those of hubs cut short. ``scores`` and
    ``states`` come and are left all zero. With ``across``, two steps end on the wrong side.
    """
    before, reached, ranking = lists[0], lists[1], lists[2]
    for row in range(sources.size):
        source = sources[row]
        first, stop = indptr[source], indptr[source + 1]
        states[source] = _LINKED
        for entry in range(first, stop):
            states[indices[entry]] = _LINKED
        count = np.int64(0)
        for entry in range(first, stop):
            node, mass = indices[entry], np.float64(first_chances[entry])
            count = _step(starts, ends, chances, node, mass, scores, states, before, reached, count)
        in_two = count

        size = np.int64(0)
        for slot in range(in_two + stop - first):
            node = reached[slot] if slot < in_two else indices[first + slot - in_two]
            ranking[size] = node
            size += scores[node] > 0 and leads_on[node]
        size = _bring_best_forward(scores, ranking, size, beam)
        for slot in range(size):
            masses[slot] = third_step * scores[ranking[slot]]
        for slot in range(size):
            node, mass = ranking[slot], masses[slot]
            count = _step(starts, ends, chances, node, mass, scores, states, before, reached, count)

        pool = wanted_pools[source]
        if pool != NONE:
            # Enough of the community's leaders to fill the row, however many are linked already.
            missing = found.shape[1]
            for slot in range(leader_starts[pool], leader_starts[pool + 1]):
                node = leaders[slot]
                missing -= states[node] != _LINKED
                if states[node] == _UNSEEN:
                    states[node], before[node], reached[count] = _REACHED, NONE, node
                    count += 1
                if missing == 0:
                    break

        size = np.int64(0)
        for slot in range(in_two if across else 0, count):
            node = reached[slot]
            if pool != NONE and pools[node] == pool:
                scores[node] = boost * scores[node] + pulls[node]
            ranking[size] = node
            size += allowed[node] and scores[node] > 0
        size = _bring_best_forward(scores, ranking, size, found.shape[1])
        for slot in range(size):
            node = ranking[slot]
            found[row, slot], found_scores[row, slot] = node, scores[node]
            last = before[node]
            if last != NONE and states[last] != _LINKED:
                paths[row, slot, 0], paths[row, slot, 1] = before[last], last

        for slot in range(count):
            scores[reached[slot]], states[reached[slot]] = 0.0, _UNSEEN
        for entry in range(first, stop):
            scores[indices[entry]], states[indices[entry]] = 0.0, _UNSEEN
        scores[source], states[source] = 0.0, _UNSEEN


@kernel
def shared_neighbours(
    indptr: np.ndarray,
    indices: np.ndarray,
    chances: np.ndarray,
    inverse_strengths: np.ndarray,
    sources: np.ndarray,
    found: np.ndarray,
    shared: np.ndarray,
    paths: np.ndarray,
) -> None:
    """Count the neighbours of both ends of each link; if any, put the best two in ``paths``."""
    for row in range(sources.size):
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
