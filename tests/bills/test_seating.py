"""A bill stays with its party through dead tablets, moves, merges and spoken orders."""

from datetime import UTC, datetime
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access import sql as access_sql
from edge.access.model import Role
from edge.bills.model import splitting
from edge.bills.model.bills import Bill, Split
from edge.bills.model.tickets import Ticket, TicketKind, TicketLine, TicketOrigin
from edge.bills.sql import bills
from tests.bills.test_closing import stored
from tests.support import line


def speak(floor, id, *items, **where):
    body = {"id": id, "lines": list(map(line, items))} | where
    return floor.staff.call("POST", "/v1/bills", body)


def test_a_replacement_for_a_dead_tablet_bills_what_was_sent_before(floor):
    (party := floor.seat()).send("steak", "burger", line("cola", price=200), exclude=["peanut"])
    other = floor.tablet("Table 4").get("/v1/table")["other"]
    assert (other["total"], other["exclude"]) == (3940, ["peanut"])
    (again := floor.carry_on("Table 4")).send("cola", id="new")
    assert (again.sees()["bill"]["total"], again.sequence_id) == (4180, party.sequence_id)


def test_a_spare_takes_over_with_the_bill_the_allergies_and_the_order_of_dishes(floor):
    (party := floor.seat()).send("fries", exclude=["peanut"])
    queued, _ = party.ticket("beer"), floor.tablet("Spare")
    for _ in range(2):
        floor.staff.put("/v1/tablets/Spare", table="Table 4")
    (spare := floor.carry_on("Spare")).send("steak", exclude=["peanut"])
    assert (spare.sees()["table"], spare.sequence_id) == ("Table 4", party.sequence_id)
    party.tablet.call("POST", "/v1/tickets", queued)
    assert party.sees()["state"] == "moved"
    party.finish("fries", "beer", covers=3, duration_s=600)

    floor.edit("fries", allergens=["peanut"])
    (warned,) = spare.tablet.get(f"/v1/warnings?session={spare.session}")["lines"]
    assert warned["name"] == "Fries"
    assert {ticket["table"] for ticket in floor.waiting()} == {"Table 4"}
    floor.do(floor.bill(), "close")
    statuses = [spare.finish(feedback={"food": 5})["status"] for _ in range(2)]
    (session,) = stored(floor)
    assert (statuses, session.revenue) == (["stored", "duplicate"], 3260)
    assert (session.covers, session.feedback.food) == (3, 5)
    floor.seat("Spare").send("cola")
    assert floor.bill()["table"] == "Table 4"


def test_what_a_spare_suggests_is_logged_with_the_party_that_it_took_over(floor):
    (party := floor.seat()).send("fries")
    party.tablet.suggest("fries", order=party.session)
    floor.tablet("Spare")
    floor.staff.put("/v1/tablets/Spare", table="Table 4")
    (spare := floor.carry_on("Spare")).send("steak")
    spare.tablet.suggest("fries", "steak", order=spare.session)
    floor.appliance.runtime.run_until_idle()
    logged = floor.office.rows("SELECT device, session FROM table_offers")
    assert logged == floor.office.rows("SELECT device, session FROM parties") * 2


def test_a_tablet_that_has_guests_takes_over_no_other_table(floor):
    floor.seat("Table 5").send("cola")
    answer = floor.staff.http.put("/v1/tablets/Table 5", json={"table": "Table 4"})
    assert "has guests at Table 5" in answer.json["error"]["message"]


def test_a_party_that_moves_takes_its_bill_and_frees_its_table(floor):
    (party := floor.seat()).send("steak")
    floor.seat("Taken").send("cola")
    path, _ = f"/v1/bills/{floor.bills()[0]['id']}", floor.tablet("Window")
    assert floor.staff.http.patch(path, json={"table": "Taken"}).status_code == 422
    for _ in range(2):
        floor.staff.patch(path, table="Window")
    assert (party.sees()["state"], party.sees()["other"]) == ("moved", None)
    floor.carry_on("Window").send("beer")
    floor.seat().send("fries")
    totals = [(bill["table"], bill["total"]) for bill in floor.bills()]
    assert totals == [("Window", 2960), ("Taken", 240), ("Table 4", 300)]
    assert floor.waiting()[0]["table"] == "Window"


def test_merged_tables_pay_one_bill_and_each_party_keeps_its_own_session(floor):
    first, second = floor.seat(), floor.seat("Table 5")
    first.send("steak")
    second.send("beer", exclude=["egg"])
    target, source = floor.bills()
    for _ in range(2):
        floor.do(source, "merge", into=target["id"], keeps_tablet=True)
    second.send("cola")
    assert first.sees()["bill"]["total"] == second.sees()["bill"]["total"] == 3200
    assert floor.bill()["excluded"] == ["egg"]
    assert "part of another" in floor.refusal(source, "close")
    floor.do(target, "close")
    assert first.sees()["state"] == second.sees()["state"] == "closed"
    assert [(s.sequence_id, s.revenue) for s in stored(floor)] == [
        (first.sequence_id, 2500),
        (second.sequence_id, 700),
    ]


def test_a_spoken_order_joins_the_party_that_is_looking_at_the_tablet(floor):
    (party := floor.seat()).sees()
    for _ in range(2):
        speak(floor, "1", "satay", table="Table 4", exclude=["peanut"])
    party.send("cola")
    assert party.sees()["bill"]["total"] == 1140
    spoken = floor.waiting()[0]
    assert (spoken["taken_by"], spoken["lines"][0]["risks"][0]["allergen"]) == ("staff", "peanut")


def test_a_spoken_order_joins_no_party_of_a_tablet_that_is_out_of_touch(floor, monkeypatch):
    (earlier := floor.seat()).sees()
    monkeypatch.setattr("edge.bills.polls._IN_TOUCH_S", 0)
    speak(floor, "1", "steak", table="Table 4")
    earlier.send("cola", waited_s=3000)
    assert [bill["total"] for bill in floor.bills()] == [2500, 240]


def test_a_table_with_no_tablet_has_a_bill_too(floor):
    speak(floor, "1", "beer", table="Bar stool")
    bill = speak(floor, "2", "fries", table=" Bar stool ")
    speak(floor, "3", bill=bill["id"], exclude=["gluten"])
    assert [one["name"] for one in floor.waiting()[-1]["lines"]] == ["Beer"]
    floor.do(bill, "close")
    assert speak(floor, "2", "fries", table="Bar stool")["closed_at"]
    assert (floor.counted(), floor.bills()) == ((1, 760), [])


def test_new_guests_are_not_offered_the_bill_of_a_party_that_left_without_finish(floor):
    floor.seat().send("steak")
    (new := floor.seat()).send("cola")
    floor.do(floor.bills()[1], "close")
    assert new.sees()["other"] is None
    assert floor.bill()["total"] == 2500


def test_clearing_a_table_that_only_looked_resets_its_tablet_once(floor):
    (party := floor.seat()).sees()
    for _ in range(2):
        floor.appliance.floor.act("staff", lambda staff: staff.clear("Table 4"))
    assert (party.sees()["state"], floor.counted(), floor.bills()) == ("closed", (1, 0), [])


def test_a_spoken_order_does_not_join_the_bill_of_a_party_before_the_last(floor):
    floor.seat().send("steak")
    floor.seat().send("cola")
    floor.do(floor.bills()[1], "close")
    speak(floor, "1", "beer", table="Table 4")
    assert [bill["total"] for bill in floor.bills()] == [2500, 460]


def test_a_spare_at_an_empty_table_learns_its_name(floor):
    spare = floor.tablet("Spare").http
    known = {"If-None-Match": spare.get("/v1/table").headers["ETag"]}
    floor.staff.put("/v1/tablets/Spare", table="Table 4")
    assert spare.get("/v1/table", headers=known).json["table"] == "Table 4"


def bill_of(amounts, split, rate=0, coin=1):
    lines = tuple(TicketLine("a", "A", 1, amount, ()) for amount in amounts)
    at, state = datetime.now(UTC), (False, False, False, TicketOrigin.TABLET, None)
    ticket = Ticket(1, "T", TicketKind.ORDER, at, lines, (), *state)
    return Bill(1, "T", at, None, None, rate, coin, split, (), (), (ticket,))


def test_a_bill_is_split_evenly_or_by_line_with_its_service_charge():
    assert splitting.totals(bill_of([1000], Split(3))) == [334, 333, 333]
    by_line = bill_of([2500, 1200, 600], Split(2, {"1-1": (1,), "1-2": (2,)}), rate=1000)
    assert splitting.totals(by_line) == [3080, 1650]
    assert splitting.shares(by_line)[1].lines == {"1-2": 1, "1-3": Fraction(1, 2)}
    assert splitting.totals(bill_of([100_000], Split(3), coin=100)) == [33_400, 33_300, 33_300]


@given(st.data(), st.integers(1, 7), st.integers(0, 5000), st.sampled_from([1, 100]))
def test_shares_add_up_to_the_total(data, payers, rate, coin):
    amounts = data.draw(st.lists(st.integers(0, 10**5), min_size=1, max_size=6))
    sharing = st.lists(st.integers(1, payers), max_size=3).map(tuple)
    split = Split(payers, {f"1-{n + 1}": data.draw(sharing) for n in range(len(amounts))})
    totals = splitting.totals(bill := bill_of(amounts, split, rate, coin))
    assert (sum(totals), min(totals) >= 0) == (bill.total, True)


def risky(floor, kind):
    tickets = (ticket for ticket in floor.waiting() if ticket["kind"] == kind)
    return [one["item"] for ticket in tickets for one in ticket["lines"] if one["risks"]]


def test_a_dish_from_the_tablet_is_marked_for_an_allergy_told_to_a_waiter(floor):
    (party := floor.seat()).send("cola")
    speak(floor, "1", table="Table 4", exclude=["peanut"])
    party.send("satay", "steak")
    assert (risky(floor, "order"), risky(floor, "allergy")) == (["satay"], [])


def test_a_dish_is_marked_for_the_allergy_of_a_party_that_joined_the_table(floor):
    floor.seat("Table 5").send("cola", exclude=["peanut"])
    (host := floor.seat()).send("cola")
    joining, staying = floor.bills()
    floor.do(joining, "merge", into=staying["id"])
    host.send("satay")
    assert risky(floor, "order") == ["satay"]


@pytest.mark.parametrize("dishes", [["cola", "satay"], ["satay", "cola"]])
def test_an_allergy_told_to_a_waiter_marks_the_dishes_of_each_party_on_the_bill(floor, dishes):
    for table, dish in zip(["Table 4", "Table 5"], dishes, strict=True):
        floor.seat(table).send(dish)
    staying, joining = floor.bills()
    floor.do(joining, "merge", into=staying["id"])
    speak(floor, "1", table="Table 4", exclude=["peanut"])
    assert risky(floor, "order") == risky(floor, "allergy") == ["satay"]
    assert "menu" not in {ticket["origin"] for ticket in floor.waiting()}


def test_a_second_waiters_order_under_a_used_id_is_not_dropped_in_silence(floor):
    orders = ({"id": "1", "table": at, "lines": [line("beer")]} for at in ("Bar", "Bar", "Garden"))
    answers = [floor.staff.http.post("/v1/bills", json=order) for order in orders]
    assert [answer.status_code for answer in answers] == [200, 200, 422]
    assert floor.bill()["total"] == 460


def test_a_spare_that_is_revoked_and_paired_again_has_left_the_table(floor):
    floor.tablet("Table 4"), floor.tablet("Spare")
    floor.staff.put("/v1/tablets/Spare", table="Table 4")
    with floor.office.db.write() as tx:
        access_sql.revoke_device(tx, "Spare")
        access_sql.pair_device(tx, "Spare", Role.TABLET)
        assert bills.spares(tx) == {}
