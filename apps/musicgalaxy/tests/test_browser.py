"""The site in Chromium, which is kept from reaching any host but loopback."""

import json
import os
import shutil
from contextlib import closing
from urllib.parse import quote, urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import WebDriverWait

from builders import planted, serving, video
from conftest import Library
from musicgalaxy.catalogue.database import run
from musicgalaxy.scenes.upkeep import update_scenes

MARKUP = "\"'><img src=x onerror=window.broken=1></title><script>window.broken=1</script>{{7*7}}"
ONE_OF_EACH = ["scenes/1", "artists/1", "songs/1", "channels/1"]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location, driver = shutil.which("chromium") or "", shutil.which("chromedriver")
    if not (options.binary_location and driver):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs chromium and chromedriver on the PATH")
    flags = ["headless", "no-sandbox", "no-proxy-server", "disable-background-networking"]
    for flag in [*flags, "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture(scope="module")
def demo(browser):
    with serving("demo") as address:
        yield address


def resize(browser, width):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def find(browser, selector):
    return WebDriverWait(browser, 30, 0.05).until(
        lambda _: browser.find_elements("css selector", selector)
    )[0]


def hosts_asked(browser):
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = [
        e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"
    ]
    return {urlsplit(url).hostname for url in urls if url.startswith("http")}


def overflows(browser):
    return browser.execute_script(
        "const e = document.documentElement; return e.scrollWidth > e.clientWidth"
    )


@pytest.mark.parametrize("width", [1280, 360])
def test_from_a_search_to_the_player(browser, demo, width):
    resize(browser, width)
    browser.get("about:blank")
    hosts_asked(browser)
    browser.get(demo)
    find(browser, "[type=search]").send_keys("ariana grande petal\n")
    find(browser, "input[value~=petal]")
    find(browser, "a.video").click()
    assert find(browser, ".by").text == "Ariana Grande"
    assert find(browser, "#versions .video")
    assert hosts_asked(browser) <= {"127.0.0.1", "i.ytimg.com"}

    find(browser, "a.play").click()
    player = find(browser, "iframe")
    video_id = browser.current_url.rpartition("/")[2]
    assert player.get_attribute("src").startswith(
        f"https://www.youtube-nocookie.com/embed/{video_id}?"
    )
    assert player.get_attribute("referrerpolicy") == "strict-origin-when-cross-origin"
    assert min(player.size.values()) >= 200
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


@pytest.mark.parametrize("width", [1280, 360])
def test_no_page_is_wider_than_the_screen(browser, demo, width):
    resize(browser, width)
    lists = ["", "chart", "scenes", "artists", "channels", "search?q=love", "nowhere"]
    for address in lists + ONE_OF_EACH:
        browser.get(f"{demo}/{address}")
        assert not overflows(browser), address


def test_titles_and_names_stay_text(browser, tmp_path):
    with closing(Library(tmp_path / "marked.db")) as library:
        library.add(planted("abc"))
        library.add(
            [video("x", fetched_at=f"2026-03-0{n}", views=n, collector="a-fan0") for n in (3, 4)]
        )
        update_scenes(library)
        with library.writing() as connection:
            for table in ("artists", "songs", "channels"):
                run(connection, f"UPDATE {table} SET name = :text", text=MARKUP)
            run(connection, "UPDATE videos SET title = :text", text=MARKUP)
    resize(browser, 360)
    with serving("serve", "--db", library.path) as site:
        addresses = ["", "chart", "watch/x", "scenes", f"search?q={quote(MARKUP)}"]
        for address in addresses + ONE_OF_EACH:
            browser.get(f"{site}/{address}")
            assert MARKUP in find(browser, "main").get_attribute("textContent"), address
            assert not browser.find_elements("css selector", "[onerror], body script")
            assert not overflows(browser), address
