"""Headless Chromium against a real `maitre serve`."""

import shutil
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from edge import sample
from edge.cli.launch import serving
from edge.core.settings import Settings
from edge.db import Db
from edge.importing.menu.service import import_menu
from edge.suggesting import sql as suggesting_sql
from edge.system import first_run
from tests.browser.guests import Diner, open_diner
from tests.browser.steps import sign_in
from tests.support import MEALS, BackOffice, maitre

SIZES = {
    "small phone": (320, 640),
    "phone": (390, 844),
    "tablet": (1180, 820),
    "board": (1920, 1080),
}
# The first is Chromium without its windows and tabs, and takes half the processor time.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
_QUESTIONS = "confirm", "beforeunload"
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=15_000)  # only ends a failing test


@pytest.fixture(scope="module")
def chromium():
    path = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    assert path, "install Chromium; `make test` does"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture
def screen(chromium):
    """Opens a device of its own. A script error, a breach of the CSP or another host fails it."""
    contexts, faults = [], []

    def screen(url, size="tablet", has_clock=False, **settings):
        viewport = dict(zip(("width", "height"), SIZES[size], strict=True))
        contexts.append(context := chromium.new_context(viewport=viewport, **settings))
        page, own = context.new_page(), ("blob:", "/".join(url.split("/")[:3]))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.on(
            "dialog", lambda d: d.accept() if d.type in _QUESTIONS else faults.append(d.message)
        )
        page.on(
            "console",
            lambda m: m.type != "error" or "Failed to load" in m.text or faults.append(m.text),
        )
        if has_clock:
            page.clock.install()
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

        def console(name="owner", size="phone", **settings):
            return sign_in(screen(house.url, size, **settings), name)

        def device(kind, size="tablet", **settings):
            return screen(f"{house.url}/{kind}#token={tokens[kind]}", size, **settings)

        house.serve, house.console, house.device = serve, console, device
        yield house


@pytest.fixture
def unset(tmp_path):
    """An appliance on an empty folder: its address, and the code that it printed."""
    (folder := tmp_path / "empty").mkdir()
    command = [sys.executable, "-m", "edge", "serve", "--bind", "127.0.0.1:0", "--data", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield [server.stdout.readline().split()[-1] for _ in range(2)]
        server.terminate()


@pytest.fixture
def heron_house(house, office, sample_bundle):
    import_menu(office.db, sample.MENU, who="owner")
    suggesting_sql.install(office.db, sample_bundle.id, sample_bundle.data)
    maitre(
        "insights", "load", sample.INSIGHTS, "--restaurant", sample.NAME, "--data", office.folder
    )
    maitre("rules", "sold-out", "slaw", "--data", office.folder)
    house.serve()
    return house


@pytest.fixture(scope="session")
def _diner(tmp_path_factory):
    with open_diner(tmp_path_factory.mktemp("diner")) as diner:
        yield diner


@pytest.fixture
def diner(_diner):
    """One server for the tablet's tests. Each starts with the same menu, and may change it."""
    _diner.serve()
    return _diner


@pytest.fixture
def seat(diner, screen):
    """Opens a tablet at a new table, or another one at the table of `replaces`."""

    def seat(size="phone", replaces=None):
        table, address = (replaces.table, replaces.address) if replaces else diner.new_table()
        page = screen(address, size, has_clock=True, service_workers="block")
        page.table, page.address = table, address
        return page

    return seat


@pytest.fixture(scope="session")
def _shared(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("shared")
    first_run.create(scratch / "data", Settings.new("GBP", "Europe/London"))
    with Db(scratch / "data") as db:
        (office := BackOffice(db, scratch)).import_menu(MEALS)
        office.add_login("owner", "manager")
        token = office.pair("Manager", "manager")
        with serving(office.folder, "127.0.0.1:0") as server:
            yield office, server.url, token


@pytest.fixture
def shared(_shared, screen, request):
    """One server for the tests that change no menu. Each test's devices have its name."""
    office, url, token = _shared
    name = request.node.name[-100:]
    call = Diner(office, url, token).call

    def device(kind, size="tablet", query="", **settings):
        pairing = {"role": "tablet" if kind == "tablet" else "board", "names": [name]}
        (own,) = call("POST", "/v1/devices", pairing)["tokens"]
        return screen(f"{url}/{kind}{query}#token={own}", size, service_workers="block", **settings)

    def rows(columns, table):
        own = f"device = (SELECT id FROM devices WHERE name = '{name}')"
        return office.rows(f"SELECT {columns} FROM {table} WHERE {own} ORDER BY serial")

    return SimpleNamespace(office=office, url=url, token=token, call=call, device=device, rows=rows)
