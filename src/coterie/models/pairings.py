"""How many pairings of stubs make a graph with given degrees. See docs/evidence.md.

``degrees`` has a column for each node, and one row, or with directions a row each for out and in.
``members`` is the nodes in order of group, and ``starts`` is where each group starts.
"""

import math

import numpy as np

from coterie.kernels import pairings
from coterie.kernels.pairings import CLASS, Rules
from coterie.multilevel.level import identity

# Degrees that agree in so many bits form a class, and a fit may stop so many nats short. Both can
# only raise a count. That is safe for the model's counts, so only the null's is held close.
_NULL_BITS, _NULL_TOLERANCE = 4, 1e-3
_MODEL_BITS, _MODEL_TOLERANCE = 2, 0.1
# A community with this share of the outer stubs bends the fit, so the fit keeps it apart.
_LARGE_SHARE = 0.1
# One for each side and each class of degree that a 32-bit float can reach.
_NO_PLACES = np.full(2 * 130 << _NULL_BITS, -1, np.int32)


def log_whole(degrees: np.ndarray, simple: bool) -> float:
    """Of the whole graph."""
    n = degrees.shape[1]
    classes, _ = _classes(degrees, identity(n), np.array([0, n]), _NULL_BITS)
    return _count(classes, np.array([0, classes.size]), _rules(degrees, simple, _NULL_TOLERANCE))


def log_inner(degrees: np.ndarray, members: np.ndarray, starts: np.ndarray, simple: bool) -> float:
    """Of each group as a graph of its own."""
    classes, starts = _classes(degrees, members, starts, _MODEL_BITS)
    return _count(classes, starts, _rules(degrees, simple, _MODEL_TOLERANCE))


def log_outer(degrees: np.ndarray, members: np.ndarray, starts: np.ndarray, simple: bool) -> float:
    """With no pair inside any group but group 0."""
    classes, starts = _classes(degrees, members, starts, _MODEL_BITS)
    if not classes.size:
        return 0.0
    rules, stubs = _rules(degrees, simple, _MODEL_TOLERANCE), degrees.sum()
    place, merged = _NO_PLACES.copy(), np.empty_like(classes)
    size = pairings.merge_classes(classes, starts, _LARGE_SHARE * stubs, place, merged)
    log_pairings = _count(merged, np.array([0, size]), rules)
    # The other groups' inner pairs are taken out at the fitted x, and the rest then scaled up.
    weight, edges = pairings.forbidden_pairs(classes, starts[1:], rules, place, merged)
    return log_pairings - weight + edges + stubs / 2 * math.log1p(-2 * edges / stubs)


def log_choices(stubs: np.ndarray, chosen: np.ndarray) -> float:
    """The ways to choose so many of each group's stubs."""
    return sum(pairings.log_choices(np.ascontiguousarray(row), chosen) for row in stubs)


def _rules(degrees: np.ndarray, simple: bool, tolerance: float) -> Rules:
    return Rules(len(degrees) > 1, simple, tolerance)


def _classes(
    degrees: np.ndarray, members: np.ndarray, starts: np.ndarray, bits: int
) -> tuple[np.ndarray, np.ndarray]:
    room = min(len(degrees) * (starts[-1] - starts[0]), _NO_PLACES.size * starts.size)
    classes, class_starts = np.empty(room, CLASS), np.zeros(starts.size, np.int64)
    degrees, place = np.ascontiguousarray(degrees), _NO_PLACES.copy()
    pairings.tabulate(members, starts, degrees, bits, place, classes, class_starts)
    return classes[: class_starts[-1]], class_starts


def _count(classes: np.ndarray, starts: np.ndarray, rules: Rules) -> float:
    longest = int((starts[1:] - starts[:-1]).max(initial=0))
    return pairings.log_pairings(classes, starts, rules, np.empty((longest + 3, longest)))
