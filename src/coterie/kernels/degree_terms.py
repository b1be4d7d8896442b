"""The terms of the model whose null keeps each node's degree. See docs/evidence.md.

They count pairings of stubs, repeated edges included. That is what guides the search, and
`coterie.models.degree` takes the repeats out of the evidence.
"""

import math
from typing import Any

from coterie.kernels.jit import helper
from coterie.kernels.statistics import log, log_factorial, log_gamma


@helper
def add_outer_stubs(totals: Any, sign: float, stubs: float) -> None:
    """The ratio of the two high powers follows the community with the most, as any move is made."""
    fifth = stubs * stubs * stubs * stubs * stubs
    totals.pairs += sign * stubs * stubs
    totals.fifth_powers += sign * fifth
    totals.sixth_powers += sign * fifth * stubs


@helper
def log_outer_pairings(totals: Any, stubs: float) -> float:
    """Ways to pair the outer stubs with no pair inside a community, and none on one node.

    The community with the most stubs picks its partners first; the rest pair among themselves.
    """
    if stubs < 1:
        return 0.0
    lead = totals.sixth_powers / totals.fifth_powers if totals.fifth_powers > 0.5 else 0.0
    lead = min(max(lead, 0.0), stubs / 2)
    others, pairs_left = stubs - lead, stubs / 2 - lead
    allowed = max(others * others - (totals.pairs - lead * lead), others * others / 2)
    ways = log_gamma(others + 1) - log_gamma(pairs_left + 1)
    return ways + pairs_left * (log(allowed / (2 * others * others)) - totals.loose / allowed)


@helper
def add_degree(
    totals: Any, sign: float, term: Any, edges: float, volume: float, stub_pairs: float
) -> bool:
    """Add a group if its inner edges are beyond chance, on the side of the term's sign."""
    expected = volume * volume / (4 * term.n_edges)
    if term.sign * (edges - expected) <= 0 or volume < 2:
        return False
    outer = volume - 2 * edges
    fit = log_factorial(outer) + log_factorial(edges) + edges * math.log(2) - log_factorial(volume)
    self_loops = edges * stub_pairs / (volume * (volume - 1))
    totals.fit += sign * (fit + self_loops)
    totals.count_cost += sign * log(1 + (volume / 2 - expected if term.sign > 0 else expected))
    totals.excess += sign * (edges - expected)
    totals.loose -= sign * stub_pairs
    add_outer_stubs(totals, sign, outer)
    return True


@helper
def degree_fit(totals: Any, term: Any) -> float:
    return term.null + totals.fit - log_outer_pairings(totals, 2 * (term.n_edges - totals.inner))
