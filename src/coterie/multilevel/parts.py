"""Row jobs that make the rows of a new level, a shard at a time."""

from typing import Any, NamedTuple

import numpy as np

from coterie.kernels import groups as group_kernels
from coterie.kernels.links import aggregate_rows, keep_inner_rows


class RowParts(NamedTuple):
    """Entries for the new rows ``rows``, which rise. ``inner`` has a row for each channel."""

    rows: np.ndarray
    indptr: np.ndarray
    indices: np.ndarray
    channels: tuple[np.ndarray, ...]
    inner: np.ndarray


def sum_rows_by_group(
    indptr: np.ndarray,
    indices: np.ndarray,
    channels: tuple[np.ndarray, ...],
    members: np.ndarray,
    group_of_member: np.ndarray,
    labels: np.ndarray,
    n_groups: int,
) -> RowParts:
    """One row for each group that ``members`` have, with neighbours replaced by their labels."""
    # A stable argsort, several times faster than NumPy's.
    order = np.sort(group_of_member.astype(np.int64) << 32 | np.arange(members.size)) & 0xFFFFFFFF
    members, ordered = members[order], group_of_member[order]
    starts = np.flatnonzero(np.diff(ordered, prepend=-1, append=-1))
    rows = ordered[starts[:-1]]
    new_indptr, new_indices = np.zeros(rows.size + 1, np.int64), np.empty_like(indices)
    summed = tuple(np.empty(indices.size, np.float32) for _ in channels)
    inner = np.zeros((len(channels), rows.size))
    links, touched = np.zeros(n_groups), np.empty(n_groups + indices.size + 1, np.int32)
    for channel, weights in enumerate(channels):
        aggregate_rows(
            *(indptr, indices, weights, labels, members, starts, rows, links, touched),
            *(new_indptr[1:], inner[channel], new_indices, summed[channel]),
        )
    return _trimmed(RowParts(rows, new_indptr, new_indices, summed, inner))


def coarse_rows(
    first: int, stop: int, indptr: np.ndarray, indices: np.ndarray, *rest: Any
) -> RowParts:
    """Takes the channels, the labels and their number."""
    *channels, labels, n_groups = rest
    nodes = np.arange(first, stop, dtype=np.int32)
    own = labels[first:stop]
    return sum_rows_by_group(indptr, indices, tuple(channels), nodes, own, labels, n_groups)


def inner_rows(
    first: int, stop: int, indptr: np.ndarray, indices: np.ndarray, *rest: Any
) -> RowParts:
    """Takes the channels, then ``place`` and ``starts`` as `Blocks` has them."""
    *channels, place, starts = rest
    places = place[first:stop]
    nodes = np.flatnonzero((places >= starts[0]) & (places < starts[-1]))
    nodes = (first + nodes[np.argsort(places[nodes])]).astype(np.int32)
    new_indptr, new_indices = np.zeros(nodes.size + 1, np.int64), np.empty_like(indices)
    kept = tuple(np.empty_like(weights) for weights in channels)
    for weights, out in zip(channels, kept, strict=True):
        keep_inner_rows(
            indptr, indices, weights, nodes, starts, place, new_indptr[1:], new_indices, out
        )
    rows = place[nodes] - np.int32(starts[0])
    return _trimmed(RowParts(rows, new_indptr, new_indices, kept, np.empty((0, rows.size))))


def picked_rows(
    indptr: np.ndarray, arrays: tuple[np.ndarray, ...], rows: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The indptr of just these rows, and their part of each array that is not empty."""
    lengths = indptr[rows + 1] - indptr[rows]
    new_indptr = np.append(0, np.cumsum(lengths))
    entries = np.repeat(indptr[rows] - new_indptr[:-1], lengths) + np.arange(new_indptr[-1])
    return new_indptr, [array[entries] if array.size else array for array in arrays]


def two_links(
    first: int, stop: int, indptr: np.ndarray, indices: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Two neighbours of each node within its group, or the node itself where it has fewer."""
    found = np.empty(2 * (stop - first), np.int32)
    group_kernels.first_links(indptr, indices, labels, first, found)
    return found


def _trimmed(parts: RowParts) -> RowParts:
    for array in (parts.indices, *parts.channels):
        if array.size:
            array.resize(parts.indptr[-1], refcheck=False)
    return parts
