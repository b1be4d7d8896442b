"""How far two labellings agree, from the occupied cells of their contingency table.

A score takes O(n log n) time and O(n) memory; `block_error_matrix` adds its k by k result.
"""

from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.crosstab import crosstab
from coterie.graph.labels import align_pair

MAX_BLOCKS = 10_000


class _Table(NamedTuple):
    n: int
    row: np.ndarray
    column: np.ndarray
    shared: np.ndarray
    row_sums: np.ndarray
    column_sums: np.ndarray

    @property
    def identical(self) -> bool:
        return len(self.shared) == len(self.row_sums) == len(self.column_sums)


def nmi(a: Any, b: Any) -> float:
    """Normalised mutual information, ``2 I(a, b) / (H(a) + H(b))``, from 0 to 1.

    It favours many small communities; ``ami`` does not.

    Parameters
    ----------
    a, b
        Two labellings of the same nodes: results, arrays in one order, dicts or lists of sets.

    Returns
    -------
    float
        1 if they are the same partition, and 0 if they are independent.

    References
    ----------
    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    equation 1.5.

    Examples
    --------
    >>> nmi([0, 0, 1, 1], ["x", "x", "y", "y"])
    1.0
    """
    table = _contingency(a, b)
    if table.identical:
        return 1.0
    information, entropy = _information(table)
    return min(information / entropy, 1.0)


def ami(a: Any, b: Any) -> float:
    """Adjusted mutual information: 1 for a match, and 0 on average for a random one.

    It is ``(I - E[I]) / ((H(a) + H(b)) / 2 - E[I])``, where ``E[I]`` is the mean over all ways to
    shuffle one labelling.

    Parameters
    ----------
    a, b
        As in `nmi`.

    Returns
    -------
    float
        At most 1, and below 0 if they agree less than by chance.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison:
    variants, properties, normalization and correction for chance. Journal of Machine Learning
    Research 11.
    """
    table = _contingency(a, b)
    if table.identical:
        return 1.0
    if {len(table.row_sums), len(table.column_sums)} & {1, table.n}:
        return 0.0  # Every shuffle scores the same.
    information, entropy = _information(table)
    expected = _expected_information(table)
    return (information - expected) / (entropy - expected)


def ari(a: Any, b: Any) -> float:
    """Adjusted Rand index: agreement on pairs of nodes, 1 for a match and about 0 by chance.

    Parameters
    ----------
    a, b
        As in `nmi`.

    Returns
    -------
    float
        At most 1, and below 0 if they agree less than by chance.

    References
    ----------
    Hubert and Arabie (1985). Comparing partitions. Journal of Classification 2, 193.

    Examples
    --------
    >>> ari([0, 0, 1, 1], [0, 1, 0, 1])
    -0.5
    """
    table = _contingency(a, b)
    if table.identical:
        return 1.0
    both, first, second, pairs = _pairs_together(table)
    return 2 * (both * pairs - first * second) / ((first + second) * pairs - 2 * first * second)


def pair_error(a: Any, b: Any) -> float:
    """The share of pairs that one labelling joins and the other parts.

    Parameters
    ----------
    a, b
        As in `nmi`.

    Returns
    -------
    float
        From 0, for the same partition, to 1.

    References
    ----------
    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    equation 3.24.

    Examples
    --------
    >>> pair_error([0, 0, 1, 1], [0, 0, 0, 1])
    0.5
    """
    both, first, second, pairs = _pairs_together(_contingency(a, b))
    return (first + second - 2 * both) / max(pairs, 1)


def block_error_matrix(truth: Any, found: Any) -> np.ndarray:
    """The pair error within and between the k true groups, as a k by k array.

    Entry ``(r, r)`` is the share of group r's pairs that ``found`` parts, and entry ``(r, s)`` the
    share of the pairs across r and s that it joins.

    Parameters
    ----------
    truth, found
        The known groups and those to judge, in any form that `nmi` takes.

    Returns
    -------
    numpy.ndarray
        Symmetric, with the groups in the sorted order of their labels.

    References
    ----------
    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    equation 3.25.
    """
    from scipy.sparse import csr_array

    table = _contingency(truth, found)
    size = table.row_sums
    if len(size) > MAX_BLOCKS:
        raise CoterieError(
            f"a block error matrix of {len(size):,} true groups is past the limit of "
            f"{MAX_BLOCKS:,}; pair_error gives the overall figure"
        )
    shares = csr_array(
        (table.shared / size[table.row], (table.row, table.column)),
        shape=(len(size), len(table.column_sums)),
    )
    error = (shares @ shares.T).toarray()
    parted = np.bincount(table.row, table.shared * (size[table.row] - table.shared), len(size))
    np.fill_diagonal(error, parted / np.maximum(size * (size - 1), 1))
    return error


def agreement(a: Any, b: Any) -> dict[str, float]:
    """All the one-number scores of two labellings."""
    first, second = (labelling._replace(nodes=None) for labelling in align_pair(a, b))
    return {
        "nodes": len(first.codes),
        "communities_in_first": len(first.communities),
        "communities_in_second": len(second.communities),
        **{score.__name__: score(first, second) for score in (nmi, ami, ari, pair_error)},
    }


def _contingency(a: Any, b: Any) -> _Table:
    first, second = align_pair(a, b)
    sums = np.bincount(first.codes), np.bincount(second.codes)
    return _Table(len(first.codes), *crosstab(first.codes, second.codes), *sums)


def _pairs_together(table: _Table) -> list[int]:
    """Pairs joined by both, by each, and in all, as Python integers that cannot overflow."""
    groups = (table.shared, table.row_sums, table.column_sums, np.array([table.n]))
    return [int(sizes @ (sizes - 1)) // 2 for sizes in groups]


def _information(table: _Table) -> tuple[float, float]:
    """The mutual information, and the mean of the two entropies."""
    n = table.n
    product = table.row_sums[table.row] * table.column_sums[table.column]
    information = float(np.sum(table.shared * np.log(table.shared * n / product))) / n
    sizes = np.concatenate([table.row_sums, table.column_sums])
    return max(information, 0.0), float(np.sum(sizes * np.log(n / sizes))) / (2 * n)


def _expected_information(table: _Table) -> float:
    """The mean mutual information of shuffled labels, under which each cell is hypergeometric.

    Communities of one size share their terms, which leaves under 2n cases. Each is summed outward
    from its mode by the ratio of successive probabilities, until the rest is below rounding.
    """
    n = table.n
    row_sizes, row_times = np.unique(table.row_sums, return_counts=True)
    column_sizes, column_times = np.unique(table.column_sums, return_counts=True)
    rows = np.repeat(row_sizes, len(column_sizes))
    columns = np.tile(column_sizes, len(row_sizes))
    mode = (rows + 1) * (columns + 1) // (n + 2)

    def term(x: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return x * np.log(np.maximum(x, 1) * n / (a * b))

    mass, total = np.ones(len(mode)), term(mode, rows, columns)
    for step in (1, -1):
        case, x, chance = np.arange(len(mode)), mode, np.ones(len(mode))
        while len(case):
            a, b, low = rows[case], columns[case], x + min(step, 0)
            above, below = (a - low) * (b - low), (low + 1) * (n - a - b + low + 1)
            chance = chance * (above / below if step > 0 else below / above)
            x = x + step
            mass[case] += chance
            total[case] += chance * term(x, a, b)
            alive = chance > 1e-18
            case, x, chance = case[alive], x[alive], chance[alive]
    return float(np.sum(np.outer(row_times, column_times).ravel() * total / mass)) / n
