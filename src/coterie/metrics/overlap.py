"""Agreement between two covers: sets of communities that may overlap, and may leave nodes out."""

from collections.abc import Iterable, Iterator, Set
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.labels import as_labelling, locate
from coterie.io.names import name_array
from coterie.io.objects.graphs import is_instance

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS_AT_ONCE = 4_000_000
_MOST_CELLS = 20_000_000_000


def omega(first: Any, second: Any) -> float:
    """The omega index: how often a pair of nodes shares as many communities in both covers.

    It is 1 for equal covers and 0 by chance, and on two partitions it is the adjusted Rand index.
    Nodes with the same communities are counted together, and pairs that share none are never
    visited: at worst, time is quadratic in the distinct sets of communities.

    Parameters
    ----------
    first, second
        Two covers: lists of sets of nodes, results, or labels in any form that `nmi` takes.

    Returns
    -------
    float
        At most 1, and below 0 if they agree less than by chance.

    References
    ----------
    Collins and Dent (1988). Omega: a general formulation of the Rand index of cluster recovery
    suitable for non-disjoint solutions. Multivariate Behavioral Research 23, 231.

    Examples
    --------
    >>> omega([{1, 2, 3}, {3, 4}], [{3, 4}, {1, 2, 3}])
    1.0
    """
    from scipy import sparse

    one, other = _align(first, second)
    pairs = one.shape[0] * (one.shape[0] - 1) / 2
    if not pairs:
        return 1.0
    # One product counts the communities shared in both covers, as the two digits of a number.
    base = int(np.diff(one.indptr).max()) + 1
    kinds, sizes = _distinct_rows(sparse.hstack([one, other], format="csr"))
    digit = np.repeat([1, base], [one.shape[1], other.shape[1]])
    columns = (kinds @ sparse.diags_array(digit, dtype=np.int64)).T.tocsr()
    tally = np.zeros(base * (int(np.diff(other.indptr).max()) + 1))
    for rows in _batches(kinds @ np.diff(columns.indptr).astype(np.int64)):
        shared = (kinds[rows] @ columns).tocoo()
        row = shared.row + rows.start
        counts = sizes[row] * (sizes[shared.col] - (row == shared.col)) / 2
        tally += np.bincount(shared.data, counts, tally.size)
    tally[0] = pairs - tally.sum()
    table = tally.reshape(-1, base) / pairs
    common = min(table.shape)
    chance = table.sum(axis=0)[:common] @ table.sum(axis=1)[:common]
    return 1.0 if chance == 1 else float((np.trace(table) - chance) / (1 - chance))


def overlapping_nmi(first: Any, second: Any) -> float:
    """The overlapping NMI of McDaid, Greene and Hurley (2011), over the larger entropy.

    Each community is matched with the one in the other cover that says most about it. It is 1 for
    equal covers, and on two partitions it differs from `nmi`. Time is about linear in the sum,
    over the nodes, of the product of their numbers of communities in the two covers.

    Parameters
    ----------
    first, second
        As in `omega`.

    Returns
    -------
    float
        From 0 to 1.

    References
    ----------
    McDaid, Greene and Hurley (2011). Normalized mutual information to evaluate overlapping
    community finding algorithms. arXiv:1110.2515.

    Examples
    --------
    >>> overlapping_nmi([{1, 2, 3}, {3, 4}], [{3, 4}, {1, 2, 3}])
    1.0
    """
    one, other = _align(first, second)
    if not one.nnz or not other.nnz:
        return float(one.nnz == other.nnz)
    (entropy, learnt), (other_entropy, other_learnt) = _learn(one, other), _learn(other, one)
    most = max(entropy, other_entropy)
    return round((learnt + other_learnt) / (2 * most), 14) if most else 1.0


def _learn(one: "csr_array", other: "csr_array") -> tuple[float, float]:
    """The summed entropy of one cover's communities, and how much of it the other's explain."""
    from scipy.special import entr

    n, sizes, other_sizes = one.shape[0], one.sum(axis=0), other.sum(axis=0)
    shared = (one.T @ other).tocoo()
    row, column, both = shared.row, shared.col, shared.data
    # Two communities with no node in common can match only if one holds over half the nodes.
    for large in np.flatnonzero(sizes > n / 2):
        apart = np.setdiff1d(np.arange(other_sizes.size), column[row == large])
        row, column = np.append(row, np.full(apart.size, large)), np.append(column, apart)
    for large in np.flatnonzero(other_sizes > n / 2):
        apart = np.setdiff1d(np.arange(sizes.size), row[column == large])
        row, column = np.append(row, apart), np.append(column, np.full(apart.size, large))
    both = np.pad(both, (0, row.size - both.size))
    here, there = sizes[row] - both, other_sizes[column] - both
    agreeing = entr(both / n) + entr((n - both - here - there) / n)
    differing = entr(here / n) + entr(there / n)
    entropy, other_entropy = (entr(s / n) + entr((n - s) / n) for s in (sizes, other_sizes))
    mutual = entropy[row] + other_entropy[column] - agreeing - differing
    best = np.zeros(sizes.size)
    np.maximum.at(best, row, np.where(agreeing >= differing, mutual, 0))
    return float(entropy.sum()), float(best.sum())


def _distinct_rows(matrix: "csr_array") -> tuple["csr_array", np.ndarray]:
    """Each distinct row of a matrix of ones, and how often it occurs."""
    matrix.sort_indices()
    lengths = np.diff(matrix.indptr)
    firsts, counts = [], []
    for length in np.unique(lengths[lengths > 0]):
        rows = np.flatnonzero(lengths == length)
        table = matrix.indices[matrix.indptr[rows, None] + np.arange(length)]
        order = np.lexsort(table.T)
        starts = np.flatnonzero(np.diff(table[order], axis=0, prepend=-1).any(axis=1))
        firsts.append(rows[order[starts]])
        counts.append(np.diff(starts, append=rows.size))
    none = np.empty(0, np.int64)
    return matrix[np.concatenate([none, *firsts])], np.concatenate([none, *counts])


def _batches(cells: np.ndarray) -> Iterator[slice]:
    """Runs of rows whose products fit in memory together."""
    if cells.sum() > _MOST_CELLS:
        raise CoterieError(
            "these covers combine their communities in too many ways for the omega index: "
            "use overlapping_nmi"
        )
    starts = np.flatnonzero(np.diff(cells.cumsum() // _CELLS_AT_ONCE, prepend=-1))
    return (slice(*span) for span in pairwise([*starts.tolist(), cells.size]))


def _align(first: Any, second: Any) -> tuple["csr_array", "csr_array"]:
    """Two matrices of ones, node by community, over the nodes that either cover names."""
    from scipy import sparse

    covers = [_memberships(first, second), _memberships(second, first)]
    names = [nodes for nodes, _ in covers]
    if not all(nodes.dtype.kind == "i" for nodes in names):
        names = [nodes.astype(object) for nodes in names]
    together = np.concatenate(names)
    distinct, position = np.unique(locate(together, together), return_inverse=True)
    rows = np.split(position, [names[0].size])
    if rows[0].size and rows[1].size and not np.isin(rows[0], rows[1]).any():
        raise CoterieError(
            f"the two covers share no node: one has {names[0].item(0)!r}, "
            f"the other {names[1].item(0)!r}"
        )
    one, other = (
        sparse.csr_array(
            (np.ones(row.size, bool), (row, codes)), (distinct.size, codes.max(initial=0) + 1)
        ).astype(np.int64)
        for row, (_, codes) in zip(rows, covers, strict=True)
    )
    return one, other


def _memberships(cover: Any, facing: Any) -> tuple[np.ndarray, np.ndarray]:
    """A node's name and a community's number, for each membership."""
    if is_instance(cover, "coterie.bayes.posterior", "Posterior"):
        cover = cover.communities()
    if isinstance(cover, Iterator):
        cover = list(cover)
    if isinstance(cover, list | tuple | Set) and all(map(_is_group, cover)):
        codes = np.repeat(np.arange(len(cover)), [len(group) for group in cover])
        return name_array(list(chain.from_iterable(cover))), codes
    codes, _, nodes, _ = as_labelling(cover)
    if nodes is None:
        nodes = facing.nodes if hasattr(facing, "nodes") else np.arange(codes.size)
        if len(nodes) != codes.size:
            raise CoterieError(f"{codes.size:,} labels cannot be matched with {len(nodes):,} nodes")
    return nodes, codes


def _is_group(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)
