"""Bending a partition to a given number of communities, to limits on size, and to fixed nodes."""

import math

import numpy as np

from coterie.controls.limits import NO_SOLUTION, Limits
from coterie.controls.recombine import even_out
from coterie.errors import CoterieError
from coterie.graph.crosstab import crosstab, heirs
from coterie.kernels.statistics import SIZE
from coterie.models.model import Model
from coterie.multilevel.agglomerate import agglomerate
from coterie.multilevel.blocks import Blocks
from coterie.multilevel.clusters import FREE, Clusters, link_volumes
from coterie.multilevel.leiden import optimize
from coterie.multilevel.level import (
    Level,
    aggregate,
    connected_pieces,
    lift,
    renumber,
)
from coterie.optimize.schedule import Schedule
from coterie.optimize.state import BlockState
from coterie.optimize.sweeps import improve
from coterie.runtime.context import Context


class Reshaper:
    """Each step takes and gives labels from 0, of groups that are connected or anchored."""

    def __init__(
        self, base: Level, model: Model, limits: Limits, counts: tuple[int, int], context: Context
    ) -> None:
        """``base`` is the model's graph as `ranked_level` gives it."""
        self._base, self._model, self._context = base, model, context
        self._limits, self._counts = limits, counts
        self._fixed = np.flatnonzero(limits.anchors != FREE)

    def run(self, labels: np.ndarray, has_structure: bool) -> np.ndarray:
        """Conform, move nodes within the limits, and mend any community that this parted."""
        limits, found = self._limits, labels.max() + 1
        if limits.earlier is not None:
            labels = self._completed(limits.earlier, labels)
        conformed = self._conform(self._pieces(self._anchored(labels)), mending=False)
        if conformed is None:
            raise CoterieError(NO_SOLUTION)
        # Charging for the labels would melt away the groups that the evidence did not ask for.
        charged = has_structure and conformed.max() < found
        model = self._model.within(limits.least, limits.most, charged)
        state = BlockState.of_labels(model, conformed + 1, self._context.pool)
        settled = Schedule.for_edges(self._base.indices.size / 2).settled / 10
        free = limits.anchors == FREE
        free &= True if limits.changed is None else limits.changed
        improve(self._context, state, model.base, free=free, settled=settled)
        mended = self._conform(self._pieces(state.labels), mending=True)
        return conformed if mended is None else mended

    def _completed(self, earlier: np.ndarray, found: np.ndarray) -> np.ndarray:
        """The earlier labels, with new nodes in the communities found for them where there is room.

        Under an exact k they go with the nearest old node.
        """
        labels = np.where(earlier < 0, FREE, earlier).astype(np.int32)
        if self._limits.k is not None and (labels == FREE).any():
            _extend_claims(self._base, np.zeros_like(labels), labels)
        labels = self._pieces(np.where(labels == FREE, labels.max() + 1 + found, labels))
        if self._limits.k is not None:
            return labels
        clusters = Clusters(self._groups(labels), self._limits.most)
        clusters.merge_smallest_first(bounds=heirs(labels, found, labels.max() + 1))
        return _numbered(clusters.labels().take(labels))

    def _conform(self, labels: np.ndarray, mending: bool) -> np.ndarray | None:
        limits, (fewest, most) = self._limits, self._counts
        if (oversize := np.bincount(labels) > limits.most).any():
            labels = self._divide(labels, oversize, limits.most, parts=1)
        if labels.max() >= most or np.bincount(labels).min() < limits.least:
            labels = self._merge(labels, most, mending)
        while (missing := fewest - 1 - labels.max()) > 0:
            labels = self._split_best(labels, missing)
            if fewest - 1 - labels.max() == missing:
                return None
        if labels.max() >= most:
            return None
        return even_out(self._base, labels, limits, self._context)

    def _merge(self, labels: np.ndarray, most: int, mending: bool) -> np.ndarray:
        level = self._groups(labels)
        clusters = Clusters(level, self._limits.most, self._group_anchors(labels))
        if clusters.count > most and not mending:
            agglomerate(level, clusters, self._context, most)
        clusters.merge_smallest_first(under=self._limits.least)
        clusters.merge_smallest_first(most)
        clusters.most = math.inf  # The sizes are evened out later.
        clusters.merge_smallest_first(most)
        return _numbered(clusters.labels().take(labels))

    def _split_best(self, labels: np.ndarray, missing: int) -> np.ndarray:
        """Make about half of the missing groups, so that their parts compete for the rest."""
        sizes = np.bincount(labels)
        chosen = sizes >= 2 * self._limits.least
        if not chosen.any():
            chosen = sizes >= 2
        parts = max(2, 1 + missing // (2 * max(chosen.sum(), 1)))
        finer = self._divide(labels, chosen, math.inf, parts)
        level = self._groups(finer, within=labels)
        parent = lift(labels, finer, level.n_nodes)
        gains = _split_gains(level, parent)
        gains[parent[level.stats[:, SIZE] < self._limits.least]] -= 4.0 * self._base.indices.size
        made = np.bincount(parent) - 1
        best = np.argsort(-gains, kind="stable")
        best = best[made[best] > 0]
        accepted = np.zeros(sizes.size, np.bool_)
        wanted = min(max((missing + 1) // 2, parts - 1, sizes.size // 10), missing)
        accepted[best[np.cumsum(made[best]) <= wanted]] = True
        return _numbered(np.where(accepted[labels], finer + sizes.size, labels))

    def _divide(
        self, labels: np.ndarray, chosen: np.ndarray, most: float, parts: int
    ) -> np.ndarray:
        """Break the chosen groups into pieces, and join those again into few parts that fit."""
        atoms, resolution, breaking = labels, 1.0, chosen
        while breaking.any() and resolution < 3.0 * self._base.n_nodes**2:
            atoms = self._shatter(atoms, breaking, resolution)
            parent = lift(labels, atoms, atoms.max() + 1)
            sizes, too_few = np.bincount(atoms), np.bincount(parent) < parts
            free = sizes - np.bincount(atoms[self._fixed], minlength=sizes.size)
            breaking = (
                chosen[parent] & ((sizes > most) | too_few[parent]) & (sizes > 1) & (free > 0)
            )
            resolution *= 3
        parent = lift(labels, atoms, atoms.max() + 1)
        clusters = Clusters(self._groups(atoms, within=labels), most, self._group_anchors(atoms))
        clusters.merge_smallest_first(bounds=parent, parts=parts)
        return _numbered(clusters.labels().take(atoms))

    def _shatter(self, labels: np.ndarray, chosen: np.ndarray, resolution: float) -> np.ndarray:
        """Replace each chosen group by pieces of high modularity within it."""
        blocks = Blocks(self._base, labels, chosen.size, chosen)
        inner, parent = blocks.cut_out(blocks.starts, self._context.pool), labels[blocks.members]
        degrees = np.diff(inner.indptr).astype(np.float64)
        x = degrees / np.sqrt(np.maximum(np.bincount(parent, degrees), 1))[parent]
        plain = inner.plain(inner.channels[-1], x)
        finer = labels.copy()
        pieces = optimize(plain, resolution / len(inner.channels), self._context)
        finer[blocks.members] = chosen.size + pieces
        return self._pieces(finer)

    def _anchored(self, labels: np.ndarray) -> np.ndarray:
        """Give each fixed id the community that holds most of its nodes, or a share of it."""
        if not self._fixed.size:
            return labels
        anchors, count = self._limits.anchors, labels.max() + 1
        ids, homes, held = crosstab(anchors[self._fixed], labels[self._fixed])
        home = np.empty(self._limits.ids.size, np.int32)
        order = np.argsort(held, kind="stable")
        home[ids[order]] = homes[order]
        at_home = self._fixed[home[anchors[self._fixed]] == labels[self._fixed]]
        claimed = np.full(labels.size, FREE, np.int32)
        claimed[at_home] = anchors[at_home]
        _extend_claims(self._base, labels, claimed)
        claimed[self._fixed] = anchors[self._fixed]
        return np.where(claimed == FREE, labels, claimed + count).astype(np.int32)

    def _pieces(self, labels: np.ndarray) -> np.ndarray:
        """Connected pieces, with those that hold one anchor as one."""
        base, anchors = self._base, self._limits.anchors[self._fixed]
        pieces, count = connected_pieces(base.indptr, base.indices, labels, labels.max() + 1)
        target = np.arange(count, dtype=np.int32)
        target[pieces[self._fixed]] = count + anchors
        return _numbered(target.take(pieces))

    def _group_anchors(self, labels: np.ndarray) -> np.ndarray:
        anchors = np.full(labels.max() + 1, FREE)
        anchors[labels[self._fixed]] = self._limits.anchors[self._fixed]
        return anchors

    def _groups(self, labels: np.ndarray, within: np.ndarray | None = None) -> Level:
        """The graph of the groups, or only of its links ``within`` larger groups."""
        level, pool = self._base, self._context.pool
        if within is not None:
            blocks = Blocks(level, within, within.max() + 1)
            level, labels = blocks.cut_out(blocks.starts, pool), labels.take(blocks.members)
        return aggregate(level, labels, labels.max() + 1, pool)


def _numbered(labels: np.ndarray) -> np.ndarray:
    labels = labels.astype(np.int32)
    renumber(labels, labels.max() + 1)
    return labels


def _extend_claims(base: Level, labels: np.ndarray, claimed: np.ndarray) -> None:
    """Give each node the claim of the nearest claimed node of its community, if there is one."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    inside = labels.repeat(np.diff(base.indptr)) == labels[base.indices]
    links = csr_array((inside, base.indices.copy(), base.indptr.astype(np.int32)))
    links.resize(labels.size, labels.size)
    links.eliminate_zeros()
    seeds = np.flatnonzero(claimed != FREE)
    nearest = dijkstra(links, indices=seeds, min_only=True, return_predecessors=True)[2]
    claimed[nearest >= 0] = claimed[nearest[nearest >= 0]]


def _split_gains(level: Level, parent: np.ndarray) -> np.ndarray:
    """For each parent, about the nats that its parts gain as a network of their own."""

    def by_parent(values: np.ndarray) -> np.ndarray:
        return np.bincount(parent, values)

    def surprise(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return seen * np.log(np.maximum(seen, 1e-9) / np.maximum(expected, 1e-9))

    volume, sizes = link_volumes(level), level.stats[:, SIZE]
    inner = level.stats[:, level.inner_columns[-1]]
    total = by_parent(volume) / 2
    expected = volume**2 / np.maximum(4 * total[parent], 1e-9)
    cut, chance_cut = total - by_parent(inner), total - by_parent(expected)
    fit = by_parent(surprise(inner, expected)) + surprise(cut, chance_cut)
    naming = -by_parent(surprise(sizes, by_parent(sizes)[parent]))
    # Peeling off one node loses the least, so among losing splits the clearest should win instead.
    fit *= np.sign(chance_cut - cut)
    return np.where(fit > naming, fit - naming, fit / np.maximum(naming, 1e-9) - 1)
