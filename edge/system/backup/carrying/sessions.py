"""Sessions, each with what it was shown."""

import secrets
import sqlite3
from collections.abc import Iterator
from typing import Any

from edge.db import Tx, values
from edge.sales.model.uploads import Revisions
from edge.sales.sql import sales
from edge.system.backup.carrying.ids import Ids, add

_BOOKKEEPING = ("serial", "device", "since")


def carry(live: Tx, tx: Tx, ids: Ids, after: int) -> Iterator[object]:
    """Those with a serial above `after` that the backup lacks, or has in an earlier state."""
    sql = "SELECT * FROM booked_sessions WHERE serial > ? ORDER BY serial"
    for row in live.execute(sql, [after]):
        key = ids.devices[row["device"]], row["id"]
        ours = tx.execute(
            "SELECT * FROM booked_sessions WHERE device = ? AND id = ?", key
        ).fetchone()
        if ours and _is_another_sale(ours, row):
            _make_way(tx, key)
        elif ours and not _is_newer(live, tx, row, ours):
            continue
        _put(live, tx, ids, row)
        yield key


def carry_sequences(live: Tx, tx: Tx, ids: Ids, after: int) -> None:
    """For the parties that are still at their tables."""
    for (id,) in live.execute("SELECT id FROM sequences WHERE rowid > ? ORDER BY rowid", [after]):
        if not tx.execute("SELECT 1 FROM sequences WHERE id = ?", [id]).fetchone():
            _put_sequence(live, tx, ids, id, "IGNORE")


def _is_another_sale(ours: sqlite3.Row, theirs: sqlite3.Row) -> bool:
    """A device used the id once in each of two databases that had diverged."""
    if ours["revisions"] == theirs["revisions"]:
        return False
    one, other = _revisions(ours), _revisions(theirs)
    return any(one[number] != other[number] for number in one.keys() & other)


def _is_newer(live: Tx, tx: Tx, theirs: sqlite3.Row, ours: sqlite3.Row) -> bool:
    if theirs["revisions"] != ours["revisions"]:
        return max(_revisions(theirs), default=-1) > max(_revisions(ours), default=-1)
    return bool(theirs["by_manager"]) and _content(live, theirs) != _content(tx, ours)


def _content(tx: Tx, row: sqlite3.Row) -> tuple[Any, ...]:
    own = {name: value for name, value in dict(row).items() if name not in _BOOKKEEPING}
    return own, sales.lines(tx, "session", row["serial"])


def _revisions(row: sqlite3.Row) -> Revisions:
    return values.from_json(row["revisions"], Revisions)


def _make_way(tx: Tx, key: tuple[int, str]) -> None:
    """The backup's session takes another id, since the device knows the live one by this."""
    renamed = [f"{key[1]}-{secrets.token_hex(4)}", *key]
    tx.execute("UPDATE sequences SET session = ? WHERE device = ? AND session = ?", renamed)
    tx.execute("UPDATE sessions SET id = ? WHERE device = ? AND id = ?", renamed)
    sql = "INSERT INTO to_send SELECT 'session', ?2 || '/' || ?1 FROM restaurant WHERE shares"
    tx.execute(sql, renamed[:2])


def _put(live: Tx, tx: Tx, ids: Ids, row: sqlite3.Row) -> None:
    _put_sequence(live, tx, ids, row["sequence_id"], "REPLACE")
    serial = add(tx, "sessions", ids.row(tx, "sessions", row) | {"since": 0})
    for line in live.execute("SELECT * FROM session_lines WHERE serial = ?", [row["serial"]]):
        values.insert(tx, "session_lines", dict(line, serial=serial))


def _put_sequence(live: Tx, tx: Tx, ids: Ids, id: str | None, on_conflict: str) -> None:
    for row in live.execute("SELECT * FROM sequences WHERE id = ?", [id]):
        values.insert(tx, "sequences", ids.row(tx, "sequences", row), on_conflict)
