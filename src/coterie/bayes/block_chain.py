"""One chain of the block model, and the probability of its labels."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaln, gammaln

from coterie.bayes.draws import Draws
from coterie.graph.graph import Graph
from coterie.kernels.blocks import count_blocks, gibbs_sweeps


class BlockModel(NamedTuple):
    """A pair links with probability B or, if ``corrected``, at the Poisson rate B x_i x_j."""

    graph: Graph
    corrected: bool
    alpha: float
    x: np.ndarray

    @classmethod
    def of(cls, graph: Graph, corrected: bool, alpha: float) -> Self:
        scaled = np.diff(graph.indptr) / np.sqrt(graph.indices.size)
        return cls(graph, corrected, alpha, scaled if corrected else np.ones(graph.n_nodes))

    def block_scores(self, links: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """The log-likelihood of blocks, with B integrated out."""
        if self.corrected:
            return gammaln(links + 1) - (links + 1) * np.log1p(pairs)
        return betaln(links + 1, pairs - links + 1)


class BlockChain:
    """The labels of one chain, with the counts that a sweep keeps up to date."""

    def __init__(self, model: BlockModel, labels: np.ndarray, k: int, state: np.ndarray) -> None:
        self.model, self.k, self._state = model, k, state
        self.labels = labels.astype(np.int32)
        self.edges, self.totals = np.zeros((k, k)), np.zeros((3, k))
        graph = model.graph
        count_blocks(graph.indptr, graph.indices, model.x, self.labels, self.edges, self.totals)

    def warm(self, start: int, stop: int) -> None:
        self.sweep(stop - start)

    def sample(self, count: int) -> Draws:
        return self.sweep(count, kept=count)

    def sweep(self, sweeps: int, sharpness: float = 1.0, kept: int = 1) -> Draws:
        graph, corrected, alpha, x = self.model
        k = self.k
        labels = np.empty((kept, graph.n_nodes), np.int32)
        proportions, rates = np.empty((kept, k)), np.empty((kept, k, k))
        gibbs_sweeps(
            *(graph.indptr, graph.indices, x, corrected, alpha, sharpness),
            *(self.labels, self.edges, self.totals, self._state),
            *(np.empty((2, k, k)), np.zeros((4, k)), np.empty(k + 1, np.int32)),
            *(sweeps, labels, proportions, rates),
        )
        return Draws(labels, {"proportions": proportions, "B": rates})

    def score(self, poisson: bool = False) -> float:
        """log P(graph, partition), comparable across k.

        The degree-corrected sampler takes x from the degrees, so its score pays for them: each
        group's x has a flat Dirichlet prior, integrated out. To compare the two forms, score both
        as ``poisson``, or the plain one would win on any dense graph by ruling out double edges.
        """
        graph, corrected, alpha, _ = self.model
        sizes, k, n = self.totals[0], self.k, graph.n_nodes
        used = sizes > 0
        prior = (gammaln(sizes + alpha) - gammaln(alpha)).sum()
        prior += gammaln(k * alpha) - gammaln(n + k * alpha)
        prior += gammaln(k + 1) - gammaln(k - used.sum() + 1)  # The ways to number the groups.
        links, pairs = _blocks(self.edges, np.tile(sizes, (3, 1)))
        model = self.model._replace(corrected=corrected or poisson)
        score = prior + np.triu(model.block_scores(links, pairs)).sum()
        if corrected:
            ends, sizes = self.edges.sum(axis=1)[used], sizes[used]
            score += (ends * np.log(sizes) + gammaln(sizes) - gammaln(sizes + ends)).sum()
            score += gammaln(np.diff(graph.indptr) + 1).sum()
        return float(score)

    def merged(self, k: int) -> np.ndarray:
        """Labels under ``k``, from joining the two groups that lose the least, again and again."""
        edges, totals, group = self.edges, self.totals, np.arange(self.k)
        while len(edges) > k:
            gains = self._merge_gains(edges, totals)
            kept, gone = sorted(divmod(int(gains.argmax()), len(edges)))
            target = np.arange(len(edges)) - (np.arange(len(edges)) > gone)
            target[gone] = kept
            join = np.eye(len(edges) - 1)[target]
            edges, totals, group = join.T @ edges @ join, totals @ join, target[group]
        return group[self.labels]

    def _merge_gains(self, edges: np.ndarray, totals: np.ndarray) -> np.ndarray:
        scores, alpha = self.model.block_scores, self.model.alpha
        links, pairs = _blocks(edges, totals)
        now = scores(links, pairs)
        first, second = np.triu_indices(len(edges), 1)
        outside = scores(links[first] + links[second], pairs[first] + pairs[second])
        outside -= now[first] + now[second]
        rows = np.arange(first.size)
        outside[rows, first] = outside[rows, second] = 0

        def inside(blocks: np.ndarray) -> np.ndarray:
            return blocks[first, first] + blocks[second, second] + blocks[first, second]

        sizes = totals[0]
        gain = outside.sum(axis=1) + scores(inside(links), inside(pairs)) - inside(now)
        gain += gammaln(sizes[first] + sizes[second] + alpha)
        gain -= gammaln(sizes[first] + alpha) + gammaln(sizes[second] + alpha)
        gains = np.full(edges.shape, -np.inf)
        gains[first, second] = gain
        return gains


def _blocks(edges: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The links of each block, and its pairs, each weighed by x_i x_j."""
    halve = 1 + np.eye(len(edges))
    return edges / halve, (np.outer(totals[1], totals[1]) - np.diag(totals[2])) / halve
