"""The search for the partition with the most evidence under one model."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from coterie.evidence import Model
from coterie.kernels.evidence import BACKGROUND, EDGES, N_EDGES, SIZE, VOLUME
from coterie.kernels.regroup import ALL_NEIGHBOURS, LEAST_GAIN
from coterie.search.grouping import Grouping
from coterie.search.leiden import leiden
from coterie.search.level import (
    Blocks,
    Level,
    aggregate,
    connected_pieces,
    identity,
    renumber,
    row_sums,
)
from coterie.search.moves import Form, Mover
from coterie.search.ripples import ripple_pieces
from coterie.search.tree import FormAt, Tier, best_cut, flat_cuts, grow_tree, retrace

# Past this many edges the last hundredth of the evidence is not worth doubling the time.
_LARGE = 100_000
SIZE_WORTH_RIPPLES = 300
_ENTRIES_A_BATCH = 4_000_000
_ENTRIES_WORTH_EVERY_MERGE = 5_000
_SPLIT_RESOLUTION = 3.0
_ROUNDS, _WORTH_A_ROUND = 8, 0.002
# A dense spot is sought at this charge a pair or more, which keeps chance pieces tiny.
_SPOT_DENSITY = 0.05


class Summit(NamedTuple):
    """A grouping of the graph's nodes into connected communities, and the graph of those."""

    grouping: Grouping
    level: Level


class Ascent:
    """Proposes pieces by the quadratic form, and lets the evidence decide what becomes of them.

    ``guide`` is the channel that the form reads: 0 for the edges, 1 for their weights' ranks.
    """

    def __init__(self, base: Level, model: Model, mover: Mover, guide: int = 0) -> None:
        self.base, self.model, self.mover, self.guide = base, model, mover, guide
        self._x = VOLUME if model.null == "degree" else SIZE
        self.large = model.entries[N_EDGES] > _LARGE
        self._settled = 1e-2 if self.large else 1e-4
        self.balanced: Grouping | None = None

    def from_scratch(self, resolution: float) -> Grouping | None:
        """Cut a tree of pieces, then move pieces and nodes. None if nothing would merge apart."""
        whole = self._scales(self.base.masses.sum(axis=0, keepdims=True))
        form = partial(self._form, whole, np.zeros(self.base.n_nodes, np.int32))
        sweeps = 6 if self.large else 10
        tiers = grow_tree(self.base, form, self.mover, resolution, lowest=0.1, sweeps=sweeps)
        if not tiers:
            return None
        flat = flat_cuts(tiers, self.model)
        for cut in flat:
            self._note_balanced(cut, tiers[0].holder)
        grouping = best_cut(tiers, flat)
        grouping.improve(tiers[0].level, self.mover, settled=self._settled)
        grouping.labels = grouping.compacted().labels.take(tiers[0].holder)
        return self._pool(self.polished(grouping))

    def from_modularity(self) -> Grouping:
        """Start from Leiden's answer, whose moves on the way down mend noisy pieces."""
        base, weights = self.base, self._sharpened()
        degrees = row_sums(base.indptr, weights)[:, None].copy()
        plain = Level(base.indptr, base.indices, (weights,), degrees)
        return self._from_pieces(*leiden(plain, 1 / degrees.sum(), self.mover))

    def from_ripples(self) -> Grouping:
        """Start from the graph's leading eigenvectors, roughly."""
        whole = np.zeros(self.base.n_nodes, np.int32)
        form = partial(self._form, self._scales(self.base.masses.sum(axis=0, keepdims=True)), whole)
        return self._from_pieces(*self._rippled(self.base, whole, form, waves=5))

    def _from_pieces(self, pieces: np.ndarray, count: int) -> Grouping:
        masses = aggregate(self.base, pieces, count, self.mover.team).masses
        merged = self._merge_and_polish(Grouping.of_pieces(self.model, masses, pieces))
        return self._pool(self.polished(merged))

    def _rippled(
        self, level: Level, labels: np.ndarray, form: FormAt, waves: int
    ) -> tuple[np.ndarray, int]:
        start = ripple_pieces(level, labels, self.mover, waves)
        return self.mover.move(level, form(level, identity(level.n_nodes), 1.0), start, sweeps=10)

    def from_dense_spots(self) -> Grouping | None:
        """Start from small dense pieces in a background, which larger pieces would dilute."""
        n, weights = self.base.n_nodes, self._sharpened()
        density = row_sums(self.base.indptr, weights).sum() / n**2
        charge = np.clip(3 * density, _SPOT_DENSITY, (1 + density) / 2)
        pieces, count = self.mover.move(self.base, Form(weights, np.ones(n), charge), sweeps=5)
        masses = aggregate(self.base, pieces, count, self.mover.team).masses
        grouping = Grouping.of_pieces(self.model, masses, pieces)
        keep = grouping.evidence_alone() > 0
        if not keep.any():
            return None
        return self.polished(grouping.pooled(keep))

    def climb(self, grouping: Grouping) -> Summit:
        """Split, move and merge while the evidence rises enough to be worth the time."""
        thorough = not self.large or self.is_weak(grouping.evidence)
        if thorough:
            grouping = self._merge_and_polish(grouping)
        for _ in range(_ROUNDS if thorough else 1):
            before = grouping.evidence
            changed = self._split(grouping, self._trees, thorough)
            if thorough and grouping.groups[:, SIZE].max() >= SIZE_WORTH_RIPPLES:
                changed |= self._split(grouping, self._halves, thorough=False)
            if not changed:
                break
            grouping = self._pool(grouping)
            if thorough:
                grouping = self._merge_and_polish(grouping)
            if grouping.evidence - before < _WORTH_A_ROUND * abs(before):
                break
        summit = self._connect_and_merge(grouping)
        self._note_balanced(summit.grouping, identity(self.base.n_nodes))
        return summit

    def is_weak(self, evidence: float) -> bool:
        """Whether so little evidence an edge leaves room for a far better partition elsewhere."""
        return bool(evidence < 0.2 * self.model.entries[N_EDGES])

    def connect(self, grouping: Grouping) -> Summit:
        """Part each community into its connected pieces."""
        labels, level = self._connected(self.base, grouping)
        return Summit(Grouping(self.model, labels, level.masses.copy()), level)

    def _connect_and_merge(self, grouping: Grouping) -> Summit:
        """Part each community into its connected pieces, then merge whatever gains by it."""
        labels, level = self._connected(self.base, grouping)
        grouping = Grouping.of_level(self.model, level)
        reached, active = -np.inf, None
        while True:
            small = level.indices.size < _ENTRIES_WORTH_EVERY_MERGE
            tries = ALL_NEIGHBOURS if small else 8
            moves = grouping.improve(
                level, self.mover, None if small else active, tries=tries, settled=self._settled
            )
            communities = grouping.communities()
            if (grouping.groups[1:, SIZE] * ~communities[1:]).any():
                grouping = grouping.pooled(communities)
            elif not moves:
                break
            if grouping.labels[BACKGROUND] == BACKGROUND:
                holder, level = self._connected(level, grouping)
                labels, active = holder.take(labels), np.bincount(holder) > 1
            else:  # The background has joined a community, and only its nodes show where it links.
                grouping.labels = grouping.labels.take(labels)
                (labels, level), active = self._connected(self.base, grouping), None
            grouping = Grouping.of_level(self.model, level)
            if grouping.evidence < reached + LEAST_GAIN:  # Parting pieces may undo a gain.
                break
            reached = grouping.evidence
        grouping.labels = labels
        return Summit(grouping, level)

    def _connected(self, level: Level, grouping: Grouping) -> tuple[np.ndarray, Level]:
        """Label the communities' connected pieces, the background staying 0, and aggregate them."""
        labels = grouping.labels
        pieces, count = connected_pieces(level.indptr, level.indices, labels, grouping.n_labels)
        pieces += 1
        pieces[labels == BACKGROUND] = BACKGROUND
        count = renumber(pieces, count + 1, fixed=1)
        return pieces, aggregate(level, pieces, count, self.mover.team)

    def _merge_and_polish(self, grouping: Grouping) -> Grouping:
        merged = self._connect_and_merge(grouping).grouping
        if abs(merged.evidence - grouping.evidence) > LEAST_GAIN:
            self.polished(merged)
        return merged

    def polished(self, grouping: Grouping, active: np.ndarray | None = None) -> Grouping:
        """Move single nodes, in place."""
        grouping.improve(self.base, self.mover, active, settled=self._settled)
        return grouping.compacted()

    def _pool(self, grouping: Grouping) -> Grouping:
        """Try all the groups that have no evidence of their own as one background."""
        keep = grouping.evidence_alone() > 0
        if keep[1:].all() or not keep.any():
            return grouping
        pooled = grouping.pooled(keep)
        return self.polished(pooled) if pooled.evidence > grouping.evidence else grouping

    def _split(
        self,
        grouping: Grouping,
        propose: Callable[[Level, np.ndarray, FormAt], list[Tier]],
        thorough: bool,
    ) -> bool:
        """Treat each group as a network of its own, and let its pieces leave it where that pays."""
        labels, scales = grouping.labels.copy(), self._scales(grouping.groups)
        sizes, moves = grouping.groups[labels, SIZE], 0
        blocks = Blocks(self.base, labels, grouping.n_labels)
        for starts in blocks.batches(_ENTRIES_A_BATCH):
            nodes = blocks.members[starts[0] : starts[-1]]
            grouping.labels = labels.take(nodes)
            tiers = propose(
                blocks.cut_out(starts, self.mover.team),
                grouping.labels,
                partial(self._form, scales, grouping.labels),
            )
            if thorough:  # With their outer links too, pieces may also cross to another group.
                tiers = retrace(blocks.cut_out(starts[[0, -1]], self.mover.team), tiers, self.mover)
            moves += self._descend(grouping, tiers)
            labels[nodes] = grouping.labels
        grouping.labels = labels
        if moves:
            self.polished(grouping, grouping.groups[labels, SIZE] != sizes)
        return moves > 0

    def _trees(self, inner: Level, labels: np.ndarray, form: FormAt) -> list[Tier]:
        sweeps = 3 if self.large else 5
        return grow_tree(inner, form, self.mover, _SPLIT_RESOLUTION, lowest=0.45, sweeps=sweeps)

    def _halves(self, inner: Level, labels: np.ndarray, form: FormAt) -> list[Tier]:
        pieces, count = self._rippled(inner, labels, form, waves=1)
        return [Tier(aggregate(inner, pieces, count, self.mover.team), pieces)]

    def _descend(self, grouping: Grouping, tiers: list[Tier]) -> int:
        """Move the pieces of each tier, from the top down, and count the moves."""
        for tier in tiers:
            finer, grouping.labels = grouping.labels, np.empty(tier.level.n_nodes, np.int32)
            grouping.labels[tier.holder] = finer
        moves = 0
        for tier in reversed(tiers):
            moves += grouping.improve(tier.level, self.mover, settled=self._settled)
            grouping.labels = grouping.labels.take(tier.holder)
        return moves

    def _sharpened(self) -> np.ndarray:
        """The guide, with the top ranks set well apart from the rest."""
        return self.base.channels[self.guide] ** 4

    def _scales(self, groups: np.ndarray) -> np.ndarray:
        """Factors on x that make resolution 1 the mean link rate within each group."""
        scales = np.sqrt(2 * groups[:, EDGES]) / np.maximum(groups[:, self._x], 1)
        scales[BACKGROUND] = np.sqrt(groups[:, VOLUME].sum()) / groups[:, self._x].sum()
        return scales

    def _form(
        self,
        scales: np.ndarray,
        labels: np.ndarray,
        level: Level,
        samples: np.ndarray,
        resolution: float,
    ) -> Form:
        x = level.masses[:, self._x] * scales[labels[samples]]
        return Form(level.channels[self.guide], x, resolution / 2 if self.guide else resolution)

    def _note_balanced(self, grouping: Grouping, holder: np.ndarray) -> None:
        """Remember the best real split: where none has evidence, the least bad peels off a node."""
        if self.balanced is not None and self.balanced.evidence >= grouping.evidence:
            return
        sizes = grouping.groups[:, SIZE]
        balanced = sizes.max() <= 0.9 * self.base.n_nodes and not sizes[BACKGROUND]
        if balanced and self.is_weak(grouping.evidence):
            self.balanced = Grouping(self.model, grouping.labels[holder], grouping.groups.copy())
