"""Imports through the real command, which runs them as jobs."""

from concurrent.futures import ThreadPoolExecutor

from edge.runtime import job_log
from tests.support import eventually, maitre

ORDERS = 6_000


def test_an_import_that_is_cancelled_while_storing_changes_no_total(manager, stocked):
    rows = (f"{n},2026-0{n % 6 + 1}-1{n % 10} 12:00,Cola,4\n" for n in range(ORDERS))
    path = stocked.file("Order,Date,Item,Price\n" + "".join(rows))
    command = "orders", "import", path, "--data", stocked.folder
    with ThreadPoolExecutor() as pool:
        importing = pool.submit(maitre, *command, check=False)
        eventually(lambda: stocked.rows("SELECT 1 FROM orders LIMIT 1"))
        (job,) = job_log.newest(stocked.folder)
        assert job_log.cancel(stocked.folder, job.id)
    assert (job.title, job.stage) == ("Importing file.csv", "Storing the orders")
    done = importing.result()
    assert (done.returncode, done.stderr) == (1, "Error: it was cancelled\n")
    assert (manager.totals("orders"), stocked.rows("SELECT * FROM imports")) == ((0, 0), [])
    assert f"Added {ORDERS:,} orders; 0 stored already." in maitre(*command).stdout
    assert manager.totals("orders") == (ORDERS, ORDERS * 400)
