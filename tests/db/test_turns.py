"""Who gets the write lock next, and writes that share a sync."""

import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from edge.core.errors import TryAgain
from edge.db import Db, database
from edge.db.database import WRITE_LOCK
from tests.support import eventually

WRITER = """
import sys
from pathlib import Path
from edge.db.database import Db
with Db(Path(sys.argv[1])) as store, store.write() as db:
    db.execute("INSERT INTO notes VALUES ('other process')")
"""


@pytest.fixture
def db(office):
    with office.db.write() as tx:
        tx.execute("CREATE TABLE notes (text)")
    return office.db


def note(text):
    return lambda tx: tx.execute("INSERT INTO notes VALUES (?)", [text]).lastrowid


def write(db, text, **how):
    with db.write(**how) as tx:
        note(text)(tx)


def notes(db):
    with db.read() as tx:
        return [row[0] for row in tx.execute("SELECT text FROM notes ORDER BY rowid")]


def await_queue(db, length):
    """Until so many hold the lock or wait for it."""
    inode = f":{(db.folder / WRITE_LOCK).stat().st_ino} "

    def places():
        return {x.split()[-1] for x in locks.read_text().splitlines() if "OFD" in x and inode in x}

    locks = Path("/proc/locks")
    eventually(lambda: len(places()) == length)


def commits(db):
    statements = []
    with db.write() as tx:
        tx.conn.set_trace_callback(statements.append)
    statements.clear()
    return lambda: statements.count("COMMIT")


@pytest.fixture
def patient(monkeypatch):
    """However slow the machine, nobody has waited long enough to overtake."""
    monkeypatch.setattr("edge.db.turns.time.monotonic_ns", iter(range(9, 10**9, 9)).__next__)
    monkeypatch.setattr("edge.db.group_commit._LONGEST_S", 60)


@pytest.mark.usefixtures("patient")
def test_urgent_writes_go_first_and_background_ones_last(db):
    arrivals = {"import": {"background": True}, "a": {}, "b": {}, "ticket": {"urgent": True}}
    with Db(db.folder) as other, ThreadPoolExecutor(4) as threads, db.write():
        for ahead, (text, how) in enumerate(arrivals.items(), 1):
            threads.submit(write, other if ahead % 2 else db, text, **how)
            await_queue(db, ahead + 1)
    assert notes(db) == ["ticket", "a", "b", "import"]


def test_another_process_gets_in_before_the_next_background_batch(db):
    with db.write(background=True):
        waiter = subprocess.Popen([sys.executable, "-c", WRITER, db.folder])
        await_queue(db, 2)
    write(db, "next batch", background=True)
    assert (waiter.wait(), notes(db)) == (0, ["other process", "next batch"])


def test_a_waiter_that_is_killed_holds_nobody_up(db):
    with db.write(), subprocess.Popen([sys.executable, "-c", WRITER, db.folder]) as waiter:
        await_queue(db, 2)
        waiter.kill()
    write(db, "next", wait_s=0)
    assert notes(db) == ["next"]


@pytest.mark.slow
def test_background_writes_go_on_while_others_always_wait(db):
    def crowd():
        while not finished.is_set():
            write(db, "upload")

    finished = threading.Event()
    with Db(db.folder) as importer, ThreadPoolExecutor(3) as threads:
        crowds = [threads.submit(crowd) for _ in range(3)]
        try:
            for _ in range(2):
                write(importer, "batch", background=True)
        finally:
            finished.set()
    assert [each.result() for each in crowds] == [None] * 3
    assert notes(db).count("batch") == 2


def test_background_writes_do_not_pile_up_behind_a_long_reader(db, monkeypatch):
    class Paused(Exception):
        pass

    def pause(_):
        raise Paused

    def bulk():
        for _ in range(40):
            write(db, os.urandom(2**20), background=True)

    monkeypatch.setattr(database.time, "sleep", pause)
    with db.read() as tx:
        tx.execute("SELECT * FROM notes").fetchall()
        with pytest.raises(Paused):
            bulk()
        write(db, "ticket", wait_s=0, urgent=True)
        assert Path(f"{db.path}-wal").stat().st_size < 20 * 2**20
    write(db, "the reader has finished", background=True)


@pytest.mark.usefixtures("patient")
def test_writes_that_wait_share_one_commit_and_hear_nothing_before_it(db):
    committed = commits(db)
    with db.write(dry_run=True):
        futures = [db.submit(note(number)) for number in range(160)]
        heard_early = db.submit(lambda _: any(each.done() for each in futures))
    assert [each.result() for each in futures] == list(range(1, 161))
    assert (heard_early.result(), committed(), notes(db)) == (False, 1, list(range(160)))


def fails_half_way(tx):
    note("half")(tx)
    raise ZeroDivisionError


def undoes_the_transaction(tx):
    tx.execute("INSERT OR ROLLBACK INTO notes (rowid) VALUES (1)")


def fails_the_commit(tx):
    tx.execute("CREATE TABLE a (id PRIMARY KEY, b REFERENCES a DEFERRABLE INITIALLY DEFERRED)")
    tx.execute("INSERT INTO a VALUES (1, 2)")


@pytest.mark.usefixtures("patient")
@pytest.mark.parametrize("bad", [fails_half_way, undoes_the_transaction, fails_the_commit])
def test_a_failing_write_fails_none_of_its_neighbours(db, bad):
    write(db, "first")
    with db.write():
        before, failing, after = map(db.submit, [note("before"), bad, note("after")])
    assert isinstance(failing.exception(), ZeroDivisionError | sqlite3.IntegrityError)
    assert (before.result(), after.result()) == (2, 3)
    assert notes(db) == ["first", "before", "after"]


@pytest.mark.usefixtures("patient")
def test_a_ticket_does_not_wait_for_the_rest_of_a_group(db):
    def upload_meets_a_ticket(tx):
        note("upload 1")(tx)
        db.submit(note("ticket"), urgent=True)
        await_queue(db, 2)

    with db.write():
        futures = [db.submit(work) for work in (upload_meets_a_ticket, note("upload 2"))]
    futures[-1].result()
    assert notes(db) == ["upload 1", "ticket", "upload 2"]


@pytest.mark.usefixtures("patient")
def test_on_a_slow_disk_uploads_share_the_sync_of_a_ticket(db, monkeypatch):
    monkeypatch.setattr("edge.db.group_commit._SLOW_SYNC_S", -1)
    alongside = []
    with db.write():
        upload = db.submit(lambda tx: alongside.append(ticket.done()) or note("upload")(tx))
        ticket = db.submit(note("ticket"), urgent=True)
        await_queue(db, 3)
    assert (ticket.result(), upload.result(), alongside) == (1, 2, [False])


def test_a_shared_write_that_gets_no_turn_is_told_to_try_again(db):
    with db.write():
        assert isinstance(db.submit(note("late"), wait_s=0.01).exception(), TryAgain)
    assert notes(db) == []
