"""The Tables page, and what Today and Sales say of open bills."""

import re

from tests.support import line, set_clock, words_in
from tests.web.console.forms import Form
from tests.web.console.waiters import TABLES


def tiles(waiter):
    waiter.open()
    found = re.findall(r'<a class="tile.*?</a>', waiter.page.text, re.S)
    return [" ".join(re.sub("<[^>]*>", " ", tile).split()) for tile in found]


def cards(waiter, list_id="cards"):
    waiter.open()
    own = waiter.page.text.split(f'id="{list_id}"')[1].split("data-list")[1]
    return re.findall(r'<h2 dir="auto">(.*?)</h2>', own)


def tick(waiter, serial, done="true"):
    return waiter.browser.submit(TABLES, serial=serial, done=done)


def test_the_grid_has_2_before_10_with_each_tables_state(floor, waiter, monkeypatch):
    set_clock(monkeypatch, "2026-07-03T19:00:00+00:00")
    floor.seat("Table 10").send("steak", exclude=["peanut"])
    floor.seat("Table 2").send("cola")
    tick(waiter, 2)
    floor.seat("Table 3").sees()
    floor.tablet("Table 1").get("/v1/table")
    floor.tablet("Table 11")
    set_clock(monkeypatch, "2026-07-03T19:12:00+00:00")
    assert tiles(waiter) == [
        "Table 1 Free",
        "Table 2 £2.40 Seated 12 min",
        "Table 3 Looking",
        "Table 10 £25.00 Waits 12 min Allergy",
        "Table 11 Free Offline",
    ]


def test_an_allergy_and_a_call_come_before_older_rounds_and_a_seen_round_steps_back(floor, waiter):
    for table in ("Seen", "Round"):
        floor.seat(table).send("fries")
    floor.seat("Late").send("fries", waited_s=3)
    floor.seat("Call").send(kind="call")
    floor.seat("Allergy").send("satay", exclude=["peanut"])
    floor.staff.put("/v1/tickets/1/state", state="seen")
    assert cards(waiter) == ["Allergy", "Late", "Call", "Round"]
    assert cards(waiter, "in-hand") == ["Seen"]


def test_a_round_can_be_made_from_its_card_and_its_tick_undone(floor, choices, waiter):
    burger = line("burger") | {"options": [choices["No onions"]], "note": "<b>Cut</b> in two"}
    (guests := floor.seat()).send(burger, exclude=["gluten"])
    said = waiter.open()
    assert re.search("Avoids gluten.*Burger Has gluten No onions <b>Cut</b> in two", said)
    assert "Undo Table 4" in tick(waiter, 1)
    assert guests.sees()["bill"]["lines"][0]["state"] == "served"
    assert "Undo" not in floor.appliance.person("manager").text(TABLES).split("Done lately")[0]
    assert "1 waiting" in tick(waiter, 1, done="")
    assert guests.sees()["bill"]["lines"][0]["state"] == "seen"


def test_a_request_for_the_bill_cannot_be_ticked_away(floor, waiter):
    (guests := floor.seat()).send("steak")
    guests.send(kind="bill")
    assert "Open the bill · £25.00" in waiter.open()
    assert 'id="tick-2"' not in waiter.page.text
    assert "Close at £25.00" in tick(waiter, 2)
    assert [ticket["kind"] for ticket in floor.waiting()] == ["order", "bill"]


def test_ticking_the_request_of_a_party_that_ordered_nothing_resets_its_tablet(floor, waiter):
    (guests := floor.seat()).send(kind="bill", exclude=["egg"])
    guests.sees()
    tick(waiter, 1)
    assert (guests.sees()["state"], floor.waiting()) == ("closed", [])


def test_a_round_after_closing_is_dropped_or_gets_a_bill(floor, waiter):
    (guests := floor.seat()).send("steak")
    floor.do(floor.bill(), "close")
    guests.send("cola")
    guests.send("beer")
    assert waiter.open().count("Drop it") == 2
    tick(waiter, 2)
    for _ in "12":
        said = waiter.browser.submit(f"{TABLES}/accept", serial=3)
    assert floor.bill()["total"] == 460
    assert re.search("Bills to close Table 4 .*£4.60", said)


def test_a_party_that_only_looked_is_cleared_once(floor, waiter):
    (guests := floor.seat()).sees()
    waiter.open(f"{TABLES}/table?name=4")
    form = waiter.form("/table/clear")
    for _ in "12":
        assert "ready for the next guests" in waiter.send(form)
    assert guests.sees()["state"] == "closed"
    assert floor.office.rows("SELECT revenue FROM sessions") == [(0,)]


def test_an_unchanged_poll_renders_nothing_until_something_happens(floor, waiter, monkeypatch):
    monkeypatch.setattr("edge.web.console.live._REDRAW_S", 10**9)

    def is_unchanged_by(event):
        waiter.open()
        version = re.search('data-version="(.*?)"', waiter.page.text)[1]
        event()
        return waiter.browser.http.get(TABLES, headers={"X-Version": version}).status_code == 204

    guests = floor.seat()
    assert not is_unchanged_by(guests.sees)
    assert not is_unchanged_by(lambda: guests.send("cola"))
    assert not is_unchanged_by(lambda: floor.staff.set_available("cola", False))
    assert is_unchanged_by(guests.sees)


def test_polls_share_one_view_but_never_take_back_a_tap(floor, waiter, monkeypatch):
    def polled():
        return words_in(waiter.browser.http.get(TABLES, headers={"X-Refresh": "1"}))

    monkeypatch.setattr("edge.web.console.overview._SHARED_S", 10**9)
    (guests := floor.seat()).send("cola")
    assert "1 waiting" in waiter.open()
    tick(waiter, 1)
    guests.send("beer")
    assert "Nothing waiting" in polled()
    monkeypatch.setattr("edge.web.console.overview._SHARED_S", 0)
    assert "1 waiting" in polled()


def test_today_keeps_open_bills_and_service_charges_apart_from_takings(floor, monkeypatch):
    owner = floor.appliance.person("manager")
    set_clock(monkeypatch, "2026-07-02T20:00:00+00:00")
    floor.seat("Forgotten").send("beer")
    set_clock(monkeypatch, "2026-07-03T22:50:00+00:00")
    owner.submit("/console/settings/service-charge", percent="10")
    floor.seat("Paid").send("steak")
    floor.seat("Eating").send("burger")
    set_clock(monkeypatch, "2026-07-03T23:30:00+00:00")  # past midnight in London
    floor.do(floor.bills()[1], "close")
    said = owner.text("/console")
    assert "1 bill from an earlier day is still open, worth £4.60" in said
    assert "At the tables £25.00 1 table" in said
    assert "1 open bill , worth £12.00" in said
    assert "Service charges come to £2.50" in said
    assert re.search(
        "Bills to close Forgotten From an earlier day[^£]*£4.60 Go", owner.text(TABLES)
    )


def test_a_voided_sale_takes_its_share_of_the_service_charge_along(floor):
    owner = floor.appliance.person("manager")
    owner.submit("/console/settings/service-charge", percent="10")
    floor.seat().send("steak")
    floor.seat("Table 5").send("burger")
    target, source = floor.bills()
    floor.do(floor.do(source, "merge", into=target["id"]), "close")
    assert "Service charges come to £3.70" in owner.text("/console")
    device, id = floor.office.rows("SELECT device, id FROM sessions WHERE revenue = 2500")[0]
    page = f"/console/sales/session?device={device}&id={id}"
    Form(owner, page, "/console/sales/void").send(reason="Never paid")
    assert "Service charges come to £1.20" in owner.text("/console")


def test_a_session_whose_bill_is_open_is_not_offered_to_be_put_back(floor):
    owner, guests = floor.appliance.person("manager"), floor.seat()
    guests.send("steak")
    floor.do(bill := floor.bill(), "close")
    floor.do(bill, "reopen")
    said = owner.text("/console/sales")
    assert "Bill still open" in said
    assert "Not counted" not in said
    ((device, serial),) = floor.office.rows("SELECT device, serial FROM sessions")
    assert "Close at £25.00" in owner.text(f"/console/sales/session?device={device}&id=party-1")
    stale = {"kind": "session", "key": f"{device}/party-1", "seen": serial}
    assert "Its bill is open" in words_in(owner.post("/console/sales/put-back", **stale))
    assert floor.counted() == (0, 0)


def test_a_party_that_left_with_its_bill_open_is_listed_beside_the_next(floor, waiter):
    (first := floor.seat()).send("steak")
    first.finish()
    assert re.search("Bills to close Table 4 .*£25.00", waiter.open())
    floor.seat().send("cola")
    assert tiles(waiter) == ["Table 4 £2.40 Waits"]
    assert "another open bill, of £25.00" in waiter.open(f"{TABLES}/table?name=table+4")
