"""The registry covers the schema, and each job treats a table as its entry says."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from edge.db import Db, item_ids, registry, restaurant, tables
from edge.db.registry import ItemIds, Kind, NewStore, Restore, Table
from edge.db.schema import migrations
from edge.system.backup import repair
from edge.system.backup.tasks import SpareCopier
from tests.db.test_release_0_1_0 import FIXTURE
from tests.fleet.chain import run

NOT_OURS = {"_sqlite_migrations", "sqlite_sequence"}
# No row in the fixture. tests/system/test_restoring.py shows that a restore keeps them.
NEWER_THAN_THE_FIXTURE = {
    "table_offers",
    "till_items",
    "till_feed",
    "layouts",
    "bills",
    "parties",
    "handovers",
    "station_warnings",
    "printers",
    "print_jobs",
    "revocations",
    "order_copies",
    "retired_choices",
}
GENERIC = (Restore.LIVE, Restore.UNION, Restore.LOG)


@pytest.fixture
def folder(tmp_path):
    with Db(shutil.copytree(FIXTURE / "data", tmp_path / "data")) as db:
        SpareCopier(db).run()
    return db.folder


def contents(folder):
    with closing(sqlite3.connect(folder / "maitre.db")) as tx:
        return {name: tx.execute(f"SELECT * FROM {name}").fetchall() for name in tables.names(tx)}


def empty(folder, names):
    with closing(sqlite3.connect(folder / "maitre.db")) as tx, tx:
        for name in names:
            tx.execute(f"DELETE FROM {name}")


def names(*choices):
    return {table.name for table in registry.having(*choices)}


def faults_of_entries(folder):
    with Db(folder) as db, db.read() as tx:
        listed = [table.name for table in registry.TABLES]
        yield from (f"{name} has no entry" for name in {*tx.table_names()} - {*listed, *NOT_OURS})
        for place, table in enumerate(registry.TABLES):
            faults = faults_of_entry(table, tx.table(table.name), listed[:place])
            yield from (f"{table.name} {fault}" for fault, is_so in faults.items() if is_so)


def faults_of_entry(table, real, earlier):
    named = {*table.item_ids, table.identified_by, table.version_column} - {None}
    parents = {key.other_table for key in real.foreign_keys}
    copied_alike = names(Restore.LIVE) if table.restore is Restore.LIVE else set()
    has_serial = [column.type for column in real.columns if column.is_pk] in ([], ["INTEGER"])
    return {
        "does not exist, or is listed twice": not real.exists() or table.name in earlier,
        "lacks a column that is named": not named <= real.columns_dict.keys(),
        "comes before one that it refers to": not parents <= {*earlier},
        "has a foreign key to items, which lose their old ids at once": "items" in parents,
        "has a key that two copies may both use": table.restore is Restore.UNION and has_serial,
        "is a log with no serial": table.restore is Restore.LOG and real.pks != ["serial"],
        "refers to rows that a restore renumbers, so it is CUSTOM": table.restore in GENERIC
        and not parents <= {"devices", "periods", "menus", *copied_alike},
    }


def unlisted_columns_with_item_ids(folder):
    """As far as a name or the fixture's rows tell."""
    with Db(folder) as db, db.read() as tx:
        ids = {row["id"] for row in tx["items"].rows}
        for table in registry.TABLES:
            real = tx.table(table.name)
            found = {name for name in real.columns_dict if re.search(r"(^|_)items?(_|$)", name)}
            for column, value in (cell for row in real.rows for cell in row.items()):
                if ids & {value, *re.findall(r'"([^"]*)"', str(value))}:
                    found.add(column)
            yield from (f"{table.name}.{column}" for column in found - table.item_ids.keys())


def test_every_table_has_a_sound_entry(folder):
    assert list(faults_of_entries(folder)) == []


def test_every_column_with_item_ids_is_listed(folder):
    assert list(unlisted_columns_with_item_ids(folder)) == []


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
    carried = names(*GENERIC, Restore.CUSTOM)
    assert {name for name in carried if not before[name]} == NEWER_THAN_THE_FIXTURE
    parents = {"restaurant", "devices", "items", "menus", "periods", "fleet_notes"}
    empty(backup, carried - parents | {"reductions"})
    run("restore", backup, "--replace", "--data", folder)
    after = contents(folder)
    for name in carried - {"orders", "order_lines", "fleet_notes"}:
        assert len(after[name]) >= len(before[name]), name
    for name in ("sessions", "session_lines", "cars", "offers", "tickets", "devices", "logins"):
        assert after[name] == before[name], name


def test_a_new_store_has_all_but_what_speaks_for_the_old_one(folder, tmp_path):
    before = contents(folder)
    run("restore", folder, "--new-store", "--data", tmp_path / "new")
    emptied = {
        name for name, rows in contents(tmp_path / "new").items() if before[name] and not rows
    }
    of_the_old_store = {
        "logins",
        "sign_ins",
        "tickets",
        "quotes",
        "reviews",
        "neighbours",
        "outbox",
    }
    without_rows = NEWER_THAN_THE_FIXTURE | {"till_link", "variations"}
    assert emptied == names(NewStore.EMPTY) - without_rows == of_the_old_store


@pytest.fixture
def add_table(monkeypatch, request):
    """As a later release would: one migration and one entry. Gives a folder that has the table."""

    def add(definition, entry):
        monkeypatch.setattr(migrations, "_migrations", [*migrations._migrations])
        migrations(name="format_next")(lambda tx: tx.execute(f"CREATE TABLE wishes {definition}"))
        monkeypatch.setattr(registry, "TABLES", [*registry.TABLES, *filter(None, [entry])])
        return request.getfixturevalue("folder")

    return add


def test_a_table_without_an_entry_is_noticed(add_table):
    assert list(faults_of_entries(add_table("(text TEXT)", None))) == ["wishes has no entry"]


def test_an_entry_that_would_lose_rows_or_ids_is_noticed(add_table):
    entry = Table("wishes", Kind.HISTORY, Restore.UNION, NewStore.KEEP, {})
    folder = add_table("(serial INTEGER PRIMARY KEY, item TEXT)", entry)
    assert list(faults_of_entries(folder)) == ["wishes has a key that two copies may both use"]
    assert list(unlisted_columns_with_item_ids(folder)) == ["wishes.item"]


@pytest.mark.parametrize(
    ("key", "options", "kind", "restore", "restored"),
    [
        ("TEXT", "STRICT, WITHOUT ROWID", Kind.SETUP, Restore.UNION, ["a", "b"]),
        ("TEXT", "STRICT, WITHOUT ROWID", Kind.HISTORY, Restore.BACKUP, ["a"]),
        ("INTEGER", "STRICT", Kind.HISTORY, Restore.LOG, ["a", "b"]),
        ("INTEGER", "STRICT", Kind.QUEUE, Restore.LIVE, ["b"]),
    ],
)
def test_a_new_table_needs_no_more_than_its_entry(
    add_table, tmp_path, key, options, kind, restore, restored
):
    def items_in(folder):
        return [row[1] for row in contents(folder)["wishes"]]

    def leave_only(serial, item):
        with Db(folder) as db:
            with db.write() as tx:
                tx.execute("DELETE FROM wishes")
                tx.execute("INSERT INTO wishes VALUES (?, ?, NULL)", [serial, item])
                restaurant.setup_changed(tx)
            SpareCopier(db).follow()

    entry = Table("wishes", kind, restore, NewStore.EMPTY, {"item": ItemIds.ONE})
    folder = add_table(f"(serial {key} PRIMARY KEY, item TEXT, done TEXT) {options}", entry)
    assert list(faults_of_entries(folder)) == []
    leave_only(1, "a")
    backup = shutil.copytree(folder, tmp_path / "backup")
    leave_only(2, "b")
    assert items_in(folder / "spare") == ([] if kind is Kind.HISTORY else ["b"])

    with (folder / "maitre.db").open("r+b") as file:
        file.write(bytes(16))
    repair.repair_database(folder)
    assert items_in(folder) == ["b"]

    run("restore", backup, "--replace", "--data", folder)
    assert items_in(folder) == restored
    with Db(folder) as db, db.write() as tx:
        item_ids.carry_over(tx, {"a": "A", "b": "B"})
    assert items_in(folder) == [item.upper() for item in restored]
    run("restore", folder, "--new-store", "--data", tmp_path / "new")
    assert items_in(tmp_path / "new") == []
