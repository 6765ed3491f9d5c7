"""What becomes of a till's orders as they come, change and go."""

import csv
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge.db import editions
from edge.importing.links.model import LinkFault, LinkRefused, NotUnderstood
from edge.sales.booking.bulk import undo_import
from edge.sales.sql import imports
from tests.importing.links import square, toast
from tests.importing.links.shop import ZONE, Dish, Line, Sale
from tests.importing.links.steps import adds_nothing, booked, held, only_square, only_toast
from tests.support import REAL_DATA, maitre, needs_real_data, order


@pytest.fixture
def noon(shop):
    return (shop.now - timedelta(days=1)).replace(hour=12, minute=0, second=0)


def test_a_month_that_was_imported_first_is_not_added_again(office, till, shop, sync):
    shop.trade(days=8, a_day=15)
    office.import_orders(till.export())
    ids = set(office.menu().items)
    sync()
    assert (booked(office), held(office)) == (shop.totals, 0)
    assert set(office.menu().items) == ids


def test_an_order_that_changes_takes_the_place_of_its_earlier_self(office, shop, sync, noon):
    tab, changed, voided = (shop.sell(noon, "Burger", "Cola", number=n) for n in (1, 2, 3))
    tab.is_open = True
    sync()
    assert booked(office) == (2, 2060)
    tab.is_open, changed.lines[0].net, voided.is_void = False, 500, True
    shop.refund(tab, shop.now)
    changed.changed_at = voided.changed_at = shop.now
    outcomes = sync(is_thorough=False).outcomes
    assert (outcomes["added"], outcomes["changed"], held(office)) == (2, 2, 0)
    assert booked(office) == shop.totals == (2, 819 + 711)


def test_a_round_with_nothing_new_writes_nothing_and_a_new_order_relearns_nothing(
    office, till, shop, sync
):
    shop.trade(days=3, a_day=15)
    sync()
    before, commits = office.rows("SELECT version FROM editions"), []
    office.db.on_commit.append(lambda: commits.append(1))
    sync(), sync(is_thorough=False)
    till.calls.clear()
    sync(is_thorough=False)
    assert commits == []
    assert not any(call.path.endswith(("/list", "/menus")) for call in till.calls)
    shop.sell(shop.now)
    sync(is_thorough=False)
    with office.db.read() as tx:
        assert ([(editions.version(tx),)], booked(office)) == (before, shop.totals)


def test_a_managers_void_outlasts_a_change_at_the_till(office, start, shop, sync, noon):
    sale = shop.sell(noon, "Burger")
    sync()
    with office.db.write() as tx:
        tx.execute("UPDATE orders SET abandoned = 1, by_manager = 'void'")
    sale.lines[0].net, sale.changed_at = 500, shop.now
    sync()
    assert booked(office) == (0, 0)


def test_an_order_that_a_lane_uploaded_counts_once(office, start, till, shop, sync, noon):
    sale = shop.sell(noon, "Fries", "Cola", number=17)
    sale.is_open = True
    sync()
    items = [id for id, item in office.menu().items.items() if item.name in ("Fries", "Cola")]
    number = sale.id if till.vendor == "square" else "17"
    start().device("board").upload("orders", order(number, items, at=noon.isoformat()))
    sale.is_open = False
    sync()
    assert (booked(office), held(office)) == ((1, 530), 0)


def test_each_month_is_an_import_that_can_be_undone(office, till, shop, sync):
    shop.trade(days=33, a_day=1)
    sync()
    with office.db.read() as tx:
        listed = imports.newest(tx)
    assert 2 <= len(listed) <= 3
    assert all(each.file.startswith(f"{till.vendor.brand} link, ") for each in listed)
    assert sum(each.revenue for each in listed) == shop.totals[1]
    undo_import(office.db, listed[-1].id, who="owner")
    assert booked(office)[1] == shop.totals[1] - listed[-1].revenue


def test_a_restore_keeps_what_was_fetched_since_the_backup(office, shop, sync, tmp_path):
    late = shop.trade(days=20, a_day=3).sales[9:]
    del shop.sales[9:]
    sync()
    maitre("backup", "--out", tmp_path / "backup.zip", "--data", office.folder)
    shop.sales += late
    sync()
    maitre("restore", tmp_path / "backup.zip", "--replace", "--data", office.folder)
    assert booked(office) == shop.totals
    assert "Added 0" in maitre("till", "sync", "--data", office.folder).stdout
    assert booked(office) == shop.totals


@pytest.mark.parametrize(
    ("troubles", "error", "words"),
    [
        ([500] * 4, LinkFault, "busy or down .status 500"),
        (["hang up"] * 4, LinkFault, "cannot be reached"),
        ([302], NotUnderstood, "status 302"),
        ([403], LinkRefused, "may not read"),
        ([401, 401], LinkRefused, "wrong, revoked or expired"),
    ],
)
def test_a_fault_is_named_and_loses_nothing(office, till, shop, sync, troubles, error, words):
    sync()
    shop.trade(days=9, a_day=3)
    till.troubles = list(troubles)
    with pytest.raises(error, match=words) as caught:
        sync()
    assert "Bearer" not in str(caught.value)
    sync(is_thorough=False)
    assert booked(office) == shop.totals


def test_an_order_that_is_not_understood_is_named_and_holds_up_no_other(
    office, till, shop, sync, noon
):
    odd, _ = shop.sell(noon, "Cola", number=1), shop.sell(noon, "Fries", number=2)
    odd.lines[0].quantity = 10**6
    assert "not understood: 1 order" in str(*sync().problems)
    assert booked(office) == (1, 319)
    odd.lines[0].quantity = 1
    assert (sync().problems, booked(office)) == ([], (2, 530))


def test_an_order_dated_in_the_future_hides_no_later_one(office, shop, sync, noon):
    shop.sell(noon, number=1).changed_at = shop.now + timedelta(hours=20)
    sync()
    shop.sell(shop.now, number=2)
    sync(is_thorough=False)
    assert booked(office) == shop.totals


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["sell", "void", "line", "price", "refund", "sync"]), max_size=12))
def test_whatever_happens_at_the_till_the_totals_come_to_its_own(office, shop, sync, noon, steps):
    for step in steps:
        whole = [sale for sale in shop.sales if sale.sold and not sale.refunds]
        if step == "sync":
            sync()
        elif step == "sell" or not whole:
            shop.sell(noon + timedelta(seconds=len(shop.sales)), number=len(shop.sales) % 3)
        else:
            (sale := shop.rng.choice(whole)).changed_at = shop.now
            sale.is_void = step == "void"
            sale.lines[0].is_void |= step == "line" and len(sale.sold) > 1
            sale.lines[-1].net += step == "price"
            if step == "refund":
                shop.refund(sale, shop.now)
    sync()
    assert (booked(office), held(office)) == (shop.totals, 0)


def square_line(total, **more):
    return {"name": "Cola", "quantity": "1", "total_money": square.money(total), **more}


VAT = {
    "total_tax_money": square.money(50),
    "applied_taxes": [{"tax_uid": "v", "applied_money": square.money(50)}],
}
COLA = {"line_items": [square_line(300)]}
RETURN = {"returns": [{"return_line_items": [square_line(100)]}]}
PAID = {"tenders": [{"type": "CARD"}], "net_amount_due_money": square.money(0)}


@only_square
@pytest.mark.parametrize(
    ("more", "totals"),
    [
        (
            {"line_items": [square_line(300, **VAT)], "taxes": [{"uid": "v", "type": "INCLUSIVE"}]},
            (1, 300),
        ),
        (
            {"line_items": [square_line(300, **VAT)], "taxes": [{"uid": "v", "type": "ADDITIVE"}]},
            (1, 250),
        ),
        ({"line_items": [square_line(330, total_service_charge_money=square.money(30))]}, (1, 300)),
        ({"line_items": [square_line(300), square_line(900, item_type="GIFT_CARD")]}, (1, 300)),
        ({"line_items": [square_line(300), square_line(200, name="Tip")]}, (1, 300)),
        ({"line_items": [square_line(475, quantity="0.38")]}, (1, 475)),
        (COLA | PAID | {"state": "OPEN"}, (1, 300)),
        (COLA | PAID | {"state": "OPEN", "net_amount_due_money": square.money(1)}, (0, 0)),
        (COLA | {"state": "DRAFT"}, (0, 0)),
        (COLA | {"location_id": "LOTHER"}, (0, 0)),
        (COLA | RETURN, (1, 200)),
        (RETURN | {"refunds": [{"status": "FAILED"}]}, (0, 0)),
        ({}, (0, 0)),
    ],
)
def test_squares_orders_count_as_its_item_report_has_them(office, till, sync, noon, more, totals):
    till.more_orders = [till.order("A", noon) | more]
    assert (sync().problems, booked(office)) == ([], totals)


@only_square
def test_an_invoice_that_squares_export_puts_on_a_later_day_counts_once(office, till, shop, sync):
    sale = shop.sell(shop.now - timedelta(days=5), "Burger")
    sync()
    sale.at += timedelta(days=2)
    adds_nothing(office, till.export())


@only_toast
@pytest.mark.parametrize(
    ("of_the_order", "of_its_check", "of_its_first", "totals"),
    [
        ({}, {}, {"taxInclusion": "INCLUDED"}, (1, 1030 + 57)),
        ({}, {}, {"deferred": True}, (1, 211)),
        ({}, {}, {"selectionType": "HOUSE_ACCOUNT_PAY_BALANCE", "item": None}, (1, 211)),
        ({}, {"voided": True}, {}, (0, 0)),
        ({}, {"deleted": True}, {}, (0, 0)),
        ({"deleted": True}, {}, {}, (0, 0)),
        (
            {},
            {
                "amount": 10.30,
                "totalAmount": 11.33,
                "payments": [{"refund": {"refundAmount": 2.2}}],
            },
            {},
            (1, 830),
        ),
        ({}, {}, {"voided": True, "refundDetails": {"refundAmount": 8.19}}, (1, 211)),
    ],
)
def test_toasts_orders_count_as_its_guide_to_net_sales_says(
    office, till, shop, sync, noon, of_the_order, of_its_check, of_its_first, totals
):
    shop.sell(noon, "Burger", "Cola")
    sync()
    till.more_orders = [changed := till.order(shop.sales.pop()) | of_the_order]
    changed["modifiedDate"] = toast.written(shop.now)
    changed["checks"][0] |= of_its_check
    changed["checks"][0]["selections"][0] |= of_its_first
    assert (sync().problems, booked(office)) == ([], totals)


@only_toast
@needs_real_data
@pytest.mark.slow
def test_the_real_toast_shops_month_syncs_and_its_own_export_adds_nothing(
    office, till, shop, connect, sync
):
    path, by_order = REAL_DATA / "tills/toast-item-selections.csv", defaultdict(list)
    for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()):
        by_order[row["Order Date"].split()[0], row["Order #"]].append(row)

    def line(row):
        net, dish = round(100 * float(row["Net Price"])), Dish(row["Menu Item"], 0, "")
        return Line(dish, int(row["Qty"]), net, is_void=row["Void?"] == "TRUE")

    for (day, number), rows in by_order.items():
        local = datetime.strptime(rows[0]["Order Date"], "%m/%d/%Y %H:%M").replace(tzinfo=ZONE)
        at = local.astimezone(UTC) + timedelta(seconds=23)
        shop.sales.append(Sale(f"{day} {number}", number, at, list(map(line, rows)), at))
    connect(since=shop.sales[0].at.date())
    sync()
    assert booked(office) == (1_006, 23_448_12)
    adds_nothing(office, path.read_bytes())
