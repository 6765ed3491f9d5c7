"""One locked writer, against a connection for each thread that SQLite's busy handler sorts out."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import numpy as np

from benchmarks.report import print_table
from edge.core.settings import Settings, now
from edge.db import Db, Tx
from edge.db.database import DATABASE_NAME, connect
from edge.sales.model.records import Line, Order
from edge.sales.sql import orders
from edge.sales.sql.sales import Arrival
from edge.system import first_run

THREADS, COMMITS = 8, 4_000
LINES = tuple(Line(f"item-{number}", 1, 500) for number in range(6))

Transaction = Callable[[], AbstractContextManager[Tx]]


def one_writer(folder: Path) -> Transaction:
    return Db(folder).write


def free_for_all(folder: Path) -> Transaction:
    own = threading.local()

    @contextmanager
    def write() -> Iterator[Tx]:
        if not hasattr(own, "db"):
            own.tx = connect(folder / DATABASE_NAME, "rw")
            own.tx.execute("PRAGMA busy_timeout = 60000")
        own.tx.execute("BEGIN IMMEDIATE")
        yield own.tx
        own.tx.commit()

    return write


def measure(design: Callable[[Path], Transaction]) -> np.ndarray:
    """Commits a second, and the 99th percentile and the longest of their times in ms."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(THREADS) as threads:
        first_run.create(Path(folder), Settings.new("GBP", "UTC"))
        write = design(Path(folder))

        def commit(number: int) -> float:
            order = Order(id=str(number), lines=LINES, at=now(), business_day=now().date())
            began = time.perf_counter()
            with write() as tx:
                orders.put(tx, order, Arrival(now()))
            return 1000 * (time.perf_counter() - began)

        start = time.perf_counter()
        waits = list(threads.map(commit, range(COMMITS)))
        return np.array([COMMITS / (time.perf_counter() - start), *np.percentile(waits, [99, 100])])


if __name__ == "__main__":
    designs = {"One locked writer": one_writer, "A connection for each thread": free_for_all}
    found = {name: np.median([measure(d) for _ in range(3)], axis=0) for name, d in designs.items()}
    ours = found["One locked writer"]
    rows = ([name, *(f"{ratio:.2f}x" for ratio in each / ours)] for name, each in found.items())
    print_table(["Design", "Commits a second", "p99 wait", "Longest wait"], rows)
    print("\n1x: {:,.0f} a second, {:.1f} ms, {:.1f} ms".format(*ours))
