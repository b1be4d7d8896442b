"""Merge edges into the sorted, symmetric rows that kernels read.

Three counting sorts do it with no comparison of nodes: file each edge under its larger end;
transpose, which sorts the upper triangle and brings repeats together; transpose again for the
lower triangle. Each thread has cursors of its own, so the result does not depend on their number.
"""

from typing import NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.kernels import build
from coterie.phrases import counted
from coterie.runtime.threads import ThreadPool


class Rows(NamedTuple):
    """A CSR matrix. ``weights`` is empty if there are none."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray


def merge(edges: Edges) -> tuple[Rows, np.ndarray, list[str]]:
    """Return the rows without their diagonal, the diagonal, and notes on what was merged."""
    n_nodes, n_rows = len(edges.nodes), len(edges.source)
    weights = np.ones(n_rows) if edges.count_rows else edges.weights
    n_zeros = 0 if weights is None else n_rows - int(np.count_nonzero(weights))
    loops = np.zeros(n_nodes)
    with ThreadPool() as pool:
        # Every thread needs a cursor for each node, which only enough edges repay.
        shares = min(pool.shares(n_rows / 8), 1 + n_rows // (n_nodes + 1))
        upper = _transpose(pool, shares, _file_edges(pool, shares, edges, weights))
        mirrored = build.merge_repeats(*upper, loops)
        n_pairs = int(upper.indptr[-1])
        upper = Rows(upper.indptr, upper.indices[:n_pairs], upper.weights[:n_pairs])
        mirrored = mirrored and n_pairs > 0 and not edges.count_rows
        if mirrored:
            np.multiply(upper.weights, 0.5, out=upper.weights)
        check_total(upper.weights, loops)
        if (upper.weights == 1).all() and ((loops == 0) | (loops == 1)).all():
            upper = upper._replace(weights=np.empty(0))
        rows = _transpose(pool, shares, upper, keep=True)

    counts = n_rows, n_zeros, n_pairs, int(np.count_nonzero(loops))
    notes = merge_notes(
        *counts, mirrored=mirrored, weighted=weights is not None, is_matrix=edges.is_matrix
    )
    return rows, loops, notes


def check_total(*weights: np.ndarray) -> None:
    with np.errstate(over="ignore"):
        if not np.isfinite(2 * sum(part.sum() for part in weights)):
            raise CoterieError("the weights add up to more than a float holds: scale them down")


def merge_notes(
    n_rows: int,
    n_zeros: int,
    n_pairs: int,
    n_loops: int,
    *,
    mirrored: bool,
    weighted: bool,
    is_matrix: bool,
) -> list[str]:
    notes = []
    if n_zeros:
        notes.append(f"Left out {counted(n_zeros, 'edge')} of weight zero.")
    if mirrored and not is_matrix:
        notes.append("Every edge is given in both directions with one weight, and counts once.")
    n_repeats = n_rows - n_zeros - n_pairs * (1 + mirrored) - n_loops
    if is_matrix and not mirrored and n_pairs:
        if weighted:
            notes.append("The matrix is not symmetric, so the two directions of a pair add up.")
        elif n_repeats < n_pairs:
            notes.append("The matrix is not symmetric: an entry in either direction is an edge.")
    elif n_repeats > 0:
        how = ", adding up the weights" if weighted else ""
        notes.append(f"Merged {counted(n_repeats, 'repeated or reversed edge')}{how}.")
    return notes


def _file_edges(pool: ThreadPool, shares: int, edges: Edges, weights: np.ndarray | None) -> Rows:
    """The lower triangle, with its rows unsorted."""
    sources = np.array_split(np.require(edges.source, np.int32, ("C", "A", "W", "E")), shares)
    targets = np.array_split(np.require(edges.target, np.int32, ("C", "A", "W", "E")), shares)
    given = (
        np.empty(0) if weights is None else np.require(weights, np.float64, ("C", "A", "W", "E"))
    )
    parts = np.array_split(given, shares)
    cursors = np.zeros((shares, len(edges.nodes)), np.int64)
    pool.run(lambda s: build.count_larger_ends(sources[s], targets[s], cursors[s]), shares)
    out = _allocate(cursors, cursors.sum(axis=0), weighted=weights is not None)
    pool.run(
        lambda s: build.file_by_larger_end(sources[s], targets[s], parts[s], cursors[s], *out[1:]),
        shares,
    )
    return out


def _transpose(pool: ThreadPool, shares: int, rows: Rows, *, keep: bool = False) -> Rows:
    """The transpose with sorted rows, each followed by the row of ``rows`` if ``keep``."""
    cuts = np.searchsorted(rows.indptr, np.arange(shares + 1) * len(rows.indices) // shares)
    parts = np.split(rows.indices, rows.indptr[cuts[1:-1]])
    cursors = np.zeros((shares, len(rows.indptr) - 1), np.int64)
    pool.run(lambda s: build.count_larger_ends(parts[s], parts[s], cursors[s]), shares)
    lengths = cursors.sum(axis=0) + (np.diff(rows.indptr) if keep else 0)
    out = _allocate(cursors, lengths, weighted=len(rows.weights) > 0)

    def fill(share: int) -> None:
        build.transpose_rows(cuts[share], cuts[share + 1], *rows, cursors[share], *out[1:])
        if keep:
            build.append_rows(cuts[share], cuts[share + 1], *rows, *out)

    pool.run(fill, shares)
    return out


def _allocate(cursors: np.ndarray, lengths: np.ndarray, *, weighted: bool) -> Rows:
    """Make rows of these lengths, and turn each thread's counts into the slots where it starts."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=indptr[1:])
    starts = indptr[:-1]
    for cursor in cursors:
        cursor[:], starts = starts, starts + cursor
    return Rows(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1] if weighted else 0))
