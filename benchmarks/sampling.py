"""Effective samples a second of the cosine link, beside PyMC's NUTS: python -m benchmarks.sampling

Both samplers' draws have their labels aligned, and go through ArviZ's bulk effective sample size.
Neither time includes compiling; both include the warm-up.
"""

import argparse
import os
import time
from pathlib import Path

import arviz
import numpy as np
import pymc

import coterie as ct
from coterie.bayes.draws import Draws

K, CHAINS = 2, 4


def with_coterie(graph: ct.Graph, draws: int, seed: int, threads: int) -> tuple[np.ndarray, float]:
    ct.mixed_membership(graph, K, link="cosine", draws=4)
    start = time.perf_counter()
    fit = ct.mixed_membership(
        graph, K, link="cosine", chains=CHAINS, draws=draws, seed=seed, threads=threads
    )
    return np.array(fit.estimates.kept), time.perf_counter() - start


def with_nuts(graph: ct.Graph, draws: int, seed: int, threads: int) -> tuple[np.ndarray, float]:
    pairs = np.triu_indices(graph.n_nodes, 1)
    linked = graph.adjacency.toarray()[pairs] > 0
    with pymc.Model():
        z = pymc.Dirichlet("z", np.ones(K), shape=(graph.n_nodes, K))
        units = z / pymc.math.sqrt((z**2).sum(axis=1, keepdims=True))
        cosines = (units @ units.T)[pairs].clip(1e-12, 1 - 1e-12)
        pymc.Bernoulli("links", cosines, observed=linked)
        trace = pymc.sample(
            draws,
            tune=draws // 2,
            chains=CHAINS,
            cores=threads,
            random_seed=seed,
            progressbar=False,
            compile_kwargs={"mode": "NUMBA"},  # faster than its default, and needs no BLAS
            compute_convergence_checks=False,
        )
    return trace.posterior["z"].to_numpy().copy(), trace.posterior.attrs["sampling_time"]


def diagnose(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The effective sample size and R-hat of each node's first membership."""
    pooled = Draws(draws.reshape(-1, *draws.shape[2:]), {})
    pooled.align(pooled.memberships[0].copy())
    pooled.align(pooled.total(K))
    nodes = np.moveaxis(pooled.memberships.reshape(draws.shape)[..., 0], 2, 0)
    return np.array([[arviz.ess(node), arviz.rhat(node)] for node in nodes]).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", nargs="+", default=["karate", "dolphins"])
    parser.add_argument("--draws", type=int, default=1000, help="from each of four chains")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    shared = Path(os.environ.get("COTERIE_SHARED", Path(__file__).parents[2] / "shared"))
    print("| graph | sampler | seconds | worst R-hat | least ESS/s | median ESS/s |")
    print("| --- " * 6 + "|")
    for name in options.graphs:
        path = shared / "data" / "graphs" / f"{name}.edges.csv.gz"
        if not path.is_file():
            print(f"Skipped {name}: no such graph in the reference data; set COTERIE_SHARED")
            continue
        graph = ct.read(path, weight=None)
        for sampler, sample in {"Coterie": with_coterie, "NUTS": with_nuts}.items():
            draws, seconds = sample(graph, options.draws, options.seed, options.threads)
            ess, r_hat = diagnose(draws)
            figures = seconds, r_hat.max(), ess.min() / seconds, np.median(ess) / seconds
            print(f"| {name} | {sampler} |", *(f"{x:.4g} |" for x in figures), flush=True)


if __name__ == "__main__":
    main()
