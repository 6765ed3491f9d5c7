"""Work that outlasts its form: the Jobs page follows it, cancels it and hands its backup over."""

import fcntl
import io
import zipfile
from contextlib import contextmanager

import pytest

from edge.runtime import job_log, jobs
from tests.support import eventually, maitre, words_in

pytestmark = pytest.mark.slow  # each starts a process

SCRIPT = "<img src=x onerror=alert(1)>.csv"


@pytest.fixture
def busy(stocked, monkeypatch):
    """While it is entered, every job waits for its turn."""
    monkeypatch.setattr("edge.web.console.jobs.QUICK_S", 0)

    @contextmanager
    def busy():
        with (stocked.folder / jobs.LOCK).open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    return busy


def ended(office, id=1):
    return eventually(lambda: (job := job_log.find(office.folder, id)).is_over and job.state, 60)


def test_a_slow_undo_is_followed_and_a_second_tap_starts_nothing(owner, stocked, busy):
    stocked.import_orders("Order,Item,Date\n1,Burger,2026-01-05\n")
    with stocked.db.write() as tx:
        tx.execute("UPDATE imports SET file = ?", [SCRIPT])
    with busy():
        page = owner.post("/console/sales/imports/undo", id=1)
        assert f"Undoing import 1, of {SCRIPT} Waiting" in words_in(page)
        assert SCRIPT not in page.text
        assert "under way already" in words_in(owner.post("/console/sales/imports/undo", id=1))
    assert ended(stocked) == "done"
    assert "1 order taken out" in owner.text("/console/jobs")
    assert (len(job_log.newest(stocked.folder)), stocked.rows("SELECT * FROM orders")) == (1, [])


def test_two_imports_of_one_name_are_undone_one_after_the_other(owner, stocked, busy):
    for number in (1, 2):
        stocked.import_orders(f"Order,Item,Date\n{number},Burger,2026-01-0{number}\n")
    with busy():
        for id in (1, 2):
            owner.submit("/console/sales/imports/undo", id=id)
    assert (ended(stocked, 1), ended(stocked, 2)) == ("done", "done")
    assert stocked.rows("SELECT * FROM orders") == []


def test_a_commands_job_is_worded_for_the_page_and_points_at_no_form(owner, stocked):
    for content, is_good in (("A,B\n1,2\n", False), ("Order,Item,Price\n1,Burger,3.50\n", True)):
        maitre("orders", "import", stocked.file(content), "--data", stocked.folder, check=is_good)
    page = owner.text("/console/jobs")
    assert "Read 1 order of 1 item: £3.50" in page
    assert page.endswith("no order column among 'A', 'B'.")


def test_a_cancelled_backup_leaves_no_file_and_does_not_count(appliance, owner, stocked, busy):
    with busy():
        assert "Making a backup to download Waiting" in owner.submit("/console/backup")
        assert "Follow it under Jobs. To Jobs" in words_in(owner.post("/console/backup"))
        assert owner.post("/console/backup/download", id=1).status_code == 404
        assert appliance.person("staff").post("/console/jobs/cancel", id=1).status_code == 403
        owner.submit("/console/jobs/cancel", id=1)
        assert ended(stocked) == "cancelled"
    eventually(lambda: not appliance.downloads)
    assert "had ended already" in owner.submit("/console/jobs/cancel", id=1)
    assert "Last backup None yet" in owner.text("/console/health")


def test_a_slow_backup_counts_once_sent_and_is_kept_until_a_restart(owner, stocked, busy, start):
    with busy():
        owner.submit("/console/backup")
    assert ended(stocked) == "done"
    assert "MB). Download" in owner.text("/console/jobs")
    assert "Last backup None yet" in owner.text("/console/health")
    first, second = (owner.post("/console/backup/download", id=1) for _ in "12")
    with first, second:  # both are open before either is read
        assert first.data == second.data
        assert "maitre.db" in zipfile.ZipFile(io.BytesIO(second.data)).namelist()
    assert "Last backup Taken on" in owner.text("/console/health")
    owner = start().person("manager")
    page = owner.text("/console/jobs")
    assert ("Download" in page, "make a new one" in page) == (False, True)
    assert "only until a restart" in words_in(owner.post("/console/backup/download", id=1))
