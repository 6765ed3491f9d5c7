"""Closing a bill writes the party's one session, with what was really charged."""

import shutil
from datetime import timedelta
from itertools import permutations

import pytest

from edge.bills.sql import bills
from edge.core.settings import now
from edge.db import Db, values
from edge.sales.sql import sessions
from edge.system.backup import repair
from edge.system.backup.tasks import SpareCopier
from tests.bills.room import MENU, Guests, Room
from tests.fleet.chain import run
from tests.support import eventually, line, set_clock

STARS = {"feedback": {"food": 4}, "covers": 2}


def stored(floor):
    with floor.office.db.read() as tx:
        return list(sessions.stored_after(tx, 0, 100))


def refund(floor, party, *items):
    manager = Guests(floor.manager, party.session, polls=False)
    return manager.finish(*items, revision=1, sequence_id=party.sequence_id)


def test_a_swapped_drink_is_neither_billed_nor_counted(floor):
    (party := floor.seat()).send("burger", "beer", "cola", "cola")
    assert floor.bill()["total"] == 2140
    for _ in range(2):
        floor.waive(floor.bill(), "beer")
    assert party.sees()["bill"]["total"] == 1680
    bill = floor.bill()
    closed = [floor.do(bill, "close") for _ in range(2)]
    assert closed[0] == closed[1] == floor.waive(bill, "beer")
    assert [(entry["who"], entry["what"]) for entry in closed[0]["log"]] == [
        ("staff", "Voided 1 \N{MULTIPLICATION SIGN} Beer: Changed their mind"),
        ("staff", "Closed it at GBP 16.80."),
    ]
    assert "differ" in party.finish("burger", "beer", "cola", "cola")["reason"]
    assert floor.counted() == (1, 1680)
    assert "Voided 1" in floor.manager.get("/v1/changes")["changes"][0]["what"]


@pytest.mark.parametrize("steps", list(permutations(["round", "upload", "resend"])))
@pytest.mark.parametrize("closes_early", [True, False])
def test_the_upload_adds_stars_and_stay_whenever_it_comes(floor, steps, closes_early):
    party = floor.seat()
    for step in steps:
        if step != "round":
            party.finish("steak", "beer", **STARS)
            continue
        party.send("steak", "beer")
        floor.waive(floor.bill(), "beer")
        assert floor.counted() == (0, 0)
        if closes_early:
            floor.do(floor.bill(), "close")
    for bill in floor.bills():
        assert floor.counted() == (0, 0)
        floor.do(bill, "close")
    assert party.finish("steak", "beer", **STARS)["status"] == "duplicate"
    (session,) = stored(floor)
    assert (session.revenue, session.abandoned, session.sequence_id) == (
        2500,
        False,
        party.sequence_id,
    )
    assert (session.feedback.food, session.covers, session.duration_s) == (4, 2, 1800)


def test_a_tablet_that_is_switched_off_before_finish_keeps_no_table_out_of_today(floor):
    floor.seat().send("steak")
    floor.do(floor.bill(), "close")
    assert "£25.00" in floor.appliance.person("manager").text("/console")


def test_a_sale_keeps_its_options_and_a_meals_parts(floor, choices):
    floor.seat().send(line("burger-meal") | {"choices": ["slaw"], "options": [choices["Cheese"]]})
    floor.do(floor.bill(), "close")
    (sold,) = stored(floor)[0].lines
    assert (sold.amount, sold.options[0][1:]) == (1600, ("Cheese", 100))
    assert {part.id for part in sold.parts} == {"burger", "slaw", "cola"}


def test_a_comp_counts_the_dish_and_the_service_charge_counts_nowhere(floor):
    floor.seat().send("steak", line("beer", 3))
    for _ in range(2):
        floor.waive(floor.bill(), "beer", "comp", keep=2)
    bill = floor.staff.patch(f"/v1/bills/{floor.bill()['id']}", service_rate=1250)
    assert (bill["subtotal"], bill["service_charge"], bill["total"]) == (3420, 428, 3848)
    floor.do(bill, "close", total=3848)
    assert [sold[:3] for sold in stored(floor)[0].lines] == [
        ("steak", 1, 2500),
        ("beer", 2, 920),
        ("beer", 1, 0),
    ]


def test_a_round_that_came_while_the_waiter_took_the_money_stops_the_closing(floor):
    (party := floor.seat()).send("steak")
    party.send("beer")
    assert "has changed" in floor.refusal(floor.bill(), "close", total=2500)
    assert floor.bill()["total"] == 2960


def test_a_void_that_is_undone_is_made_although_the_kitchen_ticked_the_void_off(floor):
    floor.seat().send("steak")
    (voided,) = floor.waive(floor.bill(), "steak")["lines"]
    floor.staff.put(f"/v1/tickets/{floor.waiting()[0]['serial']}", done=True)
    bill = floor.do(floor.bill(), f"lines/{voided['id']}/charge")
    assert (bill["total"], bill["lines"][0]["state"], len(floor.waiting())) == (2500, "sent", 1)


def test_a_round_after_closing_goes_to_the_staff_and_not_onto_the_next_party(floor):
    (first := floor.seat()).send("steak", exclude=["peanut"])
    first.send(kind="bill")
    floor.do(floor.bill(), "close")
    assert first.sees()["state"] == "closed"
    second = floor.seat()
    assert (second.sees()["bill"], second.sees()["other"]) == (None, None)
    second.send("cola")
    assert "closed" in first.send("beer", waited_s=600)["reason"]
    assert (floor.bill()["total"], floor.bill()["excluded"], floor.counted()) == (
        240,
        [],
        (1, 2500),
    )
    late = floor.waiting()[-1]
    assert [one["origin"] for one in floor.waiting()] == ["tablet", "tablet", "closed"]

    for _ in range(2):
        floor.staff.call("POST", f"/v1/tickets/{late['serial']}/accept", None)
    assert [bill["total"] for bill in floor.bills()] == [240, 460]
    assert second.sees()["bill"]["total"] == 240


def test_a_closed_bill_changes_only_once_it_is_opened_again(floor):
    (party := floor.seat()).send("steak", "beer")
    bill = floor.do(floor.bill(), "close")
    party.finish(**STARS)
    assert "closed" in floor.refusal(bill, f"lines/{bill['lines'][1]['id']}/void", reason="Flat")
    floor.do(bill, "reopen")
    assert floor.counted() == (0, 0)
    assert floor.tablet("Table 4").get("/v1/table")["other"] is None
    floor.do(floor.waive(bill, "beer"), "close")
    assert (floor.counted(), stored(floor)[0].feedback.food) == ((1, 2500), 4)


@pytest.mark.parametrize("revision", [0, 2])
def test_a_managers_refund_stands_when_the_tablets_stars_come_later(floor, revision):
    (party := floor.seat()).send("steak", "beer")
    floor.do(floor.bill(), "close")
    assert refund(floor, party, "steak")["status"] == "stored"
    sent = [party.finish("steak", "beer", revision=revision, **STARS) for _ in range(2)]
    assert [result["status"] for result in sent] == ["stored", "duplicate"]
    assert (floor.counted(), stored(floor)[0].feedback.food) == ((1, 2500), 4)


def test_an_app_that_sends_no_session_with_its_tickets_is_counted_by_its_upload(floor, choices):
    (party := floor.seat()).send("steak", session=None)
    assert floor.bills() == []
    assert party.finish("steak") == {"id": party.session, "status": "stored"}
    assert floor.counted() == (1, 2500)


def test_old_bills_give_way_and_still_count_once(floor, monkeypatch):
    monkeypatch.setattr("edge.bills.sql.bills.KEPT_CLOSED", 2)
    monkeypatch.setattr("edge.bills.sql.tickets.KEPT", 1)
    monkeypatch.setattr("edge.bills.sql.tickets.KEPT_OF_EACH_DEVICE", 1)
    parties = [floor.seat() for _ in range(6)]
    for party in parties:
        party.send("cola")
        floor.staff.put(f"/v1/tickets/{floor.waiting()[0]['serial']}", done=True)
    for bill in floor.bills()[1:]:
        floor.do(bill, "close")
    assert floor.bill()["total"] == 240
    tables = ("bills", "parties", "tickets")
    assert [len(floor.office.rows(f"SELECT 1 FROM {table}")) for table in tables] == [3, 3, 3]
    parties[1].finish("steak")
    assert "closed" in parties[1].send("beer")["reason"]
    assert (floor.counted(), len(floor.bills())) == ((5, 5 * 240), 1)


def test_a_restore_keeps_the_open_bills_and_those_closed_since_the_backup(floor, tmp_path):
    paid, eating = floor.seat(), floor.seat("Table 5")
    paid.send("steak")
    paid.finish("steak")
    run("backup", "--out", tmp_path / "backup.zip", "--data", floor.office.folder)
    eating.send("beer")
    floor.do(floor.bills()[0], "close")
    floor.appliance.stop()
    run("restore", tmp_path / "backup.zip", "--replace", "--data", floor.office.folder)
    with Db(floor.office.folder) as db, db.read() as tx:
        assert [s.counted_revenue for s in sessions.stored_after(tx, 0, 9)] == [2500]
        assert [row[0] for row in tx.execute("SELECT closed_at IS NULL FROM bills")] == [0, 1]


def test_the_spare_copy_has_a_void_on_a_served_round(floor, tmp_path):
    floor.seat().send("steak", "beer")
    floor.staff.put(f"/v1/tickets/{floor.waiting()[0]['serial']}", done=True)
    SpareCopier(floor.office.db).run()
    floor.waive(floor.bill(), "beer")
    floor.appliance.stop()
    folder = shutil.copytree(
        floor.office.folder, tmp_path / "copy", ignore=lambda *_: ["maitre.db-wal"]
    )
    (folder / "maitre.db").write_bytes(bytes(4096))
    repair.repair_database(folder)
    with Db(folder) as db, db.read() as tx:
        assert bills.still_open(tx)[0].total == 2500


def test_a_party_whose_bill_is_still_open_is_no_walkout_in_the_verdict(floor):
    def in_the_verdict():
        return floor.manager.get("/v1/experiments/menu/verdict")["count"]

    floor.seat("Table 5").finish(abandoned=True)
    (party := floor.seat()).send("steak")
    party.finish("steak")
    assert in_the_verdict() == 1
    bill = floor.do(floor.bill(), "close")
    assert in_the_verdict() == 2
    floor.do(bill, "reopen")
    assert in_the_verdict() == 1


def test_the_verdict_tells_of_bills_that_nobody_closes(floor, monkeypatch):
    def warnings():
        return str(floor.manager.get("/v1/experiments/menu/verdict")["warnings"])

    monkeypatch.setattr("edge.reports.verdicts._FEW", 0)
    floor.seat().send("steak")
    assert "nobody has closed" not in warnings()
    floor.seat("Table 5").send("steak", waited_s=8 * 3600)
    monkeypatch.setattr("edge.reports.verdicts.LONGEST_SESSION_S", 3600)
    assert "1 sessions have a bill that nobody has closed" in warnings()


def test_a_waiter_cannot_undo_a_managers_refund_by_closing_again(floor):
    (party := floor.seat()).send("steak", "beer")
    bill = floor.do(floor.bill(), "close")
    refund(floor, party, "steak")
    assert "only a manager" in floor.refusal(bill, "reopen")
    assert floor.counted() == (1, 2500)


def test_a_managers_correction_of_an_open_bill_is_refused_since_closing_would_undo_it(floor):
    (party := floor.seat()).send("steak", "beer")
    assert "still open" in refund(floor, party, "steak")["reason"]
    assert floor.counted() == (0, 0)


def test_a_round_that_comes_after_a_managers_correction_does_not_undo_it(floor):
    (party := floor.seat()).finish("steak", "beer")
    refund(floor, party, "steak")
    assert "the staff have it" in party.send("steak", "beer", waited_s=600)["reason"]
    assert (floor.counted(), floor.bills()) == ((1, 2500), [])


def test_a_dish_that_gets_a_new_id_during_the_meal_is_sold_under_that(floor):
    floor.seat().send("steak", line("burger-meal") | {"choices": ["slaw"]})
    heading, *rows = MENU.splitlines()
    numbered = (f"{number},{row}" for number, row in enumerate(rows, 1))
    floor.office.import_menu("\n".join([f"ID,{heading}", *numbered]))
    floor.do(floor.bill(), "close")
    steak, meal = stored(floor)[0].lines
    assert (steak[:3], meal.item) == (("2", 1, 2500), "8")
    assert {part.id for part in meal.parts} == {"1", "5", "6"}


def test_a_bill_closed_under_a_wrong_clock_counts_on_the_true_day(office, start, monkeypatch):
    monkeypatch.setattr("edge.core.clock.is_synchronised", lambda: False)
    set_clock(monkeypatch, "2026-01-08T09:00+00:00")
    office.import_menu(MENU)
    floor = Room(office, start())
    order = {"id": "1", "table": "Garden", "lines": [line("steak")]}
    floor.do(floor.staff.call("POST", "/v1/bills", order), "close")
    set_clock(monkeypatch, "2026-01-09T19:00+00:00")
    monkeypatch.setattr("edge.core.clock.is_synchronised", lambda: True)
    eventually(lambda: f"{stored(floor)[0].started_at:%d %H}" in ("09 19", "09 18"))


def test_rounds_that_nobody_ticks_off_go_two_hours_after_their_bill_is_closed(floor):
    def waiting_after(minutes):
        with floor.office.db.write() as tx:
            closed_at = values.time_text(now() - timedelta(minutes=minutes))
            tx.execute("UPDATE bills SET closed_at = ? WHERE closed_at NOT NULL", [closed_at])
        floor.appliance.floor.clear_old_rounds()
        return [ticket["lines"][0]["item"] for ticket in floor.waiting()]

    (paid_first := floor.seat()).send("steak")
    floor.do(floor.bill(), "close")
    paid_first.send("beer")
    floor.seat("Table 5").send("cola", waited_s=3 * 3600)
    assert waiting_after(115) == ["steak", "beer", "cola"]
    assert waiting_after(125) == ["beer", "cola"]
