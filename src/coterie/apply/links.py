"""The best new links of each node, as arrays of positions."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coterie.apply import regression
from coterie.apply.sides import Sides
from coterie.graph.graph import Graph
from coterie.kernels.recommend import (
    NONE,
    Pools,
    Rows,
    Scratch,
    Walk,
    best_links,
    shared_neighbours,
)
from coterie.multilevel.parts import picked_rows
from coterie.runtime.threads import ThreadPool

# The score's constants: see docs/recommending.md.
THIRD_STEP, BOOST, PULL = 2.0, 1.2, 0.02
# A walk leaves a hub by its best REACH links; a third step starts from the best BEAM nodes.
REACH, BEAM = 128, 64
# Between two sides, the walk lists so many candidates for the regression. The walk's own score
# counts this much for each block of customers, since it sees them all and a regression only one.
SHORTLIST, WALK_SHARE = 100, 0.01
_LINKS_IN_A_JOB = 2**14
_VISITS_FOR_A_NODE = 500
_NO_PLACES = np.empty(0, np.int64)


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
    top = max(1, min(top, int(allowed.sum())))
    parts = [sources]
    if sides is not None and sides.is_ordered:  # Each side has a regression of its own.
        second = sides.second[sources]
        parts = [part for part in (sources[~second], sources[second]) if part.size]
    ranked = []
    for part in parts or [sources]:
        ranker = _Ranker(graph, allowed, communities, sides, top, part)
        ranked += _on_threads(ranker, ranker.jobs(part, pool), pool, report)
    asked, lengths, *columns = map(np.concatenate, zip(*ranked, strict=True))
    place = np.empty(graph.n_nodes, np.int64)  # Jobs end in any order.
    place[asked] = np.arange(asked.size)
    starts, (candidate, score, shared, via) = picked_rows(
        np.append(0, lengths.cumsum()), tuple(columns), place[sources]
    )
    node = np.repeat(sources.astype(np.int32), np.diff(starts))
    own = communities.take(node)
    together = (own == communities.take(candidate)) & (own != NONE)
    return Links(node, candidate, score, shared, via, together, sides is not None)


class _Job(NamedTuple):
    sources: np.ndarray
    block: np.ndarray | None = None  # the customers of their regression, if there is one
    places: np.ndarray = _NO_PLACES  # of the sources in that block


class _Ranker:
    """Ranks candidates by a walk. Between known sides, a regression then ranks the walk's best."""

    def __init__(
        self,
        graph: Graph,
        allowed: np.ndarray,
        communities: np.ndarray,
        sides: Sides | None,
        top: int,
        sources: np.ndarray,
    ) -> None:
        n = graph.n_nodes
        self.graph, self.top, self._communities = graph, top, communities
        owners = np.repeat(np.arange(n, dtype=np.int32), np.diff(graph.indptr))
        totals = np.bincount(owners, graph.weights, n).astype(np.float64)
        chances = shares = (1.0 if graph.weights is None else graph.weights) / totals[owners]
        # Scaled, so that the unit of the weights can neither overflow nor underflow.
        strengths = totals / (totals.max(initial=0) or 1)
        self._inverse_strengths = 1 / np.maximum(strengths, 1e-150)
        self.width = top
        self._blocks: list[np.ndarray] = []
        if sides is not None and sides.is_ordered and sources.size:
            buys, self.width = sides.second == sides.second[sources[0]], max(top, SHORTLIST)
            chances = regression.tastes(graph, owners, shares, buys)
            self._blocks = regression.blocks(np.flatnonzero(buys & (totals > 0)), communities)
        self._pools = _pools(communities, sides, strengths, allowed)
        rows, reach = Rows(graph.indptr, graph.indices, chances), max(REACH, 2 * top)
        self._walk = Walk(
            rows=rows,
            short_rows=_short_rows(
                rows, _kept(graph, owners, shares, strengths, allowed, reach), reach
            ),
            allowed=allowed,
            leads_on=np.bincount(owners[allowed[graph.indices]], minlength=n) > 0,
            across=sides is not None,
            squared=bool(self._blocks),
            beam=BEAM,
            third_step=THIRD_STEP,
            boost=BOOST,
        )

    def jobs(self, sources: np.ndarray, pool: ThreadPool) -> list[_Job]:
        """Part the sources into jobs for threads."""
        waiting, jobs = np.zeros(self.graph.n_nodes, np.bool_), []
        waiting[sources] = True
        for block in self._blocks:
            if (places := np.flatnonzero(waiting[block])).size:
                jobs.append(_Job(block[places], block, places))
                waiting[block] = False
        sources = np.flatnonzero(waiting)
        # Members of one community walk the same rows, which then stay in the cache.
        sources = sources[np.argsort(self._communities[sources], kind="stable")].astype(np.int32)
        shares = pool.shares(sources.size * _VISITS_FOR_A_NODE)
        step = max(1, min(_LINKS_IN_A_JOB // self.top, sources.size // (4 * shares)))
        return jobs + [_Job(sources[at : at + step]) for at in range(0, sources.size or 1, step)]

    def rank(self, job: _Job, scratch: Scratch) -> tuple[np.ndarray, ...]:
        """The sources, how many links each has, and the columns of those links."""
        found = np.full((job.sources.size, self.width), NONE, np.int32)
        scores, via = np.zeros(found.shape), np.full((*found.shape, 2), NONE, np.int32)
        best_links(self._walk, self._pools, scratch, job.sources, found, scores, via)
        if self._blocks:
            scores *= WALK_SHARE * len(self._blocks)
            if job.block is not None and (found != NONE).any():
                weights = self._walk.rows.chances
                fitted = regression.predictions(self.graph, weights, job.block, job.places, found)
                scores += fitted.clip(min=0)
            rows = np.arange(len(found))[:, None]
            best = np.argsort(-scores, axis=1, kind="stable")[:, : self.top]
            found, scores, via = found[rows, best], scores[rows, best], via[rows, best]
        shared = np.zeros_like(found)
        if not self._walk.across:
            rows_and_strengths = self._walk.rows, self._inverse_strengths
            shared_neighbours(*rows_and_strengths, job.sources, found, shared, via)
        kept = np.flatnonzero(found != NONE)
        columns = found.take(kept), scores.take(kept), shared.take(kept)
        lengths = (found != NONE).sum(axis=1)
        return job.sources, lengths, *columns, via.reshape(-1, 2).take(kept, axis=0)


def _on_threads(
    ranker: _Ranker, jobs: list[_Job], pool: ThreadPool, report: Callable[[float], None]
) -> list[tuple[np.ndarray, ...]]:
    """Rank each job on whichever thread is free."""
    n, waiting, ranked = ranker.graph.n_nodes, iter(jobs), []

    def work(share: int) -> None:
        lists, values = np.empty((3, n + 1), np.int32), np.empty(max(BEAM, ranker.width))
        scratch = Scratch(np.zeros(n), np.zeros(n, np.uint8), lists, values)
        try:
            for job in waiting:
                ranked.append(ranker.rank(job, scratch))
                if share == 0:
                    report(len(ranked) / len(jobs))
        finally:
            deque(waiting, maxlen=0)  # After Ctrl-C, the other threads stop too.

    pool.run(work, pool.shares(sum(job.sources.size for job in jobs) * _VISITS_FOR_A_NODE))
    return ranked


def _short_rows(rows: Rows, kept: np.ndarray, reach: int) -> Rows:
    if kept.all():
        return rows
    starts = np.append(0, np.diff(rows.starts).clip(max=reach).cumsum())
    return Rows(starts, rows.ends[kept], rows.chances[kept])


def _kept(
    graph: Graph,
    owners: np.ndarray,
    chances: np.ndarray,
    strengths: np.ndarray,
    allowed: np.ndarray,
    reach: int,
) -> np.ndarray:
    """Keep ``reach`` links of each hub: to candidates first, then the heavy, then to the strong."""
    degrees = np.diff(graph.indptr)
    entries = np.flatnonzero((degrees > reach)[owners])
    hubs, ends = owners[entries], graph.indices[entries]
    order = np.lexsort((-strengths[ends], -chances[entries], ~allowed[ends], hubs))
    kept = np.ones(owners.size, np.bool_)
    kept[entries[order]] = entries - graph.indptr[hubs] < reach
    return kept


def _pools(
    communities: np.ndarray, sides: Sides | None, strengths: np.ndarray, allowed: np.ndarray
) -> Pools:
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
    return Pools(pools, wanted, starts, leaders, pulls)
