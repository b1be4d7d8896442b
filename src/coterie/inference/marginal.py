"""Summing over partitions, where no single one has clear evidence. See docs/evidence.md."""

import math
from collections.abc import Iterator

import numpy as np

from coterie.inference.labelling import confidence_in, likeliest_labels, without_fragments
from coterie.inference.race import FULL_DOUBT, Chain, halved, race
from coterie.kernels.statistics import RANKS
from coterie.kernels.triangles import close_wedges
from coterie.models.model import Model
from coterie.models.network import Network
from coterie.models.selection import STRONG_EVIDENCE, Fit
from coterie.multilevel.level import Level
from coterie.optimize import starts
from coterie.optimize.dendrogram import FINE
from coterie.optimize.nonbacktracking import sign_labels, strong_links
from coterie.optimize.search import Search
from coterie.runtime.context import Context

# Another chain moves many nodes of an update, so it must beat the first by this factor.
_MARGIN = 1.1
# A chain with under this share of the best evidence would not catch up by halving its groups.
_IN_REACH = 0.9
# Triangles through a node with more links are slow to count, and mostly chance.
_MOST_DEGREE = 100
# Triangles must be so many deviations over chance to be a sign of small groups.
_CLUSTERED = 3


def sum_over_partitions(search: Search, earlier: np.ndarray | None) -> np.ndarray | None:
    """Replace the search's best by each node's likeliest group, if the sum has more evidence.

    Returns the nodes' confidence if it did. ``earlier`` labels are the first start, and are kept
    where they are about as likely.
    """
    if not search.doubt:
        return None
    chains = [Chain(search, s, _MARGIN if s is earlier else 1) for s in _starts(search, earlier)]
    if (winner := race(search, chains)) is None:
        return None
    if winner.is_rival and earlier is None and winner.evidence > _IN_REACH * search.best.evidence:
        winner = halved(search, winner)
    sampler, evidence = winner.sampler, winner.evidence
    labels = likeliest_labels(sampler, earlier)
    search.offer(fit := search.judge(without_fragments(search, labels)))
    # A sum that adds little is mostly the best partition, whose labels are then the better ones.
    least = search.best.evidence + STRONG_EVIDENCE if search.best.evidence > 0 else 0.0
    if evidence > least and fit.evidence > -math.inf:
        search.best = fit._replace(evidence=evidence)
    return confidence_in(sampler, fit, labels) if search.best.labels is fit.labels else None


def sum_around(fit: Fit, network: Network, context: Context) -> float:
    """The evidence of a partition, or of the sum around it if that has more."""
    search = Search(network.selection(), context)
    search.offer(fit)
    winner = race(search, [Chain(search, search.best.labels)]) if search.doubt else None
    return max(search.best.evidence, winner.evidence if winner else -math.inf)


def _starts(search: Search, earlier: np.ndarray | None) -> Iterator[np.ndarray]:
    """The best partition; many small groups; a few large ones. Noise gets none of them."""
    base = search.selection.base
    if earlier is not None and earlier.max() > 1:
        yield earlier
    if search.best.evidence > 0:
        yield search.best.labels
    if search.doubt < FULL_DOUBT / 2 or not search.has_cycles:  # Others could not catch up.
        return
    if clustered := _is_clustered(base):
        yield starts.from_modularity(search.optimizer(search.best.model), FINE).labels
    if not clustered or search.best.evidence < STRONG_EVIDENCE:
        for channels in _telling_channels(search.best.model):
            signs = list(sign_labels(strong_links(base, channels), search.context))
            # Later vectors may only show hubs, so the first is tried alone too.
            yield from (labels + 1 for labels in signs[:1] + signs[1:][-1:])


def _telling_channels(model: Model) -> Iterator[list[int]]:
    """Each guide's; and beside enemies, all the layers of friends together, which no guide is."""
    yield from ([guide.channel] for guide in model.guides)
    friends = [term.channel for term in model.terms if term.sign > 0 and term.kind != RANKS]
    if len(friends) > 1 and any(term.sign < 0 for term in model.terms):
        yield friends


def _is_clustered(base: Level) -> bool:
    """Whether the nodes that are no hubs have more triangles than chance."""
    most = min(_MOST_DEGREE, math.isqrt(base.indices.size) // 2)
    marks = np.full(base.n_nodes, -1, np.int32)
    closed, expected = close_wedges(base.indptr, base.indices, most, marks)
    return closed > expected + _CLUSTERED * math.sqrt(3 * expected + 3)  # Each counts three times.
