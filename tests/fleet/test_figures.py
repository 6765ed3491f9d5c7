"""Head office's totals, status and export say what its stores' own do."""

import csv
import random
import shutil
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import msgspec
import pytest

from edge.core.errors import BadInput
from edge.core.settings import now
from edge.db import restaurant
from edge.fleet.office import collected, stores, takings
from edge.fleet.office.database import Office
from edge.fleet.records import Batch, Record, StoreProfile
from edge.importing.sessions import import_sessions
from edge.menu.service import Editor
from edge.reports.sql import daily_sales
from edge.reports.sql.daily_sales import DailySales
from edge.sales.booking import deciding
from edge.sales.booking.bulk import undo_import
from edge.sales.correcting import Correction
from edge.sales.sql import held, imports
from edge.sales.sql.sales import Totals
from tests.fleet.chain import refused, run
from tests.fleet.direct import answer, hear
from tests.support import ROOT, line, order, session

HEADINGS = "Order,Date,Item,Quantity,Price,Void\n"
PRICES = {"burger": 12, "wrap": 8, "soup": 5, "cola": 4}
# The clocks of Britain go forward in the night of the 29th.
DAYS = [date(2026, 3, 27) + timedelta(n) for n in range(5)]
ALL_TIME = "sessions", "orders", "refunds", "held"


class Trade:
    """All that can happen to a store's sales, at random. With few numbers, many meet."""

    def __init__(self, shop, seed):
        self.shop, self.random, self.revision = shop, random.Random(seed), 0
        self.sold = [self._sale(number) for number in range(1, 13)]

    def _sale(self, number):
        at = f"{self.random.choice(DAYS[1:4])} {self.random.choice([0, 2, 3, 4, 12, 23]):02}:30"
        return str(number), at, self.random.sample(list(PRICES), 2)

    def _some(self):
        self.revision += 1
        return self.random.sample(self.sold, 4)

    def upload_orders(self):
        for number, at, items in self._some():
            id = self.random.choice([number, f"mm7k2q9xw4hz8p{number:0>2}"])
            left = self.random.random() < 0.15
            sent = order(id, items, at=at, revision=self.revision, abandoned=left)
            self.shop.client.upload("orders", sent)

    def upload_sessions(self):
        for number, at, items in self._some():
            lines = [line(item, 2) for item in items[: self.random.randrange(3)]]
            more = {"revision": self.revision, "abandoned": self.random.random() < 0.15}
            self.shop.client.upload("sessions", session(number, None, lines, started_at=at, **more))

    def import_sales(self):
        rows = []
        for number, at, items in self._some():
            if self.random.random() < 0.3:  # another sale under that number, which is held back
                at, items = f"{at[:10]} 18:00", ["soup"]
            void = (str(self.random.random() < 0.15) for _ in items)
            rows += (f"{number},{at},{item},1,{PRICES[item]},{next(void)}\n" for item in items)
        self.shop.import_orders(HEADINGS + "".join(rows))

    def import_refunds(self):
        rows = []
        for number, _, (item, _) in self._some()[:2]:
            own = self.random.choice([number, f"9{number}"])
            rows.append(f"{own},{DAYS[4]} 12:00,{item},-1,-{PRICES[item]},False\n")
        self.shop.import_orders(HEADINGS + "".join(rows))

    def undo(self):
        with self.shop.db.read() as tx:
            found = imports.newest(tx)
        if found:
            undo_import(self.shop.db, self.random.choice(found).id, who="owner")

    def decide(self):
        with self.shop.db.read() as tx:
            serials = [n for found in held.groups(tx) for n in held.serials(tx, found.group)]
        deciding.decide(
            self.shop.db, serials[:1], self.random.choice([*deciding.Decision]), "owner"
        )

    def correct(self):
        keys = self.shop.rows(
            """SELECT 'order', business_day || '/' || number FROM booked_orders
               UNION SELECT 'session', device || '/' || id FROM booked_sessions"""
        )
        for kind, key in self.random.sample(keys, min(len(keys), 2)):
            with suppress(BadInput), self.shop.db.write() as tx:
                found = Correction(Editor(tx, "owner", now()), kind, key)
                if self.random.random() < 0.5:
                    found.void(found.entry.serial, "a test")
                else:
                    moved = datetime(2026, 3, 29, self.random.randrange(24), tzinfo=UTC)
                    found.correct(found.record.lines[:1], moved, "a test")

    def run(self, steps):
        names = "upload_orders upload_sessions import_sales import_refunds undo decide correct"
        for name in self.random.choices(names.split(), [3, 2, 3, 2, 1, 1, 2], k=steps):
            getattr(self, name)()
            for _ in range(self.random.randrange(3)):
                self.shop.send(loses_receipt=self.random.random() < 0.3)


def assert_same(shop):
    shop.send_all()
    with shop.db.read() as tx:
        own = [daily_sales.of_day(tx, day, restaurant.settings(tx)) for day in DAYS]
    with shop.office.read() as tx:
        sent = dict(takings.each_day(tx, shop.id, None, None))
    assert [sent.get(day, DailySales(day, Totals(0, 0), Totals(0, 0), 0)) for day in DAYS] == own
    there, here = (
        shop.client.get("/v1/status"),
        answer("status", shop.office.folder, "--store", shop.id),
    )
    assert {name: here[name] for name in ALL_TIME} == {name: there[name] for name in ALL_TIME}
    return here


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "place"),
    [
        (1, ("GBP", "Europe/London", 1)),
        (2, ("JPY", "Asia/Tokyo", 4)),
        (3, ("KWD", "America/New_York", 0)),
    ],
)
def test_the_totals_are_the_stores_own_whatever_happens_there(outlet, seed, place):
    trade = Trade(shop := outlet("a", *place), seed)
    trade.run(10)
    shop.back_up()
    for is_lost in (False, True):
        trade.run(10)
        assert assert_same(shop)["orders"]["revenue"]
        shop.restore(is_lost)
        found = assert_same(shop)
    assert found["set_aside"]["lost"]
    trade.run(10)
    assert_same(shop)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_a_stores_export_is_its_own_and_brings_back_what_a_restore_lost(head, outlet, tmp_path):
    shop, at = outlet("a"), "2026-03-28T12:00"
    shop.import_orders(f"{HEADINGS}=1+1,{at},@Pie,1,7,False\n2,{at},Cola,1,4,True\n")
    shop.client.upload("sessions", session("=s", started_at=at, feedback={"food": 4}))
    shop.back_up()
    shop.client.upload("orders", order("late", at="2026-03-29T12:00"))
    shop.client.upload("sessions", session("late", started_at="2026-03-29T12:00"))
    before = assert_same(shop)
    run("export", "--out", tmp_path / "own", "--data", shop.folder)
    run("export", "--out", tmp_path / "all", "--data", head.folder)
    for name in ("orders.csv", "sessions.csv"):
        own, here = (
            sorted(p.read_text().splitlines())
            for p in (tmp_path / "own" / name, tmp_path / "all/a" / name)
        )
        assert own == here
    assert {"'=1+1", "'@Pie"} < {
        cell for row in rows_of(tmp_path / "all/a/orders.csv") for cell in row.values()
    }
    days = [
        (row["Business day"], row["At the till"])
        for row in rows_of(tmp_path / "all/daily-sales.csv")
    ]
    assert days == [("2026-03-28", "7.00"), ("2026-03-29", "12.00")]
    menu = shop.menu()
    shop.import_menu((tmp_path / "all/a/menu.csv").read_bytes())
    assert shop.menu().items == menu.items

    shop.restore(is_lost=True)
    assert assert_same(shop)["set_aside"] == {"lost": 2}
    assert "it lacks 2 records that it had sent, worth GBP 24.00" in run(
        "status", "--data", head.folder
    )
    run(
        "export",
        "--out",
        tmp_path / "one",
        "--store",
        "a",
        "--from",
        "2026-03-29",
        "--data",
        head.folder,
    )
    assert rows_of(tmp_path / "one/orders.csv") == []
    shop.import_orders((tmp_path / "one/lost-orders.csv").read_bytes())
    import_sessions(shop.db, tmp_path / "one/lost-sessions.csv")
    after = assert_same(shop)
    assert [after[name] for name in (*ALL_TIME, "set_aside")] == [
        *(before[name] for name in ALL_TIME),
        {},
    ]


def sell(head, store, amount, currency="GBP", decimals=2, region=None, number=1, **more):
    profile = StoreProfile(currency, decimals, "Europe/London", 4, None, region)
    day = profile.settings(store).business_day(now())
    body = {"id": "1", "lines": [["pie", 1, amount]], "at": None, "business_day": day}
    record = Record("order", f"{day}/{number}", msgspec.Raw(msgspec.json.encode(body)))
    with head.write() as tx:
        collected.take(tx, store, Batch("b", number, profile, (record,), **more))
    hear(head, store)
    return day


def test_currencies_are_never_added_and_decimals_always_are(head):
    sell(head, "a", 150, "HUF", 2, region="east")
    sell(head, "b", 7, "HUF", 0, region="east")
    sell(head, "c", 1200)
    found = answer("status", head.folder)
    sums = [(f["currency"]["code"], f["orders"]["revenue"]) for f in found["by_currency"]]
    assert (found["orders"], sums) == (None, [("GBP", 1200), ("HUF", 850)])
    assert answer("status", head.folder, "--region", "East")["orders"] == {
        "count": 2,
        "revenue": 850,
    }


def test_sales_that_are_unknown_are_not_zero(head, tmp_path):
    day = sell(head, "current", 1)
    for store, health in {
        "behind": (9, True),
        "stopped": (None,),
        "offline": (0, False, False),
    }.items():
        sell(head, store, 1)
        hear(head, store, *health)
    hear(head, "private", None)
    with head.read() as tx:
        known = stores.known(tx)
    assert [store.id for store in known if store.has_sent(day)] == ["current"]
    assert [s.id for s in known if s.has_sent(day - timedelta(1))] == ["current", "offline"]
    run("export", "--out", tmp_path / "out", "--data", head.folder)
    sold = {row["Store"]: row["At the till"] for row in rows_of(tmp_path / "out/daily-sales.csv")}
    assert (sold["behind"], sold["private"]) == ("0.01", "")
    assert answer("status", head.folder, "--store", "private")["orders"] is None
    said = run("status", "--data", head.folder)
    assert "behind: It has 9 records still to send." in said
    assert "private: It does not share its sales." in said


@pytest.mark.parametrize(
    ("second", "revenue", "set_aside"),
    [
        ({"origin": "new"}, 12, {}),
        ({"origin": "new", "currency": "EUR"}, 7, {"other currency": 1}),
        ({"origin": "old", "after": 1, "amount": 2**63}, 5, {"unreadable": 1}),
        ({}, 12, {}),  # version 0.1.0
    ],
)
def test_a_store_that_is_set_up_anew_or_talks_nonsense(head, second, revenue, set_aside):
    sell(head, "a", 5, origin="old")
    sell(head, "a", **{"amount": 7, "number": 2} | second)
    found = answer("status", head.folder, "--store", "a")
    assert (found["orders"]["revenue"], found["set_aside"]) == (revenue, set_aside)


def test_a_choice_of_stores_that_cannot_be_met_says_why(head, office):
    sell(head, "a", 5, region="north")
    for words, folder, *arguments in [
        ("no store 'b' has been heard from", head.folder, "status", "--store", "b"),
        ("the regions are: north", head.folder, "report", "--region", "south"),
        ("each store numbers its own", head.folder, "report", "--period", "1"),
        ("a has sent no period 9", head.folder, "report", "--period", "9", "--store", "a"),
        ("is not head office's folder", office.folder, "status", "--store", "a"),
    ]:
        with refused(words):
            run(*arguments, "--data", folder)


def test_a_folder_of_format_1_gets_its_totals(tmp_path):
    (released,) = (ROOT / "tests/fixtures/release-0.1.0").rglob("fleet.db")
    with (
        Office(shutil.copytree(released.parent, tmp_path / "office")) as office,
        office.read() as tx,
    ):
        sold = {id: list(collected.orders(tx, id)) for id in collected.profiles(tx)}
    found = answer("status", office.folder)["stores"]
    revenue = {id: sum(one.counted_revenue for one in orders) for id, orders in sold.items()}
    assert any(revenue.values())
    assert {id: found[id]["orders"]["revenue"] for id in sold} == revenue
