"""Quality, time and peak memory of several methods on the same graphs."""

import ctypes
import gc
import multiprocessing
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np
import psutil
from scipy import sparse

from benchmarks.graphs import Case
from benchmarks.methods import METHODS
from benchmarks.scores import Score
from coterie import Graph, generators


class Row(NamedTuple):
    edges: float
    communities: float
    scores: list[float]
    seconds: float
    peak_bytes: float


def measure(
    cases: Iterable[Case],
    methods: Sequence[str],
    scores: dict[str, Score],
    *,
    repeats: int,
    threads: int,
    memory: bool,
) -> dict[str, Row]:
    """Average the scores over the cases, and measure memory on the last of them."""
    seconds, quality = defaultdict(list), defaultdict(list)
    for number, case in enumerate(cases):
        if number == 0:
            for name in methods:
                _warm_up(name, case.graph.weighted, threads)
        built = {build: build(case.graph) for build in {METHODS[name].build for name in methods}}
        # The methods take turns, so that a slow spell of the machine falls on all of them.
        for name in list(methods) * repeats:
            method = METHODS[name]
            start = time.perf_counter()
            result = method.run(built[method.build], threads)
            seconds[name].append(time.perf_counter() - start)
            distinct, labels = np.unique(method.labels(result), return_inverse=True)
            found = [score(case, labels) for score in scores.values()]
            quality[name].append([case.graph.n_edges, len(distinct), *found])
        del built

    rows = {}
    for name in methods:
        edges, communities, *means = np.mean(quality[name], axis=0)
        peak = _peak_memory(name, case.graph, threads) if memory else np.nan
        rows[name] = Row(edges, communities, means, np.median(seconds[name]), peak)
    return rows


def _warm_up(name: str, weighted: bool, threads: int) -> None:
    """Load the method's code, which belongs to neither its time nor its memory."""
    matrix = generators.block_model([400, 200, 30, 30], 0.2, 0.01).graph.adjacency
    if weighted:
        matrix = matrix + matrix.multiply(np.add.outer(*[np.arange(matrix.shape[0])] * 2))
    METHODS[name].run(METHODS[name].build(Graph(matrix)), threads)


def _peak_memory(name: str, graph: Graph, threads: int) -> int:
    """How far a new process grows past its imports and built graph, sampled each millisecond."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_run_watched, args=(name, graph.adjacency, threads, theirs))
    child.start()
    theirs.close()
    with ours:
        ours.recv()
        process = psutil.Process(child.pid)
        before = peak = process.memory_info().rss
        ours.send("go")
        while not ours.poll(0.001):
            peak = max(peak, process.memory_info().rss)
        ours.recv()
        peak = max(peak, process.memory_info().rss)
        ours.send("leave")
    child.join()
    return peak - before


def _run_watched(name: str, matrix: sparse.csr_array, threads: int, parent: Connection) -> None:
    graph = Graph(matrix)
    _warm_up(name, graph.weighted, threads)
    built = METHODS[name].build(graph)
    gc.collect()
    # Give freed pages back, or the run would reuse them unseen. Only glibc has this call.
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
    parent.send("ready")
    parent.recv()
    _result = METHODS[name].run(built, threads)
    parent.send("done")
    parent.recv()
