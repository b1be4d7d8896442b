"""The matrix-free operator of every spectral method, and its leading eigenvectors.

The solver is Lanczos's with thick restarts (Wu and Simon 2000). It keeps BLAS on one thread, as
more would change its rounding and compete with ours.
"""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from coterie.kernels.operator import multiply_rows
from coterie.runtime.blas import serial_blas
from coterie.runtime.threads import ThreadPool, even_cuts

_MOST_DENSE_NODES = 96
_SPARE_VECTORS = 24
_STEPS_BETWEEN_CHECKS = 4
_ENTRIES_AN_EDGE_VISIT = 32  # A product reads an entry this much faster than a move visits it.
_ROUNDING, _ORTHOGONAL = 1e-12, 1e-11


@dataclass(frozen=True, slots=True)
class Operator:
    """``S A S + diag(diagonal) - resolution * x x^T``, where ``S = diag(scale)``.

    A is symmetric CSR without a diagonal; ``weights`` are float32, or empty for all ones.
    """

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    _: KW_ONLY
    scale: np.ndarray | None = None
    diagonal: np.ndarray | None = None
    x: np.ndarray | None = None
    resolution: float = 0.0

    @property
    def n_nodes(self) -> int:
        return self.indptr.size - 1

    def apply(self, vector: np.ndarray, pool: ThreadPool) -> np.ndarray:
        """The product with one vector."""
        scaled = vector if self.scale is None else vector * self.scale
        product = np.empty(self.n_nodes)
        arrays = self.indptr, self.indices, self.weights, np.ascontiguousarray(scaled, float)
        shares = pool.shares(self.indices.size / _ENTRIES_AN_EDGE_VISIT)
        cuts = even_cuts(self.indptr, shares).tolist() if shares > 1 else [0, self.n_nodes]
        pool.run(lambda share: multiply_rows(*arrays, product, *cuts[share : share + 2]), shares)
        if self.scale is not None:
            product *= self.scale
        if self.diagonal is not None:
            product += self.diagonal * vector
        if self.x is not None:
            product -= self.resolution * dot(self.x, vector) * self.x
        return product

    def dense(self) -> np.ndarray:
        n = self.n_nodes
        matrix = np.zeros((n, n))
        rows = np.repeat(np.arange(n), np.diff(self.indptr))
        matrix[rows, self.indices] = self.weights if self.weights.size else 1.0
        if self.scale is not None:
            matrix *= np.outer(self.scale, self.scale)
        if self.diagonal is not None:
            matrix.flat[:: n + 1] += self.diagonal
        if self.x is not None:
            matrix -= self.resolution * np.outer(self.x, self.x)
        return matrix


@serial_blas()
def leading_eigenpairs(
    operator: Operator,
    count: int,
    *,
    seed: int,
    pool: ThreadPool,
    tolerance: float = 1e-8,
    steps: int = 2_000,
    on_restart: Callable[[], None] = lambda: None,
) -> tuple[np.ndarray, np.ndarray]:
    """The ``count`` algebraically largest eigenvalues, falling, and unit eigenvectors as columns.

    A pair has converged once its residual is within ``tolerance`` of the spectrum's width. A solve
    that has not, after about ``steps`` products, returns its best. A repeated eigenvalue is
    returned as often as it occurs. Each vector's largest entry is positive.
    """
    n = operator.n_nodes
    count = min(count, n)
    if not count:
        return np.empty(0), np.empty((n, 0))
    if n <= max(_MOST_DENSE_NODES, 4 * count + _SPARE_VECTORS):
        values, columns = np.linalg.eigh(operator.dense())
        values, vectors = values[::-1][:count], columns.T[::-1][:count]
    else:
        solver = _Lanczos(operator, np.random.default_rng(seed), pool, tolerance, steps, on_restart)
        values, vectors = solver.solve(count, np.empty((0, n)))
        # One start sees one vector of each eigenvalue, so look for more beside those found.
        for _ in range(count - 1):
            (value,), vector = solver.solve(1, vectors, bar=values[-1])
            if value <= values[-1] + tolerance * solver.width:
                break
            place = int(np.searchsorted(-values, -value))
            values = np.insert(values[:-1], place, value)
            vectors = np.insert(vectors[:-1], place, vector, axis=0)
    # Rounded, so that the last bits do not choose between entries of one size.
    peaks = vectors[np.arange(count), np.abs(vectors).round(9).argmax(axis=1)]
    return values, (vectors * np.sign(peaks)[:, None]).T


def dot(left: np.ndarray, right: np.ndarray) -> float:
    """An inner product whose rounding does not depend on the number of cores."""
    return float(np.einsum("i,i", left, right))


@dataclass(slots=True)
class _Lanczos:
    operator: Operator
    random: np.random.Generator
    pool: ThreadPool
    tolerance: float
    steps: int
    on_restart: Callable[[], None]
    width: float = 0.0

    def solve(
        self, count: int, locked: np.ndarray, bar: float = -math.inf
    ) -> tuple[np.ndarray, np.ndarray]:
        """The leading pairs orthogonal to the rows ``locked``, roughly if well under ``bar``."""
        room, offset = 2 * count + _SPARE_VECTORS, len(locked)
        rows = np.empty((offset + room + 1, self.operator.n_nodes))
        rows[:offset] = locked
        basis, projected = rows[offset:], np.zeros((room + 1, room + 1))
        basis[0] = self._fresh(locked)
        size = coupled = step = 0
        while True:
            vector = self.operator.apply(basis[size], self.pool)
            projected[size, size] = vector @ basis[size]
            known = projected[size, coupled : size + 1]
            vector -= known @ basis[coupled : size + 1]
            length = _orthogonalize(vector, rows[: offset + size + 1])
            self.width = max(self.width, length, abs(projected[size, size]))
            coupled, size, step = size, size + 1, step + 1
            if length > _ROUNDING * self.width:
                np.divide(vector, length, out=basis[size])
            else:
                basis[size], length = self._fresh(rows[: offset + size]), 0.0
            projected[size, size - 1] = length
            if size < count or (size < room and step % _STEPS_BETWEEN_CHECKS):
                continue

            values, mixes = np.linalg.eigh(projected[:size, :size])
            values, mixes = values[::-1], mixes.T[::-1].copy()  # BLAS takes no reversed rows.
            self.width = max(self.width, values[0] - values[-1])
            residual = length * np.abs(mixes[:count, -1]).max()
            clearly_under = step >= room and 20 * residual < bar - values[0]
            if residual <= self.tolerance * self.width or clearly_under or step >= self.steps:
                return values[:count], mixes[:count] @ basis[:size]
            if size == room:
                self.on_restart()
                size, coupled = count + count // 3 + _SPARE_VECTORS // 4, 0
                basis[:size] = mixes[:size] @ basis[:room]
                basis[size] = basis[room]
                projected.fill(0)
                projected[:size, :size] = np.diag(values[:size])
                projected[size, :size] = length * mixes[:size, -1]

    def _fresh(self, rows: np.ndarray) -> np.ndarray:
        vector = self.random.random(self.operator.n_nodes) - 0.5
        return vector / _orthogonalize(vector, rows)


def _orthogonalize(vector: np.ndarray, rows: np.ndarray) -> float:
    """Take from a vector its parts along orthonormal rows, and return the length that is left."""
    for _ in range(2):
        parts = rows @ vector
        square = vector @ vector
        if parts @ parts <= _ORTHOGONAL**2 * square:  # Most steps: spare a second read of the rows.
            break
        vector -= parts @ rows
        square = vector @ vector
        if square > parts @ parts:  # Little cancelled, so one pass was exact enough.
            break
    return math.sqrt(square)
