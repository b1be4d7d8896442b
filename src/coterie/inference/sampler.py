"""A Gibbs sampler over partitions, which keeps each node's few likeliest groups."""

import numpy as np

from coterie.kernels import gibbs
from coterie.kernels.gibbs import GROUP, SLOT, Chain, Pace, Scratch
from coterie.kernels.random import stream
from coterie.kernels.statistics import EDGES, SIZE
from coterie.models.model import Model
from coterie.multilevel.level import group_stats, identity
from coterie.runtime.context import Context

# So many groups hold nearly all of a node's probability, and keep memory from growing with k.
_SLOTS = 4
# The annealing starts with this share of each node's probability left open to every group.
_SPARE = 0.01
# Shares taken to this power keep real groups from dying out by chance while they form.
_BURN_IN_POWER = 0.9
# With a weaker prior on rates, in links, forming groups fit noise and surplus ones stay.
_FORMING_PRIOR = 100.0
# Only nodes that are not this sure at first sight are sampled on, so clear graphs cost one sweep.
_SURE = 0.999
# They get this many sweeps, or on a large graph as many as read so many links.
_SWEEPS, _ENTRIES = 30, 2_000_000
# Ctrl-C waits for a batch of sweeps.
_ENTRIES_A_BATCH = 2_000_000


class Sampler:
    """Label 0 is the background, as in the search."""

    def __init__(
        self, model: Model, labels: np.ndarray, context: Context, forming: bool = False
    ) -> None:
        """Groups that are still ``forming`` are taken to be alike."""
        self._prior_links = _FORMING_PRIOR if forming else 1.0
        base, count = model.base, int(labels.max()) + 1
        self._model, self._context, self._terms = model, context, model.objective.terms
        self._rows = base.rows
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
        room = base.n_nodes + _SLOTS + 2
        links = np.zeros((len(base.channels), count))
        self._scratch = Scratch(links, np.empty(room, np.int32), np.empty(room), np.zeros(count))
        self._count(self.chain)

    def burn_in(self, sweeps: int) -> None:
        self._run(self.chain, np.zeros(sweeps), _BURN_IN_POWER, 0.0)

    def record(self, sweeps: int) -> None:
        """Leave in the slots of ``nodes`` their mean odds over these sweeps."""
        self.chain.slots["mass"][self.nodes] = 0
        self._run(self.chain, np.zeros(sweeps), 1.0, 1 / sweeps)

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

    def anneal(self, sweeps: int) -> tuple[np.ndarray, float]:
        """Draw a partition by annealed importance sampling (Neal 2001), starting from the slots.

        Returns its labels and the log of its weight: that weight times any function of the labels
        is an unbiased estimate of the function's sum over all labellings.
        """
        chain = Chain(*map(np.copy, self.chain))._replace(random=self.chain.random)
        gibbs.fit_rates(chain, self._terms, 1.0, self._prior_links)
        start = gibbs.draw_from_slots(chain, self.nodes, 1 - _SPARE)
        self._count(chain)
        heats = np.square(np.arange(sweeps, 0, -1) / (sweeps + 1))
        target, reference = self._run(chain, heats, 1.0, 0.0).T
        # The target is known only by its changes, and needs no more.
        return chain.labels, float((heats * (target - reference)).sum() - target.sum() - start)

    def _run(self, chain: Chain, heats: np.ndarray, power: float, recorded: float) -> np.ndarray:
        pace, changes = Pace(power, self._prior_links, recorded), np.empty((heats.size, 2))
        batch = 1 + _ENTRIES_A_BATCH // self._rows.indices.size
        for first in range(0, heats.size, batch):
            self._context.on_sweep()
            gibbs.run_sweeps(
                *(self._rows, self._factors, self._terms, chain, self.nodes, self._scratch),
                *(pace, heats[first : first + batch], changes[first:]),
            )
        return changes

    def _count(self, chain: Chain) -> None:
        stats = group_stats(self._model.base, chain.labels, chain.sizes.size, self._context.pool)
        chain.sizes[:], chain.edges[:] = stats[:, SIZE], stats[:, EDGES]
        for place, term in enumerate(self._model.terms):
            groups = chain.groups[:, place]
            groups["inner"] = stats[:, term.column]
            groups["u"], groups["v"] = term.pair_factors(stats).T
