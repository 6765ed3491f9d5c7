"""Renewing the spare copy's history."""

import sqlite3
from contextlib import closing

import pytest

from edge.db import tables
from edge.db.database import Damaged
from edge.system.backup import spare
from edge.system.backup.tasks import SpareCopier
from tests.support import line, order, session
from tests.system.boxes import pages_of, zero

PAGE = 4096


def everything_in(path):
    with closing(sqlite3.connect(path)) as tx:
        found = {"schema": set(tx.execute("SELECT name, sql FROM sqlite_schema"))}
        for table in tables.names(tx):
            columns = tables.listed(tables.columns(tx, table))
            found[table] = tx.execute(f"SELECT {columns} FROM {table}").fetchall()
    return found


@pytest.fixture
def copier(appliance, tablet, board, stocked):
    """With a history that has been copied."""
    appliance.runtime.stop()
    for batch in range(4):
        board.upload("orders", *(order(f"{batch}{n:03}") for n in range(500)))
    tablet.upload("sessions", session("old", tablet.poll("old")[0]))
    spare.copy_whole(stocked.db)
    return SpareCopier(stocked.db)


def test_a_days_trade_changes_few_pages_and_leaves_the_copy_the_same(
    copier, tablet, board, stocked
):
    path = spare.path_in(stocked.folder)
    before, file = path.read_bytes(), path.stat().st_ino
    board.suggest(order="new")
    board.upload("orders", order("new"), order("0007", ["cola"], revision=1))
    tablet.upload("sessions", session("new", tablet.poll("new")[0]))
    tablet.upload("sessions", session("old", lines=[line("cola")], revision=1))
    copier.run(is_last=True)
    assert everything_in(path) == everything_in(stocked.db.path)
    after, starts = path.read_bytes(), range(0, len(before), PAGE)
    changed = sum(before[at : at + PAGE] != after[at : at + PAGE] for at in starts)
    assert path.stat().st_ino == file
    assert changed < len(starts) / 4


def test_a_damaged_copy_is_made_anew(copier, board, stocked):
    zero(folder := stocked.folder / spare.FOLDER, pages_of(folder, "orders_by_time"))
    board.upload("orders", order("new"))
    copier.run(is_last=True)
    assert everything_in(spare.path_in(stocked.folder)) == everything_in(stocked.db.path)


def test_a_damaged_database_changes_nothing_in_the_copy(copier, board, stocked):
    board.upload("orders", order("new"))
    with closing(sqlite3.connect(stocked.db.path)) as tx, tx:
        tx.execute("DELETE FROM orders WHERE number = '1007'")  # and not its lines
    before = spare.path_in(stocked.folder).read_bytes()
    with pytest.raises(Damaged):
        spare.catch_up(stocked.db)
    assert spare.path_in(stocked.folder).read_bytes() == before
