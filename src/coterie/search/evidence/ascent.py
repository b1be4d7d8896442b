"""The climb from a start to the most evidence near it."""

from coterie.kernels.evidence import SIZE
from coterie.search.evidence.ground import Ground
from coterie.search.evidence.grouping import Grouping
from coterie.search.evidence.merging import Summit, connect_and_merge, merge_and_polish
from coterie.search.evidence.models import degree_variances
from coterie.search.evidence.splitting import halves, split, trees
from coterie.search.multilevel.level import identity

SIZE_WORTH_RIPPLES = 300
_TINY = 150
_ROUNDS, _WORTH_A_ROUND = 8, 0.002
# A group with this share of the graph is large enough to have swallowed a small one.
_GIANT = 0.05
_FEW, _SAMPLE_EVERY, _WORTH_THE_REST = 50, 10, 0.1


def climb(ground: Ground, grouping: Grouping) -> Summit:
    """Split, move and merge while the evidence rises enough to be worth the time."""
    if ground.large and not ground.is_weak(grouping.evidence):
        _split_where_it_pays(ground, grouping)
        return connect_and_merge(ground, ground.pooled(grouping))
    grouping, summit = merge_and_polish(ground, grouping)
    for _ in range(_ROUNDS):
        before = grouping.evidence
        if _nothing_hides(ground, grouping):
            break
        changed = split(ground, grouping, trees, crossing=True)
        if grouping.groups[:, SIZE].max() >= SIZE_WORTH_RIPPLES:
            changed |= split(ground, grouping, halves)
        if not changed:
            break
        grouping, summit = merge_and_polish(ground, ground.pooled(grouping))
        if grouping.evidence - before < _WORTH_A_ROUND * abs(before):
            break
    summit = summit or connect_and_merge(ground, grouping)
    ground.note_balanced(summit.grouping, identity(ground.base.n_nodes))
    return summit


def _nothing_hides(ground: Ground, grouping: Grouping) -> bool:
    """In a tiny graph, a group that the first pieces missed shows in uneven degrees or sizes."""
    if ground.base.n_nodes >= _TINY or ground.is_weak(grouping.evidence):
        return False
    seen, expected = degree_variances(grouping.groups, ground.base.n_nodes)
    sizes = grouping.groups[1:, SIZE]
    return bool((seen <= 1.7 * expected + 0.5).all() and sizes.max() <= 2 * sizes.min())


def _split_where_it_pays(ground: Ground, grouping: Grouping) -> None:
    """Search the giants and a sample of the rest; then all, if the sample hid much."""
    shares = grouping.groups[:, SIZE] / ground.base.n_nodes
    chosen = shares >= _GIANT
    chosen[1 :: _SAMPLE_EVERY if chosen.size > _FEW else 1] = True
    before = grouping.evidence
    split(ground, grouping, trees, chosen=chosen)
    share = shares[chosen].sum()
    if share < 0.9 and grouping.evidence - before > _WORTH_THE_REST * share * before:
        split(ground, grouping, trees)
