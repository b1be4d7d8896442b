"""Groups of series that load on the same factors."""

import numpy as np
from scipy.spatial.distance import cdist

from coterie.geometry.factors import Factors, factors
from coterie.geometry.space import Division, Space
from coterie.graph.graph import Graph
from coterie.multilevel.leiden import form_level, optimize
from coterie.multilevel.level import renumber, sum_rows
from coterie.runtime.context import Context
from coterie.spectra.neighbours import nearest

_NEIGHBOURS, _MISFIT = 10, 1.5
# Two groups are one if their mean loadings lie within so many standard errors of a single series,
# as the halves of one cloud of noise do, or if they point the same way to within these cosines:
# with the common mode, and without it.
_NOISE_WIDTH, _SAME_WAY = 3.0, (0.94, 0.75)
# A coarser level joins the groups that point the same way to within this cosine.
_AKIN = 0.25


class FactorSpace(Space):
    """Each series lies at its loadings, and is linked to the series that point the same way."""

    def __init__(self, matrix: np.ndarray, n_samples: int | None, context: Context) -> None:
        self._factors = factors(matrix, n_samples)
        loadings = self._factors.specific
        n, n_factors = loadings.shape
        # Rows of mere noise stay near the origin, and so together.
        lengths = np.sqrt(np.square(loadings).sum(axis=1) + n_factors)
        rows = np.ascontiguousarray(loadings / lengths[:, None])
        count = min(max(n // (2 * n_factors + 2), 2), _NEIGHBOURS, n - 1)
        targets = nearest(rows, rows, count + 1, context)[1]
        sources = np.arange(n).repeat(count + 1)
        self.neighbours = graph = Graph.from_edges(sources, targets.ravel(), nodes=n)
        level, _ = form_level(graph.indptr, graph.indices, None, np.zeros(n))
        slices = optimize(level, 1 / max(level.stats.sum(), 1), context)
        self._slices = _with_misfits_moved(rows, slices)

    def search(self) -> tuple[Division, list[Division]]:
        merging = _Merging(self._factors, self._slices)
        slices, groups = merging.merge_without_gaps()
        levels = [slices, groups] if slices.n_cuts else [groups]
        if merging.merge_within(_AKIN) and (coarser := merging.division()).evidence > 0:
            levels.append(coarser)
        return groups, levels

    def judge(self, labels: np.ndarray) -> Division:
        codes = np.unique(labels, return_inverse=True)[1].astype(np.int32)
        merging = _Merging(self._factors, codes)
        return merging.merge_without_gaps()[0]._replace(labels=labels)

    def merge_order(self) -> tuple[np.ndarray, list[tuple[int, int]]]:
        merging = _Merging(self._factors, self._slices)
        merging.merge_without_gaps()
        merging.merge_within(-np.inf)
        return self._slices, merging.merges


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
            [sum_rows(np.array(rows, order="C"), labels, count) for rows in loadings], 1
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
        return Division(self._labels, after.evidence + lost, own, len(self.merges)), after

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
        own = np.zeros(self._sizes.size)
        own[names] = nats.min(axis=1) if names.size > 1 else 0
        labels = self._group_of[self._labels]
        return Division(labels, float(own.sum() - own[names].max()), own[labels], 0)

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
