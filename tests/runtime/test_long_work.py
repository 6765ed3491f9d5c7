"""On a Pi with years of sales, a migration or a repair outlasts every usual timeout."""

import shutil
import subprocess
import sys
import time
from threading import Event, Thread
from types import SimpleNamespace

import pytest

from edge.cli.launch import serving
from edge.core.errors import TryAgain
from edge.db import Db
from edge.db.turns import Turns
from edge.fleet.office.database import Office
from edge.runtime import hang_detector
from edge.system.backup import rebuilding, repair, swapping
from edge.system.backup.tasks import SpareCopier
from tests.db.test_release_0_1_0 import FIXTURE
from tests.system.boxes import zero
from tests.system.test_watching import systemd  # noqa: F401

MORE_TIME = b"EXTEND_TIMEOUT_USEC=120000000"
# The real server, with a short timeout and a worker that has a slow repair to make as it loads.
SLOW_WORKER = """
import socket, sys, time
from pathlib import Path
from edge.runtime import hang_detector
from edge.app import site
from edge.web.server import __main__ as server
def repair(self):
    with hang_detector.long_work():
        time.sleep(4)
site.Site.open_if_set_up, server.SETTINGS["timeout"] = repair, 2
import edge.web.app
server.main(sys.argv[1], str(socket.create_server(("127.0.0.1", 0)).detach()), "0", "0")
"""


@pytest.fixture
def older(tmp_path):
    return shutil.copytree(FIXTURE / "data", tmp_path / "data")


def test_systemd_is_asked_for_time_while_a_start_migrates(older, systemd):  # noqa: F811
    held, heard = Event(), []

    def hold_the_migration_up():
        with swapping.exclusively(older):
            held.set()
            heard.append(systemd.recv(99))

    (holder := Thread(target=hold_the_migration_up)).start()
    held.wait()
    with serving(older):
        holder.join()
        while (message := systemd.recv(99)) == MORE_TIME:
            pass
    assert (heard, message) == ([MORE_TIME], b"READY=1\nWATCHDOG=1")


def test_gunicorn_spares_a_worker_that_repairs_as_it_loads(tmp_path, systemd):  # noqa: F811
    systemd.settimeout(20)
    command = [sys.executable, "-c", SLOW_WORKER, tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert systemd.recv(99) == MORE_TIME
            deadline = time.monotonic() + 20
            while b"READY=1" not in systemd.recv(99):
                assert time.monotonic() < deadline
        finally:
            server.terminate()
        assert "TIMEOUT" not in server.communicate()[1]


def test_a_repair_in_service_does_not_count_as_hung(stocked, monkeypatch):
    SpareCopier(stocked.db).run()
    stocked.db.close()
    zero(stocked.folder)
    hung, rebuild = [], rebuilding.rebuild
    monkeypatch.setattr(hang_detector, "HUNG_AFTER_S", 0)
    monkeypatch.setattr(
        rebuilding, "rebuild", lambda *a, **k: hung.append(hang_detector.hung()) or rebuild(*a, **k)
    )
    with hang_detector.timed("watching"):
        repair.repair_database(stocked.folder)
        hung.append(hang_detector.hung())
    assert ["watching" in names for names in hung] == [False, True]


def test_head_offices_health_check_waits_for_the_collectors_migration(tmp_path, monkeypatch):
    waits, take = [], Turns.take
    monkeypatch.setattr(Turns, "take", lambda self, *how: waits.append(how[0]) or take(self, *how))
    Office(shutil.copytree(FIXTURE / "office", tmp_path / "office")).close()
    assert waits[0] >= 3600


def test_a_migration_that_would_fill_the_disk_changes_nothing(older, monkeypatch):
    before = (older / "maitre.db").read_bytes()
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=4096))
    with pytest.raises(TryAgain, match=r"needs up to \d+ MB free"):
        Db(older)
    assert (older / "maitre.db").read_bytes() == before
