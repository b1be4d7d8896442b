"""What a search needs while it runs: threads, a seed and someone to tell of its progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from coterie.progress import Report, reporting
from coterie.search.multilevel.moves import Mover
from coterie.threads import Team

# How many sweeps a search will take is not known ahead, so the bar slows as it nears the end.
_SWEEPS_TO_HALFWAY = 20


@contextmanager
def running(stage: str, seed: int, threads: int | None, progress: bool | Report) -> Iterator[Mover]:
    with Team(threads) as team, reporting(progress) as report:
        sweeps = count()
        yield Mover(team, seed, lambda: report(stage, _share_done(next(sweeps))))
        report(stage, 1.0)


def _share_done(sweeps: int) -> float:
    return sweeps / (sweeps + _SWEEPS_TO_HALFWAY)
