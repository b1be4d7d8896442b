"""MCMC for the scaled link, which has a rate for sparse graphs and an activity for each node."""

import numpy as np

from coterie.bayes.draws import Draws
from coterie.bayes.posterior import Posterior
from coterie.graph.graph import Graph
from coterie.kernels.scaled import expected_shares, sweep_scaled

_PRIOR_BACKGROUND = 0.1
# A node's proposals cost about as much as visiting this many edges.
_EDGES_IN_A_NODE = 20


def scaled_work(graph: Graph, k: int) -> float:
    """About how many edge visits a draw costs."""
    return (graph.indices.size + _EDGES_IN_A_NODE * graph.n_nodes) * k


class ScaledChain:
    """One chain, whose draws are each node's expected shares of edges.

    The priors are exponential: of mean 1 for an activity, k times the graph's density for rho, and
    a tenth of the density for the background.
    """

    def __init__(
        self, graph: Graph, k: int, start: np.ndarray, alpha: float, stream: np.ndarray
    ) -> None:
        self._graph, self._alpha, self._stream = graph, alpha, stream
        n, degrees = graph.n_nodes, np.diff(graph.indptr)
        # Chains that began at one point would hide their disagreement.
        scattered = (start + 0.1 / k) * np.random.default_rng(stream).exponential(size=(n, k))
        self._units = scattered / np.linalg.norm(scattered, axis=1, keepdims=True)
        self._activity = (1 + degrees) / (1 + degrees.mean())
        self._prior_means = np.array([k, _PRIOR_BACKGROUND]) * degrees.mean() / (n - 1)
        self._rates = self._prior_means.copy()
        self._pull, self._dots = np.empty(k), np.empty(degrees.max())

    def warm(self, start: int, stop: int) -> None:
        for _ in range(start, stop):
            self._sweep()

    def sample(self, count: int) -> Draws:
        shares, background = np.empty((count, *self._units.shape)), np.empty(count)
        for draw in range(count):
            background[draw] = self._sweep()
            expected_shares(self._units, self._activity, self._pull, shares[draw])
        return Draws(shares, {"background": background})

    def _sweep(self) -> float:
        return sweep_scaled(
            self._graph.indptr,
            self._graph.indices,
            self._units,
            self._activity,
            self._rates,
            self._prior_means,
            self._pull,
            self._dots,
            self._alpha,
            self._stream,
        )


def scaled_links(posterior: Posterior, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The chance of a link at the mean shares, with each node's degree as its expected one."""
    degrees, mean = np.diff(posterior.graph.indptr), posterior.mean
    background = posterior.parameters["background"]
    inside = np.einsum("pc,pc->p", mean[source], mean[target] / (degrees @ mean + 1e-300))
    rate = (1 - background) * inside + background / degrees.sum()
    return -np.expm1(-rate * degrees[source] * degrees[target])
