"""The graphs that several suites use."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import networkit
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from coterie import Graph, generators, read

SHARED = Path(os.environ.get("COTERIE_SHARED", Path(__file__).parents[2] / "shared"))


class MissingDataError(Exception):
    """A real graph is not on this machine."""


class Case(NamedTuple):
    graph: Graph
    truth: np.ndarray | None = None


def edges_of(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each edge once: its two ends and its weight."""
    upper = sparse.triu(graph.adjacency, format="coo")
    return upper.row, upper.col, upper.data


def reweighted(graph: Graph, weights: np.ndarray) -> Graph:
    source, target, _ = edges_of(graph)
    return Graph.from_edges(source, target, weights, nodes=graph.n_nodes)


def shuffled(graph: Graph, truth: np.ndarray, seed: int) -> Case:
    """Renumber the nodes, so that their order neither hints at the groups nor helps the cache."""
    place = np.random.default_rng([seed, 1]).permutation(graph.n_nodes)
    source, target, weights = edges_of(graph)
    weights = weights if graph.weighted else None
    moved = Graph.from_edges(place[source], place[target], weights, nodes=graph.n_nodes)
    return Case(moved, truth[np.argsort(place)])


def largest_component(graph: Graph, truth: np.ndarray | None = None) -> Case:
    component = connected_components(graph.adjacency, directed=False)[1]
    kept = np.flatnonzero(component == np.bincount(component).argmax())
    return Case(Graph(graph.adjacency[kept][:, kept]), None if truth is None else truth[kept])


def lfr(
    seed: int,
    *,
    n: int = 10_000,
    mixing: float,
    degrees: tuple[int, int] = (20, 50),
    sizes: tuple[int, int] = (20, 100),
) -> Case:
    """An LFR graph. ``degrees`` holds the mean and the largest; ``sizes`` the two extremes."""
    networkit.setNumberOfThreads(1)  # With more, the seed does not fix the graph.
    networkit.setSeed(seed, False)
    model = networkit.generators.LFRGenerator(n)
    model.generatePowerlawDegreeSequence(*degrees, -2)
    model.generatePowerlawCommunitySizeSequence(*sizes, -1)
    model.setMu(mixing)
    model.run()
    ends = np.fromiter(model.getGraph().iterEdges(), dtype=(np.int64, 2))
    graph = Graph.from_edges(ends[:, 0], ends[:, 1], nodes=n)
    return shuffled(graph, np.array(model.getPartition().getVector()), seed)


def heavy_tailed(seed: int, *, edges: int) -> Case:
    """About that many edges, at mean degree 20, with power-law degrees and group sizes."""
    sizes = np.geomspace(100, 5_000, max(2, edges // 12_500)).astype(int)
    planted = generators.degree_corrected_block_model(sizes, degree=22, mixing=0.3, seed=seed)
    return shuffled(*planted, seed)


def real(name: str, *, labelled: bool = False) -> Case:
    """A real graph without its weights; if labelled, its largest component and known classes."""
    path = SHARED / "data" / "graphs" / f"{name}.edges.csv.gz"
    if not path.exists():
        raise MissingDataError("no reference data: set COTERIE_SHARED to its folder")
    graph = read(path, weight=None)
    if not labelled:
        return Case(graph)
    classes = pd.read_csv(path.with_name(f"{name}.labels.csv.gz"), index_col="node")["label"]
    return largest_component(graph, pd.factorize(classes.loc[graph.nodes])[0])


def corpus() -> Iterator[tuple[str, Graph]]:
    """The largest component of each network of the corpus, without weights."""
    if not (paths := sorted((SHARED / "data" / "corpus").glob("*.txt.gz"))):
        raise MissingDataError("no reference data: set COTERIE_SHARED to its folder")
    for path in paths:
        graph = read(path, weight=None, two_mode=False)
        yield path.name.removesuffix(".txt.gz"), largest_component(graph).graph
