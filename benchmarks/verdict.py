"""Whether verdict and confidence are right: python -m benchmarks.verdict MEASURE [COUNT]."""

import random
import sys
from collections.abc import Callable

import igraph
import numpy as np

import coterie as ct
from benchmarks.graphs import Case, corpus, edges_of, largest_component, lfr, real, shuffled
from coterie import generators
from coterie.graph.crosstab import heirs
from coterie.inference.sampler import Sampler
from coterie.models.network import Network
from coterie.runtime.context import running


def _blocks(sizes: list[int], inside: float, between: float, seed: int) -> Case:
    n = sum(sizes)
    planted = generators.block_model(sizes, inside / n, between / n, seed=seed)
    return largest_component(*shuffled(*planted, seed))


FAINT: dict[str, Callable[[int], Case]] = {
    "LFR 0.65": lambda seed: lfr(seed, n=5000, mixing=0.65, sizes=(20, 500)),
    "LFR 0.7": lambda seed: lfr(seed, n=5000, mixing=0.7, sizes=(20, 500)),
    "LFR 0.75": lambda seed: lfr(seed, n=5000, mixing=0.75, sizes=(20, 500)),
    "LFR 0.8": lambda seed: lfr(seed, n=5000, mixing=0.8),
    "LFR degree 5": lambda seed: lfr(seed, n=5000, mixing=0.4, degrees=(5, 50), sizes=(20, 200)),
    "2 groups": lambda seed: _blocks([2500] * 2, 8, 2, seed),
    "4 groups": lambda seed: _blocks([1250] * 4, 22, 6, seed),
}


def rewired(graph: ct.Graph, seed: int) -> ct.Graph:
    """A simple graph with the same degrees, after twenty swaps an edge."""
    ends = np.column_stack(edges_of(graph)[:2])
    built = igraph.Graph(graph.n_nodes, ends[ends[:, 0] != ends[:, 1]])
    random.seed(seed)
    built.rewire(20 * built.ecount())
    return ct.Graph.from_edges(*np.array(built.get_edgelist()).T, nodes=graph.n_nodes)


def power_law(seed: int) -> ct.Graph:
    """2,000 nodes, with an exponent from 1.9 to 2.5 and no cap."""
    draws, exponent = np.random.default_rng(seed), 1.9 + 0.1 * (seed % 7)
    degrees = np.minimum((1 + seed % 2) * (1 + draws.pareto(exponent - 1, 2000)), 1999).astype(int)
    stubs = draws.permutation(np.arange(2000).repeat(degrees))
    return rewired(
        ct.Graph.from_edges(*stubs[: stubs.size // 2 * 2].reshape(2, -1), nodes=2000), seed
    )


def message_log(seed: int) -> ct.Graph:
    """Counts of 100 or 10 messages a person, both ends drawn by lognormal activity."""
    draws, n = np.random.default_rng(seed), (1000, 200)[seed % 2]
    activity = draws.lognormal(0, (1, 1.5, 0.5)[seed % 3], n)
    ends = draws.choice(n, (2, n * (10 if seed % 5 == 4 else 100)), p=activity / activity.sum())
    return ct.Graph.from_edges(*ends, np.ones(ends.shape[1]), nodes=n)


def shuffled_signs(seed: int) -> ct.Graph:
    """A random graph, up to a complete one, with random signs."""
    n, density = (20, 60, 200)[seed % 3], (1, 0.6, 0.3, 0.1)[seed % 4]
    source, target, _ = edges_of(generators.erdos_renyi(n, density, seed=seed))
    signs = np.where(np.random.default_rng([seed, 1]).random(source.size) < 0.6, 1, -1)
    return ct.Graph.from_edges(source, target, signs, nodes=n)


def noise(count: int = 100) -> None:
    """How many structureless graphs get any evidence, and how many strong."""
    for draw in (power_law, message_log, shuffled_signs):
        _tally(draw.__name__, [ct.detect(draw(seed)).p_value for seed in range(count)])


def rewired_corpus(count: int = 1) -> None:
    """The same for copies of the corpus's graphs of up to 150,000 edges."""
    graphs = [graph for _, graph in corpus() if graph.n_edges <= 150_000]
    _tally(
        "rewired", [ct.detect(rewired(g, seed)).p_value for g in graphs for seed in range(count)]
    )


def _tally(name: str, p_values: list[float]) -> None:
    found = np.array(p_values)
    print(f"{name}: {(found < 1).sum()} any and {(found < 0.01).sum()} strong of {found.size}")


def calm(count: int = 10) -> None:
    """Graphs with no evidence, though their modularity is 6 deviations over rewired ones."""
    for name, graph in corpus():
        if graph.n_edges <= 150_000 and not ct.detect(graph).has_structure:
            chance = [ct.maximize_modularity(rewired(graph, s)).modularity for s in range(count)]
            lead = ct.maximize_modularity(graph).modularity - np.mean(chance)
            if lead > 6 * np.std(chance, ddof=1) > 0:
                print(name, f"{lead / np.std(chance, ddof=1):.1f} deviations")


def faint(count: int = 3) -> None:
    """AMI, beside that of 150 sweeps of the same sampler begun at the truth."""
    for name, draw in FAINT.items():
        rows = []
        for graph, truth in map(draw, range(count)):
            result = ct.detect(graph)
            with running("sampling", 0, None, False) as context:
                network = Network(graph, "auto", context.pool, np.ones(truth.size, np.bool_))
                sampler = Sampler(network.selection().models[0], truth + 1, context)
                sampler.record(50)
                sampler.record(100)
            scores = [ct.metrics.ami(labels, truth) for labels in (result, sampler.likeliest())]
            rows.append([*scores, result.p_value < 0.01])
        print(
            "{}: AMI {:.2f}, from the truth {:.2f}, strong {:.0%}".format(name, *np.mean(rows, 0))
        )


def calibration(count: int = 2) -> None:
    """Expected calibration error in ten bins. A node is right if its group is mostly its class."""
    cases = FAINT | {
        "LFR 0.6": lambda seed: lfr(seed, n=5000, mixing=0.6, sizes=(20, 500)),
        "10 groups": lambda seed: _blocks([300] * 10, 50, 4, seed),
        "3 groups": lambda seed: _blocks([600, 400, 300], 24, 4, seed),
    }
    for name, draw in cases.items():
        errors = []
        for graph, truth in map(draw, range(count)):
            if (result := ct.detect(graph)).has_structure:
                right = heirs(result.codes, truth, result.n_communities)[result.codes] == truth
                bins = np.minimum(10 * result.confidence, 9).astype(int)
                errors.append(
                    np.abs(np.bincount(bins, right - result.confidence)).sum() / right.size
                )
        print(name, np.round(errors, 3))


def seeds() -> None:
    """The mean NMI between two seeds, on the corpus's graphs of over 10,000 edges."""
    graphs = (graph for _, graph in corpus() if graph.n_edges > 10_000)
    print(np.mean([ct.metrics.nmi(ct.detect(graph), ct.detect(graph, seed=1)) for graph in graphs]))


def levels() -> None:
    """The best AMI of any level with each planted one."""
    for branches, leaf, links in ([8, 8], 64, [8, 10, 0.5]), ([4, 4, 4], 40, [10, 5, 2, 1]):
        n = leaf * int(np.prod(branches))
        planted = [
            np.arange(n // leaf) // int(np.prod(branches[d:])) for d in range(len(branches), -1, -1)
        ]
        rates, within = np.zeros((n // leaf,) * 2), 0
        for groups, degree in zip(planted, links, strict=True):
            size = leaf * np.count_nonzero(groups == 0)
            rates[(groups[:, None] == groups) & (rates == 0)] = degree / (size - within)
            within = size
        graph, leaves = generators.block_model([leaf] * (n // leaf), rates)
        found = ct.detect(graph).levels
        best = [max(ct.metrics.ami(it, groups[leaves]) for it in found) for groups in planted[:-1]]
        print(branches, [it.n_communities for it in found], np.round(best, 3))
    print(
        "LFR", [len(ct.detect(lfr(seed, mixing=0.3 + seed / 10).graph).levels) for seed in range(4)]
    )
    for name in ("coauthor-cs", "coauthor-physics"):
        graph, fields = real(name, labelled=True)
        print(
            name,
            [
                (it.n_communities, round(ct.metrics.ami(it, fields), 3))
                for it in ct.detect(graph).levels
            ],
        )


if __name__ == "__main__":
    measures = noise, rewired_corpus, calm, faint, calibration, seeds, levels
    {it.__name__: it for it in measures}[sys.argv[1]](*map(int, sys.argv[2:]))
