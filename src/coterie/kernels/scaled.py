"""Sampling of the scaled link, at O(edges * k) a sweep.

A pair has Poisson links at rate ``theta_i * theta_j * (rho * cos(Z_i, Z_j) + background)``. The
state is Z as unit vectors, the activities theta, and ``rates``: rho and the background.
"""

import math

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.random import gamma, uniform
from coterie.kernels.simplex import accepts, normalise, redivide


@helper
def _add(pull: np.ndarray, units: np.ndarray, node: int, activity: float) -> None:
    for c in range(pull.size):
        pull[c] = max(pull[c] + activity * units[node, c], 0.0)


@helper
def _dot(units: np.ndarray, node: int, vector: np.ndarray) -> float:
    total = 0.0
    for c in range(vector.size):
        total += units[node, c] * vector[c]
    return total


@helper
def _partner(neighbours: np.ndarray, units: np.ndarray, stream: np.ndarray) -> int:
    """A community, mostly one of a neighbour's. The choice must not depend on the node's own."""
    k = units.shape[1]
    if neighbours.size == 0 or uniform(stream) < 0.2:
        return int(uniform(stream) * k)
    other = neighbours[int(uniform(stream) * neighbours.size)]
    left = uniform(stream)
    for c in range(k - 1):
        left -= units[other, c] ** 2
        if left < 0:
            return c
    return k - 1


@kernel
def move_node(
    node: int,
    neighbours: np.ndarray,
    units: np.ndarray,
    pull: np.ndarray,
    dots: np.ndarray,
    rho: float,
    background: float,
    floor: float,
    alpha: float,
    stream: np.ndarray,
) -> None:
    """Update a membership two communities at a time, with the node's activity integrated out.

    ``pull`` sums activity times unit vector over the other nodes, which covers all the non-edges.
    The activity's posterior is a gamma of rate ``floor + rho * unit . pull``.
    """
    for at in range(neighbours.size):
        dots[at] = _dot(units, node, units[neighbours[at]])
    squares, exposure, fit = 1.0, _dot(units, node, pull), 0.0
    second = _partner(neighbours, units, stream)
    for attempt in range(-1, 2 * pull.size):
        first = max(attempt, 0) // 2
        if attempt >= 0 and first == second:
            continue
        old_one, old_other = units[node, first], units[node, second]
        one, other, log_ratio = old_one, old_other, 0.0  # The first pass only finds the fit.
        if attempt >= 0:
            one, other, log_ratio = redivide(one, other, alpha, attempt % 2 == 0, stream)
        shift = one - old_one
        new_squares = squares + shift * (one + old_one - other - old_other)
        new_exposure = exposure + shift * (pull[first] - pull[second])
        scale = rho / math.sqrt(new_squares)
        rate = floor + scale * new_exposure
        product, new_fit = 1 / rate, 0.0
        for at in range(neighbours.size):
            slope = units[neighbours[at], first] - units[neighbours[at], second]
            product *= (scale * max(dots[at] + shift * slope, 0.0) + background) / rate
            if not 1e-200 < product < 1e200:
                product, new_fit = 1.0, new_fit + math.log(product)
        new_fit += math.log(product)
        if attempt < 0 or accepts(log_ratio + new_fit - fit, stream):
            units[node, first], units[node, second] = one, other
            squares, exposure, fit = new_squares, new_exposure, new_fit
            for at in range(neighbours.size):
                dots[at] += shift * (units[neighbours[at], first] - units[neighbours[at], second])
    normalise(units, node)


@kernel
def sweep_scaled(
    indptr: np.ndarray,
    indices: np.ndarray,
    units: np.ndarray,
    activity: np.ndarray,
    rates: np.ndarray,
    prior_means: np.ndarray,
    pull: np.ndarray,
    dots: np.ndarray,
    alpha: float,
    stream: np.ndarray,
) -> float:
    """Draw each node's membership and activity, then the two rates.

    Leaves ``pull`` current, and returns the expected share of edges in the background.
    """
    n, rho, background = activity.size, rates[0], rates[1]
    for c in range(pull.size):
        pull[c] = 0.0
    total = 0.0
    for node in range(n):
        _add(pull, units, node, activity[node])
        total += activity[node]
    stray, own = 0, 0.0
    for node in range(n):
        neighbours = indices[indptr[node] : indptr[node + 1]]
        _add(pull, units, node, -activity[node])
        total -= activity[node]
        floor = 1 + background * total
        move_node(node, neighbours, units, pull, dots, rho, background, floor, alpha, stream)
        rate = floor + rho * _dot(units, node, pull)
        activity[node] = gamma(stream, 1.0 + neighbours.size) / rate
        _add(pull, units, node, activity[node])
        total += activity[node]
        own += activity[node] ** 2
        for other in neighbours:
            if other < node:  # Both ends are final: put the edge down to one of the two rates.
                whole = rho * _dot(units, node, units[other]) + background
                stray += uniform(stream) * whole < background
    squares = 0.0
    for c in range(pull.size):
        squares += pull[c] ** 2
    inside_pairs, all_pairs = max(squares - own, 0.0) / 2, (total**2 - own) / 2
    rates[0] = gamma(stream, 1.0 + indices.size // 2 - stray) / (1 / prior_means[0] + inside_pairs)
    rates[1] = gamma(stream, 1.0 + stray) / (1 / prior_means[1] + all_pairs)
    return rates[1] * all_pairs / (rates[0] * inside_pairs + rates[1] * all_pairs)


@kernel
def expected_shares(
    units: np.ndarray, activity: np.ndarray, pull: np.ndarray, shares: np.ndarray
) -> None:
    """The share of each node's edges that each community expects, the background's aside."""
    for node in range(activity.size):
        total = 0.0
        for c in range(pull.size):
            others = max(pull[c] - activity[node] * units[node, c], 1e-100)
            shares[node, c] = units[node, c] * others
            total += shares[node, c]
        for c in range(pull.size):
            shares[node, c] /= total
