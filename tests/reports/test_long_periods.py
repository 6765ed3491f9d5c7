"""A long period is read in blocks, and its pages may lag a little. The sales are invented."""

import pytest

from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, MenuExperiment
from edge.reports import blocks, latest, verdicts
from edge.reports.latest import Verdicts
from edge.reports.sql import outcomes
from tests.reports.test_verdicts import drive, seat, verdict
from tests.support import line

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "RECORDS", 100)


def afresh(office, kind=MenuExperiment):
    with office.db.read() as tx:
        return verdicts.told(verdicts.facts_of(tx, experiments_sql.current_period(tx, kind)))


def test_blocks_give_nearly_the_verdict_of_the_whole(tablet, stocked, monkeypatch):
    seat(tablet, stocked, 450, choice_pays=1.1)
    in_blocks = afresh(stocked)
    monkeypatch.setattr(blocks, "RECORDS", 1000)
    whole = afresh(stocked)
    assert (in_blocks.count, in_blocks.winner) == (whole.count, whole.winner) == (450, "choice")
    assert (in_blocks.a_day, in_blocks.outlook.count) == (whole.a_day, 450)
    for ours, theirs in zip(in_blocks.arms, whole.arms, strict=True):
        assert (ours.count, ours.served) == (theirs.count, theirs.served)
    ours, theirs = (found.arms[-1].lift.percent for found in (in_blocks, whole))
    assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), abs=0.3)


def test_a_revision_and_a_late_upload_reach_blocks_that_were_remembered(tablet, appliance, stocked):
    late, _ = tablet.poll("late")
    records = seat(tablet, stocked, 350, choice_pays=1)
    seen = [appliance.verdicts.of_period(MenuExperiment)]
    revised = records[150] | {"revision": 1, "lines": [line("burger", price=1900)]}
    for record in (revised, records[0] | {"id": "late", "sequence_id": late}):
        assert tablet.upload("sessions", record) == ["stored"]
        seen.append(appliance.verdicts.of_period(MenuExperiment))
        assert seen[-2] != seen[-1] == afresh(stocked)


def test_cars_whose_orders_come_later_move_into_their_blocks(board, manager, appliance, stocked):
    manager.put("/v1/experiments/board", arms={"none": 1, "popular": 1})
    records = drive(board, 400, model_pays=1.2)
    board.upload("orders", *records[50:])
    found, _ = verdict(manager, "board")
    assert (found["count"], found["unmatched"], found["winner"]) == (350, 50, "popular")
    board.upload("orders", *records[:40])
    found = appliance.verdicts.of_period(BoardExperiment)
    assert (found.count, found.unmatched) == (390, 10)
    assert found == afresh(stocked, BoardExperiment)


def test_only_the_last_block_is_held_and_read_again(tablet, appliance, stocked, monkeypatch):
    def noted(*given):
        sizes.append(len(found := read(*given)))
        return found

    seat(tablet, stocked, 450, choice_pays=1)
    appliance.runtime.stop()
    kept, read, sizes = Verdicts(stocked.db), outcomes.of_period, []
    monkeypatch.setattr(outcomes, "of_period", noted)
    assert [kept.of_period(MenuExperiment).count for _ in range(2)] == [450, 450]
    assert sizes == [100, 100, 100, 150, 150]


def test_only_a_long_periods_page_lags_and_by_a_hundredth_at_most(tablet, stocked, monkeypatch):
    monkeypatch.setattr(latest, "LONG_PERIOD", 300)
    kept = Verdicts(stocked.db)

    def shown_after(count, prefix):
        seat(tablet, stocked, count, choice_pays=1, prefix=prefix)
        return kept.of_period(MenuExperiment, may_lag=True).count

    counts = list(map(shown_after, (298, 1, 1, 3, 1, 1), "abcdef"))
    assert counts == [298, 299, 300, 300, 304, 304]
    monkeypatch.setattr(latest, "_LONGEST_LAG_S", 0)
    assert kept.of_period(MenuExperiment, may_lag=True).count == 305
    assert (shown_after(1, "g"), kept.of_period(MenuExperiment).count) == (306, 306)
