"""What a finished partition says of each community, each node and each layer."""

from typing import Any, NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.inference.judging import judge
from coterie.inference.sampler import Sampler
from coterie.io.relations import Relation
from coterie.models.network import Network
from coterie.models.selection import Fit, evidence
from coterie.runtime.context import Context, running
from coterie.runtime.sharding import ShardedArray


class Assessment(NamedTuple):
    own_evidence: np.ndarray  # for each node, that of its community; NaN if it is in none
    confidence: np.ndarray
    layers: list[dict[str, Any]]


def assess(graph: Graph, labels: np.ndarray, null: str, seed: int) -> Assessment:
    """``labels`` has 0 for the background. If all are, every node is sure of its component."""
    found = Assessment(np.full(graph.n_nodes, np.nan), np.ones(graph.n_nodes), [])
    if not labels.any():
        return found
    with running("weighing evidence", seed, None, False) as context:
        network = Network(graph, null, context.pool)
        searched = network.searched
        if (fit := judge(network, labels[searched], context)) is None:
            return found
        alone = fit.model.scores_alone(fit.groups)
        found.own_evidence[searched] = np.where(alone > -np.inf, alone, np.nan)[fit.labels]
        on_cluster = isinstance(graph.indices, ShardedArray)
        found.confidence[searched] = np.nan if on_cluster else _confidence(fit, context)
        for relation in graph.relations if len(graph.relations) > 1 else ():
            told = _told_by(relation, network, fit.labels, context)
            found.layers.append({"layer": relation.layer, "sign": relation.sign, "evidence": told})
    return found


def _confidence(fit: Fit, context: Context) -> np.ndarray:
    sampler = Sampler(fit.model, fit.labels, context)
    sampler.record_unsure()
    return sampler.confidence(fit.labels)


def _told_by(relation: Relation, network: Network, labels: np.ndarray, context: Context) -> float:
    """The nats by which given communities predict one relation's ties better than chance."""
    alone = Network(network.graph, "degree", context.pool, network.searched, [relation])
    if not alone.has_layers:
        return 0.0
    model = alone.selection().models[0].within(0, np.inf, charge_labels=False)
    return max(float(evidence(model, labels, context.pool)), 0.0)
