"""From a Dask table of edges to a graph whose rows stay on the workers."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from distributed import Client, Future, as_completed, default_client

from coterie.distributed.shards import Shards, shard_cuts
from coterie.distributed.tasks import Layout, share, submit, unzip
from coterie.errors import CoterieError
from coterie.graph.kinds import DIRECTED, MULTILAYER, SIGNED, TWO_MODE, kinds_of, refuse_kinds
from coterie.graph.sums import row_sums
from coterie.graph.two_mode import with_column_sides
from coterie.io.edges import Edges, Hint, check_size
from coterie.io.objects.frames import first_cells, from_frame, plain_column
from coterie.io.request import Request
from coterie.io.rows import check_total, merge_notes
from coterie.io.tables.columns import choose_columns, has_enemies
from coterie.kernels.build import merge_repeats
from coterie.runtime.sharding import by_entries

_MERGED_AT_ONCE = 4
_refuse = partial(refuse_kinds, "a run on a cluster", instead="detect on one machine")


def from_dask(frame: Any, request: Request) -> tuple[Edges, tuple[Any, ...], np.ndarray, list[str]]:
    """Shuffle the edges once, into sorted and merged rows, by the rules of one machine.

    Returns the nodes as `Edges` without any, and then what `merge` would.
    """
    try:
        client = default_client()
    except ValueError:
        raise CoterieError(
            "a Dask table needs a cluster: start a distributed.Client first, or pass "
            "frame.compute() to work on one machine"
        ) from None
    asked = {TWO_MODE: request.two_mode, DIRECTED: request.directed, MULTILAYER: request.layer}
    _refuse([kind for kind, value in asked.items() if value])
    names, heads = _sample(client, frame)
    chosen = choose_columns(names, heads, request)
    titles = {role: names[column] for role, column in chosen.roles.items()}
    weight = titles.get("weight", titles.get("sign"))
    exact = Request(weight, titles["source"], titles["target"], two_mode=request.two_mode)
    pending = {names[column]: role for column, role in chosen.pending.items()}
    partitions = client.compute(frame[[names[column] for column in chosen.used]].to_delayed())
    parts = [submit(client, _edges, part, n, exact, pending) for n, part in enumerate(partitions)]
    del partitions
    nodes, degrees = _all_nodes(client, parts)
    n_rows = int(degrees.sum()) // 2
    check_size(nodes.size, n_rows)

    cuts = shard_cuts(np.append(0, np.cumsum(degrees)))
    sent = share(client, (nodes, cuts, chosen.count_rows))
    dealt = [submit(client, _deal, part, sent) for part in parts]
    del parts, sent
    merged = [
        submit(client, _merge, hands, first, stop)
        for hands, (first, stop) in zip(
            unzip(client, dealt, cuts.size - 1), pairwise(cuts.tolist()), strict=True
        )
    ]
    del dealt
    indptrs, indices, weights, findings = unzip(client, merged, 4)
    del merged
    layout = Layout(client, cuts, indptrs)
    indptr = layout.whole_indptr()
    diagonals, mirrored, zeros, lightest, heaviest = zip(*client.gather(findings), strict=True)
    loops, n_pairs = np.concatenate(diagonals), int(indptr[-1]) // 2
    has_weights = weight is not None or chosen.count_rows
    is_mirrored = weight is not None and n_pairs > 0 and all(mirrored)
    unit = 2.0 if is_mirrored else 1.0
    weighted = has_weights and not (
        (not n_pairs or min(lightest) == max(heaviest) == unit) and np.isin(loops, (0, 1)).all()
    )
    values: Any = Shards(layout, weights, indptr[-1], np.float64) if weighted else np.empty(0)
    if weighted and is_mirrored:
        values = by_entries(_halved, indptr, [values], dtype=np.float64)
    check_total(row_sums(indptr, values) / 2, loops)
    counts = n_rows, sum(zeros) // 2, n_pairs, int(np.count_nonzero(loops))
    notes = merge_notes(*counts, mirrored=is_mirrored, weighted=has_weights, is_matrix=False)
    rows = indptr, Shards(layout, indices, indptr[-1], np.int32), values
    return Edges(nodes, np.empty(0), np.empty(0), notes=chosen.notes), rows, loops, notes


def _sample(client: Client, frame: Any) -> tuple[list[Any], list[list[str]]]:
    """The column names, and the first cells of the first partition that has any."""
    for partition in frame.to_delayed():
        names, heads = submit(client, _head, client.compute(partition)).result()
        if any(heads):
            break
    return names, heads


def _all_nodes(client: Client, parts: list[Future]) -> tuple[np.ndarray, np.ndarray]:
    """The sorted names, and how many rows each has. A bad row stops this at once."""
    tallies = [submit(client, _tally, part) for part in parts]
    while len(tallies) > 1:
        groups = range(0, len(tallies), _MERGED_AT_ONCE)
        tallies = [submit(client, _unite, tallies[at : at + _MERGED_AT_ONCE]) for at in groups]
    for part in as_completed(parts):
        if part.status == "error":
            part.result()
    nodes, degrees = tallies[0].result()
    return nodes.copy(), degrees


def _head(table: Any) -> tuple[list[Any], list[list[str]]]:
    return table.columns.tolist(), [first_cells(cells) for _, cells in table.items()]


def _edges(table: Any, number: int, request: Request, pending: dict[Any, str]) -> Edges:
    if any(has_enemies(plain_column(table[name]), role) for name, role in pending.items()):
        _refuse([SIGNED])
    try:
        edges = from_frame(table.drop(columns=list(pending)), request)._replace(attributes={})
        # One partition is no fair sample of the ids, so it is judged only if the headings differ.
        is_open = edges.hint in (Hint.DIFFERENT_WORDS, Hint.TWO_KINDS)
        shares_ids = is_open and len(with_column_sides(edges, None).nodes) > len(edges.nodes)
    except CoterieError as error:
        raise CoterieError(f"partition {number}, {error}") from None
    _refuse([TWO_MODE] * shares_ids + kinds_of(edges))
    return edges


def _tally(edges: Edges) -> tuple[np.ndarray, np.ndarray]:
    ends = (np.bincount(end, minlength=edges.nodes.size) for end in (edges.source, edges.target))
    return edges.nodes, sum(ends)  # type: ignore[return-value]


def _unite(tallies: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    filled = [tally for tally in tallies if tally[0].size]
    if len(filled) < 2:
        return (filled or tallies)[0]
    if all(nodes.dtype == np.int64 for nodes, _ in filled):
        low, high = min(int(t[0][0]) for t in filled), max(int(t[0][-1]) for t in filled)
        if high - low < 4 * sum(nodes.size for nodes, _ in filled):  # A table beats a sort.
            table = np.zeros(high - low + 1, np.int64)
            for nodes, counts in filled:
                table[nodes - low] += counts
            present = np.flatnonzero(table)
            return present + low, table[present]
    nodes, counts = map(np.concatenate, zip(*filled, strict=True))
    try:
        order = np.argsort(nodes, kind="stable")
    except TypeError:
        raise CoterieError("the nodes mix numbers and text: give both columns one type") from None
    nodes = nodes[order]
    firsts = np.flatnonzero(np.append(True, nodes[1:] != nodes[:-1]))
    return nodes[firsts], np.add.reduceat(counts[order], firsts)


def _deal(edges: Edges, shared: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each edge in both its rows, as sorted keys with signed weights, cut by shard."""
    nodes, cuts, count_rows = shared
    position = nodes.searchsorted(edges.nodes) if edges.nodes.size else np.empty(0, np.int64)
    source, target = position[edges.source], position[edges.target]
    keys = np.concatenate([source << 32 | target, target << 32 | source])
    given = np.ones(source.size) if count_rows else edges.weights
    weights = np.empty(0)
    if given is None:
        keys.sort()
    else:
        order = np.argsort(keys)
        keys, weights = keys[order], np.tile(np.where(source <= target, given, -given), 2)[order]
    bounds = keys.searchsorted(cuts << 32).tolist()
    return [(keys[low:high].copy(), weights[low:high].copy()) for low, high in pairwise(bounds)]


def _merge(hands: list[tuple[np.ndarray, np.ndarray]], first: int, stop: int) -> tuple[Any, ...]:
    keys, weights = map(np.concatenate, zip(*hands, strict=True))
    if weights.size:
        order = np.argsort(keys, kind="stable")
        keys, weights = keys[order], weights[order]
    else:
        keys.sort()
    indptr = keys.searchsorted(np.arange(first, stop + 1) << 32)
    indices = keys.astype(np.int32) - np.int32(first)  # The kernel finds loops by row number.
    del keys
    loops, zeros = np.zeros(stop - first), int(weights.size - np.count_nonzero(weights))
    mirrored = merge_repeats(indptr, indices, weights, loops)
    loops /= 2 if weights.size else 1  # A loop was dealt to its one row twice.
    indices, weights = indices[: indptr[-1]] + np.int32(first), weights[: indptr[-1]].copy()
    extremes = weights.min(initial=np.inf), weights.max(initial=0)
    return indptr, indices, weights, (loops, mirrored, zeros, *extremes)


def _halved(first: int, stop: int, indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights / 2
