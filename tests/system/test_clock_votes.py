"""A Pi with no time server whose clock runs ahead, and single devices with wrong clocks."""

from datetime import datetime, timedelta

import pytest

from tests.support import MENU, eventually, order, session, set_clock

TRUE, FAST, AHEAD = (f"2026-01-{day}T19:00+00:00" for day in ("09", "11", "12"))
LUNCH = "2026-01-09T13:00+00:00"


@pytest.fixture
def box(stocked, start, monkeypatch):
    """Starts the appliance with its clock at some time."""
    monkeypatch.setattr("edge.core.clock.is_synchronised", lambda: False)

    def box(at):
        set_clock(monkeypatch, at)
        return start()

    return box


def tablets(appliance, names="abc"):
    return [appliance.device("tablet", name) for name in names]


def say(at, *devices):
    for device in devices:
        device.get(f"/v1/menu?sent_at={at[:16]}")


def settle(appliance):
    eventually(lambda: appliance.clock.jump() is None)


def days(stocked):
    """Of the orders, and of the sessions."""
    sql = "SELECT business_day FROM orders", "SELECT substr(started_at, 1, 10) FROM sessions"
    return [sorted(day for (day,) in stocked.rows(each)) for each in sql]


def sell_out_soup(appliance):
    appliance.device("staff").put("/v1/items/soup/availability", available=False, until="next_day")


def has_soup(device):
    return next(i for i in device.get("/v1/menu")["categories"][0]["items"] if i["id"] == "soup")[
        "available"
    ]


@pytest.mark.parametrize("spoke_before", [True, False])
def test_a_jump_ahead_misdates_no_sale_and_takes_no_later_orders_number(
    box, stocked, monkeypatch, spoke_before
):
    appliance = box(TRUE)
    till, three = appliance.device("board"), tablets(appliance)
    if spoke_before:
        say(TRUE, till, *three)
    set_clock(monkeypatch, AHEAD)
    settle(appliance)
    assert till.upload("orders", order("17", at=TRUE), sent_at=TRUE) == ["stored"]
    for tablet in three:
        tablet.upload("sessions", session(started_at=TRUE), sent_at=TRUE)
    till.upload("orders", order("18"))
    assert days(stocked) == [["2026-01-09"] * 2, ["2026-01-09"] * 3]
    assert "clock is ahead" in till.get("/readyz")["problems"][0]
    assert till.upload("orders", order("17", ["soup"], at=AHEAD), sent_at=AHEAD) == ["stored"]
    assert days(stocked)[0] == ["2026-01-09", "2026-01-09", "2026-01-12"]


@pytest.mark.parametrize("speakers", ["", "a", "abcd"])
def test_a_jump_ahead_puts_no_sold_out_dish_back_on_sale(box, monkeypatch, speakers):
    sell_out_soup(box(LUNCH))
    appliance = box(TRUE)
    set_clock(monkeypatch, AHEAD)
    say(TRUE, *tablets(appliance, speakers))
    settle(appliance)
    assert not has_soup(appliance.device("tablet"))


def test_a_jump_that_a_device_confirms_ends_yesterdays_marks(box, monkeypatch):
    sell_out_soup(box(LUNCH))
    appliance = box(TRUE)
    set_clock(monkeypatch, AHEAD)
    say(AHEAD, tablet := appliance.device("tablet"))
    settle(appliance)
    assert has_soup(tablet)


def test_devices_put_back_a_box_that_starts_ahead_and_it_remembers(box, stocked):
    sell_out_soup(box(LUNCH))
    appliance = box(AHEAD)
    say(TRUE, *tablets(appliance, "ab"))
    eventually(lambda: stocked.rows("SELECT clock_behind_s < 0 FROM restaurant") == [(1,)])
    for running in (lambda: appliance, lambda: box(AHEAD)):
        till = running().device("board")
        assert not has_soup(till)
    till.upload("orders", order(at=TRUE), sent_at=TRUE)
    assert days(stocked)[0] == ["2026-01-09"]
    say(AHEAD, till)
    say(AHEAD, *tablets(appliance := box(AHEAD), "a"))
    assert appliance.clock.behind == timedelta()


def test_a_price_changed_while_the_box_is_ahead_applies_at_once(box, stocked, monkeypatch):
    appliance = box(AHEAD)
    say(TRUE, till := appliance.device("board"), *tablets(appliance))
    settle(appliance)
    monkeypatch.setattr("edge.menu.sql.menus.now", lambda: datetime.fromisoformat(AHEAD))
    stocked.import_menu(MENU.replace("12.00", "15.00"))
    newest = "SELECT substr(published_at, 1, 10) FROM menus ORDER BY version DESC"
    eventually(lambda: stocked.rows(newest)[0] == ("2026-01-09",))
    till.upload("orders", order(), sent_at=TRUE)
    assert appliance.device("manager").totals("orders") == (1, 1500)


def test_a_manager_can_sign_in_to_a_box_that_is_years_ahead(box):
    appliance = box("2040-01-01T00:00+00:00")
    say(TRUE, *tablets(appliance))
    assert "clock" in appliance.person("manager").text("/console/health").lower()
    assert appliance.clock.now().year == 2026


@pytest.mark.parametrize("role", ["tablet", "board"])
@pytest.mark.parametrize("pi", [TRUE, "2026-01-09T09:00+00:00", "1970-01-01T00:05+00:00", AHEAD])
def test_one_fast_device_is_outvoted(box, stocked, pi, role):
    appliance = box(pi)
    fast, others = appliance.device(role, "fast"), tablets(appliance)
    say(FAST, fast)
    say(TRUE, *others)
    if role == "board":
        fast.upload("orders", order(at=FAST), sent_at=FAST)
    else:
        fast.upload("sessions", session(started_at=FAST), sent_at=FAST)
    others[0].upload("sessions", session(started_at=TRUE), sent_at=TRUE)
    assert {day for some in days(stocked) for day in some} == {"2026-01-09"}


def test_a_till_whose_clock_leaps_is_corrected(box, stocked):
    till = box(TRUE).device("board")
    till.upload("orders", order("1", at=TRUE), sent_at=TRUE)
    till.upload("orders", order("2", at=FAST), sent_at=FAST)
    assert days(stocked)[0] == ["2026-01-09"] * 2


def test_a_slow_till_alone_does_not_put_the_time_back(box, stocked):
    till = box(AHEAD).device("board")
    till.upload("orders", order(at=TRUE), sent_at=TRUE)
    assert days(stocked)[0] == ["2026-01-12"]


@pytest.mark.parametrize(
    ("pi", "first"),
    [(AHEAD, TRUE), (TRUE, FAST), ("1970-01-01T00:05+00:00", None)],
    ids=["the box starts ahead", "the fast device speaks first", "nobody has the time"],
)
@pytest.mark.slow
def test_what_was_dated_before_a_second_opinion_moves_to_its_true_time(box, stocked, pi, first):
    appliance = box(pi)
    device = appliance.device("manager")
    id, _ = device.poll("1", **({"sent_at": first} if first else {}))
    device.upload("sessions", session("1", id), sent_at=first)
    sale = order("17", ["burger", "cola"], at=first)
    device.upload("orders", sale, order("17", at=first, revision=1), sent_at=first)
    assert ["2026-01-09"] not in days(stocked)
    say(TRUE, *tablets(appliance))
    eventually(lambda: days(stocked) == [["2026-01-09"]] * 2)
    assert stocked.rows("SELECT substr(served_at, 1, 10) FROM sequences") == [("2026-01-09",)]
    assert device.upload("orders", sale, sent_at=first) == ["duplicate"]
    assert (device.totals("orders"), device.totals("sessions")) == ((1, 1200), (1, 1200))


@pytest.mark.slow
def test_a_session_keeps_the_time_of_a_first_poll_from_before_the_power_cut(box, stocked):
    id, _ = box(LUNCH).device("tablet").poll("1")
    appliance = box("1970-01-01T00:05+00:00")
    appliance.device("tablet").upload("sessions", session("1", id), session("2"))
    say(TRUE, *tablets(appliance))
    times = "SELECT substr(started_at, 1, 13) FROM sessions ORDER BY id"
    eventually(lambda: stocked.rows(times) == [("2026-01-09T13",), ("2026-01-09T18",)])


def test_a_party_seated_before_the_time_server_answered_is_still_seated(box, stocked, monkeypatch):
    appliance = box("2026-01-08T09:00+00:00")
    appliance.device("tablet").call("POST", "/v1/tickets", {"id": "1", "kind": "bill", "lines": []})
    monkeypatch.setattr("edge.core.clock.is_synchronised", lambda: True)
    set_clock(monkeypatch, TRUE)
    eventually(lambda: stocked.rows("SELECT asked_at FROM tickets")[0][0] > "2026-01-09T18")
