"""Recovery of planted groups: block models, LFR graphs and cliques."""

from functools import partial

from benchmarks import scores
from benchmarks.graphs import Case, lfr, shuffled
from benchmarks.suites import Suite
from coterie import generators


def _sbm(name: str, seed: int) -> Case:
    return shuffled(*generators.sbm(name, seed=seed), seed)


def _planted_clique(seed: int) -> Case:
    return shuffled(*generators.block_model([1980, 20], [0.01, 1.0], 0.01, seed=seed), seed)


SUITE = Suite(
    graphs={
        **{name: partial(_sbm, name) for name in generators.SBM_NAMES},
        **{f"lfr-{mixing}": partial(lfr, mixing=mixing) for mixing in (0.3, 0.5, 0.6)},
        "lfr-sparse": partial(lfr, mixing=0.3, degrees=(6, 30)),
        "lfr-sizes-15-4000": partial(lfr, n=30_000, mixing=0.3, sizes=(15, 4_000)),
        "ring-of-cliques": lambda seed: shuffled(*generators.ring_of_cliques(1_000, 5), seed),
        "planted-clique": _planted_clique,
    },
    scores={"NMI": scores.nmi, "smallest group": scores.smallest_group},
    seeds=3,
)
