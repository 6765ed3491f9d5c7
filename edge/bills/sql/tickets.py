"""The tables' requests, until the staff have seen to them.

A ticket that waits is never deleted. The table is bounded because a device may have only so many
waiting, and because those that are done give way to newer ones, or go with their bill.
"""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

import msgspec

from edge.bills.model.allergies import PartyTickets
from edge.bills.model.tickets import Ticket, TicketKind, TicketLine
from edge.bills.sql import versions
from edge.core.errors import NotFound, TryAgain
from edge.db import Tx, values
from edge.sales.sql import sales

KEPT = 5_000
KEPT_OF_EACH_DEVICE = 50  # besides, so that a busy restaurant forgets no party that is still seated
MOST_WAITING = 5_000  # of one device
_MOST_WAITING_BYTES = 2 * 1024 * 1024
# Between two tickets that name no session, an upload shows that the party has changed.
_WITH_TABLE = """SELECT tickets.*, bills.id AS bill,
    coalesce(table_name, stands_in_for, name) AS "table",
    closed_at NOT NULL OR has_finished AS is_gone,
    tickets.party IS NULL AND EXISTS (
        SELECT 1 FROM tickets AS later
        WHERE later.device = tickets.device AND later.serial > tickets.serial
        AND later.session IS tickets.session AND kind = 'order' AND NOT EXISTS (
            SELECT 1 FROM sessions WHERE +device = tickets.device
            AND serial > tickets.after_session AND serial <= later.after_session
        )
    ) AS ordered_since
    FROM tickets JOIN devices ON devices.id = tickets.device
    LEFT JOIN parties ON parties.id = party LEFT JOIN bills ON bills.id = parties.bill"""
# A ticket that names no session belongs to the next one that its device uploads, unless that
# corrects a visit of long before. The `+` makes SQLite read only the sessions that came since.
_ENDED_BY = """CASE WHEN party NOT NULL THEN is_gone WHEN session NOT NULL THEN (
        SELECT serial FROM sessions WHERE device = ticket.device AND id = ticket.session
    ) ELSE (
        SELECT serial FROM sessions WHERE serial > after_session AND +device = ticket.device
        AND unixepoch(started_at) + duration_s > unixepoch(asked_at) - 3600 ORDER BY serial
    ) END"""
_AMONG = "IN (SELECT value FROM json_each(?))"


class TooManyWaiting(TryAgain):
    """The staff must first tick off some of this device's tickets."""


def insert(tx: Tx, device: int, asked_at: datetime, row: Mapping[str, object]) -> Ticket:
    placed = {
        "device": device,
        "asked_at": values.time_text(asked_at),
        "after_session": sales.last_serial(tx, "session"),
        "version": versions.next_of(tx, "tickets"),
    }
    serial = values.insert(tx, "tickets", {**placed, **row})
    _forget_old(tx, device, serial - KEPT)
    return by_serial(tx, serial)


def set_lines(tx: Tx, serial: int, lines: Sequence[TicketLine]) -> None:
    update(tx, serial, lines=values.json_text(lines))


def set_done(tx: Tx, serial: int, at: datetime | None, who: str) -> None:
    update(tx, serial, done_at=values.time_text(at), ticked_by=who)


def update(tx: Tx, serial: int, **columns: object) -> None:
    versions.update(tx, "tickets", serial, columns)


def give_to_party(tx: Tx, device: int, session: str, party: int) -> None:
    """Those that it sent before its first round, such as an allergy."""
    sql = "SELECT serial FROM tickets WHERE device = ? AND session = ? AND party IS NULL"
    for (serial,) in tx.execute(f"{sql} AND kind != 'order'", [device, session]).fetchall():
        update(tx, serial, party=party)


def last_serial(tx: Tx) -> int:
    return int(tx.execute("SELECT coalesce(max(serial), 0) FROM tickets").fetchone()[0])


def by_serial(tx: Tx, serial: int) -> Ticket:
    if not (found := _where(tx, "serial = ?", serial)):
        raise NotFound("unknown_ticket", "there is no such ticket", field="serial")
    return found[0]


def fingerprint_of(tx: Tx, device: int, id: str) -> tuple[int, str | None] | None:
    """With its serial. Version 0.1.0 stored no fingerprint."""
    sql = "SELECT serial, fingerprint FROM tickets WHERE device = ? AND id = ?"
    row = tx.execute(sql, [device, id]).fetchone()
    return (row[0], row[1]) if row else None


def has_fingerprint(tx: Tx, serial: int, fingerprint: str) -> bool:
    sql = "SELECT 1 FROM tickets WHERE serial = ? AND fingerprint = ?"
    return bool(tx.execute(sql, [serial, fingerprint]).fetchone())


def spoken(tx: Tx, id: str) -> Ticket | None:
    return next(iter(_where(tx, "origin = 'staff' AND tickets.id = ?", id)), None)


def without_session(tx: Tx, device: int, ids: Collection[str]) -> list[Ticket]:
    condition = f"""tickets.device = ? AND tickets.id {_AMONG}
                    AND +party IS NULL AND +tickets.session IS NULL"""
    return _where(tx, condition, device, values.json_text(ids))


def spoken_allergies(tx: Tx, device: int, since_upload: bool) -> list[Ticket]:
    """On the open bills at this tablet. `since_upload`: and no visit has ended there since."""
    condition = """party IN (
            SELECT parties.id FROM bills CROSS JOIN parties ON bill = bills.id
            WHERE closed_at IS NULL AND +seat_device = ?1 AND NOT has_finished
        ) AND +origin = 'staff' AND +excluded != '[]' AND NOT (?2 AND EXISTS (
            SELECT 1 FROM sessions WHERE serial > after_session AND +device = ?1
            AND unixepoch(started_at) + duration_s >= unixepoch(asked_at)
        ))"""
    return _where(tx, condition, device, since_upload)


def of_parties(tx: Tx, parties: Collection[int]) -> list[Ticket]:
    return _where(tx, f"party {_AMONG}", values.json_text(parties))


def waiting(tx: Tx, devices: Collection[int] | None = None) -> dict[int, list[Ticket]]:
    """By device, oldest first."""
    found: dict[int, list[Ticket]] = {device: [] for device in devices or ()}
    sql = f"{_WITH_TABLE} WHERE done_at IS NULL AND (? OR tickets.device {_AMONG}) ORDER BY serial"
    for row in tx.execute(sql, [devices is None, values.json_text(devices or [])]):
        found.setdefault(row["device"], []).append(_ticket(row))
    return found


def waiting_serials(tx: Tx) -> set[int]:
    return {serial for (serial,) in tx.execute("SELECT serial FROM tickets WHERE done_at IS NULL")}


def waiting_requests(tx: Tx, device: int, kind: TicketKind, session: str | None) -> list[Ticket]:
    """Since the device last uploaded a session, so from the party that is there now."""
    condition = """tickets.device = ? AND +done_at IS NULL AND kind = ? AND tickets.session IS ?
        AND NOT EXISTS (
            SELECT 1 FROM sessions WHERE serial > after_session AND +device = tickets.device
        )"""
    return _where(tx, condition, device, kind, session)


def waiting_up_to(tx: Tx, serial: int) -> list[Ticket]:
    """Those of that ticket's device."""
    condition = """tickets.device = (SELECT device FROM tickets WHERE serial = ?1)
                   AND serial <= ?1 AND done_at IS NULL"""
    return _where(tx, condition, serial)


def rounds_left_over(tx: Tx, closed_before: datetime) -> list[int]:
    """The oldest few that wait, though their bill was closed before then."""
    sql = """SELECT serial FROM tickets
             JOIN parties ON parties.id = party JOIN bills ON bills.id = parties.bill
             WHERE done_at IS NULL AND kind = 'order' AND origin != 'closed' AND closed_at < ?
             ORDER BY serial LIMIT 50"""
    return [serial for (serial,) in tx.execute(sql, [values.time_text(closed_before)])]


def latest(tx: Tx, count: int, kind: TicketKind | None = None) -> list[Ticket]:
    """Those that changed last, newest first."""
    sql = f"{_WITH_TABLE} WHERE kind = coalesce(?, kind) ORDER BY tickets.version DESC LIMIT ?"
    return list(map(_ticket, tx.execute(sql, [kind, count])))


def done_lately(tx: Tx, count: int) -> list[Ticket]:
    sql = f"{_WITH_TABLE} WHERE done_at NOT NULL ORDER BY done_at DESC, serial DESC LIMIT ?"
    return list(map(_ticket, tx.execute(sql, [count])))


def devices_with_allergies(tx: Tx, since: datetime, after_serial: int) -> list[int]:
    sql = """SELECT DISTINCT device FROM tickets INDEXED BY tickets_with_allergies
             WHERE excluded != '[]' AND asked_at >= ? AND serial > ?"""
    return [row[0] for row in tx.execute(sql, [values.time_text(since), after_serial])]


def by_party(
    tx: Tx, device: int, since: datetime, session: str | None = None
) -> list[PartyTickets]:
    """The parties that sent this device's tickets since that time, and that of `session`."""
    rows = tx.execute(
        f"""WITH own AS MATERIALIZED (
                SELECT serial, party FROM tickets
                WHERE device = ?1 AND (asked_at >= ?2 OR session = ?3)
                UNION ALL SELECT NULL, party FROM handovers WHERE device = ?1 AND session = ?3
            ) SELECT *, {_ENDED_BY} AS ended_by FROM (
                {_WITH_TABLE} WHERE origin != 'menu' AND serial IN (
                    SELECT serial FROM own UNION
                    SELECT serial FROM tickets WHERE party IN (SELECT party FROM own)
                )
            ) AS ticket ORDER BY serial""",
        [device, values.time_text(since), session],
    )
    found: dict[object, PartyTickets] = {}
    for row in rows:
        party, session, ended_by = row["party"], row["session"], row["ended_by"]
        first = PartyTickets(row["device"], session, party, bool(ended_by), [])
        found.setdefault(party or (session, ended_by), first).tickets.append(_ticket(row))
    return list(found.values())


def require_room(tx: Tx, device: int, kind: TicketKind) -> None:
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


def _forget_old(tx: Tx, device: int, last_old: int) -> None:
    """A bill keeps its rounds and its allergies."""
    aged = tx.execute("SELECT device FROM tickets WHERE serial = ?", [last_old]).fetchone()
    for table in {device, *(aged or ())}:
        tx.execute(
            """DELETE FROM tickets WHERE device = ?1 AND +done_at NOT NULL
               AND (party IS NULL OR kind IN ('bill', 'call')) AND serial <= min(?2, (
                   SELECT serial FROM tickets WHERE device = ?1
                   ORDER BY serial DESC LIMIT 1 OFFSET ?3
               ))""",
            [table, last_old, KEPT_OF_EACH_DEVICE],
        )


def _where(tx: Tx, condition: str, *given: object) -> list[Ticket]:
    sql = f"{_WITH_TABLE} WHERE {condition} ORDER BY serial"
    return list(map(_ticket, tx.execute(sql, given).fetchall()))


def _ticket(row: sqlite3.Row) -> Ticket:
    lists = {name: msgspec.json.decode(row[name]) for name in ("lines", "excluded")}
    columns = dict(row, done=row["done_at"] is not None, **lists)
    return msgspec.convert(columns, Ticket, strict=False)
