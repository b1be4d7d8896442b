"""Spectral clustering against k-means, from the slides on Newman (2013)."""

import numpy as np
from scipy.cluster.vq import kmeans, vq

import coterie as ct
from reproduce.study import Study, Table, mean_and_error

_POINTS_A_CLUSTER = 500
# What the slides say of k-means and of spectral clustering. They give pictures, not scores.
_CLAIMS = {"blobs": "both work", "moons": "k-means fails", "rings": "k-means fails"}


def draw(shape: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Two noisy clusters in the plane, and the cluster of each point."""
    random = np.random.default_rng(seed)
    truth = np.repeat([0, 1], _POINTS_A_CLUSTER)
    turn = np.exp(1j * np.pi * random.random(truth.size))
    clean = {
        "blobs": truth + 0j,
        "moons": np.where(truth, 1 + 0.5j - turn, turn),
        "rings": np.where(truth, 0.5, 1) * turn**2,
    }[shape]
    noise = random.normal(0, 0.05, (truth.size, 2))
    return np.column_stack([clean.real, clean.imag]) + noise, truth


def against_k_means(study: Study) -> Table:
    rows = []
    for shape, claim in _CLAIMS.items():
        scores = []
        for seed in study.seeds(10):
            points, truth = draw(shape, seed)
            found = (
                vq(points, kmeans(points, 2, seed=seed)[0])[0],
                ct.cluster_points(points, k=2).labels,
                ct.cluster_points(points).labels,
            )
            scores.append([ct.metrics.nmi(truth, labels) for labels in found])
        rows.append([shape, claim, *(mean_and_error(column, 3) for column in np.transpose(scores))])
    headings = ["shape", "published", "k-means", "`cluster_points`, k = 2", "default, k estimated"]
    return Table("The slides: NMI on points in the plane", headings, rows)


TABLES = [against_k_means]
