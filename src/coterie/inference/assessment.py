"""What a finished partition says of each community, each node and each layer."""

from typing import Any, NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.inference.judging import judge
from coterie.inference.marginal import sum_around
from coterie.inference.sampler import Sampler
from coterie.io.relations import Relation
from coterie.kernels.statistics import SIZE
from coterie.models.network import Network
from coterie.models.selection import Fit, evidence
from coterie.runtime.context import Context, running
from coterie.runtime.sharding import ShardedArray


class Assessment(NamedTuple):
    own_evidence: np.ndarray  # for each node, that of its community; NaN if it is in none
    confidence: np.ndarray
    layers: list[dict[str, Any]]


def assess(
    graph: Graph, labels: np.ndarray, null: str, total: float, seed: int, threads: int | None
) -> Assessment:
    """``labels`` has 0 for the background, and ``total`` is their evidence."""
    found = Assessment(np.full(graph.n_nodes, np.nan), np.ones(graph.n_nodes), [])
    if not labels.any():
        return found
    with running("weighing evidence", seed, threads, False) as context:
        network = Network(graph, null, context.pool)
        searched = network.searched
        if (fit := judge(network, labels[searched], context)) is None:
            return found
        found.own_evidence[searched] = _own_evidence(fit, total)[fit.labels]
        on_cluster = isinstance(graph.indices, ShardedArray)
        found.confidence[searched] = np.nan if on_cluster else _confidence(fit, context)
        for relation in graph.relations if len(graph.relations) > 1 else ():
            told = _layer_evidence(relation, network, fit.labels, context)
            found.layers.append({"layer": relation.layer, "sign": relation.sign, "evidence": told})
    return found


def summed_evidence(
    graph: Graph, labels: np.ndarray, null: str, seed: int, threads: int | None
) -> float:
    """Of the partitions around these labels, in which 0 is the background."""
    with running("weighing evidence", seed, threads, False) as context:
        network = Network(graph, null, context.pool)
        fit = judge(network, labels[network.searched], context)
        return sum_around(fit, network, context) if fit else 0.0


def _own_evidence(fit: Fit, total: float) -> np.ndarray:
    """Each group's evidence alone in a background, or its share of the total if that is more.

    Alone, a faint group pays for naming the rest too. For its share it pays for its own members,
    and earns in proportion to its fit.
    """
    alone, sizes = fit.model.scores_alone(fit.groups), np.maximum(fit.groups[:, SIZE], 1)
    real = alone > -np.inf
    fits = np.maximum(
        fit.model.within(0, np.inf, charge_labels=False).scores_alone(fit.groups), 1e-9
    )
    costs = sizes * np.log(fit.labels.size / sizes) * real
    shares = fits / fits.sum() * (total + costs.sum()) - costs
    return np.where(real, np.maximum(alone, shares), np.nan)


def _confidence(fit: Fit, context: Context) -> np.ndarray:
    sampler = Sampler(fit.model, fit.labels, context)
    sampler.record_unsure()
    return sampler.confidence(fit.labels)


def _layer_evidence(
    relation: Relation, network: Network, labels: np.ndarray, context: Context
) -> float:
    """The nats by which given communities predict one relation's ties better than chance."""
    alone = Network(network.graph, "degree", context.pool, network.searched, [relation])
    if not alone.has_layers:
        return 0.0
    model = alone.selection().models[0].within(0, np.inf, charge_labels=False)
    return max(float(evidence(model, labels, context.pool)), 0.0)
