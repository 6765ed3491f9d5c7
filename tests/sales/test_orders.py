from itertools import permutations

import pytest

from tests.support import MENU, line, order, set_clock

EXPORT = "Order,Date,Item,Price\n17,2026-07-13 19:30,Cola,4\n17,2026-07-13 19:30,Burger,12\n"
LIVE = order("17", ["burger", "cola"], at="2026-07-13T19:31")


def test_a_number_belongs_to_the_store_and_the_business_day(appliance, board, manager):
    friday = order("17", at="2026-07-10T23:00")
    assert board.upload("orders", friday) == ["stored"]
    assert appliance.device("board", "till").upload("orders", friday) == ["duplicate"]
    late, saturday = (order("17", at=f"2026-07-11T{time}") for time in ("00:50", "04:00"))
    assert board.upload("orders", late, saturday) == ["conflict", "stored"]
    assert manager.totals("orders") == (2, 2400)


def test_a_resend_after_the_tills_clock_was_set_is_a_duplicate(board):
    record = order(at="2020-01-01T12:00")
    assert board.upload("orders", record, sent_at="2020-01-01T12:01") == ["stored"]
    assert board.upload("orders", record) == ["duplicate"]


def test_a_revision_replaces_the_order_and_a_void_removes_its_revenue(board, manager):
    board.upload("orders", LIVE, order("17", ["cola"], at=LIVE["at"], revision=1))
    assert manager.totals("orders") == (1, 400)
    board.upload("orders", LIVE | {"revision": 2, "abandoned": True})
    assert manager.totals("orders") == (0, 0)


@pytest.mark.parametrize(
    ("later", "record", "status", "totals"),
    [
        ("2026-01-10T04:01", order("1", ["burger", "cola"]), "duplicate", (1, 1600)),
        ("2026-01-10T19:00", order("1", ["burger", "cola"]), "stored", (2, 3200)),
        ("2026-01-10T19:00", order("1", ["cola"], revision=1), "stored", (1, 400)),
        ("2026-01-10T19:00", order("1", ["soup"], revision=1), "stored", (2, 2100)),
    ],
    ids=["a resend", "the number reused", "a refund", "the number reused and edited"],
)
def test_an_order_without_a_time_across_the_turn_of_the_day(
    board, manager, monkeypatch, later, record, status, totals
):
    set_clock(monkeypatch, "2026-01-10T03:59+00:00")
    board.upload("orders", order("1", ["burger", "cola"]))
    set_clock(monkeypatch, f"{later}+00:00")
    assert board.upload("orders", record, record) == [status, "duplicate"]
    assert manager.totals("orders") == totals


def test_an_export_of_uploaded_orders_adds_nothing(board, manager, stocked):
    board.upload("orders", LIVE)
    assert stocked.import_orders(EXPORT).already_stored == 1
    assert manager.totals("orders") == (1, 1600)


def test_an_upload_of_imported_orders_adds_nothing(board, manager, stocked):
    stocked.import_orders(EXPORT)
    assert board.upload("orders", LIVE, LIVE | {"lines": []}) == ["duplicate", "conflict"]
    assert manager.totals("orders") == (1, 1600)


def test_a_late_order_takes_the_price_of_its_time(board, manager, stocked):
    with stocked.db.write() as tx:
        tx.execute("UPDATE menus SET published_at = '2020-01-01T00:00:00+00:00'")
    stocked.import_menu(MENU.replace("12.00", "15.00"))
    board.upload("orders", order("1", at="2020-06-01T12:00"), order("2"))
    assert manager.totals("orders") == (2, 1200 + 1500)


def test_a_refund_without_a_time_finds_the_day_that_sold_those_items(
    board, manager, stocked, monkeypatch
):
    stocked.import_orders(EXPORT)
    set_clock(monkeypatch, "2026-07-14T12:00+00:00")
    board.upload("orders", order("17", ["steak"]), order("17", ["burger"], revision=1))
    assert manager.totals("orders") == (2, 2500 + 1200)


def test_a_void_without_a_time_never_reaches_an_old_order(board, manager):
    board.upload("orders", LIVE)
    (result,) = board.results("orders", order("17", [], revision=1, abandoned=True))
    assert (result["status"], result["reason"][:3]) == ("conflict", "at:")
    assert manager.totals("orders") == (1, 1600)


@pytest.mark.parametrize(
    ("live", "sent_at", "exported"),
    [
        ("2026-01-10T04:01", None, "Order,Item,Date\n17,Burger,2026-01-10 03:58\n"),
        ("2026-01-10T00:50", None, "Order,Item,Date\n17,Burger,2026-01-10\n"),
        ("2026-01-10T12:00", None, "Order,Item\n17,Burger\n"),
        ("2020-01-10T12:00", "2020-01-10T12:01", "Order,Item,Date\n17,Burger,2020-01-10 12:00\n"),
    ],
    ids=["opened and paid", "a date alone", "no date", "a slow till"],
)
def test_an_export_that_dates_a_sale_otherwise_adds_nothing(
    board, stocked, live, sent_at, exported
):
    board.upload("orders", order("0017", at=live), sent_at=sent_at)
    assert stocked.import_orders(exported).already_stored == 1
    other = stocked.import_orders(exported.replace("Burger", "Soup"))
    assert (other.added, other.held.count) == ((0, 1) if "Date" in exported else (1, 0))


def test_the_same_number_and_items_a_day_later_is_another_order(board, stocked):
    board.upload("orders", LIVE)
    assert stocked.import_orders(EXPORT.replace("07-13", "07-14")).added == 1


SOLD = """Order,Date,Item,Qty,Price,Void
17,2026-07-13 19:30,Burger,2,12,
17,2026-07-13 19:30,Cola,1,4,
"""
TAB = {"id": "17", "at": "2026-07-13T19:30", "lines": [line("burger", 2), line("cola")]}
CORRECTED = TAB | {"revision": 1, "lines": [line("burger"), line("cola")]}


@pytest.mark.parametrize("refund_number", ["17", "R9"])
@pytest.mark.parametrize(
    "steps", [*permutations(["sale", "revision", "export"]), ("revision", "export", "export")]
)
@pytest.mark.slow
def test_a_refund_that_is_both_uploaded_and_exported_counts_once(
    board, manager, stocked, steps, refund_number
):
    for step in (*steps, "revision", "export"):
        if step == "export":
            stocked.import_orders(f"{SOLD}{refund_number},2026-07-14 12:00,Burger,-1,12,\n")
        else:
            board.upload("orders", TAB if step == "sale" else CORRECTED)
    assert manager.totals("orders") == (1, 1600)


def test_a_refund_that_only_the_export_has_still_counts(board, manager, stocked):
    board.upload("orders", TAB, CORRECTED)
    refunds = "R8,2026-07-14 12:00,Burger,-1,12,\nR9,2026-07-14 12:05,Burger,-1,12,\n"
    stocked.import_orders(SOLD + refunds)
    assert manager.totals("orders")[1] == 400


def test_an_export_voids_a_line_of_an_uploaded_order_and_a_resend_does_not_undo_it(
    board, manager, stocked
):
    board.upload("orders", TAB)
    assert stocked.import_orders(SOLD.replace("1,4,", "1,4,yes")).corrected == 1
    assert board.upload("orders", TAB) == ["duplicate"]
    assert manager.totals("orders") == (1, 2400)


def test_refunds_are_matched_portion_by_portion_across_revisions_exports_and_new_ids(
    board, manager, stocked
):
    burger, cola = (f"17,2026-07-14 12:00,{row},\n" for row in ("Burger,-1,12", "Cola,-1,4"))
    board.upload("orders", TAB, CORRECTED)
    stocked.import_menu("SKU,Name,Price\n1,Burger,12\n2,Cola,4\n")
    stocked.import_orders(SOLD + burger)
    assert manager.totals("orders")[1] == 1600
    stocked.import_orders(SOLD + burger + cola)
    assert manager.totals("orders")[1] == 1200
    board.upload("orders", TAB | {"revision": 2, "lines": [line("1")]})
    assert manager.totals("orders") == (1, 1200)


def test_one_orders_void_does_not_swallow_anothers_refund(board, manager, stocked):
    board.upload("orders", TAB, TAB | {"revision": 1, "lines": [line("burger", 2)]})
    other = "18,2026-07-13 20:00,Cola,1,4,\nR1,2026-07-14 12:00,Cola,-1,4,\n"
    stocked.import_orders(SOLD.replace("1,4,", "1,4,yes") + other)
    assert manager.totals("orders")[1] == 2400


@pytest.mark.parametrize(
    ("revisions", "sold", "refunds", "revenue"),
    [
        ([[line("burger", 2)], [line("burger", 2, 1000)]], ["Burger,2,24"], ["Burger,-2,4"], 2000),
        (
            [[line("burger"), line("cola")], [line("burger", 1, 1000)]],
            ["Burger,1,12", "Cola,1,4"],
            ["Burger,-1,2", "Cola,-1,4"],
            1000,
        ),
        (
            [[line("burger", 600)], [line("burger")]],
            ["Burger,600,7200"],
            ["Burger,-599,7188"],
            1200,
        ),
        ([[line("burger", n)] for n in (2, 1, 2)], [], ["Burger,-1,12"], 1200),
    ],
    ids=["a lower price", "a lower price and less", "very many", "taken off and put back"],
)
def test_what_revisions_took_off_is_matched_to_the_exports_refunds(
    board, manager, stocked, revisions, sold, refunds, revenue
):
    board.upload(
        "orders", *(TAB | {"revision": n, "lines": some} for n, some in enumerate(revisions))
    )
    rows = [f"17,2026-07-13 19:30,{row}\n" for row in sold]
    rows += [f"R1,2026-07-14 12:00,{row}\n" for row in refunds]
    for _ in range(2):
        stocked.import_orders("Order,Date,Item,Qty,Line total\n" + "".join(rows))
        assert manager.totals("orders")[1] == revenue


def test_a_nul_in_an_id_loses_no_order(board, manager):
    odd = order("1\0a", at=LIVE["at"], lines=[line("burger") | {"choices": ["cola\0"]}])
    assert board.upload("orders", odd, odd) == ["stored", "duplicate"]
    assert board.upload("orders", order("1\0a", ["soup"], at=LIVE["at"])) == ["conflict"]
    assert board.upload("orders", order("1", ["soup"], at=LIVE["at"])) == ["stored"]
    assert manager.totals("orders") == (2, 1700)
