"""Bounds on the p of `p_clique` (Ouyang 2015, 4.3): between them it neither splits nor merges.

Both rest on the normal approximation to a count of edges, so they apply to unweighted graphs.
"""

import math
from statistics import NormalDist

from coterie.runtime.options import check_number, check_significance, check_whole

__all__ = ["lower_bound", "upper_bound"]

_NORMAL = NormalDist()


def upper_bound(n: int, density: float, alpha: float = 0.025) -> float:
    """The largest p that strips only about a share ``alpha`` of a random community's nodes.

    Parameters
    ----------
    n
        The number of nodes in the community.
    density
        The probability that each of its pairs is linked.
    alpha
        The share of its nodes that may be stripped, on average.

    Returns
    -------
    float
        The bound on p. It is 0 where the community is too sparse for any p to be safe, as is a
        single node.

    References
    ----------
    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    equation 4.3.

    Examples
    --------
    >>> round(upper_bound(100, 0.2), 3)
    0.118
    """
    n, density = check_whole("n", n, 1), check_number("density", density, 0, 1)
    z = _quantile(alpha)
    if n == 1:
        return 0.0
    spread = math.sqrt(density * (1 - density) / ((1 - alpha) * (n - 1)))
    return max(0.0, density - (z + _NORMAL.pdf(z) / (1 - alpha)) * spread)


def lower_bound(n1: int, n2: int, density: float, alpha: float = 0.025) -> float:
    """The least p that merges two communities with a chance of only about ``alpha``.

    Parameters
    ----------
    n1, n2
        The numbers of nodes in the two communities.
    density
        The probability of a link between them.
    alpha
        The chance of a merge that is accepted.

    Returns
    -------
    float
        The bound on p. Over 1, it means that no p parts them so surely.

    References
    ----------
    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    equation 4.4.

    Examples
    --------
    >>> round(lower_bound(10, 10, 0.05), 4)
    0.0927
    """
    pairs = check_whole("n1", n1, 1) * check_whole("n2", n2, 1)
    density = check_number("density", density, 0, 1)
    return max(0.0, density + _quantile(alpha) * math.sqrt(density * (1 - density) / pairs))


def _quantile(alpha: float) -> float:
    """The point that a standard normal variable exceeds with probability ``alpha``."""
    return -_NORMAL.inv_cdf(check_significance(alpha))
