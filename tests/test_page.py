"""The report as its reader uses it, in Chromium and Firefox, on a laptop and a phone."""

import csv
import io
import json
import re

import browsers
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from browsers import LAPTOP, PHONE, Page
from graphs import nested
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import coterie as ct
from coterie.io.output.cells import unshielded
from coterie.view import palette
from coterie.view.outline import outline

MARKUP = [
    "</script><script>window.broken=1</script>",
    "<img src=x onerror=window.broken=1>",
    "<b>bold</b> &amp; co",
    "<!--<script>",
    "$title {1} $& %{x}",
    "Zoë 李",
]
NOVEL = nx.les_miserables_graph()


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with getattr(browsers, request.param)(downloads) as started:
        yield started, downloads


@pytest.fixture
def page(browser, tmp_path):
    """Whatever a test does, the page may neither fail, nor log a message, nor ask for anything."""
    driver, downloads = browser
    keeps_logs = driver.name != "firefox"
    driver.get("about:blank")
    for log in ("performance", "browser") if keeps_logs else ():
        driver.get_log(log)
    page = Page(driver, tmp_path / "report.html", downloads)
    page.resize(LAPTOP)
    yield page
    assert not page.run("return window.errors")
    if keeps_logs:
        assert driver.get_log("browser") == []
        events = [
            json.loads(entry["message"])["message"] for entry in driver.get_log("performance")
        ]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        urls = {event["params"]["request"]["url"] for event in sent}
        assert {url for url in urls if not url.startswith("data:")} == {page.path.as_uri()}


@pytest.fixture(scope="module")
def novel():
    return ct.detect(NOVEL)


@pytest.fixture(scope="module")
def large():
    """More nodes than unpack together, and more communities than one map holds."""
    return given(ct.Graph(nx.ring_of_cliques(3400, 5)), np.arange(17_000) // 5)


def given(graph, groups, ids=None):
    return ct.Partition(graph, np.asarray(groups), "given", {}, 0, ids)


def two_cliques(names, **attributes):
    half = len(names) // 2
    network = nx.relabel_nodes(nx.ring_of_cliques(2, half), dict(enumerate(names)))
    graph = ct.Graph(network, nodes=pd.DataFrame({"node": names, **attributes}))
    return given(graph, [names.index(node) // half for node in graph.nodes])


def title(result, label):
    return "Around {} and {}".format(*result.key_members(label, 2))


def one_place(page):
    """The place that the trail and the table agree on."""
    (place,) = page.texts("#trail [aria-current]")
    assert page.texts("#listed")[0].endswith(f": {place}")
    return place


def test_plain_words_come_first(page, novel):
    page.open(novel)
    text = page.visible_text()
    assert f"The network has {novel.n_communities} communities." in text
    assert not re.search(r"(?i)\bnats?\b|modularity|p at most|conductance|Community \d", text)
    assert page.texts("#parts a") == [title(novel, label) for label in novel.ids]
    page.press("#technicalities summary")
    text = page.visible_text()
    assert f"Strong evidence ({novel.evidence:.1f} nats, p at most" in text
    assert f"{novel.modularity:.3f}" in text and not re.search(r"\w[(=]", text)


def test_a_node_shows_what_recommend_gives_and_every_more_opens(page, novel):
    page.open(novel)
    for name in ("Napoleon", "Valjean", "Marius"):
        page.search(name.lower()[:-1], name)
        expected = ct.recommend(novel.graph, name, top=5, partition=novel)
        assert page.texts("#recommended .entry > :first-child") == expected["candidate"].tolist()
        assert page.texts("#recommended .quiet") == expected["reason"].tolist()
        assert len(page.texts("#linked a")) == min(30, NOVEL.degree(name))
        if NOVEL.degree(name) > 30:
            page.press("#linked button", f"and {NOVEL.degree(name) - 30} more")
        assert sorted(page.texts("#linked a")) == sorted(NOVEL[name])
    row = expected["reason"].str.contains(" more").argmax()
    page.press("#recommended button")
    shared = nx.common_neighbors(NOVEL, "Marius", expected["candidate"][row])
    assert sorted(page.texts(f"#recommended .entry:nth-of-type({row + 1}) .quiet a")) == sorted(
        shared
    )


def test_table_is_right_and_sorts(page, novel):
    page.open(novel)
    assert page.column("Nodes") == list(map(str, novel.sizes))
    for label, members in enumerate(novel.communities()):
        row = f"tbody tr:nth-child({label + 1})"
        assert page.texts(f"{row} {page.cells('Key members')} a") == novel.key_members(label, 3)
        out = {m: nx.cut_size(NOVEL, [m], set(NOVEL) - members, "weight") for m in members}
        most = sorted(filter(None, out.values()), reverse=True)[:3]
        assert [out[name] for name in page.texts(f"{row} {page.cells('Bridges')} a")] == most
    page.press("#technical")
    densities = sorted(f"{value:.3f}" for value in novel.community_frame()["density"])
    for expected in (densities[::-1], densities):
        page.press("th button", "Density")
        assert page.column("Density") == expected


def test_key_members_show_the_measure_that_orders_them(page, novel):
    page.open(novel)
    page.follow("#parts a")
    inside = NOVEL.subgraph(novel.communities()[0]).degree(weight="weight")
    assert page.texts("#key-members a") == novel.key_members(0)
    expected = [f"weight {inside[name]} inside" for name in novel.key_members(0)]
    assert page.texts("#key-members .quiet") == expected


def test_the_address_keeps_the_place(page, large):
    page.open(large)
    places = [page.heading()]
    while not places[-1].startswith("Around"):
        page.follow("#map .point")
        places.append(one_place(page))
    assert page.texts("#trail a") == places and " communities around " in places[1]
    members = large.communities()[int(page.browser.current_url.partition("community=")[2])]
    assert set(map(int, page.column("Name"))) == members == set(map(int, page.texts("#map text")))
    page.follow("#map .point")
    node, address = page.heading(), page.browser.current_url
    assert int(node) in members
    for expected in places[::-1]:
        page.browser.back()
        page.wait(lambda expected=expected: page.heading() == expected)
        assert one_place(page) == expected
    page.visit(address)
    assert (page.heading(), one_place(page)) == (node, places[-1])
    page.browser.refresh()
    page.wait(lambda: page.texts("#details h2") == [node])
    page.visit(page.path.as_uri() + "#community=none&group=-4&node=%E0&view=<b>")
    assert page.heading() == "Whole network"


def test_map_trail_and_table_show_one_place(page, large):
    page.open(large)
    page.follow("#views a", "Members")
    drawn = page.texts("#map title")
    page.follow("#map .point")
    assert page.heading().isdigit() and one_place(page) == "Whole network"
    assert page.texts("#map title") == drawn
    page.press("#table .more", "and 3,385 more")
    assert len(page.column("Nodes")) == 515
    page.follow("#table a")
    last = str(np.argmax(outline(large)[0].start[:3400]) * 5)
    page.search(last, last)
    assert last in page.column("Name") and one_place(page) == page.texts("#details > p a")[0]
    expected = ct.recommend(large.graph, int(last), top=5, partition=large)
    assert page.texts("#recommended .quiet") == expected["reason"].tolist()


def test_members_are_listed_sorted_copied_and_downloaded(page):
    odd = ["=1+1", "@ada", "-x", "+cmd", "'=a", 'say "hi", Al', "Zoë 李", "007", "-3"]
    names = [*odd, *(f"n{at}" for at in range(71))]
    page.open(two_cliques(names))
    page.search("=1+1", "=1+1")
    page.follow("#details > p a")
    page.press("#all-members")
    assert page.in_view("#listed")
    page.press("#table .more", "and 10 more")
    assert sorted(page.column("Name")) == sorted(names[:40])
    page.press("th button", "Name")
    page.press("#table .more")
    order = page.column("Name")
    assert [name for name in order if name[0] == "n"] == names[9:40]

    text = page.download("#download", ".csv").decode("utf-8-sig")
    heading, *rows = csv.reader(io.StringIO(text))
    assert heading[:3] == ["Name", "Links inside", "Links outside"]
    assert [unshielded(row[0]) for row in rows] == order and {row[1] for row in rows} == {"39"}
    assert [row[0] for row in rows if row[0][0] in "=+-@"] == ["-3"]

    page.press("#copy")
    assert page.texts("#copied") == ["Copied 40 rows."]
    page.run("document.body.append(document.createElement('textarea'))")
    (box,) = page.find("textarea")
    box.send_keys(Keys.CONTROL, "v")
    pasted = page.wait(lambda: box.get_property("value"))
    assert list(csv.reader(io.StringIO(pasted), delimiter="\t")) == [heading, *rows]
    assert page.download("#save-map", ".png").startswith(b"\x89PNG")


def test_search_takes_names_as_people_type_them(page):
    typed = {"walesa": "Wałęsa", "soren": "Søren", "yildiz": "Yıldız", "o'brien": "O’Brien"}  # noqa: RUF001
    typed |= {"john smith": "Smith, John", "STRASSE": "Straße", "jean luc": "Jean-Luc", "李": "李"}
    names = [*typed.values(), "Smithson, Johnny", "c", "d", "e", "f", "g", "h", "i"]
    page.open(two_cliques(names, team=["Sales"] * 8 + ["Legal"] * 8))
    for text, name in typed.items():
        page.search(text, name)
    for text, name in {
        "legal": "team: Legal",
        "0": "team: Sales",
        "community 1": "team: Legal",
    }.items():
        page.search(text, name)
    page.type("zzz")
    assert page.texts("#matches") == ["Nothing has that name or number."]


def test_the_keyboard_alone_is_enough(page, novel):
    page.open(novel)
    page.keys(Keys.TAB, Keys.TAB, "m")
    page.wait(lambda: len(page.find("#matches [role=option]")) == 9)
    page.keys(Keys.UP, Keys.ENTER)  # "and N more"
    matches = page.texts("#matches .entry > :first-child")
    assert set(matches) >= {name for name in NOVEL if "m" in name.lower()}
    page.keys(Keys.DOWN, Keys.DOWN, Keys.UP)
    assert page.texts("#matches [aria-selected=true] > :first-child") == [matches[9]]
    page.keys(Keys.ENTER)
    page.wait(lambda: page.heading() == matches[9])
    page.keys(Keys.TAB, Keys.ENTER)
    page.wait(lambda: page.heading() == title(novel, novel.to_dict()[matches[9]]))
    for _ in range(40):
        page.keys(Keys.TAB)
        if page.find("#map a:focus"):
            break
    page.keys(Keys.RIGHT, Keys.ENTER)
    page.wait(lambda: page.heading() == page.column("Name")[1])
    page.keys(Keys.TAB)
    assert page.texts("#listing :focus") == ["Copy"]


def test_on_a_phone_the_panel_comes_into_view(page, novel):
    page.resize(PHONE)
    page.open(novel)
    assert page.run("return document.documentElement.scrollWidth") <= PHONE[0]
    assert max(box["right"] for box in page.boxes("#table a")) <= PHONE[0]
    for selector in "#table a", "#map .point":
        page.follow(selector)
        assert page.in_view("#details h2")
    page.type("fant")
    page.follow("#matches [role=option]")
    assert page.heading() == "Fantine" and page.in_view("#details h2")


def test_one_finger_scrolls_the_page_and_two_zoom_the_map(page, novel):
    if page.browser.name == "firefox":
        pytest.skip("Firefox's driver sends no gestures")
    page.resize(PHONE)
    page.open(novel)
    page.run("document.getElementById('map').scrollIntoView()")
    top, size = page.run("return scrollY"), page.boxes("#map .point")[0]["width"]

    def touch(*steps):
        kinds = ["touchStart", *["touchMove"] * (len(steps) - 1), "touchEnd"]
        for kind, fingers in zip(kinds, [*steps, []], strict=True):
            points = [{"id": at, "x": x, "y": y} for at, (x, y) in enumerate(fingers)]
            event = {"type": kind, "touchPoints": points}
            page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    touch(*([(190 - span, 200), (190 + span, 200)] for span in (20, 50, 90)))
    page.wait(lambda: page.boxes("#map .point")[0]["width"] > 1.2 * size)
    assert page.run("return scrollY") == top
    touch(*([(190, y)] for y in (300, 250, 200, 150)))
    page.wait(lambda: page.run("return scrollY") > top + 50)


def test_a_new_panel_starts_at_its_top(page, large):
    page.open(large)
    page.press("#parts .more")
    page.run("document.getElementById('details').scrollTop = 300")
    assert page.run("return document.getElementById('details').scrollTop") > 0
    page.follow("#map .point")
    assert page.run("return document.getElementById('details').scrollTop") == 0


def test_the_zoom_stays_the_page_scrolls_and_the_map_grows_back(page, novel):
    page.open(novel)
    page.run("document.getElementById('toolbar').scrollIntoView()")

    def spread():
        lefts = [box["left"] + box["width"] / 2 for box in page.boxes("#map .point")]
        return pytest.approx(max(lefts) - min(lefts), abs=3)

    fitted = spread().expected
    page.press("#zoom-in")
    page.follow("#map .point")
    assert page.heading() in NOVEL and 1.6 * fitted == spread()

    left, address = page.boxes("#map .point")[0]["left"], page.browser.current_url
    ActionChains(page.browser, 0).drag_and_drop_by_offset(
        page.find("#map .point")[1], 40, 0
    ).perform()
    assert page.boxes("#map .point")[0]["left"] == pytest.approx(left + 40, abs=2)
    assert page.browser.current_url == address

    top, over_map = page.run("return scrollY"), ScrollOrigin.from_element(page.find("#map")[0])
    ActionChains(page.browser).scroll_from_origin(over_map, 0, 60).perform()
    page.wait(lambda: page.run("return scrollY") > top)
    assert 1.6 * fitted == spread()
    wheel = ActionChains(page.browser).key_down(Keys.CONTROL).scroll_from_origin(over_map, 0, 100)
    wheel.key_up(Keys.CONTROL).perform()
    page.wait(lambda: fitted == spread())
    page.resize(PHONE)
    page.wait(lambda: spread().expected < PHONE[0])
    page.resize(LAPTOP)
    page.wait(lambda: fitted == spread())


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_names_are_whole_and_told_apart(page, size):
    long = "Department of Health and Human Services, Office of the Inspector General"
    page.resize(size)
    page.open(two_cliques(["Smith, John", "Doe, Jane", long, "x" * 90, *"abcd"]))
    assert 'Around "Smith, John" and "Doe, Jane"' in page.texts("#parts a")
    assert page.texts("#table .names a")[:3] == ["Smith, John", "Doe, Jane", long]
    page.search("inspector", long)
    assert long in page.texts("#map text")
    (frame,) = page.boxes("#map")
    assert all(
        frame["left"] <= b["left"] < b["right"] <= frame["right"] for b in page.boxes("text")
    )
    assert page.run("return document.documentElement.scrollWidth") <= size[0]
    cut = (
        "return [...document.querySelectorAll('.names a')].some(a => a.scrollWidth > a.clientWidth)"
    )
    assert not page.run(cut)


def test_markup_stays_text(page):
    result = two_cliques([*MARKUP, *"abcdef"], **{MARKUP[1]: MARKUP[0]})
    page.open(result, title=MARKUP[0])
    assert page.texts("h1") == page.texts("head title") == [MARKUP[0]]
    assert page.column(MARKUP[1]) == [f"{MARKUP[0]} (100%)"] * 2
    for name in MARKUP:
        page.search(name, name)
        assert name in page.texts("#map text")
    page.search("zoe", MARKUP[-1])
    assert not page.find("img, main b")
    assert page.run("return window.broken") is None


def test_kept_ids_display_names_and_attributes(page):
    network = nx.ring_of_cliques(2, 4)
    names = ["Al", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Gus"]
    nodes = pd.DataFrame({"node": range(8), "name": names, "team": list("xxxyzzzz")})
    result = given(ct.Graph(network), np.arange(8) // 4, np.array([70, 9]))
    page.open(result, ct.Graph(list(network.edges), nodes=nodes))
    assert ct.metrics.evidence(network, result) < 0
    assert page.texts("#verdict h2") == ["No better than chance"]
    assert page.texts("#figures dt")[0] == "Groups"
    assert page.column("No.") == ["9", "70"]
    assert page.column("team") == ["z (100%)", "x (75%)"]
    page.search("1", "Bo")
    assert page.texts("#details > p a") == [page.column("Group")[1]]
    page.search("7", "Gus (7)")


@pytest.mark.parametrize(("n", "m"), [(0, 0), (200, 0), (500, 4000), (2000, 2000)])
def test_noise_is_shown_as_noise(page, n, m):
    result = ct.detect(nx.gnm_random_graph(n, m, seed=1))
    page.open(result)
    assert page.texts("#verdict.none h2") == ["No communities were found"]
    assert page.texts("#figures div")[0] == "Communities0"
    if result.n_communities > 1:
        assert f"{result.n_communities} disconnected pieces" in page.texts("#remarks")[0]
        assert page.column("Nodes") == [f"{size:,}" for size in result.sizes[:15]]
        page.follow("#parts a")
    assert not re.search("(?i)key member|bridge|around|confidence", page.visible_text())
    assert {dot.get_attribute("fill") for dot in page.find(".point")[:9]} <= {palette.BACKGROUND}


def of_kind(**kinds):
    """Two groups of four, and two ties from the first to the second."""
    pairs = [(a, b) for a in range(8) for b in range(a + 1, 8) if a // 4 == b // 4]
    source, target = zip(*pairs, (0, 4), (1, 5), strict=True)
    graph = ct.Graph.from_edges(source, target, nodes=list("abcdefgh"), **kinds)
    return given(graph, np.arange(8) // 4)


def linked(page):
    headings = page.texts("#linked h3")
    return {
        h: sorted(page.texts(f"#linked section:nth-child({at}) a"))
        for at, h in enumerate(headings, 1)
    }


def test_signs_and_directions_are_shown(page):
    page.open(of_kind(weights=[1] * 11 + [-1] * 3, directed=True))
    assert page.texts("#remarks li") == [
        "100% of the positive links lie inside communities, and 67% of the negative links lie "
        "between communities."
    ]
    assert page.find("#map path[stroke='#c62828']") and page.find("#map path.arrows")
    page.search("b", "b")
    assert linked(page) == {"links from": ["a"], "links to": ["c", "d"], "negative links to": ["f"]}
    page.search("f", "f")
    assert linked(page)["negative links from"] == ["b"]
    page.follow("#details > p a")
    assert page.texts("#key-members .entry")[::3] == ["e3 net links inside", "h1 net link inside"]
    assert page.texts("#opposed .quiet") == ["2 negative links"]


def test_layers_are_shown_one_by_one(page):
    page.open(of_kind(layer=["work"] * 3 + ["lunch"] * 11))

    def lines():
        return "".join(path.get_attribute("d") for path in page.find("#map path")).count("M")

    assert lines() == 14
    page.find("#layer")[0].send_keys("w")
    page.wait(lambda: lines() == 3)
    page.search("b", "b")
    assert linked(page) == {"lunch: links with": ["c", "d", "f"], "work: links with": ["a"]}
    page.follow("#details > p a")
    assert page.texts("#layers .entry") == ["lunch3 links", "work3 links"]
    assert lines() == 3 and "layer=work" in page.browser.current_url


def test_sides_are_shown(page):
    source, target = zip(
        *[(a, 6 + b) for a in range(6) for b in range(4) if a // 3 == b // 2], strict=True
    )
    sides = {"sides": np.arange(10) > 5, "side_names": ("user", "film")}
    graph = ct.Graph.from_edges(source, target, nodes=[*range(6), *range(4)], **sides)
    page.open(given(graph, [0, 0, 0, 1, 1, 1, 0, 0, 1, 1]))
    assert page.texts("#remarks li") == ["Links join two kinds of node: user (6) and film (4)."]
    assert len(page.find("#map .point[rx='1']")) == 4
    page.search("film 1", "film 1")
    assert linked(page) == {"Linked to": ["user 0", "user 1", "user 2"]}
    page.follow("#details > p a")
    assert page.texts("#key-members-1 a") == ["film 0", "film 1"]
    assert page.column("Side") == ["film"] * 2 + ["user"] * 3


def test_levels_and_confidence_are_shown(page):
    nodes, confidence = np.arange(80), np.ones(80)
    confidence[[3, 4]] = 0.55, 0.8
    graph = ct.Graph(nx.ring_of_cliques(16, 5))
    page.open(nested(graph, [nodes // 5, nodes // 10, nodes // 40], 1, confidence=confidence))
    assert page.texts("#views a") == ["Groups", "Communities", "Subgroups", "Members"]
    assert len(page.find("#map .point[fill-opacity='0.35']")) == 1
    assert page.texts("#remarks li") == [
        "The communities join into 2 larger groups, and divide into 16 subgroups."
    ]
    for view, count in ("Subgroups", 16), ("Communities", 8), ("Groups", 2):
        page.follow("#views a", view)
        assert len(page.find("#map .point")) == count
    for _ in range(2):
        page.follow("#map .point")
    assert "1 member may belong elsewhere." in page.visible_text()
    assert dict(zip(page.column("Name"), page.column("Confidence"), strict=True))["3"] == "55%"
    assert len(set(page.column("Subgroup"))) == 2
    page.follow("#parts a")
    assert page.texts("#trail a")[1:] == [
        "4 communities around 1",
        "Around 1 and 5",
        "Subgroup of 5 around 1",
    ]
    page.search("3", "3")
    assert page.texts("#confidence")[0].startswith("55% confidence")


def test_the_background_and_small_pieces_are_grey_and_have_no_key_members(page):
    noise = nx.compose(nx.fast_gnp_random_graph(300, 0.1, seed=0), nx.complete_graph(20))
    page.open(ct.detect(nx.disjoint_union_all([noise, nx.path_graph(2), nx.path_graph(3)])))
    assert page.texts("#figures div")[0] == "Communities1"
    assert page.texts("#parts a") == ["Around 0 and 1", "Background", "2 small pieces"]
    assert [bool(cell) for cell in page.column("Key members")] == [True, False, False, False]
    page.follow("#parts a", "Background")
    assert "These nodes are in no community." in page.visible_text()
    assert page.find("#map .point")[0].get_attribute("fill") == palette.BACKGROUND
