"""One module for each suite. It defines `SUITE`, and its docstring is its line in `--help`."""

from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.graphs import Case
from benchmarks.methods import USUAL_METHODS
from benchmarks.scores import Score


@dataclass(frozen=True)
class Suite:
    graphs: dict[str, Callable[[int], Case]]  # each takes a seed
    scores: dict[str, Score]
    large_graphs: dict[str, Callable[[int], Case]] = field(default_factory=dict)  # on request
    methods: tuple[str, ...] = USUAL_METHODS
    seeds: int = 1
    repeats: int = 1
    memory: bool = True
