"""Whole processes, first runs, tiny graphs, threads and 100 million edges."""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import repeat
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.csv
from scipy.sparse import triu

import coterie as ct
from benchmarks.graphs import heavy_tailed
from benchmarks.methods import METHODS
from benchmarks.suites import speed

_NETWORKIT_SCRIPT = """
import sys, networkit as nk, numpy as np
graph = nk.graphio.EdgeListReader(" ", 0).read(sys.argv[1])
labels = nk.community.PLM(graph).run().getPartition().getVector()
with open(sys.argv[2], "w") as out:
    out.write("node,community\\n" + "".join(f"{n},{c}\\n" for n, c in enumerate(labels)))
"""
_LARGE_SCRIPT = """
import resource, sys, time, coterie as ct
ct.detect(ct.generators.sbm("SBM3").graph)
start = time.perf_counter()
result = ct.detect(sys.argv[1])
seconds, edges = time.perf_counter() - start, result.graph.n_edges
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
print(f"{edges:,} edges: {seconds:.1f} s, {seconds / edges * 1e9:.0f} ns an edge, {peak:.2f} GB")
"""


def in_turns(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """Median seconds, after one run each to warm up."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for name in list(jobs) * (repeats + 1):
        start = time.perf_counter()
        jobs[name]()
        seconds[name].append(time.perf_counter() - start)
    return {name: median(times[1:]) for name, times in seconds.items()}


def show(title: str, seconds: dict[str, float]) -> None:
    first, second = seconds.values()
    times = ", ".join(f"{name} {value:.4g} s" for name, value in seconds.items())
    print(f"{title}: {times}; second / first {second / first:.2f}", flush=True)


def python(*arguments: object, **settings: object) -> Callable[[], object]:
    command = [sys.executable, *map(str, arguments)]
    return partial(subprocess.run, command, check=True, capture_output=True, **settings)


def write_text(graph: ct.Graph, path: Path) -> None:
    source, target = triu(graph.adjacency).nonzero()
    order = np.random.default_rng(0).permutation(source.size)
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ")
    pyarrow.csv.write_csv(pa.table({"u": source[order], "v": target[order]}), path, options)


def command_line(folder: Path) -> None:
    edges, out = folder / "edges.txt", folder / "out.csv"
    write_text(heavy_tailed(0, edges=5_000_000).graph, edges)
    ours = python("-m", "coterie", "detect", edges, "-o", out)
    peer = python("-c", _NETWORKIT_SCRIPT, edges, out)
    show("text to CSV, 5 million edges", in_turns({"coterie": ours, "NetworKit": peer}, 3))


def start_up(folder: Path) -> None:
    edges = folder / "small.txt"
    write_text(ct.generators.sbm("SBM5").graph, edges)
    job = ("-m", "coterie", "detect", edges)
    compileall.compile_dir(Path(ct.__file__).parent, quiet=1)  # as pip does
    imports = python("-c", "import numba, scipy.sparse")
    show("small job", in_turns({"imports": imports, "coterie": python(*job)}, 7))
    cold = python(*job, env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")})
    for run in ("first", "second"):
        start = time.perf_counter()
        compiled = b"Compiling" in cold().stderr
        print(f"{run} run: {time.perf_counter() - start:.1f} s, compiling: {compiled}")


def tiny(folder: Path) -> None:
    """Each graph is new, since a processor learns the branches of one that it sees again."""
    blocks, with_hubs = ct.generators.block_model, ct.generators.degree_corrected_block_model
    kinds = {
        "four groups": partial(blocks, [25] * 4, 0.35, 0.03),
        "unequal groups": partial(blocks, [50, 25, 15, 10], 0.45, 0.03),
        "faint groups": partial(blocks, [25] * 4, 0.3, 0.06),
        "noise": partial(blocks, [100], 0.1, 0.0),
        "groups with hubs": partial(with_hubs, [25] * 4, degree=10, mixing=0.15),
        "faint groups with hubs": partial(with_hubs, [25] * 4, degree=10, mixing=0.3),
    }
    leiden = METHODS["leiden"]
    for name, draw in kinds.items():
        graphs = [draw(seed=seed).graph for seed in range(61)]
        ours, theirs = (
            map(ct.detect, graphs),
            map(leiden.run, [*map(leiden.build, graphs)], repeat(1)),
        )
        jobs = {"Leiden": partial(next, theirs), "detect": partial(next, ours)}
        show(f"100 nodes, {name}", in_turns(jobs, len(graphs) - 1))


def threads(folder: Path) -> None:
    for name in ("lfr-10m", "heavy-tailed-10m"):
        graph = speed.SUITE.large_graphs[name](0).graph
        for method in (ct.detect, ct.maximize_modularity):
            jobs = {f"{count} threads": partial(method, graph, threads=count) for count in (2, 1)}
            show(f"{method.__name__}, {name}", in_turns(jobs, 15))
    matrix, vector, marks = graph.adjacency, np.ones(graph.n_nodes), []
    ct.detect(graph, threads=1, progress=lambda *_: marks.append(time.perf_counter()))
    product = in_turns({"product": lambda: matrix @ vector}, 5)["product"]
    show("one thread", {"A @ x": product, "first sweep": marks[1] - marks[0]})


def large(folder: Path) -> None:
    for edges in (10_000_000, 100_000_000):
        place = folder / str(edges)
        place.mkdir()
        python("-m", "benchmarks.cluster", "--step", "write", "--edges", edges, "--folder", place)()
        print(python("-c", _LARGE_SCRIPT, place / "edges", text=True)().stdout, end="", flush=True)


if __name__ == "__main__":
    measures = {job.__name__: job for job in (command_line, start_up, tiny, threads, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="+", choices=measures)
    for chosen in parser.parse_args().measures:
        with tempfile.TemporaryDirectory() as scratch:
            measures[chosen](Path(scratch))
