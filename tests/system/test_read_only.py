"""A failing card turns read-only. The menu is still served, and the data can still be got off."""

import json
import os
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest

from edge.db import Db
from firmware_sim.link import Offline
from tests.db.test_release_0_1_0 import EXPECTED, FIXTURE, STATUS
from tests.support import MAINS, eventually, session
from tests.system.card import read_only

pytestmark = pytest.mark.slow


@pytest.fixture
def token(stocked):
    return stocked.pair("laptop", "manager")


@pytest.fixture
def copy(token, tablet, stocked, tmp_path):
    """The folder as a power cut leaves it, with the only session still in the log."""
    tablet.upload("sessions", session())
    with stocked.db.write():
        skipped = shutil.ignore_patterns("spare", "*.lock")
        return shutil.copytree(stocked.folder, tmp_path / "card", ignore=skipped)


def stop_cleanly(folder):
    Db(folder).close()
    assert not (folder / "maitre.db-wal").exists()


def sessions_in(backup):
    shutil.unpack_archive(backup, unzipped := backup.with_suffix(""))
    with Db(unzipped) as db, db.read() as tx:
        return tx["sessions"].count


def upload(link, id):
    return link.send("POST", "/v1/sessions", {"sessions": [session(id)]})["results"][0]["status"]


def test_status_export_and_backup_work_after_a_clean_stop(copy, tmp_path):
    stop_cleanly(copy)
    with read_only(copy) as card:
        assert json.loads(card.run("status", "--json"))["sessions"] == {"count": 1, "revenue": 1200}
        assert "sessions.csv: 1 row" in card.run("export", "--out", tmp_path / "export")
        said = card.run("backup", "--out", tmp_path / "backup.zip")
    assert "under the recovery key" in said
    assert sessions_in(tmp_path / "backup.zip") == 1


@pytest.mark.parametrize("has_index", [True, False])
def test_a_backup_after_a_power_cut_has_what_was_still_in_the_log(copy, tmp_path, has_index):
    if not has_index:
        (copy / "maitre.db-shm").unlink()
    with read_only(copy) as card:
        card.run("backup", "--out", tmp_path / "backup.zip")
    assert sessions_in(tmp_path / "backup.zip") == 1


@pytest.mark.parametrize("missing", ["-shm", "-wal"])
def test_no_task_fails_however_the_log_was_left(copy, token, missing):
    if missing == "-wal":
        stop_cleanly(copy)
    else:
        (copy / "maitre.db-shm").unlink()
    with read_only(copy) as card, card.serving(token) as link:
        assert link.get("/v1/status")["sessions"]["count"] == 1
        assert link.get("/readyz")["faults"] == []


def test_guests_are_served_and_uploads_wait_until_the_disk_takes_them(copy, token):
    def is_taken():
        with suppress(Offline):
            return upload(link, "2") == "stored"

    with read_only(copy) as card, card.serving(token) as link:
        assert [item["id"] for item in link.get("/v1/menu")["categories"][0]["items"]] == MAINS
        sequence = link.get("/v1/sequence?session=2")
        assert sorted(sequence["categories"][0]["items"]) == sorted(MAINS)
        assert link.send("POST", "/v1/suggestions", {"order": "1", "basket": ["soup"]})["items"]
        with pytest.raises(Offline, match=r"503.*try_again"):
            upload(link, "2")
        with pytest.raises(Offline, match=r"503.*try_again"):
            link.send("PUT", "/v1/items/soup/availability", {"available": False})
        assert link.get("/v1/sequence?session=2") == sequence
        ready = link.get("/readyz")
        assert (ready["status"], ready["faults"]) == ("degraded", [])
        assert "read-only" in ready["problems"][0]
        card.remount("rw")
        eventually(is_taken)
        assert link.get("/v1/status")["sessions"]["count"] == 2
        assert link.get_within("/readyz", 60)["problems"] == []


def test_a_database_in_an_older_format_is_served_from_a_copy(tmp_path):
    folder = shutil.copytree(FIXTURE / "data", tmp_path / "card")
    with closing(sqlite3.connect(folder / "maitre.db")) as tx, tx:
        tx.execute("DELETE FROM fleet_notes")  # so that it calls no broker
    (scratch := tmp_path / "scratch").mkdir()
    settings = os.environ | {"TMPDIR": str(scratch)}
    token = EXPECTED["tokens"]["manager"]
    with read_only(folder) as card, card.serving(token, env=settings) as link:
        assert link.get("/v1/status")["sessions"] == STATUS["sessions"]
        assert link.get("/v1/menu")["categories"][0]["name"] == "Meals"
    assert list(scratch.glob(".maitre*")) == []
