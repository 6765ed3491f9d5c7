"""Imports through the real command, which runs them as jobs."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from edge.runtime import job_log
from tests.support import eventually, maitre

ORDERS = 6_000


@pytest.mark.slow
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
    assert (done.returncode, done.stderr) == (1, "Error: the job was cancelled\n")
    assert (manager.totals("orders"), stocked.rows("SELECT * FROM imports")) == ((0, 0), [])
    assert f"Added {ORDERS:,} orders; 0 stored already." in maitre(*command).stdout
    assert manager.totals("orders") == (ORDERS, ORDERS * 400)


def test_a_fault_is_reported_whatever_the_files_name(office, tmp_path):
    (path := tmp_path / "caf\udce9.csv").write_text("a,b\n1,2\n")
    done = maitre("orders", "import", path, "--data", office.folder, check=False)
    remedy = "among 'a', 'b'; pass --column order=HEADING --column item=HEADING,"
    assert remedy in done.stderr
    assert remedy in maitre("jobs", "list", "--data", office.folder).stdout


def test_a_summary_keeps_the_joiners_in_a_name(stocked):
    name = "\u0646\u0627\u0646\u200c\u0647\u0627 \U0001f468\u200d\U0001f373"
    path = stocked.file(f"Order,Item\n1,{name}\n")
    assert name in maitre("orders", "import", path, "--data", stocked.folder).stdout
