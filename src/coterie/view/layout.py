"""Where things go: a disc for each community, and each node within its disc.

The same input gives the same picture. Time is near-linear, as only the largest discs feel forces.
Inside this module a point is a complex number.
"""

from typing import NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.ties import net_weights

_MOST_FORCED = 300
_FORCE_STEPS = 80
_SMOOTHING_STEPS = 8
_ROOM = 1.15  # A disc keeps this multiple of its radius to itself.
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class Links(NamedTuple):
    """Each linked pair of groups once, with ``source < target``, and the weight between them."""

    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray


class Discs(NamedTuple):
    """``centres`` is k by 2. A radius is the square root of the size, so area shows size."""

    centres: np.ndarray
    radii: np.ndarray


def group_links(graph: Graph, codes: np.ndarray) -> Links:
    """What draws groups together, given each node's group as a number from 0. Enmity does not."""
    k = int(codes.max(initial=0)) + 1
    source = np.repeat(codes.astype(np.int64), np.diff(graph.indptr))
    links = summed(source, codes[graph.indices], net_weights(graph), k)
    return Links(*(column[links.weight > 0] for column in links))


def place_discs(sizes: np.ndarray, links: Links) -> Discs:
    """Discs that never overlap: the large, linked ones near their partners, the rest in rings."""
    k = sizes.size
    radii = np.sqrt(sizes.astype(np.float64))
    room, centres = radii * _ROOM, np.zeros(k, complex)
    source, target = np.r_[links.source, links.target], np.r_[links.target, links.source]
    weight = np.tile(links.weight / links.weight.max(initial=np.finfo(float).tiny), 2)
    order = np.argsort(-radii, kind="stable")
    forced = (np.bincount(source, minlength=k) > 0) | (sizes * 10 >= sizes.max(initial=0))
    core = order[forced[order]][:_MOST_FORCED]
    place = np.full(k, -1)
    place[core] = np.arange(core.size)
    if core.size:
        inside = (place[source] >= 0) & (place[target] >= 0)
        ties = np.zeros((core.size, core.size))
        ties[place[source[inside]], place[target[inside]]] = weight[inside]
        centres[core] = _settle(_balance(ties, room[core]), room[core])
    bearing = np.angle(_sums(source, weight * centres[target], k))
    rest = order[place[order] < 0]
    reach = (np.abs(centres[core]) + room[core]).max(initial=0)
    centres[rest] = _rings(room[rest], bearing[rest], reach)
    return Discs(np.column_stack([centres.real, centres.imag]), radii)


def place_families(sizes: np.ndarray, links: Links, family: np.ndarray) -> Discs:
    """As `place_discs`, but discs of one ``family``, such as a coarser community, lie together."""
    family = np.unique(family, return_inverse=True)[1]
    k, counts = family.size, np.bincount(family)
    if counts.size == k:
        return place_discs(sizes, links)
    centres, radii = np.zeros((k, 2)), np.sqrt(sizes.astype(np.float64))
    place = _ranks(family, np.arange(k))
    one, other = family[links.source], family[links.target]
    kin = Links(*(column[one == other] for column in links))
    for number in np.flatnonzero(counts > 1):
        members, own = family == number, family[kin.source] == number
        among = Links(place[kin.source[own]], place[kin.target[own]], kin.weight[own])
        centres[members] = place_discs(sizes[members], among).centres
    reach = np.zeros(counts.size)
    np.maximum.at(reach, family, np.hypot(*centres.T) + radii)
    between = summed(np.minimum(one, other), np.maximum(one, other), links.weight, counts.size)
    return Discs(centres + place_discs(reach**2, between).centres[family], radii)


def place_nodes(graph: Graph, codes: np.ndarray, discs: Discs) -> np.ndarray:
    """Points, n by 2, on rings in each disc: hubs in the middle, others towards their links."""
    n, k = graph.n_nodes, discs.radii.size
    centres = discs.centres[:, 0] + 1j * discs.centres[:, 1]
    sizes = np.bincount(codes, minlength=k)
    source, target = np.repeat(np.arange(n), np.diff(graph.indptr)), graph.indices
    inner = codes[source] == codes[target]
    away = _unit(centres[codes[target[~inner]]] - centres[codes[source[~inner]]])
    degree = np.maximum(np.diff(graph.indptr), 1)
    pull = _sums(source[~inner], away, n) / degree
    source, target = source[inner], target[inner]

    heading = pull + 0.1 * np.exp(1j * _GOLDEN_ANGLE * np.arange(n))
    for _ in range(_SMOOTHING_STEPS):  # Neighbours come to face the same way.
        heading = heading + _sums(source, heading[target], n) / degree + pull
        heading = _unit(heading - (_sums(codes, heading, k) / np.maximum(sizes, 1))[codes])

    rank = _ranks(codes, -np.bincount(source, minlength=n))
    hollow = (sizes > 1) & (sizes < 7)  # Too few to ring a middle node.
    last = np.maximum(np.sqrt(sizes / 3).astype(np.int64), sizes > 1)
    stretch = 3 * last * (last + 1) / np.maximum(sizes - 1 + hollow, 1)  # All rings fill alike.
    ring = _ring_of((rank + hollow[codes]) * stretch[codes])
    circle = (np.cumsum(last + 1) - last - 1)[codes] + ring
    angle = 2 * np.pi * _ranks(circle, np.angle(heading)) / np.bincount(circle)[circle]
    angle += np.angle(_sums(circle, heading * np.exp(-1j * angle), 0))[circle]
    points = centres[codes] + ring * (discs.radii / (last + 0.5))[codes] * np.exp(1j * angle)
    return np.column_stack([points.real, points.imag])


def summed(source: np.ndarray, target: np.ndarray, weights: np.ndarray | None, k: int) -> Links:
    """Add up the links with ``source < target``, pair by pair."""
    across = source < target
    pairs, pair = np.unique(source[across] * k + target[across], return_inverse=True)
    total = np.bincount(pair, None if weights is None else weights[across])
    return Links(pairs // k, pairs % k, total.astype(np.float64))


def _balance(ties: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Where springs and repulsion would put the discs, then spread evenly from the middle."""
    k = room.size
    if k < 3:  # Any arrangement is as good as another.
        return np.zeros(k, complex)
    volume = np.sqrt(ties.sum(axis=1)).clip(1e-100)
    ties = ties / volume / volume[:, None]
    points = _spiral(np.arange(k)) / np.sqrt(k)
    charge = room / room.sum()
    for step in np.geomspace(0.5, 0.01, _FORCE_STEPS):
        squares = sum(np.subtract.outer(axis, axis) ** 2 for axis in (points.real, points.imag))
        springs = 6 * ties - charge / (squares + 1e-4)
        force = (springs * points).sum(axis=1) - (springs.sum(axis=1) + 0.5) * points
        points += force * step / np.maximum(np.abs(force), 0.5)
    area = room**2
    points -= np.average(points, weights=area)
    outwards = np.argsort(np.abs(points), kind="stable")
    within = np.empty(k)
    within[outwards] = np.cumsum(area[outwards]) - area[outwards] / 2
    return _unit(points) * np.sqrt(1.5 * within)


def _settle(wanted: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Put each disc in turn on the free spot nearest to where it is wanted."""
    centres = wanted.copy()
    for disc in range(1, room.size):
        needed, start = room[:disc] + room[disc], 0
        while True:  # The spiral widens ever faster, so a small disc soon clears a huge one.
            steps = np.arange(start, start + 64)
            spots = wanted[disc] + 0.25 * room[disc] * _spiral(steps) * 1.004**steps
            free = (np.abs(spots[:, None] - centres[:disc]) >= needed).all(axis=1)
            if free.any():
                centres[disc] = spots[free.argmax()]
                break
            start += steps.size
    return centres


def _rings(room: np.ndarray, bearing: np.ndarray, reach: float) -> np.ndarray:
    """Rings beyond ``reach`` for discs of falling size, each ring in the order of ``bearing``."""
    centres, start = np.empty(room.size, complex), 0
    while start < room.size:
        radius = reach + room[start]
        count = int(np.pi / np.arcsin(room[start] / radius))
        members = start + np.argsort(bearing[start : start + count], kind="stable")
        centres[members] = -radius * np.exp(2j * np.pi * np.arange(members.size) / members.size)
        reach, start = radius + room[start], start + count
    return centres


def _ring_of(rank: np.ndarray) -> np.ndarray:
    """Ring 0 has one place, and ring j has 6j."""
    return np.ceil(np.sqrt(rank / 3 + 0.25) - 0.5 - 1e-9).astype(np.int64)


def _ranks(groups: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each item's place within its group, by rising key."""
    order, counts = np.lexsort((keys, groups)), np.bincount(groups)
    ranks = np.empty(groups.size, np.int64)
    ranks[order] = np.arange(groups.size) - np.repeat(np.cumsum(counts) - counts, counts)
    return ranks


def _spiral(steps: np.ndarray) -> np.ndarray:
    return np.sqrt(steps) * np.exp(1j * _GOLDEN_ANGLE * steps)


def _sums(groups: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(groups, points.real, count) + 1j * np.bincount(groups, points.imag, count)


def _unit(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.abs(points), 1e-12)
