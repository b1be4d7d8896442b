"""Time the NetworkX back end beside NetworkX's own code: python -m benchmarks.networkx_backend"""

import argparse
import time
from functools import partial
from inspect import signature
from statistics import median

import networkx as nx
import numpy as np

import coterie as ct

METHODS = {
    "NetworkX Louvain": (nx.community.louvain_communities, "networkx"),
    "Coterie Louvain": (nx.community.louvain_communities, "coterie"),
    "Coterie Leiden": (nx.community.leiden_communities, "coterie"),
}
if "metric" in signature(nx.community.leiden_communities).parameters:  # NetworkX 3.7 and later
    leiden = partial(nx.community.leiden_communities, metric="modularity")
    METHODS |= {"Coterie Leiden": (leiden, "coterie"), "NetworkX Leiden": (leiden, "networkx")}


def planted(edges: int, weighted: bool = False, text: bool = False) -> nx.Graph:
    """Groups of 100 nodes of mean degree 20, with 30% of the edges placed at random."""
    rng, n = np.random.default_rng(0), max(edges // 1000, 1) * 100
    source = rng.integers(n, size=int(edges * 1.06))  # Some pairs come twice.
    inside = source // 100 * 100 + (source + rng.integers(1, 100, source.size)) % 100
    target = np.where(rng.random(source.size) < 0.3, rng.integers(n, size=source.size), inside)
    names = rng.permutation(n).astype(str if text else int)
    ends = names[source].tolist(), names[target].tolist()
    graph = nx.Graph()
    if weighted:
        graph.add_weighted_edges_from(zip(*ends, rng.random(source.size).tolist(), strict=True))
    else:
        graph.add_edges_from(zip(*ends, strict=True))
    return graph


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peer-repeats", type=int, default=1)
    parser.add_argument("--weighted", action="store_true")
    parser.add_argument("--text", action="store_true", help="name the nodes with strings")
    options = parser.parse_args()
    nx.config.cache_converted_graphs = False  # Every call pays for its conversion.
    small = planted(200_000, options.weighted)
    for find, backend in METHODS.values():
        if backend == "coterie":
            find(small, backend=backend)
    graph = planted(options.edges, options.weighted, options.text)
    converted, peer = ct.Graph(graph), None
    print(
        converted, "\n\n| method | modularity | seconds | speed-up |\n| --- | ---: | ---: | ---: |"
    )
    for name, (find, backend) in METHODS.items():
        times = []
        for seed in range(options.repeats if backend == "coterie" else options.peer_repeats):
            start = time.perf_counter()
            found = find(graph, seed=seed, backend=backend)
            times.append(time.perf_counter() - start)
        label = {node: number for number, nodes in enumerate(found) for node in nodes}
        quality = ct.metrics.modularity(converted, np.array([label[node] for node in graph]))
        peer = peer or median(times)
        cells = f"{quality:.4f} | {median(times):.2f} | {peer / median(times):.1f}"
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
