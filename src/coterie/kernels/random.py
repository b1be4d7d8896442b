"""Seeded random numbers for kernels: SplitMix64, whose whole state is one word.

`stream` makes a state in Python. The other functions are for kernels alone, and advance it.
"""

import math

import numpy as np

from coterie.kernels.jit import helper

_WORDS_IN_A_CACHE_LINE = 8


def stream(seed: int, *place: int) -> np.ndarray:
    """The state of a generator. Each ``place``, such as a chain's number, has its own numbers."""
    # Only the first word is used: the rest keep two threads' states off one cache line.
    sequence = np.random.SeedSequence(seed, spawn_key=place)
    return sequence.generate_state(_WORDS_IN_A_CACHE_LINE, np.uint64)


@helper
def uniform(state: np.ndarray) -> float:
    """A number strictly between 0 and 1."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return (np.int64(bits >> np.uint64(12)) + 0.5) * 2.0**-52


@helper
def normal(state: np.ndarray) -> float:
    """A standard normal number, by Box and Muller's method."""
    return math.sqrt(-2.0 * math.log(uniform(state))) * math.cos(2.0 * math.pi * uniform(state))


@helper
def gamma(state: np.ndarray, shape: float) -> float:
    """A gamma number of scale 1, by Marsaglia and Tsang's method. It is never exactly 0."""
    shrink = 1.0
    if shape < 1.0:
        shrink = uniform(state) ** (1.0 / shape)
        shape += 1.0
    centre = shape - 1.0 / 3.0
    step = 1.0 / math.sqrt(9.0 * centre)
    while True:
        x = normal(state)
        cube = (1.0 + step * x) ** 3
        if cube > 0.0 and (
            math.log(uniform(state)) < 0.5 * x * x + centre * (1.0 - cube + math.log(cube))
        ):
            return max(centre * cube * shrink, 1e-300)
