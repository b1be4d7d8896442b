"""`detect` on networks that nobody tuned to: python -m benchmarks.corpus speed, serial or faint."""

import statistics
import sys
import time
from collections.abc import Callable
from unittest import mock

import numpy as np
import pandas as pd

import coterie as ct
from benchmarks.graphs import corpus, lfr, real
from benchmarks.methods import METHODS
from coterie.runtime.threads import ThreadPool

_THREADS, _REPEATS = 2, 3


def speed() -> None:
    """Time over that of PLM and of Leiden, in turns, for each band of size."""
    rows, methods = {}, {name: METHODS[name] for name in ("detect", "plm", "leiden")}
    for name, graph in corpus():
        built = {key: method.build(graph) for key, method in methods.items()}
        times: dict[str, list[float]] = {key: [] for key in methods}
        for _ in range(_REPEATS):
            for key, method in methods.items():
                start = time.perf_counter()
                method.run(built[key], _THREADS)
                times[key].append(time.perf_counter() - start)
        rows[name] = {"edges": graph.n_edges} | {k: statistics.median(v) for k, v in times.items()}
    table = pd.DataFrame(rows).T
    ratios = pd.DataFrame({"ms": 1000 * table["detect"]})
    ratios[["over PLM", "over Leiden"]] = table[["plm", "leiden"]].rdiv(table["detect"], axis=0)
    for band, part in ratios.groupby(
        pd.cut(table["edges"], [0, 1e3, 1e4, 1e5, np.inf]), observed=True
    ):
        print(
            band,
            len(part),
            "graphs; geometric means",
            np.exp(np.log(part).mean()).round(2).to_dict(),
        )
        print("  worst over PLM", part["over PLM"].nlargest(3).round(1).to_dict())


def faint() -> None:
    """LFR at mixing 0.7 with a million edges, one run each."""
    graph, truth = lfr(0, n=100_000, mixing=0.7, sizes=(20, 500))
    for method in map(METHODS.__getitem__, ("detect", "plm")):
        built, start = method.build(graph), time.perf_counter()
        labels = method.labels(method.run(built, _THREADS))
        print(f"{time.perf_counter() - start:.2f} s, AMI {ct.metrics.ami(labels, truth):.3f}")


def serial() -> None:
    """The share of the work that 64 threads could not share, by running their parts in turn."""
    shared = [0.0]

    def run(pool: ThreadPool, job: Callable[[int], object], shares: int) -> None:
        start = time.perf_counter()
        for share in range(shares):
            job(share)
        shared[0] += (time.perf_counter() - start) * (1 - 1 / shares)

    for name in ("com-dblp", "gowalla"):
        graph = real(name).graph
        ct.detect(graph)
        start = time.perf_counter()
        ct.detect(graph, threads=1)
        alone, shared[0], start = time.perf_counter() - start, 0.0, time.perf_counter()
        with mock.patch.object(ThreadPool, "run", run):
            ct.detect(graph, threads=64)
        print(name, f"{(time.perf_counter() - start - shared[0]) / alone:.0%}")


if __name__ == "__main__":
    {"speed": speed, "serial": serial, "faint": faint}[sys.argv[1]]()
