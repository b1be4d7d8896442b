"""The cosine link as published, ``P(i links to j) = cos(Z_i, Z_j)``, by parallel tempering."""

import math

import numpy as np

from coterie.bayes.draws import Draws
from coterie.bayes.posterior import Posterior
from coterie.graph.graph import Graph
from coterie.kernels.cosine import sweep_ladder

_HOTTEST = 0.18
_MOST_RUNGS = 16
# Where sweeps are cheap, a draw takes several.
_WORK_IN_A_DRAW = 160_000
_MOST_SWEEPS = 8
# A start must give every pair a probability strictly between 0 and 1.
_JITTER = 1e-3


def ladder(graph: Graph) -> np.ndarray:
    """The power of the likelihood at each rung, from 1 down.

    The spread of the log likelihood grows as the root of the nodes, and so must the rungs' number.
    """
    rungs = min(round(1.5 * math.sqrt(graph.n_nodes)), _MOST_RUNGS)
    return np.geomspace(1, _HOTTEST, rungs)


def cosine_work(graph: Graph, k: int) -> float:
    """About how many edge visits a draw costs."""
    return _sweep_work(graph, k) * _sweeps_in_a_draw(graph, k)


def _sweep_work(graph: Graph, k: int) -> int:
    return ladder(graph).size * graph.n_nodes**2 * k


def _sweeps_in_a_draw(graph: Graph, k: int) -> int:
    return min(math.ceil(_WORK_IN_A_DRAW / _sweep_work(graph, k)), _MOST_SWEEPS)


class CosineChain:
    """A replica for each rung of the ladder. Draws come from the one at power 1."""

    def __init__(
        self, graph: Graph, k: int, start: np.ndarray | None, alpha: float, stream: np.ndarray
    ) -> None:
        """Without a ``start``, each replica begins at memberships drawn uniformly."""
        self._graph, self._alpha, self._stream = graph, alpha, stream
        self._powers = ladder(graph)
        n, rungs = graph.n_nodes, self._powers.size
        replicas = np.random.default_rng(stream).dirichlet(np.ones(k), (rungs + 1, n + 1))
        if start is not None:
            replicas[:, :n] = start + _JITTER * replicas[:, :n]
        self._replicas = replicas / np.linalg.norm(replicas, axis=2, keepdims=True)
        self._orders = np.tile(np.arange(n, dtype=np.int32), (rungs + 1, 1))
        self._holders = np.arange(rungs, dtype=np.int32)
        self._sweeps, self._stride = 0, _sweeps_in_a_draw(graph, k)

    def warm(self, start: int, stop: int) -> None:
        self.sample(stop - start)

    def sample(self, count: int) -> Draws:
        units = np.empty((count * self._stride, self._graph.n_nodes, self._replicas.shape[2]))
        sweep_ladder(
            self._graph.indptr,
            self._graph.indices,
            self._replicas,
            self._orders,
            self._powers,
            self._holders,
            np.empty_like(self._powers),
            self._alpha,
            self._sweeps,
            self._stream,
            units,
        )
        self._sweeps += len(units)
        units = units[:: self._stride]
        return Draws(units / units.sum(axis=2, keepdims=True), {})


def cosine_links(posterior: Posterior, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The mean cosine over the draws or, if those were too many to keep, the means' cosine."""
    kept = posterior.estimates.kept
    draws = posterior.mean[None] if kept is None else kept.reshape(-1, *kept.shape[2:])
    total = np.zeros(source.size)
    for draw in draws:
        units = draw / np.linalg.norm(draw, axis=1, keepdims=True)
        total += np.einsum("pc,pc->p", units[source], units[target])
    return np.minimum(total / len(draws), 1.0)
