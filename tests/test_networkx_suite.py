"""The installed NetworkX's own tests of Leiden and Louvain, run through our back end."""

import random

import networkx as nx
import pytest
from networkx.algorithms.community.tests import test_leiden, test_louvain

from coterie.interop import networkx as backend

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")

# These expect the very partition, or count of levels, that NetworkX's own search gives for a seed.
PINNED = {
    "leiden_cpm_node_weights_on_G",
    "leiden_expected_stable_across_code_changes_cpm",
    "leiden_undirected_selfloops",
    "leiden_weights_matter",
    "louvain_karate_club_partition",
    "louvain_none_weight_param",
    "louvain_petersen",
    "louvain_undirected_selfloops",
}
# These have directed graphs alone, or ask for another back end.
DECLINED = {
    "leiden_bipartite_graphs_modularity_directed",
    "leiden_directed_graphs_modularity",
    "leiden_directed_not_implemented",
    "leiden_directed_selfloops",
    "leiden_directed_weights_matter",
    "leiden_edge_wts",
    "leiden_leiden_with_nx_backend",
    "louvain_directed_partition",
    "louvain_directed_selfloops",
}

for module in (test_leiden, test_louvain):
    for name, value in vars(module).items():
        short = module.__name__.rpartition("_")[2] + name.removeprefix("test")
        if name.startswith("test_") and short not in PINNED:
            # They skip themselves unless a back end has priority as they are collected.
            marks = getattr(value, "pytestmark", [])
            value.pytestmark = [mark for mark in marks if mark.name != "skipif"]
            globals()[f"test_{short}"] = value
        elif name in ("G", "small_G", "singletons"):  # their fixtures
            globals()[name] = value


@pytest.fixture(autouse=True)
def through_our_back_end(request, monkeypatch):
    calls, convert = [], backend.convert_from_nx
    monkeypatch.setattr(
        backend, "convert_from_nx", lambda *a, **k: calls.append(a) or convert(*a, **k)
    )
    random.seed(0)
    with nx.config.backend_priority(algos=["coterie"]):
        yield
    assert bool(calls) == (request.node.originalname.removeprefix("test_") not in DECLINED)
