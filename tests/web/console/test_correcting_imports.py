"""A manager's change to an imported order stands, and no refund is taken off twice."""

import pytest

from tests.support import line
from tests.web.console.test_correcting import ORDER_PAGE, done, form

HEADER = "Order number,Date,Item,Quantity,Price\n"
SOLD, REFUNDED = "17,2026-07-13 19:00,Burger,2,12.00\n", "17,2026-07-14 09:00,Burger,-1,12.00\n"


@pytest.mark.parametrize(
    ("action", "typed", "revenue"),
    [("void", {"reason": "A test"}, 0), ("correct", {"quantity-0": "1"}, 1200)],
)
def test_a_later_export_does_not_undo_a_managers_change(
    owner, manager, stocked, action, typed, revenue
):
    stocked.import_orders(HEADER + SOLD)
    done(form(owner, ORDER_PAGE, action).send(**typed))
    stocked.import_orders(HEADER + SOLD + "18,2026-07-13 19:05,Cola,1,4.00\n")
    assert manager.totals("orders")[1] == revenue + 400


@pytest.mark.parametrize("refund_is_first", [True, False])
def test_a_refund_that_the_manager_enters_too_is_taken_off_once(
    owner, manager, stocked, refund_is_first
):
    stocked.import_orders(HEADER + SOLD + REFUNDED * refund_is_first)
    done(form(owner, ORDER_PAGE, "correct").send(**{"quantity-0": "1"}))
    stocked.import_orders(HEADER + REFUNDED + SOLD)
    assert manager.totals("orders")[1] == 1200


def test_putting_back_a_refunded_order_brings_its_refund_back(owner, manager, stocked):
    stocked.import_orders(HEADER + SOLD + REFUNDED)
    done(form(owner, ORDER_PAGE, "void").send(reason="A test"))
    assert manager.totals("orders")[1] == 0
    done(form(owner, ORDER_PAGE, "put-back").send())
    assert manager.totals("orders")[1] == 1200


def test_a_refund_can_be_corrected_and_voided(owner, manager, stocked):
    stocked.import_orders(HEADER + SOLD + REFUNDED)
    page = "/console/sales/order?number=refund:17&day=2026-07-14"
    done(form(owner, page, "correct").send(**{"price-0": "5.00"}))
    assert manager.totals("orders")[1] == 1900
    done(form(owner, page, "void").send(reason="Never paid out"))
    assert manager.totals("orders")[1] == 2400


def test_a_revision_that_the_manager_takes_outlasts_a_later_export(board, owner, manager, stocked):
    sent = {"id": "17", "at": "2026-07-13T19:00", "lines": [line("burger", 2)]}
    board.upload("orders", sent)
    done(form(owner, ORDER_PAGE, "void").send(reason="A test"))
    assert board.upload("orders", sent | {"revision": 1, "lines": [line("burger")]}) == ["conflict"]
    done(form(owner, ORDER_PAGE, "settle").send(takes_it="true"))
    stocked.import_orders(HEADER + SOLD + REFUNDED)
    assert manager.totals("orders")[1] == 1200


def test_an_order_that_came_by_two_roads_is_found_by_either_and_stays_corrected(
    appliance, board, owner, manager, stocked
):
    from_cashier = {"id": "m5x7k2qz9w1abc", "at": "2026-07-13T19:00", "lines": [line("burger", 2)]}
    from_till = from_cashier | {"id": "17"}
    appliance.device("board", "cashier").upload("orders", from_cashier)
    board.upload("orders", from_till)
    for number in (from_cashier["id"], "17"):
        assert owner.text(f"/console/sales?q={number}").count("£24.00") == 1
    ((number,),) = stocked.rows("SELECT number FROM booked_orders")
    page = ORDER_PAGE.replace("=17", f"={number}")
    done(form(owner, page, "correct").send(**{"quantity-0": "3"}))
    stocked.import_orders(HEADER + SOLD)
    assert "Also in file.csv , as 17" in owner.text(page)
    assert board.upload("orders", from_till | {"revision": 1}) == ["conflict"]
    assert manager.totals("orders") == (1, 3600)
    done(form(owner, page, "settle").send(takes_it="true"))
    assert board.upload("orders", from_till | {"revision": 1}) == ["duplicate"]
    assert manager.totals("orders") == (1, 2400)
