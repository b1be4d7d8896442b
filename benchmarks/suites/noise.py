"""The share of connected, structureless graphs that each method splits."""

from collections.abc import Callable
from functools import partial

import networkx as nx
import numpy as np

from benchmarks import scores
from benchmarks.graphs import Case, largest_component, reweighted
from benchmarks.suites import Suite
from coterie import Graph, generators

_MODELS: dict[str, Callable[[int, int], Graph]] = {
    "er-2.5": lambda n, seed: generators.erdos_renyi(n, degree=2.5, seed=seed),
    "er-5": lambda n, seed: generators.erdos_renyi(n, degree=5, seed=seed),
    "er-20": lambda n, seed: generators.erdos_renyi(n, degree=20, seed=seed),
    "er-dense": lambda n, seed: generators.erdos_renyi(n // 5 + 10, 0.5, seed=seed),
    "chung-lu": lambda n, seed: (
        generators.degree_corrected_block_model([n], degree=8, seed=seed).graph
    ),
    "barabasi-albert": lambda n, seed: Graph(nx.barabasi_albert_graph(n, 2 + seed // 4 % 4, seed)),
    "regular": lambda n, seed: Graph(nx.random_regular_graph(3 + seed // 4 % 5, n, seed)),
}
_SIZES = (50, 200, 1_000, 2_000)


def _draw(model: str, weighted: bool, seed: int) -> Case:
    graph = largest_component(_MODELS[model](_SIZES[seed % len(_SIZES)], seed)).graph
    if weighted:
        graph = reweighted(graph, np.random.default_rng([seed, 2]).lognormal(0, 2, graph.n_edges))
    return Case(graph)


SUITE = Suite(
    graphs={
        model + "-weighted" * weighted: partial(_draw, model, weighted)
        for weighted in (False, True)
        for model in _MODELS
    },
    scores={"share split": scores.split},
    seeds=40,
    memory=False,
)
