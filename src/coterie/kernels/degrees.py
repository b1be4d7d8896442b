"""What a graph's degrees give: its nodes' stats, and the log-probability of stating them."""

import math

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.statistics import EDGES, SIZE, STUB_PAIRS, VOLUME, log_choose

# A degree that is all but certain still has a bell of about this variance.
_LEAST_VARIANCE = 0.16


@helper
def _x_log(count: float, out_of: float) -> float:
    return count * math.log(max(count, 1.0) / out_of)


@helper
def _binomial(size: float, stubs: float, n: float) -> float:
    room = size * (n - 1)
    return _x_log(stubs, room) + _x_log(room - stubs, room)


@kernel
def fill_stats(indptr: np.ndarray, stats: np.ndarray) -> None:
    """The statistics of each single node."""
    for node in range(stats.shape[0]):
        degree = np.float64(indptr[node + 1] - indptr[node])
        stats[node, EDGES] = stats[node, -1] = 0
        stats[node, SIZE], stats[node, VOLUME] = 1, degree
        stats[node, STUB_PAIRS] = degree * (degree - 1)


@kernel
def without_groups(frequency: np.ndarray, n: float, stubs: float) -> tuple[float, float]:
    """Outright, by a histogram or a bell curve, and as one binomial. Both leave out C(n - 1, d)."""
    histogram = choices = variance = values = 0.0
    least = -1
    for degree in range(frequency.size):
        count = np.float64(frequency[degree])
        if count:
            least = degree if least < 0 else least
            values += 1
            histogram += _x_log(count, n) - 0.5 * math.log(2 * math.pi * count)
            choices += count * log_choose(n - 1, np.float64(degree))
            variance += count * (degree - stubs / n) * (degree - stubs / n) / n
    outright = histogram - log_choose(np.float64(frequency.size - least), values)
    if variance > 1:
        bell = -n / 2 * math.log(2 * math.pi * math.e * variance) - math.log(n) / 2
        outright = max(outright, bell)
    return outright - choices, _binomial(n, stubs, n)


@kernel
def with_groups(groups: np.ndarray, n: float) -> tuple[float, float, float]:
    """As the uniform model has them in these groups, and with the groups as classes of degree.

    Last comes the variance of the degrees, over what the uniform model expects.
    """
    binomial = narrowing = naming = dispersion = 0.0
    for group in range(groups.shape[0]):
        size, stubs = groups[group, SIZE], groups[group, VOLUME]
        if size:
            binomial += _binomial(size, stubs, n)
            naming += _x_log(size, n)
            # In a dense group, degrees vary less than one binomial would have them.
            mean, inner = stubs / size, 2 * groups[group, EDGES] / size
            seen, outer = groups[group, STUB_PAIRS] / size + mean - mean * mean, mean - inner
            narrow = inner * (1 - inner / max(size - 1, 1.0)) + outer * (1 - outer / n)
            narrow = max(narrow, _LEAST_VARIANCE)
            wide = max(mean * (1 - mean / (n - 1)), narrow)
            narrowing += size * (math.log(wide / narrow) + seen * (1 / wide - 1 / narrow)) / 2
            dispersion += size / n * seen / narrow
    return binomial + narrowing, binomial + naming, dispersion
