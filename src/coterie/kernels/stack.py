"""The levels of a tiny graph, held in one block so that a kernel can make them."""

from typing import NamedTuple

import numpy as np

from coterie.kernels.evidence import EDGES, RANKS, STAT_COLUMNS, WEIGHTED, fit_model
from coterie.kernels.groups import add_rows, count_up, fill, sort_by_group
from coterie.kernels.jit import helper
from coterie.kernels.links import aggregate_rows

# What a link carries: edges, their ranks, those sharpened to a mean of 1, and what moves may see.
COUNTS, RANK_SUMS, SHARP, VISIBLE = range(4)


class Stack(NamedTuple):
    """Tier 0 is the graph. The first seven arrays have a row for each tier, as long as its."""

    sizes: np.ndarray
    indptr: np.ndarray
    indices: np.ndarray
    channels: np.ndarray
    stats: np.ndarray
    holders: np.ndarray  # for each node, the node of the next tier that holds it
    labels: np.ndarray
    model: np.ndarray
    groups: np.ndarray
    totals: np.ndarray  # the groups' own, then three rows of scratch
    scales: np.ndarray
    # Scratch. ``zeros`` must be left as it was found.
    integers: np.ndarray
    floats: np.ndarray
    zeros: np.ndarray
    marks: np.ndarray
    starts: np.ndarray


@helper
def channel_size(stack: Stack, tier: int, channel: int) -> int:
    """0 where the kernels should get an empty channel: one of all ones, or ranks that are not."""
    is_empty = tier == 0 if channel == COUNTS else not stack.model[WEIGHTED]
    return 0 if is_empty else stack.indices.shape[1]


@helper
def coarsen(stack: Stack, tier: int, count: int) -> None:
    """Make the next tier from this one's holders."""
    n, above = stack.sizes[tier], tier + 1
    holder, stats, indptr = stack.holders[tier][:n], stack.stats[above], stack.indptr[above]
    rising, members, starts = (
        stack.integers[0][: n + 1],
        stack.integers[1][:n],
        stack.starts[: count + 1],
    )
    count_up(rising)
    fill(starts, 0.0)
    sort_by_group(rising[:n], holder, starts, members)
    for row in range(count):
        fill(stats[row], 0.0)
    add_rows(stack.stats[tier], holder, stats)
    for channel in range(VISIBLE if stack.model[WEIGHTED] else 1):
        inner = stack.floats[0][:count]
        fill(inner, 0.0)
        aggregate_rows(
            stack.indptr[tier], stack.indices[tier],
            stack.channels[tier][channel][: channel_size(stack, tier, channel)], holder,
            members, starts, rising, stack.zeros[0], stack.integers[2],
            indptr[1:], inner, stack.indices[above], stack.channels[above][channel],
        )  # fmt: skip
        for row in range(0 if channel == SHARP else count):
            stats[row, EDGES if channel == COUNTS else RANKS] += inner[row]
    indptr[0] = 0
    for row in range(count):
        indptr[row + 1] += indptr[row]
    stack.sizes[above] = count


@helper
def set_groups(stack: Stack, tier: int, first: int) -> float:
    """Give the nodes of a tier the groups from ``first`` on, one each, and return the evidence."""
    n = stack.sizes[tier]
    fill(stack.groups[0], 0.0)
    for node in range(n):
        stack.labels[tier, node] = first + node
        for column in range(STAT_COLUMNS):
            stack.groups[first + node, column] = stack.stats[tier, node, column]
    return fit_model(stack.groups[: first + n], stack.model, stack.totals[0])
