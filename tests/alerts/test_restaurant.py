"""What a restaurant takes for a problem, and when it is open."""

from datetime import date, datetime, timedelta

import pytest

from edge.app.problems import QUIET_FEED, Lookout
from edge.db import restaurant
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import Stop
from edge.experiments.model.targets import Target
from edge.sales.sql import habits
from edge.tills.model.setup import FeedSetup
from tests.support import set_clock

TODAY = date(2026, 4, 13)  # a Monday. The clocks went forward on 29 March.


def sell(office, times):
    rows = (f"{n},Burger,{at:%Y-%m-%d %H:%M},10.00" for n, at in enumerate(times, 1))
    office.import_orders("\n".join(["Order ID,Item,Time,Price", *rows]))


def days_back(most):
    return [datetime(2026, 4, 13) - timedelta(days=back) for back in range(most, 0, -1)]


def hours_of(office):
    with office.db.read() as tx:
        return habits.opening_hours(tx, restaurant.settings(tx), TODAY)


def test_opening_hours_follow_the_usual_sales_across_midnight(stocked):
    usual = {4: (18, 25.5), 5: (12, 15, 22)}
    times = [
        day + timedelta(hours=h) for day in days_back(40) for h in usual.get(day.weekday(), ())
    ]
    one_offs = datetime(2026, 4, 6, 12), datetime(2026, 4, 11, 7)
    sell(stocked, [*times, *one_offs])
    assert hours_of(stocked) == ("Fri 18:00-01:30", "Sat 12:00-22:00")


def test_a_restaurant_with_under_a_week_of_sales_is_always_open(stocked):
    sell(stocked, [day + timedelta(hours=12) for day in days_back(6)])
    assert hours_of(stocked) == ()


def sure(lookout):
    return [problem.code for problem in lookout.problems() if problem.is_sure]


@pytest.fixture(autouse=True)
def _sound_disk(monkeypatch):
    monkeypatch.setattr("edge.app.problems.disk_problems", lambda _: ())


def test_a_stopped_arm_and_an_old_backup_are_problems_that_head_office_hears_of(stocked, start):
    appliance = start()
    assert sure(appliance.lookout) == []
    now = appliance.clock.now()
    with appliance.periods.change() as tx:
        period = appliance.periods.current.menu.id
        experiments_sql.stop(tx, period, "choice", Stop(now, "harm", Target.TAB_VALUE))
        restaurant.set_backed_up_at(tx, now - timedelta(days=8))
    assert sure(appliance.lookout) == ["arm_stopped", "no_backup"]
    assert appliance.fleet.vitals().coded == tuple(appliance.lookout.problems())


@pytest.mark.parametrize(("time", "found"), [("12:30", ["till_feed_down"]), ("16:30", [])])
def test_a_quiet_till_counts_only_at_a_busy_time(stocked, start, monkeypatch, time, found):
    sell(
        stocked, [day + timedelta(hours=12, minutes=n) for day in days_back(14) for n in (5, 9, 20)]
    )
    set_clock(monkeypatch, f"{TODAY}T{time}+01:00")
    with stocked.db.write() as tx:
        restaurant.set_backed_up_at(tx, datetime.fromisoformat(f"{TODAY}T03:00Z"))
    box, seconds = start(), [0]
    box.feed.save("owner", lambda _: FeedSetup(enabled=True, addresses=("127.0.0.1",)))
    lookout = Lookout(
        box.db, box.config, box.periods, box.fleet, box.feed, box.till_link, lambda: seconds[0]
    )
    assert sure(lookout) == []
    seconds[0] = QUIET_FEED.total_seconds()
    assert sure(lookout) == found
