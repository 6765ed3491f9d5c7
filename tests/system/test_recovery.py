"""Damaged files and a full disk, under the real server."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from edge import sample
from edge.access import sql as access_sql
from edge.cli.launch import serving
from edge.core.errors import NeedsRepair
from edge.db import Db, integrity, restaurant
from edge.db.database import DATABASE_NAME
from edge.suggesting import sql as suggesting_sql
from edge.system.backup import repair, restoring, spare
from edge.system.backup.tasks import SpareCopier
from firmware_sim.link import Link, Offline, Refused
from tests.fleet.chain import refused
from tests.support import MENU, BackOffice, eventually, maitre, session

pytestmark = pytest.mark.slow

DAMAGE = {
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: os.truncate(path, 0),
}


@contextmanager
def served(folder, token):
    with serving(folder) as server, closing(Link(server.url, token, attempts=1)) as link:
        link.get_within("/readyz", 60)
        link.url, link.pid = server
        yield link


def visit(link, id):
    record = session(id, link.get(f"/v1/sequence?session={id}")["sequence_id"], lines=[])
    return link.send("POST", "/v1/sessions", {"sessions": [record]})["results"][0]["status"]


def dishes(link):
    return sum(len(c["items"]) for c in link.get("/v1/sequence?session=new")["categories"])


@pytest.fixture
def token(heron):
    token = heron.pair("manager", "manager")
    heron.db.close()
    return token


def test_a_damaged_database_is_set_aside_and_the_last_good_copy_serves(heron, token):
    database = heron.folder / DATABASE_NAME
    with served(heron.folder, token) as link:
        shown = dishes(link)
        assert visit(link, "first") == "stored"
    for done, (name, damage) in enumerate(DAMAGE.items(), 1):
        damage(database)
        ruins = database.read_bytes()
        with served(heron.folder, token) as link:
            assert dishes(link) == shown
            assert link.get("/v1/status")["sessions"]["count"] == done
            assert (
                link.send("POST", "/v1/suggestions", {"order": name, "basket": []})["source"]
                == "model"
            )
            assert visit(link, name.replace(" ", "-")) == "stored"
            health = link.get("/readyz")
        assert (health["status"], health["faults"]) == ("degraded", [])
        assert {text.partition(",")[0] for text in health["problems"]} == {
            "the database was damaged"
        }
        assert len(set(health["problems"])) == len(health["problems"])
        assert (heron.folder / f"set-aside-{done}" / DATABASE_NAME).read_bytes() == ruins
    assert "last good copy serves" in maitre("doctor", "--data", heron.folder).stdout


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_model_is_set_aside_and_its_copy_serves(heron, sample_bundle, start, how):
    SpareCopier(heron.db).run()
    DAMAGE[how](path := suggesting_sql.bundle_path(heron.db, sample_bundle.id))
    ruins, manager = path.read_bytes(), start().device("manager")
    assert manager.suggest()[0] == "model"
    (problem,) = manager.get("/readyz")["problems"]
    assert f"model {sample_bundle.id} was damaged" in problem
    assert (heron.folder / "set-aside-1" / path.name).read_bytes() == ruins


@pytest.mark.parametrize("how", ["zeroed", "cut short"])
def test_damage_while_serving_is_mended_with_todays_tokens(heron, token, how):
    data = "--data", heron.folder
    lost = maitre("device", "add", "lost", "--role", "tablet", *data).stdout.strip()
    with served(heron.folder, token) as link:
        shown = dishes(link)
        eventually(lambda: spare.state(heron.folder))
        copied = spare.state(heron.folder)
        maitre("device", "revoke", "lost", *data)
        eventually(lambda: spare.state(heron.folder) not in (None, copied))
        DAMAGE[how](heron.folder / DATABASE_NAME)

        def is_mended():
            assert dishes(link) == shown
            with suppress(Offline):
                visit(link, os.urandom(4).hex())
            return "damaged" in str(link.get("/readyz")["problems"])

        eventually(is_mended)
        eventually(lambda: _answers(lambda: visit(link, "after")))
        with closing(Link(link.url, lost)) as old, pytest.raises(Refused, match="401"):
            old.get("/v1/menu")
    integrity.require_sound(heron.folder / DATABASE_NAME)


def _answers(call):
    with suppress(Offline):
        return call()
    return None


def test_records_newer_than_the_copy_are_saved_from_around_a_bad_page(stocked):
    stocked.pair("lost", "tablet")
    SpareCopier(stocked.db).run()
    with stocked.db.write() as tx:
        access_sql.revoke_device(tx, "lost")
    stocked.import_orders("Order,Item\n" + "".join(f"{n},Burger\n{n},Cola\n" for n in range(2000)))
    stocked.db.close()
    path = stocked.folder / DATABASE_NAME
    with closing(sqlite3.connect(path)) as tx:
        sql = (
            "SELECT pageno FROM dbstat WHERE name = 'orders' AND pagetype = 'leaf' LIMIT 1 OFFSET 9"
        )
        (page,) = tx.execute(sql).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    repair.repair_database(stocked.folder)
    with Db(stocked.folder) as db:
        saved = BackOffice(db, None).rows("SELECT count(*) FROM order_lines GROUP BY serial")
        assert BackOffice(db, None).rows("SELECT token_hash FROM devices") == [(None,)]
        assert BackOffice(db, None).rows("PRAGMA journal_mode") == [("wal",)]
    assert 1900 < len(saved) < 2000
    assert set(saved) == {(2,)}
    integrity.require_sound(path)


def test_the_copy_follows_the_menu_at_once_and_another_restaurants_is_never_mixed_in(
    stocked, tmp_path
):
    (keeper := SpareCopier(stocked.db)).run()
    stocked.import_menu(MENU.replace("12.00", "13.00"))
    keeper.run()
    with Db(stocked.folder / spare.FOLDER) as copy:
        assert BackOffice(copy, tmp_path).menu().items["burger"].price == 1300

    maitre(
        "init", "--currency", "JPY", "--timezone", "Asia/Tokyo", "--data", other := tmp_path / "b"
    )
    shutil.copytree(stocked.folder / spare.FOLDER, other / spare.FOLDER)
    with Db(other) as db:
        SpareCopier(db).run()
    with Db(other / spare.FOLDER) as copy, copy.read() as tx:
        assert (restaurant.settings(tx).currency.code, tx.table("menus").count) == ("JPY", 0)


def test_a_sound_database_is_never_replaced_and_a_damaged_copy_is_made_again(stocked):
    (keeper := SpareCopier(stocked.db)).run()
    repair.repair_database(stocked.folder)
    assert not stocked.db.is_replaced
    DAMAGE["zeroed"](spare.path_in(stocked.folder))
    stocked.pair("new", "tablet")
    keeper.run()
    assert stocked.db.damage() is None
    assert spare.state(stocked.folder) == spare.state_of_original(stocked.db)


def test_a_restore_that_a_power_cut_stopped_gives_back_the_data_and_not_the_copy(
    stocked, monkeypatch
):
    SpareCopier(stocked.db).run()
    stocked.import_orders("Order,Item\n1,Burger")
    with (
        monkeypatch.context() as patch,
        restoring.verified(stocked.folder / spare.FOLDER, stocked.folder) as backup,
    ):
        patch.setattr(Path, "rename", lambda *_: sys.exit("power cut"))
        with pytest.raises(SystemExit):
            restoring.restore(backup, stocked.folder, False, "owner")
    assert not (stocked.folder / DATABASE_NAME).exists()
    with repair.repairing(stocked.folder, lambda: Db(stocked.folder)) as db:
        assert BackOffice(db, None).rows("SELECT id FROM orders") == [("1",)]


def test_with_no_sound_copy_nothing_is_touched_and_the_remedy_is_named(stocked):
    SpareCopier(stocked.db).run()
    stocked.db.close()
    for path in (stocked.folder / DATABASE_NAME, spare.path_in(stocked.folder)):
        DAMAGE["zeroed"](path)
    with refused("run `maitre restore`", NeedsRepair):
        repair.repairing(stocked.folder, lambda: Db(stocked.folder))
    assert not list(stocked.folder.glob("set-aside-*"))


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk], capture_output=True
    )
    if mount.returncode:
        pytest.skip("a small disk to fill can only be mounted by root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_on_a_full_disk_it_starts_serves_the_menu_and_loses_nothing(small_disk, ending):
    data = "--data", (folder := small_disk / "data")
    maitre("init", "--currency", "GBP", "--timezone", "UTC", *data)
    maitre("menu", "import", sample.MENU, *data)
    token = maitre("device", "add", "m", "--role", "manager", *data).stdout.strip()
    stored = []

    def upload_until_refused(link):
        with pytest.raises(Offline, match="503"):  # noqa: PT012
            while visit(link, id := os.urandom(4).hex()) == "stored":
                stored.append(id)

    with served(folder, token) as link:
        shown = dishes(link)
        stored.append(visit(link, "first"))
        fill(small_disk)
        upload_until_refused(link)
        assert dishes(link) == shown > 0
        os.killpg(link.pid, ending)
    fill(small_disk)
    with served(folder, token) as link:
        assert dishes(link) == shown
        upload_until_refused(link)
        (small_disk / "filler").unlink()
        assert visit(link, "last") == "stored"
        assert link.get("/v1/status")["sessions"]["count"] == len(stored) + 1
        eventually(lambda: link.get("/readyz")["status"] == "ok")
