"""How much effort the search spends, as data."""

from typing import NamedTuple, Self

# Up to this many edges the search spends its full effort. Past it, the work that gains only the
# last hundredths of the evidence grows more slowly than the graph.
_FULL_EFFORT = 30_000
# As shares of the score, that the first moves of single nodes gain.
_USUAL_GAIN, _LARGE_GAIN = 0.1, 0.25


class Schedule(NamedTuple):
    effort: float  # from 1 on a small graph, towards 0 on a large one
    rounds: int = 8  # of splitting and merging, at most
    bisects: bool = False  # whether groups are cut in two, for halves too faint to show in pieces
    least_splitting: float = 0.0  # the effort of splitting, if that is to be more

    @classmethod
    def for_edges(cls, n_edges: float) -> Self:
        return cls(min(_FULL_EFFORT / max(n_edges, 1), 1))

    def after_gain(self, share: float) -> Self:
        """Split harder where single moves gained much: the start's pieces then mixed groups."""
        rise = (share - _USUAL_GAIN) / (_LARGE_GAIN - _USUAL_GAIN)
        return self._replace(least_splitting=max(min(rise, 1), self.least_splitting))

    @property
    def thorough(self) -> bool:
        """Whether to try starts that seldom gain, and cost a whole ascent."""
        return self.effort > 0.3

    @property
    def clear(self) -> float:
        """The nats an edge under which a far better partition may lie elsewhere."""
        return min(self._between(0.08, 0.28), 0.2)

    @property
    def settled(self) -> float:
        """Moves stop once a sweep gains less than this share of the score."""
        return self._between(0.02, 0.01)

    @property
    def worth_a_round(self) -> float:
        """A round that gains less than this share of the score is the last."""
        return self._between(0.2, 0.1)

    @property
    def split_share(self) -> float:
        """Of the groups, that are searched to see whether all are worth it."""
        return self._between(0.03, 1, self.least_splitting)

    @property
    def split_floor(self) -> float:
        """The lowest resolution of a dendrogram within groups."""
        return self._between(0.9, 0.45, self.least_splitting)

    def _between(self, at_none: float, at_full: float, least_effort: float = 0.0) -> float:
        return at_none + max(self.effort, least_effort) * (at_full - at_none)
