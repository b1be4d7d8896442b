"""The records that the models' kernels share, and the logarithms that they all take.

The *statistics* of a node or a group are a row of sums: its size, then three columns for each
channel of the links. A model is a list of *terms*. Each group adds to each term's *totals*, and the
score is a function of those, so any change to a partition is scored in constant time.
"""

import math
from typing import NamedTuple

import numpy as np

from coterie.kernels.jit import helper, kernel

# Channel 0 counts the edges. Its columns are the inner edges, the sum of degrees, and the sum of
# degree * (degree - 1) or, with directions, of out-degrees. Other channels follow in that order.
SIZE, EDGES, VOLUME, STUB_PAIRS = range(4)
COLUMNS_A_CHANNEL = 3

# Group 0 holds the nodes that are in no community, and is often empty.
BACKGROUND = 0

UNIFORM, DEGREE, DIRECTED, RANKS = range(4)

# A term adds ``scale * fit + offset`` to the score. Its ``sign`` is -1 if its edges avoid
# communities, and its ``column`` is the first of its channel's.
TERM = np.dtype(
    [(name, np.int64) for name in ("kind", "channel", "column")]
    + [(name, np.float64) for name in ("sign", "n_nodes", "n_edges", "null", "scale", "offset")]
)

# Only the first term's totals hold ``groups``, ``communities`` and ``sizes``, for the prior.
TOTALS = np.dtype(
    [(name, np.float64) for name in ("groups", "communities", "sizes")]
    + [(name, np.float64) for name in ("members", "fit", "count_cost", "inner", "excess")]
    + [(name, np.float64) for name in ("pairs", "fifth_powers", "sixth_powers", "loose")]
)


class Objective(NamedTuple):
    """A model as the kernels see it. With ``least_size`` over 0, moves keep every group."""

    terms: np.ndarray
    volume: float  # the sum of the degrees
    charges_labels: bool = True
    least_size: float = 0.0
    most_size: float = math.inf


class Rows(NamedTuple):
    """A level's links: channel 0, which is empty if it is all ones, and a row for each other."""

    indptr: np.ndarray
    indices: np.ndarray
    counts: np.ndarray
    channels: np.ndarray


_LOG_FACTORIALS = np.array([math.lgamma(value + 1) for value in range(2048)])
_MANTISSAS = 1 + (np.arange(256) + 0.5) / 256
_INVERSES, _LOGS = 1 / _MANTISSAS, np.log(_MANTISSAS)


@helper
def log(value: float) -> float:
    """Of a positive number, to 14 digits. Unlike calls to the library's, several can overlap."""
    bits = np.float64(value).view(np.int64)
    step = np.uint64((bits >> 44) & 255)
    rest = np.int64(bits & (2**52 - 1) | 1023 << 52).view(np.float64) * _INVERSES[step] - 1
    series = rest + rest * rest * (rest * (1 / 3 - rest / 4) - 1 / 2)
    return ((bits >> 52) - 1023) * math.log(2) + _LOGS[step] + series


@helper
def log_gamma(value: float) -> float:
    """Stirling's series, which is within 0.003 from 1 up, and far faster than ``lgamma``."""
    return (value - 0.5) * log(value) - value + 0.5 * math.log(2 * math.pi) + 1 / (12 * value)


@helper
def log_factorial(value: float) -> float:
    """Of a whole number."""
    if value < _LOG_FACTORIALS.size:
        return _LOG_FACTORIALS[np.uint64(max(value, 0.0))]
    return log_gamma(value + 1)


@kernel
def log_choose(total: float, chosen: float) -> float:
    if total < 1e7:
        return log_factorial(total) - log_factorial(chosen) - log_factorial(total - chosen)
    # The difference of two huge factorials would round away the nats that decide a move.
    chosen = min(chosen, total - chosen)
    falling = chosen * (log(total) - 1) - (total - chosen + 0.5) * math.log1p(-chosen / total)
    return falling - log_factorial(chosen)


@helper
def log_add(one: float, other: float) -> float:
    gap = abs(one - other)
    return max(one, other) + (math.log1p(math.exp(-gap)) if gap < 30 else 0.0)
