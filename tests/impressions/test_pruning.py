"""The logs of what was shown stay bounded, and nothing that was sold or judged changes."""

import io
import random

import pytest

from edge.importing.export import Export
from edge.importing.tabular.writing import write
from edge.impressions import tasks as impressions_tasks
from edge.impressions.sql import exposures, pruning
from tests.support import line, order, session


@pytest.fixture
def tighten(monkeypatch):
    def tighten(**limits):
        monkeypatch.setattr(impressions_tasks, "LOGGED_BETWEEN_LOOKS", 1)
        for module in (pruning, impressions_tasks):
            monkeypatch.setattr(module, "STEP", 10)
        for name, value in limits.items():
            monkeypatch.setattr(pruning, name, value)

    return tighten


def count(office, rows):
    return office.rows(f"SELECT count(*) FROM {rows}")[0][0]


def judged(manager, surface):
    found = manager.get(f"/v1/experiments/{surface}/verdict")
    return found["count"], [(arm["count"], arm["lift"]) for arm in found["arms"]]


@pytest.mark.slow
def test_old_sessions_lose_their_ranking_and_nothing_else(stocked, start, tighten):
    appliance, dice = start(), random.Random(0)
    tablet, manager = appliance.device("tablet"), appliance.device("manager")
    records = [
        session(str(n), tablet.poll(str(n))[0], [line("burger", price=dice.randint(500, 900))])
        for n in range(200)
    ]
    tablet.upload("sessions", *records)
    before = (
        judged(manager, "menu"),
        manager.totals("sessions"),
        stocked.rows("SELECT * FROM sessions"),
    )
    tighten(WHOLE_SESSIONS=50)
    appliance.runtime.run_until_idle()
    assert count(stocked, "sequences WHERE length(ranking)") == 50
    assert (
        judged(manager, "menu"),
        manager.totals("sessions"),
        stocked.rows("SELECT * FROM sessions"),
    ) == before

    appliance = start()
    tablet, manager = appliance.device("tablet"), appliance.device("manager")
    assert tablet.poll("0")[0] == records[0]["sequence_id"]
    refund = records[0] | {"revision": 1, "lines": []}
    assert tablet.results("sessions", refund) == [{"id": "0", "status": "stored"}]
    assert manager.get("/v1/correlations")["sessions"] <= 50
    assert (judged(manager, "menu")[0], appliance.faults) == (200, [])
    with stocked.db.read() as tx:
        assert write(io.StringIO(), Export(tx, None, None).tables()["sequences"]) == 2 * 50


def test_a_runaway_pushes_out_only_its_own_sequences(stocked, appliance, manager, tighten):
    quiet, runaway = (appliance.device("tablet", name) for name in ("quiet", "runaway"))
    seated = session("1", quiet.poll("1")[0])
    for number in range(100):
        runaway.poll(str(number))
    tighten(UNCLOSED_SEQUENCES=20)
    appliance.runtime.run_until_idle()
    assert count(stocked, "sequences") == 20
    assert quiet.results("sessions", seated) == [{"id": "1", "status": "stored"}]
    assert manager.get("/v1/status")["never_closed"] == 81


def test_cars_keep_their_arms_while_their_impressions_and_the_strays_go(
    stocked, appliance, board, manager, tighten
):
    manager.put("/v1/experiments/board", arms={"none": 1, "popular": 1})
    for number in range(150):
        board.suggest("burger", order=str(number))
    board.upload("orders", *(order(str(number)) for number in range(0, 150, 3)))
    before = judged(manager, "board")
    tighten(WHOLE_CARS=30, UNMATCHED_CARS=40)
    appliance.runtime.run_until_idle()
    assert count(stocked, "cars") == 50 + 40
    assert count(stocked, "offers") <= 40
    assert judged(manager, "board") == before
    assert manager.get("/v1/experiments/board/verdict")["unmatched"] == 100


def test_one_car_cannot_fill_the_log(stocked, board, monkeypatch):
    monkeypatch.setattr(exposures, "MOST_IMPRESSIONS_A_CAR", 3)
    for item in ("burger", "wrap", "salad", "steak", "soup"):
        board.suggest(item)
    board.upload("orders", order())
    assert count(stocked, "offers") == 3
