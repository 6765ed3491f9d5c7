"""Imports through the real command, which runs them as jobs."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge.runtime import job_log, jobs
from tests.support import maitre

ORDERS = 20_000


def cancelled_between_batches(office):
    """Each look holds the import up, so that it cannot finish unseen."""
    with office.db.write() as tx:
        if not tx.execute("SELECT 1 FROM orders LIMIT 1").fetchone():
            time.sleep(0.02)
            return None
        (job,) = job_log.newest(office.folder)
        assert job_log.cancel(office.folder, job.id)
        time.sleep(jobs._LOOK_EVERY_S)
        return job


@pytest.mark.slow
def test_an_import_that_is_cancelled_while_storing_changes_no_total(manager, stocked):
    rows = (f"{n},2026-0{n % 6 + 1}-1{n % 10} 12:00,Cola,4\n" for n in range(ORDERS))
    path = stocked.file("Order,Date,Item,Price\n" + "".join(rows))
    command = "orders", "import", path, "--data", stocked.folder
    with ThreadPoolExecutor() as pool:
        importing = pool.submit(maitre, *command, check=False)
        while not (job := cancelled_between_batches(stocked)):
            assert not importing.done()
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
