"""The evidence of a partition, as docs/evidence.md derives it.

A *mass* is a row of sums that describes a node or a group. Each group adds its terms to one row of
*totals*, and the evidence is a function of that row, so any change is scored in constant time.
Group 0 is the background, and is often empty.
"""

import math

import numpy as np

from coterie.kernels.jit import helper, kernel

# Columns of a mass: nodes, sum of degrees, inner edges, sum of degree * (degree - 1), and sum of
# the inner edges' weight ranks.
SIZE, VOLUME, EDGES, STUB_PAIRS, RANKS = range(5)
STAT_COLUMNS = 5

# Entries of a model. FLOOR is the link rate that a community must beat, and LEAD the community
# with the most outer links.
BY_DEGREE, WEIGHTED, N_NODES, N_EDGES, NULL_TERM, FLOOR, LEAD = range(7)
# Moves may keep groups from LEAST_SIZE (0 for no limits) to MOST_SIZE nodes. With LABELS_FREE the
# partition costs nothing to state, which leaves the likelihood.
LEAST_SIZE, MOST_SIZE, LABELS_FREE = range(7, 10)
MODEL_ENTRIES = 10

# Entries of the totals. SPREAD sums pairs of nodes (uniform null) or of outer stubs (degree null).
GROUPS, COMMUNITIES, SIZE_TERM, FIT, COUNT_COST, INNER, SPREAD, LEAD_STUBS, LOOSE, RANK_SUM = range(
    10
)
TOTAL_ENTRIES = 10

BACKGROUND = 0
_BACKGROUND_PRIOR = 0.1
_WEIGHT_EFFECT_SCALE = 10.0
_LOG_2 = math.log(2)
_LOG_FACTORIALS = np.array([math.lgamma(value + 1) for value in range(2048)])


@helper
def log_factorial(value: float) -> float:
    if value < _LOG_FACTORIALS.size:
        return _LOG_FACTORIALS[np.uint64(max(value, 0.0))]
    return (value + 0.5) * math.log(value) - value + 0.5 * math.log(2 * math.pi) + 1 / (12 * value)


@helper
def log_choose(total: float, chosen: float) -> float:
    if total < 1e7:
        return log_factorial(total) - log_factorial(chosen) - log_factorial(total - chosen)
    # The difference of two huge factorials would round away the nats that decide a move.
    chosen = min(chosen, total - chosen)
    falling = chosen * (math.log(total) - 1) - (total - chosen + 0.5) * math.log1p(-chosen / total)
    return falling - log_factorial(chosen)


@helper
def _log_add(one: float, other: float) -> float:
    gap = abs(one - other)
    return max(one, other) + (math.log1p(math.exp(-gap)) if gap < 30 else 0.0)


@helper
def is_community(model: np.ndarray, size: float, volume: float, edges: float, ranks: float) -> bool:
    """Whether a group's links are denser or heavier than chance. Ranks average one half."""
    pairs = volume * volume / 2 if model[BY_DEGREE] else size * (size - 1) / 2
    return max(edges, 2 * ranks) > model[FLOOR] * pairs


@kernel
def add_group(
    totals: np.ndarray,
    sign: float,
    model: np.ndarray,
    group: int,
    size: float,
    volume: float,
    edges: float,
    stub_pairs: float,
    ranks: float,
) -> None:
    """Add one group's terms to ``totals``, or with a sign of -1 take them away."""
    if size == 0:
        return
    totals[GROUPS] += sign
    totals[SIZE_TERM] += sign * log_factorial(size)
    if group == BACKGROUND or not is_community(model, size, volume, edges, ranks):
        totals[LOOSE] += sign * stub_pairs
        return
    n, m = model[N_NODES], model[N_EDGES]
    if model[BY_DEGREE]:
        outer = volume - 2 * edges
        fit = log_factorial(outer) + log_factorial(edges) + edges * _LOG_2 - log_factorial(volume)
        fit += edges * stub_pairs / (volume * (volume - 1))  # Expected self-loops.
        possible_counts = volume / 2 * (1 if model[WEIGHTED] else 1 - volume / (2 * m))
        if group == model[LEAD]:
            totals[LEAD_STUBS] += sign * outer
        totals[SPREAD] += sign * outer * (outer - 1)
    else:
        pairs = size * (size - 1) / 2
        fit = -log_choose(pairs, edges)
        possible_counts = min(pairs, m, n * (n - 1) / 2 - m)
        totals[SPREAD] += sign * pairs
    totals[COMMUNITIES] += sign
    totals[FIT] += sign * fit
    totals[COUNT_COST] += sign * math.log(1 + possible_counts)
    totals[INNER] += sign * edges
    totals[RANK_SUM] += sign * ranks


@helper
def add_mass(
    totals: np.ndarray, sign: float, model: np.ndarray, group: int, stats: np.ndarray, row: int
) -> None:
    add_group(
        totals,
        sign,
        model,
        np.int64(group),
        stats[row, SIZE],
        stats[row, VOLUME],
        stats[row, EDGES],
        stats[row, STUB_PAIRS],
        stats[row, RANKS],
    )


@helper
def copy_totals(source: np.ndarray, target: np.ndarray) -> None:
    for entry in range(TOTAL_ENTRIES):
        target[entry] = source[entry]


@helper
def _log_partition_prior(totals: np.ndarray, n: float) -> float:
    k = totals[GROUPS]
    any_sizes = totals[SIZE_TERM] - log_factorial(n) - log_choose(n - 1, k - 1)
    equal_sizes = -n * math.log(k)
    flag = _BACKGROUND_PRIOR / k if totals[COMMUNITIES] < k else 1 - _BACKGROUND_PRIOR
    return _log_add(any_sizes, equal_sizes) + log_factorial(k) + math.log(flag / (2 * k * (k - 1)))


@helper
def _log_outer_pairings(stubs: float, lead: float, spread: float, loose: float) -> float:
    """Ways to pair the outer stubs with no pair inside a community, and none on one node.

    The lead community's stubs choose their partners first, and the rest pair among themselves.
    """
    others = stubs - lead
    pairs_left = (others - lead) / 2
    ways = log_factorial(others) - log_factorial(pairs_left)
    if pairs_left > 0:
        allowed = others * (others - 1) - (spread - lead * (lead - 1))
        ways += pairs_left * (math.log(allowed / (2 * others * (others - 1))) - loose / allowed)
    return ways


@helper
def _weight_evidence(inner: float, rank_sum: float, m: float) -> float:
    """From the rank sum of the inner edges, at even odds that the weights say nothing."""
    variance = inner * (m - inner) * (m + 1) / (12 * m * m)
    if variance <= 0:
        return 0.0
    widening = 1 + _WEIGHT_EFFECT_SCALE**2
    z = (rank_sum - inner / 2) * _WEIGHT_EFFECT_SCALE / math.sqrt(variance * widening)
    if z < -20:
        return -_LOG_2
    log_ratio = z * z / 2 + math.log(math.erfc(-z / math.sqrt(2)) / math.sqrt(widening))
    return _log_add(log_ratio, 0.0) - _LOG_2


@kernel
def evidence_of(totals: np.ndarray, model: np.ndarray) -> float:
    """The evidence in nats. Fewer than two groups are no communities at all, and have none."""
    if totals[GROUPS] < 2:
        return 0.0
    n, m = model[N_NODES], model[N_EDGES]
    outer = m - totals[INNER]
    evidence = model[NULL_TERM] + totals[FIT] - totals[COUNT_COST]
    if not model[LABELS_FREE]:
        evidence += _log_partition_prior(totals, n)
    if model[BY_DEGREE]:
        evidence -= _log_outer_pairings(
            2 * outer, totals[LEAD_STUBS], totals[SPREAD], totals[LOOSE]
        )
        if totals[GROUPS] == 2 and totals[COMMUNITIES] == 2:
            evidence += totals[COUNT_COST] / 2  # Either count fixes the other.
    else:
        evidence -= log_choose(n * (n - 1) / 2 - totals[SPREAD], outer)
    if model[WEIGHTED]:
        evidence += _weight_evidence(totals[INNER], totals[RANK_SUM], m)
    return evidence


@kernel
def fit_model(groups: np.ndarray, model: np.ndarray, totals: np.ndarray) -> float:
    """Set the model's floor and lead for these groups, fill ``totals``, and return the evidence."""
    n, m = model[N_NODES], model[N_EDGES]
    inner = pairs = 0.0
    for group in range(1, groups.shape[0]):
        inner += groups[group, EDGES]
        pairs += groups[group, SIZE] * (groups[group, SIZE] - 1) / 2
    if model[BY_DEGREE]:
        model[FLOOR] = 1 / (2 * m)
    else:
        model[FLOOR] = (m - inner) / max(n * (n - 1) / 2 - pairs, 1.0)
    most_outer = -1.0
    model[LEAD] = -1
    for group in range(1, groups.shape[0]):
        size, volume, edges = groups[group, SIZE], groups[group, VOLUME], groups[group, EDGES]
        outer = volume - 2 * edges
        if outer > most_outer and is_community(model, size, volume, edges, groups[group, RANKS]):
            model[LEAD], most_outer = group, outer
    for entry in range(TOTAL_ENTRIES):
        totals[entry] = 0
    for group in range(groups.shape[0]):
        add_mass(totals, 1.0, model, group, groups, group)
    return evidence_of(totals, model)


@kernel
def log_choose_exactly(total: float, chosen: float) -> float:
    return log_choose(total, chosen)
