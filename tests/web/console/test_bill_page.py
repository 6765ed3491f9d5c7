"""A bill's pages, as a waiter uses them."""

import pytest

from firmware_sim.printer import StandInPrinter
from tests.support import eventually, line, words_in
from tests.web.console.forms import Form
from tests.web.console.waiters import TABLES


@pytest.fixture
def guests(floor, waiter):
    (guests := floor.seat()).send("steak", line("beer", 3), exclude=["peanut"])
    waiter.open_bill(floor.bill())
    return guests


def states(floor):
    return [(one["item"], one["quantity"], one["state"]) for one in floor.bill()["lines"]]


def test_one_of_three_is_voided_once_under_the_waiters_name_and_put_back(floor, waiter, guests):
    form = waiter.form("/bill/waive", line="1-2")
    for _ in "12":
        said = waiter.send(form, how="void:Ran out", keep="2")
    assert states(floor) == [("steak", 1, "sent"), ("beer", 2, "sent"), ("beer", 1, "void")]
    assert "Void: Ran out · staff" in said
    assert "Close at £34.20" in said
    assert "Close at £38.80" in waiter.send("/bill/charge")


def test_a_second_waiters_late_tap_does_not_send_a_voided_dish_back_to_the_kitchen(
    floor, waiter, guests
):
    floor.waive(floor.bill(), "steak")
    assert "has just taken that off" in waiter.refusal("/bill/waive", how="comp:Long wait")
    assert states(floor)[0] == ("steak", 1, "void")


def test_a_typed_reason_is_kept_and_none_is_refused(floor, waiter, guests):
    assert "ive a reason" in waiter.refusal("/bill/waive", how="comp:", reason=" ")
    assert "Free: Birthday: 90" in waiter.send(
        "/bill/waive", how="comp:Long wait", reason="Birthday: 90"
    )
    assert states(floor)[0] == ("steak", 1, "comp")


def test_a_round_that_came_since_the_waiter_looked_stops_the_close(floor, waiter, guests):
    guests.send("cola")
    assert "has changed" in waiter.refusal("/bill/close")
    waiter.open_bill(floor.bill())
    assert "Closed at £41.20" in waiter.send("/bill/close")
    assert floor.counted() == (1, 4120)
    assert "Table 4 Closed" in waiter.browser.text(f"{TABLES}/bill")
    assert "Close at £41.20" in waiter.send("/bill/reopen")
    assert floor.counted() == (0, 0)


@pytest.mark.parametrize("typed", ["12.5", "12,5", " 12.50 % "])
def test_a_service_charge_is_read_as_people_type_it(floor, waiter, guests, typed):
    assert "Service charge, 12.5% £4.85" in waiter.send("/bill/service-charge", percent=typed)
    for wrong in ("51", "-5", "ten", "1.234"):
        assert "not a percentage" in waiter.refusal("/bill/service-charge", percent=wrong)
    assert floor.bill()["total"] == 4365


def test_the_usual_rate_is_logged_and_leaves_open_bills_alone(floor, guests):
    owner = floor.appliance.person("manager")
    stale, fresh = (
        Form(owner, "/console/settings", "/console/settings/service-charge") for _ in "12"
    )
    fresh.send(percent="12.5")
    assert "Saved" in words_in(stale.send())
    floor.seat("Table 5").send("cola")
    assert [bill["service_rate"] for bill in floor.bills()] == [0, 1250]
    assert "usual service charge from 0% to 12.5%" in owner.text("/console/changes")


def test_a_split_by_line_leaves_no_portion_unpaid(floor, waiter, guests):
    waiter.open_bill(floor.bill(), "/split")
    assert "Guest 1 £12.94 Guest 2 £12.93" in waiter.send("/bill/split", payers="3")
    form = waiter.form("/bill/split", by_line="true")
    assert "all 3 of Beer" in waiter.refusal(form, **{"had.1-2.1": "2"})
    said = waiter.send(form, **{"had.1-1.3": "1", "had.1-2.1": "2", "had.1-2.2": "1"})
    assert "Guest 1 2 \N{MULTIPLICATION SIGN} Beer £9.20" in said
    waiter.send(waiter.form("/bill/split", by_line="true"))
    assert floor.bill()["shares"] == [920, 460, 2500]
    waiter.send("/bill/split", payers="2")
    assert floor.bill()["shares"] == [2170, 1710]
    assert "changed how many pay" in waiter.refusal(form)


def test_a_move_finds_a_table_by_its_number_and_takes_the_allergy_along(floor, waiter, guests):
    floor.tablet("Table 12")
    floor.seat("Table 7").send("cola")
    waiter.open_bill(floor.bills()[0], "/move")
    assert "has an open bill" in waiter.refusal("/bill/move", typed="7")
    assert "Choose a table" in waiter.refusal("/bill/move")
    assert "Moved to Table 12" in waiter.send("/bill/move", typed="12")
    assert floor.tablet("Table 12").get("/v1/table")["other"]["exclude"] == ["peanut"]


@pytest.mark.parametrize(
    ("keeps", "state", "tile"), [("true", "open", "With Table 7"), ("false", "moved", "Free")]
)
def test_a_merged_table_goes_on_ordering_or_is_free(floor, waiter, guests, keeps, state, tile):
    floor.seat("Table 7").send("cola")
    first, second = floor.bills()
    waiter.open_bill(first, "/move")
    assert "Close at £41.20" in waiter.send("/bill/merge", into=second["id"], keeps_tablet=keeps)
    assert "Close at £41.20" in waiter.open_bill(first)
    assert f"Table 4 {tile}" in waiter.open()
    assert guests.sees()["state"] == state
    waiter.open_bill(second)
    assert "Close at £2.40" in waiter.send("/bill/unmerge")
    assert "Close at £38.80" in waiter.open_bill(first)


def test_a_spare_takes_over_and_hands_back(floor, waiter, guests):
    spare = floor.tablet("Spare")
    waiter.open_bill(floor.bill(), "/move")
    waiter.send("/table/tablet", tablet="Spare")
    assert spare.get("/v1/table")["other"]["total"] == 3880
    waiter.open_bill(floor.bill(), "/move")
    waiter.send(waiter.form("/table/tablet", hands_back="true"))
    assert spare.get("/v1/table")["other"] is None
    assert guests.tablet.get("/v1/table")["other"]["total"] == 3880


def test_print_goes_to_the_printer_for_bills(floor, waiter, guests):
    assert "data-print" in waiter.page.text
    with StandInPrinter() as printer:
        setup = {"name": "Front", "host": printer.host, "port": printer.port, "prints_bills": True}
        floor.manager.call("POST", "/v1/printers", setup)
        waiter.open_bill(floor.bill())
        assert "Sent to the printer Front" in waiter.send("/bill/print")
        eventually(lambda: "38.80" in str(printer.tickets))
        floor.appliance.printing.stop()
