"""What every topic shares: the reference data, the methods in both forms, and tables."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import coterie as ct

Method = Callable[[ct.Graph], ct.Partition]

SIDES = ["published", "as published here", "default"]


def local_clique_forms() -> tuple[Method, Method]:
    """Algorithm 4.1 as published, and with its defaults."""
    return partial(ct.local_clique, null="uniform", refine=False), ct.local_clique


def p_clique_forms(p: float) -> tuple[Method, Method]:
    """Algorithm 3.2 as published, and the default search."""
    return partial(ct.p_clique, p=p, search="spectral", refine=False), partial(ct.p_clique, p=p)


class MissingDataError(Exception):
    """A table needs reference data, which is not part of the project."""


class Study(NamedTuple):
    """Where the reference data is, and how many graphs to draw if not each table's own number."""

    shared: Path
    draws: int | None = None

    def file(self, name: str) -> Path:
        path = self.shared / "data" / name
        if not path.is_file():
            raise MissingDataError(f"no data/{name}; set COTERIE_SHARED to the reference folder")
        return path

    def seeds(self, usual: int) -> range:
        return range(self.draws or usual)


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[object]]

    def markdown(self) -> str:
        rows = [self.headings, ["---"] * len(self.headings), *self.rows]
        lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
        return "\n".join([f"### {self.title}", "", *lines, ""])


def mean_and_error(values: Sequence[float] | np.ndarray, digits: int = 4) -> str:
    """The mean, with its standard error."""
    error = np.std(values, ddof=1) / np.sqrt(len(values))
    return f"{np.mean(values):.{digits}f} ± {error:.{digits}f}"
