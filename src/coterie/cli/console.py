"""What the commands say, and how they stop."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from coterie.runtime.progress import Report, reporting

INTERRUPTED = 130  # What a shell reports for SIGINT.


def tell(text: str) -> None:
    """Write to standard error, which keeps standard output for the result."""
    if sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)


def complain(message: str) -> None:
    """Report an error in one line. It may quote the user's files, so nothing in it is trusted."""
    from coterie.io.output.cells import printable

    tell(f"coterie: {printable(message)}")


def show_figures(figures: dict[str, Any], as_json: bool) -> None:
    """Print named figures on standard output."""
    if as_json:
        from coterie.io.output.results import write_json

        write_json(sys.stdout.buffer, figures)
        return
    width = max(map(len, figures))
    for name, value in figures.items():
        shown = f"{value:,}" if isinstance(value, int) else f"{value:.6g}"
        print(f"{name.replace('_', ' '):{width}}  {shown}")


@contextmanager
def working(quiet: bool) -> Iterator[Report]:
    """Explain any wait: by a progress bar on a terminal, and by a line if Numba has to compile."""
    from numba.core import event

    class Notice(event.Listener):
        given = quiet

        def on_start(self, _: event.Event) -> None:
            if not self.given:
                self.given = True
                tell("Compiling for this machine; later runs skip this step.")

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Notice()), reporting(not quiet) as report:
        yield report


@contextmanager
def heeding_interrupts() -> Iterator[None]:
    """Make Ctrl-C end in ``KeyboardInterrupt``, even where a library swallows or rewraps it.

    The compiler calls back from C, where an exception is printed and dropped, and extension
    modules turn one into an ``ImportError``.
    """
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield
        return
    pressed = threading.Event()
    usual_hook = sys.unraisablehook

    def interrupt(*_: object) -> None:
        pressed.set()
        raise KeyboardInterrupt

    def leave_if_dropped(dropped: Any) -> None:
        if not isinstance(dropped.exc_value, KeyboardInterrupt):
            return usual_hook(dropped)
        show_cursor = b"\x1b[?25h\n" if os.isatty(2) else b""  # The progress bar hides it.
        os.write(2, show_cursor + b"coterie: interrupted\n")
        os._exit(INTERRUPTED)

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = leave_if_dropped
    try:
        yield
    except Exception:
        if pressed.is_set():
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.unraisablehook = usual_hook
