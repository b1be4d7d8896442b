"""Metropolis proposals for a membership vector under a Dirichlet prior."""

import math

import numpy as np

from coterie.kernels.jit import helper
from coterie.kernels.random import gamma, uniform

# Keeps the ratio of two memberships finite when a small alpha underflows a gamma draw.
TINY = 1e-150
_WIDEST_STEP = 6.0


@helper
def redivide(
    first: float, second: float, alpha: float, afresh: bool, stream: np.ndarray
) -> tuple[float, float, float]:
    """Share the sum of two memberships anew: from the prior, or by a step in their log ratio.

    Returns both, and the log of what the prior and the proposal add to the acceptance ratio.
    """
    if afresh:
        one, other = max(gamma(stream, alpha), TINY), max(gamma(stream, alpha), TINY)
    else:
        # Cubing mixes short steps with long ones, so that no step size has to be tuned.
        step = _WIDEST_STEP * (2 * uniform(stream) - 1) ** 3
        one, other = first * math.exp(step), second
    scale = (first + second) / (one + other)
    one, other = max(one * scale, TINY), max(other * scale, TINY)
    return one, other, 0.0 if afresh else alpha * math.log(one / first * (other / second))


@helper
def accepts(log_ratio: float, stream: np.ndarray) -> bool:
    return log_ratio >= 0 or (log_ratio > -30 and uniform(stream) < math.exp(log_ratio))


@helper
def normalise(vectors: np.ndarray, row: int) -> None:
    """Give a row unit length."""
    squares = 0.0
    for c in range(vectors.shape[1]):
        squares += vectors[row, c] ** 2
    scale = 1 / math.sqrt(squares)
    for c in range(vectors.shape[1]):
        vectors[row, c] *= scale
