"""Updates and a given k: `python -m benchmarks.updating once`, `drift` or `k`."""

import argparse
import time

import numpy as np

import coterie as ct
from benchmarks.graphs import edges_of, real
from benchmarks.methods import METHODS
from benchmarks.suites.accuracy import SUITE

CHANGED_SHARE = 0.001


def changed(graph: ct.Graph, seed: int) -> ct.Graph:
    """Remove half of the share of edges, and add as many between random nodes."""
    random = np.random.default_rng(seed)
    source, target, _ = edges_of(graph)
    moved = random.choice(source.size, round(source.size * CHANGED_SHARE / 2), replace=False)
    source[moved], target[moved] = random.integers(graph.n_nodes, size=(2, moved.size))
    return ct.Graph.from_edges(source, target, nodes=graph.nodes)


def once(name: str, repeats: int = 5) -> None:
    """The ids that one update keeps, and its time beside that of a fresh search."""
    graph = real(name).graph
    before = ct.detect(graph)
    ct.update(before, graph)  # to compile
    rows = []
    for seed in range(repeats):
        later, start = changed(graph, seed), time.perf_counter()
        after, middle = ct.update(before, later), time.perf_counter()
        ct.detect(later)
        end = time.perf_counter()
        rows.append((np.mean(after.labels == before.labels), middle - start, end - middle))
    kept, updating, detecting = np.median(rows, axis=0)
    print(
        f"{name}: {kept:.2%} keep their id; update {updating:.3f} s, detect {detecting:.3f} s "
        f"({detecting / updating:.1f}x)"
    )


def drift(name: str, repeats: int = 100) -> None:
    """The evidence after many updates in a row, beside that of a fresh search."""
    result = ct.detect(real(name).graph)
    for seed in range(repeats):
        result = ct.update(result, changed(result.graph, seed))
    share = result.evidence / ct.detect(result.graph).evidence
    print(f"{name}: after {repeats} updates, {share:.2%} of a fresh search's evidence")


def swap(steps: int = 300) -> None:
    """From a random graph to one with ten groups: the worst share of a fresh search on the way."""
    planted, truth = ct.generators.block_model([300] * 10, 0.03, 0.001)
    random, worst = np.random.default_rng(0), 1.0
    old, new = (
        random.permutation(np.column_stack(edges_of(graph)[:2]))
        for graph in (ct.generators.erdos_renyi(3000, degree=12), planted)
    )
    result = ct.detect(ct.Graph.from_edges(*old.T, nodes=3000))
    for step in range(1, steps + 1):
        edges = np.concatenate([old[len(old) * step // steps :], new[: len(new) * step // steps]])
        result = ct.update(result, ct.Graph.from_edges(*np.unique(edges, axis=0).T, nodes=3000))
        if step % 20 == 0 and (fresh := ct.detect(result.graph)).p_value < 0.01:
            scores = [ct.metrics.ami(it, truth) for it in (result, fresh)]
            worst = min(worst, share := result.evidence / fresh.evidence)
            print(f"step {step}: evidence {share:.1%}, AMI {scores[0]:.3f} of {scores[1]:.3f}")
    print(f"worst {worst:.1%}")


def given_k(names: list[str]) -> None:
    """AMI with k set to the number of known classes, beside that of default Leiden."""
    leiden, rows = METHODS["leiden"], []
    for name in names:
        graph, truth = real(name, labelled=True)
        ours = ct.detect(graph, k=np.unique(truth).size).labels
        theirs = leiden.labels(leiden.run(leiden.build(graph), 1))
        rows.append([ct.metrics.ami(truth, labels) for labels in (ours, theirs)])
        print("{:18} detect {:.3f}  leiden {:.3f}".format(name, *rows[-1]), flush=True)
    print("{:18} detect {:.3f}  leiden {:.3f}".format("mean", *np.mean(rows, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["once", "drift", "swap", "k"])
    parser.add_argument("--graphs", nargs="+")
    options = parser.parse_args()
    if options.measure == "swap":
        swap()
        return
    if options.measure == "k":
        given_k(options.graphs or list(SUITE.graphs))
        return
    for name in options.graphs or ["com-dblp"]:
        (once if options.measure == "once" else drift)(name)


if __name__ == "__main__":
    main()
