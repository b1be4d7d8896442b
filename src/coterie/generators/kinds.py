"""Two-mode, directed, signed and multilayer graphs with heavy-tailed degrees.

Each is `degree_corrected_block_model` for its kind, and with one group each is pure noise.
"""

import numpy as np
from numpy.typing import ArrayLike

from coterie.errors import CoterieError
from coterie.generators.draws import (
    MAX_NODES,
    Planted,
    check_edges,
    distinct_pairs,
    draw_edges,
    group_sizes,
    planted_labels,
    power_law,
    seeded,
)
from coterie.generators.plain import degree_corrected_block_model
from coterie.graph.graph import Graph
from coterie.io.edges import MAX_LAYERS, Edges
from coterie.runtime.options import check_number, check_whole


def two_mode_block_model(
    sizes: ArrayLike,
    second_sizes: ArrayLike | None = None,
    *,
    degree: float = 20.0,
    mixing: float = 0.2,
    exponent: float = 2.5,
    max_degree: float | None = None,
    seed: int = 0,
) -> Planted:
    """Plant groups of users and items. The ids of each side run from 0.

    Parameters
    ----------
    sizes, second_sizes
        The users and the items of each group; by default as many items as users. One group gives
        pure noise.
    degree
        The mean expected degree of a user.
    mixing, exponent, max_degree, seed
        As in `degree_corrected_block_model`. The exponent and the cap hold on both sides.

    Returns
    -------
    Planted
        The graph, with the sides ``user`` and ``item``, and the group of each node.

    Examples
    --------
    >>> two_mode_block_model([30, 30], [20, 20], degree=5).graph.side_names
    ('user', 'item')
    """
    random, size = seeded(seed), group_sizes(sizes)
    second = size if second_sizes is None else group_sizes(second_sizes)
    if len(second) != len(size):
        raise CoterieError(f"give the second side a size for each of the {len(size)} groups")
    n_users, n_items = int(size.sum()), int(second.sum())
    check_whole("the number of nodes", n_users + n_items, 0, MAX_NODES)
    check_number("degree", degree, 0, n_items)
    check_edges(n_users * degree)
    activity = power_law(random, n_users, degree, exponent, max_degree)
    popularity = power_law(
        random, n_items, degree * (n_users / max(n_items, 1)), exponent, max_degree
    )
    users, items = draw_edges(random, activity, size, popularity, second, mixing)
    graph = Graph.from_edges(
        *_distinct(users, n_users + items, n_users + n_items),
        nodes=np.append(np.arange(n_users), np.arange(n_items)),
        sides=np.arange(n_users + n_items) >= n_users,
        side_names=("user", "item"),
    )
    return Planted(graph, np.append(planted_labels(size), planted_labels(second)))


def directed_block_model(
    sizes: ArrayLike,
    *,
    degree: float = 10.0,
    mixing: float = 0.2,
    exponent: float = 2.5,
    max_degree: float | None = None,
    seed: int = 0,
) -> Planted:
    """Plant groups among arcs. A node's expected in- and out-degree are drawn apart.

    Parameters
    ----------
    sizes
        The nodes of each group. One group gives pure noise.
    degree
        The mean expected out-degree, which is also the mean in-degree.
    mixing, exponent, max_degree, seed
        As in `degree_corrected_block_model`.

    Returns
    -------
    Planted
        The graph, and the group of each node.

    Examples
    --------
    >>> directed_block_model([30, 30]).graph.is_directed
    True
    """
    random, size = seeded(seed), group_sizes(sizes)
    n = int(size.sum())
    check_number("degree", degree, 0, max(n - 1, 0))
    check_edges(n * degree)
    sent, received = (power_law(random, n, degree, exponent, max_degree) for _ in range(2))
    arcs = _distinct(*draw_edges(random, sent, size, received, size, mixing), n)
    return Planted(Graph.from_edges(*arcs, nodes=n, directed=True), planted_labels(size))


def signed_block_model(
    sizes: ArrayLike,
    *,
    degree: float = 20.0,
    flipped: float = 0.1,
    mixing: float | None = None,
    exponent: float = 2.5,
    max_degree: float | None = None,
    seed: int = 0,
) -> Planted:
    """Plant factions, with ties of weight 1 inside them and of weight -1 between them.

    Parameters
    ----------
    sizes
        The nodes of each faction. One faction gives pure noise, with random signs.
    flipped
        The share of the ties that get the wrong sign.
    mixing
        The share of the ties between factions. By default ties ignore the factions, which then
        show only in the signs.
    degree, exponent, max_degree, seed
        As in `degree_corrected_block_model`.

    Returns
    -------
    Planted
        The graph, and the faction of each node.

    Examples
    --------
    >>> signed_block_model([30, 30]).graph.is_signed
    True
    """
    random, size = seeded(seed), group_sizes(sizes)
    check_number("flipped", flipped, 0, 1)
    labels = planted_labels(size)
    source, target = _layer(random, size, degree, mixing, exponent, max_degree)
    friendly = (labels[source] == labels[target]) != (random.random(source.size) < flipped)
    graph = Graph.from_edges(source, target, np.where(friendly, 1.0, -1.0), nodes=labels.size)
    return Planted(graph, labels)


def multilayer_block_model(
    sizes: ArrayLike,
    *,
    layers: int = 2,
    noise_layers: int = 0,
    degree: float = 10.0,
    noise_degree: float | None = None,
    mixing: float = 0.2,
    exponent: float = 2.5,
    max_degree: float | None = None,
    seed: int = 0,
) -> Planted:
    """Plant the same groups in several layers. Each layer draws expected degrees of its own.

    Parameters
    ----------
    sizes
        The nodes of each group. One group gives pure noise.
    layers, noise_layers
        How many layers show the groups, and how many more ignore them. They are named
        ``planted-1``, ... and ``noise-1``, ...
    degree, noise_degree
        The mean expected degree in each layer of the two sorts; by default the same.
    mixing, exponent, max_degree, seed
        As in `degree_corrected_block_model`.

    Returns
    -------
    Planted
        The graph, and the group of each node.

    Examples
    --------
    >>> multilayer_block_model([30, 30], layers=1, noise_layers=2).graph.layers
    ('planted-1', 'noise-1', 'noise-2')
    """
    random, size = seeded(seed), group_sizes(sizes)
    layers = check_whole("layers", layers, 1, MAX_LAYERS)
    noise_layers = check_whole("noise_layers", noise_layers, 0, MAX_LAYERS - layers)
    degree = check_number("degree", degree)
    noise_degree = degree if noise_degree is None else check_number("noise_degree", noise_degree)
    n = int(size.sum())
    check_edges(n * (layers * degree + noise_layers * noise_degree) / 2)
    plans: dict[str, tuple[float, float | None]] = {
        **{f"planted-{number + 1}": (degree, mixing) for number in range(layers)},
        **{f"noise-{number + 1}": (noise_degree, None) for number in range(noise_layers)},
    }
    drawn = [_layer(random, size, *plan, exponent, max_degree) for plan in plans.values()]
    source, target = map(np.concatenate, zip(*drawn, strict=True))
    layer = np.repeat(np.arange(len(plans)), [ends[0].size for ends in drawn])
    edges = Edges(np.arange(n), source, target, layers=tuple(plans), layer=layer)
    return Planted(Graph(edges), planted_labels(size))


def _layer(
    random: np.random.Generator,
    size: np.ndarray,
    degree: float,
    mixing: float | None,
    exponent: float,
    max_degree: float | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The two ends of undirected edges, which ignore the groups if ``mixing`` is None."""
    edges = degree_corrected_block_model(
        [size.sum()] if mixing is None and size.size else size,
        degree=degree,
        mixing=0 if mixing is None else mixing,
        exponent=exponent,
        max_degree=max_degree,
        seed=int(random.integers(2**63)),
    ).graph.to_edges()
    return edges.source, edges.target


def _distinct(source: np.ndarray, target: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Drop self-loops and repeated arcs."""
    return distinct_pairs((source * n + target)[source != target], n)
