"""A Pi that has lost the time, devices with wrong clocks, and sessions that are never closed."""

import pytest

from edge.db import restaurant
from tests.support import eventually, order, session, set_clock

EVENING = "2026-01-09T19:00"
WRONG = pytest.mark.parametrize("pi", ["2026-01-09T09:00", "1970-01-01T00:05", "2026-01-08T09:00"])


@pytest.fixture(autouse=True)
def unsynchronised(monkeypatch):
    monkeypatch.setattr("edge.core.clock.is_synchronised", lambda: False)


@pytest.fixture
def after_power_cut(stocked, start, monkeypatch, pi):
    set_clock(monkeypatch, f"{pi}+00:00")
    appliance = start()
    manager = appliance.device("manager")
    manager.patch("/v1/rules/items/steak", hours=["17:00-23:00"])
    return appliance


def mains(client, id, **query):
    return client.poll(id, **query)[1]["mains"]


@WRONG
def test_the_clock_is_reported_and_the_time_that_a_device_states_is_preferred(
    after_power_cut, stocked
):
    tablet, manager = map(after_power_cut.device, ("tablet", "manager"))
    assert manager.get("/readyz")["clock"] == "unsynchronised"
    assert manager.get("/v1/status")["clock"]["synchronised"] is False
    assert "steak" not in mains(tablet, "1")
    assert "steak" in mains(tablet, "1", sent_at=EVENING)
    tablet.upload("sessions", session("1", tablet.poll("1")[0]), sent_at=EVENING)
    ((started_at,),) = stocked.rows("SELECT started_at FROM sessions")
    assert started_at.startswith("2026-01-09T18:30")


@WRONG
def test_the_tills_time_serves_those_who_state_none(after_power_cut, stocked):
    till, tablet = map(after_power_cut.device, ("board", "tablet"))
    till.upload("orders", order("1"), sent_at=EVENING)
    assert "steak" in mains(tablet, "1")
    assert "clock is behind" in tablet.get("/readyz")["problems"][0]

    def time_for_commands():
        with stocked.db.read() as tx:
            return restaurant.behind(tx)

    assert abs(eventually(time_for_commands) - after_power_cut.clock.behind).total_seconds() < 60


@pytest.mark.parametrize("pi", ["2026-01-09T09:00"])
def test_one_fast_tablet_moves_nobody_else_and_none_moves_a_synchronised_pi(
    after_power_cut, monkeypatch
):
    first, second, third = (after_power_cut.device("tablet", name) for name in "abc")
    first.poll(sent_at=EVENING)
    assert "steak" not in mains(third, "1")
    second.poll(sent_at=EVENING)
    assert "steak" in mains(third, "1")
    monkeypatch.setattr("edge.core.clock.is_synchronised", lambda: True)
    assert "steak" not in mains(first, "1", sent_at=EVENING)


@WRONG
def test_a_jump_deletes_nothing_and_brings_back_nothing_that_was_just_sold_out(
    after_power_cut, stocked, start, monkeypatch
):
    manager = after_power_cut.device("manager")
    manager.put("/v1/items/soup/availability", available=False, until="next_day")
    manager.upload("sessions", session("1", manager.poll("1")[0]))
    manager.upload("orders", order("1"))
    set_clock(monkeypatch, f"{EVENING}+00:00")
    assert "soup" not in mains(manager, "2")
    eventually(lambda: after_power_cut.clock.jump() is None)
    manager = start().device("manager")
    assert "soup" not in mains(manager, "3")
    assert (manager.totals("sessions"), manager.totals("orders")) == ((1, 1200), (1, 1200))


def test_a_rule_that_a_wrong_clock_ended_holds_again_once_it_is_right(stocked, start, monkeypatch):
    set_clock(monkeypatch, f"{EVENING}+00:00")
    start().device("manager").put("/v1/items/soup/availability", available=False, until="next_day")
    for clock, is_back in (("2040-01-01T00:00", True), (EVENING, False)):
        set_clock(monkeypatch, f"{clock}+00:00")
        assert ("soup" in mains(start().device("manager"), clock)) == is_back


def test_a_suggestion_for_next_week_does_not_end_todays_marks(board, manager):
    manager.put("/v1/items/burger/availability", available=False, until="next_day")
    assert "burger" not in board.suggest(at="2100-01-01T12:00")[1]


def test_a_session_that_was_never_closed_is_counted_apart_until_it_arrives(
    tablet, manager, monkeypatch
):
    with monkeypatch.context() as yesterday:
        set_clock(yesterday, f"{EVENING}+00:00")
        id, _ = tablet.poll("1")
    tablet.poll("2")
    assert manager.get("/v1/status")["never_closed"] == 1
    assert manager.get("/v1/experiments/menu/verdict")["never_closed"] == 1
    tablet.upload("sessions", session("1", id))
    assert manager.get("/v1/status")["never_closed"] == 0


def test_a_session_left_open_overnight_counts_as_money_but_not_as_a_long_meal(tablet, manager):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    tablet.upload("sessions", session("1", tablet.poll()[0], duration_s=14 * 3600))
    targets = ("tab_value", "duration", "revenue_rate")
    assert [manager.get(f"/v1/correlations?target={t}")["sessions"] for t in targets] == [1, 0, 0]


def test_a_clock_that_is_put_back_is_followed(appliance, tablet, monkeypatch):
    for clock in ("2030-01-01T12:00", EVENING):
        set_clock(monkeypatch, f"{clock}+00:00")
        eventually(lambda: appliance.clock.jump() is None)
        assert appliance.clock.now().isoformat().startswith(clock)
        tablet.poll(sent_at=EVENING)
