"""Accuracy and time beside graph-tool, which pip cannot install and so has a Python of its own."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.sparse import triu

import coterie as ct
from benchmarks.graphs import MissingDataError
from benchmarks.suites import accuracy, planted

_SCRIPT = """
import sys, time, numpy as np, graph_tool.all as gt
gt.seed_rng(1)
graph = gt.Graph(int(sys.argv[3]), directed=False)
graph.add_edge_list(np.load(sys.argv[1]))
start = time.perf_counter()
state = gt.minimize_blockmodel_dl(graph)
print(time.perf_counter() - start)
np.save(sys.argv[2], np.array(state.get_blocks().a))
"""
_GRAPHS = ["SBM1", "SBM2", "SBM5", "ring-of-cliques", "football", "polblogs-lcc", "cora", "lfr-0.6"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="an interpreter that has graph-tool")
    interpreter = parser.parse_args().python
    print("| graph | AMI | graph-tool's | seconds | graph-tool's |\n| --- |" + " ---: |" * 4)
    for name in _GRAPHS:
        try:
            graph, truth = (planted.SUITE.graphs | accuracy.SUITE.graphs)[name](0)
        except MissingDataError as reason:
            print(f"{name}: skipped, {reason}")
            continue
        ct.detect(graph)
        start = time.perf_counter()
        result = ct.detect(graph)
        ours = time.perf_counter() - start
        with tempfile.TemporaryDirectory() as scratch:
            edges, labels = Path(scratch, "edges.npy"), Path(scratch, "labels.npy")
            np.save(edges, np.transpose(triu(graph.adjacency).nonzero()))
            command = [
                interpreter,
                "-W",
                "ignore",
                "-c",
                _SCRIPT,
                edges,
                labels,
                str(graph.n_nodes),
            ]
            theirs = float(subprocess.check_output(command))
            scores = [ct.metrics.ami(truth, found) for found in (result.labels, np.load(labels))]
        print(
            f"| {name} | {scores[0]:.2f} | {scores[1]:.2f} | {ours:.3f} | {theirs:.2f} |",
            flush=True,
        )
