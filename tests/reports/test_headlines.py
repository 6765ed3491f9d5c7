"""Today, the earnings page, the API and the report give the same true headline."""

import random
import re
from datetime import timedelta

import pytest
from click.testing import CliRunner

from edge.cli.report import report
from edge.core.settings import now
from tests.reports.test_verdicts import drive, verdict
from tests.support import eventually, line, order, session
from tests.web.console.forms import Form

CHOICE = "\u201cLearned from what guests pick\u201d"


def serve(tablet, office, days, a_day, lift=1.0, stars=None):
    """Tabs of about 40.00 on each of these days ago. Only `choice` has the lift and these stars."""
    polled = {f"{day}-{n}": day for day in days for n in range(a_day)}
    ids, dice = {id: tablet.poll(id)[0] for id in polled}, random.Random(0)
    arms, records = dict(office.rows("SELECT session, arm FROM sequences")), []
    for id, day in polled.items():
        is_choice = arms[id] == "choice"
        lines = [line("burger", price=round(dice.gauss(4000, 100) * (lift if is_choice else 1)))]
        at = (now() - timedelta(days=day)).replace(hour=12).isoformat()
        rated = {"feedback": {"food": stars if is_choice else 5}} if stars else {}
        records.append(session(id, ids[id], lines, started_at=at, **rated))
    assert set(tablet.upload("sessions", *records)) == {"stored"}
    return records


def headlines(owner, title="Table tablets"):
    """On Today, and on the earnings page."""
    pattern = rf'>{title}</h\d>\s*<p class="answer.*?>(.*?)</p>\s*<p>(.*?)</p>'
    pages = (owner.http.get(path).text for path in ("/console", "/console/earnings"))
    today, earnings = (" | ".join(re.search(pattern, page).groups()) for page in pages)
    assert today == earnings
    return today.replace("&#39;", "'").replace("\u2060", "")


def reported(office):
    return " ".join(CliRunner().invoke(report, ["--data", str(office.folder)]).output.split())


def said_alike(manager, office, surface="menu"):
    headline = verdict(manager, surface)[0]["headline"]
    assert f"{headline['answer']}. {headline['reason']}" in reported(office)
    return headline


@pytest.mark.slow
def test_days_under_the_owners_switch_are_not_taken_for_closed_ones(
    tablet, manager, owner, stocked
):
    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1})
    serve(tablet, stocked, range(22, 29), 10, lift=1.2)
    owner.submit("/console/order", owners_order="true")
    serve(tablet, stocked, range(8, 22), 10)
    owner.submit("/console/order")
    serve(tablet, stocked, range(1, 8), 10, lift=1.2)
    found, arms = verdict(manager)
    gain, money = arms["choice"]["lift"]["difference"], arms["choice"]["money_a_month"]
    assert gain["low"] < 800 < gain["high"]
    assert money["estimate"] == pytest.approx(gain["estimate"] * 10 * 30.44, rel=0.001)
    assert (found["count"], found["a_day"]) == (140, pytest.approx(10))

    owner.submit("/console/order", owners_order="true")
    assert headlines(owner).startswith("Yes, but it is switched off | ")
    assert "new tables get the owner's order" in said_alike(manager, stocked)["reason"]


def test_days_whose_orders_have_not_come_are_not_taken_for_closed_ones(board, manager, monkeypatch):
    manager.put("/v1/experiments/board", arms={"none": 1, "model": 1})
    for day in range(7):
        moment = (now() + timedelta(days=day)).replace(hour=12)
        monkeypatch.setattr("edge.core.clock.now", lambda at=moment: at)
        records = drive(board, 10, model_pays=1.2, prefix=f"d{day}-")
        if day in (0, 6):
            board.upload("orders", *records)
    assert verdict(manager, "board")[0]["a_day"] == pytest.approx(10)


@pytest.mark.slow
def test_a_stopped_arm_leads_the_headline_and_is_on_today_and_in_changes(
    tablet, manager, owner, stocked
):
    serve(tablet, stocked, range(1, 9), 25, lift=0.7)
    eventually(lambda: not manager.get("/v1/placements")["in_use"])
    said = headlines(owner)
    assert said.startswith(f"No: {CHOICE} cost money and was stopped | ")
    assert re.search(r"tab value -\d\d\.\d%.* get the owner's order.* about \u2212£", said)
    assert "\u201cLearned by correlation\u201d" in said
    assert f"Table tablets: {CHOICE} was stopped for doing harm" in owner.text("/console")
    assert f"Stopped {CHOICE} (the choice arm) on the tablets" in owner.text("/console/changes")
    assert said_alike(manager, stocked)["arm"] == "choice"
    assert f"{CHOICE} was stopped for doing harm" in owner.text("/console/order")


def void(owner, office, ids):
    for device, id in office.rows("SELECT device, id FROM sessions"):
        if id in ids:
            page = f"/console/sales/session?device={device}&id={id}"
            Form(owner, page, "/console/sales/void").send(reason="A test")


def test_a_void_record_is_in_no_verdict(tablet, board, manager, owner, stocked):
    serve(tablet, stocked, [1], 3)
    void(owner, stocked, {"1-0"})
    board.upload("orders", *drive(board, 3, model_pays=1))
    ((number, day),) = stocked.rows("SELECT number, business_day FROM orders LIMIT 1")
    page = f"/console/sales/order?number={number}&day={day}"
    Form(owner, page, "/console/sales/void").send(reason="A test")
    for surface in ("menu", "board"):
        found = verdict(manager, surface)[0]
        assert (found["count"], found["unmatched"]) == (2, 0)


@pytest.mark.slow
def test_a_stop_ends_once_the_records_behind_it_are_void(tablet, manager, owner, stocked):
    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1})
    serve(tablet, stocked, [3], 110, lift=0.7)
    eventually(lambda: not manager.get("/v1/placements")["in_use"])
    serve(tablet, stocked, [2], 10)
    ids = {id for (id,) in stocked.rows("SELECT id FROM sessions WHERE arm = 'choice'")}
    void(owner, stocked, ids)
    eventually(lambda: manager.get("/v1/placements")["in_use"])
    assert "stopped" not in owner.text("/console")
    assert f"Started {CHOICE} (the choice arm) again" in owner.text("/console/changes")


@pytest.mark.slow
def test_more_money_with_fewer_stars_is_not_a_bare_no(tablet, manager, owner, stocked):
    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1})
    serve(tablet, stocked, range(1, 9), 20, lift=1.2, stars=3)
    eventually(lambda: not manager.get("/v1/placements")["in_use"])
    said = headlines(owner)
    assert said.startswith(f"More money, but fewer stars: {CHOICE} was stopped | ")
    assert re.search(r"stars -\d\.\d\d .* about \+£", said)
    assert said_alike(manager, stocked)["tone"] == "bad"


def test_a_lift_is_not_credited_to_a_model_that_is_not_there(board, manager, owner, stocked):
    manager.put("/v1/experiments/board", arms={"none": 1, "model": 1})
    board.upload("orders", *drive(board, 140, model_pays=1.3))
    assert "The trained model" not in owner.text("/console") + owner.text("/console/earnings")
    said = headlines(owner, "Drive-thru board")
    assert "Yes | Given to all cars, \u201cBest sellers\u201d in place of a model is worth" in said
    assert "compared with no suggestions" in said_alike(manager, stocked, "board")["reason"]

    with stocked.db.write() as tx:
        tx.execute("DELETE FROM offers")  # as happens to all but the latest cars'
    assert verdict(manager, "board")[1]["model"]["served"] == {"popular": 1}


def test_beating_best_sellers_is_no_yes_and_one_tap_asks_the_real_question(board, manager, owner):
    def arm_of(id):
        return "none" if board.suggest("burger", order=id)[0] == "popular" else "counts"

    board.upload("orders", *(order(f"old{n}", ["burger", "cola"]) for n in range(20)))
    manager.put("/v1/experiments/board", arms={"popular": 1, "model": 1}, variety=True)
    eventually(lambda: "counts" in {arm_of(f"early{n}") for n in range(12)})
    board.upload("orders", *drive(board, 140, model_pays=1.3, ask=arm_of))
    said = headlines(owner, "Drive-thru board")
    assert said.startswith("More than best sellers | ")
    assert "do not say what suggestions earn over showing none" in said

    for _ in range(2):
        owner.submit("/console/experiments/against-nothing")
    found = verdict(manager, "board")[0]
    assert (found["settings"]["arms"], found["settings"]["variety"]) == (
        {"none": 0.2, "model": 0.8},
        True,
    )
    assert verdict(manager, "board", f"?period={found['previous_period']}")[0]["count"] == 140


@pytest.mark.parametrize("wild", [{"covers": 1000}, {}], ids=["huge party", "no party size"])
def test_one_wild_tab_neither_hides_a_gain_nor_changes_its_worth(tablet, manager, stocked, wild):
    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1})
    records = serve(tablet, stocked, range(1, 8), 20, lift=1.3)
    before = verdict(manager)[1]["choice"]["money_a_month"]
    ((id,),) = stocked.rows("SELECT id FROM sessions WHERE arm = 'owner' LIMIT 1")
    slip = {"revision": 1, "lines": [line("steak", 100)]} | wild
    assert tablet.upload("sessions", next(r for r in records if r["id"] == id) | slip) == ["stored"]
    found, arms = verdict(manager)
    assert (found["winner"], arms["choice"]["money_a_month"]) == (
        "choice",
        pytest.approx(before, rel=0.05),
    )


def test_harm_that_shows_only_in_an_imported_file_stops_the_arm(board, manager, stocked, start):
    manager.put("/v1/experiments/board", arms={"none": 1, "model": 1})
    at = "2026-03-01T19:30"
    cars = drive(board, 140, model_pays=0.6, ask=lambda id: board.suggest(order=id, at=at)[0])
    manager = start().device("manager")
    rows = (f"{car['id']},{at},Burger,{car['lines'][0]['price'] / 100:.2f}\n" for car in cars)
    stocked.import_orders("Order,Date,Item,Price\n" + "".join(rows))
    eventually(lambda: verdict(manager, "board")[1]["model"]["stopped_at"])
