"""Where the block model's chains start.

Gibbs sampling moves one node at a time, and cannot leave a poor mode. So a search comes first,
from guesses that suit each kind of structure: communities, two sides, a core and its periphery.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from coterie.bayes.block_chain import BlockChain, BlockModel
from coterie.kernels.random import stream
from coterie.runtime.context import Context
from coterie.spectra.kmeans import kmeans, unit_rows

# Merging costs the fourth power of the groups, and an embedding n times their square.
_MOST_GROUPS = 48
_POWER_STEPS = 20
_SETTLING_WORK, _LEAST_SWEEPS, _MOST_SWEEPS = 5_000_000, 4, 40
_RANDOM_STARTS = 4
_GREEDY = 20.0
# A mode this many nats under the best may still hold a share of the posterior.
_RIVAL = 5.0


class Start(NamedTuple):
    score: float
    poisson_score: float
    model: BlockModel
    labels: np.ndarray

    def beats(self, other: "Start") -> bool:
        if self.model is other.model:
            return self.score > other.score
        return self.poisson_score > other.poisson_score


class StartSearch:
    """Finds the best labellings for a given k, under one or both forms of the model."""

    def __init__(
        self, models: list[BlockModel], detected: np.ndarray, seed: int, context: Context
    ) -> None:
        self._models, self._detected, self._seed, self._context = models, detected, seed, context
        self._graph = models[0].graph
        self._degrees = np.diff(self._graph.indptr)
        self._random = np.random.default_rng(seed)
        self._streams = count()
        sweeps = _SETTLING_WORK // (self._graph.indices.size + self._graph.n_nodes)
        self._sweeps = min(max(sweeps, _LEAST_SWEEPS), _MOST_SWEEPS)

    def best(self, k: int) -> list[Start]:
        """The best labelling found, then its close rivals under the same model."""
        if k == 1:
            found = self._settle_all([np.zeros(self._graph.n_nodes, np.int32)], 1, self._models)
        else:
            found = self._settle_all(list(self._guesses(k)), k, self._models)
        model = max(found, key=lambda start: start.poisson_score).model
        found = [start for start in found if start.model is model]
        if 1 < k <= _MOST_GROUPS // 2:
            labels = max(found, key=lambda start: start.score).labels
            halved = [2 * labels + half for half in self._halves(labels, k)]
            found += self._settle_all(halved, k, [model])
        found.sort(key=lambda start: -start.score)
        return [start for start in found if start.score > found[0].score - _RIVAL]

    def _guesses(self, k: int) -> Iterator[np.ndarray]:
        n = self._graph.n_nodes
        most = max(k, _MOST_GROUPS)
        scattered = self._random.integers(most, size=n)
        yield np.where(self._detected < most, self._detected, scattered)
        yield np.argsort(np.argsort(self._degrees, kind="stable")) * k // n
        if k <= _MOST_GROUPS:
            yield kmeans(unit_rows(self._eigenvectors(k)), self._context)
        if self._sweeps == _MOST_SWEEPS:
            yield from self._random.integers(k, size=(_RANDOM_STARTS, n))

    def _halves(self, labels: np.ndarray, k: int) -> Iterator[np.ndarray]:
        """Ways to cut every group in two: by side, by degree, and at random."""
        yield self._sides
        means = np.bincount(labels, self._degrees, k) / np.bincount(labels, minlength=k).clip(1)
        yield self._degrees > means[labels]
        yield self._random.integers(2, size=labels.size)

    @cached_property
    def _sides(self) -> np.ndarray:
        """The signs of a vector whose neighbours differ, by powers of I minus the operator."""
        vector = self._random.standard_normal(self._graph.n_nodes)
        for _ in range(2 * _POWER_STEPS):
            vector -= self._operator @ vector
            self._context.on_sweep()
        return vector > 0

    @cached_property
    def _operator(self) -> csr_array:
        """The normalised adjacency matrix, with the mean degree added to each degree."""
        graph = self._graph
        scale = (self._degrees + self._degrees.mean()) ** -0.5
        values = np.repeat(scale, self._degrees) * scale[graph.indices]
        return csr_array((values, graph.indices, graph.indptr), (graph.n_nodes,) * 2)

    def _eigenvectors(self, k: int) -> np.ndarray:
        """Roughly the k of largest magnitude: a negative eigenvalue shows two sides."""
        vectors = self._random.standard_normal((self._graph.n_nodes, k))
        for _ in range(_POWER_STEPS // 4):
            for _ in range(4):
                vectors = self._operator @ vectors
                self._context.on_sweep()
            vectors = np.linalg.qr(vectors)[0]
        return vectors

    def _settle_all(
        self, guesses: list[np.ndarray], k: int, models: list[BlockModel]
    ) -> list[Start]:
        """Let each guess sink into a mode with k groups, under each model."""
        jobs = [(model, guess) for model in models for guess in guesses]
        states = [stream(self._seed, 0, next(self._streams)) for _ in jobs]
        chains = [
            BlockChain(model, guess, max(k, int(guess.max()) + 1), state)
            for (model, guess), state in zip(jobs, states, strict=True)
        ]
        self._sweep(chains, self._sweeps, 1.0)
        for place, chain in enumerate(chains):
            if chain.k > k:
                chains[place] = BlockChain(chain.model, chain.merged(k), k, states[place])
        self._sweep(chains, self._sweeps // 2, 1.0)
        self._sweep(chains, 2, _GREEDY)
        return [
            Start(one.score(), one.score(poisson=True), one.model, one.labels) for one in chains
        ]

    def _sweep(self, chains: list[BlockChain], sweeps: int, sharpness: float) -> None:
        step = sweeps if self._sweeps == _MOST_SWEEPS else 1
        for _ in range(sweeps // step):
            self._context.pool.run(lambda job: chains[job].sweep(step, sharpness), len(chains))
            self._context.on_sweep()
