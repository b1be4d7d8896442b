"""A posterior in plain words."""

import textwrap
from typing import Any

from coterie.phrases import counted
from coterie.results.summary import summarize

# With fewer effective draws, the Monte Carlo error is over a tenth of the s.d.
_FEW_DRAWS = 100


def summarize_posterior(facts: dict[str, Any]) -> str:
    """Put `Posterior.describe` into words."""
    paragraphs = [*facts["remarks"], _memberships(facts), _trust(facts)]
    if unused := facts["k"] - facts["n_communities"]:
        paragraphs.append(f"No node's first choice: {unused:,} of the {facts['k']:,} communities.")
    headline, _, table = summarize(facts).partition("\n\n")
    return "\n".join([headline, *(textwrap.fill(text, 100) for text in paragraphs), "", table])


def _memberships(facts: dict[str, Any]) -> str:
    if facts["mixed"]:
        nodes = counted(facts["n_overlapping_nodes"], "node")
        return f"With a share of {facts['threshold']:g} or more in several communities: {nodes}."
    nodes = counted(facts["n_unsure_nodes"], "node")
    return f"Placed with less than {facts['sure_from']:.0%} probability: {nodes}."


def _trust(facts: dict[str, Any]) -> str:
    if facts["inference"] == "variational":
        return (
            "This is a variational fit: it estimates the memberships, but has no intervals, R-hat "
            "or effective sample size."
        )
    figures = f"worst R-hat {facts['r_hat']:.3f}, least effective sample size {facts['ess']:,.0f}"
    if disputed := facts["n_nodes_in_dispute"]:
        verdict = (
            f"The chains DISAGREE on {counted(disputed, 'node')} ({figures}): do not rely on the "
            "figures of those nodes. Try more draws, or another k."
        )
    elif facts["ess"] < _FEW_DRAWS:
        verdict = f"The chains agree, but are short ({figures}): take more draws."
    else:
        verdict = f"The chains agree ({figures})."
    if facts["mixed"] and not facts["draws_kept"]:
        verdict += " The draws were too many to keep, so quantiles come from a fitted beta."
    return verdict
