"""Taking in one session at 290 dishes, with all four coefficients, against a scipy loop."""

import json
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median

import msgspec
import numpy as np
from scipy import stats

from benchmarks.report import print_table
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.app.appliance import Appliance
from edge.core.settings import Settings
from edge.db import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import MenuExperiment, MenuShares
from edge.experiments.model.targets import Coefficient, Scope, SessionOutcome, Target
from edge.menu.model.menu import Category, Item
from edge.menu.sql import menus
from edge.sequencing.model.window import WINDOW_SESSIONS, Window
from edge.system import first_run

CATEGORIES, SLOTS, TIMED = 29, 10, 100
BATCH = 500  # nothing but an upload saves sequences here, and only so many wait in memory
DISHES = CATEGORIES * SLOTS


def seconds(work: Callable[[int], object], runs: range) -> float:
    def once(number: int) -> float:
        start = time.perf_counter()
        work(number)
        return time.perf_counter() - start

    return median(map(once, runs))


def simulated(sessions: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    positions = random.random((sessions, CATEGORIES, SLOTS)).argsort(axis=2) + 1
    tabs = random.lognormal(8.3, 0.6, sessions).round(-1)
    return positions.reshape(sessions, DISHES).astype(np.uint16), tabs


def scipy_loop(positions: np.ndarray, tabs: np.ndarray) -> np.ndarray:
    """Pearson, Spearman and Kendall. scipy has no gamma, so this side does less work."""
    tests = (stats.spearmanr, stats.pearsonr, stats.kendalltau)
    dishes = np.ascontiguousarray(positions.T, float)
    return np.array([[test(dish, tabs).statistic for dish in dishes] for test in tests])


def four_coefficients(window: Window) -> np.ndarray:
    return np.array([window.correlations(Target.TAB_VALUE, c).values for c in Coefficient])


def filled(positions: np.ndarray, tabs: np.ndarray, capacity: int) -> Window:
    window = Window(DISHES, capacity)
    for number in range(capacity):
        window.put(number, positions[number], SessionOutcome(int(tabs[number]), 1800))
    return window


def learner_alone(capacity: int) -> tuple[float, float, float, float]:
    """Seconds for scipy, for one session and for a cold start, and the window's megabytes."""
    positions, tabs = simulated(capacity + TIMED)
    tracemalloc.start()
    window = filled(positions, tabs, capacity)
    megabytes = tracemalloc.get_traced_memory()[0] / 2**20
    tracemalloc.stop()
    cold = seconds(lambda _: four_coefficients(window), range(1))

    def take_in(number: int) -> None:
        window.put(number, positions[number], SessionOutcome(int(tabs[number]), 1800))
        four_coefficients(window)

    ours = seconds(take_in, range(capacity, capacity + TIMED))
    kept = positions[TIMED:], tabs[TIMED:]
    np.testing.assert_allclose(four_coefficients(window)[:3], scipy_loop(*kept), rtol=0, atol=1e-9)
    return seconds(lambda _: scipy_loop(*kept), range(3)), ours, cold, megabytes


def whole_path(folder: Path) -> float:
    """Seconds to validate a session, commit it, read it back and have all four coefficients."""
    first_run.create(folder, Settings.new("GBP", "UTC"))
    items = [Item(f"dish-{number}", f"Dish {number}", 900) for number in range(DISHES)]
    menu = (Category(str(n), str(n), tuple(items[n::CATEGORIES])) for n in range(CATEGORIES))
    with Db(folder) as db:
        with db.write() as tx:
            menus.publish(tx, tuple(menu))
            experiments_sql.start(tx, MenuExperiment(MenuShares(correlation=1)))
            access_sql.pair_device(tx, "tablet", Role.TABLET)
            (tablet,) = access_sql.all_devices(tx)
        appliance = Appliance(db)
        polled = _polled(appliance, tablet.id, WINDOW_SESSIONS + TIMED)
        for _ in range(WINDOW_SESSIONS // BATCH):
            appliance.take_sessions(tablet, list(islice(polled, BATCH)), None)
        records = list(polled)

        def take_in(number: int) -> None:
            appliance.take_sessions(tablet, [records[number]], None)
            for coefficient in Coefficient:
                asked = Target.TAB_VALUE, coefficient, Scope.SESSION
                _, found = appliance.correlation_learner.correlations(*asked)
                assert found.sessions == WINDOW_SESSIONS

        return seconds(take_in, range(TIMED))


def _polled(appliance: Appliance, tablet: int, sessions: int) -> Iterator[msgspec.Raw]:
    for number, tab in enumerate(simulated(sessions)[1]):
        rules = appliance.config.current.availability()
        sequence = appliance.sequences.fix(tablet, str(number), rules, appliance.clock.now())
        lines = [{"item": f"dish-{n}", "quantity": 1, "price": int(tab) // 10} for n in range(10)]
        record = {"id": str(number), "sequence_id": sequence and sequence.id, "lines": lines}
        yield msgspec.Raw(json.dumps(record | {"duration_s": 1800}).encode())


if __name__ == "__main__":
    found = {size: learner_alone(size) for size in (1_000, WINDOW_SESSIONS, 100_000)}
    with tempfile.TemporaryDirectory() as scratch:
        whole = whole_path(Path(scratch))
    loop, alone, *_ = found[WINDOW_SESSIONS]
    paths = {"scipy loop": loop, "Maitre's learner": alone, "With validation and the commit": whole}
    print_table(
        [f"At {WINDOW_SESSIONS:,} sessions", "Time", "Faster than the loop"],
        ([name, f"{1000 * took:.1f} ms", f"{loop / took:.0f}x"] for name, took in paths.items()),
    )
    print_table(
        ["Window", "One session", "Cold start", "Memory"],
        (
            [f"{size:,}", f"{1000 * one:.1f} ms", f"{cold:.2f} s", f"{megabytes:.0f} MB"]
            for size, (_, one, cold, megabytes) in found.items()
        ),
    )
