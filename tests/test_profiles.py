"""What is said of each community, and the workbook's sheets that say it."""

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import coterie as ct
from coterie.results.profiles import Profiles
from coterie.results.remarks import remarks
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


def with_strays():
    """A clique in a random background, two separate pairs and a lone node."""
    loose = nx.compose(nx.fast_gnp_random_graph(300, 0.1, seed=0), nx.complete_graph(20))
    return nx.disjoint_union_all([loose, nx.path_graph(2), nx.path_graph(2), nx.empty_graph(1)])


def test_the_background_and_small_pieces_are_not_counted_as_communities(tmp_path):
    network = with_strays()
    result, small = ct.detect(network), nx.number_connected_components(network) - 1
    loose = int(result.in_background.sum())
    assert loose == 280
    for text in " ".join(result.summary().split()), " ".join(verdict_of(result).remarks):
        assert f"Not counted as communities: {small} small pieces" in text
        assert f"In no community: {loose} nodes" in text
    assert result.summary().startswith("1 community among 305 nodes")
    table = sheets(result, tmp_path / "found.xlsx")["by community"]
    assert [bool(cell) for cell in table["key members"]] == [True] + [False] * 4
    assert table["name"].tolist()[1:] == ["Background", "Piece 2", "Piece 3", "Piece 4"]
    asked = ct.detect(network, k=2).summary()
    assert f"asked for: {small} small pieces" in asked


def test_doubt_levels_and_layers_are_put_into_words():
    facts = staffed().describe() | {
        "unsure_share": 0.004,
        "communities_by_level": [12, 6, 3, 2],
        "layers": [
            {"layer": layer, "sign": 1, "evidence": evidence}
            for layer, evidence in {"noise": -3, "lunch": 25, "work": 75}.items()
        ],
    }
    assert remarks(facts) == [
        "How much each kind of link tells of the communities: work 75%; lunch 25%; noise 0%.",
        "The communities join into 2 larger groups, and divide into 6, then 12 subgroups.",
        "Under 1% of the nodes may belong elsewhere: their confidence is under 80%.",
    ]
