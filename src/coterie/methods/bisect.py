"""Two sides from one eigenvector (Newman 2013)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coterie.graph.graph import Graph, as_plain_graph
from coterie.multilevel.leiden import form_level
from coterie.multilevel.level import Level
from coterie.results.partition import Partition
from coterie.runtime.context import Context, running
from coterie.runtime.options import check_choice, check_switch, check_whole
from coterie.runtime.progress import Report
from coterie.spectra import cuts
from coterie.spectra.laplacian import Components, is_long, mean_degree, spectrum


class Bisection(Partition):
    """A `Partition` into two sides, and a community for each node without links.

    Attributes
    ----------
    cut_weight
        The weight R of the edges between the sides.
    ncut, ratio_cut
        R over the product of the sides' volumes, and over that of their sizes.
    rate_in, rate_out
        The block model's fit: nodes of degrees k_i and k_j expect ``rate * k_i * k_j`` of weight.
        All but ``cut_weight`` are NaN where there are no two sides.
    """

    cut_weight: float
    ncut: float
    ratio_cut: float
    rate_in: float
    rate_out: float

    def __init__(
        self, graph: Graph, groups: np.ndarray, options: Mapping[str, Any], seed: int
    ) -> None:
        super().__init__(graph, groups, "bisect", options, seed)
        sides = np.flatnonzero(np.bincount(self.labels, np.diff(graph.indptr)))
        weight, rate_in, rate_out, ratio = 0.0, np.nan, np.nan, np.nan
        if sides.size == 2:
            weight, volumes = float(self._tally.cut[sides[0]]), self._tally.volume[sides]
            total = volumes.sum()
            rates = cuts.Cut(weight / total, *volumes / total).rates()
            rate_in, rate_out = (float(rate / total) for rate in rates)
            ratio = weight / int(self.sizes[sides].prod())
        self.__dict__.update(
            cut_weight=weight, ncut=rate_out, ratio_cut=ratio, rate_in=rate_in, rate_out=rate_out
        )

    def _findings(self) -> dict[str, Any]:
        names = "cut_weight", "ncut", "ratio_cut", "rate_in", "rate_out"
        return {name: getattr(self, name) for name in names}


def bisect(
    graph: Any,
    *,
    objective: str = "modularity",
    cut: str = "sweep",
    regularize: bool | str = "auto",
    refine: bool = True,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Bisection:
    """Cut a graph in two along the second eigenvector of ``A s = lambda D s``.

    A node without links stands alone. Other small components join the lighter side, and a graph
    with several large ones is parted between them. It cuts a random graph too: `detect` tells
    whether there is anything to find.

    It takes O(edges) memory, and O(edges) time for each step of the solver, then one sort of the
    nodes. The steps depend on the gap after the eigenvalue, and are capped.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    objective
        ``"modularity"``; ``"likelihood"`` of the degree-corrected block model with two fitted
        rates; ``"ncut"``, the cut over the product of the volumes; or ``"ratio_cut"``, the cut
        over the product of the sizes, for which the vector is the plain Laplacian's.
    cut
        ``"sweep"`` scores every cut along the vector; ``"zero"`` parts the nodes by sign.
    regularize
        True adds the mean degree to D, which keeps the vector off dangling trees. False is the
        published method. ``"auto"`` keeps the better cut of the two.
    refine
        Whether to move single nodes across while the objective improves.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    Bisection
        The two sides, with the cut's weight and scores.

    References
    ----------
    Newman (2013). Spectral methods for community detection and graph partitioning. Physical Review
    E 88, 042822.

    Qin and Rohe (2013). Regularized spectral clustering under the degree-corrected stochastic
    blockmodel. Advances in Neural Information Processing Systems 26, 3120.

    Examples
    --------
    >>> import networkx as nx
    >>> bisect(nx.path_graph(1000)).sizes.tolist()
    [500, 500]
    """
    options: dict[str, Any] = {
        "objective": check_choice("objective", objective, cuts.OBJECTIVES),
        "cut": check_choice("cut", cut, ("sweep", "zero")),
        "regularize": check_switch("regularize", regularize),
        "refine": bool(refine),
    }
    seed = check_whole("seed", seed)
    graph = as_plain_graph(graph, "bisect", threads=threads)
    with running("bisecting", seed, threads, progress) as context:
        loops = None if objective == "ratio_cut" else graph.loops
        level, _ = form_level(graph.indptr, graph.indices, graph.weights, loops)
        parts, mass = Components(level, 2), level.stats[:, 0]
        groups, whole = parts.labels + 2, parts.sizes > 1
        if parts.major.size == 1 and parts.sizes.max() > 2:
            [(nodes, giant)] = parts.cut_out(parts.major, context)
            groups[nodes] = _best_sides(giant, context, **options)
            whole[parts.major] = False
        loads = np.bincount(groups, mass, parts.count + 2)
        target = np.arange(loads.size)
        for group in 2 + np.flatnonzero(whole)[np.argsort(-loads[2:][whole], kind="stable")]:
            target[group] = side = int(loads[1] < loads[0])
            loads[side] += loads[group]
    return Bisection(graph, target[groups], options, seed)


def _best_sides(
    level: Level, context: Context, objective: str, cut: str, regularize: bool | str, refine: bool
) -> np.ndarray:
    long, tau = is_long(level), mean_degree(level)
    taus = [tau * bool(regularize)]
    if regularize == "auto":
        taus = [0.0] if long else [0.0, tau]
    tried = []
    for tau in taus:
        source = level
        if tau and objective == "ratio_cut":  # With equal stats, tau would change nothing.
            source, _ = form_level(
                level.indptr, level.indices, level.channels[0], np.zeros(level.n_nodes)
            )
            tau = mean_degree(source)
        vector = spectrum(source, 2, context, tau=tau, long=long).vectors[:, 1]
        sides = (vector > 0).astype(np.int32)
        if cut == "sweep" or sides.min() == sides.max():
            sides = cuts.sweep(level, vector, objective)
        tried.append(cuts.refine(level, sides, objective, context) if refine else sides)
    return max(tried, key=lambda sides: float(cuts.measure(level, sides, context).score(objective)))
