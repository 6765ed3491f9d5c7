"""Two costs that must not grow with the history: a verdict's memory, and the spare copy's wear."""

import tracemalloc
from pathlib import Path

import psutil

from benchmarks.report import print_table
from benchmarks.serving import rig, schedule, stock
from edge.db import Db
from edge.experiments.model.arms import MenuExperiment
from edge.experiments.sql import current_period
from edge.reports.verdicts import facts_of
from edge.system.backup import spare
from firmware_sim.stress.run import Plan, stress
from firmware_sim.stress.wire import Target

SIZES = (stock.Size(10_000, 30_000, 200, True), stock.Size(100_000, 300_000, 200, True))
A_DAY = Plan(tablets=8, lanes=2, seconds=8, poll_s=0.1, visit_s=0.2)


def _verdict_mb(db: Db) -> float:
    with db.read() as tx:
        period = current_period(tx, MenuExperiment)
        tracemalloc.start()
        facts_of(tx, period)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def _row(size: stock.Size, scratch: Path) -> list[str]:
    token = stock.manager_of(folder := stock.copy_of(size, scratch, "data"))
    with Db(folder) as db:
        verdict_mb = _verdict_mb(db)
        spare.copy_whole(db)
    copy = spare.path_in(folder)
    yesterdays = copy.read_bytes()
    with rig.maitre(folder) as server:
        schedule.sound(day := stress(Target(server.url), token, A_DAY))
    copy.write_bytes(yesterdays)  # the server renews it as it stops
    with Db(folder) as db:
        before = psutil.Process().io_counters().write_chars
        spare.catch_up(db)
        written = psutil.Process().io_counters().write_chars - before
    megabytes = (verdict_mb, len(yesterdays) / 1e6, written / 1e6)
    return [f"{size.sessions:,}", f"{day.acknowledged:,}", *(f"{mb:.1f}" for mb in megabytes)]


def run(scratch: Path) -> None:
    print_table(
        ("Sessions", "New uploads", "A verdict's peak, MB", "Spare copy, MB", "Written to it, MB"),
        [_row(size, scratch) for size in SIZES],
    )
