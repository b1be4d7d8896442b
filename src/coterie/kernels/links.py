"""Kernels that sum links by group: the accumulator, aggregation and tallies.

An empty ``weights`` array means that every link weighs 1.
"""

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.machine import NODES_IN_CACHE, either, prefetch


@helper
def fetch_ahead(
    indptr: np.ndarray,
    indices: np.ndarray,
    labels: np.ndarray,
    nodes: np.ndarray,
    position: int,
    stop: int,
) -> None:
    """Start loading the rows that come next, and their labels: out of order, all miss the cache."""
    if position + 8 < stop:
        prefetch(indptr, np.int64(nodes[position + 8]))
        start = indptr[nodes[position + 4]]
        prefetch(indices, start)
        prefetch(indices, start + 16)
        if labels.size > 4 * NODES_IN_CACHE:
            node = nodes[position + 1]
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                prefetch(labels, np.int64(indices[entry]))


@helper
def gather_links(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    node: int,
    own: int,
    links: np.ndarray,
    step: int,
    touched: np.ndarray,
    count: int,
) -> int:
    """Add a node's links to ``links[step * group]``, listing new groups after ``touched[:count]``.

    ``touched`` needs room for the whole row after those. Call `sum_up` before reading the links.
    """
    # A run of additions to one place in memory is slow, most of all in floats. So the node's own
    # group is summed apart, and links without weights are counted in integers.
    # Unsigned indices spare Numba's test for negative ones, in the hottest loops of all.
    first, stop = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
    start = end = listed = np.uint64(count)
    tallies = links.view(np.int64)
    if weights.size:
        inside = 0.0
        for entry in range(first, stop):
            is_inside = labels[np.uint32(indices[entry])] == own
            inside += np.float64(weights[entry]) * is_inside
            touched[end] = entry - first
            end += np.uint64(not is_inside)
        # Weights may be zero or cancel out. Such a sum is kept as -0.0, whose bits are not zero.
        for slot in range(start, end):
            outer = first + np.uint64(touched[slot])
            touched[listed] = group = labels[np.uint32(indices[outer])]
            listed += np.uint64(tallies[np.uint64(step * group)] == 0)
            total = links[np.uint64(step * group)] + weights[outer]
            links[np.uint64(step * group)] = either(total == 0, -0.0, total)
        is_new = tallies[np.uint64(step * own)] == 0 and end - start < stop - first
        if end - start < stop - first:
            total = links[np.uint64(step * own)] + inside
            links[np.uint64(step * own)] = either(total == 0, -0.0, total)
    else:
        for entry in range(first, stop):
            touched[end] = group = labels[np.uint32(indices[entry])]
            end += np.uint64(group != own)
        for slot in range(start, end):
            touched[listed] = group = touched[slot]
            listed += np.uint64(tallies[np.uint64(step * group)] == 0)
            tallies[np.uint64(step * group)] += 1
        within = np.int64(stop - first) - np.int64(end - start)
        is_new = tallies[np.uint64(step * own)] == 0 and within > 0
        tallies[np.uint64(step * own)] += within
    touched[listed] = own
    return int(np.int64(listed) + is_new)


@helper
def sum_up(
    weights: np.ndarray, links: np.ndarray, step: int, touched: np.ndarray, count: int
) -> None:
    """Make what `gather_links` has gathered readable as floats."""
    tallies = links.view(np.int64)
    for slot in range(0 if weights.size else count):
        links[np.uint64(step * touched[slot])] = tallies[np.uint64(step * touched[slot])]


@kernel
def aggregate_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    groups: np.ndarray,
    links: np.ndarray,
    touched: np.ndarray,
    ends: np.ndarray,
    inner: np.ndarray,
    new_indices: np.ndarray,
    new_weights: np.ndarray,
) -> None:
    """Write one coarse row for each of ``groups``, whose members begin at ``starts``."""
    written = 0
    for row in range(starts.size - 1):
        count = 0
        for position in range(starts[row], starts[row + 1]):
            fetch_ahead(indptr, indices, labels, members, position, starts[-1])
            node, own = np.uint32(members[position]), groups[row]
            count = gather_links(
                indptr, indices, weights, labels, node, own, links, 1, touched, count
            )
        sum_up(weights, links, 1, touched, count)
        for slot in range(count):
            group = touched[slot]
            if group == groups[row]:
                inner[row] = links[group] / 2
            else:
                new_indices[written] = group
                new_weights[written] = links[group]
                written += 1
            links[group] = 0
        ends[row] = written


@kernel
def keep_inner_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    nodes: np.ndarray,
    starts: np.ndarray,
    place: np.ndarray,
    ends: np.ndarray,
    new_indices: np.ndarray,
    new_weights: np.ndarray,
) -> None:
    """Copy the rows of ``nodes``, keeping only the links whose ends lie in one run of ``starts``.

    ``place`` is each node's new position, and rises along ``nodes``. New ids count from the first
    run's start.
    """
    written, run, origin = np.uint64(0), 0, starts[0]
    for position in range(nodes.size):
        fetch_ahead(indptr, indices, place, nodes, position, nodes.size)
        node = nodes[position]
        while starts[run + 1] <= place[node]:
            run += 1
        low, width = starts[run], np.uint64(starts[run + 1] - starts[run])
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            neighbour = place[np.uint32(indices[entry])]
            new_indices[written] = neighbour - origin
            if weights.size:
                new_weights[written] = weights[entry]
            written += np.uint64(np.uint64(neighbour - low) < width)
        ends[position] = written


@kernel
def inner_links(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    row_labels: np.ndarray,
    inner: np.ndarray,
    outer: np.ndarray,
) -> None:
    """For each node, the weight of its links inside and outside its own group."""
    for node in range(row_labels.size):
        first, stop, own = np.uint64(indptr[node]), np.uint64(indptr[node + 1]), row_labels[node]
        inside = outside = 0.0
        if weights.size:
            for entry in range(first, stop):
                share = weights[entry] * (labels[np.uint32(indices[entry])] == own)
                inside += share
                outside += weights[entry] - share
        else:  # A sum of floats waits for each addition, and one of integers does not.
            count = 0
            for entry in range(first, stop):
                count += labels[np.uint32(indices[entry])] == own
            inside, outside = float(count), float(stop - first) - count
        inner[node] = inside
        outer[node] = outside


@kernel
def row_sums(indptr: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    for node in range(out.size):
        total = 0.0
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            total += weights[entry]
        out[node] = total


@kernel
def neighbour_sums(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None:
    """For each node, the sum of its neighbours' values."""
    for node in range(out.size):
        # Two sums, as each addition waits for the last.
        first, stop = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
        total = other = 0.0
        for pair in range((stop - first) >> np.uint64(1)):
            entry = first + pair + pair
            total += values[np.uint32(indices[entry])]
            other += values[np.uint32(indices[entry + np.uint64(1)])]
        if (stop - first) & np.uint64(1):
            total += values[np.uint32(indices[stop - np.uint64(1)])]
        out[node] = total + other
