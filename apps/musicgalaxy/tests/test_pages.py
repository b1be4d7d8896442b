from collections import Counter

import pytest
from lxml import html
from starlette.testclient import TestClient

from builders import planted
from musicgalaxy.catalogue.database import run
from musicgalaxy.scenes.upkeep import update_scenes
from musicgalaxy.web import pages
from musicgalaxy.web.app import create_app


@pytest.fixture(scope="module")
def site(sample):
    with TestClient(create_app(sample)) as client:
        yield client


def parsed(client, address):
    response = client.get(address)
    assert response.status_code == 200, address
    return html.fromstring(response.text)


def test_every_kind_of_page_in_the_sample_is_filled_and_changes_nothing(site, sample):
    before = sample.path.stat().st_mtime_ns, sample.rows("PRAGMA data_version")
    waiting, seen, visits = ["/", "/search?q=love"], set(), Counter()
    while waiting:
        address = waiting.pop(0)
        path, _, query = address.partition("?")
        section, *ids = path.split("/")[1:]
        route = section, len(ids)
        if address in seen or visits[route, bool(query)] == 5:
            continue
        seen.add(address)
        visits[route, bool(query)] += 1
        page = parsed(site, address)
        assert not page.find_class("empty"), address
        assert "stand in for collectors" in page.text_content()
        waiting += page.xpath("//a[starts-with(@href, '/')]/@href")
        waiting += [path + link for link in page.xpath("//a[starts-with(@href, '?')]/@href")]
    assert len({route for route, _ in visits}) == len(pages.ROUTES)
    assert site.post("/").status_code == 405
    assert (sample.path.stat().st_mtime_ns, sample.rows("PRAGMA data_version")) == before


def test_the_chart_shows_movement_from_the_week_before(site):
    def ids(page):
        return page.xpath("//ol/li/a/@href")

    now = parsed(site, "/chart")
    before = ids(parsed(site, now.xpath("//a[@rel='prev']/@href")[0]))
    steps = [
        before.index(id_) - rank if id_ in before else None for rank, id_ in enumerate(ids(now))
    ]
    expected = [
        "New" if s is None else f"▲ {s}" if s > 0 else f"▼ {-s}" if s else "=" for s in steps
    ]
    assert [move.text for move in now.find_class("move")] == expected
    assert len(expected) == 100


def test_paging_neither_repeats_nor_skips(site, sample):
    shown = [parsed(site, f"/artists?page={n}").xpath("//main//li/a/@href") for n in (1, 2)]
    ids = sample.column("SELECT id FROM artists ORDER BY views DESC, videos DESC, id LIMIT 48")
    assert shown[0] + shown[1] == [f"/artists/{id_}" for id_ in ids]


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/nowhere", 404),
        ("/watch/unknown", 404),
        ("/artists/" + "9" * 30, 404),
        ("/scenes?page=150", 404),
        ("/artists?page=0", 400),
        ("/artists?page=x", 400),
        ("/chart?week=soon", 400),
        ("/chart?week=0001-01-01", 200),
        ("/chart?week=9999-12-31", 200),
        ("/search?q=%00%22%FF", 200),
        ("/search", 200),
    ],
)
def test_odd_addresses_get_a_page_that_explains(site, address, status):
    response = site.get(address)
    assert response.status_code == status
    assert html.fromstring(response.text).find_class("empty")


@pytest.mark.parametrize("address", ["/", "/chart", "/scenes", "/artists", "/channels"])
def test_an_empty_catalogue_says_what_to_do(library, address):
    (empty,) = parsed(TestClient(create_app(library)), address).find_class("empty")
    assert "musicgalaxy" in empty.text_content()


def test_a_fault_shows_no_details(library):
    with library.writing() as connection:
        run(connection, "DROP TABLE gains")
    response = TestClient(create_app(library), raise_server_exceptions=False).get("/chart")
    assert response.status_code == 500
    assert "could not be made" in response.text and "gains" not in response.text


def test_a_merged_scene_leads_to_its_successor(library):
    library.add(planted("abcd"))
    update_scenes(library)
    sql = "SELECT scene FROM channels WHERE name IN ('a-band0', 'b-band0')"
    addresses = {f"/scenes/{scene}" for scene in library.column(sql)}
    rows = planted("a") + planted("b")
    library.add(
        [row | {"collector": f"{group}{row['collector'][1:]}"} for row in rows for group in "ab"]
    )
    update_scenes(library)
    client = TestClient(create_app(library))
    reached = {client.get(address).url.path for address in addresses}
    assert len(addresses) == 2 and len(reached) == 1 and reached < addresses
