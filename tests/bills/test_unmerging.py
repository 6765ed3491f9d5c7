"""A merge is undone: each party gets its rounds, its tablet and its allergies back."""

import pytest

from tests.bills.test_closing import stored
from tests.bills.test_seating import speak


@pytest.fixture
def parties(floor):
    (first := floor.seat()).send("steak")
    (second := floor.seat("Table 5")).send("beer", exclude=["egg"])
    return first, second


def totals(floor):
    return [(bill["table"], bill["total"]) for bill in floor.bills()]


def test_each_party_takes_its_rounds_and_a_spoken_one_stays_where_it_was_added(floor, parties):
    (first, second), (source, target) = parties, floor.bills()
    whole = floor.do(source, "merge", into=target["id"], keeps_tablet=True)
    assert whole["merged"] == [{"id": source["id"], "table": "Table 4"}]
    first.send("cola")
    speak(floor, "1", "fries", bill=target["id"])
    floor.staff.patch(f"/v1/bills/{target['id']}", split={"payers": 2, "lines": {"1-1": [1]}})
    assert floor.do(source, "unmerge") == floor.do(source, "unmerge")
    assert (first.sees()["bill"]["total"], second.sees()["bill"]["total"]) == (2740, 760)
    assert floor.waiting()[0]["table"] == "Table 4"
    assert not any(bill["merged"] or bill["split"].get("lines") for bill in floor.bills())
    for bill in floor.bills():
        floor.do(bill, "close")
    assert [session.revenue for session in stored(floor)] == [2740, 760]


def test_a_table_that_the_merge_freed_is_offered_its_bill_with_only_its_own_allergy(floor, parties):
    target, source = floor.bills()
    floor.do(source, "merge", into=target["id"])
    parties[1].finish()
    floor.do(source, "unmerge")
    floor.carry_on("Table 5").send("cola")
    assert totals(floor) == [("Table 4", 2500), ("Table 5", 700)]
    assert [bill["excluded"] for bill in floor.bills()] == [[], ["egg"]]


def test_new_guests_at_the_freed_table_keep_their_tablet(floor, parties):
    target, source = floor.bills()
    floor.do(source, "merge", into=target["id"])
    (new := floor.seat("Table 5")).send("fries")
    floor.do(source, "unmerge")
    speak(floor, "1", "cola", table="Table 5")
    assert (new.sees()["bill"]["total"], new.sees()["other"]) == (540, None)
    assert totals(floor) == [("Table 4", 2500), ("Table 5", 460), ("Table 5", 540)]


def test_an_allergy_told_to_a_waiter_meanwhile_stays_on_both_bills(floor, parties):
    target, source = floor.bills()
    floor.do(source, "merge", into=target["id"], keeps_tablet=True)
    speak(floor, "1", bill=target["id"], exclude=["peanut"])
    floor.do(source, "unmerge")
    assert ["peanut" in bill["excluded"] for bill in floor.bills()] == [True, True]


def test_merges_are_undone_from_the_outside_and_only_while_the_bill_is_open(floor, parties):
    floor.seat("Table 6").send("cola")
    inner, middle, outer = floor.bills()
    floor.do(inner, "merge", into=middle["id"])
    floor.do(middle, "merge", into=outer["id"])
    assert "part of another" in floor.refusal(inner, "unmerge")
    floor.do(outer, "close")
    assert "is closed" in floor.refusal(middle, "unmerge")
    floor.do(outer, "reopen")
    assert floor.do(middle, "unmerge")["total"] == 2960
    floor.do(inner, "unmerge")
    assert totals(floor) == [("Table 4", 2500), ("Table 5", 460), ("Table 6", 240)]


def test_no_party_is_moved_onto_guests_who_order_on_another_tables_bill(floor, parties):
    target, source = floor.bills()
    floor.do(source, "merge", into=target["id"], keeps_tablet=True)
    path = f"/v1/bills/{speak(floor, '1', 'cola', table='Bar')['id']}"
    assert floor.staff.http.patch(path, json={"table": "Table 5"}).status_code == 422
