"""The command line. Each command's module imports the library only once it runs."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from coterie.cli import (
    compare,
    compile,
    correlations,
    detect,
    generate,
    points,
    recommend,
    scan,
    score,
    track,
    update,
)
from coterie.cli.console import INTERRUPTED, complain, heeding_interrupts
from coterie.cli.options import StrictCommand
from coterie.errors import CoterieError
from coterie.version import __version__

_PIPE_CLOSED = 141  # What a shell reports for SIGPIPE.

app = typer.Typer(
    name="coterie",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
_COMMANDS = (
    *(detect.detect, update.update, track.track, recommend.recommend, scan.scan, points.points),
    *(correlations.correlations, score.score, compare.compare, generate.generate, compile.compile),
)
for _command in _COMMANDS:
    app.command(cls=StrictCommand)(_command)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find communities in networks, with the evidence that they are real.

    Try: coterie detect --example les-miserables
    """
    if version or context.invoked_subcommand is None:
        print(f"coterie {__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> int:
    """The program."""
    # Most objects of a short run come from imports and last to its end. Searching them for
    # garbage, on the way and again on exit, would take a good part of its time.
    gc.set_threshold(500_000)
    # The summary repeats our own warnings, as notes.
    warnings.filterwarnings("ignore", category=UserWarning, module="coterie")
    status = run(sys.argv[1:])
    gc.freeze()
    return status


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status. A failure that a user can mend takes one line."""
    command = typer.main.get_command(app)
    try:
        with heeding_interrupts(), command.make_context("coterie", list(arguments)) as context:
            command.invoke(context)
            sys.stdout.flush()
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        complain(error.format_message())
        return error.exit_code
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        _abandon_standard_output()
        return _PIPE_CLOSED
    except (CoterieError, OSError, MemoryError) as error:
        complain(_explain(error))
        return 1
    return 0


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        _abandon_standard_output()
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def _abandon_standard_output() -> None:
    """Drop what cannot be written, or Python would try again on exit and print its own error."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
