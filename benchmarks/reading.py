"""Time from a file to a graph in memory, beside the readers of NetworKit, igraph and NetworkX."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import igraph
import networkit
import networkx as nx
import numpy as np
import pyarrow as pa
import pyarrow.csv
import scipy.io
from scipy import sparse

import coterie

# A label, a file, the peer's name and the peer's reader.
Case = tuple[str, Path, str, Callable[[str], object]]


def random_edges(n_edges: int) -> sparse.coo_array:
    """About this many distinct pairs in random order, ten for each node."""
    n_nodes, rng = max(n_edges // 10, 100), np.random.default_rng(0)
    ends = np.sort(rng.integers(n_nodes, size=(2, n_edges)), axis=0)
    pairs = rng.permutation(np.unique((ends[0] * n_nodes + ends[1])[ends[0] < ends[1]]))
    return sparse.coo_array((np.ones(len(pairs)), np.divmod(pairs, n_nodes)), (n_nodes, n_nodes))


def edge_lists(edges: sparse.coo_array, folder: Path) -> Iterator[Case]:
    ids = np.arange(edges.shape[0])
    plain = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    for kind, names in (("integer", pa.array(ids)), ("string", pa.array(f"user{i}" for i in ids))):
        table = pa.table({"source": names.take(edges.row), "target": names.take(edges.col)})
        pyarrow.csv.write_csv(table, folder / kind, plain)
    yield (
        "integer ids",
        folder / "integer",
        "NetworKit",
        networkit.graphio.EdgeListReader(" ", 0).read,
    )
    yield "string ids", folder / "string", "igraph", partial(igraph.Graph.Read_Ncol, directed=False)


def graph_formats(edges: sparse.coo_array, folder: Path) -> Iterator[Case]:
    graph = igraph.Graph(edges.shape[0], np.column_stack(edges.coords))
    graph.es["weight"] = (1 + edges.row % 9).tolist()
    for name in ("GML", "GraphML", "Pajek"):
        graph.write(str(folder / name), name.lower())
        yield name, folder / name, "igraph", getattr(igraph.Graph, f"Read_{name}")
    header = f"DL N={edges.shape[0]}\nformat=edgelist1\ndata:"
    np.savetxt(
        path := folder / "DL", np.column_stack(edges.coords) + 1, "%d", header=header, comments=""
    )
    yield "DL", path, "igraph", igraph.Graph.Read_DL
    peer = networkit.Graph(edges.shape[0])
    peer.addEdges(tuple(ends.astype(np.uint64) for ends in edges.coords))
    networkit.graphio.METISGraphWriter().write(peer, str(path := folder / "a.graph"))
    yield "METIS", path, "NetworKit", networkit.graphio.METISGraphReader().read
    scipy.io.mmwrite(path := folder / "a.mtx", edges)
    yield "Matrix Market", path, "SciPy, to a matrix", scipy.io.mmread
    sparse.save_npz(path := folder / "a.npz", edges.tocsr())
    yield "npz", path, "SciPy, to a matrix", sparse.load_npz
    nx.write_gexf(graph.to_networkx(), path := folder / "a.gexf")
    yield "GEXF", path, "NetworkX", nx.read_gexf


def seconds(read: Callable[[str], object], path: Path) -> float:
    start = time.perf_counter()
    _graph = read(str(path))  # freed after the clock stops
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reading", description=__doc__)
    parser.add_argument("--formats", action="store_true", help="graph formats, not edge lists")
    parser.add_argument("--edges", type=int, help="10 million, or 1 million with --formats")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    edges = random_edges(options.edges or (10**6 if options.formats else 10**7))
    coterie.Graph([(0, 1, 2.0)])  # loads the kernels
    print(f"{edges.nnz:,} edges, median of {options.repeats}\n")
    print("| file | seconds | peer | peer's seconds | peer / Coterie |")
    print("| --- | ---: | --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        cases = (graph_formats if options.formats else edge_lists)(edges, Path(folder))
        for label, path, peer, read in cases:
            assert coterie.read(path).n_edges == edges.nnz
            turns = [
                (seconds(coterie.read, path), seconds(read, path)) for _ in range(options.repeats)
            ]
            ours, theirs = map(median, zip(*turns, strict=True))
            print(
                f"| {label} | {ours:.3f} | {peer} | {theirs:.3f} | {theirs / ours:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
