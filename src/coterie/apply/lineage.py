"""Which community of one window continues which of the windows before."""

from typing import NamedTuple

import numpy as np

from coterie.results.detection import Detection
from coterie.results.identities import NEW, overlaps

# To take an id, a group must share this much of itself, or of the community that had it.
_LEAST_SHARE = 0.3


class Event(NamedTuple):
    window: int
    event: str
    community: int
    other: int  # what it split from or merged into, or NEW
    size: int


class Lineage:
    """Remembers each node's last community, so that an id outlasts its members' absence."""

    def __init__(self, n_nodes: int) -> None:
        self.next_id = 0
        self._last_id = np.full(n_nodes, NEW, np.int64)
        # By id. No window has more new ids than nodes, so these grow by doubling.
        self._size = np.zeros(n_nodes, np.int64)
        self._last_window = np.zeros(n_nodes, np.int64)
        self._events: list[Event] = []
        self._window = 0
        self._telling_edges = 0  # of the last window that had evidence

    def claims(self, present: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """The former id of each present node, or NEW where too few of its group had that id."""
        former = self._last_id[present]
        pairs = groups.astype(np.int64) * (self.next_id + 1) + former + 1
        _, pair, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        smaller = np.minimum(np.bincount(groups)[groups], self._size[former])
        return np.where(counts[pair] >= _LEAST_SHARE * smaller, former, NEW)

    def record(self, present: np.ndarray, result: Detection) -> None:
        """Note the next window's communities."""
        # A window too thin to show communities is no reason to forget those known.
        is_telling = result.has_structure or result.graph.n_edges >= self._telling_edges
        if result.has_structure:
            self._telling_edges = result.graph.n_edges
        former = self._last_id[present]
        heirs, parents, shared = overlaps(result.codes, former)
        ids, sizes = result.ids[heirs], result.sizes[heirs]
        is_split = (ids >= self.next_id) & (2 * shared > sizes) & is_telling
        parent_of = dict(zip(ids[is_split].tolist(), parents[is_split].tolist(), strict=True))
        born = result.ids >= self.next_id
        for new, size in zip(result.ids[born].tolist(), result.sizes[born].tolist(), strict=True):
            if self._window:
                kind = "split" if new in parent_of else "birth"
                self._events.append(Event(self._window, kind, new, parent_of.get(new, NEW), size))

        if is_telling:
            merged = (2 * shared > self._size[parents]) & ~np.isin(parents, result.ids)
            for old, heir in zip(parents[merged].tolist(), ids[merged].tolist(), strict=True):
                self._events.append(Event(self._window, "merge", old, heir, int(self._size[old])))
            if merged.any():
                self._last_id[np.isin(self._last_id, parents[merged])] = NEW
        learnt = (former == NEW) | is_telling
        self._last_id[present[learnt]] = result.labels[learnt]

        self.next_id = result.next_id
        if self.next_id > self._size.size:
            self._size = np.pad(self._size, (0, self._size.size))
            self._last_window = np.pad(self._last_window, (0, self._last_window.size))
        sized = born | is_telling
        self._size[result.ids[sized]] = result.sizes[sized]
        self._last_window[result.ids] = self._window
        self._window += 1

    def events(self) -> list[Event]:
        """All events in order. Only now is it known which absent communities never came back."""
        merged = {event.community for event in self._events if event.event == "merge"}
        gone = np.flatnonzero(self._last_window[: self.next_id] < self._window - 1).tolist()
        deaths = [
            Event(int(self._last_window[old]) + 1, "death", old, NEW, int(self._size[old]))
            for old in gone
            if old not in merged
        ]
        return sorted(self._events + deaths)
