"""One level of a multilevel search: a graph whose nodes may be groups of finer nodes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from coterie.kernels import groups as group_kernels
from coterie.kernels.links import aggregate_rows
from coterie.search.multilevel.parts import coarse_rows, two_links
from coterie.spread import Spread, by_nodes
from coterie.sums import inner_and_outer
from coterie.threads import ALONE, Team, even_cuts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NO_WEIGHTS = np.empty(0, np.float32)


@dataclass(frozen=True, slots=True)
class Level:
    """Symmetric CSR rows without a diagonal.

    ``channels`` holds one float32 array for each quantity that a link carries; an empty one is all
    ones. ``masses`` has a row of sums for each node. Aggregation adds those rows, and adds the
    links of channel c that fall inside a group to column ``inner_columns[c]``.
    """

    indptr: np.ndarray
    indices: np.ndarray
    channels: tuple[np.ndarray, ...]
    masses: np.ndarray
    inner_columns: tuple[int, ...] = ()

    @property
    def n_nodes(self) -> int:
        return self.indptr.size - 1

    def plain(self, weights: np.ndarray, x: np.ndarray) -> "Level":
        """The same links, with only the weights and the x that the quadratic form reads."""
        return Level(self.indptr, self.indices, (weights,), x[:, None].copy())


def identity(n: int) -> np.ndarray:
    """Labels that leave each of n nodes alone."""
    return np.arange(n, dtype=np.int32)


def renumber(labels: np.ndarray, slots: int, fixed: int = 0) -> int:
    """Close the gaps in labels below ``slots``, in place, and count them. ``fixed`` ones stay."""
    return group_kernels.renumber(labels, np.zeros(slots, np.int32), fixed)


def lift(values: np.ndarray, labels: np.ndarray, n_groups: int) -> np.ndarray:
    """For each group, the value of one of its nodes, such as the larger group that holds it."""
    lifted = np.empty(n_groups, np.int32)
    lifted[labels] = values
    return lifted


def sort_by_group(
    labels: np.ndarray, n_groups: int, nodes: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes in order of group, and where each group starts."""
    nodes = identity(labels.size) if nodes is None else nodes
    members, starts = np.empty_like(nodes), np.zeros(n_groups + 1, np.int64)
    group_kernels.sort_by_group(nodes, labels, starts, members)
    return members, starts


def sum_rows(rows: np.ndarray, labels: np.ndarray, n_groups: int) -> np.ndarray:
    sums = np.zeros((n_groups, rows.shape[1]))
    group_kernels.add_rows(rows, labels, sums)
    return sums


def connected_pieces(
    indptr: np.ndarray,
    indices: np.ndarray,
    labels: np.ndarray,
    n_groups: int,
    team: Team = ALONE,
) -> tuple[np.ndarray, int]:
    """Label the connected pieces of each group, and count them."""
    if isinstance(indices, Spread):
        return _pieces_of_spread_rows(indptr, indices, labels, n_groups)
    n = labels.size
    ends, pieces = np.empty(2 * n, np.int32), np.empty(n, np.int32)

    def link(first: int, stop: int) -> None:
        group_kernels.first_links(indptr, indices, labels, first, ends[2 * first : 2 * stop])

    team.run_in_parts(link, n, n / 2)
    main_piece, votes = np.zeros((2, n_groups), np.int32)
    group_kernels.join_pieces(indptr, indices, labels, ends, pieces, main_piece, votes)
    return pieces, renumber(pieces, n)


def _pieces_of_spread_rows(
    indptr: np.ndarray, indices: Spread, labels: np.ndarray, n_groups: int
) -> tuple[np.ndarray, int]:
    """Two links of each node join most pieces, and the graph of those is far smaller."""
    ends = by_nodes(two_links, indptr, [indices], labels)
    pieces, count = connected_pieces(2 * np.arange(labels.size + 1), ends, labels, n_groups)
    group_of_piece = lift(labels, pieces, count)
    if count in (labels.size, np.count_nonzero(np.bincount(group_of_piece))):
        return pieces, count
    coarse = indices.new_rows(coarse_rows, [indices, NO_WEIGHTS], (pieces, count), count, True)
    joined, count = connected_pieces(*coarse[:2], group_of_piece, n_groups)
    return joined.take(pieces), count


def components(
    indptr: np.ndarray, indices: np.ndarray, team: Team = ALONE
) -> tuple[np.ndarray, int]:
    """Label the connected components, and count them."""
    return connected_pieces(indptr, indices, np.zeros(indptr.size - 1, np.int32), 1, team)


def as_matrix(level: Level) -> "csr_array":
    """A level's links as a SciPy matrix."""
    from scipy.sparse import csr_array

    weights = level.channels[0]
    data = weights.astype(np.float64) if weights.size else np.ones(level.indices.size)
    indptr = level.indptr.astype(np.int32 if data.size < 2**31 else np.int64)
    return csr_array((data, level.indices, indptr), shape=(level.n_nodes, level.n_nodes))


def aggregate(level: Level, labels: np.ndarray, n_groups: int, team: Team) -> Level:
    """The graph of the groups."""
    if isinstance(level.indices, Spread):
        arrays = level.indices, *level.channels
        rows = level.indices.new_rows(coarse_rows, arrays, (labels, n_groups), n_groups, True)
    else:
        rows = _coarse_rows(level, labels, n_groups, team)
    indptr, indices, channels, inner = rows
    masses = sum_rows(level.masses, labels, n_groups)
    for channel, column in enumerate(level.inner_columns):
        masses[:, column] += inner[channel]
    return Level(indptr, indices, channels, masses, level.inner_columns)


def _coarse_rows(
    level: Level, labels: np.ndarray, n_groups: int, team: Team
) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...], np.ndarray]:
    members, starts = sort_by_group(labels, n_groups)
    shares = team.shares(level.indices.size / 8)
    cuts, offsets = [0, n_groups], [0, min(level.indices.size, n_groups**2)]
    if shares > 1:
        entries = np.bincount(labels, np.diff(level.indptr), n_groups).astype(np.int64)
        cuts = even_cuts(np.cumsum(np.append(0, entries)) + 6 * starts, shares).tolist()
        longest_rows = np.minimum(entries, n_groups)
        offsets = [int(longest_rows[:cut].sum()) for cut in cuts]
    indptr, indices = np.zeros(n_groups + 1, np.int64), np.empty(offsets[-1], np.int32)
    channels = tuple(np.empty(offsets[-1], np.float32) for _ in level.channels)
    inner = np.zeros((len(channels), n_groups))

    def fill(share: int) -> None:
        first, stop, offset = cuts[share], cuts[share + 1], offsets[share]
        rows = np.arange(first, stop, dtype=np.int32)
        links, touched = np.zeros(n_groups), np.empty(n_groups + labels.size + 1, np.int32)
        for channel, weights in enumerate(level.channels):
            aggregate_rows(
                *(level.indptr, level.indices, weights, labels),
                *(members, starts[first : stop + 1], rows, links, touched),
                *(indptr[first + 1 :], inner[channel, first:]),
                *(indices[offset:], channels[channel][offset:]),
            )

    team.run(fill, shares)
    close_gaps(indptr, (indices, *channels), cuts, offsets)
    return indptr, indices, channels, inner


def group_masses(level: Level, labels: np.ndarray, n_groups: int) -> np.ndarray:
    """The masses that `aggregate` would give, without the links between groups."""
    masses = sum_rows(level.masses, labels, n_groups)
    for weights, column in zip(level.channels, level.inner_columns, strict=True):
        inner, _ = inner_and_outer(level.indptr, level.indices, weights, labels)
        masses[:, column] += np.bincount(labels, inner, n_groups) / 2
    return masses


def close_gaps(
    indptr: np.ndarray, arrays: tuple[np.ndarray, ...], cuts: list[int], offsets: list[int]
) -> None:
    """Join runs of rows that threads wrote at their own offsets, and turn lengths into starts.

    The arrays were sized for the worst case, but pages that are never written take no memory.
    """
    indptr.cumsum(out=indptr)
    for array in arrays:
        if array.size:
            for share in range(1, len(cuts) - 1):
                first, stop = indptr[cuts[share]], indptr[cuts[share + 1]]
                array[first:stop] = array[offsets[share] : offsets[share] + stop - first]
            array.resize(indptr[-1], refcheck=False)
