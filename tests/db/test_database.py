import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlite_utils import Database, Migrations

from edge.core.errors import BadInput, NeedsRepair, TryAgain
from edge.core.settings import Settings
from edge.db import Db, restaurant, schema
from edge.db.database import DATABASE_NAME
from edge.system import first_run


@pytest.fixture
def folder(tmp_path):
    first_run.create(tmp_path / "odd ?#% name", Settings.new("GBP", "UTC"))
    return tmp_path / "odd ?#% name"


def version(db):
    with db.read() as tx:
        return restaurant.setup_version(tx)


def test_a_restaurant_is_never_overwritten(folder):
    before = (folder / DATABASE_NAME).read_bytes()
    with pytest.raises(BadInput, match="already holds"):
        first_run.create(folder, Settings.new("USD", "UTC"))
    assert [path.read_bytes() for path in folder.glob("*.db*")] == [before]


def test_a_leftover_log_is_not_replayed_into_a_new_restaurant(tmp_path):
    (tmp_path / f"{DATABASE_NAME}-wal").touch()
    with pytest.raises(BadInput, match="already holds"):
        first_run.create(tmp_path, Settings.new("USD", "UTC"))


def test_only_the_owner_can_read_the_data(folder):
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / DATABASE_NAME)]
    assert modes == [0o700, 0o600]


def test_commits_are_synced_and_keys_are_checked(folder):
    with Db(folder) as db, db.write() as tx:
        pragmas = ("journal_mode", "synchronous", "foreign_keys")
        assert [tx.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas] == ["wal", 2, 1]


def test_a_failed_write_leaves_nothing(folder):
    def fail_half_way(db):
        with db.write() as tx:
            restaurant.setup_changed(tx)
            raise ZeroDivisionError

    with Db(folder) as db:
        before = version(db)
        with pytest.raises(ZeroDivisionError):
            fail_half_way(db)
        assert version(db) == before


def test_listeners_hear_of_each_commit_and_cannot_fail_it(folder):
    with Db(folder) as db:
        before, heard = version(db), []
        db.on_commit += [lambda: 1 / 0, lambda: heard.append(version(db) - before)]
        with db.write() as tx:
            restaurant.setup_changed(tx)
        with db.write(dry_run=True) as tx:
            restaurant.setup_changed(tx)
        with pytest.raises(KeyError), db.write():
            raise KeyError
        db.submit(restaurant.setup_changed).result()
        assert heard == [1, 2]


def test_the_data_version_changes_with_anyones_commit_and_only_then(folder):
    with Db(folder) as one, Db(folder) as other:
        for writer in (one, other):
            before = one.data_version()
            with writer.write() as tx:
                restaurant.setup_changed(tx)
                assert one.data_version() == before
            assert one.data_version() != before
    assert not (folder / f"{DATABASE_NAME}-wal").exists()


def test_a_second_writer_is_told_to_try_again_while_readers_go_on(folder):
    with Db(folder) as one, Db(folder) as other:
        before = version(one)
        with one.write() as tx:
            restaurant.setup_changed(tx)
            assert version(other) == before
            for db in (one, other):
                with pytest.raises(TryAgain), db.write(wait_s=0.01):
                    pass
        assert version(other) == before + 1


def test_writers_that_read_then_write_lose_no_update(folder):
    def add_one(db):
        with db.write() as tx:
            tx.execute(
                "UPDATE restaurant SET setup_version = ?", [restaurant.setup_version(tx) + 1]
            )

    with Db(folder) as one, Db(folder) as other, ThreadPoolExecutor(6) as threads:
        before = version(one)
        list(threads.map(add_one, [one, other] * 100))
        assert version(one) == before + 200


def test_a_newer_schema_is_refused(folder):
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as tx, tx:
        tx.execute("INSERT INTO _sqlite_migrations VALUES (99, 'maitre', 'from_the_future', '')")
    with pytest.raises(NeedsRepair, match="newer Maitre"):
        Db(folder)


def test_a_format_from_before_the_first_release_is_refused_and_left_as_it_is(folder):
    with closing(sqlite3.connect(path := folder / DATABASE_NAME)) as tx, tx:
        tx.execute("DELETE FROM _sqlite_migrations WHERE id > 7")
    before = path.read_bytes()
    with pytest.raises(NeedsRepair, match=r"from before Maitre 0\.1\.0"):
        Db(folder)
    assert path.read_bytes() == before


def test_a_pending_migration_runs_when_the_store_opens(folder):
    later = Migrations("maitre")
    for migration in schema.migrations.pending(Database(memory=True)):
        later(name=migration.name)(migration.fn)
    later(name="later")(lambda tx: tx.execute("CREATE TABLE later (id)"))
    for _ in range(2):
        with Db(folder, schema=later) as db, db.read() as tx:
            assert "later" in tx.table_names()


@pytest.mark.parametrize("damage", [lambda d: b"", lambda d: bytes(len(d)), lambda d: d[:5000]])
def test_a_damaged_database_is_reported_and_left_as_it_is(folder, damage):
    path = folder / DATABASE_NAME
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(NeedsRepair, match="left as it is"):
        Db(folder)
    assert path.read_bytes() == damaged
