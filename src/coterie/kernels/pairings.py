"""Counting the graphs with given degrees, by a saddlepoint approximation. See docs/evidence.md.

Nodes of nearly one degree form a *class*. Two classes may be linked if they are not in one
``block``, where block 0 is free; with ``directed``, their sides must differ too. The side is the
last bit of the ``key``.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.statistics import log, log_choose

# ``degree`` is a class's mean, ``spread`` the sum of squared deviations, ``x`` the fitted factor.
CLASS = np.dtype(
    [(name, np.int32) for name in ("key", "block")]
    + [(name, np.float64) for name in ("count", "degree", "spread", "x")]
)
_MOST_STEPS = 60
_MANTISSA_BITS = 23  # of a float32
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
    bits: int,
    place: np.ndarray,
    classes: np.ndarray,
    class_starts: np.ndarray,
) -> None:
    """The classes of each group, whose degrees agree in so many ``bits`` after their first.

    ``degrees`` has a row a side, and ``place`` is -1 for each key.
    """
    count = 0
    for group in range(starts.size - 1):
        first = count
        for side in range(degrees.shape[0]):
            for node in members[starts[group] : starts[group + 1]]:
                degree = degrees[side, np.uint32(node)]
                if degree < 0.5:
                    continue
                # A float's bits rise with its value, so its first bits are a rounded logarithm.
                height = np.float32(degree + 0.25).view(np.int32) - np.float32(0.5).view(np.int32)
                key = np.uint32(2 * (height >> (_MANTISSA_BITS - bits)) + side)
                if place[key] < first:
                    place[key] = count
                    _open(classes[count], key, 0)
                    count += 1
                _add(classes[np.uint64(place[key])], 1.0, degree, 0.0)
        _close(classes[first:count])
        class_starts[group + 1] = count


@helper
def _open(new: Any, key: int, block: int) -> None:
    new.key, new.block = key, block
    new.count = new.degree = new.spread = 0.0


@helper
def _add(found: Any, count: float, degree: float, spread: float) -> None:
    found.count += count
    found.degree += count * degree
    found.spread += count * degree * degree + spread


@helper
def _close(classes: np.ndarray) -> None:
    """Turn the sums of degrees and their squares into means and deviations."""
    for one in classes:
        one.degree /= one.count
        one.spread -= one.count * one.degree * one.degree


@kernel
def merge_classes(
    classes: np.ndarray, starts: np.ndarray, large: float, place: np.ndarray, merged: np.ndarray
) -> int:
    """Make a block of each group but the first with ``large`` stubs, and block 0 of all the rest.

    ``place`` is -1s, for each key, and is left at the place in ``merged`` of block 0's classes.
    """
    count = 0
    for group in range(starts.size - 1):
        part, stubs = classes[starts[group] : starts[group + 1]], 0.0
        for one in part:
            stubs += one.count * one.degree
        block = group * (stubs >= large)
        for one in part:
            found = -1 if block else place[one.key]
            if found < 0:
                found, count = count, count + 1
                _open(merged[found], one.key, block)
            if not block:
                place[one.key] = found
            one.block = block
            _add(merged[found], one.count, one.degree, one.spread)
    _close(merged[:count])
    return count


@helper
def _pairs(classes: np.ndarray, one: int, other: int, directed: bool) -> float:
    """The pairs of nodes between two classes, or within one, that may be linked."""
    a, b = classes[one], classes[other]
    if (a.block == b.block and a.block) or (directed and not (a.key ^ b.key) & 1):
        return 0.0
    return a.count * b.count if one != other else a.count * (a.count - 1) / 2


@helper
def _stirling_gap(value: float) -> float:
    """``log(value!) - value * log(value) + value``, by Gosper's form where that is not small."""
    if value < 1:
        return math.lgamma(value + 1) + value - value * math.log(max(value, 1e-300))
    return 0.5 * log(math.pi * (2 * value + 1 / 3 + 1 / (36 * value + 12)))


@helper
def _factor(matrix: np.ndarray, size: int) -> None:
    """Cholesky's factor of the lower triangle, in place."""
    for column in range(size):
        # The column is copied to the free upper triangle, so that the updates run along rows.
        copied = matrix[column]
        copied[column] = root = math.sqrt(max(copied[column], _CERTAIN))
        for row in range(column + 1, size):
            entries = matrix[row]
            entries[column] = copied[row] = entry = entries[column] / root
            for later in range(np.uint64(column + 1), np.uint64(row + 1)):
                entries[later] -= entry * copied[later]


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
    odds = one.x * other.x
    if not simple:
        return odds
    return log(1 + odds) if odds > 1e-3 else odds * (1 - odds * (1 / 2 - odds / 3))


@kernel
def log_pairings(classes: np.ndarray, starts: np.ndarray, rules: Rules, work: np.ndarray) -> float:
    """The log of the pairings that the rules allow, of the stubs within each run of classes.

    ``work`` has three more rows than the longest run.
    """
    total = 0.0
    for run in range(starts.size - 1):
        part = classes[starts[run] : starts[run + 1]]
        size, all_variance = part.size, 0.0
        if size == 1 and rules.simple and part[0].degree == part[0].count - 1:  # A clique.
            total += part[0].count * math.lgamma(part[0].count)
            continue
        _fit(part, rules, work)
        for a in range(size):
            one = part[a]
            degree, variance = one.degree, work[size + 1, a]
            for b in range(a + 1):
                total += _pairs(part, a, b, rules.directed) * _log_weight(
                    one, part[b], rules.simple
                )
            total += one.count * degree * (log(degree / one.x) - 1)
            # The chance of just this degree, as a binomial of that variance over a Poisson.
            kept = min(max(variance / max(work[size + 2, a], 1e-300), 1e-9), 1 - 1e-9)
            trials = degree / (1 - kept)
            total += one.count * (_stirling_gap(trials) - _stirling_gap(trials * kept))
            total -= one.spread * max(1 / max(kept * degree, 1.0) - 1 / degree, 0.0) / 2
            # The classes' totals are not independent.
            total += log(math.sqrt(variance + _CERTAIN) / work[a, a])
            all_variance += variance / 2
        # The degrees' sum is even, which makes each possible sequence twice as likely.
        total += math.log(2) * min(all_variance, 1.0)
    return total


@kernel
def forbidden_pairs(
    classes: np.ndarray, starts: np.ndarray, rules: Rules, place: np.ndarray, merged: np.ndarray
) -> tuple[float, float]:
    """The log weight and the expected edges of the pairs within each group of block 0.

    The classes are as `merge_classes` left them, and the merged ones have been fitted.
    """
    weight = edges = 0.0
    for run in range(starts.size - 1):
        part = classes[starts[run] : starts[run + 1]]
        for a in range(part.size):
            part[a].x = 0.0 if part[a].block else merged[place[part[a].key]].x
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
