"""A start for local moves that sees groups too large and faint for them to find alone."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from coterie.graph.sums import neighbour_sums
from coterie.multilevel.level import Level, renumber
from coterie.runtime.context import Context

# A wave starts with 1 / n of its energy in any pattern, so a large graph needs more steps.
_FEWEST_STEPS, _STEPS_A_DOUBLING = 20, 1.5
# Noise keeps its height, give or take; a pattern worth any evidence grows by 1.3 a step.
_LAST_STEPS, _GROWTH = 4, 1.1
_LEAST_ABSENT = 0.01


class Wave(NamedTuple):
    signs: np.ndarray
    grows: bool


def waves(level: Level, labels: np.ndarray, context: Context) -> Iterator[Wave]:
    """Noise spread along walks that never step straight back, less its mean in each group.

    Noise fades from such walks far sooner than from ordinary ones, and hubs do not trap them
    (Krzakala and others 2013). No link may join groups.
    """
    n, degrees = level.n_nodes, np.diff(level.indptr).astype(np.float64)
    volume = np.maximum(np.bincount(labels, degrees), 1)
    # A link is less of a surprise in a dense group, so noise is weaker there.
    absent = np.maximum(1 - volume / np.maximum(np.bincount(labels), 2) ** 2, _LEAST_ABSENT)
    # Walks multiply at another rate in each group, which must not overflow.
    branching = np.maximum(np.bincount(labels, degrees**2) / volume - 1, 1)
    growth = np.sqrt(branching * absent).take(labels)
    fading, labels = (degrees - 1) / branching.take(labels), labels.astype(np.intp)
    steps = max(_FEWEST_STEPS, round(_STEPS_A_DOUBLING * math.log2(n)))
    while True:
        wave, earlier, height = context.order(n) - (n - 1) / 2, np.zeros(n), 0.0
        for step in range(steps):
            if step == steps - _LAST_STEPS:
                height = np.abs(wave).sum()
            around = neighbour_sums(level.indptr, level.indices, wave, context.pool)
            wave, earlier = around / growth - fading * earlier, wave
            wave -= degrees * (np.bincount(labels, wave) / volume).take(labels)
        context.on_sweep()
        yield Wave(wave > 0, bool(np.abs(wave).sum() > height * _GROWTH**_LAST_STEPS))


def parted(labels: np.ndarray, by: Iterable[Wave]) -> tuple[np.ndarray, int]:
    """Part each group by the signs of the waves, and count the parts."""
    for wave in by:
        labels = 2 * labels + wave.signs
    return labels, renumber(labels, int(labels.max()) + 1)
