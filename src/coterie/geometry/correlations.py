"""Groups of series that load on the same factors."""

import numpy as np
from scipy.spatial.distance import cdist

from coterie.geometry.completion import completed
from coterie.geometry.factors import Factors
from coterie.geometry.matrices import nearest_in
from coterie.geometry.space import Clouds, Division, weakest_tree
from coterie.graph.graph import Graph
from coterie.multilevel.leiden import form_level, optimize
from coterie.multilevel.level import renumber, sum_rows
from coterie.runtime.context import Context

_NEIGHBOURS, _MISFIT = 10, 1.5
# Two groups are one if their mean loadings lie within so many standard errors of a single series,
# as the halves of one cloud of noise do, or if they point the same way to within these cosines:
# with the common mode, and without it.
_NOISE_WIDTH, _SAME_WAY = 3.0, (0.92, 0.7)
# A coarser level joins the groups that point the same way to within this cosine.
_AKIN = 0.25


class FactorSpace:
    """Each series lies at its loadings, and is linked to the series that point the same way.

    ``matrix`` has ones on its diagonal. A series that correlates with no other stands alone.
    """

    def __init__(self, matrix: np.ndarray, n_samples: int | None, context: Context) -> None:
        is_known = np.count_nonzero(matrix, axis=1) > 1
        is_known[0] |= not is_known.any()
        self._known = known = np.flatnonzero(is_known)
        self._place = np.where(is_known, is_known.cumsum() - 1, -1)
        filled, self._factors = completed(matrix[np.ix_(known, known)], n_samples)
        n, n_factors = self._factors.specific.shape
        # Rows of mere noise stay near the origin, and so together.
        lengths = np.sqrt(np.square(self._factors.specific).sum(axis=1) + n_factors)
        rows = np.ascontiguousarray(self._factors.specific / lengths[:, None])
        # Without factors there is one cloud, and only the correlations themselves can slice it.
        distances = cdist(rows, rows) if rows.any() else 1 - filled
        ends = nearest_in(distances, min(max(n // (2 * n_factors + 2), 2), _NEIGHBOURS))
        self.neighbours = Graph.from_edges(*known[ends], nodes=len(matrix))
        graph = Graph.from_edges(*ends, nodes=n)
        level, _ = form_level(graph.indptr, graph.indices, None, np.zeros(n))
        slices = optimize(level, 1 / max(level.stats.sum(), 1), context)
        self._slices = _with_misfits_moved(rows, slices)

    def search(self) -> Clouds:
        merging = _Merging(self._factors, self._slices)
        slices, groups = merging.merge_without_gaps()
        levels = [slices, groups] if slices.n_cuts else [groups]
        chosen = len(levels) - 1
        if merging.merge_within(_AKIN) and (coarser := merging.division()).evidence > 0:
            levels.append(coarser)
        merging.merge_within(-np.inf)
        merges = np.array(merging.merges, np.int64).reshape(-1, 2)
        return Clouds(levels, chosen, merges).at(self._place)

    def judge(self, labels: np.ndarray) -> Division:
        codes = np.unique(labels[self._known], return_inverse=True)[1].astype(np.int32)
        division = _Merging(self._factors, codes).merge_without_gaps()[0]
        return division.at(self._place)._replace(labels=labels)


def _with_misfits_moved(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Move each row that is far nearer to the mean of another group: a link can mislead."""
    count = int(labels.max()) + 1
    distances = cdist(rows, sum_rows(rows, labels, count) / np.bincount(labels)[:, None])
    is_misfit = distances[np.arange(labels.size), labels] > _MISFIT * distances.min(axis=1)
    moved = np.where(is_misfit, distances.argmin(axis=1), labels).astype(np.int32)
    renumber(moved, count)
    return moved


class _Merging:
    """Groups of series, each known by its mean loadings with and without the common mode."""

    def __init__(self, loadings: Factors, labels: np.ndarray) -> None:
        self._labels, count = labels, int(labels.max()) + 1
        self._sizes, self._group_of = np.bincount(labels), np.arange(count)
        sums = [sum_rows(np.array(rows, order="C"), labels, count) for rows in loadings[:2]]
        self._means = np.stack(sums) / self._sizes[:, None]
        self._nats = np.array([self._gaps(one) for one in range(count)])
        self.merges: list[tuple[int, int]] = []

    def merge_without_gaps(self) -> tuple[Division, Division]:
        """Merge the closest pair until all are apart. Returns the groups before, and after."""
        own, lost, nats = self._own_evidence(), 0.0, self._nats
        while nats[pair := divmod(int(nats.argmin()), len(nats))] <= 0:
            lost += float(nats[pair])
            self._merge(*pair)
        after = self.division()
        return Division(self._labels, after.evidence + lost, own, len(self.merges)), after

    def merge_within(self, cosine: float) -> bool:
        """Merge the groups that point the same way to within this cosine; say if there were any."""
        before = len(self.merges)
        while (names := np.flatnonzero(self._sizes)).size > 1:
            rows = self._means[1, names]
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
            cosines = rows @ rows.T
            np.fill_diagonal(cosines, -np.inf)
            if cosines.max() <= cosine:
                break
            self._merge(*names[list(divmod(cosines.argmax(), names.size))])
        return len(self.merges) > before

    def division(self) -> Division:
        """The groups as they are. Each has the evidence against joining the closest other."""
        pairs = np.nonzero(np.isfinite(self._nats))
        evidence, _ = weakest_tree(zip(self._nats[pairs], *pairs, strict=True), len(self._nats))
        return Division(self._group_of[self._labels], evidence, self._own_evidence(), 0)

    def _own_evidence(self) -> np.ndarray:
        weakest = self._nats.min(axis=1)
        return np.where(np.isfinite(weakest), weakest, np.nan)[self._group_of[self._labels]]

    def _gaps(self, one: int) -> np.ndarray:
        """The nats from one group to each other: half the squared distance that it has to spare."""
        nats = np.full(self._sizes.size, np.inf)
        for means, cosine in zip(self._means, _SAME_WAY, strict=True):
            products, lengths = means @ means[one], np.linalg.norm(means, axis=1)
            apart = (lengths**2 + lengths[one] ** 2 - _NOISE_WIDTH**2) / 2 - products
            turned = cosine * lengths * lengths[one] - products
            # A group at the origin has no direction.
            turned[np.minimum(lengths, lengths[one]) <= _NOISE_WIDTH] = np.inf
            nats = np.minimum.reduce([nats, apart, turned])
        nats[self._sizes == 0] = nats[one] = np.inf
        return nats

    def _merge(self, kept: int, absorbed: int) -> None:
        means, sizes = self._means, self._sizes
        sizes[kept] += sizes[absorbed]
        means[:, kept] += (means[:, absorbed] - means[:, kept]) * sizes[absorbed] / sizes[kept]
        sizes[absorbed] = 0
        self._nats[absorbed] = self._nats[:, absorbed] = np.inf
        self._nats[kept] = self._nats[:, kept] = self._gaps(kept)
        self._group_of[self._group_of == absorbed] = kept
        self.merges.append((kept, absorbed))
