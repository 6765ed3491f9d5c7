"""Uploads that were not stored as records. The device drops them, so they are kept here.

Room is shared out by device, so that a runaway pushes out only its own.
"""

import hashlib
from datetime import datetime
from typing import Annotated, NamedTuple

import msgspec

from edge.core.decoding import doc
from edge.core.settings import now
from edge.db import Tx, values
from edge.sales.model.uploads import Result, Status
from edge.sales.sql.sales import Kind

RECORD_BYTES = 32 * 1024
DEVICE_BYTES = 2 * 1024 * 1024
ALL_BYTES = 32 * 1024 * 1024
_ROOM_TAKEN = f"min(size, {RECORD_BYTES}) + 500"  # with its reason, its hash and its indexes


class Refused(msgspec.Struct, frozen=True):
    """An upload that conflicted or was rejected."""

    serial: Annotated[int, doc("Its number in this list. Later ones are higher.")]
    received_at: Annotated[str, doc("When it arrived, in ISO 8601.")]
    device: Annotated[str, doc("The name of the device that sent it.")]
    kind: Annotated[Kind, doc("What kind of record it is.")]
    id: Annotated[str | None, doc("The record's id. Null if it had none that could be read.")]
    status: Annotated[Status, doc("`conflict` or `rejected`.")]
    reason: Annotated[str, doc("Why it was refused.")]
    record: Annotated[str, doc("The first 32 KiB of its JSON, as sent.")]
    size: Annotated[int, doc("The whole record's size, in bytes.")]


class Dispute(NamedTuple):
    """A device's revision of a record that a manager had corrected or voided."""

    serial: int
    kind: Kind
    key: str
    device: int
    sender: str
    record: bytes


def keep(
    tx: Tx,
    device: int,
    kind: Kind,
    result: Result,
    record: bytes,
    sent_at: datetime | None,
    disputes: str | None = None,
) -> None:
    """Call `make_room` after the last one. `disputes` is a record's key."""
    sql = "SELECT coalesce(max(ordinal), 0) + 1 FROM refused WHERE device = ?"
    row = {
        "received_at": values.time_text(now()),
        "sent_at": values.time_text(sent_at),
        "device": device,
        "ordinal": tx.execute(sql, [device]).fetchone()[0],
        "kind": kind,
        "record": record[:RECORD_BYTES],
        "size": len(record),
        "record_hash": hashlib.sha256(record).digest(),
        "disputes": disputes,
    }
    values.insert(tx, "refused", row | msgspec.structs.asdict(result), "IGNORE")


def make_room(tx: Tx) -> None:
    """A device with more than its share loses its oldest, but never its newest."""
    sql = f"SELECT device, sum({_ROOM_TAKEN}) FROM refused GROUP BY device"
    taken = dict(tx.execute(sql).fetchall())
    is_crowded = sum(min(room, DEVICE_BYTES) for room in taken.values()) > ALL_BYTES
    share = ALL_BYTES // len(taken) if is_crowded else DEVICE_BYTES
    tx.conn.executemany(
        f"""DELETE FROM refused WHERE serial IN (SELECT serial FROM (
                SELECT serial, sum({_ROOM_TAKEN}) OVER newest AS room, rank() OVER newest AS place
                FROM refused WHERE device = ? WINDOW newest AS (ORDER BY ordinal DESC, serial DESC)
            ) WHERE room > ? AND place > 1)""",
        [(device, share) for device, room in taken.items() if room > share],
    )


def count(tx: Tx) -> int:
    return tx.table("refused").count


def dropped(tx: Tx) -> dict[str, int]:
    """By the device's name, how many were deleted to make room."""
    rows = tx.execute(
        """SELECT name, max(ordinal) - count(*) AS gone
           FROM refused JOIN devices ON devices.id = device GROUP BY device HAVING gone > 0"""
    )
    return dict(rows.fetchall())


def newest(tx: Tx, before: int | None, limit: int) -> list[Refused]:
    rows = tx.execute(
        """SELECT serial, received_at, name AS device, kind, refused.id, status, reason, record,
               max(size, length(record)) AS size
           FROM refused JOIN devices ON devices.id = refused.device
           WHERE serial < coalesce(?, 1 << 62) ORDER BY serial DESC LIMIT ?""",
        [before, limit],
    )
    return [Refused(**dict(row, record=row["record"].decode(errors="replace"))) for row in rows]


def disputes(tx: Tx, limit: int, of: tuple[Kind, str] | None = None) -> list[Dispute]:
    """Each record's latest one that no manager has settled."""
    rows = tx.execute(
        f"""SELECT max(serial) AS latest, kind, disputes, device, name, record
            FROM refused JOIN devices ON devices.id = refused.device
            WHERE {"kind = ? AND disputes = ?" if of else "disputes NOT NULL"}
            GROUP BY disputes, kind ORDER BY latest DESC LIMIT ?""",
        [*(of or ()), limit],
    )
    return [Dispute(*row) for row in rows]


def settle(tx: Tx, kind: Kind, key: str) -> None:
    """A manager has chosen, or a later revision has been stored."""
    tx.execute("UPDATE refused SET disputes = NULL WHERE kind = ? AND disputes = ?", [kind, key])
