import json
import os
import pty
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path
from threading import Event

import pytest

from edge.cli.launch import serving
from edge.core import settings
from edge.core.errors import BadInput, NeedsRepair, TryAgain
from edge.core.settings import Settings
from edge.db import Db
from edge.fleet.office.database import Office
from edge.reports.status import status
from edge.suggesting import sql as suggesting_sql
from edge.system import first_run
from edge.system.backup import recovery_key, restoring, taking
from edge.system.backup.archive import BadBackup
from edge.system.first_run import FirstRun
from firmware_sim.link import Link, Refused
from tests.db.test_release_0_1_0 import FIXTURE, STATUS, without_additions
from tests.support import BackOffice, eventually, line, maitre, order, session

COLA = [line("cola", price=100)]


@pytest.fixture
def lived_in(heron, start):
    appliance = start()
    appliance.person("manager")
    tablet = appliance.device("tablet", "Table 1")
    heron.token = tablet.http.environ_base["HTTP_AUTHORIZATION"].split()[1]
    tablet.upload("sessions", session("1", tablet.poll("1")[0], COLA))
    appliance.device("board").upload("orders", order("1", ["cola"]))
    appliance.device("staff").set_available("brownie", False)
    return heron


@pytest.fixture
def backup(lived_in, tmp_path):
    return taking.to_file(lived_in.folder, tmp_path / "backup.zip").path


def restore(source, folder, as_new_store=False):
    folder.mkdir(exist_ok=True)
    with restoring.verified(source, folder) as found:
        return restoring.restore(found, folder, as_new_store, "test").quarantine


def held_in(folder):
    with Db(folder) as db:
        return status(db)


def contents(folder):
    files = [path for path in folder.rglob("*") if path.suffix in (".db", ".bundle")]
    return {path: path.read_bytes() for path in files if "spare" not in path.parts}


def test_a_backup_under_load_restores_whole_and_an_old_token_still_works(heron, tmp_path):
    token, acknowledged, over = heron.pair("Table 1", "tablet"), [], Event()

    def dine(url, name):
        with closing(Link(url, token)) as link:
            for id in (f"{name}-{number}" for number in count()):
                if over.is_set():
                    return
                record = session(id, link.get(f"/v1/sequence?session={id}")["sequence_id"], COLA)
                link.send("POST", "/v1/sessions", {"sessions": [record]})
                acknowledged.append(record)

    with serving(heron.folder) as server, ThreadPoolExecutor() as threads:
        tables = [threads.submit(dine, server.url, name) for name in "abc"]
        try:
            eventually(lambda: len(acknowledged) > 30)
            before = acknowledged.copy()
            maitre("backup", "--out", tmp_path / "b.zip", "--data", heron.folder)
        finally:
            over.set()
        for table in tables:
            table.result()

    maitre("restore", tmp_path / "b.zip", "--replace", "--data", tmp_path / "new")
    restored = held_in(tmp_path / "new")
    assert len(before) <= restored.sessions.count <= len(acknowledged) > len(before)
    assert restored.sessions.revenue == 100 * restored.sessions.count
    with serving(tmp_path / "new") as server, closing(Link(server.url, token)) as link:
        again = [link.send("POST", "/v1/sessions", {"sessions": [one]}) for one in acknowledged]
        assert {answer["results"][0]["status"] for answer in again[: len(before)]} == {"duplicate"}
        link.get_within("/readyz", 30)
        assert (
            link.send("POST", "/v1/suggestions", {"order": "1", "basket": []})["source"] == "model"
        )
    assert held_in(tmp_path / "new") == status(heron.db)


@pytest.mark.slow
def test_every_row_comes_back(lived_in, backup, tmp_path):
    assert restore(backup, tmp_path / "new") is None
    with Db(tmp_path / "new") as db:
        new = set(BackOffice(db, tmp_path).dump())
    differing = {row.split('"')[1] for row in new ^ set(lived_in.dump())}
    assert differing == {"changes", "restaurant", "sign_ins"}
    assert "Restored backup.zip in place of the box" in "".join(new)
    assert backup.stat().st_mode & 0o077 == 0


def test_a_running_appliance_follows_a_restore_and_what_it_had_is_set_aside(heron, tmp_path):
    token = heron.pair("manager", "manager")
    with serving(heron.folder) as server, closing(Link(server.url, token, attempts=8)) as link:

        def upload(id):
            link.send("POST", "/v1/sessions", {"sessions": [session(id, None, COLA)]})

        upload("before")
        maitre("backup", "--out", tmp_path / "b.zip", "--data", heron.folder)
        upload("between")
        said = maitre("restore", tmp_path / "b.zip", "--replace", "--data", heron.folder).stdout
        upload("after")
        assert link.get("/v1/status")["sessions"]["count"] == 3
    with pytest.raises(TryAgain, match="was restored"), heron.db.write():
        pass
    heron.db.close()  # which must not take the new database's log with it

    def ids(folder):
        with Db(folder) as db:
            return {id for (id,) in BackOffice(db, tmp_path).rows("SELECT id FROM sessions")}

    assert ids(heron.folder) == {"before", "between", "after"}
    restore(Path(said.split("before is in ")[1].split(".\n")[0]), tmp_path / "undone")
    assert ids(tmp_path / "undone") == {"before", "between"}


def test_a_new_store_has_the_menu_and_history_but_lets_nobody_in(lived_in, backup, tmp_path):
    maitre("restore", backup, "--new-store", "--data", new := tmp_path / "new")
    assert held_in(new) == status(lived_in.db)
    assert FirstRun(new).code_if_unowned()
    token = maitre("device", "add", "Table 1", "--role", "tablet", "--data", new).stdout.strip()
    with serving(new) as server:
        with closing(Link(server.url, lived_in.token)) as old, pytest.raises(Refused, match="401"):
            old.get("/v1/menu")
        with closing(Link(server.url, token)) as link:
            assert "brownie" not in str(link.get("/v1/sequence?session=1"))
            answer = link.send("POST", "/v1/sessions", {"sessions": [session("1", None, COLA)]})
            assert answer["results"][0]["status"] == "stored"
    report = json.loads(maitre("report", "--json", "--data", new).stdout)
    assert report["menu"]["count"] == 0


@pytest.mark.slow
def test_it_asks_who_this_box_is_and_never_guesses(backup, tmp_path):
    new = tmp_path / "new"
    refused = maitre("restore", backup, "--data", new, check=False, stdin=subprocess.DEVNULL)
    assert "give --replace or --new-store" in refused.stderr
    assert not new.exists()
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"new-store\n")
    asked = maitre("restore", backup, "--data", new, stdin=terminal).stdout
    assert "1 session and 1 order" in asked.partition("Does this box replace")[0]
    assert "Restored as a new store" in asked


def test_a_blank_boxs_first_run_code_does_not_open_the_restored_restaurant(backup, tmp_path):
    (first_run := FirstRun(tmp_path / "new")).issue_code()
    restore(backup, first_run.folder)
    assert first_run.code is None


def test_a_backup_cut_short_or_damaged_anywhere_changes_nothing(lived_in, backup, tmp_path):
    whole, dice, before = backup.read_bytes(), random.Random(0), contents(lived_in.folder)
    ends = [0, 1, len(whole) - 1, len(whole) - 30, *dice.sample(range(len(whole)), 10)]
    spoilt = [whole[:end] for end in ends] + [bytes(len(whole)), whole[100:]]
    for at in dice.sample(range(100, len(whole) - 300), 10):
        spoilt.append(
            whole[:at] + bytes(byte ^ 1 for byte in whole[at : at + 99]) + whole[at + 99 :]
        )
    for data in spoilt:
        backup.write_bytes(data)
        with pytest.raises(
            BadBackup, match=r"cut short, damaged or no backup.*Nothing was changed"
        ):
            restore(backup, lived_in.folder)
    assert contents(lived_in.folder) == before


@pytest.mark.slow
def test_no_flipped_bit_in_its_directory_gives_a_partial_restore(lived_in, backup, tmp_path):
    whole = backup.read_bytes()
    for at in range(whole.index(b"PK\1\2"), len(whole)):
        backup.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        try:
            with restoring.verified(backup, tmp_path) as found:
                assert found.has_restaurant
                assert found.lost_model() is None
        except (BadBackup, NeedsRepair):
            continue


def rezipped(backup, change, top=""):
    zipfile.ZipFile(backup).extractall(folder := backup.with_name("unzipped") / top)
    change(folder)
    return Path(shutil.make_archive(backup.with_name("again"), "zip", backup.with_name("unzipped")))


def execute(folder, sql):
    with closing(sqlite3.connect(folder / "maitre.db")) as tx:
        tx.executescript(sql)


def zero_a_page(folder):
    with closing(sqlite3.connect(folder / "maitre.db")) as tx:
        (page,) = tx.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'offers'").fetchone()
    with (folder / "maitre.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


def test_a_sound_zip_of_a_damaged_database_is_refused(backup, tmp_path):
    with pytest.raises(BadBackup, match=r"its maitre\.db is damaged"):
        restore(rezipped(backup, zero_a_page), tmp_path / "new")
    assert list((tmp_path / "new").iterdir()) == []


def test_a_newer_versions_backup_is_refused_and_no_older_one_taken_instead(lived_in, shelf):
    *_, newest = (taking.to_folder(lived_in.folder, shelf, keep=5).path for _ in range(2))
    sql = "UPDATE _sqlite_migrations SET name = 'format_99' WHERE name = 'format_1'"
    rezipped(newest, lambda folder: execute(folder, sql)).replace(newest)
    with pytest.raises(BadInput, match="written by a newer Maitre"):
        restore(shelf, shelf.with_name("new"))


def test_a_zip_of_the_first_releases_data_folder_restores_whole(tmp_path):
    restore(Path(shutil.make_archive(tmp_path / "old", "zip", FIXTURE / "data")), tmp_path / "new")
    found = json.loads(maitre("status", "--json", "--data", tmp_path / "new").stdout)
    timeless = {key: value for key, value in STATUS.items() if key != "never_closed"}
    assert without_additions(found, timeless) == timeless


def test_a_backup_from_before_the_first_release_is_refused(backup, tmp_path):
    sql = "DELETE FROM _sqlite_migrations WHERE id > 7"
    with pytest.raises(BadInput, match=r"its maitre\.db is from before Maitre 0\.1\.0"):
        restore(rezipped(backup, lambda folder: execute(folder, sql)), tmp_path / "new")


def test_a_download_that_was_unzipped_or_zipped_again_restores(lived_in, backup, tmp_path):
    again = rezipped(backup, lambda folder: (folder / ".DS_Store").touch(), top="maitre 2027")
    for number, source in enumerate([again, tmp_path / "unzipped" / "maitre 2027"]):
        restore(source, new := tmp_path / f"new-{number}")
        assert held_in(new) == status(lived_in.db)
        assert len(list(new.glob("models/*"))) == 1


def test_only_its_own_files_are_taken_out_of_a_zip(backup, tmp_path):
    with zipfile.ZipFile(backup, "a") as archive:
        for name in ("../outside", "models/../../outside.bundle", "setup-code", "models/.bundle"):
            archive.writestr(name, "x")
    restore(backup, new := tmp_path / "new")
    assert not list(tmp_path.rglob("outside*"))
    assert FirstRun(new).code is None
    assert len(list(new.glob("models/*"))) == 1


def test_a_restore_mends_a_zeroed_database(lived_in, backup, tmp_path):
    (new := tmp_path / "new").mkdir()
    for name in ("maitre.db", "maitre.db-wal"):
        (new / name).write_bytes(bytes(8192))
    aside = restore(backup, new)
    assert held_in(new) == status(lived_in.db)
    assert (aside / "maitre.db").read_bytes() == bytes(8192)


@pytest.mark.slow
def test_a_kill_at_any_step_of_a_restore_leaves_the_old_or_the_new_or_none(
    lived_in, backup, tmp_path
):
    lived_in.import_orders("Order,Item,Price\n7,Cola,2\n8,Cola,2\n")  # still only in the log
    dying = """if True:
        import itertools, os, shutil, sys
        import edge.cli.backups
        from edge.cli.main import main
        from edge.db import files
        source, room, backup = sys.argv[1:]
        steps = itertools.count()
        def step(folder):
            if "scratch" not in str(folder) and next(steps) == last:
                os.kill(os.getpid(), 9)
        files.sync_folder = step
        for last in itertools.count():
            folder = shutil.copytree(source, f"{room}/{last}")
            if not os.fork():
                sys.argv[1:] = "restore", backup, "--replace", "--data", folder
                main()
            if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -9:
                sys.exit(status)
    """
    (room := tmp_path / "killed").mkdir()
    subprocess.run([sys.executable, "-c", dying, lived_in.folder, room, backup], check=True)

    def which_is_in(folder):
        if not (folder / "maitre.db").exists():
            return None
        assert held_in(folder).orders.count == 3
        with Db(folder) as db, db.read() as tx:
            was_restored = tx.execute("SELECT 1 FROM changes WHERE what LIKE 'Restored%'")
            return "new" if was_restored.fetchone() else "old"

    outcomes = []
    for folder in sorted(room.iterdir(), key=lambda path: int(path.name))[:-1]:
        outcomes.append(which_is_in(folder))
        if outcomes[-1] != "old":
            assert which_is_in(folder / "set-aside-1") == "old"
        restore(backup, folder)
        assert which_is_in(folder) == "new"
        assert not list(folder.glob(".maitre-scratch*"))
    assert list(dict.fromkeys(outcomes)) == ["old", None, "new"]


@pytest.fixture
def shelf(tmp_path):
    (shelf := tmp_path / "stick").mkdir()
    return shelf


def numbers(shelf):
    return sorted(int(path.name.split("-")[2]) for path in shelf.glob("maitre-*-*.zip"))


def test_rotation_goes_by_number_whatever_the_clock_says(lived_in, shelf, monkeypatch):
    (shelf / "maitre-2020.zip").touch()
    for year in (2031, 2030, 1970, 2027):
        moment = settings.now().replace(year=year, day=1)
        monkeypatch.setattr("edge.db.restaurant.now", lambda moment=moment: moment)
        taking.to_folder(lived_in.folder, shelf, keep=2)
    assert numbers(shelf) == [3, 4]
    assert len(list(shelf.iterdir())) == 3


def test_a_blank_card_does_not_push_out_the_dead_cards_backups(lived_in, shelf, tmp_path):
    old = taking.to_folder(lived_in.folder, shelf, keep=1).path
    first_run.create(blank := tmp_path / "blank", Settings.new("GBP", "UTC"))
    for _ in range(2):
        taking.to_folder(blank, shelf, keep=1)
    assert old.exists()
    with pytest.raises(BadInput, match=f"several boxes.*{old.name}"):
        restore(shelf, blank)


def test_a_damaged_database_pushes_out_no_good_backup(backup, shelf, tmp_path):
    restore(backup, folder := tmp_path / "new")
    good = taking.to_folder(folder, shelf, keep=1).path
    zero_a_page(folder)
    refused = maitre("backup", "--to", shelf, "--keep", 1, "--data", folder, check=False)
    assert "is damaged" in refused.stderr
    assert list(shelf.iterdir()) == [good]


def test_a_damaged_model_does_not_stop_a_backup(lived_in, tmp_path, sample_bundle):
    suggesting_sql.bundle_path(lived_in.db, sample_bundle.id).write_bytes(bytes(100))
    path = taking.to_file(lived_in.folder, tmp_path / "b.zip").path
    assert "install or train it again" in maitre("restore", path, "--check").stderr


def test_a_shelf_gives_its_newest_sound_backup(lived_in, shelf, tmp_path):
    *_, sound, newest = (taking.to_folder(lived_in.folder, shelf, keep=5).path for _ in range(3))
    os.truncate(newest, 1000)
    done = maitre("restore", shelf, "--replace", "--data", tmp_path / "new")
    assert f"Passed over: {newest}" in done.stderr
    assert f"{sound} is sound" in done.stdout


def test_a_download_is_a_whole_backup(lived_in, tmp_path):
    with taking.download_file(folder := lived_in.folder) as file:
        (ready,) = taking.write_download(folder, file.fileno(), recovery_key.current(folder))
        (path := tmp_path / "download.zip").write_bytes(file.read())
    restore(path, tmp_path / "new")
    assert (ready.code, held_in(tmp_path / "new")) == ("download_ready", status(lived_in.db))


def test_a_missing_disk_is_an_error_and_the_other_gets_its_backup(lived_in, shelf, tmp_path):
    shelves = ["--to", tmp_path / "unplugged", "--to", shelf]
    done = maitre("backup", *shelves, "--data", lived_in.folder, check=False)
    assert "is its disk plugged in" in done.stderr
    assert "copy it somewhere else" in done.stdout
    assert (numbers(shelf), (tmp_path / "unplugged").exists()) == ([1], False)
    assert lived_in.rows("SELECT backed_up_at FROM restaurant") == [(None,)]


@pytest.mark.slow
def test_a_full_disk_leaves_the_earlier_backup(lived_in, backup):
    before = backup.read_bytes()
    small = f"trap '' {signal.SIGXFSZ.name[3:]}; ulimit -f 100; exec \"$@\""
    command = [sys.executable, "-m", "edge", "backup", "--out", backup, "--data", lived_in.folder]
    done = subprocess.run(["sh", "-c", small, "sh", *command], capture_output=True, text=True)
    assert done.stderr.startswith("Error: ")
    assert str(backup.parent) in done.stderr
    assert backup.read_bytes() == before


def test_a_backup_never_overwrites_the_database(lived_in):
    with pytest.raises(BadInput, match="own files"):
        taking.to_file(lived_in.folder, lived_in.folder / "maitre.db")


def test_a_backup_in_memory_does_not_count_as_one(lived_in):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        assert not taking.to_file(lived_in.folder, Path(memory, "b.zip")).is_on_another_disk


def test_nothing_is_written_where_a_disk_should_be_mounted(lived_in, shelf, tmp_path, monkeypatch):
    monkeypatch.setattr(taking, "FSTAB", fstab := tmp_path / "fstab")
    fstab.write_text(f"LABEL=MAITRE {shelf} auto noauto 0 0\n")
    with pytest.raises(BadInput, match="plugged in and mounted"):
        taking.to_folder(lived_in.folder, shelf, keep=1)


def test_head_office_is_backed_up_and_examined_but_never_mixed_with_a_store(lived_in, tmp_path):
    Office(office := tmp_path / "office").close()
    backup = taking.to_file(office, tmp_path / "office.zip").path
    with pytest.raises(BadInput, match="a store's and head office's"):
        restore(backup, lived_in.folder)
    restore(backup, new := tmp_path / "new")
    assert "fleet.db is sound" in maitre("doctor", "--data", new).stdout
