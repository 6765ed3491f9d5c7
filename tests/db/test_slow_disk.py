"""While one sync is under way, requests pile up. A held write lock stands in for that sync."""

from itertools import count
from pathlib import Path

import gevent
import pytest

from edge.db import Db
from edge.db.database import WRITE_LOCK
from tests.support import line, order, session

TABLETS = 30


@pytest.fixture
def statements(appliance, monkeypatch):
    """What the appliance's writer runs. However slow the machine, nobody has waited for long."""
    monkeypatch.setattr("time.monotonic_ns", count(1).__next__)
    monkeypatch.setattr("edge.app.appliance.REQUEST_WAIT_S", 60)
    with appliance.db.write() as tx:
        tx.conn.set_trace_callback((seen := []).append)
    return seen


def during_a_sync(folder, requests, is_ready):
    """The requests' answers. The sync ends when they have all arrived, and `is_ready`."""
    with Db(folder) as other, other.write():
        waiting = [gevent.spawn(request) for request in requests]
        with gevent.Timeout(2, False):
            while not gevent.sleep(0.01) and not is_ready():
                pass
    return [each.get() for each in waiting]


def test_waiting_uploads_share_their_syncs(appliance, stocked, statements):
    tablet, till = map(appliance.device, ("tablet", "board"))
    records = [session(str(n), lines=[line("burger", -1 if n == 7 else 1)]) for n in range(TABLETS)]
    requests = [lambda one=one: tablet.upload("sessions", one) for one in records]
    requests += [lambda n=n: till.upload("orders", order(str(n))) for n in range(5)]
    statements.clear()
    answers = during_a_sync(stocked.folder, requests, lambda: True)
    assert answers == [["rejected" if n == 7 else "stored"] for n in range(TABLETS + 5)]
    assert statements.count("COMMIT") <= 5
    assert stocked.rows("SELECT count(*) FROM sessions") == [(TABLETS - 1,)]


def test_waiting_first_polls_are_on_disk_when_answered(appliance, stocked, statements, monkeypatch):
    monkeypatch.setattr("edge.sequencing.service._FIRST_POLL_WAIT_S", 60)
    tablet, ids = appliance.device("tablet"), list(map(str, range(TABLETS)))

    def poll(id):
        tablet.poll(id)
        return stocked.rows(f"SELECT session FROM sequences WHERE session = '{id}'")

    def are_drawn():
        return all(appliance.sequences.recall(1, id) for id in ids)

    statements.clear()
    answers = during_a_sync(stocked.folder, [lambda id=id: poll(id) for id in ids], are_drawn)
    assert answers == [[(id,)] for id in ids]
    assert statements.count("COMMIT") <= TABLETS // 3


def test_a_ticket_and_a_sold_out_mark_go_before_waiting_uploads(appliance, stocked, statements):
    tablet, staff = map(appliance.device, ("tablet", "staff"))
    ticket = {"id": "1", "kind": "allergy", "lines": [], "exclude": ["peanut"]}
    requests = [lambda n=n: tablet.upload("sessions", session(str(n))) for n in range(TABLETS)]
    requests += [lambda: tablet.call("POST", "/v1/tickets", ticket)]
    requests += [lambda: staff.set_available("soup", False)]
    inode = f":{(stocked.folder / WRITE_LOCK).stat().st_ino} "

    def are_queued():
        locks = Path("/proc/locks").read_text().splitlines()
        return sum("OFD" in lock and inode in lock for lock in locks) >= 4

    during_a_sync(stocked.folder, requests, are_queued)
    first = {
        words: next(n for n, sql in enumerate(statements) if words in sql)
        for words in ("INTO tickets", "SET rules", "INTO sessions")
    }
    assert max(first, key=first.get) == "INTO sessions"
