"""`detect` on each kind of graph: python -m benchmarks.kinds accuracy, noise or speed."""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import product

import igraph
import numpy as np
import pandas as pd

import coterie as ct
from benchmarks.graphs import SHARED
from coterie import generators

_SETS = {
    "two-mode": "cstr classic3 20ng-basehock 20ng-pcmac acm-paper-author senate108-bills",
    "directed": "polblogs email-eu-core cora-ml wikispeedia ukfaculty macaque usairports",
    "multilayer": "aucs lazega sampson-multiplex",
    "signed": "sampson-t4",
}


def _real(kind: str, name: str, **options: object) -> tuple[ct.Graph, dict]:
    """The largest component, and the classes of those of its nodes that have one."""
    stem = SHARED / "data" / "kinds" / kind / name
    graph = ct.read(f"{stem}.edges.csv.gz", **options).largest_component()
    classes = pd.read_csv(f"{stem}.labels.csv.gz").dropna()
    nodes = classes["node"].tolist()
    if graph.is_two_mode and isinstance(graph.nodes[0], tuple):
        nodes = list(zip(classes["side"], nodes, strict=True))
    return graph, dict(zip(nodes, classes["label"], strict=True))


def _ami(found: dict, classes: dict) -> float:
    known = [node for node in found if node in classes]
    return ct.metrics.ami([found[node] for node in known], [classes[node] for node in known])


def _directed_leiden(graph: ct.Graph, weighted: bool) -> dict:
    import leidenalg

    edges = graph.to_edges()
    built = igraph.Graph(graph.n_nodes, np.column_stack([edges.source, edges.target]), True)
    weights = None if edges.weights is None or not weighted else edges.weights.tolist()
    found = leidenalg.find_partition(
        built, leidenalg.ModularityVertexPartition, None, weights, seed=0
    )
    return dict(zip(graph.nodes.tolist(), found.membership, strict=True))


def accuracy() -> None:
    """AMI with the known classes. Directed graphs are also scored without directions."""
    for kind, names in _SETS.items():
        rows = {}
        for name in names.split():
            options = {"two-mode": {"two_mode": True}, "multilayer": {"layer": "layer"}}.get(
                kind, {}
            )
            directed = kind == "directed" or name.startswith(("lazega", "sampson"))
            graph, classes = _real(kind, name, directed=directed, **options)
            result = ct.detect(graph)
            row = {"k": result.n_communities, "evidence": result.evidence}
            rows[name] = row | {"AMI": _ami(result.to_dict(), classes)}
            if directed:
                plain = ct.detect(_real(kind, name, **options)[0])
                rows[name]["undirected"] = _ami(plain.to_dict(), classes)
            if kind == "directed":
                rows[name]["leidenalg"] = _ami(_directed_leiden(graph, False), classes)
                rows[name]["with weights"] = _ami(_directed_leiden(graph, True), classes)
        table = pd.DataFrame(rows).T
        table.loc["mean"] = table.mean()
        print(kind, table.round(3), sep="\n")
    planted = {
        "four factions": partial(generators.signed_block_model, degree=24, flipped=0.12),
        "one layer among noise": partial(
            generators.multilayer_block_model, layers=1, noise_layers=4, noise_degree=20
        ),
    }
    for (name, draw), exponent in product(planted.items(), (50, 2.5)):
        cases = (draw([250] * 4, exponent=exponent, seed=seed) for seed in range(5))
        print(name, exponent, np.mean([ct.metrics.ami(ct.detect(g), truth) for g, truth in cases]))


def noise(count: int = 100) -> None:
    """How many random graphs of each kind, with heavy tails, get strong evidence."""
    draws = {
        "two-mode": generators.two_mode_block_model,
        "directed": generators.directed_block_model,
        "signed": lambda sizes, **options: generators.signed_block_model(
            sizes, flipped=0.4, **options
        ),
        "multilayer": generators.multilayer_block_model,
    }
    for kind, draw in draws.items():
        cases = (
            draw([(40, 150, 600)[seed % 3]], degree=(4, 16)[seed % 2], exponent=2.1, seed=seed)
            for seed in range(count)
        )
        print(kind, sum(ct.detect(graph).p_value < 0.01 for graph, _ in cases), "of", count)


def _seconds(job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _leidenalg(graph: ct.Graph) -> Callable[[], object]:
    """A run of leidenalg on the kind's usual modularity, with its graphs already built."""
    import leidenalg

    edges = graph.to_edges()
    ends = np.column_stack([edges.source, edges.target])
    masks, signs = [np.ones(len(ends), np.bool_)], None
    if graph.is_signed:
        masks, signs = [edges.weights > 0, edges.weights < 0], [1, -1]
    elif graph.layers:
        masks = [edges.layer == place for place in range(len(graph.layers))]
    built = [igraph.Graph(graph.n_nodes, ends[mask], graph.is_directed) for mask in masks]

    def run() -> object:
        if graph.is_two_mode:
            sides = graph.sides.astype(int).tolist()
            parts = leidenalg.CPMVertexPartition.Bipartite(
                built[0],
                resolution_parameter_01=1 / len(ends),
                degree_as_node_size=True,
                types=sides,
            )
            return leidenalg.Optimiser().optimise_partition_multiplex(parts, [1, -1, -1])
        parts = [leidenalg.ModularityVertexPartition(layer) for layer in built]
        return leidenalg.Optimiser().optimise_partition_multiplex(parts, signs)

    return run


def speed() -> None:
    """About a million edges in 100 groups, in turns, and then one run of leidenalg."""
    sizes = [1000] * 100
    graphs = {
        "plain": generators.degree_corrected_block_model(sizes, degree=20, mixing=0.2),
        "two-mode": generators.two_mode_block_model([500] * 100, degree=20),
        "directed": generators.directed_block_model(sizes, degree=10),
        "signed": generators.signed_block_model(sizes, degree=20, mixing=0.4),
        "multilayer": generators.multilayer_block_model(sizes, layers=2, degree=10),
    }
    scores = {
        kind: ct.metrics.nmi(ct.detect(graph), truth) for kind, (graph, truth) in graphs.items()
    }
    turns = [
        {kind: _seconds(partial(ct.detect, graph)) for kind, (graph, _) in graphs.items()}
        for _ in range(15)
    ]
    ours = pd.DataFrame(turns).median()
    peers = {kind: _seconds(_leidenalg(graph)) for kind, (graph, _) in graphs.items()}
    table = {"NMI": scores, "seconds": ours, "over plain": ours / ours["plain"]}
    print(pd.DataFrame(table | {"leidenalg over ours": pd.Series(peers) / ours}).round(3))


if __name__ == "__main__":
    {"accuracy": accuracy, "noise": noise, "speed": speed}[sys.argv[1]]()
