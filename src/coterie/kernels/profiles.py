"""Kernels for the cut profile of two groups: the links cut at each place from one to the other.

They work on a *band*: the nodes around the border, numbered from 1 in the order found. Place 0
stands for the rest of the larger group. An empty ``weights`` array means that links weigh 1.
"""

import numpy as np

from coterie.kernels.jit import helper, kernel


@helper
def _add(
    node: int, value: float, count: int, place: np.ndarray, band: np.ndarray, depth: np.ndarray
) -> int:
    place[node], band[count], depth[count] = count, node, value
    return count + 1


@kernel
def find_border(
    indptr: np.ndarray,
    indices: np.ndarray,
    slices: np.ndarray,
    group_of: np.ndarray,
    members: np.ndarray,
    large: int,
    place: np.ndarray,
    band: np.ndarray,
    depth: np.ndarray,
) -> int:
    """Start a band with the ends of the links from ``members`` to the group ``large``."""
    count = 1
    for node in members:
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if group_of[slices[other]] == large:
                if not place[node]:
                    count = _add(node, -1.0, count, place, band, depth)
                if not place[other]:
                    count = _add(other, 1.0, count, place, band, depth)
    return count


@kernel
def widen_band(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    slices: np.ndarray,
    group_of: np.ndarray,
    small: int,
    large: int,
    room: int,
    count: int,
    place: np.ndarray,
    band: np.ndarray,
    depth: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    links: np.ndarray,
) -> int:
    """Add all of ``small`` and ``room`` more nodes of ``large``, breadth first; write their rows.

    ``depth`` gets the steps from the border, negative in ``small``. ``place`` is left all zero.
    """
    at, written, deepest = 1, 0, 0.0
    while at < count:
        node, starts[at] = band[at], written
        deepest = max(deepest, depth[at])
        deeper = depth[at] + np.sign(depth[at])
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if not place[other]:
                group = group_of[slices[other]]
                if group != small and group != large:
                    continue
                if group == small or room > 0:
                    room -= group == large
                    count = _add(other, deeper, count, place, band, depth)
            ends[written] = place[other]
            links[written] = weights[entry] if weights.size else 1.0
            written += 1
        at += 1
    starts[count], depth[0] = written, deepest + 1
    for at in range(1, count):
        place[band[at]] = 0
    return count


@kernel
def smooth(
    starts: np.ndarray,
    ends: np.ndarray,
    links: np.ndarray,
    values: np.ndarray,
    spare: np.ndarray,
    rounds: int,
) -> None:
    """Replace each value by the mean of itself and its neighbours, twice in each round.

    With momentum, the smoothing reaches as far as the number of rounds, not just its square root.
    """
    for at in range(values.size):
        spare[at] = values[at]
    for step in range(1, 2 * rounds + 1):
        momentum = (2 * step + 1) / (step + 2)
        for at in range(1, values.size):
            total = weight = 0.0
            for entry in range(np.uint64(starts[at]), np.uint64(starts[at + 1])):
                total += links[entry] * values[np.uint32(ends[entry])]
                weight += links[entry]
            degree = starts[at + 1] - starts[at]
            mean = total / weight if degree else 0.0
            spare[at] += momentum * ((values[at] + degree * mean) / (degree + 1) - spare[at])
        values, spare = spare, values


@kernel
def sweep_cuts(
    starts: np.ndarray,
    ends: np.ndarray,
    links: np.ndarray,
    order: np.ndarray,
    passed: np.ndarray,
    cuts: np.ndarray,
) -> None:
    """The links that leave each first part of ``order``. ``passed`` must be all zero."""
    cut = 0.0
    for step, at in enumerate(order):
        for entry in range(np.uint64(starts[at]), np.uint64(starts[at + 1])):
            cut += links[entry] * (1 - 2 * passed[np.uint32(ends[entry])])
        passed[at], cuts[step] = 1, cut
