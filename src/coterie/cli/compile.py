"""coterie compile"""

from typing import Annotated

from typer import Option

from coterie.cli.console import tell


def compile(
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print only errors.")] = False,
) -> None:
    """Compile all methods ahead, as for a container image.

    The code goes to the user's cache folder, or to NUMBA_CACHE_DIR. Later runs only read it.
    """
    from coterie.precompile import precompile

    say = (lambda _: None) if quiet else tell
    folder = precompile(lambda form: say(f"Compiling for {form}"))
    say(f"The compiled code is in {folder}")
