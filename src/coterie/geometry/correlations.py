"""Groups of series that load on the same factors."""

import numpy as np
from scipy.spatial.distance import cdist

from coterie.geometry.factors import Factors, factors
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
        self._factors = factors(matrix[np.ix_(known, known)], n_samples)
        n, n_factors = self._factors.specific.shape
        # Rows of mere noise stay near the origin, and so together.
        lengths = np.sqrt(np.square(self._factors.specific).sum(axis=1) + n_factors)
        rows = np.ascontiguousarray(self._factors.specific / lengths[:, None])
        # Without factors there is one cloud, and only the correlations themselves can slice it.
        distances = cdist(rows, rows) if rows.any() else 1 - matrix[np.ix_(known, known)]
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
    """Groups of series, each known by its mean loadings."""

    def __init__(self, loadings: Factors, labels: np.ndarray) -> None:
        self._labels, count = labels, int(labels.max()) + 1
        self._sums = np.stack(
            [sum_rows(np.array(rows, order="C"), labels, count) for rows in loadings[:2]], 1
        )
        self._sizes, self._group_of = np.bincount(labels), np.arange(count)
        self.merges: list[tuple[int, int]] = []

    def merge_without_gaps(self) -> tuple[Division, Division]:
        """Merge the closest pair until all are apart. Returns the groups before, and after."""
        own, lost = self.division().own_evidence, 0.0
        while (weakest := self._weakest())[0] <= 0:
            lost += min(weakest[0], 0)
            self._merge(*weakest[1:])
        after = self.division()
        return Division(self._labels, after.evidence + float(lost), own, len(self.merges)), after

    def merge_within(self, cosine: float) -> bool:
        """Merge the groups that point the same way to within this cosine; say if there were any."""
        before = len(self.merges)
        while (names := np.flatnonzero(self._sizes)).size > 1:
            rows = self._sums[names, 1]
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
            cosines = rows @ rows.T
            np.fill_diagonal(cosines, -np.inf)
            if cosines.max() <= cosine:
                break
            self._merge(*names[list(np.unravel_index(cosines.argmax(), cosines.shape))])
        return len(self.merges) > before

    def division(self) -> Division:
        """The groups as they are. Each has the evidence against joining the closest other."""
        names, nats = self._gaps()
        own, evidence = np.full(self._sizes.size, np.nan), 0.0
        if names.size > 1:
            own[names], pairs = nats.min(axis=1), np.triu_indices(names.size, 1)
            evidence = weakest_tree(zip(nats[pairs], *pairs, strict=True), names.size)[0]
        labels = self._group_of[self._labels]
        return Division(labels, evidence, own[labels], 0)

    def _gaps(self) -> tuple[np.ndarray, np.ndarray]:
        """The groups' names, and the nats for each pair: half their squared distance to spare."""
        names = np.flatnonzero(self._sizes)
        nats = np.full((names.size, names.size), np.inf)
        for kind, cosine in enumerate(_SAME_WAY):
            means = self._sums[names, kind] / self._sizes[names, None]
            products = means @ means.T
            squares, lengths = products.diagonal(), np.sqrt(products.diagonal())
            np.minimum(
                nats, (squares[:, None] + squares - _NOISE_WIDTH**2) / 2 - products, out=nats
            )
            pointed = lengths > _NOISE_WIDTH  # A group at the origin has no direction.
            turns = cosine * np.outer(lengths, lengths) - products
            np.minimum(nats, turns, out=nats, where=np.outer(pointed, pointed))
        np.fill_diagonal(nats, np.inf)
        return names, nats

    def _weakest(self) -> tuple[float, int, int]:
        names, nats = self._gaps()
        one, two = np.unravel_index(nats.argmin(), nats.shape)
        return nats[one, two], names[one], names[two]

    def _merge(self, kept: int, absorbed: int) -> None:
        self._sums[kept] += self._sums[absorbed]
        self._sizes[kept] += self._sizes[absorbed]
        self._sizes[absorbed] = 0
        self._group_of[self._group_of == absorbed] = kept
        self.merges.append((kept, absorbed))
