"""What the Sales page costs after years of history, against a new restaurant's."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.dining_room import invented_menu
from benchmarks.report import print_table
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.core.settings import Settings, now
from edge.db import Db, Tx
from edge.menu.service import Editor
from edge.menu.sql import menus
from edge.sales.correcting import Correction
from edge.sales.sql.finding import Finder
from edge.system import first_run

SIZES, A_DAY = (30_000, 600_000), 300
MENU, SETTINGS = invented_menu(0, categories=29, dishes=10), Settings.new("GBP", "UTC")
DAY = "2020-01-20"


def stock(tx: Tx, count: int) -> None:
    """As many sessions as orders. Numbers begin again each day, and the last dish never sells."""
    menus.publish(tx, MENU.categories)
    access_sql.pair_device(tx, "Table 1", Role.TABLET)
    times = f"""WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n LIMIT {count})
        SELECT i, strftime('%Y-%m-%dT%H:%M:%S+00:00', '2020-01-01 10:00',
            (i / {A_DAY}) || ' days', (i % {A_DAY}) || ' minutes') AS time FROM n"""
    tx.execute(f"""INSERT INTO orders (id, number, business_day, at, device, revisions,
            received_at, in_adding_order, abandoned, revenue)
        SELECT i % {A_DAY}, i % {A_DAY}, date(time), time, 1, '{{"0": ""}}', time, 1, 0, 1500
        FROM ({times})""")
    tx.execute(f"""INSERT INTO sessions (id, started_at, device, revisions, received_at,
            duration_s, hidden, abandoned, revenue)
        SELECT i, time, 1, '{{"0": ""}}', time, 1800, '[]', 0, 1500 FROM ({times})""")
    for kind in ("order", "session"):
        for line, item in enumerate(MENU.item_ids[:3]):
            tx.execute(
                f"""INSERT INTO {kind}_lines (serial, line, item, quantity, amount)
                    SELECT serial, ?, ?, 1, 500 FROM {kind}s""",
                [line, item],
            )


def measure(count: int) -> dict[str, float]:
    """In ms, for sessions and orders together."""
    with tempfile.TemporaryDirectory() as folder:
        first_run.create(Path(folder), SETTINGS)
        with Db(Path(folder)) as db, db.write() as tx:
            stock(tx, count)
            every = [Finder(tx, SETTINGS, kind) for kind in ("session", "order")]
            of_day = [Finder(tx, SETTINGS, kind, DAY) for kind in ("session", "order")]
            keys = (f"{DAY}/{number}" for number in range(A_DAY))

            def void() -> None:
                order = Correction(Editor(tx, "owner", now()), "order", next(keys))
                order.void(order.entry.serial, "A test")

            tasks = {
                "A day": lambda: [one.latest() for one in of_day],
                "A number": lambda: [one.numbered("17") for one in every],
                "A common dish": lambda: [one.matching(MENU.item_ids[0], None) for one in every],
                "A dish that never sold": lambda: [
                    one.matching(MENU.item_ids[-1], None) for one in every
                ],
                "Voiding an order, without the sync": void,
            }
            return {name: median(_timed(task) for _ in range(9)) for name, task in tasks.items()}


def _timed(task: Callable[[], object]) -> float:
    start = time.process_time()
    task()
    return 1000 * (time.process_time() - start)


if __name__ == "__main__":
    small, large = map(measure, SIZES)
    rows = ([name, f"{small[name]:.1f} ms", f"{large[name] / small[name]:.1f}x"] for name in small)
    print_table(["Processor time", *(f"{size:,} of each" for size in SIZES)], rows)
