"""A new table needs a decision for the spare copy, a restore and a new store. Make it here."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from edge.db import tables
from edge.db.database import Db
from edge.system.backup import repair, spare
from edge.system.backup.tasks import SpareKeeper
from tests.db.test_release_0_1_0 import FIXTURE
from tests.fleet.chain import run

# What the spare copy follows, and the rest, each by where a restore takes it from.
SET_UP_THAT_IS_KEPT = {
    *("devices", "logins", "sign_ins", "revocations"),
    *("items", "menus", "photos", "periods", "stops", "fleet_notes"),
}
SET_UP_FROM_THE_BACKUP = {"restaurant", "menu_files", "models", "quotes", "reviews", "neighbours"}
HISTORY_THAT_IS_KEPT = {
    *("sessions", "session_lines", "sequences", "orders", "order_lines", "order_copies"),
    *("cars", "offers", "tickets", "superseded", "refused", "changes", "imports", "weather"),
}
HISTORY_FROM_THE_BACKUP = {"standing_orders"}
BOOKKEEPING = {
    "_sqlite_migrations",
    "sqlite_sequence",
    "editions",
    "reductions",
    "outbox",
    "former_records",
}
NOT_IN_A_NEW_STORE = {"logins", "sign_ins", "tickets", "quotes", "reviews", "neighbours", "outbox"}


@pytest.fixture
def folder(tmp_path):
    with Db(shutil.copytree(FIXTURE / "data", tmp_path / "data")) as db:
        SpareKeeper(db).run()
    return db.folder


def contents(folder):
    with closing(sqlite3.connect(folder / "maitre.db")) as tx:
        return {name: tx.execute(f"SELECT * FROM {name}").fetchall() for name in tables.names(tx)}


def empty(folder, names):
    with closing(sqlite3.connect(folder / "maitre.db")) as tx, tx:
        for name in names:
            tx.execute(f"DELETE FROM {name}")


def test_no_table_is_overlooked(folder):
    assert set(spare.SET_UP) == SET_UP_THAT_IS_KEPT | SET_UP_FROM_THE_BACKUP
    history = HISTORY_THAT_IS_KEPT | HISTORY_FROM_THE_BACKUP
    assert contents(folder).keys() == {*spare.SET_UP, *history, *BOOKKEEPING}


def test_a_repair_reads_every_table_from_its_pages_as_sqlite_does(folder):
    before = contents(folder)
    empty(folder / "spare", before.keys() - {"restaurant", "_sqlite_migrations"})
    with (folder / "maitre.db").open("r+b") as file:
        file.write(bytes(16))  # after which SQLite will not open it
    repair.repair_database(folder)
    after = contents(folder)
    assert after["changes"][:-1] == before["changes"]
    noted = {"changes", "fleet_notes", "outbox", "sqlite_sequence"}
    assert {name for name in before if after[name] != before[name]} <= noted


def test_a_restore_refills_every_table_that_it_keeps(folder, tmp_path):
    before, backup = contents(folder), shutil.copytree(folder, tmp_path / "backup")
    empty(backup, {*HISTORY_THAT_IS_KEPT, "logins", "sign_ins", "stops", "photos", "reductions"})
    run("restore", backup, "--replace", "--data", folder)
    after = contents(folder)
    for name in (HISTORY_THAT_IS_KEPT | SET_UP_THAT_IS_KEPT) - {
        "orders",
        "order_lines",
        "fleet_notes",
    }:
        assert len(after[name]) >= len(before[name]), name
    for name in ("sessions", "session_lines", "cars", "offers", "tickets", "devices", "logins"):
        assert after[name] == before[name], name


def test_a_new_store_has_all_but_what_speaks_for_the_old_one(folder, tmp_path):
    before = contents(folder)
    run("restore", folder, "--new-store", "--data", tmp_path / "new")
    emptied = {
        name for name, rows in contents(tmp_path / "new").items() if before[name] and not rows
    }
    assert emptied == NOT_IN_A_NEW_STORE
