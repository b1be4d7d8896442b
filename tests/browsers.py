"""Headless Chromium and Firefox, and a report as its reader handles it."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import WebDriverWait

import coterie as ct

LAPTOP, PHONE = (1280, 720), (390, 720)


def _programs(*names):
    paths = [next(filter(None, map(shutil.which, name.split())), None) for name in names]
    if not all(paths):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"needs {' and '.join(name.split()[0] for name in names)} on the PATH")
    return paths


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, driver = _programs("chromium", "chromedriver")
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-smooth-scrolling",
        "disable-sync",
    ):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, driver = _programs("firefox-esr firefox", "geckodriver")
    options.add_argument("-headless")
    options.enable_bidi = True  # Its window cannot be as narrow as a phone, but its viewport can.
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("general.smoothScroll", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


class Page:
    def __init__(self, browser, path, downloads):
        self.browser, self.path, self.downloads = browser, path, downloads
        self.run = browser.execute_script

    def resize(self, size):
        viewport = dict(zip(("width", "height"), size, strict=True))
        if self.browser.name == "firefox":
            context = self.browser.current_window_handle
            self.browser.browsing_context.set_viewport(context=context, viewport=viewport)
        else:
            metrics = viewport | {"deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.wait(lambda: self.run("return innerWidth") == size[0])

    def open(self, result, graph=None, **options):
        ct.report(result.graph if graph is None else graph, result, self.path, **options)
        self.visit(self.path.as_uri())

    def visit(self, address):
        self.browser.get("about:blank")
        self.browser.get(address)
        self.wait(lambda: self.find("body[data-ready]"))
        self.run(
            "window.errors = [];"
            "addEventListener('error', (event) => errors.push(event.message));"
            "addEventListener('unhandledrejection', (event) => errors.push(`${event.reason}`))"
        )

    def wait(self, condition):
        return WebDriverWait(self.browser, 20, 0.03).until(lambda _: condition())

    def find(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def visible_text(self):
        return self.find("body")[0].text

    def heading(self):
        return self.texts("#details h2")[0]

    def cells(self, name):
        return f"td:nth-child({self.texts('thead th').index(name) + 1})"

    def column(self, name):
        return self.texts(self.cells(name))

    def boxes(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])]"
        return self.run(script + ".map(e => e.getBoundingClientRect().toJSON())", selector)

    def in_view(self, selector):
        box, (width, height) = self.boxes(selector)[0], self.run("return [innerWidth, innerHeight]")
        return (
            0 <= box["top"] < box["bottom"] <= height and 0 <= box["left"] < box["right"] <= width
        )

    def keys(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def press(self, selector, text=None):
        """Click the first such element, or the one with this text."""
        target = self.find(selector)[0 if text is None else self.texts(selector).index(text)]
        self.run("arguments[0].scrollIntoView({block: 'nearest'})", target)
        webdriver.ActionChains(self.browser, 0).click(target).perform()

    def follow(self, selector, text=None):
        """Press a link, and wait for the page to be drawn anew."""
        self.run("window.before = document.querySelector('#details h2')")
        self.press(selector, text)
        self.wait(lambda: self.run("return !before.isConnected"))

    def type(self, text):
        (box,) = self.find("#search")
        box.clear()
        box.send_keys(text)

    def search(self, text, finds):
        self.type(text + webdriver.Keys.ENTER)
        self.wait(lambda: self.heading() == finds)

    def download(self, button, ending):
        for old in self.downloads.iterdir():
            old.unlink()
        self.press(button)

        def finished():
            files = list(self.downloads.iterdir())
            return [file.suffix for file in files] == [ending] and files[0].read_bytes()

        return self.wait(finished)
