"""Chains that each estimate the sum over the partitions around them. See docs/evidence.md."""

import math
from functools import partial

import numpy as np

from coterie.graph.crosstab import heirs
from coterie.inference.sampler import Sampler
from coterie.kernels.statistics import BACKGROUND, SIZE
from coterie.multilevel.level import group_stats
from coterie.optimize.nonbacktracking import halves
from coterie.optimize.search import Search
from coterie.runtime.context import Context
from coterie.runtime.threads import ONE_THREAD

# The sweeps that faint groups need on a graph of this many nodes, edges and terms. A smaller one
# mixes sooner, and a larger one gets fewer, so that the time grows more slowly than the graph.
_SWEEPS, _NODES, _EDGES, _TERMS = 768, 5_000, 50_000, 6
_FIRST_SWEEPS = 12
# With less doubt than this, the sweeps fall in proportion.
FULL_DOUBT = 0.3
# A stage that gains under this share of the best evidence is a chain's last.
_WORTH_A_STAGE = 0.05
# A chain that trails runs on only if it may end with this many times the best evidence.
_WORTH_A_CHASE = 1.1
# Short runs give estimates that are unsure by about so many nats a node.
_NOISE = 0.02
# Gains fall from one stage to the next, to this share at most.
_SLOWEST_FALL = 0.85
# Halving matters only where there is much evidence, so each try gets little of the odds.
_HALVINGS, _HALVING_ODDS = 2, 0.01


class Chain:
    """A sampler with its highest estimate, which counts ``margin`` times in a race."""

    def __init__(self, search: Search, labels: np.ndarray, margin: float = 1.0) -> None:
        best, self._search, self._margin = search.best, search, margin
        self.is_rival = labels is not best.labels
        context = Context(ONE_THREAD, search.context.seed(), search.context.pool.stop_if_closing)
        self.sampler = Sampler(best.model, labels, context, forming=self.is_rival)
        self.evidence, self._last = -math.inf, -math.inf if self.is_rival else best.evidence
        self._gain = self._prospect = math.inf
        self.sweeps = 0  # of its last stage

    @property
    def standing(self) -> float:
        return self.evidence * self._margin

    def advance(self, sweeps: int) -> None:
        self.sweeps = sweeps
        self.sampler.burn_in(sweeps // 2)
        self.sampler.record(sweeps - sweeps // 2)
        before, self._last = self._last, self._estimate(sweeps // 4 + 2)
        self.evidence = max(self.evidence, self._last)  # One unlucky draw can be far too low.
        gain, fall = self._last - before, _SLOWEST_FALL
        if 0 < gain < fall * self._gain < math.inf:
            fall = gain / self._gain
        self._gain, self._prospect = gain, self._last + gain * fall / (1 - fall)

    def may_gain(self, most: float) -> bool:
        """Whether another stage is worth its time, where the best so far has ``most`` evidence."""
        noise = _NOISE * self.sampler.chain.labels.size
        if most < noise:
            return self._last > -math.inf
        may_lead = self.standing == most or self._prospect + noise > _WORTH_A_CHASE * most
        return may_lead and self._gain > _WORTH_A_STAGE * most

    def _estimate(self, sweeps: int) -> float:
        """The evidence of the sum over the partitions around the chain, but for the best one."""
        search, sampler = self._search, self.sampler
        (labels, weight), slots = sampler.anneal(sweeps), sampler.chain.sizes.size
        groups = group_stats(search.selection.base, labels, slots)
        drawn = search.selection.fit(labels, groups, ONE_THREAD, pooling=False)
        if math.isclose(drawn.evidence, search.best.evidence):  # That one is counted already.
            return drawn.evidence
        # The labellings of one partition share a weight of 1, nearly all of which goes to the one
        # that names each group as the chain names most of its nodes.
        used = groups[:, SIZE] > 0
        named = heirs(labels, sampler.likeliest(), slots) == np.arange(slots)
        k, renamed = np.count_nonzero(used), np.count_nonzero(used & ~named)
        weight += (k - renamed) * math.log(k / (k + 1)) - renamed * math.log((k + 1) * slots)
        # The prior allows for a background. Any other group that is no community must be named.
        others = k - len(drawn.model.with_background(labels, groups)[1]) + (not used[BACKGROUND])
        return float(drawn.evidence + weight - others * math.log(2 * k))


def race(search: Search, chains: list[Chain]) -> Chain | None:
    """Run the chains side by side, in stages, and return the best if it has evidence."""
    stages, running, entries = _stages(search), chains, search.selection.base.indices.size
    for sweeps in stages:
        search.context.on_sweep()
        jobs = [partial(chain.advance, sweeps) for chain in running]
        search.context.pool.run_each(jobs, sweeps * entries / 4)
        most = max([0, search.best.evidence, *(chain.standing for chain in chains)])
        running = [chain for chain in running if chain.may_gain(most)]
    winner = max(chains, key=lambda chain: chain.standing, default=None)
    if winner is None or winner.evidence <= 0:
        return None
    # Any of the estimates could have been the one that counts, so each gets a part of the odds.
    winner.evidence += math.log((1 - _HALVINGS * _HALVING_ODDS) / (len(chains) * len(stages)))
    return winner


def halved(search: Search, winner: Chain) -> Chain:
    """A chain cannot split a group, so new ones start with the groups that show a pattern cut."""
    for _ in range(_HALVINGS):
        labels = halves(search.selection.base, winner.sampler.likeliest(), search.context)
        if labels is None:
            break
        rival = Chain(search, labels)
        rival.advance(winner.sweeps)
        rival.evidence += math.log(_HALVING_ODDS)
        if rival.evidence <= winner.evidence:
            break
        winner = rival
    return winner


def _stages(search: Search) -> list[int]:
    """The sweeps of each stage, which double. On a tiny graph a hundred cost next to nothing."""
    base = search.selection.base
    edges = base.indices.size / 2 * max(len(search.best.model.terms) / _TERMS, 1)
    size = min(base.n_nodes / _NODES, 1) * min(_EDGES / edges, 1)
    total = _SWEEPS * min(search.doubt / FULL_DOUBT, 1) * math.sqrt(size)
    total = max(total, min(_EDGES / edges, 128), 2 * _FIRST_SWEEPS)
    count = round(math.log2(total / _FIRST_SWEEPS))
    return [math.ceil(total / 2**left) for left in range(count, 0, -1)]
