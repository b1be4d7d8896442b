"""Sums over each node's links."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from coterie.kernels import links
from coterie.runtime.sharding import RowJob, ShardedArray, by_nodes
from coterie.runtime.threads import ONE_THREAD, ThreadPool, even_cuts


def row_sums(indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each node's weight of links, in float64; empty ``weights`` are all ones."""
    return by_nodes(_row_sums, indptr, [weights])


def inner_and_outer(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    pool: ThreadPool = ONE_THREAD,
) -> np.ndarray:
    """Two rows: the weight of each node's links inside its own group, and outside it."""
    return _side_by_side(_inner_and_outer, pool, indptr, [indices, weights], labels)


def neighbour_sums(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, pool: ThreadPool = ONE_THREAD
) -> np.ndarray:
    """For each node, the sum of its neighbours' values."""
    return _side_by_side(_neighbour_sums, pool, indptr, [indices], values)


def _side_by_side(
    job: RowJob, pool: ThreadPool, indptr: np.ndarray, arrays: list[Any], values: np.ndarray
) -> np.ndarray:
    """`by_nodes` on threads, for a job that reads no entry outside its rows."""
    work = arrays[0].size / 30
    if pool.shares(work) == 1 or isinstance(arrays[0], ShardedArray):
        return by_nodes(job, indptr, arrays, values)
    runs = pairwise(even_cuts(indptr, pool.shares(work)).tolist())
    jobs = [partial(job, first, stop, indptr, *arrays, values) for first, stop in runs]
    return np.concatenate(pool.run_each(jobs, work), axis=-1)


def _row_sums(first: int, stop: int, indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if not weights.size:
        return np.subtract(indptr[first + 1 : stop + 1], indptr[first:stop], dtype=np.float64)
    sums = np.empty(stop - first)
    links.row_sums(indptr[first:], weights, sums)
    return sums


def _inner_and_outer(
    first: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
) -> np.ndarray:
    sums = np.empty((2, stop - first))
    links.inner_links(indptr[first:], indices, weights, labels, labels[first:stop], *sums)
    return sums


def _neighbour_sums(
    first: int, stop: int, indptr: np.ndarray, indices: np.ndarray, values: np.ndarray
) -> np.ndarray:
    sums = np.empty(stop - first)
    links.neighbour_sums(indptr[first:], indices, values, sums)
    return sums
