"""The tokens and passwords that have been ended, and the imports that have been undone.

Two copies of a database cannot be put in order by their clocks. Whatever either has ended stays so.
"""

import hashlib
from collections.abc import Iterable

from edge.core.settings import now
from edge.db import Tx, values

KEPT = 10_000
MARK_BYTES = 16


def mark(stored_hash: bytes | str) -> bytes:
    data = stored_hash.encode() if isinstance(stored_hash, str) else stored_hash
    return hashlib.sha256(data).digest()[:MARK_BYTES]


def end_token(tx: Tx, device: str) -> None:
    rows = tx.execute("SELECT token_hash FROM devices WHERE name = ?", [device]).fetchall()
    add(tx, [mark(hash) for (hash,) in rows if hash])


def end_password(tx: Tx, login: str) -> None:
    rows = tx.execute("SELECT password_hash FROM logins WHERE name = ?", [login]).fetchall()
    add(tx, [mark(hash) for (hash,) in rows])


def add(tx: Tx, marks: Iterable[bytes]) -> None:
    tx.conn.executemany("INSERT OR IGNORE INTO revocations (mark) VALUES (?)", zip(marks))
    sql = "DELETE FROM revocations WHERE serial <= (SELECT max(serial) FROM revocations) - ?"
    tx.execute(sql, [KEPT])


def latest(tx: Tx, count: int = KEPT) -> list[bytes]:
    """Oldest first."""
    rows = tx.execute("SELECT mark FROM revocations ORDER BY serial DESC LIMIT ?", [count])
    return [row[0] for row in rows][::-1]


def enforce(tx: Tx) -> None:
    """On rows that have come from another copy."""
    ended = set(latest(tx))
    for id, hash in tx.execute("SELECT id, token_hash FROM devices").fetchall():
        if hash and mark(hash) in ended:
            sql = "UPDATE devices SET token_hash = NULL, revoked_at = ? WHERE id = ?"
            tx.execute(sql, [values.time_text(now()), id])
    for name, hash in tx.execute("SELECT name, password_hash FROM logins").fetchall():
        if mark(hash) in ended:
            tx.execute("DELETE FROM logins WHERE name = ?", [name])
