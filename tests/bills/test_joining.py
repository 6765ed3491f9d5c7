"""An allergy or a round belongs to its party, even if it came without the party's session id."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import line, set_clock


def tell_a_waiter(floor):
    floor.staff.call("POST", "/v1/bills", {"id": "said", "table": "Table 4", "exclude": ["peanut"]})


def risks(floor):
    rounds = (ticket for ticket in floor.waiting() if ticket["kind"] == "order")
    return [[risk["allergen"] for risk in one["lines"][0]["risks"]] for one in rounds]


@pytest.mark.parametrize("tablet", ["online", "offline", "offline from the start"])
def test_an_allergy_told_to_a_waiter_reaches_the_tablet_and_each_later_round(floor, tablet):
    guests = floor.seat(polls=tablet != "offline from the start")
    if tablet == "online":
        assert guests.sees()["exclude"] == []
    tell_a_waiter(floor)
    assert guests.sees()["exclude"] == ["peanut"]
    for _ in range(2):
        guests.send("satay")
    assert (risks(floor), guests.sees()["exclude"]) == ([["peanut"]] * 2, ["peanut"])


def test_an_app_with_its_own_tab_is_checked_until_its_party_has_left(floor):
    guests = floor.seat()
    tell_a_waiter(floor)
    guests.send("satay", session=None)
    guests.finish("satay")
    floor.seat().send("satay", session=None)
    assert risks(floor) == [["peanut"], []]


def test_a_later_party_that_declines_the_waiters_bill_has_none_of_its_allergy(floor, monkeypatch):
    floor.tablet("Table 4")
    tell_a_waiter(floor)
    set_clock(monkeypatch, (datetime.now(UTC) + timedelta(minutes=1)).isoformat())
    guests = floor.seat()
    guests.send("satay")
    assert (risks(floor), guests.sees()["exclude"]) == ([[]], [])


def test_rounds_from_before_the_app_sent_its_session_join_the_bill_once(floor):
    neighbours, guests = floor.seat("Table 5"), floor.seat()
    neighbours.send("beer", id="first", session=None)
    guests.send("satay", id="last party's", session=None)
    guests.send("steak", id="first", session=None)
    floor.staff.put(f"/v1/tickets/{floor.waiting()[-1]['serial']}", done=True)
    answers = [guests.send(id="join", earlier=["first", "refused"])["status"] for _ in range(2)]
    guests.send("cola")
    assert (answers, len(floor.waiting())) == (["stored", "duplicate"], 3)
    billed = [(one["item"], one["state"]) for one in guests.sees()["bill"]["lines"]]
    assert billed == [("steak", "served"), ("cola", "sent")]
    guests.finish("steak", "cola")
    floor.do(floor.bill(), "close")
    assert floor.counted() == (1, 2740)


def test_dishes_beside_earlier_tickets_are_refused_and_not_dropped(floor):
    guests = floor.seat()
    answer = guests.tablet.http.post("/v1/tickets", json=guests.ticket(line("cola"), earlier=["1"]))
    assert (answer.status_code, answer.json["error"]["field"]) == (422, "earlier")
