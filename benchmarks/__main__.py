"""Run Coterie beside igraph and NetworKit, and print quality, median time and peak memory."""

import argparse
import os
import pkgutil
import platform
from fnmatch import fnmatch
from importlib import import_module
from importlib.metadata import version

from benchmarks import suites
from benchmarks.graphs import MissingDataError
from benchmarks.measure import measure
from benchmarks.methods import METHODS
from benchmarks.table import Table


def main() -> None:
    modules = {
        found.name: import_module(f"{suites.__name__}.{found.name}")
        for found in pkgutil.iter_modules(suites.__path__)
    }
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="suites:\n" + "\n".join(f"  {n:10}{m.__doc__}" for n, m in modules.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suite", choices=modules)
    add("--graphs", nargs="+", metavar="PATTERN", help="names or patterns; '*' adds the large ones")
    add("--methods", nargs="+", choices=METHODS)
    add("--seeds", type=_positive, help="graphs drawn from each random model")
    add("--repeats", type=_positive, help="timed runs on each graph")
    add("--threads", type=_positive, default=2, help="for Coterie and NetworKit (default: 2)")
    add("--memory", action=argparse.BooleanOptionalAction, help="measure peak memory")
    add("--list", action="store_true", help="name the suite's graphs and stop")
    options = parser.parse_args()

    suite = modules[options.suite].SUITE
    graphs = suite.graphs | suite.large_graphs
    if options.list:
        print("\n".join(name + " (large)" * (name in suite.large_graphs) for name in graphs))
        return
    for pattern in options.graphs or []:
        if not any(fnmatch(name, pattern) for name in graphs):
            parser.error(f"no graph matches {pattern!r}: choose from {', '.join(graphs)}")
    patterns = options.graphs or suite.graphs
    seeds, repeats = options.seeds or suite.seeds, options.repeats or suite.repeats

    print(", ".join(f"{name} {version(name)}" for name in ("coterie", "igraph", "networkit")))
    print(f"{platform.platform()}, {os.cpu_count()} cores, {options.threads} threads")
    print(f"scores: mean over {seeds} seed(s); time: median, {repeats} run(s) a seed\n")
    table = Table(list(suite.scores))
    for name, draw in graphs.items():
        if not any(fnmatch(name, pattern) for pattern in patterns):
            continue
        try:
            rows = measure(
                map(draw, range(seeds)),
                options.methods or suite.methods,
                suite.scores,
                repeats=repeats,
                threads=options.threads,
                memory=suite.memory if options.memory is None else options.memory,
            )
        except MissingDataError as reason:
            print(f"{name}: skipped, {reason}")
        else:
            table.add(name, rows)
    table.summarise()


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


if __name__ == "__main__":
    main()
