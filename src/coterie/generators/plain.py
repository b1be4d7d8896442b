"""Undirected graphs of one mode, with planted communities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coterie.errors import CoterieError
from coterie.generators.draws import (
    MAX_NODES,
    Integers,
    Planted,
    check_edges,
    distinct_pairs,
    draw_edges,
    group_sizes,
    planted_labels,
    power_law,
    seeded,
)
from coterie.graph.graph import Graph
from coterie.runtime.options import check_number, check_whole

_SBM7_GROUPS = [1, 1, 3, 4, 2, 4, 3, 2, 5]
# Ouyang (2015): each group's size and density, the density between groups, and exceptions to it.
_PUBLISHED: dict[str, tuple[list[int], list[float], float, dict[tuple[int, int], float]]] = {
    "SBM1": ([100, 10, 10], [0.2, 0.5, 0.5], 0.05, {}),
    "SBM2": ([800, 400, 50, 20], [0.1, 0.15, 0.4, 0.6], 0.01, {(0, 1): 0.04, (2, 3): 0.02}),
    "SBM3": (
        [3000, 2000, 1000, 400, 200, 100, 100, 100, 80, 20],
        [0.08, 0.09, 0.1, 0.15, 0.2, 0.25, 0.25, 0.25, 0.3, 0.7],
        0.005,
        {},
    ),
    "SBM4": ([100, 20, 20], [0.15, 0.8, 0.8], 0.01, {(1, 2): 0.02}),
    "SBM5": ([100, 20, 20], [0.2, 0.6, 0.6], 0.05, {(1, 2): 0.12}),
    "SBM6": ([40, 40, 40], [0.2, 0.2, 0.2], 0.01, {}),
    "SBM7": (
        np.repeat([3350, 3000, 2000, 1000, 500, 400, 200, 100, 50], _SBM7_GROUPS).tolist(),
        np.repeat([0.045, 0.05, 0.07, 0.09, 0.12, 0.14, 0.3, 0.4, 0.8], _SBM7_GROUPS).tolist(),
        0.005,
        {},
    ),
}
SBM_NAMES = tuple(_PUBLISHED)


class PlantedOverlap(NamedTuple):
    """A graph, and the set of nodes planted in each of its groups."""

    graph: Graph
    communities: list[set[int]]

    @property
    def memberships(self) -> NDArray[np.float64]:
        """n by k: each node's equal shares in its groups."""
        shares = np.zeros((self.graph.n_nodes, len(self.communities)))
        for group, members in enumerate(self.communities):
            shares[list(members), group] = 1
        return shares / shares.sum(axis=1, keepdims=True)


class _Blocks(NamedTuple):
    """Rectangles of the adjacency matrix, on or above its diagonal, each of one density."""

    top: Integers
    height: Integers
    left: Integers
    width: Integers
    density: NDArray[np.float64]


def erdos_renyi(
    n: int, p: float | None = None, *, degree: float | None = None, seed: int = 0
) -> Graph:
    """Link each pair of ``n`` nodes with probability ``p``, or so as to reach a mean ``degree``.

    Parameters
    ----------
    n
        The number of nodes.
    p, degree
        The probability of each link, or the expected mean degree. Give one of them.
    seed
        The same seed gives the same graph.

    Returns
    -------
    Graph
        Its nodes are 0 to ``n - 1``.

    References
    ----------
    Gilbert (1959). Random graphs. Annals of Mathematical Statistics 30, 1141.

    Examples
    --------
    >>> erdos_renyi(5, 1.0).n_edges
    10
    """
    check_whole("n", n, 0, MAX_NODES)
    if p is None and degree is not None:
        check_number("degree", degree, 0, max(n - 1, 0))
        p = degree / max(n - 1, 1)
    elif p is None or degree is not None:
        raise CoterieError("give either p or degree")
    check_number("p", p, 0, 1)
    return block_model([n] if n else [], p, 0.0, seed=seed).graph


def block_model(
    sizes: ArrayLike, density: ArrayLike, between: float | None = None, *, seed: int = 0
) -> Planted:
    """Link each pair independently, with a probability that depends only on its two groups.

    Parameters
    ----------
    sizes
        The number of nodes in each group.
    density
        The probability inside the groups: one number, or one for each group. Or the whole symmetric
        k by k matrix.
    between
        The probability for all other pairs, unless ``density`` is a matrix.
    seed
        The same seed gives the same graph.

    Returns
    -------
    Planted
        The graph, and each node's group.

    References
    ----------
    Holland, Laskey and Leinhardt (1983). Stochastic blockmodels: first steps. Social Networks 5,
    109.

    Examples
    --------
    >>> block_model([3, 2], 1.0, 0.0).labels.tolist()
    [0, 0, 0, 1, 1]
    """
    random, size = seeded(seed), group_sizes(sizes)
    chances, k, n = _probabilities(density), len(size), int(size.sum())
    start = np.cumsum(size) - size
    if between is None:
        if chances.shape != (k, k) or not np.allclose(chances, chances.T, rtol=1e-9, atol=0):
            raise CoterieError(f"give between, or a symmetric {k} by {k} matrix of densities")
        row, column = np.triu_indices(k)
        blocks = _Blocks(start[row], size[row], start[column], size[column], chances[row, column])
    else:
        check_number("between", between, 0, 1)
        if chances.shape not in {(), (1,), (k,)}:
            raise CoterieError(f"give one density, or one for each of the {k} groups")
        # A group faces all later groups in one block, which keeps the work linear in k.
        blocks = _Blocks(
            top=np.tile(start, 2),
            height=np.tile(size, 2),
            left=np.concatenate([start, start + size]),
            width=np.concatenate([size, n - start - size]),
            density=np.concatenate([np.broadcast_to(chances, k), np.full(k, between)]),
        )
    pairs = blocks.height * np.where(
        blocks.top == blocks.left, (blocks.width - 1) / 2, blocks.width
    )
    check_edges(float(pairs @ blocks.density))
    dense = blocks.density > 0.5
    keys = [
        _throw_darts(_Blocks._make(column[~dense] for column in blocks), n, random),
        _flip_coins(_Blocks._make(column[dense] for column in blocks), n, random),
    ]
    return _planted(np.concatenate(keys), size)


def degree_corrected_block_model(
    sizes: ArrayLike,
    *,
    degree: float = 20.0,
    mixing: float = 0.2,
    exponent: float = 2.5,
    max_degree: float | None = None,
    seed: int = 0,
) -> Planted:
    """Plant groups in a graph whose expected degrees follow a power law of the given ``exponent``.

    Each node starts edges in proportion to its expected degree. A share ``mixing`` of them leave
    its group, and each picks its other end by expected degree. One group gives a Chung–Lu graph.

    Repeated pairs and self-loops are dropped, so hubs in small groups fall short of theirs.

    Parameters
    ----------
    sizes
        The number of nodes in each group.
    degree
        The mean of the expected degrees.
    mixing
        The share of edges that leave their node's group.
    exponent
        That of the power law, at least 1.5.
    max_degree
        The largest expected degree; by default ``sqrt(n * degree)``.
    seed
        The same seed gives the same graph.

    Returns
    -------
    Planted
        The graph, and each node's group.

    References
    ----------
    Karrer and Newman (2011). Stochastic blockmodels and community structure in networks. Physical
    Review E 83, 016107.
    """
    random, size = seeded(seed), group_sizes(sizes)
    n = int(size.sum())
    check_number("degree", degree, 0, max(n - 1, 0))
    check_edges(n * degree / 2)
    expected = power_law(random, n, degree, exponent, max_degree)
    source, target = draw_edges(random, expected / 2, size, expected, size, mixing)
    return _planted(_pair_keys(source, target, n), size)


def overlapping_block_model(
    sizes: ArrayLike,
    *,
    degree: float = 20.0,
    overlap: float = 0.25,
    stray: float = 0.05,
    seed: int = 0,
) -> PlantedOverlap:
    """Plant groups in which a share ``overlap`` of the nodes also join a second, picked by size.

    Such a node divides its edges evenly between its two. A share ``stray`` of the edges join any
    two nodes. Repeated pairs are dropped, so small groups fall short of the mean ``degree``.

    Parameters
    ----------
    sizes
        The number of nodes whose first group each is.
    degree
        The mean degree to aim for.
    overlap
        The share of nodes that are in two groups.
    stray
        The share of edges that take no notice of the groups.
    seed
        The same seed gives the same graph.

    Returns
    -------
    PlantedOverlap
        The graph, and the nodes of each group.

    Examples
    --------
    >>> planted = overlapping_block_model([60, 40], overlap=0.1)
    >>> len(planted.communities[0] & planted.communities[1])
    10
    """
    random, size = seeded(seed), group_sizes(sizes)
    n = int(size.sum())
    check_number("degree", degree, 0, max(n - 1, 0))
    check_number("overlap", overlap, 0, 1)
    check_number("stray", stray, 0, 1)
    check_edges(n * degree / 2)
    if overlap and len(size) < 2:
        raise CoterieError("groups can overlap only if there are at least two")
    home = planted_labels(size)
    second, shared = home.copy(), random.choice(n, round(overlap * n), replace=False)
    outsider = np.cumsum(size)[home[shared]] + random.integers(n - size[home[shared]])
    second[shared] = home[outsider % max(n, 1)]
    # Each node has two seats, in one group or in two, and an edge joins two seats of a group.
    group = np.concatenate([home, second])
    seated = np.tile(np.arange(n), 2)[np.argsort(group, kind="stable")]
    seats = np.bincount(group, minlength=len(size))
    start = np.cumsum(seats) - seats
    # The strays are the edges of one more group, which has all the seats.
    edges = random.poisson(np.append(seats * (1 - stray), 2 * n * stray) * degree / 4)
    first, length = np.repeat(np.append(start, 0), edges), np.repeat(np.append(seats, 2 * n), edges)
    source, target = (seated[first + random.integers(length)] for _ in range(2))
    communities = [set(seated[a : a + b].tolist()) for a, b in zip(start, seats, strict=True)]
    return PlantedOverlap(_planted(_pair_keys(source, target, n), size).graph, communities)


def ring_of_cliques(cliques: int, size: int) -> Planted:
    """Join ``cliques`` cliques of ``size`` nodes in a ring, by one edge from each to the next.

    Parameters
    ----------
    cliques
        How many there are.
    size
        The number of nodes in each.

    Returns
    -------
    Planted
        The graph, and each node's clique.

    References
    ----------
    Fortunato and Barthélemy (2007). Resolution limit in community detection. PNAS 104, 36.

    Examples
    --------
    >>> ring_of_cliques(4, 5).graph.n_edges
    44
    """
    check_whole("cliques", cliques, 2, MAX_NODES)
    check_whole("size", size, 2, MAX_NODES // cliques)
    n = int(cliques) * int(size)
    check_edges(n * (size - 1) / 2 + cliques)
    first = np.arange(0, n, size)
    row, column = np.triu_indices(size, 1)
    inside = (first[:, None] * (n + 1) + row * n + column).ravel()
    bridges = _pair_keys(first + size - 1, (first + size) % n, n)
    return _planted(np.concatenate([inside, bridges]), np.full(cliques, size))


def sbm(name: str, *, seed: int = 0) -> Planted:
    """Draw from one of the seven block models of Ouyang's dissertation.

    Parameters
    ----------
    name
        ``"SBM1"`` to ``"SBM7"``, in either case.
    seed
        The same seed gives the same graph.

    Returns
    -------
    Planted
        The graph, and each node's group.

    References
    ----------
    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut.
    """
    if not isinstance(name, str) or name.upper() not in _PUBLISHED:
        raise CoterieError(f"no block model is named {name!r}: choose from {', '.join(SBM_NAMES)}")
    sizes, inside, between, exceptions = _PUBLISHED[name.upper()]
    density = np.full((len(sizes), len(sizes)), between)
    np.fill_diagonal(density, inside)
    for (first, second), chance in exceptions.items():
        density[first, second] = density[second, first] = chance
    return block_model(sizes, density, seed=seed)


def _throw_darts(blocks: _Blocks, n: int, random: np.random.Generator) -> Integers:
    """Sample sparse blocks: darts at a rate of -log(1 - p) hit a pair with probability p."""
    rate = -np.log1p(-blocks.density)
    rate[blocks.top == blocks.left] /= 2  # Here a pair has two cells.
    darts = random.poisson(rate * blocks.height * blocks.width)

    def throw(start: Integers, length: Integers) -> Integers:
        return np.repeat(start, darts) + random.integers(np.repeat(length, darts))

    return _pair_keys(throw(blocks.top, blocks.height), throw(blocks.left, blocks.width), n)


def _flip_coins(blocks: _Blocks, n: int, random: np.random.Generator) -> Integers:
    """Sample dense blocks pair by pair, as most of their pairs are edges anyway."""
    block = np.repeat(np.arange(len(blocks.top)), blocks.height)
    row = _ranges(blocks.top, blocks.height)
    first = np.maximum(blocks.left[block], row + 1)
    length = (blocks.left + blocks.width)[block] - first
    keys = _ranges(row * n + first, length)
    return keys[random.random(len(keys)) < np.repeat(blocks.density[block], length)]


def _ranges(start: Integers, length: Integers) -> Integers:
    return np.repeat(start - np.cumsum(length) + length, length) + np.arange(length.sum())


def _pair_keys(source: Integers, target: Integers, n: int) -> Integers:
    """One integer for each unordered pair that is not a self-loop."""
    return (np.minimum(source, target) * n + np.maximum(source, target))[source != target]


def _planted(keys: Integers, size: Integers) -> Planted:
    n = int(size.sum())
    return Planted(Graph.from_edges(*distinct_pairs(keys, n), nodes=n), planted_labels(size))


def _probabilities(density: ArrayLike) -> NDArray[np.float64]:
    try:
        chances = np.asarray(density, dtype=float)
    except (TypeError, ValueError):
        raise CoterieError("density must be a number, a list or a matrix of numbers") from None
    wrong = chances[~((chances >= 0) & (chances <= 1))]
    if wrong.size:
        raise CoterieError(f"a density must lie between 0 and 1, not {wrong[0]}")
    return chances
