"""The result of `scan`: one partition for each value of a parameter."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from coterie.metrics.agreement import ari, nmi
from coterie.results.notebook import scan_html
from coterie.results.partition import Partition
from coterie.results.summary import aligned, count_communities, grade, wrapped

if TYPE_CHECKING:
    import pandas as pd

# Two partitions count as the same from here up.
STABLE_AGREEMENT = 0.9


class StableRange(NamedTuple):
    """Consecutive values, from ``low`` to ``high``, that give much the same communities.

    ``value`` is the one with the most ``evidence``, and ``partition`` its result.
    """

    low: float
    high: float
    value: float
    evidence: float
    partition: Partition


@dataclass(frozen=True, eq=False, repr=False)
class Scan:
    """What a method finds as its parameter rises. It is immutable.

    Attributes
    ----------
    over
        The parameter: ``"p"`` or ``"resolution"``.
    values, partitions, evidence
        Each value, rising, with its `Partition` and the evidence for that in nats.
    """

    over: str
    values: tuple[float, ...]
    partitions: tuple[Partition, ...]
    evidence: tuple[float, ...]

    @property
    def best(self) -> Partition:
        """The partition with the most evidence, however little that is."""
        return self.partitions[self._peak(range(len(self.values)))]

    @property
    def ranges(self) -> tuple[StableRange, ...]:
        """The runs of two or more values whose partitions all agree with the run's first."""
        return tuple(map(self._stable_range, self._runs))

    def columns(self) -> dict[str, np.ndarray]:
        """The columns of `to_frame`, as arrays.

        Returns
        -------
        dict
            From each column's name to its values.
        """
        stable_range = np.full(len(self.values), -1)
        for number, run in enumerate(self._runs):
            stable_range[run] = number
        return {
            self.over: np.array(self.values),
            "communities": np.array([found.n_communities for found in self.partitions]),
            "single_nodes": np.array([np.sum(found.sizes == 1) for found in self.partitions]),
            "largest": np.array([found.sizes.max(initial=0) for found in self.partitions]),
            "modularity": np.array([found.modularity for found in self.partitions]),
            "evidence": np.array(self.evidence),
            "stable_range": stable_range,
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row for each value. ``stable_range`` is a position in `ranges`, or -1.

        Returns
        -------
        pandas.DataFrame
            The values rise from row to row.
        """
        import pandas as pd

        return pd.DataFrame(self.columns())

    def describe(self) -> dict[str, Any]:
        """The best value, the stable ranges and the rows of `to_frame`, as plain values.

        Returns
        -------
        dict
            Numbers, text, lists and dicts, under their names.
        """
        return {
            "over": self.over,
            "seed": self.best.seed,
            "version": self.best.version,
            "notes": list(self.best.notes),
            "best": self.best.options[self.over],
            "ranges": [
                {
                    "low": stable.low,
                    "high": stable.high,
                    "value": stable.value,
                    "communities": stable.partition.n_communities,
                    "evidence": stable.evidence,
                }
                for stable in self.ranges
            ],
            "table": {name: column.tolist() for name, column in self.columns().items()},
        }

    def summary(self) -> str:
        """The verdict and the stable ranges, in plain words.

        Returns
        -------
        str
            Lines to print.
        """
        lines = [wrapped(self._verdict()), ""]
        rows = [["stable from", "to", f"best {self.over}", "communities", "evidence"]]
        for stable in self.ranges:
            values = (f"{value:g}" for value in (stable.low, stable.high, stable.value))
            rows.append([*values, f"{stable.partition.n_communities:,}", f"{stable.evidence:,.1f}"])
        if len(rows) == 1:
            lines.append("No stable range: the communities change at every step.")
        else:
            lines += aligned(rows)
        if self.best.notes:
            lines += ["", *map(wrapped, self.best.notes)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return scan_html(self.describe(), self._verdict())

    def _verdict(self) -> str:
        most, span = max(self.evidence), f"from {self.values[0]:g} to {self.values[-1]:g}"
        if most <= 0:
            return f"No {self.over} tried, {span}, gives communities with any evidence."
        return (
            f"Of the values {span}, {self.over} = {self.best.options[self.over]:g} has the most "
            f"evidence: {count_communities(self.best.n_communities)}, {most:,.1f} nats."
        ) + (" That is weak: take it as a hint." if grade(most) == "weak" else "")

    @cached_property
    def _runs(self) -> list[range]:
        # Comparing neighbours alone would let a slow drift pass for stability.
        starts = [0]
        for place, found in enumerate(self.partitions[1:], 1):
            if not _agree(self.partitions[starts[-1]].labels, found.labels):
                starts.append(place)
        runs = map(range, starts, [*starts[1:], len(self.values)])
        return [run for run in runs if len(run) > 1]

    def _stable_range(self, run: range) -> StableRange:
        low, high, peak = self.values[run[0]], self.values[run[-1]], self._peak(run)
        return StableRange(low, high, self.values[peak], self.evidence[peak], self.partitions[peak])

    def _peak(self, run: range) -> int:
        """The place with the most evidence; of several, the middle one, which is the safest."""
        most = max(self.evidence[place] for place in run)
        tied = [place for place in run if self.evidence[place] == most]
        return tied[len(tied) // 2]

    def __repr__(self) -> str:
        return f"<Scan: {self.over} from {self.values[0]:g} to {self.values[-1]:g}>"


def _agree(one: np.ndarray, other: np.ndarray) -> bool:
    """NMI alone is high for any two sets of tiny groups, and ARI alone overlooks small ones."""
    return np.array_equal(one, other) or min(nmi(one, other), ari(one, other)) >= STABLE_AGREEMENT
