"""coterie generate"""

from functools import partial
from typing import Annotated, Any

from typer import Argument, Context, Option

from coterie.cli import options
from coterie.cli.console import tell, working

# Each model's function in `coterie.generators`, and any arguments that its name fixes.
MODELS: dict[str, tuple[str, ...]] = {
    "erdos-renyi": ("erdos_renyi",),
    "block-model": ("block_model",),
    "degree-corrected": ("degree_corrected_block_model",),
    "ring-of-cliques": ("ring_of_cliques",),
    "two-mode": ("two_mode_block_model",),
    "directed": ("directed_block_model",),
    "signed": ("signed_block_model",),
    "multilayer": ("multilayer_block_model",),
    **{f"SBM{number}": ("sbm", f"SBM{number}") for number in range(1, 8)},
}
MODEL_OPTIONS = (
    *("n", "p", "degree", "sizes", "density", "between", "mixing", "exponent", "max_degree"),
    *("cliques", "size", "second_sizes", "flipped", "layers", "noise_layers", "noise_degree"),
    "seed",
)


def _whole_numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def generate(
    context: Context,
    model: Annotated[str, Argument(metavar="MODEL", help="One of the models above.")],
    output: Annotated[
        str,
        Option(
            "--output", "-o", metavar="OUT", help="Write to a .csv, .tsv, .parquet or .xlsx file."
        ),
    ] = "-",
    labels: Annotated[
        str | None, Option(metavar="OUT", help="Write the planted groups to this file.")
    ] = None,
    n: Annotated[int | None, Option("--nodes", help="The number of nodes.")] = None,
    p: Annotated[float | None, Option("--p", help="The probability of each edge.")] = None,
    degree: Annotated[float | None, Option(help="The mean degree.")] = None,
    sizes: Annotated[
        Any, Option(parser=_whole_numbers, metavar="N,N,...", help="The size of each group.")
    ] = None,
    density: Annotated[
        Any,
        Option(
            parser=options.numbers, metavar="P,P,...", help="Inside all groups, or inside each."
        ),
    ] = None,
    between: Annotated[float | None, Option(help="The density between groups.")] = None,
    mixing: Annotated[float | None, Option(help="The share of edges between groups.")] = None,
    exponent: Annotated[float | None, Option(help="Of the power law of the degrees.")] = None,
    max_degree: Annotated[float | None, Option(help="The largest expected degree.")] = None,
    cliques: Annotated[int | None, Option(help="The number of cliques.")] = None,
    size: Annotated[int | None, Option(help="The size of each clique.")] = None,
    second_sizes: Annotated[
        Any, Option(parser=_whole_numbers, metavar="N,N,...", help="The items of each group.")
    ] = None,
    flipped: Annotated[float | None, Option(help="The share of wrong signs.")] = None,
    layers: Annotated[int | None, Option(help="How many layers show the groups.")] = None,
    noise_layers: Annotated[int | None, Option(help="How many more ignore them.")] = None,
    noise_degree: Annotated[float | None, Option(help="The mean degree in those.")] = None,
    seed: options.Seed = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a random network as an edge list.

    \b
    erdos-renyi       --nodes, and --p or --degree
    block-model       --sizes --density --between
    degree-corrected  --sizes [--degree --mixing --exponent --max-degree]
    ring-of-cliques   --cliques --size
    SBM1 to SBM7      the block models of Ouyang (2015)

    \b
    These take the options of degree-corrected. One size gives pure noise.
    two-mode          [--second-sizes]
    directed
    signed            [--flipped]
    multilayer        [--layers --noise-layers --noise-degree]
    """
    from coterie import generators
    from coterie.graph.modes import node_columns
    from coterie.io.output.destination import Output, check_destinations, write_outputs
    from coterie.io.output.results import format_of, write_edges, write_labels

    model = options.choose(model, MODELS, "model")
    name, *fixed = MODELS[model]
    function = partial(getattr(generators, name), *fixed)
    arguments = options.arguments_for(function, context, MODEL_OPTIONS, model)
    if model == "erdos-renyi":
        options.refuse(context, ["labels"], f"{model}, which plants no groups")
    if model == "block-model" and between is None:
        raise options.UsageError(f"{model} needs --between")
    edge_form = format_of(output, ("csv", "tsv", "parquet", "xlsx"))
    label_form = format_of(labels or "")
    check_destinations([output] if labels is None else [output, labels])

    with working(quiet) as report:
        report("generating", 0.0)
        made = function(**arguments)
    graph = made.graph if isinstance(made, generators.Planted) else made
    outputs: list[Output] = [(output, lambda to: write_edges(to, edge_form, graph))]
    if labels is not None:
        columns = node_columns(graph.nodes, graph.modes) | {"community": made.labels}
        planted = columns, {"model": model} | arguments
        outputs += [(labels, lambda to: write_labels(to, label_form, *planted, graph))]
    write_outputs(*outputs)
    if not quiet:
        isolated = int((graph.strengths == 0).sum())
        absent = f"; the list cannot show the {isolated:,} without edges" if isolated else ""
        tell(f"{model}: {graph.n_edges:,} edges on {graph.n_nodes:,} nodes{absent}.")
