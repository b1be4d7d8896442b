"""How much effort the search spends, as data."""

from typing import NamedTuple

from coterie.kernels.regroup import Tries


class Schedule(NamedTuple):
    clear: float  # the nats an edge under which a far better partition may lie elsewhere
    settled: float  # moves stop once a sweep gains less than this share of the score
    tries: Tries  # a node's best move is nearly always among these
    split_floor: float  # the lowest resolution of a dendrogram within groups
    split_share: float  # of the small groups, that are searched to see whether all are worth it
    rounds: int  # of splitting and merging, at most
    thorough: bool  # whether a group's pieces may join other groups, and each model has a turn
    bisects: bool = False  # whether groups are cut in two, for halves too faint to show in pieces


THOROUGH = Schedule(0.2, 1e-4, Tries(3, 0.2), 0.45, split_share=1, rounds=8, thorough=True)
QUICK = Schedule(0.1, 2e-2, Tries(3, 0.5), 0.9, split_share=0.1, rounds=1, thorough=False)
IN_DOUBT = THOROUGH._replace(bisects=True)

# Past this many edges, the last hundredths of the evidence are not worth doubling the time.
_LARGE = 100_000


def schedule_for(n_edges: float) -> Schedule:
    return QUICK if n_edges > _LARGE else THOROUGH
