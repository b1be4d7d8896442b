"""Nodes that belong to several communities: Ouyang (2015), section 2.4."""

from typing import Any

import numpy as np

from coterie.bayes.chains import Chain, run_chains
from coterie.bayes.checks import check_k, k_from_detect
from coterie.bayes.cosine import CosineChain, cosine_links, cosine_work
from coterie.bayes.estimates import Estimates
from coterie.bayes.initial import as_memberships, read_initial
from coterie.bayes.memory import check_memory, sampling_bytes
from coterie.bayes.posterior import Links, Posterior
from coterie.bayes.scaled import ScaledChain, scaled_links, scaled_work
from coterie.bayes.start import count_blends, starting_labels
from coterie.bayes.variational import fit_variational
from coterie.errors import CoterieError
from coterie.graph.graph import Graph, as_plain_graph
from coterie.kernels.random import stream
from coterie.runtime.options import check_choice, check_number, check_whole
from coterie.runtime.progress import Report, reporting
from coterie.runtime.threads import ThreadPool

LINKS = ("scaled", "cosine")
INFERENCES = ("auto", "mcmc", "variational")

_USUAL_ALPHA = {"scaled": 0.1, "cosine": 1.0}
_LEAST_ALPHA = 0.02  # Below this, draws from the prior underflow often enough to bias the chain.
_LEAST_WARMUP = 200
_MOST_WORK_TO_SAMPLE = 100_000
_MOST_COSINE_TERMS = 2_000_000  # n * n * k


def mixed_membership(
    graph: Any,
    k: int | None = None,
    *,
    link: str = "scaled",
    inference: str = "auto",
    initial: Any = None,
    alpha: float | None = None,
    chains: int = 4,
    draws: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Posterior:
    """Estimate the share of each node in each of k communities.

    Each node has a membership vector Z, and nodes link by the cosine of theirs. Weights and
    self-loops are not used. Beside the graph, memory is O(n * k) for each chain.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    k
        The number of communities; by default that of ``initial``, or else of `detect`.
    link
        ``"scaled"`` links a pair at the Poisson rate ``theta_i * theta_j * (rho * cos +
        background)``, costs O(edges * k) a sweep, and reports each node's expected share of edges
        in each community. ``"cosine"`` is the published model: the cosine is the probability of a
        link. It costs O(n * n * k) a sweep, and reports Z itself.
    inference
        ``"mcmc"`` gives intervals and diagnostics. ``"variational"`` is far faster, but gives only
        the means, and only for the scaled link. ``"auto"`` chooses by size.
    initial
        Where to start: labels in any form, a `Posterior`, or an n by k array of memberships.
    alpha
        For MCMC, the Dirichlet prior of Z: smaller values favour one community for a node. By
        default 0.1 for the scaled link, and 1 for the cosine link.
    chains, draws
        For MCMC, the number of chains, and of draws from each after its warm-up.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    Posterior
        Each node's shares, with intervals and diagnostics if they come from MCMC.

    References
    ----------
    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    section 2.4.

    Examples
    --------
    >>> from coterie.generators import ring_of_cliques
    >>> mixed_membership(ring_of_cliques(3, 8).graph)
    <Posterior: 24 nodes in 3 communities>
    """
    check_choice("link", link, LINKS)
    check_choice("inference", inference, INFERENCES)
    prior = _USUAL_ALPHA[link] if alpha is None else check_number("alpha", alpha, _LEAST_ALPHA, 1e6)
    chains, draws = check_whole("chains", chains, 1), check_whole("draws", draws, 4)
    seed = check_whole("seed", seed)
    graph = as_plain_graph(graph, "mixed_membership", threads=threads)
    k, start = check_k(graph, k), None
    if initial is not None:
        k, start = read_initial(initial, graph, k)
    remarks, detection = [], None
    with ThreadPool(threads) as pool, reporting(progress) as report:
        if k is None:
            _choose_inference(graph, 2, link, inference, chains)  # Refuse before any search.
            k, detection, remark = k_from_detect(graph, seed, threads, report)
            if blends := min(count_blends(detection, pool), k - 1):
                k -= blends
                remark = (
                    f"k = {k:,} comes from detect, less {blends:,} that only overlap others; "
                    "--k or k= sets it."
                )
            remarks.append(remark)
        chosen = _choose_inference(graph, k, link, inference, chains)
        if inference == "auto" and link == "scaled":
            remarks.append(_why(chosen))
        if start is None and link == "scaled":
            start = starting_labels(graph, k, detection, seed, pool)
        options: dict[str, Any] = {"k": k, "link": link, "inference": chosen}
        links: Links
        if chosen == "variational":
            assert start is not None
            fit = fit_variational(graph, k, start, pool=pool, report=report)
            estimates = Estimates(fit.mean, {"background": np.asarray(fit.background)})
            links = _FactorLinks(fit.factors)
            if not fit.converged:
                remarks.append(f"The fit was still moving when it stopped, at sweep {fit.sweeps}.")
            if alpha is not None:
                remarks.append("alpha was not used: it is the prior of MCMC.")
        else:
            options |= {"alpha": prior, "chains": chains, "draws": draws}
            estimates = run_chains(
                _chains(graph, k, link, start, prior, chains, seed),
                (graph.n_nodes, k),
                warmup=max(draws // 4, _LEAST_WARMUP),
                draws=draws,
                work=(scaled_work if link == "scaled" else cosine_work)(graph, k),
                pool=pool,
                report=report,
            )
            links = scaled_links if link == "scaled" else cosine_links
    if graph.weighted:
        remarks.append("The model does not use the weights.")
    return Posterior(graph, estimates, links, "mixed_membership", options, seed, remarks)


def _choose_inference(graph: Graph, k: int, link: str, inference: str, chains: int) -> str:
    """``"mcmc"`` or ``"variational"``, or a refusal if the request cannot be met."""
    n = graph.n_nodes
    if link == "cosine":
        if inference == "variational":
            raise CoterieError('the cosine link has no variational fit: use link="scaled" or MCMC')
        if k == 1:
            raise CoterieError(
                "with one community the cosine link joins every pair: give a k of at least 2, or "
                'use link="scaled"'
            )
        if n * n * k > _MOST_COSINE_TERMS:
            raise CoterieError(
                f"the cosine link visits every pair, so at k = {k:,} it takes at most "
                f'{int((_MOST_COSINE_TERMS / k) ** 0.5):,} nodes, not {n:,}: use link="scaled"'
            )
        inference = "mcmc"
    elif inference == "auto":
        inference = "mcmc" if scaled_work(graph, k) <= _MOST_WORK_TO_SAMPLE else "variational"
    if inference == "mcmc":
        needed = sampling_bytes(n, k, chains) + 16 * n * k * chains
        check_memory(needed, n, k, 'use inference="variational", fewer chains or a smaller k')
    else:
        check_memory(32 * n * k, n, k, "use a smaller k, or detect for one community a node")
    return inference


def _why(inference: str) -> str:
    if inference == "mcmc":
        return "The graph is small enough for MCMC, so that was chosen."
    return 'The variational fit was chosen for a graph of this size; inference="mcmc" samples.'


def _chains(
    graph: Graph, k: int, link: str, start: np.ndarray | None, alpha: float, count: int, seed: int
) -> list[Chain]:
    memberships = None if start is None else as_memberships(start, k)
    streams = [stream(seed, chain) for chain in range(count)]
    if link == "cosine":
        return [CosineChain(graph, k, memberships, alpha, own) for own in streams]
    assert memberships is not None
    return [ScaledChain(graph, k, memberships, alpha, own) for own in streams]


class _FactorLinks:
    """Links at the rate of a dot product, which the order of the communities does not affect."""

    def __init__(self, factors: np.ndarray) -> None:
        self._factors = factors

    def __call__(self, posterior: Posterior, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        ends = self._factors[source], self._factors[target]
        return -np.expm1(-np.einsum("pc,pc->p", *ends, dtype=np.float64))
