"""A Gibbs sampler over partitions, which keeps each node's few likeliest groups."""

from itertools import pairwise

import numpy as np

from coterie.kernels import gibbs
from coterie.kernels.gibbs import GROUP, SLOT, Chain, Scratch
from coterie.kernels.random import stream
from coterie.kernels.statistics import EDGES, SIZE
from coterie.models.model import Model
from coterie.multilevel.level import group_stats, identity
from coterie.optimize.sweeps import rows_of
from coterie.runtime.context import Context

# So many groups hold nearly all of a node's probability, and keep memory from growing with k.
_SLOTS = 4
# The annealing starts with this share of each node's probability left open to every group.
_SPARE = 0.01
# Shares taken to this power keep real groups from dying out by chance while they form.
_BURN_IN_POWER = 0.92
# With a weaker prior on rates, in links, forming groups fit noise and surplus ones stay.
_FORMING_PRIOR = 100.0
# Only nodes that are not this sure at first sight are sampled on, so clear graphs cost one sweep.
_SURE = 0.999
# They get this many sweeps, or on a large graph as many as read so many links.
_SWEEPS, _ENTRIES = 30, 2_000_000


class Sampler:
    """Label 0 is the background, as in the search."""

    def __init__(
        self, model: Model, labels: np.ndarray, context: Context, forming: bool = False
    ) -> None:
        """Groups that are still ``forming`` are taken to be alike."""
        self._prior_links = _FORMING_PRIOR if forming else 1.0
        base, count = model.base, int(labels.max()) + 1
        self._model, self._context, self._terms = model, context, model.objective.terms
        self._rows = rows_of(base.indptr, base.indices, *base.channels)
        self._factors = np.stack([t.pair_factors(base.stats) for t in model.terms], axis=1).copy()
        self.nodes = identity(base.n_nodes)  # The others keep their labels.
        self.chain = Chain(
            labels.astype(np.int32),
            np.zeros((count, len(model.terms)), GROUP),
            np.zeros(count),
            np.zeros(count),
            np.zeros(count),
            np.empty(base.n_nodes, np.int32),
            np.zeros((base.n_nodes, _SLOTS), SLOT),
            stream(context.seed()),
        )
        room = np.diff(base.indptr).max() + _SLOTS + 2
        links = np.zeros((len(base.channels), count))
        self._scratch = Scratch(links, np.empty(room, np.int32), *np.empty((2, room)))
        self._count()

    def burn_in(self, sweeps: int) -> None:
        for _ in range(sweeps):
            gibbs.fit_rates(self.chain, self._terms, _BURN_IN_POWER, self._prior_links)
            self._sweep(self.chain, 0.0, 0.0)

    def record(self, sweeps: int) -> None:
        """Leave in the slots of ``nodes`` their mean odds over these sweeps."""
        self.chain.slots["mass"][self.nodes] = 0
        for _ in range(sweeps):
            gibbs.fit_rates(self.chain, self._terms, 1.0, self._prior_links)
            self._sweep(self.chain, 1 / sweeps, 0.0)

    def groups(self) -> np.ndarray:
        """The statistics of the groups as they are now."""
        chain = self.chain
        return group_stats(self._model.base, chain.labels, chain.sizes.size, self._context.pool)

    def record_unsure(self) -> None:
        """Record all nodes once, and those that this leaves in doubt for longer."""
        labels = self.chain.labels.copy()
        self.record(1)
        self.nodes = self.nodes[self.confidence(labels) < _SURE]
        if entries := (np.diff(self._rows.indptr)[self.nodes] + 20).sum():
            self.record(int(np.clip(_ENTRIES // entries, 2, _SWEEPS)))

    def likeliest(self) -> np.ndarray:
        slots = self.chain.slots
        return slots["group"][np.arange(len(slots)), slots["mass"].argmax(axis=1)]

    def confidence(self, labels: np.ndarray) -> np.ndarray:
        """Each node's recorded probability of these labels."""
        slots = self.chain.slots
        return np.minimum((slots["mass"] * (slots["group"] == labels[:, None])).sum(axis=1), 1)

    def anneal(self, sweeps: int) -> float:
        """Draw a partition by annealed importance sampling (Neal 2001), starting from the slots.

        Returns the log of its weight: that weight times any function of the partition drawn is an
        unbiased estimate of the function's sum over all labellings.
        """
        chain = self.chain._replace(slots=self.chain.slots.copy())
        slots = chain.slots
        gibbs.fit_rates(chain, self._terms, 1.0, self._prior_links)
        slots["mass"] *= (1 - _SPARE) * (chain.sizes > 0)[slots["group"]]
        reference = gibbs.log_reference(chain, self.nodes, True)
        self._count()
        heats = np.square(np.linspace(1, 0, sweeps + 2))
        target = weight = 0.0  # The target is known only by its changes, and needs no more.
        for hotter, heat in pairwise(heats):
            weight += (hotter - heat) * (target - reference)
            if heat:
                target += self._sweep(chain, 0.0, heat)
                reference = gibbs.log_reference(chain, self.nodes, False)
        return weight - target

    def _sweep(self, chain: Chain, recorded: float, heat: float) -> float:
        self._context.on_sweep()
        return gibbs.sweep(
            *(self._rows, self._factors, self._terms, chain),
            *(self.nodes, self._scratch, recorded, heat),
        )

    def _count(self) -> None:
        chain, stats = self.chain, self.groups()
        chain.sizes[:], chain.edges[:] = stats[:, SIZE], stats[:, EDGES]
        for place, term in enumerate(self._model.terms):
            groups = chain.groups[:, place]
            groups["inner"] = stats[:, term.column]
            groups["u"], groups["v"] = term.pair_factors(stats).T
