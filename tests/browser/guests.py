"""A restaurant whose dishes have options, for the tests of the tablet page."""

import json
from contextlib import contextmanager, suppress
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

from edge.cli.launch import serving
from edge.core.settings import Settings
from edge.db import Db
from edge.menu.model.menu import Category, Choice, Item, OptionGroup, Translation
from edge.menu.sql import menus
from edge.system import first_run
from tests.browser.steps import dishes
from tests.support import BackOffice, eventually


def group(name, fewest, most, *choices, translations=()):
    id = name.lower()
    listed = (Choice(f"{id}.{c[0].lower().replace(' ', '-')}", *c) for c in choices)
    return OptionGroup(id, name, fewest, most, tuple(listed), translations)


def arabic(name):
    return (Translation("ar", name),)


SPICE = group(
    "Spice", 1, 1, ("Mild", 0, (), arabic("خفيف")), ("Hot", 0, ()), translations=arabic("الحرارة")
)
EXTRAS = group(
    "Extras",
    0,
    2,
    ("No onions", 0, ()),
    ("Bacon", 150, ()),
    ("Satay sauce", 80, ("peanut",)),
    ("Relish", 50, None),
)
DIP = group("Dip", 1, 1, ("Peanut dip", 60, ("peanut",)))
BURGER = Item("burger", "Burger", 1200, allergens=(), options=(EXTRAS,), kcal=700)
WINGS = Item("wings", "Wings", 700, allergens=(), options=(SPICE,), kcal=450, diets=("halal",))
FRIES = Item("fries", "Fries", 300, allergens=(), options=(SPICE,), kcal=300, diets=("vegan",))
MENU = (
    Category(
        "mains",
        "Mains",
        (
            replace(BURGER, translations=(*arabic("برغر"), Translation("he", "המבורגר"))),
            replace(WINGS, translations=arabic("أجنحة")),
            Item("skewers", "Skewers", 800, allergens=(), options=(DIP,)),
            Item("steak", "Steak", 3900, allergens=()),
            Item("meal", "Meal", 1500, parts=(("burger", "wings"), ("fries",))),
        ),
    ),
    Category(
        "sides",
        "Sides",
        (FRIES,),
    ),
    Category(
        "afters",
        "Afters",
        (
            Item("creme", "Crème brûlée", 600, allergens=("egg",), diets=("vegetarian",)),
            Item(
                "cola", "Cola", 240, allergens=(), translations=(Translation("de", "Süßgetränk"),)
            ),
        ),
    ),
)


class Diner:
    def __init__(self, office, url, token):
        self.office, self.url, self.token = office, url, token

    def call(self, method, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        sent = Request(
            self.url + path, data, {"Authorization": f"Bearer {self.token}"}, method=method
        )
        with build_opener(ProxyHandler({})).open(sent) as answer:
            return json.load(answer)

    def serve(self, categories=MENU):
        if self.office.menu().categories != categories:
            before = self.call("GET", "/v1/menu")
            with self.office.db.write() as tx:
                menus.publish(tx, categories)
            eventually(lambda: self.call("GET", "/v1/menu") != before)

    def change(self, **items):
        """Each key is an item's id. None takes it off the menu."""
        self.serve(
            tuple(
                replace(c, items=tuple(filter(None, (items.get(i.id, i) for i in c.items))))
                for c in MENU
            )
        )

    def bills(self, tablet):
        return [b for b in self.call("GET", "/v1/bills")["bills"] if b["table"] == tablet.table]

    def bill(self, tablet, lines=1):
        """The table's newest open bill, once it has that many lines."""
        return eventually(
            lambda: tablet.title() and [b for b in self.bills(tablet) if len(b["lines"]) == lines]
        )[-1]

    def close(self, tablet, lines=1):
        self.call("POST", f"/v1/bills/{self.bill(tablet, lines)['id']}/close", {})

    def tell_a_waiter(self, tablet, allergen):
        said = {"id": uuid4().hex, "table": tablet.table, "exclude": [allergen]}
        self.call("POST", "/v1/bills", said)

    def tickets(self, tablet):
        return [t for t in self.call("GET", "/v1/tickets")["tickets"] if t["table"] == tablet.table]

    def sessions(self, tablet, columns):
        own = f"device = (SELECT id FROM devices WHERE name = '{tablet.table}')"
        return self.office.rows(f"SELECT {columns} FROM sessions WHERE {own} ORDER BY serial")

    def new_table(self):
        """Its name, and the address that a tablet opens to be that table's."""
        name = f"Table {uuid4().hex[:8]}"
        (token,) = self.call("POST", "/v1/devices", {"role": "tablet", "names": [name]})["tokens"]
        return name, f"{self.url}/tablet#token={token}"


@contextmanager
def open_diner(scratch):
    first_run.create(scratch / "data", Settings.new("GBP", "Europe/London"))
    with Db(scratch / "data") as db:
        office = BackOffice(db, scratch)
        office.add_login("owner", "manager")
        token = office.pair("Manager", "manager")
        with serving(office.folder, "127.0.0.1:0", None, "--device-rate=0") as server:
            yield Diner(office, server.url, token)


def close_bills(office, url):
    """As a waiter does once each table has paid. Only then does a session count."""
    waiter = Diner(office, url, office.pair("Waiter", "staff"))

    def open_bills():
        with suppress(HTTPError):  # until the appliance has noticed the new token
            return waiter.call("GET", "/v1/bills")["bills"]

    for bill in eventually(open_bills):
        waiter.call("POST", f"/v1/bills/{bill['id']}/close", {})


def enter(tablet, *buttons):
    """A key needs no frames to be drawn, as a click does."""
    for name in buttons:
        tablet.get_by_role("button", name=name, disabled=False).first.press("Enter")


def seated(tablet):
    enter(tablet, "See the menu")
    dishes(tablet).first.wait_for()
    return tablet


def order(tablet, dish, *choices, note=""):
    pick(tablet, dish, *choices, note=note)
    for button in ('[data-opens="order"]', "#send"):
        tablet.locator(button).press("Enter")


def cut_off(tablet, path="**"):
    tablet.route(f"**/v1/{path}", lambda route: route.abort())


def skip_to_news(tablet):
    """Skips the pauses before the tablet's next two polls, one of which asks about its table."""
    for _ in range(2):
        with tablet.expect_event("request"):
            tablet.clock.fast_forward(750)


def all_sent(tablet):
    eventually(lambda: tablet.evaluate("localStorage['maitre.tablet.outbox']") == "[]")


def open_dish(tablet, dish):
    """By keyboard, since a second tap in one spot within half a second is ignored."""
    dishes(tablet).get_by_text(dish, exact=True).locator("..").press("Enter")


def pick(tablet, dish, *choices, note=""):
    open_dish(tablet, dish)
    for choice in choices:
        tablet.locator("#dish").get_by_label(choice).check()
    if note:
        tablet.get_by_label("Note for the kitchen").fill(note)
    tablet.locator("#add").press("Enter")


def avoid(tablet, allergen):
    enter(tablet, "Allergies")
    tablet.get_by_label(allergen).press("Space")
    enter(tablet, "Done")
