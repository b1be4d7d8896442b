"""The variational fit of the mixed-membership model with the scaled link.

Nodes i and j link at the Poisson rate ``x_i · x_j + background · d_i · d_j / 2m``. The first term
is ``theta_i · theta_j · cos(Z_i, Z_j)``, with theta the length of x and Z its direction. Each edge
belongs to one community or to the background, and memberships have a sparse Dirichlet prior.

The updates are those of zero-order collapsed variational Bayes: an edge is judged by the other
edges of its two nodes, or a stray one would vouch for itself. To store nothing for each edge, a
count is discounted by what its typical edge adds to it (its echo), not by each edge's own part.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.kernels.variational import count_neighbours, share_edges, update_factors
from coterie.runtime.progress import Report
from coterie.runtime.threads import ThreadPool

_CHUNKS = 16
_ALPHA = 0.002
_WARM_SWEEPS = 3
_MOST_SWEEPS = 100
_SWEEPS_TO_HALFWAY = 15
_TOLERANCE = 1e-3  # the share of edge ends that a sweep may still move
_FIRST_BACKGROUND = 0.05
_LEAST_BACKGROUND = 1e-4


class VariationalFit(NamedTuple):
    """What `fit_variational` found.

    Attributes
    ----------
    mean
        n by k: the share of each node's edges expected in each community, the background's aside.
    factors
        n by k + 1: the dot product of two rows is the rate at which those nodes link.
    background
        The share of all edges that lie in none.
    """

    mean: np.ndarray
    factors: np.ndarray
    background: float
    sweeps: int
    converged: bool


def fit_variational(
    graph: Graph, k: int, start: np.ndarray, *, pool: ThreadPool, report: Report
) -> VariationalFit:
    """Fit k overlapping communities, in O(edges · k) a sweep at most. Weights and loops are unused.

    ``start`` is a label below k for each node (negative for none), or n by k memberships. The
    result is the same at any thread count.
    """
    state = _State(graph, k, start, pool)
    converged = False
    for sweep in range(1, _MOST_SWEEPS + 1):
        # Discounting would freeze the start, so the first sweeps do without it. They hold
        # the background fixed, as undiscounted communities would swallow it.
        warm = sweep <= _WARM_SWEEPS
        state.update_factors(float(not warm), _FIRST_BACKGROUND if warm else state.background)
        moved = state.share_edges()
        report("fitting memberships", sweep / (sweep + _SWEEPS_TO_HALFWAY))
        if converged := sweep > 2 * _WARM_SWEEPS and moved < _TOLERANCE:
            break
    state.update_factors(0.0, state.background)
    # Nothing is known of a node whose edges are all strays, or that has none.
    mean = np.add(state.counts[:, :k], 1e-9, dtype=np.float64)
    mean /= mean.sum(axis=1, keepdims=True)
    return VariationalFit(mean, state.factors, state.background, sweep, converged)


class _State:
    """Each node's expected edges in each community, and in a last column for the background."""

    def __init__(self, graph: Graph, k: int, start: np.ndarray, pool: ThreadPool) -> None:
        self._rows, self._pool = (graph.indptr, graph.indices), pool
        self._ends = max(graph.indices.size, 1)
        cuts = graph.indptr.searchsorted(np.linspace(0, graph.indices.size, _CHUNKS + 1)[1:-1])
        n_chunks = _CHUNKS if graph.indices.size > 20_000 else 1
        self._chunks = list(pairwise([0, *cuts[: n_chunks - 1].tolist(), graph.n_nodes]))
        self.factors = np.empty((graph.n_nodes, k + 1), np.float32)
        self.counts, self._echoes = np.zeros_like(self.factors), np.zeros_like(self.factors)
        degrees = np.diff(graph.indptr)
        labels = (start if start.ndim == 1 else start.argmax(axis=1)).astype(np.int32)
        # A node starts half in its own community, and half in those of its neighbours.
        self._each(lambda *span: count_neighbours(*self._rows, labels, *span, self.counts))
        if start.ndim == 1:
            labelled = np.flatnonzero(labels >= 0)
            self.counts[labelled, labels[labelled]] += degrees[labelled]
        else:
            self.counts[:, :k] += start * degrees[:, None]
        self.counts[(labels < 0) & (degrees > 0), :k] += 1 / k
        self.counts /= 2
        self._totals = self.counts.sum(axis=0, dtype=np.float64)

    @property
    def background(self) -> float:
        return float(self._totals[-1] / self._ends)

    def update_factors(self, discount: float, background: float) -> None:
        scales = 1 / np.sqrt(self._totals + 1e-9)
        scales[-1] = np.sqrt(max(background, _LEAST_BACKGROUND) / self._ends)
        fixed = self._rows[0], self.counts, self._echoes, scales, discount, _ALPHA
        self._each(lambda *span: update_factors(*fixed, *span, self.factors))

    def share_edges(self) -> float:
        """Divide the edges among the communities again, and return the share that moved."""
        width = self.factors.shape[1]

        def job(*span: int) -> tuple[np.ndarray, float]:
            buffers = np.zeros(width, np.uint32), np.empty((3, width))
            totals = np.zeros(width)
            return totals, share_edges(
                *self._rows, self.factors, *span, *buffers, self.counts, self._echoes, totals
            )

        totals, moved = zip(*self._each(job), strict=True)
        self._totals = np.sum(totals, axis=0)
        return float(np.sum(moved) / (2 * self._ends))

    def _each(self, job: Callable[..., Any]) -> list[Any]:
        """``job(first, last)`` of each chunk, on threads. The chunks depend on the graph alone."""
        return self._pool.run_each([partial(job, *span) for span in self._chunks], self._ends)
