"""Time `cluster_points` beside scikit-learn's SpectralClustering: python -m benchmarks.points"""

import argparse
import time
import warnings
from statistics import median

from sklearn import datasets
from sklearn.cluster import SpectralClustering

import coterie as ct

SHAPES = {
    "moons": lambda n: datasets.make_moons(n, noise=0.05, random_state=0),
    "noisy-moons": lambda n: datasets.make_moons(n, noise=0.1, random_state=0),
    "rings": lambda n: datasets.make_circles(n, noise=0.05, factor=0.5, random_state=0),
    "blobs": lambda n: datasets.make_blobs(n, centers=8, random_state=3),
}
METHODS = {
    "scikit-learn": lambda points, k: SpectralClustering(
        k, affinity="nearest_neighbors", random_state=0, n_jobs=-1
    ).fit_predict(points),
    "k given": lambda points, k: ct.cluster_points(points, k).labels,
    "k estimated": lambda points, k: ct.cluster_points(points).labels,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--points", type=int, default=50_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    for method in METHODS.values():
        method(SHAPES["noisy-moons"](1000)[0], 2)
    print("| shape | method | NMI | CPU seconds | speed-up |\n| --- | --- | ---: | ---: | ---: |")
    for shape in options.shapes:
        points, truth = SHAPES[shape](options.points)
        seconds, nmi = {name: [] for name in METHODS}, {}
        for name in list(METHODS) * options.repeats:
            start = time.process_time()
            labels = METHODS[name](points, int(truth.max()) + 1)
            seconds[name].append(time.process_time() - start)
            nmi[name] = ct.metrics.nmi(labels, truth)
        for name, times in seconds.items():
            ratio = median(seconds["scikit-learn"]) / median(times)
            cells = f"{nmi[name]:.3f} | {median(times):.2f} | {ratio:.1f}"
            print(f"| {shape} | {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
