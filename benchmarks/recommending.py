"""Recommendations: `python -m benchmarks.recommending accuracy`, `two-mode` or `speed`."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

import coterie as ct
from benchmarks.graphs import SHARED, edges_of, real
from coterie.apply.recommend import recommend_positions

TUNED = ("cora", "pubmed", "email-eu-core", "amazon-photo")
UNSEEN = ("citeseer", "wiki", "polblogs-lcc", "coauthor-cs", "ego-facebook", "high-school", "power")
_SETS = "cstr", "20ng-pcmac", "senate108-bills", "acm-paper-author", "20ng-basehock", "classic3"
TWO_MODE = {
    "lastfm": "music/lastfm/user_artists.dat.gz",
    **{name: f"kinds/two-mode/{name}.edges.csv.gz" for name in _SETS},
}
ALS_SETTINGS = (64, 30, 5), (128, 10, 2), (128, 30, 5), (128, 60, 10), (128, 3, 20)
TOP = 10

Method = Callable[[sparse.csr_array], tuple[np.ndarray, np.ndarray]]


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


def two_mode() -> None:
    """Precision at 10 with a fifth hidden, and CPU seconds on one thread; means of 3 splits.

    ALS gets the best of its settings on the first split, hidden pairs included.
    """
    print(f"{'':18}   ours    ALS   ours    ALS  ALS's factors, regularization and alpha")
    for name, path in TWO_MODE.items():
        table = pd.read_csv(SHARED / "data" / path, sep="\t" if ".dat" in path else ",")
        splits = [hide_pairs(table, seed) for seed in (1, 2, 3)]
        by_coterie(splits[0][0])  # compiles
        best = max(ALS_SETTINGS, key=lambda it: precision(partial(by_als, *it), *splits[0])[0])
        ours, theirs = (
            np.mean([precision(method, *split) for split in splits], axis=0)
            for method in (by_coterie, partial(by_als, *best))
        )
        print(
            f"{name:18} {ours[0]:6.3f} {theirs[0]:6.3f} {ours[1]:6.2f} {theirs[1]:6.2f} ",
            *best,
            flush=True,
        )


def hide_pairs(table: pd.DataFrame, seed: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Users by items: four fifths of the pairs with their weights, and the rest."""
    users, items = (pd.factorize(table.iloc[:, end], sort=True)[0] for end in (0, 1))
    weights = table.iloc[:, 2].to_numpy(float) if table.shape[1] > 2 else np.ones(len(table))
    hidden = np.random.default_rng(seed).permutation(len(table)) < len(table) // 5
    shape = users.max() + 1, items.max() + 1
    kept, lost = (
        sparse.csr_array((weights[part], (users[part], items[part])), shape=shape)
        for part in (~hidden, hidden)
    )
    return kept, lost


def precision(
    method: Method, kept: sparse.csr_array, lost: sparse.csr_array
) -> tuple[float, float]:
    """The share of hits in the lists of the users with a hidden pair, and the seconds taken."""
    start = time.process_time()
    users, items = method(kept)
    seconds = time.process_time() - start
    return np.count_nonzero(lost[users, items]) / TOP / np.count_nonzero(lost.sum(axis=1)), seconds


def by_coterie(kept: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    frame = ct.recommend(ct.Graph(kept, two_mode=True), top=TOP, threads=1)
    return frame["node"].to_numpy(), frame["candidate"].to_numpy()


def by_als(
    factors: int, regularization: float, alpha: float, kept: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """Without the weights, which served it worse on lastfm."""
    from implicit.als import AlternatingLeastSquares

    matrix, users = sparse.csr_matrix(kept > 0, dtype=np.float32), np.arange(kept.shape[0])
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    with threadpool_limits(1):
        model = AlternatingLeastSquares(
            factors, regularization, alpha, num_threads=1, random_state=0
        )
        model.fit(matrix, show_progress=False)
        return users.repeat(TOP), model.recommend(users, matrix, N=TOP)[0].ravel()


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
    parts = {"accuracy": accuracy, "two-mode": two_mode, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
