"""The report, as a file and in headless Chromium."""

import json
import os
import shutil

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import WebDriverWait

import coterie as ct
from coterie.view.outline import MOST_PARTS, outline
from coterie.view.traits import traits

MARKUP = [
    "</script><script>window.broken=1</script>",
    "<img src=x onerror=window.broken=1>",
    "<b>bold</b> &amp; co",
    "<!--<script>",
    "$title {1} $& %{x}",
    "Zoë 李",
]


@pytest.fixture(scope="module")
def browser():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
        "window-size=1280,1100",
    ):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


class Page:
    def __init__(self, browser, path):
        self.browser, self.path = browser, path

    def open(self, graph, result, **options):
        ct.report(graph, result, self.path, **options)
        self.browser.get(self.path.as_uri())
        self.wait(lambda: self.find("body[data-ready]"))

    def wait(self, condition):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def find(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def column(self, name):
        return self.texts(f"td:nth-child({self.texts('th').index(name) + 1})")

    def search(self, text, finds):
        (box,) = self.find("#search")
        box.clear()
        box.send_keys(text + "\n")
        self.wait(lambda: self.texts("#details h2") == [finds])

    def click_disc(self):
        before = self.texts("#details h2")
        actions = webdriver.ActionChains(self.browser)
        actions.move_to_element(self.find("#map .point")[0]).pause(0.2).click().perform()
        self.wait(lambda: self.texts("#details h2") != before)


@pytest.fixture
def page(browser, tmp_path):
    """Whatever a test does, the page may neither log a message nor ask for anything."""
    browser.get("about:blank")
    browser.get_log("performance")
    browser.get_log("browser")
    page = Page(browser, tmp_path / "report.html")
    yield page
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
    urls = {event["params"]["request"]["url"] for event in sent}
    assert {url for url in urls if not url.startswith("data:")} == {page.path.as_uri()}


@pytest.fixture(scope="module")
def novel():
    graph = ct.Graph(nx.les_miserables_graph())
    return graph, ct.detect(graph)


def test_search_shows_what_recommend_gives(page, novel):
    graph, result = novel
    page.open(graph, result)
    assert "Strong evidence" in page.texts("#verdict.strong")[0]
    network = nx.les_miserables_graph()
    for name in ("Marius", "Napoleon", "Valjean"):
        page.search(name.lower()[:-1], name)
        expected = ct.recommend(graph, name, top=5, partition=result)
        assert page.texts("#recommended button") == expected["candidate"].tolist()
        assert page.texts("#recommended .quiet") == expected["reason"].tolist()
        linked = page.texts("#linked button")
        assert set(linked) <= set(network[name]) and len(linked) == min(30, network.degree(name))
    page.find("#search")[0].send_keys("zzz")
    page.wait(lambda: page.texts("#matches") == ["No node has that name."])


def test_table_is_right_and_sorts(page, novel):
    graph, result = novel
    page.open(graph, result)
    network = nx.les_miserables_graph()
    assert page.column("Nodes") == list(map(str, result.sizes))
    assert page.column("Key members") == [", ".join(result.key_members(c, 3)) for c in result.ids]
    for members, cell in zip(result.communities(), page.column("Bridges"), strict=True):
        out = {m: nx.cut_size(network, [m], set(network) - members, "weight") for m in members}
        most = sorted(filter(None, out.values()), reverse=True)[:3]
        assert [out[name] for name in cell.split(", ")] == most
    densities = sorted(f"{value:.3f}" for value in result.community_frame()["density"])
    for expected in (densities[::-1], densities):
        page.find("th button")[2].click()
        assert page.column("Density") == expected


def test_map_drills_from_groups_to_a_member_and_zooms(page):
    graph = ct.Graph(nx.ring_of_cliques(3400, 5))  # more nodes than unpack together
    result = ct.detect(graph)
    page.open(graph, result)
    while not page.texts("#details h2")[0].startswith("Community"):
        page.click_disc()
    assert page.texts("#trail button")[1].startswith("Group")
    members = result.communities()[int(page.texts("#details h2")[0].split()[1])]
    assert len(page.find("#map .point")) == len(members)
    page.click_disc()
    assert int(page.texts("#details h2")[0]) in members
    width = page.find("#map .point")[0].rect["width"]
    page.find("#map [data-attr=zoom][data-val=in]")[0].click()
    page.wait(lambda: page.find("#map .point")[0].rect["width"] > 1.2 * width)

    page.find("#trail button")[0].click()
    page.find("#next")[0].click()
    assert page.texts("#rows") == ["16–30 of 3,400"]
    last = str(np.argmax(outline(result).start[:3400]) * 5)
    page.search(last, last)
    expected = ct.recommend(graph, int(last), top=5, partition=result)
    assert page.texts("#recommended .quiet") == expected["reason"].tolist()


def test_markup_stays_text(page):
    names = [*MARKUP, *"abcdef"]
    network = nx.relabel_nodes(nx.ring_of_cliques(2, 6), dict(enumerate(names)))
    graph = ct.Graph(network, nodes=pd.DataFrame({"node": names, MARKUP[1]: MARKUP[0]}))
    page.open(graph, ct.maximize_modularity(graph), title=MARKUP[0])
    assert page.texts("h1") == page.texts("head title") == [MARKUP[0]]
    assert page.column(MARKUP[1]) == [f"{MARKUP[0]} (100%)"] * 2
    for name in MARKUP:
        page.search(name, name)
        label = name if len(name) <= 26 else name[:25] + "…"
        assert label in page.texts("#map .textpoint")
    page.search("zoe", MARKUP[-1])
    assert not page.find("img, main b")
    assert page.browser.execute_script("return window.broken") is None


def test_kept_ids_display_names_and_attributes(page):
    network = nx.ring_of_cliques(2, 4)
    names = ["Al", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Gus"]
    nodes = pd.DataFrame({"node": range(8), "name": names, "team": list("xxxyzzzz")})
    result = ct.Partition(ct.Graph(network), np.arange(8) // 4, "given", {}, 0, np.array([70, 9]))
    page.open(ct.Graph(list(network.edges), nodes=nodes), result)
    assert ct.metrics.evidence(network, result) < 0
    assert page.texts("#verdict h2") == ["No better than chance"]
    assert page.column("Community") == ["9", "70"]
    assert page.column("team") == ["z (100%)", "x (75%)"]
    page.search("1", "Bo")
    assert page.texts("#details > p") == ["Community 70"]
    page.search("7", "Gus (7)")


@pytest.mark.parametrize(
    "network", [nx.empty_graph(0), nx.empty_graph(200), nx.gnm_random_graph(500, 4000, seed=1)]
)
def test_no_structure_is_said(page, network):
    result = ct.detect(network)
    page.open(network, result)
    assert "No evidence" in page.texts("#verdict.none")[0]
    assert page.column("Nodes") == list(map(str, result.sizes[:15]))


def test_outline_is_a_shallow_tree_of_ranges():
    network = nx.disjoint_union(nx.ring_of_cliques(300, 4), nx.empty_graph(5000))
    result = ct.detect(network)
    tree, k = outline(result), result.n_communities
    children = sorted(child for parts in tree.children for child in parts)
    assert children == list(range(len(tree.size) - 1))
    assert max(map(len, tree.children)) <= MOST_PARTS
    assert tree.size[-1] == len(network)
    order = np.argsort(tree.start[:k])
    assert np.array_equal(np.sort(tree.start[:k]), np.r_[0, result.sizes[order].cumsum()[:-1]])


def test_traits_tell_kinds_amounts_and_identifiers_apart():
    attributes = {
        "floor": np.array([3, 3, 3, 4, 4, 3, 9]),
        "pay": np.array([1.5, 2.5, np.nan, 7, np.inf, 8, 100]),
        "email": np.array(list("abcdefg"), object),
        "empty": np.full(7, None),
    }
    floor, pay = traits(attributes, np.array([0, 0, 0, 1, 1, 1, 2]), 3)
    assert (floor["values"], floor["modes"]) == (["3", "4"], [0, 1, -1])
    assert floor["shares"] == pytest.approx([1, 2 / 3, 0], abs=1e-3)
    assert pay["medians"] == [2, 7.5, None]


def test_same_bytes_on_every_run(novel, tmp_path):
    for threads in (1, 2):
        ct.report(*novel, tmp_path / f"{threads}.html", threads=threads)
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


def test_refusals_leave_the_file_whole(novel, tmp_path, monkeypatch):
    graph, result = novel
    path = tmp_path / "edges.csv"
    path.write_text("kept")
    rewired = nx.les_miserables_graph()
    rewired.add_edge("Napoleon", "Marius")
    for arguments, message in [
        ((nx.path_graph(3), result, path), "another graph"),
        ((rewired, result, path), "another graph"),
        ((graph, result.labels, path), "result must come from"),
        ((path, result, path), "is the input"),
        ((graph, result, tmp_path / "absent" / "a.html"), "does not exist"),
    ]:
        with pytest.raises(ct.CoterieError, match=message):
            ct.report(*arguments)
    monkeypatch.setattr("coterie.view.report.MOST_NODES", 10)
    with pytest.raises(ct.CoterieError, match="at most 10 nodes"):
        ct.report(graph, result, path)
    assert path.read_text() == "kept"
    assert list(tmp_path.iterdir()) == [path]
