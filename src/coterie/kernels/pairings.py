"""Counting the graphs with given degrees, by a saddlepoint approximation. See docs/evidence.md.

Nodes of nearly one degree form a *class*. Two classes may be linked if they are not in one
``block``, where block 0 is free; with ``directed``, their ``side`` must differ too.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.statistics import log_choose

# ``degree`` is a class's mean, ``spread`` the sum of squared deviations, ``x`` the fitted factor.
CLASS = np.dtype(
    [(name, np.int32) for name in ("key", "side", "block", "group")]
    + [(name, np.float64) for name in ("count", "degree", "spread", "x")]
)
_MOST_STEPS = 60
# Added to each variance, so that a count that is all but certain has probability 1.
_CERTAIN = 1 / (2 * math.pi)


class Rules(NamedTuple):
    """Which graphs count, and the nats by which a fit may stop short."""

    directed: bool
    simple: bool
    tolerance: float


@kernel
def tabulate(
    members: np.ndarray,
    starts: np.ndarray,
    degrees: np.ndarray,
    keys: np.ndarray,
    place: np.ndarray,
    classes: np.ndarray,
    class_starts: np.ndarray,
) -> None:
    """The classes of each group. ``degrees`` and ``keys`` have a row a side; ``place`` is -1s."""
    count = 0
    for group in range(starts.size - 1):
        first = count
        for side in range(degrees.shape[0]):
            for node in members[starts[group] : starts[group + 1]]:
                degree, key = degrees[side, node], 2 * keys[side, node] + side
                if degree < 0.5:
                    continue
                if place[key] < first:
                    place[key], new = count, classes[count]
                    new.key, new.side, new.block, new.group = key, side, 0, group
                    new.count = new.degree = new.spread = 0.0
                    count += 1
                found = classes[place[key]]
                found.count += 1
                found.degree += degree
                found.spread += degree * degree
        for one in classes[first:count]:
            one.degree /= one.count
            one.spread -= one.count * one.degree * one.degree
        class_starts[group + 1] = count


@helper
def _pairs(classes: np.ndarray, one: int, other: int, directed: bool) -> float:
    """The pairs of nodes between two classes, or within one, that may be linked."""
    a, b = classes[one], classes[other]
    if (a.block == b.block and a.block) or (directed and a.side == b.side):
        return 0.0
    return a.count * b.count if one != other else a.count * (a.count - 1) / 2


@helper
def _stirling_gap(value: float) -> float:
    """``log(value!) - value * log(value) + value``, by Gosper's form where that is not small."""
    if value < 1:
        return math.lgamma(value + 1) + value - value * math.log(max(value, 1e-300))
    return 0.5 * math.log(math.pi * (2 * value + 1 / 3 + 1 / (36 * value + 12)))


@helper
def _factor(matrix: np.ndarray, size: int) -> None:
    """Cholesky's factor of the lower triangle, in place."""
    for row in range(size):
        for column in range(row + 1):
            total = matrix[row, column]
            for inner in range(column):
                total -= matrix[row, inner] * matrix[column, inner]
            if column < row:
                matrix[row, column] = total / matrix[column, column]
            else:
                matrix[row, row] = math.sqrt(max(total, _CERTAIN))


@helper
def _solve(factor: np.ndarray, size: int, vector: np.ndarray) -> float:
    """Solve in place, and return the product of the vector with the solution."""
    product = 0.0
    for row in range(size):
        for column in range(row):
            vector[row] -= factor[row, column] * vector[column]
        vector[row] /= factor[row, row]
        product += vector[row] * vector[row]
    for row in range(size - 1, -1, -1):
        vector[row] /= factor[row, row]
        for column in range(row):
            vector[column] -= factor[row, column] * vector[row]
    return product


@helper
def _fit(classes: np.ndarray, rules: Rules, work: np.ndarray) -> None:
    """Newton's method for the x at which odds ``x_i * x_j`` give each node its degree.

    Leaves the factor of the class totals' covariance in ``work``, then their variances and means.
    """
    size, stubs, nodes = classes.size, 0.0, 0.0
    step, variance, means = work[size], work[size + 1], work[size + 2]
    for one in classes:
        stubs, nodes = stubs + one.count * one.degree, nodes + one.count
    for one in classes:
        one.x = one.degree / math.sqrt(stubs / (2 if rules.directed else 1))
        if rules.simple:  # A node that links to most others needs far higher odds.
            one.x /= math.sqrt(max(1 - one.degree / nodes, 1 / nodes))
    for _ in range(_MOST_STEPS):
        for a in range(size):
            means[a] = variance[a] = 0.0
            for b in range(a + 1):
                odds = classes[a].x * classes[b].x
                absent = 1 / (1 + odds) if rules.simple else 1.0
                mean = _pairs(classes, a, b, rules.directed) * odds * absent
                work[a, b] = mean * absent
                for end in (a, b):
                    means[end] += mean
                    variance[end] += mean * absent
        for a in range(size):
            step[a] = classes[a].count * classes[a].degree - means[a]
            work[a, a] = 2 * work[a, a] + variance[a] + _CERTAIN
        _factor(work, size)
        if _solve(work, size, step) < 2 * rules.tolerance:
            return
        longest = 0.0
        for a in range(size):
            longest = max(longest, abs(step[a]))
        # Far from the fit, a full step would overshoot.
        damping = math.log1p(longest) / longest
        for a in range(size):
            classes[a].x *= math.exp(damping * step[a])


@helper
def _log_weight(one: Any, other: Any, simple: bool) -> float:
    return math.log1p(one.x * other.x) if simple else one.x * other.x


@kernel
def log_pairings(
    classes: np.ndarray, starts: np.ndarray, rules: Rules, work: np.ndarray, out: np.ndarray
) -> None:
    """For each run of classes, the log of the pairings of its stubs that the rules allow.

    ``work`` has three more rows than the longest run.
    """
    for run in range(starts.size - 1):
        part = classes[starts[run] : starts[run + 1]]
        size, total, all_variance = part.size, 0.0, 0.0
        if size == 1 and rules.simple and part[0].degree == part[0].count - 1:  # A clique.
            out[run] = part[0].count * math.lgamma(part[0].count)
            continue
        _fit(part, rules, work)
        for a in range(size):
            one = part[a]
            degree, variance = one.degree, work[size + 1, a]
            for b in range(a + 1):
                total += _pairs(part, a, b, rules.directed) * _log_weight(
                    one, part[b], rules.simple
                )
            total += one.count * degree * (math.log(degree / one.x) - 1)
            # The chance of just this degree, as a binomial of that variance over a Poisson.
            kept = min(max(variance / max(work[size + 2, a], 1e-300), 1e-9), 1 - 1e-9)
            trials = degree / (1 - kept)
            total += one.count * (_stirling_gap(trials) - _stirling_gap(trials * kept))
            total -= one.spread * max(1 / max(kept * degree, 1.0) - 1 / degree, 0.0) / 2
            # The classes' totals are not independent.
            total += math.log(math.sqrt(variance + _CERTAIN) / work[a, a])
            all_variance += variance / 2
        # The degrees' sum is even, which makes each possible sequence twice as likely.
        out[run] = total + math.log(2) * min(all_variance, 1.0)


@kernel
def forbidden_pairs(classes: np.ndarray, starts: np.ndarray, rules: Rules) -> tuple[float, float]:
    """The log weight and the expected edges of the pairs within each run, at their classes' x."""
    weight = edges = 0.0
    for run in range(starts.size - 1):
        part = classes[starts[run] : starts[run + 1]]
        for a in range(part.size):
            for b in range(a + 1):
                pairs, odds = _pairs(part, a, b, rules.directed), part[a].x * part[b].x
                # A lower bound on log(1 + odds), which is safe and spares the logarithm.
                weight += pairs * odds / (1 + odds / 2 * rules.simple)
                edges += pairs * odds / (1 + odds * rules.simple)
    return weight, edges


@kernel
def log_choices(totals: np.ndarray, chosen: np.ndarray) -> float:
    ways = 0.0
    for place in range(totals.size):
        ways += log_choose(totals[place], chosen[place])
    return ways
