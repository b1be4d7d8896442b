"""Recursive bisection: the loop of Algorithms 3.1, 3.2 and 4.1 in Ouyang (2015).

A *rule* looks at one block of nodes and proposes a `Split`. A block is a `Level` whose channel 0
holds the weights and whose mass column 0 is x, as `form_level` makes them. Algorithm 3.2 is::

    level, unit = form_level(graph.indptr, graph.indices, graph.weights)
    labels = divide(level, SignRule(p / unit, force=True), context, components_first=False).leaves
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coterie.graph.sums import row_sums
from coterie.multilevel.blocks import Blocks
from coterie.multilevel.level import Level, components, identity
from coterie.multilevel.moves import Form, move_nodes
from coterie.runtime.context import Context
from coterie.spectra.cuts import cut_changes
from coterie.spectra.eigen import Operator, dot, leading_eigenpairs

_ROUNDING = 1e-9
# An eigenvector may peel off one component at a time, which takes quadratic time.
_MOST_COMPONENTS = 256

# Only signs are read, and refinement mends the few that a rough vector has wrong.
_FINE_SOLVE, _ROUGH_SOLVE = (1e-5, 400), (1e-3, 120)


class Split(NamedTuple):
    """``sides`` marks one of the two parts, or is None to leave the block whole.

    ``gain`` is ``threshold * x(one part) * x(the other) - cut``.
    """

    sides: np.ndarray | None
    threshold: float
    gain: float


Rule = Callable[[Level, Context], Split]


@dataclass(frozen=True, slots=True)
class Division:
    """A binary tree of blocks, numbered from the root, 0, with parents before their children.

    A block holds the nodes ``order[start : start + size]`` and ``inside`` is the weight of their
    links. ``threshold`` and ``gain`` are NaN where no rule was asked: for a single node, and for a
    block that fell into its components. ``leaves`` gives each node's last block.
    """

    order: np.ndarray
    leaves: np.ndarray
    parent: np.ndarray
    start: np.ndarray
    size: np.ndarray
    inside: np.ndarray
    threshold: np.ndarray
    gain: np.ndarray


def divide(
    level: Level, rule: Rule, context: Context, *, components_first: bool = True
) -> Division:
    """Split blocks until the rule leaves each whole. Every leaf is connected.

    A disconnected block falls into its components: at once, or without ``components_first`` only
    if the rule leaves it whole or it has hundreds. They are then put to the rule in their turn.
    """
    order, leaves = identity(level.n_nodes), np.zeros(level.n_nodes, np.int32)
    rows: list[list[float]] = []

    def record(parent: int, start: int, size: int, inside: float) -> int:
        rows.append([parent, start, size, inside, np.nan, np.nan])
        return len(rows) - 1

    waiting = [(level, record(-1, 0, level.n_nodes, total_weight(level)))] if order.size else []
    while waiting:
        block, number = waiting.pop()
        start, size = int(rows[number][1]), block.n_nodes
        parts, count = components(block.indptr, block.indices)
        if block.indices.size and count <= (1 if components_first else _MOST_COMPONENTS):
            context.on_sweep()
            split = rule(block, context)
            if split.sides is not None or count == 1:
                rows[number][4:] = split.threshold, split.gain
            if split.sides is not None:
                parts, count = split.sides.astype(np.int32), 2
        if count == 1:
            leaves[order[start : start + size]] = number
            continue

        rank = np.empty(count, np.int32)
        rank[np.argsort(-np.bincount(parts), kind="stable")] = identity(count)
        blocks = Blocks(block, rank[parts], count)
        order[start : start + size] = order[start : start + size][blocks.members]
        starts, inside = blocks.starts.tolist(), rows[number][3]
        for part in range(count):
            first, stop = starts[part : part + 2]
            if 0 < part < count - 1:  # Components leave one at a time, to keep the tree binary.
                number = record(number, start + first, size - first, max(inside, 0))
            if stop - first == 1:
                leaves[order[start + first]] = record(number, start + first, 1, 0)
                continue
            child = blocks.cut_out(blocks.starts[part : part + 2], context.pool)
            weight = total_weight(child)
            waiting.append((child, record(number, start + first, stop - first, weight)))
            inside -= weight
    columns = np.array(rows).reshape(-1, 6).T
    return Division(order, leaves, *columns[:3].astype(np.int64), *columns[3:])


@dataclass(frozen=True, slots=True)
class SignRule:
    """Split by the signs of the leading eigenvector of ``A - resolution * x x^T``, if that gains.

    With ``zero_rows`` the diagonal makes each row sum to 0, as in (3.17) for modularity; otherwise
    the diagonal is 0, as in the clique matrix. ``refine`` then moves single nodes across the cut.
    With ``force`` a block whose pairs sum to less than 0 (whose density is under p) is always
    split: by the signs or, where they are all alike, at the best point in the vector's order.
    """

    resolution: float
    zero_rows: bool = False
    force: bool = False
    refine: bool = False

    def __call__(self, block: Level, context: Context) -> Split:
        form = Form(block.channels[0], block.stats.reshape(-1), self.resolution)
        x, total = form.x, form.x.sum()
        if self.resolution <= 0:
            return Split(None, self.resolution, 0.0)
        diagonal = self.resolution * x * x
        if self.zero_rows:
            diagonal = self.resolution * total * x - row_sums(block.indptr, form.weights)
        operator = form_operator(block, form, diagonal=diagonal)
        vector = leading_vector(operator, context, rough=self.refine)
        sides = vector < -_ROUNDING
        forced = self.force and 2 * total_weight(block) < self.resolution * (total**2 - dot(x, x))
        if forced and not sides.any():
            order, cuts = sweep_cuts(block, vector)
            stats = x[order].cumsum()[:-1]
            sides[order[: 1 + np.argmax(self.resolution * stats * (total - stats) - cuts)]] = True
        if self.refine and sides.any():
            sides = refine_sides(block, form, sides, context)
        gain = split_gain(block, form, sides, context)
        return Split(sides if gain > 0 or forced else None, self.resolution, gain)


def total_weight(block: Level) -> float:
    weights = block.channels[0]
    return float(weights.sum(dtype=np.float64) if weights.size else block.indices.size) / 2


def form_operator(block: Level, form: Form, **terms: np.ndarray) -> Operator:
    rows = block.indptr, block.indices, form.weights
    return Operator(*rows, x=form.x, resolution=form.resolution, **terms)


def leading_vector(operator: Operator, context: Context, *, rough: bool) -> np.ndarray:
    tolerance, steps = _ROUGH_SOLVE if rough else _FINE_SOLVE
    return leading_eigenpairs(
        operator,
        1,
        seed=int.from_bytes(context.order(12).astype(np.uint8).tobytes()),
        pool=context.pool,
        tolerance=tolerance,
        steps=steps,
        on_restart=context.on_sweep,
    )[1][:, 0]


def cut_weight(block: Level, sides: np.ndarray, context: Context) -> float:
    adjacency = Operator(block.indptr, block.indices, block.channels[0])
    return float(adjacency.apply(sides.astype(np.float64), context.pool)[~sides].sum())


def split_gain(block: Level, form: Form, sides: np.ndarray, context: Context) -> float:
    """What parting the two sides adds to the form; 0 where that is within rounding."""
    expected = form.resolution * form.x[sides].sum() * form.x[~sides].sum()
    gain = float(expected - cut_weight(block, sides, context))
    return gain if abs(gain) > _ROUNDING * expected else 0.0


def sweep_cuts(block: Level, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes in the vector's order, and the weight that each of the n - 1 cuts of it severs."""
    order, _, changes = cut_changes(block, vector)
    return order, np.maximum(changes.cumsum()[:-1], 0)


def refine_sides(block: Level, form: Form, sides: np.ndarray, context: Context) -> np.ndarray:
    """Move single nodes across a cut while that raises the form. Both sides stay occupied."""
    labels, count = move_nodes(context, block, form, (sides.astype(np.int32), 2), settled=0.001)
    if count == 1:
        return sides
    if count == 2:
        return labels == 1
    # Some nodes would rather stand apart: each takes the side that costs it less.
    first, second = np.argsort(-np.bincount(labels, form.x), kind="stable")[:2]
    signs = (labels == first).astype(np.float64) - (labels == second)
    moved = np.where(signs, signs, form_operator(block, form).apply(signs, context.pool)) > 0
    return max(sides, moved, key=lambda option: split_gain(block, form, option, context))
