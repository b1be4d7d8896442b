"""The full block model, by Gibbs sampling (Ouyang 2015, section 2.3)."""

from typing import Any, NamedTuple

import numpy as np

from coterie.bayes.block_chain import BlockChain, BlockModel
from coterie.bayes.block_starts import Start, StartSearch
from coterie.bayes.chains import run_chains
from coterie.bayes.checks import check_k, k_from_detect
from coterie.bayes.memory import check_memory, sampling_bytes
from coterie.bayes.posterior import Posterior
from coterie.graph.graph import Graph, as_plain_graph
from coterie.kernels.random import stream
from coterie.runtime.blas import serial_blas
from coterie.runtime.context import running
from coterie.runtime.options import check_number, check_switch, check_whole
from coterie.runtime.progress import Report, reporting
from coterie.runtime.threads import ThreadPool

_SAMPLING_WORK, _LEAST_DRAWS, _USUAL_DRAWS = 100_000_000, 100, 2000
# A tiny graph has a flat posterior, which takes long to cross, and its sweeps cost nothing.
_TINY_WORK, _TINY_DRAWS = 1000, 20_000
# Drawing an entry of B costs about as much as visiting this many edges.
_WORK_OF_A_BLOCK = 20
_MOST_GROUPS_UNASKED = 12
_VALUES_AT_ONCE = 1 << 21


def block_model(
    graph: Any,
    k: int | None = None,
    *,
    degree_corrected: bool | str = "auto",
    alpha: float = 1.0,
    chains: int = 4,
    draws: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Posterior:
    """The probability that each node is in each of k groups, with any pattern of links among them.

    Nodes of groups r and s link with probability ``B[r, s]``. B is free, so the groups may be
    communities, two sides, or a core and its periphery. Only the presence of an edge counts:
    weights and self-loops are ignored. A sweep costs O(edges + n k²) at most. Memory is
    O(chains (n k + draws k²)) beside the graph.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    k
        The number of groups. By default it comes from `detect`; where that finds no communities,
        k rises from 1 for as long as the model fits better.
    degree_corrected
        False is the published model. With True, links are Poisson at the rate
        ``B[r, s] * d_i * d_j / 2m``, so that degree alone makes no group. ``"auto"`` takes
        whichever describes the graph more briefly.
    alpha
        The parameter of the Dirichlet prior on the groups' proportions.
    chains, draws
        How many chains to run, and the draws from each, after a warm-up of half as many sweeps.
        By default 2,000 draws: 20,000 on a tiny graph, and as few as 100 on a large one.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    Posterior
        Each node's probability of each group, with intervals, and B among its ``parameters``.

    References
    ----------
    Snijders and Nowicki (1997). Estimation and prediction for stochastic blockmodels for graphs
    with latent block structure. Journal of Classification 14, 75.

    Karrer and Newman (2011). Stochastic blockmodels and community structure in networks. Physical
    Review E 83, 016107.

    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    section 2.3.

    Examples
    --------
    >>> two_sides = [(a, b) for a in range(8) for b in range(8, 14)]
    >>> block_model(two_sides).partition.sizes.tolist()
    [8, 6]
    """
    form = check_switch("degree_corrected", degree_corrected)
    forms = [False, True] if form == "auto" else [bool(form)]
    alpha, seed = check_number("alpha", alpha, 1e-3, 1e6), check_whole("seed", seed)
    chains = check_whole("chains", chains, 1)
    draws = None if draws is None else check_whole("draws", draws, 4)
    graph = as_plain_graph(graph, "block_model", threads=threads)
    if (k := check_k(graph, k)) is not None:
        _check_room(graph, k, chains, draws)

    with reporting(progress) as report:
        detected_k, detection, origin = k_from_detect(graph, seed, threads, report)
        remarks, estimated = ([] if k else [origin]), k is None
        k = k or detected_k
        if estimated and 1 < k < detection.n_communities:
            k += 1  # Or the nodes that detect stands apart would take a community's place.
            remarks.append("One more group makes room for lone nodes and small components.")
        _check_room(graph, k, chains, draws)
        with running("choosing starts", seed, threads, report) as context, serial_blas():
            models = [BlockModel.of(graph, corrected, alpha) for corrected in forms]
            search = StartSearch(models, detection.labels, seed, context)
            starts = search.best(k)
            if estimated and k == 1:
                k, starts = _grow(search, starts)
                remarks = [
                    f"k = {k} fits the block model best, as detect finds no communities; "
                    "--k or k= sets it."
                ]
        model, draws = starts[0].model, draws or _default_draws(graph, k)
        runs = [
            BlockChain(model, starts[chain % len(starts)].labels, k, stream(seed, 1, chain))
            for chain in range(chains)
        ]
        with ThreadPool(threads) as pool:
            estimates = run_chains(
                runs,
                (graph.n_nodes, k),
                warmup=draws // 2,
                draws=draws,
                work=_work(graph, k),
                pool=pool,
                report=report,
            )

    remarks += _remarks(model, estimates.parameters, chosen=len(forms) > 1)
    options = {
        "k": None if estimated else k,
        "degree_corrected": degree_corrected,
        "alpha": alpha,
        "chains": chains,
        "draws": draws,
    }
    links = _BlockLinks(model.x if model.corrected else None)
    return Posterior(graph, estimates, links, "block_model", options, seed, remarks)


class _BlockLinks(NamedTuple):
    """Averages over the draws where they were kept, and otherwise takes the posterior means."""

    x: np.ndarray | None

    def __call__(self, posterior: Posterior, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        kept, chances = posterior.estimates.kept, np.empty(source.size)
        width = posterior.k if kept is None else kept[..., 0].size
        step = max(1, _VALUES_AT_ONCE // width)
        for start in range(0, source.size, step):
            one, other = source[start : start + step], target[start : start + step]
            if kept is None:
                towards = posterior.mean[one] @ posterior.parameters["B"]
                rates = (towards * posterior.mean[other]).sum(axis=1)[None, None]
            else:
                chain, draw, _ = np.indices((*kept.shape[:2], 1), sparse=True)
                rates = posterior.traces["B"][chain, draw, kept[..., one], kept[..., other]]
            if self.x is not None:
                rates = -np.expm1(-rates * self.x[one] * self.x[other])
            chances[start : start + step] = rates.mean(axis=(0, 1))
        return chances


def _grow(search: StartSearch, starts: list[Start]) -> tuple[int, list[Start]]:
    """Add groups to one for as long as the best labelling gains."""
    k = 1
    while k < min(_MOST_GROUPS_UNASKED, starts[0].labels.size):
        finer = search.best(k + 1)
        if not finer[0].beats(starts[0]) or np.unique(finer[0].labels).size <= k:
            break
        k, starts = k + 1, finer
    return k, starts


def _work(graph: Graph, k: int) -> int:
    return graph.indices.size + 2 * graph.n_nodes * k + _WORK_OF_A_BLOCK * k * k


def _default_draws(graph: Graph, k: int) -> int:
    if (work := _work(graph, k)) < _TINY_WORK:
        return _TINY_DRAWS
    return min(max(_SAMPLING_WORK // work // 10 * 10, _LEAST_DRAWS), _USUAL_DRAWS)


def _check_room(graph: Graph, k: int, chains: int, draws: int | None) -> None:
    traces = 3 * 8 * chains * (draws or _default_draws(graph, k)) * k * k  # With two copies.
    needed = sampling_bytes(graph.n_nodes, k, chains) + traces
    alternative = "ask for a smaller k or fewer chains or draws, or use detect"
    check_memory(needed, graph.n_nodes, k, alternative)


def _remarks(model: BlockModel, parameters: dict[str, np.ndarray], chosen: bool) -> list[str]:
    form = "degree-corrected" if model.corrected else "plain"
    why = ", which describes this graph more briefly than the other form" if chosen else ""
    remarks = [f"The block model is {form}{why}."]
    real = parameters["proportions"] * model.graph.n_nodes >= 2 + model.alpha
    rates = parameters["B"][real][:, real]
    if len(rates) > 1 and (outward := int((rates.max(axis=1) > rates.diagonal()).sum())):
        remarks.append(
            f"Not every group is a community: for {outward} of them, links to another group are "
            "denser than links within, as for a side or a periphery."
        )
    if model.graph.weighted or model.graph.loops.any():
        remarks.append("The model ignores weights and self-loops.")
    return remarks
