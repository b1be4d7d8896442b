"""How many pairings of stubs make a graph with given degrees. See docs/evidence.md.

``degrees`` has a column for each node, and one row, or with directions a row each for out and in.
``grouped`` is the nodes in order of group, and where each group starts.
"""

import math
from functools import partial

import numpy as np

from coterie.kernels import pairings
from coterie.kernels.pairings import CLASS, Rules
from coterie.runtime.threads import ThreadPool, even_cuts

Grouped = tuple[np.ndarray, np.ndarray]

# Degrees within this share of each other form a class, and a fit may stop so many nats short. Both
# can only raise a count. That is safe for the model's counts, so only the null's is held close.
_NULL_WIDTH, _NULL_TOLERANCE = 0.05, 1e-3
_MODEL_WIDTH, _MODEL_TOLERANCE = 0.2, 0.1
# A community with this share of the outer stubs bends the fit, so the fit keeps it apart.
_LARGE_SHARE = 0.1


def log_whole(degrees: np.ndarray, simple: bool) -> float:
    """Of the whole graph."""
    n = degrees.shape[1]
    classes, _ = _classes(degrees, (np.arange(n, dtype=np.int32), np.array([0, n])), _NULL_WIDTH)
    return _count(classes, Rules(len(degrees) > 1, simple, _NULL_TOLERANCE))


def log_parts(
    inner: np.ndarray, outer: np.ndarray, grouped: Grouped, simple: bool, pool: ThreadPool
) -> float:
    """Of each group's inner stubs as a graph of their own, and of the outer stubs."""
    jobs = (
        partial(_classes, inner, grouped, _MODEL_WIDTH),
        partial(log_outer, outer, grouped, simple),
    )
    (classes, starts), log_between = pool.run_each(jobs, inner.size)
    rules, lengths = Rules(len(inner) > 1, simple, _MODEL_TOLERANCE), np.diff(starts)
    counts, longest = np.empty(lengths.size), lengths.max()
    work = np.append(0, np.cumsum(lengths * (lengths + 10)))
    cuts = even_cuts(work, pool.shares(work[-1]))

    def count(share: int) -> None:
        first, stop = cuts[share], cuts[share + 1]
        scratch = np.empty((longest + 3, longest))
        pairings.log_pairings(classes, starts[first : stop + 1], rules, scratch, counts[first:])

    pool.run(count, cuts.size - 1)
    return float(counts.sum() + log_between)


def log_outer(degrees: np.ndarray, grouped: Grouped, simple: bool) -> float:
    """With no pair inside any group but group 0."""
    classes, starts = _classes(degrees, grouped, _MODEL_WIDTH)
    if not classes.size:
        return 0.0
    rules, stubs = Rules(len(degrees) > 1, simple, _MODEL_TOLERANCE), degrees.sum()
    by_group = np.bincount(classes["group"], classes["count"] * classes["degree"], starts.size - 1)
    large = by_group >= _LARGE_SHARE * stubs
    large[0] = False
    merged, place = _merged(classes, (large.cumsum() * large)[classes["group"]])
    log_pairings = _count(merged, rules)
    # The other groups' inner pairs are taken out at the fitted x, and the rest then scaled up.
    classes["x"] = merged["x"][place] * ~large[classes["group"]]
    weight, edges = pairings.forbidden_pairs(classes, starts[1:], rules)
    return log_pairings - weight + edges + stubs / 2 * math.log1p(-2 * edges / stubs)


def log_choices(stubs: np.ndarray, chosen: np.ndarray) -> float:
    """The ways to choose so many of each group's stubs."""
    return sum(pairings.log_choices(np.ascontiguousarray(row), chosen) for row in stubs)


def _classes(degrees: np.ndarray, grouped: Grouped, width: float) -> tuple[np.ndarray, np.ndarray]:
    members, starts = grouped
    keys = (np.log(np.maximum(degrees, 1, dtype=np.float32)) / math.log1p(width)).astype(np.int32)
    n_keys = 2 * keys.max() + 2
    classes = np.empty(min(degrees.size, n_keys * starts.size), CLASS)
    class_starts, place = np.zeros_like(starts), np.full(n_keys, -1)
    degrees = np.ascontiguousarray(degrees)
    pairings.tabulate(members, starts, degrees, keys, place, classes, class_starts)
    return classes[: class_starts[-1]], class_starts


def _merged(classes: np.ndarray, blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One class for each block and key, and the place of each given class among those."""
    n_keys = classes["key"].max() + 1
    codes = blocks * n_keys + classes["key"]
    used = np.bincount(codes) > 0
    place = (used.cumsum() - 1)[codes]
    merged = np.zeros(np.count_nonzero(used), CLASS)
    merged["block"][place], merged["side"][place] = blocks, classes["side"]
    count, degree = classes["count"], classes["degree"]
    merged["count"] = np.bincount(place, count)
    merged["degree"] = np.bincount(place, count * degree) / merged["count"]
    deviations = count * np.square(degree - merged["degree"][place])
    merged["spread"] = np.bincount(place, classes["spread"] + deviations)
    return merged, place


def _count(classes: np.ndarray, rules: Rules) -> float:
    size, count = classes.size, np.empty(1)
    pairings.log_pairings(classes, np.array([0, size]), rules, np.empty((size + 3, size)), count)
    return float(count[0])
