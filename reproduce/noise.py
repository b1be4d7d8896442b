"""Graphs without communities: Ouyang (2015), Figure 3.1 and Table A.3."""

from functools import cache, partial

import numpy as np
import pandas as pd

import coterie as ct
from reproduce.study import SIDES, Study, Table, mean_and_error, p_clique_forms


def modularity_in_noise(study: Study) -> Table:
    """The figure shows one graph, which is not given; these are means over its model."""
    graphs = [ct.generators.erdos_renyi(40, 0.1, seed=seed) for seed in study.seeds(100)]
    as_published = partial(ct.maximize_modularity, search="spectral", refine=False)
    counts, scores = [], []
    for method in (as_published, ct.maximize_modularity, ct.detect):
        results = [method(graph) for graph in graphs]
        counts.append(mean_and_error([np.sum(found.sizes > 1) for found in results], 2))
        scores.append(mean_and_error([found.modularity for found in results]))
    rows = [["communities of two or more", 5, *counts], ["modularity", "0.3590", *scores]]
    return Table("Figure 3.1: modularity on G(40, 0.1)", ["figure", *SIDES, "`detect`"], rows)


def stripped_nodes(study: Study) -> Table:
    rows = [
        [row.n, row.p0, row.p, f"{row.bound:.3f}", *(f"{share:.2f}" for share in row[-3:])]
        for row in _strip(study).itertuples()
    ]
    title = "Table A.3: percent of the nodes stripped from a random graph"
    return Table(title, ["n", "density", "published p", "p by (4.3)", *SIDES], rows)


def stripped_nodes_by_size(study: Study) -> Table:
    rows = [
        [n, len(group), *(f"{share:.2f}" for share in group[SIDES].mean())]
        for n, group in _strip(study).groupby("n")
    ]
    return Table("Table A.3, averaged over the densities of each size", ["n", "rows", *SIDES], rows)


@cache
def _strip(study: Study) -> pd.DataFrame:
    """The published table, with the percent of nodes outside the largest community."""
    published = pd.read_csv(study.file("published/type-one-error.csv"))
    rows = []
    for row in published.itertuples():
        p = ct.thresholds.upper_bound(row.n, row.p0)
        seeds = study.seeds(100 if row.n < 50 else 20)
        graphs = (ct.generators.erdos_renyi(row.n, row.p0, seed=seed) for seed in seeds)
        kept = [[method(graph).sizes[0] for method in p_clique_forms(p)] for graph in graphs]
        stripped = 100 * (1 - np.mean(kept, axis=0) / row.n)
        rows.append([row.n, row.p0, row.p, p, row.stripped_percent, *stripped])
    return pd.DataFrame(rows, columns=["n", "p0", "p", "bound", *SIDES])


TABLES = [modularity_in_noise, stripped_nodes, stripped_nodes_by_size]
