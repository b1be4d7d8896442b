"""Overlapping communities: `python -m benchmarks.overlap planted`, `real` or `scale`."""

import argparse
import resource
import time
import warnings

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import coterie as ct
from benchmarks.graphs import SHARED, real, shuffled
from benchmarks.methods import METHODS
from coterie.bayes.posterior import OVERLAP_THRESHOLD


def _sizes(n: int, k: int) -> np.ndarray:
    shares = np.geomspace(1, 5, k)
    return np.diff(np.round(n * shares.cumsum() / shares.sum()), prepend=0).astype(int)


def planted() -> None:
    """Recover 12 communities of 50,000 nodes, a quarter of which are in two."""
    for seed in range(3):
        model = ct.generators.overlapping_block_model(_sizes(50_000, 12), degree=30, seed=seed)
        graph, truth = shuffled(model.graph, model.memberships, seed)
        for k in 12, None:
            mean = ct.mixed_membership(graph, k).mean
            ours, theirs = linear_sum_assignment(-mean.T @ truth)
            found = np.zeros_like(truth)
            found[:, theirs] = mean[:, ours]
            seen = ((found >= OVERLAP_THRESHOLD) & (truth > 0)).sum(axis=1) == 2
            print(
                f"seed {seed}, k={k}: {mean.shape[1]} communities, "
                f"correlation {np.corrcoef(found.ravel(), truth.ravel())[0, 1]:.3f}, "
                f"seen in both {seen[truth.max(axis=1) < 1].mean():.1%}"
            )


def real_circles() -> None:
    """Score real overlapping groups beside NMF, with the same k and the same threshold."""
    from sklearn.decomposition import NMF

    folder, rows = SHARED / "data" / "graphs", {}
    for name in pd.read_csv(folder / "index.csv").query("use == 'overlap'")["name"]:
        graph, labels = real(name).graph, pd.read_csv(folder / f"{name}.labels.csv.gz")
        labels = labels[labels["node"].isin(graph.nodes)]
        truth = [set(nodes) for _, nodes in labels.groupby("label")["node"]]
        with warnings.catch_warnings(action="ignore"):
            factors = NMF(len(truth), random_state=0).fit_transform(graph.adjacency)
        inside = factors > OVERLAP_THRESHOLD * factors.sum(axis=1, keepdims=True)
        inside[np.arange(graph.n_nodes), factors.argmax(axis=1)] = True
        covers = {
            "coterie": ct.mixed_membership(graph, len(truth)),
            "NMF": [set(graph.nodes[members].tolist()) for members in inside.T],
        }
        rows[name] = {
            (score.__name__, method): score(truth, cover)
            for score in (ct.metrics.overlapping_nmi, ct.metrics.omega)
            for method, cover in covers.items()
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(table.round(3))


def scale() -> None:
    """Time a million nodes, 10 million edges and k = 20 beside igraph's Leiden."""
    ct.mixed_membership(ct.generators.sbm("SBM2").graph, 4, inference="variational")
    graph = ct.generators.overlapping_block_model(_sizes(1_000_000, 20)).graph
    graph = shuffled(graph, graph.nodes, 0).graph
    start = time.perf_counter()
    ct.mixed_membership(graph, 20)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts in kB.
    print(f"coterie: {seconds:.1f} s; the whole process peaked at {peak:.2f} GB", flush=True)
    built = METHODS["leiden"].build(graph)
    start = time.perf_counter()
    METHODS["leiden"].run(built, 1)
    print(f"igraph's Leiden: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    parts = {"planted": planted, "real": real_circles, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
