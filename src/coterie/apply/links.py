"""The best new links of each node, as arrays of positions."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coterie.apply.sides import Sides
from coterie.graph.graph import Graph
from coterie.kernels.recommend import NONE, best_links, shared_neighbours
from coterie.runtime.threads import ThreadPool

# The score's constants: see docs/recommending.md.
THIRD_STEP, BOOST, PULL = 2.0, 1.2, 0.02
# A walk leaves a hub by its best REACH links; a third step starts from the best BEAM nodes.
REACH, BEAM = 128, 64
_LINKS_IN_A_BLOCK = 2**14
_VISITS_FOR_A_NODE = 500


class Links(NamedTuple):
    """One entry for each recommendation: by node, in the order asked for, and the best first.

    Nodes are positions in ``graph.nodes``. ``via`` has two columns, with -1 for no node. It holds
    the one or two weightiest shared neighbours; or, if ``shared`` is 0, the inner nodes of a path
    of three steps; or nothing, if the community is the only reason.
    """

    node: np.ndarray
    candidate: np.ndarray
    score: np.ndarray
    shared: np.ndarray  # how many neighbours the two have in common
    via: np.ndarray
    together: np.ndarray  # whether they are in one community
    across: bool  # whether the links join two sides, such as customers and products


def find_links(
    graph: Graph,
    sources: np.ndarray,
    allowed: np.ndarray,
    communities: np.ndarray,
    sides: Sides | None,
    top: int,
    pool: ThreadPool,
    report: Callable[[float], None],
) -> Links:
    """Rank ``allowed`` nodes for each source, across ``sides`` if there are any.

    ``communities`` holds a small whole number for each node, or -1 for none.
    """
    n = graph.n_nodes
    top = max(1, min(top, int(allowed.sum())))
    owners = np.repeat(np.arange(n, dtype=np.int32), np.diff(graph.indptr))
    totals = np.bincount(owners, graph.weights, n).astype(np.float64)
    weights = 1.0 if graph.weights is None else graph.weights
    chances = weights / totals[owners]
    # Scaled, so that the unit of the weights can neither overflow nor underflow.
    strengths = totals / (totals.max(initial=0) or 1)
    inverse = 1 / np.maximum(strengths, 1e-150)
    leads_on = np.bincount(owners[allowed[graph.indices]], minlength=n) > 0
    rows = graph.indptr, graph.indices, chances
    fixed = (
        *rows,
        *_short_rows(graph, owners, chances, strengths, allowed, max(REACH, 2 * top)),
        allowed,
        leads_on,
        *_pools(communities, sides, strengths, allowed),
        sides is not None,
        BEAM,
        THIRD_STEP,
        BOOST,
    )

    def rank(block: np.ndarray, scratch: tuple[np.ndarray, ...]) -> tuple[np.ndarray, ...]:
        found = np.full((block.size, top), NONE, np.int32)
        scores, shared = np.empty(found.shape), np.empty_like(found)
        via = np.full((*found.shape, 2), NONE, np.int32)
        best_links(*fixed, block, *scratch, found, scores, via)
        shared_neighbours(*rows, inverse, block, found, shared, via)
        kept = np.flatnonzero(found != NONE)
        columns = found.take(kept), scores.take(kept), shared.take(kept)
        return (found != NONE).sum(axis=1), *columns, via.reshape(-1, 2).take(kept, axis=0)

    # Members of one community walk the same rows, which then stay in the cache.
    order = np.argsort(communities[sources], kind="stable")
    lengths, *columns = _in_blocks(rank, sources[order].astype(np.int32), n, top, pool, report)
    starts, back = lengths.cumsum() - lengths, np.argsort(order)
    lengths = lengths[back]
    entries = np.repeat(starts[back] - (lengths.cumsum() - lengths), lengths)
    entries += np.arange(entries.size)
    node = np.repeat(sources.astype(np.int32), lengths)
    candidate, score, shared, via = (column.take(entries, axis=0) for column in columns)
    own = communities.take(node)
    together = (own == communities.take(candidate)) & (own != NONE)
    return Links(node, candidate, score, shared, via, together, sides is not None)


def _in_blocks(
    rank: Callable[[np.ndarray, tuple[np.ndarray, ...]], tuple[np.ndarray, ...]],
    sources: np.ndarray,
    n: int,
    top: int,
    pool: ThreadPool,
    report: Callable[[float], None],
) -> list[np.ndarray]:
    """Rank blocks of sources on whichever thread is free, and join the columns in order."""
    shares = pool.shares(sources.size * _VISITS_FOR_A_NODE)
    step = max(1, min(_LINKS_IN_A_BLOCK // top, sources.size // (4 * shares)))
    firsts = range(0, sources.size or 1, step)
    waiting = iter(firsts)
    parts: dict[int, tuple[np.ndarray, ...]] = {}

    def work(share: int) -> None:
        lists = np.empty((3, n + 1), np.int32)
        scratch = np.zeros(n), np.zeros(n, np.uint8), lists, np.empty(max(BEAM, top))
        try:
            for first in waiting:
                parts[first] = rank(sources[first : first + step], scratch)
                if share == 0:
                    report(len(parts) / len(firsts))
        finally:
            deque(waiting, maxlen=0)  # After Ctrl-C, the other threads stop too.

    pool.run(work, shares)
    return [np.concatenate(column) for column in zip(*map(parts.pop, firsts), strict=True)]


def _short_rows(
    graph: Graph,
    owners: np.ndarray,
    chances: np.ndarray,
    strengths: np.ndarray,
    allowed: np.ndarray,
    reach: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Keep ``reach`` links of each hub: to candidates first, then the heavy, then to the strong."""
    degrees = np.diff(graph.indptr)
    entries = np.flatnonzero((degrees > reach)[owners])
    if not entries.size:
        return graph.indptr, graph.indices, chances
    hubs, ends = owners[entries], graph.indices[entries]
    order = np.lexsort((-strengths[ends], -chances[entries], ~allowed[ends], hubs))
    kept = np.ones(owners.size, np.bool_)
    kept[entries[order]] = entries - graph.indptr[hubs] < reach
    return np.append(0, degrees.clip(max=reach).cumsum()), graph.indices[kept], chances[kept]


def _pools(
    communities: np.ndarray, sides: Sides | None, strengths: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Pool the nodes by community and side.

    Return each node's pool, the pool that it draws on, the candidates of each pool as rows with the
    strongest first, and what each node's share of its pool adds to a score.
    """
    pools = wanted = communities
    if sides is not None:
        pools, wanted = 2 * communities + sides.second, 2 * communities + ~sides.second
    is_member = (communities != NONE) & (strengths > 0)
    pools, wanted = (
        np.where(known, pool, NONE).astype(np.int32)
        for known, pool in ((is_member, pools), (communities != NONE, wanted))
    )
    count = int(max(pools.max(initial=0), wanted.max(initial=0))) + 1
    members = np.flatnonzero(is_member)
    pulls = np.zeros(strengths.size)
    volumes = np.bincount(pools[members], strengths[members])
    pulls[members] = PULL * strengths[members] / volumes[pools[members]]
    members = members[allowed[members]]
    leaders = members[np.lexsort((-strengths[members], pools[members]))].astype(np.int32)
    starts = np.append(0, np.bincount(pools[members], minlength=count).cumsum())
    return pools, wanted, starts, leaders, pulls
