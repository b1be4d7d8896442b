"""Where a mixed-membership fit starts: the communities of `detect`, merged or split to k."""

import heapq
from typing import TYPE_CHECKING

import numpy as np

from coterie.bayes.checks import unweighted
from coterie.graph.graph import Graph
from coterie.methods.detect import detect
from coterie.models.model import base_level
from coterie.multilevel.clusters import resolve
from coterie.multilevel.level import aggregate
from coterie.results.detection import Detection
from coterie.runtime.threads import ThreadPool

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SPLITTING_STEPS = 20
# No cut of a random graph has a modularity much above this, over the root of its mean degree.
_CHANCE_CUT = 0.8
# A group is a blend if two larger ones explain this much of its density.
_BLEND = 0.7
_SPECK = 20  # times smaller than the mean community


def starting_labels(
    graph: Graph, k: int, detection: Detection | None, seed: int, pool: ThreadPool
) -> np.ndarray:
    """A label below k for each node, or -1 in overlaps and in specks for which none is left."""
    if detection is None:
        detection = detect(unweighted(graph), seed=seed, threads=pool.size)
    leaves = detection.hierarchy.leaves
    volumes = np.bincount(leaves.labels, np.diff(graph.indptr))
    group = np.arange(volumes.size)
    if (surplus := np.count_nonzero(volumes) - k) > 0:
        volumes[_blends(detection, pool)[:surplus]] = 0
    if np.count_nonzero(volumes) > k:
        group = _merge(volumes, detection.hierarchy.merges, k)
    merged = np.bincount(group, volumes)
    kept = np.argsort(-merged, kind="stable")[: min(k, np.count_nonzero(merged))]
    rank = np.full(merged.size, -1, np.int32)
    rank[kept] = np.arange(kept.size)
    labels = np.where(volumes > 0, rank[group], -1).astype(np.int32)[leaves.labels]
    if 0 < kept.size < k:
        _split(graph, labels, k, np.random.default_rng(seed))
    return labels


def count_blends(detection: Detection, pool: ThreadPool) -> int:
    """How many of the communities found are only an overlap of others."""
    return _blends(detection, pool).size if detection.has_structure else 0


def _blends(detection: Detection, pool: ThreadPool) -> np.ndarray:
    """The groups that link as a mix of two larger ones would, the clearest first.

    A partition must give the nodes that two communities share a group of their own, or misplace
    them. The density between two groups is the dot product of their memberships, which gives the
    cosine between them; a blend's squared cosines with its two parents add up to 1.
    """
    partition = detection.hierarchy.leaves
    graph, count = partition.graph, partition.n_communities
    if count < 3 or not graph.indices.size:
        return np.empty(0, np.int64)
    base = base_level(graph.indptr, graph.indices, None)
    level = aggregate(base, partition.labels.astype(np.int32), count, pool)
    row, column = np.arange(count).repeat(np.diff(level.indptr)), level.indices
    links = level.channels[0].astype(np.float64)
    volumes = np.bincount(partition.labels, np.diff(graph.indptr))
    inner = volumes - np.bincount(row, links, count) + 1
    squares = np.where(volumes[column] > volumes[row], links**2 / (inner[row] * inner[column]), 0)
    order = np.lexsort((-squares, row))
    closest = order[np.arange(order.size) - level.indptr[row] < 2]
    explained = np.bincount(row[closest], squares[closest], count).astype(np.float64)
    stray = detection.background
    if stray is not None and 0 < volumes[stray] < volumes.sum() / _SPECK:
        explained[stray] = np.inf  # A small background holds nodes torn between communities.
    return np.argsort(-explained, kind="stable")[: np.count_nonzero(explained > _BLEND)]


def _merge(volumes: np.ndarray, merges: np.ndarray, k: int) -> np.ndarray:
    """Each leaf's group at the first level of the hierarchy with at most k sizeable groups.

    Specks and tiny components do not count, or they would use up k while large groups merged.
    """
    least = float(min(volumes.sum() / (_SPECK * k), np.sort(volumes)[-k]))
    merged = volumes.tolist()
    count = np.count_nonzero(volumes >= least)
    made = 0
    for kept, absorbed in merges.tolist():
        if count <= k:
            break
        count -= (merged[kept] >= least) + (merged[absorbed] >= least)
        merged[kept] += merged[absorbed]
        count += merged[kept] >= least
        made += 1
    return resolve(merges[:made], volumes.size)


def _split(graph: Graph, labels: np.ndarray, k: int, random: np.random.Generator) -> None:
    """Halve groups in place until there are k: those with two real halves first, then by size."""
    adjacency, degrees = graph.adjacency, np.diff(graph.indptr)
    queue: list[tuple[bool, int, int, np.ndarray]] = []

    def offer(label: int) -> None:
        members = np.flatnonzero(labels == label)
        if members.size > 1:
            leaving, real = _halve(adjacency[members][:, members], random)
            heapq.heappush(queue, (not real, -degrees[members].sum(), label, members[leaving]))

    changed = list(range(labels.max() + 1))
    for new in range(len(changed), k):
        for label in changed:
            offer(label)
        if not queue:
            return
        *_, halved, leaving = heapq.heappop(queue)
        labels[leaving] = new
        changed = [halved, new]


def _halve(inner: "csr_array", random: np.random.Generator) -> tuple[np.ndarray, bool]:
    """Mark one side of a group's slowest mode, and say whether that cut beats chance."""
    inner.data = np.ones_like(inner.data)
    degrees = np.diff(inner.indptr)
    weight = degrees + degrees.mean() + 1e-9
    side = random.standard_normal(degrees.size)
    for _ in range(_SPLITTING_STEPS):
        side -= np.average(side, weights=weight)
        side = side / 4 + inner @ side / weight
        side /= np.abs(side).max() + 1e-300
    leaving = np.zeros(side.size, bool)
    below = np.clip(np.sum(side < side.mean()), 1, side.size - 1)
    leaving[np.argsort(side, kind="stable")[:below]] = True
    ends = max(inner.nnz, 1)
    share, cut = degrees[leaving].sum() / ends, (inner @ leaving)[~leaving].sum() / ends
    modularity = 2 * (share * (1 - share) - cut)
    return leaving, bool(modularity * np.sqrt(degrees.mean()) > _CHANCE_CUT)
