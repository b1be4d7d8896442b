"""How each feature's time and memory grow when a graph of 20 planted groups grows tenfold."""

import argparse
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import triu

import coterie as ct


def features(n: int, folder: Path) -> dict:
    graph, truth = ct.generators.degree_corrected_block_model([n // 20] * 20, mixing=0.2)
    result, random = ct.detect(graph), np.random.default_rng(0)
    source, target = triu(graph.adjacency).nonzero()
    later = ct.Graph.from_edges(source[n // 100 :], target[n // 100 :], nodes=n)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(3, size=source.size), "D")
    events = pd.DataFrame({"source": source, "target": target, "time": days})
    points = random.normal(size=(n, 2)) + 10 * (truth % 3)[:, None]
    return {
        "p_clique": lambda: ct.p_clique(graph, 50 / n),
        "local_clique": lambda: ct.local_clique(graph),
        "leading eigenvector": lambda: ct.maximize_modularity(graph, search="spectral"),
        "bisect": lambda: ct.bisect(graph),
        "spectral": lambda: ct.spectral(graph, 20),
        "cluster_points": lambda: ct.cluster_points(points, 3),
        "scan": lambda: ct.scan(graph, steps=6),
        "block_model": lambda: ct.block_model(graph, 20, draws=50),
        "mixed_membership": lambda: ct.mixed_membership(graph, 20),
        "detect with k": lambda: ct.detect(graph, k=30),
        "update": lambda: ct.update(result, later),
        "track": lambda: ct.track(events),
        "recommend": lambda: ct.recommend(graph, partition=result),
        "report": lambda: ct.report(graph, result, folder / "report.html"),
        "ami": lambda: ct.metrics.ami(result, truth),
    }


def cost(job) -> tuple[float, float]:
    """Seconds, and the peak of the bytes that Python and NumPy allocate, from separate runs."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start, peak


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=10_000, help="in the smaller graph")
    nodes = parser.parse_args().nodes
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (features(n, Path(scratch)) for n in (nodes, 10 * nodes))
        print("| feature | seconds, larger graph | time grows | memory grows |")
        print("| --- | ---: | ---: | ---: |")
        for name in small:
            small[name]()
            (before, held), (after, peak) = cost(small[name]), cost(large[name])
            print(
                f"| {name} | {after:.2f} | {after / before:.1f} | {peak / held:.1f} |", flush=True
            )
