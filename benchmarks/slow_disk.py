"""A rush of tablets on a slow card, for which strace stands in by delaying every sync."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.report import print_table
from edge import sample
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.core.settings import Settings
from edge.db import Db
from edge.importing.menu.service import import_menu
from edge.importing.tabular.options import NO_OPTIONS
from edge.menu.sql import menus
from edge.system import first_run
from firmware_sim.link import Link, Offline

GIVES_UP_S = 4  # as the tablet's page does
VISIT_S, TICKET_EVERY_S, MARK_EVERY_S = 10, 1, 3


@dataclass
class Rush:
    url: str
    item: str
    start: float
    seconds: int
    waits: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def tablet(self, token: str, delay_s: float) -> None:
        with self._link(token) as link:
            for visit in self._every(VISIT_S, delay_s):
                shown = self._timed("First poll", link.get, f"/v1/sequence?session={visit}") or {}
                record = {"id": str(visit), "sequence_id": shown.get("sequence_id")}
                body = {"sessions": [record | {"duration_s": 1800, "lines": self._lines}]}
                self._timed("Upload", link.send, "POST", "/v1/sessions", body)

    def tickets(self, token: str, delay_s: float, every_s: float) -> None:
        with self._link(token) as link:
            for number in self._every(every_s, delay_s):
                body = {"id": str(number), "kind": "order", "lines": self._lines}
                self._timed("Ticket", link.send, "POST", "/v1/tickets", body)

    def marks(self, token: str) -> None:
        path = f"/v1/items/{self.item}/availability"
        with self._link(token) as link:
            for number in self._every(MARK_EVERY_S, 0.5):
                self._timed("Sold-out mark", link.send, "PUT", path, {"available": number % 2 > 0})

    @property
    def _lines(self) -> list[dict[str, object]]:
        return [{"item": self.item, "quantity": 1}]

    def _link(self, token: str) -> closing[Link]:
        return closing(Link(self.url, token, attempts=1, timeout_s=30))

    def _every(self, period_s: float, delay_s: float) -> Iterator[int]:
        for number, due in enumerate(np.arange(delay_s, self.seconds, period_s)):
            time.sleep(max(0, self.start + due - time.monotonic()))
            if time.monotonic() < self.start + self.seconds:
                yield number

    def _timed(self, name: str, call: Any, *arguments: object) -> Any:
        began = time.perf_counter()
        try:
            answer = call(*arguments)
        except Offline:
            answer = None
        self.waits[name].append(time.perf_counter() - began if answer else np.inf)
        return answer


def stock(folder: Path, tablets: int) -> tuple[str, list[str], str]:
    """An item, the tablets' tokens, and the staff's."""
    first_run.create(folder, Settings.new("GBP", "UTC"))
    with Db(folder) as db:
        import_menu(db, sample.MENU, NO_OPTIONS, who="owner", dry_run=False)
        with db.write() as tx:
            tokens = [access_sql.pair_device(tx, f"Table {n}", Role.TABLET) for n in range(tablets)]
            return (
                menus.current(tx).item_ids[0],
                tokens,
                access_sql.pair_device(tx, "Bar", Role.STAFF),
            )


@contextmanager
def serving_slowly(folder: Path, sync_ms: int) -> Iterator[str]:
    # strace stops a thread at every call until it has made a traced one. Each begins with this.
    syncs, first_call = "fsync,fdatasync", "set_robust_list"
    command = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-o",
        os.devnull,
        "-e",
        f"trace={syncs},{first_call}",
    ]
    command += ["-e", f"inject={syncs}:delay_exit={sync_ms * 1000}", sys.executable, "-m", "edge"]
    command += ["serve", "--bind", "127.0.0.1:0", "--data", str(folder)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, process_group=0
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            with closing(Link(url, "", timeout_s=60)) as link:
                link.get_within("/readyz", 60)
            yield url
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def row(name: str, waits: list[float], sync_s: float) -> list[object]:
    figures = np.percentile(waits, [50, 99, 100], method="higher")
    shown = [f"{s:.2f} s ({s / sync_s:.1f}x)" if np.isfinite(s) else "failed" for s in figures]
    return [name, len(waits), *shown, sum(wait > GIVES_UP_S for wait in waits)]


@click.command()
@click.option("--tablets", default=160, help="Each polls and uploads every ten seconds.")
@click.option("--sync-ms", default=500)
@click.option("--seconds", default=60)
def main(tablets: int, sync_ms: int, seconds: int) -> None:
    """Waits, and their ratio to one sync."""
    with tempfile.TemporaryDirectory() as scratch:
        item, tokens, staff = stock(Path(scratch), tablets)
        with serving_slowly(Path(scratch), sync_ms) as url, ThreadPoolExecutor(tablets + 9) as pool:
            rush = Rush(url, item, time.monotonic() + 1, seconds)
            jobs = [pool.submit(rush.marks, staff)]
            for n, token in enumerate(tokens):
                jobs.append(pool.submit(rush.tablet, token, n * VISIT_S / tablets))
                if n < 8:
                    jobs.append(
                        pool.submit(rush.tickets, token, n * TICKET_EVERY_S, 8 * TICKET_EVERY_S)
                    )
            for job in jobs:
                job.result()
    headings = ["Call", "Count", "Median", "p99", "Longest", f"Failed, or over {GIVES_UP_S} s"]
    print_table(headings, (row(*each, sync_ms / 1000) for each in sorted(rush.waits.items())))


if __name__ == "__main__":
    main()
