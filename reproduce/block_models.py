"""Planted communities: Ouyang (2015), Tables 3.3, 3.5, 4.6, 4.7, 4.9, 4.10, 4.13 and 3.6.4."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

import coterie as ct
from reproduce.study import SIDES, Study, Table, local_clique_forms, mean_and_error, p_clique_forms

# The dissertation draws 20 of each large model, and 100 of the others.
_LARGE_DRAWS = {"SBM3": 5, "SBM7": 3}

# The model, p (None for Algorithm 4.1), and the upper triangle of the errors in percent.
_BLOCK_ERRORS = {
    "3.3": ("SBM1", 0.11, [2.01, 0.83, 1.14, 6.44, 6.14, 4.42]),
    "3.5": ("SBM2", 0.06, [0.01, 0.00125, 0, 0, 0, 0, 0, 0.71, 0.15, 0.85]),
    "4.7": ("SBM1", 0.09, [0.58, 3.64, 2.04, 9.49, 22.18, 7.20]),
    "4.9": ("SBM5", 0.0886, [0.60, 0.12, 0.12, 0, 98.90, 0.10]),
    "4.10": ("SBM5", None, [2.31, 0.0015, 0.01, 3.34, 0.19, 3.57]),
}
_GLOBAL_NMI = [
    ("3.6.2", "SBM1", 0.11, "0.9194 ± 0.0065"),
    ("3.6.3", "SBM2", 0.06, "0.9988 ± 0.0002"),
    ("Table 4.6", "SBM4", 0.02, "0.5795 ± 0.0394"),
    ("Table 4.6", "SBM4", 0.05, "0.9186 ± 0.0195"),
    ("Table 4.6", "SBM4", 0.1, "0.8710 ± 0.0105"),
    ("4.4.1", "SBM5", 0.0886, "0.8488 ± 0.0025"),
]
_LOCAL_NMI = {
    "SBM1": "0.8596 ± 0.0138",
    "SBM2": "0.9687 ± 0.0088",
    "SBM3": "0.9895 ± 0.0022",
    "SBM4": "0.9493 ± 0.0040",
    "SBM5": "0.9724 ± 0.0032",
    "SBM6": "0.9008 ± 0.0138",
    "SBM7": "0.8960 ± 0.0029",
}


class Scores(NamedTuple):
    """One form of a method, on each graph drawn."""

    nmi: np.ndarray
    block_errors: np.ndarray


def global_accuracy(study: Study) -> Table:
    rows = [
        [where, model, p, published, *_mean_nmi(_simulate(study, model, p))]
        for where, model, p, published in _GLOBAL_NMI
    ]
    return Table(
        "Table 4.6 and the text: NMI of Algorithm 3.2", ["where", "model", "p", *SIDES], rows
    )


def local_accuracy(study: Study) -> Table:
    rows = []
    for model, published in _LOCAL_NMI.items():
        scores = _simulate(study, model, None)
        rows.append([model, scores[0].nmi.size, published, *_mean_nmi(scores)])
    return Table("Table 4.13: NMI of Algorithm 4.1", ["model", "graphs", *SIDES], rows)


def block_errors(study: Study) -> Table:
    rows = []
    for number, (model, p, published) in _BLOCK_ERRORS.items():
        errors = [100 * scores.block_errors for scores in _simulate(study, model, p)]
        blocks = combinations_with_replacement(range(errors[0].shape[1]), 2)
        for (r, s), figure in zip(blocks, published, strict=True):
            ours = (mean_and_error(error[:, r, s], 2) for error in errors)
            rows.append([number, model, p or "local", f"{r + 1}, {s + 1}", f"{figure:.2f}", *ours])
    title = "Tables 3.3, 3.5, 4.7, 4.9 and 4.10: percent of pairs misplaced"
    return Table(title, ["table", "model", "p", "groups", *SIDES], rows)


def one_large_graph(study: Study) -> Table:
    graph, truth = ct.generators.sbm("SBM3")
    results = [method(graph) for method in p_clique_forms(0.06)]
    errors = (f"{100 * ct.metrics.pair_error(truth, found):.5f}" for found in results)
    rows = [
        ["NMI", 0.9988, *(f"{ct.metrics.nmi(truth, found):.4f}" for found in results)],
        ["percent of pairs misplaced", "0.00045", *errors],
        ["communities (10 planted)", 15, *(found.n_communities for found in results)],
    ]
    return Table("Section 3.6.4: one graph from SBM3 at p = 0.06", ["figure", *SIDES], rows)


@cache
def _simulate(study: Study, model: str, p: float | None) -> list[Scores]:
    """Run both forms of Algorithm 3.2, or without p of Algorithm 4.1, on the same graphs."""
    methods = local_clique_forms() if p is None else p_clique_forms(p)
    figures: list[list[tuple[float, np.ndarray]]] = [[] for _ in methods]
    for seed in study.seeds(_LARGE_DRAWS.get(model, 100)):
        graph, truth = ct.generators.sbm(model, seed=seed)
        for method, own in zip(methods, figures, strict=True):
            found = method(graph).labels
            own.append((ct.metrics.nmi(truth, found), ct.metrics.block_error_matrix(truth, found)))
    return [Scores(*map(np.array, zip(*own, strict=True))) for own in figures]


def _mean_nmi(forms: Sequence[Scores]) -> list[str]:
    return [mean_and_error(scores.nmi) for scores in forms]


TABLES = [global_accuracy, one_large_graph, local_accuracy, block_errors]
