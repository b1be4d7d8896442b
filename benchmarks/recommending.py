"""Recommendations: `python -m benchmarks.recommending accuracy` or `speed`."""

import argparse
import time

import numpy as np
from scipy import sparse

import coterie as ct
from benchmarks.graphs import edges_of, real
from coterie.apply.recommend import recommend_positions

TUNED = ("cora", "pubmed", "email-eu-core", "amazon-photo")
UNSEEN = ("citeseer", "wiki", "polblogs-lcc", "coauthor-cs", "ego-facebook", "high-school", "power")
TOP = 10


def hide(graph: ct.Graph, seed: int) -> tuple[ct.Graph, sparse.csr_array]:
    """The graph without a tenth of its edges, and those as a symmetric matrix."""
    source, target, _ = edges_of(graph)
    source, target = source[source != target], target[source != target]
    hidden = np.random.default_rng(seed).permutation(source.size) < source.size // 10
    kept, lost = (
        ct.Graph.from_edges(source[part], target[part], nodes=graph.n_nodes)
        for part in (~hidden, hidden)
    )
    return kept, lost.adjacency


def resource_allocation(graph: ct.Graph) -> tuple[np.ndarray, np.ndarray]:
    """Each node's best new links by the sum of 1 / degree over shared neighbours."""
    links = graph.adjacency
    scores = links @ sparse.diags_array(1 / graph.strengths.clip(min=1)) @ links
    scores = (scores - scores * (links + sparse.eye_array(graph.n_nodes))).tocoo()
    scores.eliminate_zeros()
    order = np.lexsort((-scores.data, scores.row))
    node, candidate = scores.row[order], scores.col[order]
    best = np.arange(node.size) - np.searchsorted(node, node) < TOP
    return node[best], candidate[best]


def found(hidden: sparse.csr_array, node: np.ndarray, candidate: np.ndarray) -> np.ndarray:
    """Three readings: hits in all the lists, edges found from either end, mean recall of a node."""
    hits = hidden * sparse.csr_array((np.ones(node.size), (node, candidate)), shape=hidden.shape)
    lost = hidden.sum(axis=1)
    recall = (hits.sum(axis=1)[lost > 0] / lost[lost > 0]).mean()
    return np.array([hits.sum() / hidden.nnz, (hits + hits.T).count_nonzero() / hidden.nnz, recall])


def accuracy() -> None:
    """Hidden edges found in the top 10, and ratios to resource allocation; means of 3 splits."""
    print(f"{'':16}   ours     RA   hits  edges  nodes")
    for names in TUNED, UNSEEN:
        ratios = []
        for name in names:
            graph, ours, theirs = real(name).graph, np.zeros(3), np.zeros(3)
            for seed in 1, 2, 3:
                kept, hidden = hide(graph, seed)
                links = recommend_positions(kept, top=TOP)
                ours += found(hidden, links.node, links.candidate) / 3
                theirs += found(hidden, *resource_allocation(kept)) / 3
            ratios.append(ours / theirs)
            print(f"{name:16}", *(f"{x:6.3f}" for x in (ours[0], theirs[0], *ratios[-1])))
        print(f"{'geometric mean':30}", *(f"{x:6.3f}" for x in np.exp(np.log(ratios).mean(axis=0))))


def speed() -> None:
    """Seconds for the top 10 of every node, given the communities."""
    leaves = np.arange(1, 1_000_001)
    star = ct.Graph.from_edges(0 * leaves, leaves, nodes=leaves.size + 1)
    ct.recommend(real("karate").graph)
    for name, graph in ("com-dblp", real("com-dblp").graph), ("star", star):
        partition = ct.detect(graph)
        for function in recommend_positions, ct.recommend:
            start = time.perf_counter()
            function(graph, partition=partition)
            print(f"{name}, {function.__name__}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["accuracy", "speed"])
    {"accuracy": accuracy, "speed": speed}[parser.parse_args().part]()
