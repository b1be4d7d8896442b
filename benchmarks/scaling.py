"""How each feature's time and memory grow when a graph of 20 planted groups grows tenfold."""

import argparse
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from scipy.sparse import triu

import coterie as ct
from coterie import cli


def features(n: int, folder: Path) -> tuple[int, dict]:
    """The edges of a graph of n nodes, and a job on it for each feature."""
    graph, truth = ct.generators.degree_corrected_block_model([n // 20] * 20, mixing=0.2)
    result, random = ct.detect(graph), np.random.default_rng(0)
    source, target = triu(graph.adjacency).nonzero()
    later = ct.Graph.from_edges(source[n // 100 :], target[n // 100 :], nodes=n)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(3, size=source.size), "D")
    events = pd.DataFrame({"source": source, "target": target, "time": days})
    points = random.normal(size=(n, 2)) + 10 * (truth % 3)[:, None]
    sizes = [n // 20] * 20
    kinds = {
        "two-mode": ct.generators.two_mode_block_model([n // 40] * 20, degree=20),
        "directed": ct.generators.directed_block_model(sizes, degree=10),
        "signed": ct.generators.signed_block_model(sizes, degree=20, mixing=0.4),
        "multilayer": ct.generators.multilayer_block_model(sizes, layers=2, degree=10),
        "faint": ct.generators.block_model([n // 2] * 2, 16 / n, 6 / n),
    }
    neighbours = ct.cluster_points(points).graph
    series = random.normal(size=(n // 10, 5)).repeat(40, 1) + random.normal(size=(n // 10, 200))
    edges = folder / f"{n}.csv"
    events[["source", "target"]].to_csv(edges, index=False)
    command = ["detect", str(edges), "--quiet", "-o", str(folder / "out.csv")]
    return graph.n_edges, {
        **{f"detect, {kind}": partial(ct.detect, case.graph) for kind, case in kinds.items()},
        "detect, neighbours": lambda: ct.detect(neighbours),
        "confidence and levels": lambda: ct.detect(graph).to_frame(confidence=True, levels=True),
        "cluster_correlations": lambda: ct.cluster_correlations(series),
        "command line": lambda: cli.run([*command, "--confidence", "--levels"]),
        "command line, directed": lambda: cli.run([*command, "--directed"]),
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


def peak_bytes(job) -> int:
    """The most that Python and NumPy hold at once. Tracing is slow, so this run is not timed."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def median_seconds(jobs, repeats: int) -> list[float]:
    """The jobs take turns, so that a slow spell of the machine falls on all of them."""
    seconds = {job: [] for job in jobs}
    for job in list(jobs) * repeats:
        start = time.perf_counter()
        job()
        seconds[job].append(time.perf_counter() - start)
    return [median(times) for times in seconds.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=10_000, help="in the smaller graph")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--features", nargs="+", help="rows of the table; by default all")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        few, small = features(options.nodes, Path(scratch))
        many, large = features(10 * options.nodes, Path(scratch))
        if set(options.features or ()) - set(small):
            parser.error(f"the features are {', '.join(small)}")
        print(f"From {few:,} to {many:,} edges, which is {many / few:.1f} times as many.\n")
        print("| feature | seconds, larger graph | time grows | memory grows |")
        print("| --- | ---: | ---: | ---: |")
        for name in options.features or small:
            jobs = small[name], large[name]
            for job in jobs:  # A larger graph may need kernels that the smaller did not load.
                job()
            held, peak = map(peak_bytes, jobs)
            before, after = median_seconds(jobs, options.repeats)
            cells = f"{after:.2f} | {after / before:.1f} | {peak / held:.1f}"
            print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
