"""A sale counts once, and two sales count twice. All rows are invented."""

import json
import random
from datetime import datetime, timedelta

import pytest

from tests.support import eventually, line, maitre, order, set_clock

PRICES = {"Burger": 12, "Wrap": 8, "Salad": 7, "Steak": 25, "Soup": 5, "Fries": 3, "Cola": 4}
NOON = datetime(2026, 7, 13, 12)


def baskets(count, seed=0):
    dice = random.Random(seed)
    return [dice.sample(list(PRICES), dice.randint(1, 3)) for _ in range(count)]


def worth(some):
    return len(some), 100 * sum(PRICES[item] for basket in some for item in basket)


def export(some, first=1, minutes=None, start=NOON):
    """Undated, unless the orders are so many `minutes` apart."""
    rows = ["Order,Item,Price" + ",Date" * (minutes is not None)]
    for n, basket in enumerate(some):
        when = "" if minutes is None else f",{start + timedelta(minutes=n * minutes):%F %R}"
        rows += [f"{first + n},{item},{PRICES[item]}{when}" for item in basket]
    return "\n".join(rows)


def keyed(some, minutes=1, start=NOON + timedelta(seconds=40)):
    """As the cashier's page sends them."""
    return [
        {
            "id": f"1k9xw2q0zt7m{n:04}hv3",
            "at": f"{start + timedelta(minutes=n * minutes):%FT%T}",
            "lane": "1",
            "lines": [line(item.lower(), 1, 100 * PRICES[item]) for item in basket],
        }
        for n, basket in enumerate(some)
    ]


@pytest.mark.parametrize("step", [1, -1], ids=["undated first", "dated first"])
@pytest.mark.slow
def test_orders_imported_without_dates_and_with_them_count_once(manager, stocked, step):
    sold = baskets(1037)
    for minutes in (None, 20)[::step]:
        stocked.import_orders(export(sold, minutes=minutes))
    assert manager.totals("orders") == worth(sold)
    assert stocked.rows("SELECT count(at) FROM orders") == [(1037,)]


def test_a_second_undated_file_that_begins_again_at_1_is_added_once(manager, stocked):
    first, second = baskets(60), baskets(50, seed=1)
    second[7] = first[7]
    for content in (export(first), export(second), export(second), export(second[:40])):
        stocked.import_orders(content)
    assert manager.totals("orders") == worth(first + second)


def test_an_undated_file_finds_its_day_among_days_that_reuse_the_numbers(manager, stocked):
    days = [baskets(30, seed) for seed in range(5)]
    stocked.import_orders(export(days[3]))
    for n, sold in enumerate(days):
        stocked.import_orders(export(sold, minutes=5, start=NOON + timedelta(days=n)))
    assert manager.totals("orders") == worth([basket for sold in days for basket in sold])


def test_an_undated_file_never_takes_a_sale_made_after_it(board, manager, stocked):
    stocked.import_orders(export([["Cola"]]))
    assert board.upload("orders", order("1", ["cola"])) == ["stored"]
    assert manager.totals("orders") == (2, 800)


@pytest.mark.parametrize("step", [1, -1], ids=["the page first", "the export first"])
def test_the_cashiers_page_and_the_tills_export_count_once(board, manager, stocked, step):
    sold = [["Burger", "Soup", "Cola"]] * 10
    roads = [
        lambda: board.upload("orders", *keyed(sold)),
        lambda: stocked.import_orders(export(sold, minutes=1)),
    ]
    for send in roads[::step] * 2:
        send()
    assert manager.totals("orders") == (10, 21000)
    assert manager.get("/v1/status")["held"]["count"] == 0


def test_two_guests_with_the_same_coffee_stay_two_orders(appliance, board, manager, stocked):
    first, second = keyed([["Cola"]] * 2, minutes=0)
    board.upload("orders", first)
    appliance.device("board", "lane 2").upload("orders", second)
    assert manager.totals("orders") == (2, 800)
    stocked.import_orders(export([["Cola"]] * 3, minutes=0))
    assert manager.totals("orders") == (3, 1200)
    stocked.import_orders(export([["Cola"]], first=4, minutes=0))
    assert manager.totals("orders") == (4, 1600)


def test_one_tills_exports_under_two_numberings_count_once(manager, stocked):
    for first in (1, 880_001):
        stocked.import_orders(export(baskets(12), first, minutes=3))
    assert manager.totals("orders") == worth(baskets(12))


def test_a_car_that_drove_off_does_not_swallow_the_next_ones_sale(board, manager, stocked):
    board.upload("orders", keyed([["Cola"]])[0] | {"abandoned": True})
    stocked.import_orders(export([["Cola"]], minutes=1))
    assert manager.totals("orders") == (1, 400)


def test_the_tills_own_prices_replace_those_taken_from_the_menu(board, manager, stocked):
    board.upload("orders", order("1", ["cola"], at="2026-07-13T12:00"))
    stocked.import_orders(export([["Cola"]], minutes=1).replace(",4,", ",3.50,"))
    assert manager.totals("orders") == (1, 350)


YESTERDAYS = {"id": "17", "at": "2026-07-13T19:30", "lines": [line("wrap"), line("soup")]}


@pytest.mark.parametrize("lines", [[line("wrap", 1, 500), line("soup")], [line("wrap", 1, 1000)]])
def test_a_revision_with_todays_time_corrects_yesterdays_order(board, manager, monkeypatch, lines):
    set_clock(monkeypatch, "2026-07-14T11:00+00:00")
    revised = {"id": "17", "at": "2026-07-14T11:59", "revision": 1, "lines": lines}
    assert board.upload("orders", YESTERDAYS, revised, revised) == ["stored", "stored", "duplicate"]
    assert manager.totals("orders") == (1, 1000)


def test_a_revision_that_may_be_last_weeks_is_held_back(board, manager):
    late = {"id": "17", "at": "2026-07-20T12:00", "revision": 1, "lines": [line("wrap")]}
    board.upload("orders", YESTERDAYS, late, order("17", ["cola"], at="2026-07-20T19:00"))
    status = manager.get("/v1/status")
    assert (status["orders"], status["held"]) == (
        {"count": 2, "revenue": 1700},
        {"count": 1, "revenue": 800},
    )


@pytest.mark.parametrize(
    ("decision", "totals"), [("keep", (2, 1600)), ("replace", (2, 1800)), ("add", (4, 3400))]
)
def test_another_total_is_held_back_until_a_manager_decides(
    board, manager, stocked, decision, totals
):
    sold = [["Cola"], ["Burger"]]
    board.upload("orders", *keyed(sold))
    dearer = export(sold, minutes=1).replace(",4,", ",5,").replace(",12,", ",13,")
    for content in (dearer, dearer + "\n"):
        stocked.import_orders(content)
    assert manager.totals("orders") == (2, 1600)
    assert manager.get("/v1/status")["held"] == {"count": 2, "revenue": 1800}
    data = ("--data", stocked.folder)
    assert "GBP 13.00" in maitre("imports", "held", *data).stdout
    maitre("imports", "held", "--all", "--decide", decision, *data)
    stocked.import_orders(dearer + "\n\n")
    assert manager.totals("orders") == totals
    assert manager.get("/v1/status")["held"]["count"] == 0


def test_the_console_shows_both_and_takes_each_decision_once(board, manager, owner, stocked):
    board.upload("orders", *keyed([["Cola"], ["Burger"], ["Soup"]]))
    stocked.import_orders(export([["Cola", "Fries"], ["Burger", "Fries"]], minutes=1))
    assert "2 orders are held back" in owner.text("/console")
    page = owner.text("/console/sales/held")
    assert "Total £7.00" in page
    assert "Total £4.00" in page
    (first,), (last,) = stocked.rows("SELECT serial FROM order_copies ORDER BY serial")
    owner.submit("/console/sales/held", serial=first, decision="replace")
    assert "decided already" in owner.submit("/console/sales/held", serial=first, decision="add")
    stocked.import_orders(export([["Soup", "Fries"]], 3, 0, NOON + timedelta(minutes=2)))
    group = {"doubt": "content", "origin": 1, "last": last}
    assert "1 order of £8.00" in owner.submit("/console/sales/held/all", decision="keep", **group)
    assert manager.totals("orders") == (3, 700 + 1200 + 500)
    assert "counted in its place" in owner.text("/console/changes")


def test_an_import_can_be_listed_and_undone(board, manager, stocked):
    sold, data = baskets(30), ("--data", stocked.folder)
    stocked.import_orders(export(sold[:20], minutes=5))
    stocked.import_orders(export(sold[10:], 11, 5, NOON + timedelta(minutes=50)))
    board.upload("orders", keyed(sold)[0])
    listed = json.loads(maitre("imports", "list", "--json", *data).stdout)
    assert [(one["id"], one["file"], one["orders"], one["revenue"]) for one in listed] == [
        (2, "file.csv", *worth(sold[20:])),
        (1, "file.csv", *worth(sold[1:20])),
    ]
    assert "9 orders taken out" in maitre("imports", "undo", 1, *data).stdout
    assert manager.totals("orders") == worth(sold[:1] + sold[10:])
    assert "no import 1" in maitre("imports", "undo", 1, *data, check=False).stderr


def test_undoing_in_the_console_takes_back_voids_and_refunds_too(board, manager, owner, stocked):
    board.upload("orders", YESTERDAYS)
    rows = "17,2026-07-13 19:30,Wrap,1,8,\n17,2026-07-13 19:30,Soup,1,5,Void\n"
    refund = "R1,2026-07-14 12:00,Wrap,-1,-8,\n"
    stocked.import_orders(f"Order,Date,Item,Qty,Line total,Status\n{rows}{refund}")
    assert manager.totals("orders")[1] == 0
    assert "Undid the import of file.csv" in owner.submit("/console/sales/imports/undo", id=1)
    assert "undone already" in owner.submit("/console/sales/imports/undo", id=1)
    assert manager.totals("orders") == (1, 1300)
    assert board.upload("orders", YESTERDAYS) == ["duplicate"]


@pytest.mark.slow
def test_suggestions_forget_an_undone_import(board, owner, stocked):
    stocked.import_orders(export([["Wrap", "Steak"]] * 80 + [["Wrap", "Soup"]] * 5, minutes=5))
    stocked.import_orders(export([["Wrap", "Soup"]] * 30, 1, 5, NOON + timedelta(days=9)))
    eventually(lambda: board.suggest("wrap")[1][0] == "steak")
    owner.submit("/console/sales/imports/undo", id=1)
    eventually(lambda: board.suggest("wrap")[1][0] == "soup")
