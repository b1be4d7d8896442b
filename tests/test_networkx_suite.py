"""The installed NetworkX's own tests of Leiden and Louvain, run through our back end."""

import random

import networkx as nx
import pytest
from networkx.algorithms.community.tests import test_leiden, test_louvain

from coterie.interop import networkx as backend

# These expect what NetworkX's own search gives for a seed: its partition, order or count of levels.
PINNED = {
    "leiden_cpm_node_weights_on_G",
    "leiden_expected_stable_across_code_changes_cpm",
    "leiden_undirected_selfloops",
    "leiden_weights_matter",
    "louvain_directed_partition",
    "louvain_karate_club_partition",
    "louvain_none_weight_param",
    "louvain_petersen",
    "louvain_undirected_selfloops",
}
# NetworkX before 3.7 refuses these calls itself.
REFUSED = {"leiden_directed_not_implemented", "leiden_leiden_with_nx_backend"}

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
    # Some edit weights in place, which does not clear NetworkX's cache.
    with nx.config.backend_priority(algos=["coterie"]), nx.config(cache_converted_graphs=False):
        yield
    assert bool(calls) == (request.node.originalname.removeprefix("test_") not in REFUSED)
