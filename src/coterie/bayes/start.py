"""Where a mixed-membership fit starts: the communities of `detect`, merged or split to k."""

import heapq

import numpy as np

from coterie.detection import Detection
from coterie.graph import Graph
from coterie.methods.detect import detect
from coterie.threads import Team

_SPLITTING_STEPS = 20


def starting_memberships(
    graph: Graph, k: int, detection: Detection | None, seed: int, team: Team
) -> np.ndarray:
    """n by k positive rows that sum to 1, each leaning to the node's starting label."""
    labels = starting_labels(graph, k, detection, seed, team)
    memberships = np.full((graph.n_nodes, k), 0.1 / k)
    labelled = np.flatnonzero(labels >= 0)
    memberships[labelled, labels[labelled]] += 0.9
    return memberships / memberships.sum(axis=1, keepdims=True)


def starting_labels(
    graph: Graph, k: int, detection: Detection | None, seed: int, team: Team
) -> np.ndarray:
    """A label below k for each node, or -1 in the small components for which none is left."""
    if detection is None:
        detection = detect(graph, seed=seed, threads=team.size)
    hierarchy = detection.hierarchy
    labels = hierarchy.leaves.labels
    degrees = np.diff(graph.indptr)
    volumes = np.bincount(labels, degrees)
    if np.count_nonzero(volumes) > k:
        labels = _merge(labels, volumes, hierarchy.merges, k)
        volumes = np.bincount(labels, degrees)
    kept = np.argsort(-volumes, kind="stable")[: min(k, np.count_nonzero(volumes))]
    rank = np.full(volumes.size, -1, np.int32)
    rank[kept] = np.arange(kept.size)
    labels = rank[labels]
    if 0 < kept.size < k:
        _split(graph, labels, k, np.random.default_rng(seed))
    return labels


def _merge(labels: np.ndarray, volumes: np.ndarray, merges: np.ndarray, k: int) -> np.ndarray:
    """The level of the hierarchy at which k groups are left, not counting tiny components."""

    def groups(n_merges: int) -> np.ndarray:
        group = np.arange(volumes.size)
        for kept, absorbed in merges[:n_merges][::-1].tolist():
            group[absorbed] = group[kept]
        return group

    components = np.bincount(groups(len(merges)), volumes)
    worthy = np.count_nonzero(components >= volumes.sum() / (20 * k))
    return groups(max(0, len(merges) - max(0, k - worthy)))[labels]


def _split(graph: Graph, labels: np.ndarray, k: int, random: np.random.Generator) -> None:
    """Halve the group with the most edges, in place, until there are k."""
    adjacency, degrees = graph.adjacency, np.diff(graph.indptr)
    count = int(labels.max()) + 1
    volumes = np.bincount(labels + 1, degrees)[1:]
    queue = [(-volume, label) for label, volume in enumerate(volumes.tolist())]
    heapq.heapify(queue)
    while queue and count < k:
        label = heapq.heappop(queue)[1]
        members = np.flatnonzero(labels == label)
        if members.size < 2:
            continue
        inner = adjacency[members][:, members]
        inner.data = np.ones_like(inner.data)
        weight = inner.sum(axis=1) + inner.nnz / members.size + 1e-9
        # A lazy random walk smooths noise into the group's slowest mode.
        side = random.standard_normal(members.size)
        for _ in range(_SPLITTING_STEPS):
            side -= np.average(side, weights=weight)
            side = side / 2 + inner @ side / weight
            side /= np.abs(side).max() + 1e-300
        leaving = np.zeros(members.size, bool)
        leaving[np.argsort(side, kind="stable")[: max(1, np.sum(side < side.mean()))]] = True
        labels[members[leaving]] = count
        heapq.heappush(queue, (-degrees[members[leaving]].sum(), count))
        heapq.heappush(queue, (-degrees[members[~leaving]].sum(), label))
        count += 1
