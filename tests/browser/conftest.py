"""Headless Chromium against a real `maitre serve`."""

import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from edge.cli.launch import serving
from tests.support import PASSWORD

SIZES = {"phone": (390, 844), "tablet": (1180, 820), "board": (1920, 1080)}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=15_000)  # only ends a failing test


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "install Chromium; `make test` does"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture
def screen(chromium):
    """Opens a device of its own. A script error, a breach of the CSP or another host fails it."""
    contexts, faults = [], []

    def screen(url, size="tablet", **settings):
        viewport = dict(zip(("width", "height"), SIZES[size], strict=True))
        contexts.append(context := chromium.new_context(viewport=viewport, **settings))
        page, own = context.new_page(), ("blob:", "/".join(url.split("/")[:3]))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.on("dialog", lambda d: d.accept() if d.type == "confirm" else faults.append(d.message))
        page.on(
            "console",
            lambda m: m.type != "error" or "Failed to load" in m.text or faults.append(m.text),
        )
        page.goto(url)
        return page

    yield screen
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def house(office, screen):
    """A serving restaurant. Import a menu and pair first, or its first polls may miss them."""
    office.add_login("owner", "manager")
    tokens = {"tablet": office.pair("Table 4", "tablet"), "board": office.pair("Lane", "board")}
    tokens["till"] = tokens["board"]
    with ExitStack() as running:
        house = SimpleNamespace(url="http://127.0.0.1:0", stop=running.close)

        def serve():
            house.url = running.enter_context(serving(office.folder, house.url[7:])).url

        def console(name="owner", size="phone"):
            page = screen(house.url, size)
            page.get_by_label("Name").fill(name)
            page.get_by_label("Password").fill(PASSWORD)
            page.keyboard.press("Enter")
            page.wait_for_url("**/console**")
            return page

        def device(kind, size="tablet", **settings):
            return screen(f"{house.url}/{kind}#token={tokens[kind]}", size, **settings)

        house.serve, house.console, house.device = serve, console, device
        yield house
