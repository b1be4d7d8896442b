"""Options that several commands share, and the passing of options to the library.

An option is ``None`` unless the user gave it, so that the library alone holds the defaults.
"""

import inspect
import sys
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option, TyperException
from typer.core import TyperCommand

from coterie import examples

if TYPE_CHECKING:
    from coterie.graph.graph import Graph

File = Annotated[
    str | None, Argument(metavar="FILE", help="A network file, or - for standard input.")
]
Example = Annotated[
    str | None, Option(metavar="NAME", help=f"In place of FILE: {', '.join(examples.NAMES)}.")
]
Output = Annotated[
    str | None,
    Option(
        "--output",
        "-o",
        metavar="OUT",
        help="Write to a .csv, .tsv, .json, .parquet, .xlsx, .graphml or .gexf file.",
    ),
]
TableOutput = Annotated[
    str | None,
    Option(
        "--output",
        "-o",
        metavar="OUT",
        help="Write to a .csv, .tsv, .json, .parquet or .xlsx file.",
    ),
]
Format = Annotated[
    str | None,
    Option(
        metavar="NAME", help="The format of FILE, such as matrix or metis.  [default: detected]"
    ),
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet that holds the edges.")]
Nodes = Annotated[
    str | None, Option(metavar="TABLE", help="A table of nodes, with their names and attributes.")
]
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
Delimiter = Annotated[
    str | None,
    Option(metavar="TEXT", help="Between cells, such as ';' or tab.  [default: detected]"),
]
Decimal = Annotated[
    str | None, Option(metavar="MARK", help="The decimal mark, . or ,  [default: detected]")
]
TwoMode = Annotated[
    bool | None,
    Option(
        "--two-mode/--one-mode",
        help="Whether the two columns are different kinds of node.  [default: detected]",
    ),
]
Directed = Annotated[bool | None, Option("--directed", help="Keep the directions of the edges.")]
Layer = Annotated[
    str | None, Option(metavar="COLUMN", help="The column that names each edge's layer.")
]
LargestComponent = Annotated[
    bool | None, Option("--largest-component", help="Keep only the largest connected part.")
]
Seed = Annotated[int | None, Option(help="The random seed.  [default: 0]")]
Threads = Annotated[int | None, Option(help="The most threads to use.  [default: all]")]
Json = Annotated[bool, Option("--json", help="Print JSON on standard output.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only errors on standard error.")]

TEXT_OPTIONS = ("header", "encoding", "delimiter", "decimal")
FILE_OPTIONS = (
    *("source", "target", "weight", *TEXT_OPTIONS),
    *("format", "sheet", "nodes", "two_mode", "directed", "layer"),
)

# The options that `sharing` can add to a command, each with its default.
_SHARED: dict[str, tuple[Any, Any]] = {
    "seed": (Seed, None),
    "threads": (Threads, None),
    "source": (Source, None),
    "target": (Target, None),
    "weight": (Weight, None),
    "no_weight": (NoWeight, False),
    "two_mode": (TwoMode, None),
    "directed": (Directed, None),
    "layer": (Layer, None),
    "largest_component": (LargestComponent, None),
    "header": (Header, None),
    "encoding": (Encoding, None),
    "delimiter": (Delimiter, None),
    "decimal": (Decimal, None),
    "format": (Format, None),
    "sheet": (Sheet, None),
    "nodes": (Nodes, None),
    "as_json": (Json, False),
    "quiet": (Quiet, False),
}

Command = Callable[..., None]


def sharing(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Add the shared options to a command, which finds their values in ``context.params``."""
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (kind, default) in _SHARED.items()
        if name not in without
    ]

    def extend(function: Command) -> Command:
        own = inspect.signature(function).parameters

        @wraps(function)
        def command(**arguments: Any) -> None:
            function(**{name: arguments[name] for name in own})

        vars(command)["__signature__"] = inspect.Signature([*own.values(), *added])
        return command

    return extend


class UsageError(TyperException):
    """Options that do not go together."""

    exit_code = 2


class StrictCommand(TyperCommand):
    """Refuses a flag beside its opposite, of which the last would win in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for option in self.params:
            for on, off in zip(option.opts, option.secondary_opts, strict=False):
                if on in args and off in args:
                    raise UsageError(f"give {on} or {off}, not both")
        return super().parse_args(ctx, args)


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


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def check_one_pipe(*files: str | None) -> None:
    if files.count("-") > 1:
        raise UsageError("only one of the files can be standard input")


def destination(context: Context, table: bool = False) -> tuple[str, str]:
    """Where the main output goes, and in which format."""
    from coterie.io.output.destination import STANDARD
    from coterie.io.output.results import TABLES, format_of

    output = given(context, ["output"]).get("output", STANDARD)
    if context.params["as_json"] and output == STANDARD:
        return output, "json"
    return output, format_of(output, TABLES) if table else format_of(output)


def file_or_pipe(file: str | None, example: str | None) -> str:
    """The input of a command that takes a FILE, a pipe or an example."""
    if file is not None and example is not None:
        raise UsageError("give a FILE or --example, not both")
    if file is None and example is None:
        return pipe("name an edge list, or try --example les-miserables")
    return "-" if file is None else file


def pipe(advice: str) -> str:
    """Standard input, unless that would wait for a person to type."""
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError(advice)
    return "-"


def inputs(context: Context, file: str) -> list[str]:
    """The files that `read_graph` reads, which no output may replace."""
    return [file, *given(context, ["nodes"]).values()]


def read_graph(context: Context, file: str, **defaults: Any) -> "Graph":
    """Read a file as the command's file options say, or load the example that stands for it."""
    from coterie.graph.graph import read

    if (example := context.params.get("example")) is not None:
        refuse(context, FILE_OPTIONS, "--example")
        name = choose(example, examples.NAMES, "example")
        graph = examples.load(name, weighted=not context.params["no_weight"])
    else:
        check_one_pipe(file, context.params["nodes"])
        arguments = defaults | file_arguments(context)
        graph = read(file, threads=context.params.get("threads"), **arguments)
    return graph.largest_component() if context.params.get("largest_component") else graph


def file_arguments(context: Context) -> dict[str, Any]:
    """The file options that the user gave, by their names in the library."""
    arguments = given(context, [name for name in FILE_OPTIONS if name in context.params])
    if context.params["no_weight"]:
        refuse(context, ["weight"], "--no-weight")
        arguments["weight"] = None
    return arguments


def _flag(context: Context, name: str) -> str:
    option = next(option for option in context.command.params if option.name == name)
    turned_off = context.params[name] is False and option.secondary_opts
    return (turned_off or option.opts)[0]
