"""The terms of the model whose null keeps in- and out-degrees. See docs/evidence.md.

A two-mode graph is one whose arcs all run from its first side to its second.
"""

import math
from typing import Any

from coterie.kernels.degree_terms import add_outer_stubs, log_outer_pairings
from coterie.kernels.jit import helper
from coterie.kernels.statistics import log, log_choose, log_factorial


@helper
def add_directed(
    totals: Any, sign: float, term: Any, arcs: float, volume: float, sent: float
) -> bool:
    """Add a group if its inner arcs are beyond chance, on the side of the term's sign."""
    received = volume - sent
    expected = sent * received / term.n_edges
    if term.sign * (arcs - expected) <= 1e-9:
        return False
    totals.fit -= sign * (log_choose(sent, arcs) + log_choose(received, arcs) + log_factorial(arcs))
    counts = min(sent, received) - expected if term.sign > 0 else expected
    totals.count_cost += sign * log(1 + counts)
    totals.excess += sign * (arcs - expected)
    # So many stubs without directions would be as likely to pair inside the group.
    add_outer_stubs(totals, sign, 2 * math.sqrt(max((sent - arcs) * (received - arcs), 0.0)))
    return True


@helper
def directed_fit(totals: Any, term: Any) -> float:
    outer = term.n_edges - totals.inner
    undirected = log_factorial(2 * outer) - log_factorial(outer) - outer * math.log(2)
    avoiding = log_outer_pairings(totals, 2 * outer) - undirected
    return term.null + totals.fit - log_factorial(outer) - avoiding
