"""Parquet to Parquet on worker processes, beside one process on the same cores."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import coterie as ct


def write_edges(folder: Path, edges: int, degree: int) -> None:
    """Planted groups of uneven size and degree, with shuffled nodes and rows."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    from benchmarks.graphs import shuffled

    sizes = np.geomspace(100, 5_000, max(2, edges * 20 // degree // 12_500)).astype(int)
    planted = ct.generators.degree_corrected_block_model(sizes, degree=degree * 1.1, mixing=0.3)
    graph, truth = shuffled(*planted, 0)
    source = np.arange(graph.n_nodes, dtype=np.int32).repeat(np.diff(graph.indptr))
    rows = np.random.default_rng(0).permutation(np.flatnonzero(source < graph.indices))
    (folder / "edges").mkdir()
    for number, part in enumerate(np.array_split(rows, 1 + rows.size // 2_000_000)):
        ends = {"source": source[part], "target": graph.indices[part]}
        table = pa.table({name: end.astype(np.int64) for name, end in ends.items()})
        pq.write_table(table, folder / "edges" / f"part-{number:03}.parquet")
    np.save(folder / "truth.npy", truth)


def run(folder: Path, workers: int, memory_limit: str) -> None:
    """One whole job, which prints its own peak memory. With no workers it stays in this process."""
    output = folder / f"found-{workers}.parquet"
    if workers:
        from coterie.distributed.cluster import connected, read_parquet

        with connected(None, workers, memory_limit):
            ct.save(ct.detect(read_parquet(str(folder / "edges"))), output)
    else:
        ct.save(ct.detect(folder / "edges"), output)
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=50_000_000)
    parser.add_argument("--degree", type=int, default=20)
    parser.add_argument("--workers", type=int, nargs="+", default=[0, 2], help="0 is one process")
    parser.add_argument("--memory-limit", default="auto", help="for each worker, such as 700MB")
    parser.add_argument("--folder", type=Path, help="keep the edges here, and use them again")
    parser.add_argument("--step", choices=["write", "run"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step == "write":
        return write_edges(options.folder, options.edges, options.degree)
    if options.step == "run":
        return run(options.folder, options.workers[0], options.memory_limit)

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(exist_ok=True)
        # Each step has a process of its own, since a child inherits its parent's peak memory.
        again = [sys.executable, "-m", "benchmarks.cluster", *sys.argv[1:], "--folder", str(folder)]
        if not (folder / "truth.npy").exists():
            subprocess.run([*again, "--step", "write"], check=True)
        rows = []
        for workers in options.workers:
            start = time.perf_counter()
            peak = subprocess.check_output([*again, "--step", "run", "--workers", str(workers)])
            rows.append((workers, time.perf_counter() - start, float(peak)))
        report(folder, rows)


def report(folder: Path, rows: list[tuple[int, float, float]]) -> None:
    import numpy as np
    import pandas as pd

    truth = np.load(folder / "truth.npy")
    print("| workers | seconds | driver's peak, GB | NMI | communities |\n|" + " ---: |" * 5)
    for workers, seconds, peak in rows:
        found = pd.read_parquet(folder / f"found-{workers}.parquet")
        nmi = ct.metrics.nmi(truth[found["node"]], found["community"].to_numpy())
        print(
            f"| {workers} | {seconds:.1f} | {peak:.2f} | {nmi:.4f} | {found.community.nunique()} |"
        )


if __name__ == "__main__":
    main()
