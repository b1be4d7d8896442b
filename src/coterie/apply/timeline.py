"""The result of `track`: communities window by window."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from coterie.apply.lineage import Event
from coterie.io.output.cells import printable
from coterie.phrases import counted
from coterie.results.detection import Detection
from coterie.results.identities import NEW
from coterie.results.summary import count_communities

_KINDS = "birth", "death", "merge", "split"
_LISTED_WINDOWS = 20


class Timeline:
    """Communities over time. One id means one community in every window.

    Attributes
    ----------
    windows
        The start of each window that has edges, in order.
    partitions
        The `Detection` of each of those windows, over the nodes that have an edge in it.
    events
        A data frame of ``window``, ``event`` (birth, death, merge or split), ``community``,
        ``other`` (what it split from or merged into) and ``size``.
    notes
        Sentences on how the input was read.
    """

    def __init__(
        self,
        windows: pd.DatetimeIndex,
        partitions: Sequence[Detection],
        events: Sequence[Event],
        notes: Sequence[str],
    ) -> None:
        self.windows, self.partitions, self.notes = windows, list(partitions), tuple(notes)
        self._events = tuple(events)

    @property
    def events(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.event_columns()).astype({"event": str, "other": "Int64"})
        return frame.assign(window=self.windows[[event.window for event in self._events]])

    def to_frame(self) -> pd.DataFrame:
        """A row for each node in each window: ``window``, ``node`` and ``community``.

        Returns
        -------
        pandas.DataFrame
            A node has rows only for the windows in which it has an edge.
        """
        return pd.DataFrame(self.columns() | {"window": self.windows.repeat(self._lengths())})

    def columns(self) -> dict[str, np.ndarray]:
        """The columns of `to_frame`, with the windows as ISO text.

        Returns
        -------
        dict
            From each column's name to its values.
        """
        return {
            "window": self._names().repeat(self._lengths()),
            "node": np.concatenate([result.nodes for result in self.partitions]),
            "community": np.concatenate([result.labels for result in self.partitions]),
        }

    def event_columns(self) -> dict[str, np.ndarray]:
        """The columns of ``events``, with the windows as ISO text.

        Returns
        -------
        dict
            From each column's name to its values.
        """
        window, event, community, other, size = np.array(self._events, object).reshape(-1, 5).T
        return {
            "window": self._names()[window.astype(np.int64)],
            "event": event,
            "community": community.astype(np.int64),
            "other": np.where(other == NEW, np.array(None), other),
            "size": size.astype(np.int64),
        }

    def describe(self) -> dict[str, Any]:
        """What `summary` says, as plain values.

        Returns
        -------
        dict
            Numbers, text, lists and dicts, under their names.
        """
        counts = Counter(event[:2] for event in self._events)
        windows = [
            {
                "window": name,
                "nodes": result.graph.n_nodes,
                "edges": result.graph.n_edges,
                "communities": result.n_communities,
                "evidence": result.evidence,
                **{f"{kind}s": counts[number, kind] for kind in _KINDS},
            }
            for number, (name, result) in enumerate(
                zip(self._names(), self.partitions, strict=True)
            )
        ]
        n_communities = self.partitions[-1].next_id
        return {"n_communities": n_communities, "windows": windows, "notes": list(self.notes)}

    def summary(self) -> str:
        """The timeline in a screen of plain words.

        Returns
        -------
        str
            Lines to print.
        """
        facts = self.describe()
        table = pd.DataFrame(facts["windows"]).round({"evidence": 1})
        totals = ", ".join(counted(int(table[f"{kind}s"].sum()), kind) for kind in _KINDS)
        windows = counted(len(table), "window")
        lines = [f"{count_communities(facts['n_communities'])} over {windows}: {totals}."]
        if idle := sum(not result.has_structure for result in self.partitions):
            lines.append(
                f"No evidence of communities in {counted(idle, 'window')}, where each connected "
                "component is left whole. A longer window holds more edges."
            )
        lines = [textwrap.fill(line, 100) for line in lines]
        lines += ["", table.to_string(index=False, max_rows=_LISTED_WINDOWS)]
        if self.notes:
            lines += ["", *(textwrap.fill(printable(note), 100) for note in self.notes)]
        return "\n".join(lines)

    def _lengths(self) -> list[int]:
        return [result.nodes.size for result in self.partitions]

    def _names(self) -> np.ndarray:
        are_days = self.windows.tz_localize(None).is_normalized
        starts = self.windows.date if are_days else self.windows
        return np.array([start.isoformat() for start in starts], object)

    def __repr__(self) -> str:
        communities = count_communities(self.partitions[-1].next_id)
        return f"<Timeline: {communities} over {counted(len(self.partitions), 'window')}>"
