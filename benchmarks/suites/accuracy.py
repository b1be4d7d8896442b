"""Agreement with the known classes of 16 real graphs (largest component, unweighted)."""

from benchmarks import scores
from benchmarks.graphs import real
from benchmarks.suites import Suite

_NAMES = [
    *("karate", "dolphins", "football", "polbooks", "polblogs-lcc", "email-eu-core"),
    *("primary-school", "high-school", "cora", "citeseer", "pubmed", "wiki"),
    *("amazon-photo", "amazon-computers", "coauthor-cs", "coauthor-physics"),
]

SUITE = Suite(
    graphs={name: lambda seed, name=name: real(name, labelled=True) for name in _NAMES},
    scores={"AMI": scores.ami, "modularity": scores.modularity},
)
