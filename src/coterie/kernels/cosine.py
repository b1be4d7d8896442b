"""Tempered sampling of the cosine link: Ouyang (2015), section 2.4.

The likelihood is the product of 1 - cos over all pairs, times the odds cos / (1 - cos) of each
edge. The first factor keeps nodes apart, so they cannot pass each other by small steps, and each
order of the nodes is a mode. But it is the same whichever node stands in which place. So nodes also
trade places, at the cost of their edges alone, and whole groups are mirrored.

A replica holds memberships as unit vectors, with a spare last row for proposals.
"""

import math

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.random import gamma, uniform
from coterie.kernels.simplex import TINY, accepts, normalise, redivide

_LEAST_FACTOR = 1e-100
_LEAST_PRODUCT = 1e-50
_SWAPS_TO_A_REVERSAL = 4
_LONGEST_REVERSAL = 0.6  # as a share of the nodes
_MIRRORS = 3


@helper
def _gap(units: np.ndarray, one: int, other: int) -> float:
    """1 - cos, from the distance, which does not cancel for close vectors."""
    squares = (units[one, 0] - units[other, 0]) ** 2 + (units[one, 1] - units[other, 1]) ** 2
    for c in range(2, units.shape[1]):
        squares += (units[one, c] - units[other, c]) ** 2
    return max(0.5 * squares, _LEAST_FACTOR)


@helper
def _odds(units: np.ndarray, one: int, other: int) -> float:
    cosine = units[one, 0] * units[other, 0] + units[one, 1] * units[other, 1]
    for c in range(2, units.shape[1]):
        cosine += units[one, c] * units[other, c]
    return max(cosine, _LEAST_FACTOR) / _gap(units, one, other)


@helper
def _times(product: float, logarithm: float, factor: float) -> tuple[float, float]:
    """Extend a long product, taking a logarithm only when it nears the range of a float."""
    product *= factor
    if _LEAST_PRODUCT < product < 1 / _LEAST_PRODUCT:
        return product, logarithm
    return 1.0, logarithm + math.log(product)


@helper
def _edge_gain(
    indptr: np.ndarray, indices: np.ndarray, units: np.ndarray, node: int, place: int
) -> float:
    """The change in a node's log odds if it stood at row ``place``, an edge to that row aside."""
    product, logarithm = 1.0, 0.0
    for at in range(indptr[node], indptr[node + 1]):
        other = indices[at]
        if other != place:
            ratio = _odds(units, place, other) / _odds(units, node, other)
            product, logarithm = _times(product, logarithm, ratio)
    return logarithm + math.log(product)


@helper
def _two_communities(k: int, stream: np.ndarray) -> tuple[int, int]:
    first = int(uniform(stream) * k)
    return first, (first + 1 + int(uniform(stream) * (k - 1))) % k


@kernel
def move_nodes(
    indptr: np.ndarray,
    indices: np.ndarray,
    units: np.ndarray,
    alpha: float,
    power: float,
    stream: np.ndarray,
) -> None:
    """Offer each node a draw from the prior, as Algorithm 2.1 does, or else a nearby place."""
    spare, k = units.shape[0] - 1, units.shape[1]
    for node in range(spare):
        log_ratio = 0.0  # A proposal from the prior cancels the prior.
        if uniform(stream) < 0.4:
            for c in range(k):
                units[spare, c] = max(gamma(stream, alpha), TINY)
        else:
            for c in range(k):
                units[spare, c] = units[node, c]
            first, second = _two_communities(k, stream)
            units[spare, first], units[spare, second], log_ratio = redivide(
                units[node, first], units[node, second], alpha, False, stream
            )
        normalise(units, spare)
        product, gain = 1.0, _edge_gain(indptr, indices, units, node, spare)
        for other in range(spare):
            if other != node:
                ratio = _gap(units, spare, other) / _gap(units, node, other)
                product, gain = _times(product, gain, ratio)
        if accepts(log_ratio + power * (gain + math.log(product)), stream):
            for c in range(k):
                units[node, c] = units[spare, c]


@helper
def _sort_by(units: np.ndarray, community: int, order: np.ndarray) -> None:
    for rank in range(1, order.size):
        node, slot = order[rank], rank
        while slot > 0 and units[order[slot - 1], community] > units[node, community]:
            order[slot] = order[slot - 1]
            slot -= 1
        order[slot] = node


@helper
def _trade(units: np.ndarray, order: np.ndarray, low: int, high: int) -> None:
    one, other = order[low], order[high]
    order[low], order[high] = other, one
    for c in range(units.shape[1]):
        units[one, c], units[other, c] = units[other, c], units[one, c]


@kernel
def trade_places(
    indptr: np.ndarray,
    indices: np.ndarray,
    units: np.ndarray,
    order: np.ndarray,
    power: float,
    stream: np.ndarray,
) -> None:
    """Swap two nodes, mostly close in rank, or reverse a run of nodes at one end of the ranking."""
    n, k = order.size, units.shape[1]
    _sort_by(units, int(uniform(stream) * k) if k > 2 else 0, order)
    for attempt in range(n):
        if attempt % (_SWAPS_TO_A_REVERSAL + 1) == _SWAPS_TO_A_REVERSAL:
            # The modes differ most in which group holds the pure end of each community.
            distance = 2 + int(uniform(stream) * (n - 2) * _LONGEST_REVERSAL)
            low = 0 if uniform(stream) < 0.5 else n - 1 - distance
            pairs = (distance + 1) // 2
        else:
            distance = 1 + int(uniform(stream) ** 3 * (n - 1))
            low, pairs = int(uniform(stream) * (n - distance)), 1
        high = low + distance
        gain = 0.0
        for step in range(pairs):
            one, other = order[low + step], order[high - step]
            gain += _edge_gain(indptr, indices, units, one, other)
            gain += _edge_gain(indptr, indices, units, other, one)
            _trade(units, order, low + step, high - step)
        if not accepts(power * gain, stream):
            for step in range(pairs):
                _trade(units, order, low + step, high - step)


@helper
def _log_prior(units: np.ndarray, node: int, first: int, second: int, alpha: float) -> float:
    """The Dirichlet density on the sphere, as far as it depends on two communities."""
    total = 0.0
    for c in range(units.shape[1]):
        total += units[node, c]
    pair = math.log(units[node, first] * units[node, second]) if alpha != 1 else 0.0
    return (alpha - 1) * pair - units.shape[1] * alpha * math.log(total)


@kernel
def mirror_wedge(
    indptr: np.ndarray,
    indices: np.ndarray,
    units: np.ndarray,
    mirrored: np.ndarray,
    inside: np.ndarray,
    alpha: float,
    power: float,
    stream: np.ndarray,
) -> None:
    """Mirror all the nodes in a random wedge between two communities, keeping their distances."""
    n, k = inside.size, units.shape[1]
    first, second = _two_communities(k, stream)
    one, other = 1.4 * uniform(stream) - 0.2, 1.4 * uniform(stream) - 0.2
    low = max(min(one, other), 0.0) * math.pi / 2  # Some wedges reach a pure membership.
    high = min(max(one, other), 1.0) * math.pi / 2
    if low >= high or high - low == math.pi / 2:
        return
    least, most = math.tan(low), math.tan(high) if high < math.pi / 2 else math.inf
    cos, sin = math.cos(low + high), math.sin(low + high)
    gain = 0.0
    for node in range(n):
        x, y = units[node, first], units[node, second]
        inside[node] = least * x <= y <= most * x
        for c in range(k):
            mirrored[node, c] = units[node, c]
        if inside[node]:
            mirrored[node, first] = max(cos * x + sin * y, TINY)
            mirrored[node, second] = max(sin * x - cos * y, TINY)
            gain += _log_prior(mirrored, node, first, second, alpha)
            gain -= _log_prior(units, node, first, second, alpha)
    product, fit = 1.0, 0.0
    for node in range(n):
        if not inside[node]:
            continue
        for far in range(n):
            if not inside[far]:
                ratio = _gap(mirrored, node, far) / _gap(units, node, far)
                product, fit = _times(product, fit, ratio)
        for at in range(indptr[node], indptr[node + 1]):
            if not inside[indices[at]]:
                ratio = _odds(mirrored, node, indices[at]) / _odds(units, node, indices[at])
                product, fit = _times(product, fit, ratio)
    if accepts(gain + power * (fit + math.log(product)), stream):
        for node in range(n):
            units[node, first], units[node, second] = mirrored[node, first], mirrored[node, second]


@helper
def _log_likelihood(indptr: np.ndarray, indices: np.ndarray, units: np.ndarray) -> float:
    product, logarithm = 1.0, 0.0
    for node in range(indptr.size - 1):
        for other in range(node):
            product, logarithm = _times(product, logarithm, _gap(units, node, other))
        for at in range(indptr[node], indptr[node + 1]):
            if indices[at] < node:
                product, logarithm = _times(product, logarithm, _odds(units, node, indices[at]))
    return logarithm + math.log(product)


@kernel
def sweep_ladder(
    indptr: np.ndarray,
    indices: np.ndarray,
    replicas: np.ndarray,
    orders: np.ndarray,
    powers: np.ndarray,
    holders: np.ndarray,
    energies: np.ndarray,
    alpha: float,
    done: int,
    stream: np.ndarray,
    draws: np.ndarray,
) -> None:
    """For each draw, sweep every rung's replica, then let even or odd rungs exchange, in turn.

    The last of ``replicas`` and of ``orders`` is scratch space.
    """
    for draw in range(draws.shape[0]):
        for rung in range(powers.size):
            units = replicas[holders[rung]]
            move_nodes(indptr, indices, units, alpha, powers[rung], stream)
            trade_places(indptr, indices, units, orders[holders[rung]], powers[rung], stream)
            for _ in range(_MIRRORS):
                mirror_wedge(
                    indptr, indices, units, replicas[-1], orders[-1], alpha, powers[rung], stream
                )
            energies[rung] = _log_likelihood(indptr, indices, units)
        for rung in range((done + draw) % 2, powers.size - 1, 2):
            gain = (powers[rung] - powers[rung + 1]) * (energies[rung + 1] - energies[rung])
            if accepts(gain, stream):
                holders[rung], holders[rung + 1] = holders[rung + 1], holders[rung]
        for node in range(draws.shape[1]):
            for c in range(draws.shape[2]):
                draws[draw, node, c] = replicas[holders[0], node, c]
