"""Two sources hold the same sales or different ones, whatever their clocks and numbers say."""

import random
from datetime import datetime, timedelta

import pytest

from edge.core.errors import BadInput
from edge.importing.tabular.options import RowOrder
from edge.sales.booking.bulk import undo_import
from tests.sales.test_counted_once import NOON, PRICES, baskets, export, keyed, worth
from tests.support import maitre, order


def trade(seed, count=80):
    """Guests who come at random, about two minutes apart."""
    dice, at = random.Random(seed), datetime(2026, 7, 13, 11)
    return [(at := at + timedelta(seconds=dice.randint(5, 240)), b) for b in baskets(count, seed)]


def timed(sales, prefix="", late=0):
    rows = (
        f"{prefix}{n},{item},{PRICES[item]},{at + timedelta(minutes=late):%F %T}"
        for n, (at, basket) in enumerate(sales, 1)
        for item in basket
    )
    return "\n".join(["Order,Item,Price,Date", *rows])


def uploads(sales, **more):
    records = keyed([basket for _, basket in sales])
    return [one | {"at": f"{at:%FT%T}"} | more for one, (at, _) in zip(records, sales, strict=True)]


def total(*trades):
    return worth([basket for sales in trades for _, basket in sales])


@pytest.mark.parametrize("late", [7, -60, 300])
def test_an_export_on_another_clock_counts_once(board, manager, stocked, late):
    board.upload("orders", *uploads(sales := trade(1)))
    assert stocked.import_orders(timed(sales, late=late)).held.count == 0
    assert manager.totals("orders") == total(sales)


def test_two_rounds_of_one_drink_are_not_taken_for_a_wrong_clock(board, manager, stocked):
    board.upload("orders", *keyed([["Cola"]] * 30))
    stocked.import_orders(export([["Cola"]] * 30, minutes=1, start=NOON + timedelta(hours=2)))
    assert manager.totals("orders") == (60, 24000)


def test_a_second_tills_export_is_added_and_nothing_is_held_back(manager, stocked):
    stocked.import_orders(timed(trade(1), "A-"))
    assert stocked.import_orders(timed(trade(2), "B-")).held.count == 0
    assert manager.totals("orders") == total(trade(1), trade(2))


def test_some_shared_sales_among_other_ones_are_not_counted_twice(manager, stocked):
    stocked.import_orders(timed(trade(1), "A-"))
    held = stocked.import_orders(timed(sorted(trade(2) + trade(1)[::4]), "B-")).held
    assert held.count >= 20
    assert manager.totals("orders")[0] <= 160


def test_a_second_till_with_the_same_numbers_loses_no_order_that_is_alike_by_chance(stocked):
    first, second = baskets(30), baskets(30, seed=1)
    second[7] = first[7]
    stocked.import_orders(export(first, minutes=2))
    report = stocked.import_orders(export(second, minutes=3))
    assert (report.held.count, report.held.revenue) == worth(second)


def test_two_undated_days_of_mostly_one_drink_are_not_merged(stocked):
    for other in (0, 5):
        day = [["Soup" if n % 12 == other else "Cola"] for n in range(60)]
        report = stocked.import_orders(export(day))
    assert report.added + report.held.count == 60


def test_cars_in_two_lanes_are_never_taken_for_one(appliance, board, manager):
    till = appliance.device("board", "till")
    board.upload("orders", *keyed([["Cola"], ["Soup"], ["Wrap"]]))
    for n, (items, minute) in enumerate([(["Cola"], 0), (["Soup", "Fries"], 1), (["Wrap"], 12)]):
        (car,) = keyed([items], start=NOON + timedelta(minutes=minute))
        assert till.upload("orders", car | {"id": str(n), "lane": "2"}) == ["stored"]
    assert manager.totals("orders") == (5, 3300)  # and the second cola is held back


def test_an_export_with_dates_only_and_another_counter_counts_once(board, manager, stocked):
    sold = baskets(20)
    board.upload("orders", *(one | {"id": str(70_001 + n)} for n, one in enumerate(keyed(sold))))
    assert stocked.import_orders(export(sold, minutes=0).replace(" 12:00", "")).held.count == 0
    assert manager.totals("orders") == worth(sold)


def test_an_undated_export_under_another_counter_is_held_back(board, manager, stocked):
    sold = baskets(20)
    board.upload("orders", *(one | {"id": str(70_001 + n)} for n, one in enumerate(keyed(sold))))
    assert stocked.import_orders(export(sold)).held.count == 20
    assert manager.totals("orders") == worth(sold)


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_undated_days_that_each_begin_at_1_are_not_added_up_by_number(stocked, step):
    rows = [row for seed in (1, 2) for row in export(baskets(25, seed)).splitlines()[1:]]
    content = "\n".join(["Order,Item,Price", *rows[::step]])
    with pytest.raises(BadInput, match="numbers begin again"):
        stocked.import_orders(content)
    assert stocked.import_orders(content, row_order=RowOrder.SORTED).added == 25


def test_an_undated_file_that_is_sorted_by_item_is_one_count(stocked):
    heading, *rows = export([["Cola", "Soup", "Wrap"]] * 30).splitlines()
    by_item = sorted(rows, key=lambda row: row.split(",")[1])
    assert stocked.import_orders("\n".join([heading, *by_item])).added == 30


@pytest.mark.parametrize("decision", ["replace", "keep"])
@pytest.mark.slow
def test_undoing_a_file_undoes_a_choice_between_its_record_and_the_tills(
    board, manager, owner, stocked, decision
):
    sale = order("1", ["cola", "soup"], at=f"{NOON:%FT%T}")
    board.upload("orders", sale)
    assert stocked.import_orders(export([["Steak"]], minutes=1)).held.count == 1
    owner.submit("/console/sales/held", serial=1, decision=decision)
    assert manager.totals("orders") == (1, 2500 if decision == "replace" else 900)
    owner.submit("/console/sales/imports/undo", id=1)
    assert manager.totals("orders") == (1, 900)
    assert board.upload("orders", sale | order("1", ["cola"], revision=1)) == ["stored"]
    assert manager.totals("orders") == (1, 400)


@pytest.mark.parametrize(("todays", "counted"), [("3", (2, 1700)), ("16", (3, 2700))])
def test_a_revision_that_swaps_a_dish_is_a_new_order_only_in_its_turn(
    board, manager, todays, counted
):
    board.upload("orders", order("17", ["soup", "wrap"], at="2026-07-12T13:00"))
    board.upload("orders", order(todays, ["cola"], at="2026-07-13T11:00"))
    board.upload("orders", order("17", ["soup", "shake"], at="2026-07-13T11:02", revision=1))
    assert manager.totals("orders") == counted


def test_an_export_of_two_undated_files_is_recognised(manager, stocked, tmp_path):
    days = [baskets(30, seed) for seed in (1, 2)]
    for day in days:
        stocked.import_orders(export(day))
    maitre("export", "--out", tmp_path / "out", "--data", stocked.folder)
    assert stocked.import_orders((tmp_path / "out" / "orders.csv").read_bytes()).held.count == 0
    for id in (1, 2):
        undo_import(stocked.db, id, who="owner")
    assert stocked.import_orders(export(days[1])).already_stored == 30
    assert manager.totals("orders") == worth(days[0] + days[1])
