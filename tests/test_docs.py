"""The Python examples of each page run as written, in order."""

import re
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import distributed
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.neighbors import kneighbors_graph

import coterie as ct

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
# The tutorial mixes in commands, so test_cli.py runs it.
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if page.stem != "tutorial" and EXAMPLE.search(page.read_text("utf-8"))
]


def write_the_files_that_pages_name():
    network = nx.planted_partition_graph(10, 8, 0.9, 0.02, seed=0)
    edges = "u" + nx.to_pandas_edgelist(network).astype(str)
    for name in "edges.csv", "monday.csv":
        edges.to_csv(name, index=False)
    edges[5:].to_csv("tuesday.csv", index=False)
    Path("edges").mkdir()
    nx.to_pandas_edgelist(network).to_parquet("edges/part-0.parquet")
    days = np.datetime64("2020-01-01") + np.arange(len(edges)) % 2
    edges.assign(time=days).to_csv("contacts.csv", index=False)
    people = [(f"u{node}", f"Person {node}", f"Team {node // 8}") for node in network]
    pd.DataFrame(people, columns=["id", "name", "team"]).to_csv("people.csv", index=False)
    nx.write_gml(nx.les_miserables_graph(), "lesmiserables.gml")


def the_names_that_pages_assume():
    graph, edges = ct.read("edges.csv"), pd.read_csv("edges.csv")
    points = make_moons(200, noise=0.05, random_state=0)[0]
    return {
        "ct": ct,
        "np": np,
        "pd": pd,
        "graph": graph,
        "earlier": ct.detect(graph),
        "affinities": graph.adjacency,
        "frame": edges.assign(payer=edges.source, payee=edges.target, amount=2.5, calls=3),
        "points": points,
        "table": pd.DataFrame(points, columns=["x", "y"]),
        "neighbours": kneighbors_graph(points, 15),
        "returns": np.random.default_rng(0).normal(size=(200, 20)),
        "sc": Mock(),  # Scanpy is no dependency, so `cells` makes the neighbours.
    }


def cells(points, links):
    anndata = pytest.importorskip("anndata")
    return anndata.AnnData(points, obsp={"connectivities": links.maximum(links.T)})


@pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A cluster inside this process stands in for any address.
    loopback = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    local = partial(distributed.Client, processes=False, n_workers=1, **loopback)
    monkeypatch.setattr(distributed, "Client", lambda *_, **__: local())
    write_the_files_that_pages_name()
    names, text = the_names_that_pages_assume(), page.read_text("utf-8")
    for example in EXAMPLE.finditer(text):
        if "adata" in example[1]:
            names.setdefault("adata", cells(names["points"], names["neighbours"]))
        # Blank lines in front make a traceback point at the page's own line.
        code = "\n" * text.count("\n", 0, example.start(1)) + example[1]
        exec(compile(code, page, "exec"), names)
