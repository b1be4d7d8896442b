"""The results as a Markdown table, printed as they come."""

from collections import defaultdict
from statistics import geometric_mean

import numpy as np

from benchmarks.measure import Row

_BASELINE = "plm"


class Table:
    def __init__(self, scores: list[str]) -> None:
        self._rows: dict[str, list[Row]] = defaultdict(list)
        headings = ["edges", "communities", *scores, "seconds", "time / PLM", "peak MB", "B / edge"]
        self._widths = [max(10, len(heading)) for heading in headings]
        self._print("graph", "method", headings)
        self._print("---", "---", ["---:"] * len(headings))

    def add(self, graph: str, rows: dict[str, Row]) -> None:
        baseline = rows[_BASELINE].seconds if _BASELINE in rows else np.nan
        for method, row in rows.items():
            self._rows[method].append(row)
            cells = [
                f"{row.edges:,.0f}",
                f"{row.communities:,.1f}",
                *(f"{score:.4f}" for score in row.scores),
                f"{row.seconds:.5f}",
                f"{row.seconds / baseline:.2f}",
                f"{row.peak_bytes / 1e6:.1f}",
                f"{row.peak_bytes / row.edges:.1f}",
            ]
            self._print(graph, method, cells)

    def summarise(self) -> None:
        """Print each method's mean scores and geometric mean time over all the graphs."""
        seconds = {m: geometric_mean(r.seconds for r in rows) for m, rows in self._rows.items()}
        for method, rows in self._rows.items():
            scores = [f"{mean:.4f}" for mean in np.mean([row.scores for row in rows], axis=0)]
            ratio = seconds[method] / seconds.get(_BASELINE, np.nan)
            cells = ["", "", *scores, f"{seconds[method]:.5f}", f"{ratio:.2f}", "", ""]
            self._print(f"mean of {len(rows)}", method, cells)

    def _print(self, graph: str, method: str, cells: list[str]) -> None:
        padded = [
            ("" if cell == "nan" else cell).rjust(width)
            for cell, width in zip(cells, self._widths, strict=True)
        ]
        print("|", " | ".join([graph.ljust(24), method.ljust(10), *padded]), "|", flush=True)
