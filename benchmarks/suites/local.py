"""`local_clique`, by default and as published, on planted groups and on cora."""

from benchmarks import scores
from benchmarks.graphs import real
from benchmarks.suites import Suite, planted

SUITE = Suite(
    graphs={**planted.SUITE.graphs, "cora": lambda seed: real("cora", labelled=True)},
    scores={"NMI": scores.nmi, "AMI": scores.ami},
    methods=("local", "local-4.1"),
    seeds=4,
    memory=False,
)
