"""The models that `detect` compares, and how a graph is put to them. See docs/evidence.md."""

import math
from dataclasses import dataclass

import numpy as np

from coterie.kernels import evidence as terms
from coterie.search.level import NO_WEIGHTS, Level

# Weights are ranked in this many classes: finer ones add no power, and cost a full sort by index.
_RANK_CLASSES = 1024


@dataclass(frozen=True, slots=True)
class Model:
    """A null, with the constants of one graph."""

    null: str
    entries: np.ndarray

    @classmethod
    def of(cls, level: Level, null: str) -> "Model":
        n, _, _, stub_pairs, _ = level.masses.sum(axis=0)
        m = level.indices.size / 2
        entries = np.zeros(terms.MODEL_ENTRIES)
        entries[[terms.N_NODES, terms.N_EDGES]] = n, m
        entries[terms.WEIGHTED] = len(level.channels) > 1
        if null == "degree":
            entries[terms.BY_DEGREE] = True
            pairings = math.lgamma(2 * m + 1) - math.lgamma(m + 1) - m * math.log(2)
            entries[terms.NULL_TERM] = pairings - stub_pairs / (4 * m - 2)
        else:
            entries[terms.NULL_TERM] = terms.log_choose_exactly(n * (n - 1) / 2, m)
        return cls(null, entries)


def base_level(indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray | None) -> Level:
    """The graph as the evidence sees it: its edges, and the ranks of any weights that differ."""
    degrees = np.diff(indptr)
    masses = np.zeros((degrees.size, terms.MASS_COLUMNS))
    masses[:, terms.SIZE] = 1
    masses[:, terms.VOLUME] = degrees
    masses[:, terms.STUB_PAIRS] = degrees * (degrees - 1)
    if weights is None or weights.min() == weights.max():
        return Level(indptr, indices, (NO_WEIGHTS,), masses, (terms.EDGES,))
    channels = NO_WEIGHTS, weight_ranks(weights)
    return Level(indptr, indices, channels, masses, (terms.EDGES, terms.RANKS))


def weight_ranks(weights: np.ndarray) -> np.ndarray:
    """Each weight's middle rank as a share of all, so that ranks average one half."""
    ordered = np.sort(weights)
    step = max(1, ordered.size // _RANK_CLASSES)
    # A value that fills a step is a class of its own, so what follows it must start the next.
    edges = np.unique(ordered[::step])
    starts = np.union1d(np.searchsorted(ordered, edges), np.searchsorted(ordered, edges, "right"))
    starts = starts[starts < ordered.size]
    middles = (starts + np.append(starts[1:], ordered.size)) / (2 * ordered.size)
    ranks = np.empty(weights.size, np.float32)
    terms.look_up(weights, ordered[starts], middles.astype(np.float32), ranks)
    return ranks


def degree_saving(degrees: np.ndarray, groups: np.ndarray) -> float:
    """Nats saved by stating the degrees outright, against leaving them to the uniform model.

    Under that model the degrees of a group are binomial, with the group's own mean. Stated
    outright they follow their histogram or a bell curve, whichever is briefer with its own cost.
    """
    n = degrees.size
    frequency = np.bincount(degrees)
    values = np.flatnonzero(frequency)
    frequency = frequency[values]
    log_choices = frequency @ [terms.log_choose_exactly(n - 1.0, float(d)) for d in values]
    filled = groups[groups[:, terms.SIZE] > 0]
    stubs, room = filled[:, terms.VOLUME], filled[:, terms.SIZE] * (n - 1)
    binomial = log_choices + _sum_x_log(stubs, room) + _sum_x_log(room - stubs, room)
    histogram = _sum_x_log(frequency, n) - 0.5 * np.log(2 * np.pi * frequency).sum()
    histogram -= terms.log_choose_exactly(float(values[-1] - values[0] + 1), float(values.size))
    mean, variance = degrees.mean(), degrees.var()
    bell = -np.inf
    if variance > 1:
        bell = -n / 2 * math.log(2 * math.pi * math.e * variance) - math.log(n) / 2
    return max(histogram, bell) - binomial


def _sum_x_log(counts: np.ndarray, out_of: np.ndarray | float) -> float:
    return float(counts @ np.log(np.maximum(counts, 1) / out_of))
