"""What is said of each community, and the workbook's sheets that say it."""

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import coterie as ct
from coterie.results.profiles import Profiles
from coterie.results.traits import traits
from coterie.results.verdict import verdict_of

CODES = np.arange(60) // 30


def typical(values, codes=CODES):
    k = codes.max() + 1
    found = traits({"a": np.array(values, object)}, codes, k)
    return [found[0].typical(code) for code in range(k)] if found else None


def staffed(**attributes):
    graph = ct.Graph(
        nx.ring_of_cliques(3, 20), nodes=pd.DataFrame({"node": range(60)} | attributes)
    )
    return ct.Partition(graph, np.arange(60) // 20, "given", {}, 0)


def sheets(result, path):
    ct.save(result, path)
    assert ct.load(path).to_dict() == result.to_dict()
    return pd.read_excel(path, None, keep_default_na=False)


@pytest.mark.parametrize("gap", ["unknown", "refused", "", None, float("nan")])
@pytest.mark.parametrize("kind", [int, str, lambda age: f"{age}.0"])
def test_an_amount_with_a_word_among_it_has_medians(gap, kind):
    assert typical([gap, *map(kind, range(21, 80))]) == ["median 35", "median 64.5"]


def test_codes_are_no_amounts():
    assert typical([3] * 20 + [4] * 40) == ["3 (67%)", "4 (100%)"]
    assert typical(["K"] * 30 + list("123112") * 5) == ["K (100%)", "1 (50%)"]
    assert typical([f"0{2100 + at}" for at in range(60)]) is None


def test_what_few_members_share_is_not_disclosed(tmp_path):
    dates = [f"19{40 + at}-03-14" for at in range(60)]
    dates[1] = dates[2] = dates[0]
    assert typical(dates) is None
    assert typical(["x", "x"], np.array([0, 0])) is None
    assert typical([1.5, 2.5, 7.5, 8.5, 9.5], np.array([0, 0, 1, 1, 1])) == [None, "median 8.5"]
    assert typical([19700101, 19800314, 19900101], np.zeros(3, int)) == ["median 19,800,000"]
    assert typical(["unknown"] * 60) is None
    result = staffed(born=dates)
    assert Profiles(result, result.graph.attributes).traits == []


def test_a_community_is_named_by_what_sets_it_apart_or_by_its_key_members():
    team = ["Sales"] * 18 + list("abcdefghijklmnopqrstuv") + ["Sales"] * 20
    result = staffed(team=team, floor=[2] * 40 + [7] * 20, firm="Acme", age=np.arange(60) + 20)
    profiles = Profiles(result, result.graph.attributes)
    assert profiles.names[2] == "floor: 7"
    assert profiles.distinction(2).startswith("floor: 7 (100%), against 33% overall; ")
    assert "age: median 69.5, against 49.5 overall" in profiles.distinction(2)
    assert "Acme" not in "".join(map(profiles.distinction, range(3)))
    result = staffed(team=team)
    assert Profiles(result, result.graph.attributes).names == [
        "team: Sales, around 0",
        "Around 20 and 21",
        "team: Sales, around 40",
    ]


def test_attributes_drawn_at_random_seldom_set_a_community_apart():
    random, codes = np.random.default_rng(0), np.arange(600) // 12
    columns = {f"kind {at}": random.choice(list("abc"), 600) for at in range(50)}
    columns |= {f"amount {at}": random.random(600) for at in range(50)}
    assert sum(trait.contrast.any() for trait in traits(columns, codes, 50)) <= 10


def test_the_workbook_has_the_verdict_and_a_row_for_each_community(tmp_path):
    names = ["=1+1", "Smith, John", *(f"n{at}" for at in range(2, 60))]
    result = staffed(name=names, team=["Sales"] * 20 + [None] * 40)
    book = sheets(result, tmp_path / "found.xlsx")
    assert list(book) == ["communities", "verdict", "by community", "coterie"]
    assert book["verdict"].columns[1] == "These communities are more than chance"
    assert book["verdict"].iloc[0, 1].startswith("The network has 3 communities.")
    assert book["by community"].iloc[0].to_dict() == {
        "community": 0,
        "name": "team: Sales",
        "size": 20,
        "key members": '=1+1, "Smith, John", n2, n3, n4',
        "what sets it apart": "team: Sales (100%), against 33% overall",
    }
    assert book["by community"]["name"].tolist()[1:] == ["Around n20 and n21", "Around n40 and n41"]
    cells = openpyxl.load_workbook(tmp_path / "found.xlsx")["by community"]["D"]
    assert {cell.data_type for cell in cells} == {"s"}


def test_noise_is_noise_in_the_summary_the_notebook_and_the_workbook(tmp_path):
    network = nx.gnm_random_graph(2000, 2000, seed=1)
    result, pieces = ct.detect(network), nx.number_connected_components(network)
    for text in result.summary(), result._repr_html_():
        assert "No communities among 2,000 nodes" in text
        assert f"{pieces} disconnected pieces" in text
        assert "best connected" not in text and "Modularity" not in text
    book = sheets(result, tmp_path / "noise.xlsx")
    assert book["verdict"].columns[1] == "No communities were found"
    assert list(book["by community"]) == ["community", "name", "size"]
    assert book["by community"]["name"].tolist() == [f"Piece {at}" for at in range(pieces)]


def test_notes_lose_their_advice_on_options():
    notes = (
        "Directions were added up; directed=True (--directed) keeps them.",
        "Read the column 'a'. Choose another with --weight. Skipped 2 rows.",
        "Merged 3 repeats.",
    )
    graph = ct.Graph(ct.Graph(nx.path_graph(3)).to_edges()._replace(notes=notes))
    assert verdict_of(ct.detect(graph)).notes == [
        "Directions were added up.",
        "Read the column 'a'. Skipped 2 rows.",
        "Merged 3 repeats.",
    ]
