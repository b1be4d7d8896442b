"""Time on real and generated graphs of up to 10 million edges."""

from functools import partial

from benchmarks import scores
from benchmarks.graphs import heavy_tailed, lfr, real
from benchmarks.suites import Suite

_NAMES = ["email-enron", "epinions", "twitter-cannes2013", "gowalla", "com-dblp"]
_lfr = partial(lfr, mixing=0.4, degrees=(20, 200), sizes=(20, 1_000))

SUITE = Suite(
    graphs={
        **{name: lambda seed, name=name: real(name) for name in _NAMES},
        "lfr-1m": partial(_lfr, n=100_000),
        "heavy-tailed-1m": partial(heavy_tailed, edges=1_000_000),
    },
    large_graphs={
        "lfr-3m": partial(_lfr, n=300_000),
        "lfr-10m": partial(_lfr, n=1_000_000),
        "heavy-tailed-10m": partial(heavy_tailed, edges=10_000_000),
    },
    scores={"NMI": scores.nmi, "modularity": scores.modularity},
    methods=("detect", "modularity", "leiden", "plm"),  # Infomap would take most of the run.
    repeats=3,
)
