"""Head office's console, without a browser. tests/browser has a whole change of price."""

import re
from datetime import timedelta

import pytest

from edge.app.appliance import Appliance
from edge.app.site import Site
from edge.core import clock
from edge.core.settings import Settings
from edge.db import Db
from edge.fleet import signing
from edge.fleet.office import drafting, preparing
from edge.fleet.office.drafting import Place
from edge.menu.model.chain.terms import Variation
from edge.system import first_run
from edge.web.app import create_app
from edge.web.http.routes import ROUTES
from tests import shortcuts
from tests.fleet.chain import refused, run
from tests.fleet.direct import hear
from tests.support import MENU, PASSWORD, BackOffice, Browser, Client, order, session, words_in
from tests.web.console.forms import Form

ROLLOUTS, PRICES = "/console/chain/rollouts", "/console/chain/prices"


@pytest.fixture
def desk():
    """Opens the console of a head office."""
    running = []

    def desk(office):
        first_run.create(office.folder, Settings.new("GBP", "Europe/London"), is_office=True)
        back = BackOffice(db := Db(office.folder), office.folder.parent)
        back.import_menu()
        back.add_login("owner", "manager")
        token = back.pair("prometheus", "monitor")
        running.extend([appliance := Appliance(db), db])
        shortcuts.share_templates(app := create_app(Site(office.folder, appliance)))
        (owner := Browser(app)).submit("/sign-in", name="owner", password=PASSWORD)
        owner.back, owner.monitor, owner.appliance = back, Client(app, token), appliance
        return owner

    yield desk
    if running:
        running[0].stop()
        running[1].close()


def test_the_overview_adds_up_each_currency_and_says_what_may_be_missing(head, outlet, desk):
    a, b, yen = outlet("a", region="north"), outlet("b"), outlet("tokyo", "JPY", "Asia/Tokyo")
    long_ago = (clock.now() - timedelta(days=3)).isoformat()
    for store in (a, b, yen):
        store.client.upload("orders", order("1"), order("2", ["cola"], at=long_ago))
        store.client.upload("sessions", session("1", lines=[{"item": "steak", "quantity": 1}]))
        store.send_all()
    hear(head, "b", is_online=False)
    text = (owner := desk(head)).text("/")
    assert "At the till, today £24.00 2 orders The last 30 days: £32.00" in text
    assert "At the till, today ¥12 1 order The last 30 days: ¥16" in text
    assert "2 of 3 online" in text
    assert "The latest sales of 1 store may be missing" in text
    assert re.findall(r"store\?id=(\w+)", owner.http.get("/console/chain?region=north").text) == [
        "a"
    ]
    assert "All time ¥25 ¥16" in owner.text("/console/chain/store?id=tokyo")

    form = Form(owner, f"{PRICES}?place=store+tokyo", PRICES)
    form.send(**{next(name for name in form.fields if name.startswith("price.")): "1800"})
    assert owner.appliance.read(drafting.variations)["store", "tokyo"].prices == {"burger": 1800}

    metrics = owner.monitor.http.get("/metrics").text
    for line in (
        'maitre_store_online{store="b"} 0.0',
        'maitre_fleet_problems{code="not_collecting"} 1.0',
    ):
        assert line in metrics


def test_every_page_that_head_offices_console_links_to_opens(head, desk):
    owner = desk(head)
    links = set(re.findall(r'href="(/console[^"]*)"', owner.http.get("/console/chain").text))
    assert {"/console/menu", "/console/alerts", "/console/chain/earnings"} < links
    assert "/console/tables" not in links
    assert all(map(owner.text, links))


def test_a_restaurant_has_none_of_these_pages(stocked, start):
    owner = start().person("manager")
    for route in (route for route in ROUTES if route.rule.startswith("/console/chain")):
        fields = {"csrf": owner.csrf, "id": "a", "code": "a"}
        answer = owner.http.open(f"{route.rule}?id=a", method=route.method, data=fields)
        assert answer.status_code == 404, route.rule


def test_two_people_keep_each_others_own_prices_and_a_clash_saves_nothing(head, desk):
    hear(head, "a")
    owner, page = desk(head), f"{PRICES}?place=store+a"
    first, second, third = (Form(owner, page, PRICES) for _ in range(3))
    burger, wrap, *_ = (name for name in first.fields if name.startswith("price."))
    first.send(**{burger: "13.00"})
    second.send(**{wrap.replace("price", "out"): "true"})
    assert "Someone else has just changed Burger" in words_in(third.send(**{burger: "14"}))
    assert "not a price" in words_in(Form(owner, page, PRICES).send(**{burger: "1,2"}))

    owner.back.import_menu("Category,ID,Name,Price\nMains,101,Burger,12\nMains,102,Wrap,8\n")
    saved = owner.appliance.read(drafting.variations)
    assert saved == {Place("store", "a"): Variation({"101": 1300}, frozenset(["102"]))}


def test_only_the_change_that_was_seen_can_be_signed_and_only_once(chain, desk):
    def prepare(**fields):
        return words_in(Form(owner, ROLLOUTS, f"{ROLLOUTS}/prepare").send(**fields))

    def sign(page, *more):
        return chain.run(
            "sign",
            re.search(r"sign (\w+)", page)[1],
            "--key",
            chain.keys / signing.PRIVATE_NAME,
            *more,
        )

    chain.shop("a", menu=MENU.encode())
    chain.run("status")
    owner = desk(chain.office)
    assert "Only these stores”, or untick" in prepare(stores="a")
    assert "Tick at least one store" in prepare(to="stores")
    assert "has passed" in prepare(from_day="2020-01-01")
    for_all, for_a = prepare(), prepare(to="stores", stores="a")
    with refused("has another code"):
        sign(for_all)
    owner.back.import_menu(MENU.replace("12.00", "99.00"))
    assert "has been edited since" in owner.text(ROLLOUTS)
    assert (sign(for_a, "--dry-run"), chain.releases()) == (
        "At a, this is the first menu from head office.\n",
        [],
    )
    assert "release 1, menu" in sign(for_a)
    with refused("no change is waiting"):
        sign(for_a)

    waiting = prepare(to="stores", stores="a")
    assert "Burger price £12.00 £99.00" in waiting
    chain.run("rollback", "--menu", "--to", 1, "--key", chain.keys / signing.PRIVATE_NAME)
    with refused("prepare it again"):
        sign(waiting)
    Form(owner, ROLLOUTS, f"{ROLLOUTS}/discard").send()
    with chain.office.read() as tx:
        assert (preparing.PREPARED.get(tx), tx["menu_parts"].count) == (None, 4)


def test_a_backup_brings_back_the_chains_menu_and_its_releases(chain, tmp_path):
    chain.send_menu(MENU, "--currency", "GBP")
    chain.edit(lambda editor: drafting.vary(editor, Place("store", "a"), {"burger": 1}))
    run("backup", "--out", backup := tmp_path / "backup.zip", "--data", chain.office.folder)
    said = run("restore", backup, "--replace", "--data", folder := tmp_path / "restored")
    assert "head office's releases and collected sales, and its console" in said
    assert "(head office, 0 stores)" in run("status", "--data", folder)
    key, broker = ("--key", chain.keys / signing.PRIVATE_NAME), ("--broker", chain.broker.url)
    assert "Burger, in store a, price: as usual -> GBP 0.01" in run(
        "fleet", "menu", *key, *broker, "--data", folder
    )
