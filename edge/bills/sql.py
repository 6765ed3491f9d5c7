"""The tables' requests, until the staff have seen to them.

A ticket that waits is never deleted. The table is bounded because a device may have only so many
waiting, and because those that are done give way to newer ones.
"""

import hashlib
import secrets
import sqlite3
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

import msgspec

from edge.bills.model import Party, Ticket, TicketKind, TicketLine, TicketOrigin, TicketUpload
from edge.core.errors import NotFound, TryAgain
from edge.db import Tx, values
from edge.menu.model.allergens import excluded_by
from edge.menu.model.menu import Menu
from edge.sales.model.uploads import Status
from edge.sales.sql import sales

KEPT = 5_000
KEPT_OF_EACH_DEVICE = 50  # besides, so that a busy restaurant forgets no party that is still seated
MOST_WAITING = 5_000  # of one device
_MOST_WAITING_BYTES = 2 * 1024 * 1024
_LATE_AFTER_S = 20  # by then the guest has been asked to tell the staff
_WITH_TABLE = """SELECT tickets.*, name, EXISTS (
        SELECT 1 FROM tickets AS later
        WHERE later.device = tickets.device AND later.serial > tickets.serial
        AND later.session IS tickets.session AND kind = 'order'
    ) AS ordered_since FROM tickets JOIN devices ON devices.id = device"""
# A ticket that names no session belongs to the next one that its device uploads, unless that
# corrects a visit of long before. The `+` makes SQLite read only the sessions that came since.
_ENDED_BY = """CASE WHEN session NOT NULL THEN (
        SELECT serial FROM sessions WHERE device = ticket.device AND id = ticket.session
    ) ELSE (
        SELECT serial FROM sessions WHERE serial > after_session AND +device = ticket.device
        AND unixepoch(started_at) + duration_s > unixepoch(asked_at) - 3600 ORDER BY serial
    ) END"""


class TooManyWaiting(TryAgain):
    """The staff must first tick off some of this device's tickets."""


def add(tx: Tx, device: int, upload: TicketUpload, menu: Menu, asked_at: datetime) -> Status:
    """A different ticket under a used id is stored too, under an id that its content gives it."""
    second_id = f"{upload.id} {_fingerprint(upload)}"
    if _find(tx, device, second_id):
        return Status.CONFLICT
    if (first := _find(tx, device, upload.id)) and first.is_as(upload):
        return Status.DUPLICATE
    _require_room(tx, device, upload.kind)
    avoided = excluded_by(upload.exclude)
    lines = [TicketLine.of(line, menu).checked(avoided, menu) for line in upload.lines]
    row = {
        "id": second_id if first else upload.id,
        "origin": TicketOrigin.CONFLICT if first else TicketOrigin.TABLET,
        "kind": upload.kind,
        "session": upload.session,
        "was_late": upload.waited_s > _LATE_AFTER_S,
        "lines": values.json_text(lines),
        "excluded": values.json_text(sorted(avoided)),
    }
    _insert(tx, device, asked_at, row)
    return Status.CONFLICT if first else Status.STORED


def add_warning(tx: Tx, party: Party, lines: Sequence[TicketLine], at: datetime) -> None:
    row = {
        "id": secrets.token_hex(16),
        "origin": TicketOrigin.MENU,
        "kind": TicketKind.ALLERGY,
        "session": party.session,
        "was_late": False,
        "lines": values.json_text(lines),
        "excluded": values.json_text(sorted(party.avoided)),
    }
    _insert(tx, party.device, at, row)


def set_lines(tx: Tx, serial: int, lines: Sequence[TicketLine]) -> None:
    tx.execute("UPDATE tickets SET lines = ? WHERE serial = ?", [values.json_text(lines), serial])


def set_done(tx: Tx, serial: int, at: datetime | None) -> None:
    sql = "UPDATE tickets SET done_at = ? WHERE serial = ?"
    if not tx.execute(sql, [values.time_text(at), serial]).rowcount:
        raise NotFound("unknown_ticket", "there is no such ticket", field="serial")


def set_done_up_to(tx: Tx, serial: int, at: datetime) -> int:
    """How many of that ticket's table were ticked off. An allergy must be read, so it stays."""
    return tx.execute(
        """UPDATE tickets SET done_at = ?1
           WHERE device = (SELECT device FROM tickets WHERE serial = ?2) AND serial <= ?2
           AND done_at IS NULL AND kind != 'allergy'""",
        [values.time_text(at), serial],
    ).rowcount


def move_times(tx: Tx, after: int, start: datetime, end: datetime, by: timedelta) -> None:
    """Of those above a serial, the times that a wrong clock gave between `start` and `end`."""
    for column in ("asked_at", "done_at"):
        tx.execute(
            f"""UPDATE tickets SET {column} = strftime('%Y-%m-%dT%H:%M:%S+00:00', {column}, ?)
                WHERE serial > ? AND {column} BETWEEN ? AND ?""",
            [f"{round(by.total_seconds())} seconds", after, *map(values.time_text, (start, end))],
        )


def last_serial(tx: Tx) -> int:
    return int(tx.execute("SELECT coalesce(max(serial), 0) FROM tickets").fetchone()[0])


def waiting(tx: Tx) -> list[Ticket]:
    """Oldest first."""
    return list(map(_ticket, tx.execute(f"{_WITH_TABLE} WHERE done_at IS NULL ORDER BY serial")))


def done_lately(tx: Tx, count: int) -> list[Ticket]:
    sql = f"{_WITH_TABLE} WHERE done_at NOT NULL ORDER BY done_at DESC, serial DESC LIMIT ?"
    return list(map(_ticket, tx.execute(sql, [count])))


def devices_with_allergies(tx: Tx, since: datetime, after_serial: int) -> list[int]:
    sql = """SELECT DISTINCT device FROM tickets INDEXED BY tickets_with_allergies
             WHERE excluded != '[]' AND asked_at >= ? AND serial > ?"""
    return [row[0] for row in tx.execute(sql, [values.time_text(since), after_serial])]


def parties(tx: Tx, device: int, since: datetime, session: str | None = None) -> list[Party]:
    """From the device's own tickets since that time, and from all those of `session`."""
    rows = tx.execute(
        f"""SELECT *, {_ENDED_BY} AS ended_by FROM (
                {_WITH_TABLE} WHERE device = ? AND origin != 'menu'
                AND (asked_at >= ? OR session = ?)
            ) AS ticket ORDER BY serial""",
        [device, values.time_text(since), session],
    )
    found: dict[tuple[str | None, int | None], list[Ticket]] = {}
    for row in rows:
        found.setdefault((row["session"], row["ended_by"]), []).append(_ticket(row))
    return [Party(device, id, bool(ended_by), tickets) for (id, ended_by), tickets in found.items()]


def _find(tx: Tx, device: int, id: str) -> Ticket | None:
    sql = f"{_WITH_TABLE} WHERE device = ? AND tickets.id = ?"
    return next(map(_ticket, tx.execute(sql, [device, id]).fetchall()), None)


def _fingerprint(upload: TicketUpload) -> str:
    content = upload.kind, upload.session, upload.lines, sorted(excluded_by(upload.exclude))
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:32]


def _require_room(tx: Tx, device: int, kind: TicketKind) -> None:
    """Allergies are counted apart, so that no number of orders keeps one out."""
    count, size = tx.execute(
        """SELECT count(*), total(length(lines)) FROM tickets
           WHERE device = ? AND +done_at IS NULL AND (kind = 'allergy') = ?""",
        [device, kind is TicketKind.ALLERGY],
    ).fetchone()
    if count >= MOST_WAITING or size >= _MOST_WAITING_BYTES:
        raise TooManyWaiting(
            "many_tickets",
            "the staff must first tick off some of this device's {n} tickets",
            n=count,
        )


def _insert(tx: Tx, device: int, asked_at: datetime, row: Mapping[str, object]) -> None:
    placed = {
        "device": device,
        "asked_at": values.time_text(asked_at),
        "after_session": sales.last_serial(tx, "session"),
    }
    last_old = values.insert(tx, "tickets", {**placed, **row}) - KEPT
    aged = tx.execute("SELECT device FROM tickets WHERE serial = ?", [last_old]).fetchone()
    for table in {device, *(aged or ())}:
        tx.execute(
            """DELETE FROM tickets WHERE device = ?1 AND +done_at NOT NULL AND serial <= min(?2, (
                   SELECT serial FROM tickets WHERE device = ?1
                   ORDER BY serial DESC LIMIT 1 OFFSET ?3
               ))""",
            [table, last_old, KEPT_OF_EACH_DEVICE],
        )


def _ticket(row: sqlite3.Row) -> Ticket:
    lists = {name: msgspec.json.decode(row[name]) for name in ("lines", "excluded")}
    columns = dict(row, table=row["name"], done=row["done_at"] is not None, **lists)
    return msgspec.convert(columns, Ticket, strict=False)
