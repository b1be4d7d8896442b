"""Communities with a density that the user chooses (Ouyang 2015, Algorithm 3.2)."""

import math
from typing import Any

import numpy as np

from coterie.graph.graph import Graph, as_plain_graph
from coterie.graph.tally import tally
from coterie.multilevel.leiden import form_level, leiden, optimize
from coterie.multilevel.level import components, connected_pieces, identity, renumber
from coterie.results.partition import Partition
from coterie.runtime.context import Context, running
from coterie.runtime.options import check_choice, check_number, check_whole
from coterie.runtime.progress import Report
from coterie.spectra.bisection import SignRule, divide

# A group of density exactly p scores the same whole as in pieces. Searching just under p, by more
# than float32 rounds, keeps it whole: so p = 1 gives cliques, not single nodes.
_TIES_JOIN = 1 - 1e-6
_ROUNDING = 1e-12


def p_clique(
    graph: Any,
    p: float,
    *,
    search: str = "multilevel",
    refine: bool = True,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Partition:
    """Find connected communities whose density is at least ``p``.

    It maximises the p-clique index (Ouyang 2015, 3.19), or what is the same, the sum of
    ``A_ij - p`` over the pairs within communities: the constant Potts model. Self-loops play no
    part. It finds communities even in a random graph once p nears that graph's density:
    `thresholds` and `scan` help to choose p. Memory is O(edges).

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    p
        The least share of a community's pairs that are linked, from 0 (components) to 1 (cliques).
        On a weighted graph it is the least mean weight of its pairs, in the unit of the weights,
        with an unlinked pair counting as 0.
    search
        ``"multilevel"``: local moves on ever coarser graphs, in time close to linear in the edges.
        ``"spectral"``: split in two by the leading eigenvector, again and again, in time
        close to linear in the edges for each level of splits.
    refine
        Whether to use Leiden's refinement, or to move nodes during and after spectral splits.
        ``search="spectral", refine=False`` is the published algorithm.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    Partition
        The communities, the largest first.

    References
    ----------
    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    sections 3.4 and 3.5.

    Traag, Van Dooren and Nesterov (2011). Narrow scope for resolution-limit-free community
    detection. Physical Review E 84, 016114.

    Examples
    --------
    >>> import networkx as nx
    >>> p_clique(Graph(nx.karate_club_graph(), weight=None), 0.05).n_communities
    2
    """
    search, refine = check_choice("search", search, ("multilevel", "spectral")), bool(refine)
    seed = check_whole("seed", seed)
    graph = as_plain_graph(graph, "p_clique", threads=threads)
    p = check_p(graph, p)
    with running("finding dense communities", seed, threads, progress) as context:
        if p == 0 or not graph.indices.size:
            labels, _ = components(graph.indptr, graph.indices)
        else:
            labels = _strip_to_density(graph, _search(graph, p, search, refine, context), p)
    return Partition(graph, labels, "p_clique", {"p": p, "search": search, "refine": refine}, seed)


def check_p(graph: Graph, p: Any) -> float:
    """A share of the pairs cannot pass 1, but a weight can."""
    return check_number("p", p, 0, math.inf if graph.weighted else 1)


def _search(graph: Graph, p: float, search: str, refine: bool, context: Context) -> np.ndarray:
    base, heaviest = form_level(graph.indptr, graph.indices, graph.weights)
    if p > heaviest:
        return identity(graph.n_nodes)
    resolution = p / heaviest * _TIES_JOIN
    if search == "multilevel":
        return optimize(base, resolution, context, refine)
    rule = SignRule(resolution, force=True, refine=refine)
    labels = divide(base, rule, context, components_first=refine).leaves
    count = renumber(labels, int(labels.max()) + 1)
    # No later split can undo an early one, but moves between the leaves can.
    return leiden(base, resolution, context, (labels, count))[0] if refine else labels


def _strip_to_density(graph: Graph, labels: np.ndarray, p: float) -> np.ndarray:
    """Keep the promise whatever the search did: it stops early, and it rounds the weights.

    A community under p has members whose own pairs are under p. They leave, until none is.
    """
    labels = labels.astype(np.int32)
    while True:
        count = renumber(labels, 2 * graph.n_nodes)
        labels, count = connected_pieces(graph.indptr, graph.indices, labels, count)
        sums = tally(graph, labels, count)
        due = p * (sums.sizes - 1.0)
        thin = 2 * sums.inner < due * sums.sizes * (1 - _ROUNDING)
        leaving = np.flatnonzero(thin[labels] & (sums.inner_strengths < due[labels]))
        if not leaving.size:
            return labels
        labels[leaving] = count + np.arange(leaving.size)
