"""The methods of `coterie detect`, and their options."""

from typing import Annotated

from typer import Option

# Each method's function in `coterie`. Its signature says which of METHOD_OPTIONS apply to it.
METHODS = {
    "detect": "detect",
    "modularity": "maximize_modularity",
    "p-clique": "p_clique",
    "local-clique": "local_clique",
    "bisect": "bisect",
    "spectral": "spectral",
    "block-model": "block_model",
    "mixed-membership": "mixed_membership",
}
METHOD_OPTIONS = (
    *("null", "cut", "resolution", "p", "alpha", "k", "objective", "regularize", "search"),
    *("refine", "degree_corrected", "link", "inference", "chains", "draws", "seed", "threads"),
    *("min_size", "max_size", "initial", "fixed"),
)
# For these, --cut is no argument of the method, but a level of its result.
WITH_HIERARCHY = {"detect"}
WITH_POSTERIOR = {"block-model", "mixed-membership"}
# These name a file of labels.
LABEL_OPTIONS = ("initial", "fixed")

Method = Annotated[str, Option(metavar="NAME", help="One of the methods above.")]
Null = Annotated[
    str | None,
    Option(metavar="NAME", help="What chance means: auto, degree, uniform or geometric."),
]
Cut = Annotated[
    str | None,
    Option(
        metavar="K|NAME",
        help="Cut the hierarchy at K communities. For bisect: sweep (default) or zero.",
    ),
]
Resolution = Annotated[float | None, Option(help="Higher gives smaller communities.  [default: 1]")]
P = Annotated[
    float | None, Option("--p", help="The least density; with weights, the least mean weight.")
]
Alpha = Annotated[
    float | None,
    Option(
        help="The share of nodes that chance may split off (default 0.025), "
        "or a Bayesian model's Dirichlet prior."
    ),
]
K = Annotated[
    int | None, Option("--k", "-k", help="The number of communities.  [default: estimated]")
]
MinSize = Annotated[int | None, Option(metavar="N", help="The fewest nodes in a community.")]
MaxSize = Annotated[int | None, Option(metavar="N", help="The most nodes in a community.")]
Initial = Annotated[str | None, Option(metavar="LABELS", help="Communities to start from.")]
Fixed = Annotated[
    str | None, Option(metavar="LABELS", help="Nodes, each with the community id it must have.")
]
Objective = Annotated[
    str | None,
    Option(metavar="NAME", help="modularity (default), likelihood, ncut or ratio_cut."),
]
Regularize = Annotated[
    bool | None,
    Option("--regularize/--no-regularize", help="Add the mean degree to D.  [default: auto]"),
]
Search = Annotated[str | None, Option(metavar="NAME", help="multilevel (default) or spectral.")]
Refine = Annotated[
    bool | None, Option("--refine/--no-refine", help="Whether to refine.  [default: refine]")
]
DegreeCorrected = Annotated[
    bool | None,
    Option("--degree-corrected/--plain", help="The form of block model.  [default: auto]"),
]
Link = Annotated[str | None, Option(metavar="NAME", help="scaled (default) or cosine.")]
Inference = Annotated[
    str | None, Option(metavar="NAME", help="auto (default), mcmc or variational.")
]
Chains = Annotated[int | None, Option(help="The number of Markov chains.")]
Draws = Annotated[int | None, Option(help="The draws from each chain.")]
Memberships = Annotated[
    str | None,
    Option(metavar="OUT", help="Also write each node's membership of each community."),
]
