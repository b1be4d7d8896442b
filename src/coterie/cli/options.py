"""Options that several commands share, and the passing of options to the library.

An option is ``None`` unless the user gave it, so that the library alone holds the defaults.
"""

import inspect
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option, TyperException

if TYPE_CHECKING:
    from coterie.graph import Graph

Source = Annotated[
    str | None, Option(metavar="COLUMN", help="The column of one end: a name, or a number from 1.")
]
Target = Annotated[str | None, Option(metavar="COLUMN", help="The column of the other end.")]
Weight = Annotated[
    str | None, Option(metavar="COLUMN", help="The column of weights, or 'count' to count rows.")
]
NoWeight = Annotated[bool, Option("--no-weight", help="Ignore the weights.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The text encoding, if not UTF-8.")]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
]
Seed = Annotated[int | None, Option(help="The random seed.  [default: 0]")]
Json = Annotated[bool, Option("--json", help="Print JSON on standard output.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only errors on standard error.")]

FILE_OPTIONS = ("source", "target", "weight", "encoding", "header")


class UsageError(TyperException):
    """Options that do not go together."""

    exit_code = 2


def given(context: Context, names: Iterable[str]) -> dict[str, Any]:
    """Those of the named options that the user gave."""
    return {name: context.params[name] for name in names if context.params[name] is not None}


def refuse(context: Context, names: Iterable[str], subject: str) -> None:
    """Fail if the user gave any of these options, which do not apply to ``subject``."""
    for name in given(context, names):
        raise UsageError(f"{_flag(context, name)} does not apply to {subject}")


def arguments_for(
    function: Callable[..., Any], context: Context, names: Collection[str], subject: str
) -> dict[str, Any]:
    """The given options among ``names``, once they are known to fit the function's signature."""
    parameters = inspect.signature(function).parameters
    refuse(context, [name for name in names if name not in parameters], subject)
    arguments = given(context, names)
    for name, parameter in parameters.items():
        if name in names and name not in arguments and parameter.default is parameter.empty:
            raise UsageError(f"{subject} needs {_flag(context, name)}")
    return arguments


def choose(name: str, choices: Collection[str], what: str) -> str:
    """The choice that ``name`` spells, in any letter case."""
    for choice in choices:
        if choice.lower() == name.lower().replace("_", "-"):
            return choice
    raise UsageError(f"no {what} is named {name!r}: choose from {', '.join(choices)}")


def check_one_pipe(*files: str) -> None:
    if files.count("-") > 1:
        raise UsageError("only one of the files can be standard input")


def read_graph(context: Context, file: str) -> "Graph":
    """Read a file as the command's file options say."""
    from coterie.graph import read

    arguments = given(context, FILE_OPTIONS)
    if context.params["no_weight"]:
        refuse(context, ["weight"], "--no-weight")
        arguments["weight"] = None
    return read(file, **arguments)


def _flag(context: Context, name: str) -> str:
    return next(option.opts[0] for option in context.command.params if option.name == name)
