"""Progress reports from long work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from threading import Lock, Timer
from typing import TYPE_CHECKING

from coterie.errors import CoterieError

if TYPE_CHECKING:
    from rich.progress import Progress

Report = Callable[[str, float], None]

_QUIET_SECONDS = 1.0


@contextmanager
def reporting(progress: bool | Report) -> Iterator[Report]:
    """Yield the function to call with ``(stage, fraction)`` as the work goes on.

    For ``True`` it draws a bar on standard error, if that is a terminal and once the work has run
    for a second. For ``False`` it does nothing. A function is yielded as it is.
    """
    if callable(progress):
        yield progress
    elif progress not in (True, False, None):
        raise CoterieError(f"progress must be True, False or a function, not {progress!r}")
    elif progress and sys.stderr is not None and sys.stderr.isatty():
        with closing(_LateBar()) as bar:
            yield bar.report
    else:
        yield lambda stage, fraction: None


class _LateBar:
    """A bar that a timer opens, so that it appears even during one long, silent step."""

    def __init__(self) -> None:
        self._latest = ("working", 0.0)
        self._bar: Progress | None = None
        self._lock = Lock()
        self._timer = Timer(_QUIET_SECONDS, self._open)
        self._timer.daemon = True
        self._timer.start()

    def report(self, stage: str, fraction: float) -> None:
        with self._lock:
            self._latest = (stage, fraction)
            if self._bar is not None:
                self._bar.update(self._bar.task_ids[0], description=stage, completed=fraction)

    def close(self) -> None:
        self._timer.cancel()
        self._timer.join()
        if self._bar is not None:
            self._bar.stop()

    def _open(self) -> None:
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            console=Console(file=sys.stderr),
            transient=True,
            redirect_stdout=False,  # Standard output carries the result.
            refresh_per_second=5,
        )
        with self._lock:
            stage, fraction = self._latest
            bar.update(bar.add_task(stage, total=1.0), completed=fraction)
            bar.start()
            self._bar = bar
