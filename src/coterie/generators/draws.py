"""The checks and random draws that the generators share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.runtime.options import check_number, check_whole

MAX_NODES = 500_000_000
MAX_EDGES = 1_000_000_000

Integers = NDArray[np.int64]


class Planted(NamedTuple):
    """A graph, and the group in which each of its nodes was planted."""

    graph: Graph
    labels: Integers


def planted_labels(size: Integers) -> Integers:
    return np.repeat(np.arange(len(size)), size)


def power_law(
    random: np.random.Generator, n: int, degree: float, exponent: float, max_degree: float | None
) -> NDArray[np.float64]:
    """Expected degrees with a heavy tail, which average ``degree`` and stop at ``max_degree``."""
    check_number("exponent", exponent, 1.5)
    max_degree = max(np.sqrt(n * degree), degree) if max_degree is None else max_degree
    check_number("max_degree", max_degree, degree)
    if degree == 0:
        return np.zeros(n)
    return _scale_under_cap(1 + random.pareto(exponent - 1, n), degree, max_degree)


def draw_edges(
    random: np.random.Generator,
    starts: NDArray[np.float64],
    source_size: Integers,
    appeal: NDArray[np.float64],
    target_size: Integers,
    mixing: float,
) -> tuple[Integers, Integers]:
    """Let each source start so many edges on average, which pick their targets by ``appeal``.

    Sources and targets are each in groups of the given sizes. A share ``mixing`` of the edges
    leave their group.
    """
    check_number("mixing", mixing, 0, 1)
    source = np.repeat(np.arange(len(starts)), random.poisson(starts))
    if not source.size:
        return source, source
    # Each target owns a stretch of a line, as long as its appeal; an edge picks a point.
    line = np.cumsum(appeal)
    ends = line[np.cumsum(target_size) - 1]
    group = planted_labels(source_size)[source]
    length = np.diff(ends, prepend=0)[group]
    leaves = random.random(len(source)) < (mixing if len(target_size) > 1 else 0)
    offset = random.random(len(source)) * np.where(leaves, line[-1] - length, -length)
    return source, np.searchsorted(line, (ends[group] + offset) % line[-1])


def distinct_pairs(keys: Integers, n: int) -> tuple[Integers, Integers]:
    """The ends of each distinct ``source * n + target``. The keys are sorted in place."""
    keys.sort()
    return np.divmod(keys[np.diff(keys, prepend=-1) != 0], max(n, 1))


def _scale_under_cap(values: NDArray[np.float64], mean: float, cap: float) -> NDArray[np.float64]:
    """Scale the values so that they have the given mean once they are clipped at the cap."""
    cap = min(cap, mean * len(values))
    rising = np.sort(values)
    clipped = np.arange(len(values))[::-1]
    # Each guess at how many values get clipped gives a lower bound, and the right one is tight.
    scale = np.max((mean * len(values) - cap * clipped) / np.cumsum(rising))
    return np.minimum(values * scale, cap)


def seeded(seed: int) -> np.random.Generator:
    check_whole("seed", seed, 0, 2**64 - 1)
    return np.random.default_rng(seed)


def group_sizes(sizes: ArrayLike) -> Integers:
    refusal = CoterieError("sizes must be a list of whole numbers, each at least 1")
    try:
        size = np.asarray(sizes)
    except ValueError:  # ragged
        raise refusal from None
    if size.ndim != 1 or (size.size and (size.dtype.kind not in "iu" or size.min() < 1)):
        raise refusal
    check_whole("the number of nodes", int(size.sum(dtype=float)), 0, MAX_NODES)
    return size.astype(np.int64)


def check_edges(edges: float) -> None:
    if edges > MAX_EDGES:
        raise CoterieError(f"this would make about {edges:,.0f} edges; the limit is {MAX_EDGES:,}")
