"""What a finished partition says of each community and each node."""

import numpy as np

from coterie.graph.graph import Graph
from coterie.inference.judging import judge
from coterie.inference.sampler import Sampler
from coterie.models.network import Network
from coterie.runtime.context import running
from coterie.runtime.sharding import ShardedArray

_SWEEPS = 20


class Assessment:
    """``labels`` has 0 for the background. ``own_evidence`` gives each node its community's."""

    def __init__(self, graph: Graph, labels: np.ndarray, null: str, seed: int) -> None:
        self.own_evidence = np.full(graph.n_nodes, np.nan)
        self._confidence = np.ones(graph.n_nodes)
        if not labels.any():
            return
        with running("weighing evidence", seed, None, False) as context:
            network = Network(graph, null, context.pool)
            fit = judge(network, labels[network.searched], context)
            if fit is None:
                return
            alone = fit.model.scores_alone(fit.groups)
            self.own_evidence[network.searched] = np.where(alone > -np.inf, alone, np.nan)[
                fit.labels
            ]
            if not isinstance(graph.indices, ShardedArray):
                sampler = Sampler(fit.model, fit.labels, context)
                sampler.record(_SWEEPS)
                self._confidence[network.searched] = sampler.confidence(fit.labels)

    def confidence(self) -> np.ndarray:
        return self._confidence
