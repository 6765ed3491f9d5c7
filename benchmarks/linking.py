"""What a link to Square or Toast costs, against the tests' stand-ins on loopback."""

import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.report import print_table
from edge.core.settings import Settings
from edge.db import Db
from edge.importing.links import connecting
from edge.importing.links.syncing import Link
from edge.importing.orders.service import import_orders
from edge.system import first_run
from tests.importing.links.shop import Shop
from tests.importing.links.square import Square
from tests.importing.links.toast import Toast

A_DAY, SHORT, LONG = 100, 30, 300  # orders, and days
STAND_INS = {"Square": Square, "Toast": Toast}


def seconds(work: Callable[[], object]) -> float:
    """Of this thread's processor time, which leaves the stand-in's out."""
    began = time.thread_time()
    work()
    return time.thread_time() - began


def new_restaurant(folder: Path) -> Db:
    first_run.create(folder, Settings.new("GBP", "Europe/London"))
    return Db(folder)


def stand_in(name: str, days: int) -> Any:
    """It words its orders once, since nothing changes."""
    till: Any = STAND_INS[name](Shop().trade(days, A_DAY))
    till.page_size, till.orders = 200, cache(till.orders)
    return till


def measured(name: str, days: int) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch, closing(stand_in(name, days)) as till:
        (export := Path(scratch, "export.csv")).write_text(till.export())
        with new_restaurant(Path(scratch, "by-file")) as db:
            by_file = seconds(lambda: import_orders(db, export, who="owner"))
        with new_restaurant(Path(scratch, "by-link")) as db:
            about = till.credentials, till.location, till.url
            first_day = (till.shop.now - timedelta(days + 2)).date()
            connecting.connect(
                db, found := connecting.checked(db, till.vendor, *about, first_day), ""
            )
            with closing(Link(db, found, threading.Event())) as link:
                first, hourly = (seconds(lambda: link.sync(is_thorough=True)) for _ in range(2))
                link.sync(is_thorough=False)
                usual = seconds(lambda: link.sync(is_thorough=False))
    figures = (
        f"{first:.1f}",
        f"{first / by_file:.1f}x",
        f"{1000 * hourly:.0f}",
        f"{1000 * usual:.0f}",
    )
    return [name, f"{days * A_DAY:,}", *figures]


def main() -> None:
    headings = ["Till", "Orders", "First sync, s", "Against its export", "Hourly, ms", "Usual, ms"]
    print_table(headings, [measured(name, n) for name in STAND_INS for n in (SHORT, LONG)])


if __name__ == "__main__":
    main()
