"""The terms of the model whose null keeps only the number of edges. See docs/evidence.md."""

from typing import Any

from coterie.kernels.jit import helper
from coterie.kernels.statistics import log, log_choose


@helper
def add_uniform(
    totals: Any, sign: float, term: Any, size: float, edges: float, volume: float
) -> bool:
    """Add a group if it is a community: denser than the graph, or than its own volume predicts."""
    n, m = term.n_nodes, term.n_edges
    pairs, all_pairs = size * (size - 1) / 2, n * (n - 1) / 2
    excess = edges - min(pairs * m / all_pairs, volume * volume / (4 * m))
    if excess <= 0:
        return False
    totals.fit -= sign * log_choose(pairs, edges)
    totals.count_cost += sign * log(1 + min(pairs, m, all_pairs - m))
    totals.pairs += sign * pairs
    totals.excess += sign * excess
    return True


@helper
def uniform_fit(totals: Any, term: Any) -> float:
    outer_pairs = term.n_nodes * (term.n_nodes - 1) / 2 - totals.pairs
    return term.null + totals.fit - log_choose(outer_pairs, term.n_edges - totals.inner)
