"""What head office takes for a problem."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from edge.alerts import storing
from edge.alerts.model.problems import Problem
from edge.fleet.office import collected, problems, releases
from edge.fleet.office.database import Office
from edge.fleet.office.rollout import Release
from edge.fleet.reports import Health, OpeningHours, ReleaseState, Report, Vitals
from tests.alerts import stand_ins
from tests.fleet.chain import run
from tests.fleet.conftest import chain  # noqa: F401
from tests.fleet.mosquitto import password_of
from tests.support import eventually, maitre

NOW = datetime(2026, 6, 6, 5, 30, tzinfo=UTC)  # Saturday: 01:30 in New York, 06:30 in London
LATE_FRIDAYS = ("Fri 18:00-02:00",)


class Fleet:
    def __init__(self, office):
        self.office = office

    def hear(self, id, minutes_ago=0, reports=(), disk_free=10**10, **vitals):
        vitals = Vitals("0.1.0", None, disk_free, NOW, True, None, None, (), **vitals)
        health = Health(vitals, reports, 0, frozenset(), None)
        with self.office.write() as tx:
            collected.set_online(tx, id, True)
            collected.set_health(tx, id, health, NOW - timedelta(minutes=minutes_ago))

    def sure(self, has_just_heard=True):
        found = problems.found(self.office, has_just_heard)
        return sorted(f"{p.store or ''} {p.code}".strip() for p in found if p.is_sure)


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    for module in (collected, problems):
        monkeypatch.setattr(module, "now", lambda: NOW)
    monkeypatch.setattr(problems, "disk_problems", lambda _: ())  # this machine's own
    with Office(tmp_path / "office") as office:
        yield Fleet(office)


def test_silence_counts_in_the_stores_own_hours_and_zone(fleet):
    fleet.hear("new-york", 20, hours=OpeningHours("America/New_York", LATE_FRIDAYS))
    fleet.hear("london", 40, hours=OpeningHours("Europe/London", LATE_FRIDAYS))
    fleet.hear("odd", 60, hours=OpeningHours("../Mars", ("whenever",)))
    fleet.hear("released", 80)
    assert fleet.sure() == ["new-york store_silent", "odd store_silent", "released store_silent"]
    data = "--data", fleet.office.folder
    run("alerts", "hours", "Wednesday 10am-2pm", *data)
    run("alerts", "hours", "Sat 06:00-07:00", "--store", "london", *data)
    assert fleet.sure() == ["london store_silent"]
    run("fleet", "forget", "london", *data)
    assert fleet.sure() == []


def test_an_outage_is_one_problem(fleet):
    for number in range(20):
        fleet.hear(f"store-{number}", 10 + number / 20)
    fleet.hear("long-dead", 9000)
    assert fleet.sure() == ["long-dead store_silent", "stores_silent"]
    assert fleet.sure(has_just_heard=False) == ["not_collecting"]
    with problems.hearing(fleet.office):
        for number in range(19):
            fleet.hear(f"store-{number}")
        assert fleet.sure(False) == ["long-dead store_silent", "store-19 store_silent"]


def test_stores_problems_come_by_code_and_a_refused_release_is_one(fleet):
    refusal = (Report(1, ReleaseState.REFUSED, "worse"),)
    coded = Problem("from_the_future", "?"), Problem("release_refused", "its own word")
    fleet.hear("new", reports=refusal, coded=coded)
    fleet.hear("old", reports=refusal, disk_free=0)
    assert fleet.sure() == ["new from_the_future", "old disk_full", "release_refused"]
    with fleet.office.write() as tx:
        releases.put(tx, Release(1, 1, "0" * 64, 1, NOW).halted("it failed"))
    for id in ("new", "old"):
        fleet.hear(id)
    assert fleet.sure() == ["release_refused"]
    with fleet.office.write() as tx:
        releases.put(tx, Release(2, 2, "1" * 64, 1, NOW))
    assert fleet.sure() == []


HURRIED_COLLECTOR = """
from edge.alerts import watch
from edge.alerts.model import incidents
from edge.cli.main import main
watch.LOOK_EVERY_S = incidents._ENDS_AFTER_S = 0
main()
"""


@pytest.mark.slow
def test_a_dead_store_is_told_of_and_one_that_leaves_is_not(chain, monkeypatch):  # noqa: F811
    monkeypatch.setenv("MAITRE_BROKER_PASSWORD", password_of("head-office"))
    data, broker = ("--data", chain.office.folder), ("--broker", chain.broker.url)
    shops = dead, leaving = [chain.shop(id).start() for id in "ab"]
    hook = chain.cleanup.enter_context(stand_ins.hook())
    command = [sys.executable, "-c", HURRIED_COLLECTOR, "fleet", "collect", *broker, *data]
    collector = chain.cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
    chain.cleanup.callback(collector.terminate)
    assert collector.stdout.readline().startswith(b"Collecting")
    eventually(lambda: all((view := chain.view(shop.id)) and view.online for shop in shops))
    run("alerts", "webhook", hook.url, *data)
    run("alerts", "wait", 0, *data)
    maitre("fleet", "status", "--check", *data)

    leaving.run("fleet", "leave")
    dead.stop()
    eventually(lambda: hook.got)
    checked = maitre("fleet", "status", "--check", "--json", *data, check=False)
    assert (checked.returncode, checked.stderr[:22]) == (2, "a: The store is silent")
    assert json.loads(checked.stdout)["stores"]
    status = run("alerts", "status", *data)
    assert ("a: The store is silent" in status, "s3cret" in status) == (True, False)

    dead.start()
    eventually(lambda: hook.got[1:] and not storing.book(chain.office.folder).open)
    titles = [message["title"] for message in hook.got]
    assert titles == ["a: The store is silent", "Ended: a: The store is silent"]
