"""The figures of docs/neighbour-graphs.md: python -m benchmarks.clouds SUITE"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from itertools import product
from statistics import median

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

import coterie as ct
from benchmarks.graphs import SHARED, heavy_tailed, lfr, reweighted
from benchmarks.methods import METHODS
from coterie.geometry.recognition import recognise

KINDS = SHARED / "data" / "kinds"
SHAPES = "gaussian", "stretched", "uniform", "heavy-tailed"


def cloud(shape: str, n: int, dimensions: int, random: np.random.Generator) -> np.ndarray:
    if shape == "uniform":
        return random.random((n, dimensions))
    points = random.normal(size=(n, dimensions))
    if shape == "stretched":
        return points * np.geomspace(10, 1, dimensions)
    if shape == "heavy-tailed":  # Student's t with 3 degrees of freedom
        return points / np.sqrt(random.chisquare(3, (n, 1)) / 3)
    return points


def parted(sizes: list[int], dimensions: int, random: np.random.Generator) -> tuple:
    """Gaussian clouds whose centres are 8 or more standard deviations apart, and their labels."""
    centres, reach = [], 6 * len(sizes) ** (1 / dimensions)
    while len(centres) < len(sizes):
        centre = random.uniform(-reach, reach, dimensions)
        if all(np.linalg.norm(centre - other) > 8 for other in centres):
            centres.append(centre)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return np.array(centres)[truth] + random.normal(size=(truth.size, dimensions)), truth


def forms(points: np.ndarray, k: int) -> dict[str, sparse.csr_matrix]:
    """The neighbour graph, as different programs make it."""
    distances = kneighbors_graph(points, k, mode="distance")
    chosen = distances.sign()
    made = {"directed": chosen, "distances": distances, "mutual": chosen.multiply(chosen.T)}
    if len(points) <= 3_000:  # Hubs make this one dense.
        with_self = kneighbors_graph(points, k, include_self=True)
        made["shared"] = shared = with_self @ with_self.T
        shared.data /= 2 * k - shared.data
        shared.data[shared.data < 1 / 15] = 0
    return made


def noise(repeats: int) -> None:
    """How often one cloud is said to have structure, and how often its graph is not recognised."""
    random, counts = np.random.default_rng(105), Counter()
    sizes = [500, 1_000, 3_000, 10_000] * repeats + [50_000]
    for shape, dimensions, n in product(SHAPES, (2, 3, 5, 10, 20, 50), sizes):
        if n > 10_000 and dimensions > 3 and (dimensions, shape) != (20, "gaussian"):
            continue
        k = int(random.choice([10, 15, 20, 30]))
        for form, matrix in forms(cloud(shape, n, dimensions, random), k).items():
            result = ct.detect(matrix)
            for group in (form, *[shape, f"{dimensions} dimensions"] * (form == "directed")):
                counts[group, "graphs"] += 1
                counts[group, "not recognised"] += result.null != "geometric"
                counts[group, "with structure"] += result.has_structure
                counts[group, "strong"] += result.evidence > np.log(100)
    print(pd.Series(counts).unstack(sort=False).to_string())


def clouds(repeats: int) -> None:
    """AMI on clouds that lie well apart."""
    random, rows = np.random.default_rng(101), []
    cases = {"3 of 1,000": [1_000] * 3, "20 of 100": [100] * 20}
    cases["8 of 30 to 2,000"] = np.geomspace(30, 2_000, 8).round().astype(int).tolist()
    for name, dimensions, k, _ in product(cases, (2, 10, 50), (10, 15, 30), range(repeats)):
        points, truth = parted(cases[name], dimensions, random)
        graph = ct.Graph(kneighbors_graph(points, k))
        rows.append((name, ct.metrics.ami(ct.detect(graph), truth), _leiden_ami(graph, truth)))
    table = pd.DataFrame(rows, columns=["clouds", "detect", "leiden"])
    print(table.groupby("clouds").agg(["mean", "min"]).round(3).to_string())


def points(repeats: int) -> None:
    """AMI on real points with known classes, as a mean over seeds."""
    rows = {}
    for path in sorted((KINDS / "points").glob("*.points.csv.gz")):
        name = path.name.split(".")[0]
        table = pd.read_csv(path, index_col="node")
        truth = _classes(path.with_name(f"{name}.labels.csv.gz"), table.index)
        graph, seeds = ct.Graph(kneighbors_graph(table, 15)), range(repeats)
        found = [ct.detect(graph, seed=seed) for seed in seeds]
        rows[name] = {
            "classes": truth.max() + 1,
            "found": found[0].n_communities,
            "detect": np.mean([ct.metrics.ami(result, truth) for result in found]),
            "cluster_points": ct.metrics.ami(ct.cluster_points(table).labels, truth),
            "leiden": np.mean([_leiden_ami(graph, truth, seed) for seed in seeds]),
        }
    table = pd.DataFrame(rows).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3).to_string())


def correlations(repeats: int) -> None:
    """AMI on stocks' sectors, and how often independent series are divided."""
    for name in "sp500-corr", "fin-ynet-2008":
        pairs = pd.read_csv(KINDS / "signed" / f"{name}.edges.csv.gz")
        whole, clipped = ct.Graph(pairs), ct.Graph(pairs[pairs["weight"] > 0])
        truth = _classes(KINDS / "signed" / f"{name}.labels.csv.gz", whole.nodes)
        results = ct.cluster_correlations(whole), ct.detect(whole), ct.detect(clipped)
        scores = [round(ct.metrics.ami(result.labels, truth), 3) for result in results]
        print(name, "by cluster_correlations, detect, and detect clipped:", scores)
    random, counts = np.random.default_rng(102), Counter()
    shapes = (20, 250), (50, 100), (100, 1_000), (200, 60), (400, 500)
    for (n, samples), factor, _ in product(shapes, (0, 1), range(5 * repeats)):
        common = factor * random.normal(size=(samples, 1)) * random.uniform(0.3, 1.5, n)
        series = random.standard_t(5, (samples, n)) + common
        matrix, gaps = np.corrcoef(series.T), random.random(series.shape) < 0.2
        counts["of"] += 1
        counts["series"] += ct.cluster_correlations(series).has_structure
        counts["with gaps"] += ct.cluster_correlations(np.ma.array(series, mask=gaps)).has_structure
        counts["detect"] += ct.detect(matrix).has_structure
        counts["detect, clipped"] += ct.detect(np.maximum(matrix, 0)).has_structure
    print("independent series divided:", dict(counts))


def recognition(repeats: int) -> None:
    """Which other networks are taken for graphs of closeness, and what asking costs."""
    seconds = []
    for name, graph in _other_networks(repeats):
        recognise(graph)
        start = time.process_time()
        found = recognise(graph)
        seconds.append(time.process_time() - start)
        if found:
            print(f"{name} was taken for {found.description}")
    usual, most = 1e3 * median(seconds), 1e3 * max(seconds)
    print(f"{len(seconds)} networks: {usual:.2f} ms at the median, and {most:.2f} at most")


def speed(repeats: int) -> None:
    """CPU time on one thread, on the 15 nearest neighbours of a million points."""
    random = np.random.default_rng(103)
    cases = {
        "one cloud in 2 dimensions": cloud("gaussian", 10**6, 2, random),
        "20 clouds in 5 dimensions": random.permutation(parted([50_000] * 20, 5, random)[0]),
    }
    ct.detect(kneighbors_graph(cloud("gaussian", 50_000, 2, random), 15))
    for name, points in cases.items():
        graph, seconds = ct.Graph(kneighbors_graph(points, 15)), {"detect": [], "leiden": []}
        built = {method: METHODS[method].build(graph) for method in seconds}
        for method in list(seconds) * repeats:
            start = time.process_time()
            METHODS[method].run(built[method], 1)
            seconds[method].append(time.process_time() - start)
        ours, theirs = map(median, seconds.values())
        print(f"{name}: {ours:.2f} s, Leiden {theirs:.2f} s, {theirs / ours:.1f} times", flush=True)


def _other_networks(repeats: int) -> Iterator[tuple[str, ct.Graph]]:
    for pattern in "graphs/*.edges.csv.gz", "corpus/*.txt.gz":
        for path in sorted((SHARED / "data").glob(pattern)):
            yield path.name, ct.read(path)
    random = np.random.default_rng(104)
    for seed, mixing in product(range(repeats), (0.1, 0.3, 0.5, 0.7)):
        made = {
            f"LFR of degrees {degrees}": lfr(seed, n=3_000, mixing=mixing, degrees=degrees).graph
            for degrees in ((5, 20), (15, 30), (20, 50))
        }
        size = 10 * (seed + 1)
        made |= {
            "heavy-tailed blocks": heavy_tailed(seed, edges=50_000).graph,
            "blocks": ct.Graph(nx.planted_partition_graph(10, 50, 1 - mixing, 0.02, seed)),
            "ring of cliques": ct.Graph(nx.ring_of_cliques(30, size)),
            "caves": ct.Graph(nx.relaxed_caveman_graph(20, size, mixing / 2, seed)),
            "small world": ct.Graph(nx.watts_strogatz_graph(500, size, mixing / 2, seed)),
            "growth": ct.Graph(nx.powerlaw_cluster_graph(1_000, 5 + seed, mixing, seed)),
        }
        for name, graph in made.items():
            yield name, graph
            yield f"weighted {name}", reweighted(graph, random.lognormal(size=graph.n_edges))


def _classes(path: object, nodes: object) -> np.ndarray:
    return pd.factorize(pd.read_csv(path, index_col="node")["label"].loc[nodes])[0]


def _leiden_ami(graph: ct.Graph, truth: np.ndarray, seed: int = 0) -> float:
    import random

    random.seed(seed)  # igraph draws from Python's generator.
    found = METHODS["leiden"].build(graph)[0].community_leiden("modularity")
    return ct.metrics.ami(np.array(found.membership), truth)


def main() -> None:
    suites = {f.__name__: f for f in (noise, clouds, points, correlations, recognition, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    suites[options.suite](options.repeats)


if __name__ == "__main__":
    main()
