"""What a backup, a restore and a repair cost as the history grows, and how long writes wait."""

import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.machine import cost_of
from benchmarks.report import print_table
from benchmarks.serving import stock
from edge.db import Db, files
from edge.db.database import DATABASE_NAME, WRITE_LOCK
from edge.system.backup.tasks import SpareCopier

SIZES = (1_000, 100_000)
_MAITRE = (sys.executable, "-m", "edge")
_REPAIR = """import pathlib, sys
from edge.system.backup import repair
repair.repair_database(pathlib.Path(sys.argv[1]))"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = (row for size in SIZES for row in _rows(size, Path(scratch)))
        headings = ("Sessions", "Task", "Seconds", "Processor, s", "Writes wait, s")
        print_table(headings, rows)


def _rows(size: int, scratch: Path) -> list[tuple[object, ...]]:
    folder, backup = stock.copy_of(stock.Size(size), scratch, "data"), scratch / "backup.zip"
    costs = {"Backup": _timed(folder, *_MAITRE, "backup", "--out", backup, "--data", folder)}
    costs["Restore"] = _timed(folder, *_MAITRE, "restore", backup, "--replace", "--data", folder)
    with Db(folder) as db:
        SpareCopier(db).run()
    _zero_root(folder / DATABASE_NAME, "sessions")
    costs["Repair"] = _timed(folder, sys.executable, "-c", _REPAIR, folder)
    return [(f"{size:,}", task, *(f"{n:.1f}" for n in cost)) for task, cost in costs.items()]


def _timed(folder: Path, *command: object) -> tuple[float, ...]:
    longest = 0.0
    with ThreadPoolExecutor() as threads:
        running = threads.submit(cost_of, command)
        while not running.done():
            start = time.perf_counter()
            with files.holding(folder / WRITE_LOCK, 3600, TimeoutError()):
                longest = max(longest, time.perf_counter() - start)
            time.sleep(0.02)
    return running.result().seconds, running.result().processor_s, longest


def _zero_root(path: Path, table: str) -> None:
    with closing(sqlite3.connect(path)) as tx:
        (page,) = tx.execute(
            "SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]
        ).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


if __name__ == "__main__":
    main()
