"""An import gives way to the service, and appears all at once or not at all."""

import subprocess
import sys

import pytest

from edge.core.errors import TryAgain
from edge.importing.sessions import import_sessions
from edge.importing.tabular.options import PriceKind
from tests.support import eventually, line, maitre, order, session

ALLERGY = {"kind": "allergy", "lines": [line("burger")], "exclude": ["peanut"]}


def export(count):
    rows = (f"{n},2026-0{n % 6 + 1}-1{n % 10} 12:00,Cola,2,4\n" for n in range(count))
    return "Order,Date,Item,Qty,Price\n" + "".join(rows)


def test_a_ticket_gets_through_half_way_and_a_kill_leaves_nothing(tablet, manager, stocked):
    path = stocked.file(export(40_000))
    log = stocked.folder / "maitre.db-wal"
    written = log.stat().st_size
    command = [sys.executable, "-m", "edge", "orders", "import", path, "--data", stocked.folder]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as importing:
        eventually(lambda: log.stat().st_size > written + 500_000, seconds=60)
        assert tablet.call("POST", "/v1/tickets", {"id": "1"} | ALLERGY)["status"] == "stored"
        manager.set_available("cola", False)
        ((so_far,),) = stocked.rows("SELECT count(*) FROM orders")
        importing.kill()
    assert 0 < so_far < 40_000
    assert manager.totals("orders") == (0, 0)
    eventually(lambda: stocked.rows("SELECT * FROM imports") == [])
    assert stocked.rows("SELECT count(*) FROM orders") == [(0,)]
    assert stocked.import_orders(export(50)).added == 50


def test_no_total_shows_a_part_of_an_import_or_of_its_new_reading(
    manager, stocked, between_batches
):
    seen = []
    between_batches(lambda _: seen.append(manager.totals("orders")))
    stocked.import_orders(export(5))
    stocked.import_orders(export(5), prices=PriceKind.TOTAL)
    assert len(seen) > 15
    assert [*dict.fromkeys(seen), manager.totals("orders")] == [(0, 0), (5, 4000), (5, 2000)]


def test_an_import_that_fails_puts_back_what_it_had_corrected(
    board, manager, stocked, between_batches
):
    board.upload("orders", order("1", ["cola"], at="2026-07-13T12:00"))
    before = stocked.rows("SELECT * FROM orders")

    def unplug(batch):
        if batch == 3:
            assert stocked.rows("SELECT count(*) FROM orders") == [(3,)]
            raise TryAgain("disk_full", "the disk is full")

    between_batches(unplug)
    rows = "1,2026-07-13 12:00,Cola,Void\n2,2026-07-13 13:00,Soup,\n3,2026-07-13 14:00,Soup,\n"
    with pytest.raises(TryAgain):
        stocked.import_orders(f"Order,Date,Item,Status\n{rows}")
    assert stocked.rows("SELECT * FROM orders") == before
    assert stocked.rows("SELECT * FROM order_copies") == []


def test_items_that_get_new_ids_meanwhile_stop_the_import(manager, stocked, between_batches):
    path = stocked.file("SKU,Name,Price\n7,Cola,4\n").rename(stocked.folder.parent / "menu.csv")
    between_batches(lambda n: n == 2 and maitre("menu", "import", path, "--data", stocked.folder))
    with pytest.raises(TryAgain, match="new ids"):
        stocked.import_orders(export(3))
    assert manager.totals("orders") == (0, 0)


def test_sessions_appear_all_at_once_too(tablet, manager, stocked, between_batches, tmp_path):
    tablet.upload("sessions", *(session(str(n)) for n in range(4)))
    maitre("export", "--out", tmp_path / "out", "--data", stocked.folder)
    with stocked.db.write() as tx:
        tx.execute("DELETE FROM sessions")
    seen = []
    between_batches(lambda _: seen.append(manager.totals("sessions")))
    import_sessions(stocked.db, tmp_path / "out" / "sessions.csv")
    assert (seen, manager.totals("sessions")) == ([(0, 0)] * 5, (4, 4800))
