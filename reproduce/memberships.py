"""The Bayesian models: Ouyang (2015), Tables A.1 and A.2, and the slides' karate club."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd

import coterie as ct
from coterie.kernels.cosine import move_nodes
from coterie.kernels.random import stream
from reproduce.study import Study, Table

BOUNDARY_DOLPHINS = [1, 3, 11, 29, 31, 43, 48]
INSTRUCTORS_FACTION = [1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 13, 14, 17, 18, 20, 22]
_DRAWS_FOR_A_SEED = 10  # so that --draws shortens the chains too
TABLE_OF = {"karate": "A.1", "dolphins": "A.2"}


def karate_memberships(study: Study) -> Table:
    return _memberships(study, "karate")


def dolphin_memberships(study: Study) -> Table:
    return _memberships(study, "dolphins")


def single_modes(study: Study) -> Table:
    """Chains with only the paper's kind of move, which shifts one node at a time."""
    rows: list[list[object]] = []
    for name, number in TABLE_OF.items():
        graph, published, fit = _fit(study, name)
        means = published["mean"].to_numpy()
        starts = {"the table": np.column_stack([means, 1 - means]), "random": None}
        rows.append([number, "published", "", f"{published['sd'].mean():.3f}", ""])
        for origin, start in starts.items():
            runs = [_plain_chain(graph, start, seed) for seed in study.seeds(4)[:4]]
            gaps = _span([_gaps(run.mean(axis=0), means).min() for run in runs])
            spreads = _span([run.std(axis=0).mean() for run in runs])
            rows.append([number, f"one node at a time, from {origin}", gaps, spreads, ""])
        figures = _gaps(fit.mean, means).min(), fit.estimates.sd.mean(), fit.r_hat
        rows.append([number, "`mixed_membership`", *(f"{figure:.3f}" for figure in figures)])
    headings = ["table", "chain", "mean gap from the table", "mean s.d.", "R-hat"]
    return Table("Why Tables A.1 and A.2 differ", headings, rows)


def dolphin_split(study: Study) -> Table:
    graph, published, fit = _fit(study, "dolphins")
    known = pd.read_csv(study.file("graphs/dolphins.labels.csv.gz"), index_col="node")
    known = known["label"][graph.nodes].to_numpy() == 1
    splits = {
        "Table A.2": published["mean"].to_numpy() > 0.5,
        "cosine link": fit.labels,
        "scaled link": ct.mixed_membership(graph, 2).labels,
    }
    rows: list[list[object]] = [["section 2.4.4", _ids(BOUNDARY_DOLPHINS)]]
    rows += [[name, _ids(_misplaced(graph, labels, known))] for name, labels in splits.items()]
    return Table("The dolphins' split", ["split", "dolphins outside their known group"], rows)


def degree_correction(study: Study) -> Table:
    club = nx.convert_node_labels_to_integers(nx.karate_club_graph(), first_label=1)
    graph = ct.Graph(club, weight=None)
    faction = np.isin(graph.nodes, INSTRUCTORS_FACTION)
    rows: list[list[object]] = []
    for corrected in (False, True):
        fit = ct.block_model(graph, 2, degree_corrected=corrected)
        smaller, misplaced = graph.nodes[fit.labels == 1], _misplaced(graph, fit.labels, faction)
        model = "degree-corrected" if corrected else "plain"
        rows.append([model, _ids(smaller), len(misplaced), f"{fit.r_hat:.3f}"])
    headings = ["block model", "smaller group", "outside their faction", "R-hat"]
    return Table("The slides' karate club", headings, rows)


def _plain_chain(graph: ct.Graph, start: np.ndarray | None, seed: int) -> np.ndarray:
    """10,000 untempered sweeps after 5,000, as in the paper."""
    units = np.random.default_rng(seed).dirichlet([1, 1], graph.n_nodes + 1)
    if start is not None:
        units[:-1] = start + 1e-6 * units[:-1]
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    draws, state = np.empty((15_000, graph.n_nodes, 2)), stream(seed)
    for draw in draws:
        move_nodes(graph.indptr, graph.indices, units, 1.0, 1.0, state)
        draw[:] = units[:-1]
    return (draws / draws.sum(axis=2, keepdims=True))[5_000:]


@cache
def _fit(study: Study, name: str) -> tuple[ct.Graph, pd.DataFrame, ct.Posterior]:
    published = pd.read_csv(study.file(f"published/{name}-membership.csv"), index_col="node")
    graph = ct.read(study.file(f"graphs/{name}.edges.csv.gz"), weight=None)
    fit = ct.mixed_membership(
        graph, 2, link="cosine", draws=_DRAWS_FOR_A_SEED * len(study.seeds(100))
    )
    return graph, published.loc[graph.nodes], fit


def _memberships(study: Study, name: str) -> Table:
    graph, published, fit = _fit(study, name)
    frame = fit.to_frame()
    frame = frame[frame["community"] == _gaps(fit.mean, published["mean"].to_numpy()).argmin()]
    columns = ["mean", "sd", "mc_error", "2.5%", "median", "97.5%"]
    rows: list[list[object]] = [
        [node, *(f"{old:.3f} / {new:.3f}" for old, new in zip(theirs, ours, strict=True))]
        for node, theirs, ours in zip(
            graph.nodes, published.to_numpy(), frame[columns].to_numpy(), strict=True
        )
    ]
    return Table(f"Table {TABLE_OF[name]}: {name}, published / here", ["node", *columns], rows)


def _gaps(mean: np.ndarray, published: np.ndarray) -> np.ndarray:
    """The mean absolute difference of each community's column from the published one."""
    return np.abs(mean - published[:, None]).mean(axis=0)


def _misplaced(graph: ct.Graph, labels: np.ndarray, known: np.ndarray) -> np.ndarray:
    wrong = labels.astype(bool) != known
    return graph.nodes[wrong if wrong.mean() < 0.5 else ~wrong]


def _span(values: list[float]) -> str:
    return f"{min(values):.3f} to {max(values):.3f}"


def _ids(nodes: list[int] | np.ndarray) -> str:
    return " ".join(map(str, nodes)) or "none"


TABLES = [karate_memberships, dolphin_memberships, single_modes, dolphin_split, degree_correction]
