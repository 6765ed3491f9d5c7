"""A station's screen, in the API and in the console without JavaScript."""

import re

from tests.kitchen.steps import printed, send, the_bill, waive
from tests.support import MEALS, line, set_clock


def cards(staff, station="", part="waiting"):
    return staff.get(f"/v1/kitchen?station={station}")[part]


def summary(staff, station="", part="waiting"):
    return [
        (card["station"], card["state"], *(each["name"] for each in card["lines"]))
        for card in cards(staff, station, part)
    ]


def tap(staff, serial, tap, station="kitchen"):
    staff.call("POST", f"/v1/kitchen/{serial}", {"station": station, "tap": tap})


def test_meals_drink_is_at_the_bar_and_each_station_keeps_its_own_state(tablet, staff):
    send(tablet, line("burger-meal") | {"choices": ["burger", "slaw", "cola"]})
    assert [card["lines"][0]["details"] for card in cards(staff)] == [
        ["Burger", "Slaw"],
        ["Part of Burger meal"],
    ]
    tap(staff, 1, "served", "bar")
    assert summary(staff) == [("kitchen", "sent", "Burger meal")]
    assert summary(staff, "bar", "served") == [("bar", "served", "Cola")]
    assert the_bill(staff)["lines"][0]["state"] == "seen"
    tap(staff, 1, "served")
    assert the_bill(staff)["lines"][0]["state"] == "served"


def test_round_that_was_held_back_takes_its_place_by_when_it_was_asked_for(tablet, staff):
    send(tablet, "burger")
    send(tablet, "wrap", waited_s=300)
    assert [name for *_, name in summary(staff)] == ["Wrap", "Burger"]
    assert [len(card["cautions"]) for card in cards(staff)] == [1, 0]


def test_second_cooks_late_tap_undoes_nothing_and_a_tick_can_be_undone(tablet, staff):
    send(tablet, "burger")
    for step, state in [
        ("seen", "seen"),
        ("unserved", "seen"),
        ("unseen", "sent"),
        ("unserved", "sent"),
        ("served", None),
        ("seen", None),
        ("unseen", None),
        ("unserved", "seen"),
    ]:
        tap(staff, 1, step)
        assert [card["state"] for card in cards(staff)] == ([state] if state else []), step


def test_void_stays_until_the_cook_clears_it(cook, tablet, staff):
    send(tablet, "burger")
    waive(staff, "burger")
    page = cook.text("/console/kitchen")
    assert "Void: Changed their mind" in page
    assert "Clear" in page
    tap(staff, 1, "served")
    assert cards(staff) == []


def test_undone_void_brings_back_only_its_own_dish(stocked, tablet, staff, printer):
    send(tablet, "burger", "wrap")
    waive(staff, "burger")
    tap(staff, 1, "served")
    staff.call("POST", "/v1/bills/1/lines/1-1/charge")
    assert summary(staff) == [("kitchen", "sent", "Burger")]
    ticket = printed(stocked, printer)[-1]
    assert ticket.startswith("VOID UNDONE")
    assert ticket.endswith("-\n1 x Burger\n")


def test_allergy_told_later_stays_for_each_station_whoever_else_ticks_it(start, tablet, staff):
    send(tablet, "satay", "cola")
    tap(staff, 1, "served", "bar")
    send(tablet, "satay", kind="allergy", exclude=["peanut"])
    staff.put("/v1/tickets/2", done=True)
    staff = start().device("staff", "Sam")
    assert [(c["kind"], c["station"]) for c in cards(staff)] == [
        ("allergy", "kitchen"),
        ("allergy", "bar"),
        ("order", "kitchen"),
    ]
    tap(staff, 2, "served")
    assert [c["kind"] for c in cards(staff, "bar")] == ["allergy"]
    (cooking,) = cards(staff, "kitchen")
    assert (cooking["avoids"], cooking["lines"][0]["risks"]) == (["peanut"], ["Has peanut"])
    tap(staff, 2, "unserved")
    assert cards(staff, "kitchen")[0]["kind"] == "allergy"


def test_cooks_reading_leaves_the_allergy_on_the_waiters_list(tablet, staff):
    send(tablet, "burger")
    send(tablet, kind="allergy", exclude=["sesame"])
    assert cards(staff, "bar") == []
    tap(staff, 2, "served")
    assert [t["done"] for t in staff.get("/v1/tickets")["tickets"]] == [False, False]


def test_allergy_told_to_a_waiter_is_on_the_tablets_later_rounds(stocked, tablet, staff, printer):
    send(tablet, "burger")
    staff.call("POST", "/v1/bills", {"id": "1", "table": "Table 4", "exclude": ["sesame"]})
    send(tablet, "wrap")
    assert cards(staff)[-1]["avoids"] == ["sesame"]
    assert "ALLERGY: SESAME" in printed(stocked, printer)[-1]


def test_next_party_does_not_get_the_last_ones_allergy(tablet, staff):
    send(tablet, "burger")
    send(tablet, kind="allergy", exclude=["sesame"])
    send(tablet, "wrap", session="next")
    assert [c["avoids"] for c in cards(staff) if c["kind"] == "order"] == [["sesame"], []]


def test_menu_correction_warns_the_station_that_served_the_dish(appliance, stocked, tablet, staff):
    send(tablet, "burger", "cola", exclude=["egg"])
    staff.put("/v1/tickets/1", done=True)
    stocked.import_menu(MEALS.replace("gluten, milk", "gluten, milk, egg"))
    appliance.runtime.run_until_idle()
    (warning,) = cards(staff)
    assert (warning["station"], warning["lines"][0]["risks"]) == ("kitchen", ["Has egg"])


def test_unread_warning_goes_once_its_party_has_long_been_seen_to(tablet, staff, monkeypatch):
    set_clock(monkeypatch, "2027-01-01T19:30+00:00")
    send(tablet, "burger")
    send(tablet, kind="allergy", exclude=["sesame"])
    staff.put("/v1/tickets/2", done=True)
    set_clock(monkeypatch, "2027-01-02T12:00+00:00")
    assert len(cards(staff)) == 2
    staff.put("/v1/tickets/1", done=True)
    assert cards(staff) == []


def test_round_after_its_bill_was_closed_is_not_cooked_until_staff_accept_it(tablet, staff):
    send(tablet, "burger")
    tap(staff, 1, "served")
    staff.http.post("/v1/bills/1/close", json={})
    send(tablet, "wrap")
    assert cards(staff) == []
    staff.call("POST", "/v1/tickets/2/accept")
    assert summary(staff) == [("kitchen", "sent", "Wrap")]


def test_unchanged_poll_reads_and_renders_nothing(appliance, cook, tablet, staff, monkeypatch):
    monkeypatch.setattr("edge.web.console.live._REDRAW_S", 10**12)
    set_clock(monkeypatch, "2027-01-01T19:30+00:00")
    page = {
        "X-Version": re.search('data-version="(.*?)"', cook.http.get("/console/kitchen").text)[1]
    }
    call = {"If-None-Match": staff.http.get("/v1/kitchen").headers["ETag"]}

    def statuses():
        polls = (
            cook.http.get("/console/kitchen", headers=page),
            staff.http.get("/v1/kitchen", headers=call),
        )
        return [poll.status_code for poll in polls]

    with monkeypatch.context() as patch:
        patch.delattr(type(appliance.screens), "screen")
        assert statuses() == [204, 304]
    send(tablet, "burger")
    assert statuses() == [200, 200]


def test_screen_works_without_javascript_and_keeps_a_note_as_text(cook, tablet):
    send(tablet, line("burger") | {"note": "<img src=x> no onions"}, "cola")
    assert "<img src=x> no onions" in cook.text("/console/kitchen?station=kitchen")
    page = cook.submit("/console/kitchen", tap="1 kitchen served", station="kitchen")
    assert "Nothing waiting Put back Table 4" in page
    for bad in ("1 kitchen", "x kitchen seen", "1 grill seen", "99 kitchen seen"):
        assert cook.post("/console/kitchen", tap=bad).status_code in (404, 422)


def test_manager_routes_a_category_and_only_later_rounds_follow(
    appliance, owner, cook, tablet, staff
):
    send(tablet, "slaw")
    chosen = {"meals": "kitchen", "mains": "kitchen", "sides": "bar", "drinks": "bar"}
    owner.submit("/console/stations", **{f"station.{id}": at for id, at in chosen.items()})
    send(tablet, "slaw")
    assert [station for station, *_ in summary(staff)] == ["kitchen", "bar"]
    assert list(appliance.config.current.stored_rules.categories) == ["sides"]
    assert cook.http.get("/console/stations").status_code == 403
