"""The terms of the weights, whose null shuffles their ranks. See docs/evidence.md."""

import math
from typing import Any

from coterie.kernels.jit import helper

# The prior scale of the standard score: wide, since real effects run to tens of deviations.
_EFFECT_SCALE = 10.0


@helper
def add_ranks(totals: Any, sign: float, edges: float, ranks: float) -> bool:
    """Add any group, and say whether its edges are heavier than chance. Ranks average one half."""
    totals.pairs += sign * edges
    totals.excess += sign * (ranks - edges / 2)
    return 2 * ranks > edges + 1e-6


@helper
def rank_fit(totals: Any, term: Any) -> float:
    """From Wilcoxon's sum of the ranks of the inner edges."""
    inner, m = totals.pairs, term.n_edges
    variance = inner * (m - inner) * (m + 1) / (12 * m * m)
    if variance <= 0:
        return 0.0
    widening = 1 + _EFFECT_SCALE**2
    z = max(totals.excess * _EFFECT_SCALE / math.sqrt(variance * widening), -20.0)
    return z * z / 2 + math.log(math.erfc(-z / math.sqrt(2)) / math.sqrt(widening))
