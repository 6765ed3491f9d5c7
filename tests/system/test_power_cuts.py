"""No record that was acknowledged is lost, whenever the power fails. The cuts are simulated."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from edge.core.settings import Settings
from edge.db import Db, integrity
from edge.system import first_run
from edge.system.backup import repair
from tests.support import BackOffice, copy_folder, line, order, session
from tests.system.power_cuts import MARK, STRACE, Disk, calls_in

pytestmark = pytest.mark.slow

CUTS, EACH = 100, 40
# By the table that keeps it: the column with its id, and its call.
RECORDS = {
    "sessions": ("id", lambda id: ("/v1/sessions", {"sessions": [session(id)]})),
    "orders": ("id", lambda id: ("/v1/orders", {"orders": [order(id)]})),
    "tickets": (
        "id",
        lambda id: (
            "/v1/tickets",
            {"id": id, "kind": "order", "session": "1", "lines": [line("cola")]},
        ),
    ),
    "items": ("name", lambda id: ("/v1/items", {"name": id, "category": "Mains", "price": 500})),
    "devices": ("name", lambda id: ("/v1/devices", {"role": "tablet", "names": [id]})),
}


def send_all(url, token, table):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        for number in range(EACH):
            path, body = RECORDS[table][1](id := f"{table} {number}")
            headers = {"Authorization": f"Bearer {token}", MARK: id}
            connection.request("POST", path, json.dumps(body), headers)
            answer = (response := connection.getresponse()).read()
            assert (response.status, b"rejected" in answer) == (200, False), answer


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """A real server's every write, sync and answer, while five devices send at once."""
    room = tmp_path_factory.mktemp("service").resolve()
    first_run.create(folder := room / "data", Settings.new("GBP", "UTC"))
    with Db(folder) as db:
        (office := BackOffice(db, room)).import_menu()
        tokens = [office.pair(f"for {table}", "manager") for table in RECORDS]
    before, trace = copy_folder(folder, room / "before"), room / "trace"
    command = [sys.executable, "-m", "edge", "serve", "--bind", "127.0.0.1:0", "--data", folder]
    with subprocess.Popen(
        [*STRACE, "-o", trace, *command], stdout=subprocess.PIPE, text=True, process_group=0
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            with ThreadPoolExecutor(len(RECORDS)) as pool:
                list(pool.map(send_all, [url] * len(RECORDS), tokens, RECORDS))
        finally:
            os.killpg(server.pid, signal.SIGTERM)
    return SimpleNamespace(folder=folder, before=before, calls=list(calls_in(trace)))


def lost_in(folder, acknowledged):
    """It opens the folder as a start does, and that must need no repair."""
    with repair.repairing(folder, lambda: Db(folder)) as db, db.read() as tx:
        integrity.check(tx.conn, db.path)
        queries = (f"SELECT {column} FROM {table}" for table, (column, _) in RECORDS.items())
        stored = {row[0] for sql in queries for row in tx.execute(sql)}
    assert not repair.notices(folder)
    shutil.rmtree(folder)
    return set(acknowledged) - stored


def cuts(service, calls, count, target):
    """What each loses. Half come just as an answer leaves, and the others at any write or sync.

    In every third, a random half of the writes that were not synced did reach the disk.
    """
    disk, dice = Disk(service.folder, service.before), random.Random(0)
    answers = [n for n, call in enumerate(calls) if b"HTTP/1.1 200" in b"".join(call.texts[1:])]
    others = [n for n, call in enumerate(calls) if call.name in ("pwrite64", "fdatasync", "fsync")]
    moments = {*dice.sample(answers, count // 2), *dice.sample(others, count // 2)}
    for number, call in enumerate(calls):
        disk.follow(call)
        if number in moments:
            share = dice.choice((0, 0, 0.5))
            disk.cut(target, lambda share=share: dice.random() < share)
            yield lost_in(target, disk.acknowledged)
    assert len(disk.acknowledged) == EACH * len(RECORDS)


def test_a_hundred_cuts_lose_no_acknowledged_record(service, tmp_path):
    synced = [call.texts[0] for call in service.calls if call.name == "fdatasync"]
    assert bytes(service.folder / "maitre.db") in synced  # so a checkpoint is among the moments
    assert list(cuts(service, service.calls, CUTS, tmp_path / "card")) == [set()] * CUTS


def test_the_same_cuts_would_lose_records_if_nothing_were_synced(service, tmp_path):
    calls = [call for call in service.calls if call.name != "fdatasync"]
    assert any(cuts(service, calls, 10, tmp_path / "card"))
