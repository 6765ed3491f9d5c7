"""How a long change to the sales is written in short batches, and still appears all at once.

A row is shown, by its table's `booked_` view, from the edition in its `since` up to the one in its
`until`. A draft writes the next edition, and one small commit publishes it. Inside a draft's
batch, that edition is the current one, so the same code serves an upload and an import.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from edge.db import Tx, values

# Each before those that it refers to.
_ENDING = ("order_copies", "reductions", "orders", "imports")
_TABLES = ("sessions", *_ENDING)
_CURRENT = "(SELECT edition FROM editions)"


class Outdated(Exception):
    """The service changed an order that the draft changes too, so the draft must begin again."""


def version(tx: Tx) -> int:
    """Rises whenever orders come or go in a way that their serials do not show."""
    return int(tx.execute("SELECT version FROM editions").fetchone()[0])


def touch(tx: Tx) -> None:
    tx.execute("UPDATE editions SET version = version + 1 WHERE NOT is_drafting")


def is_open(tx: Tx) -> bool:
    """From the start of a draft until what it leaves out of sight has been cleared away."""
    return bool(tx.execute("SELECT is_open FROM editions").fetchone()[0])


def set_open(tx: Tx, is_open: bool) -> None:
    tx.execute("UPDATE editions SET is_open = ?, is_stale = 0", [is_open])


@contextmanager
def drafting(tx: Tx) -> Iterator[None]:
    """Within one transaction, which must roll back if the block fails."""
    sql = "UPDATE editions SET edition = edition + 1, is_drafting = 1 WHERE NOT is_stale"
    if not tx.execute(sql).rowcount:
        raise Outdated
    yield
    tx.execute("UPDATE editions SET edition = edition - 1, is_drafting = 0")


def publish(tx: Tx) -> None:
    """From inside the draft's last batch."""
    tx.execute("UPDATE editions SET edition = edition + 1, version = version + 1")


def look_ahead(tx: Tx) -> None:
    """This connection reads the draft from now on, since its own views hide the database's."""
    (edition,) = tx.execute("SELECT edition + 1 FROM editions").fetchone()
    for table in _ENDING:
        tx.execute(
            f"""CREATE TEMP VIEW booked_{table} AS SELECT * FROM main.{table}
                WHERE since <= {edition} AND (until IS NULL OR until > {edition})"""
        )


def since(tx: Tx) -> int:
    """For a new row. Outside a draft it is 0, which shows the row at once."""
    return int(tx.execute("SELECT edition * is_drafting FROM editions").fetchone()[0])


def remove(tx: Tx, table: str, condition: str, parameters: Sequence[object]) -> None:
    """Of the rows that are shown. A draft only marks those that others can still see."""
    shown = f"({condition}) AND since <= {_CURRENT} AND (until IS NULL OR until > {_CURRENT})"
    if draft := since(tx):
        sql = f"UPDATE {table} SET until = {draft} WHERE {shown} AND since < {draft}"
        tx.execute(sql, parameters)
    tx.execute(f"DELETE FROM {table} WHERE {shown}", parameters)


def leftovers(tx: Tx, most: int) -> list[tuple[str, int]]:
    """The rows that an ended draft has left out of sight or marked, each with its table."""
    found: list[tuple[str, int]] = []
    for table in _TABLES:
        marked = ["until NOT NULL"] * (table in _ENDING)
        for condition in (*marked, f"since > 0 AND since > {_CURRENT}"):
            sql = f"SELECT rowid FROM {table} WHERE {condition} LIMIT ?"
            found += ((table, row[0]) for row in tx.execute(sql, [most - len(found)]))
    return found


def clear(tx: Tx, table: str, rows: list[int]) -> None:
    among, listed = "rowid IN (SELECT value FROM json_each(?))", [values.json_text(rows)]
    tx.execute(f"DELETE FROM {table} WHERE {among} AND since > {_CURRENT}", listed)
    if table in _ENDING:
        tx.execute(f"DELETE FROM {table} WHERE {among} AND until <= {_CURRENT}", listed)
        tx.execute(f"UPDATE {table} SET until = NULL WHERE {among}", listed)
