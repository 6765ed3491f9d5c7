"""Finished tablet sessions."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import msgspec

from edge.db import Tx, values
from edge.experiments.model.targets import SessionOutcome
from edge.impressions.model import Sequence
from edge.impressions.sql import sequences
from edge.menu.sql import menus
from edge.sales.model.records import Session
from edge.sales.model.uploads import Feedback
from edge.sales.sql import sales
from edge.sales.sql.sales import Arrival, Stored

_STARS = ("food_stars", "drinks_stars", "service_stars", "menu_stars")


class Served(NamedTuple):
    """An outcome joined to what was shown. An abandoned session has no outcome."""

    serial: int
    sequence: Sequence
    started_at: datetime
    covers: int | None
    hidden: tuple[str, ...]
    outcome: SessionOutcome | None

    @property
    def key(self) -> int:
        """The same for each revision, and smaller to keep than the id."""
        return hash(self.sequence.id)


class Sender(NamedTuple):
    name: str
    role: str


def put(
    tx: Tx,
    session: Session,
    receipt: Arrival,
    sequence: Sequence | None,
    margin: int | None,
    since: int = 0,
) -> None:
    """`since` is the edition in which an imported session appears."""
    columns = {
        "since": since,
        "device": session.device,
        "started_at": values.time_text(session.started_at),
        "sequence_id": session.sequence_id,
        "arm": sequence and sequence.arm,
        "shuffled": bool(sequence and sequence.shuffled),
        "margin": margin,
        "duration_s": session.duration_s,
        "covers": session.covers,
        "hidden": values.json_text(session.hidden),
        **dict(zip(_STARS, msgspec.structs.astuple(session.feedback), strict=True)),
    }
    sales.put_all(tx, "session", [session], [sales.row_of(session, receipt) | columns])


def find(tx: Tx, device: int, id: str) -> Stored[Session] | None:
    sql = "SELECT * FROM booked_sessions WHERE device = ? AND id = ?"
    row = tx.execute(sql, [device, id]).fetchone()
    return sales.stored(row, _session(tx, row)) if row else None


def move_session(device: int, id: str, at: datetime, tx: Tx, by: timedelta) -> None:
    """It is stored anew, so that the learners and head office follow."""
    stored = find(tx, device, id)
    if stored and stored.record.started_at == at:
        sql = "SELECT margin FROM sessions WHERE device = ? AND id = ?"
        (margin,) = tx.execute(sql, [device, id]).fetchone()
        sequence = sequences.find(tx, device, id) if stored.record.sequence_id else None
        moved = replace(stored.record, started_at=at + by)
        put(tx, moved, stored.receipt, sequence, margin)


def move_sequence(id: str, at: datetime, tx: Tx, by: timedelta) -> None:
    """And its session, if that took its time from it."""
    rows = tx.execute(
        """UPDATE sequences SET served_at = ? WHERE id = ? AND served_at = ?
           RETURNING device, session""",
        [values.time_text(at + by), id, values.time_text(at)],
    )
    for device, session in rows.fetchall():
        move_session(device, session, at.replace(microsecond=0), tx, by)


def sender(tx: Tx, device: int) -> Sender:
    return Sender(*tx.execute("SELECT name, role FROM devices WHERE id = ?", [device]).fetchone())


def devices_with(tx: Tx, id: str) -> dict[int, str]:
    """The names of those that have uploaded a session with this id, or have polled for one."""
    rows = tx.execute(
        """SELECT id, name FROM devices
           WHERE EXISTS (SELECT 1 FROM sessions WHERE device = devices.id AND id = ?1)
               OR EXISTS (SELECT 1 FROM sequences WHERE device = devices.id AND session = ?1)
           ORDER BY name""",
        [id],
    )
    return dict(rows.fetchall())


def served_as(tx: Tx, sequence_id: str | None) -> tuple[int, str] | None:
    """The device and the session for which a sequence was made."""
    row = tx.execute("SELECT device, session FROM sequences WHERE id = ?", [sequence_id]).fetchone()
    return (row[0], row[1]) if row else None


def stored_after(tx: Tx, serial: int, limit: int) -> Iterator[Session]:
    """The newest `limit` of them, oldest first."""
    sql = "SELECT * FROM booked_sessions WHERE serial > ? ORDER BY serial DESC LIMIT ?"
    return (_session(tx, row) for row in reversed(tx.execute(sql, [serial, limit]).fetchall()))


def between(tx: Tx, start: datetime, end: datetime) -> Iterator[Session]:
    sql = """SELECT * FROM booked_sessions WHERE started_at >= ? AND started_at < ?
             ORDER BY started_at"""
    return (_session(tx, row) for row in tx.execute(sql, list(map(values.time_text, (start, end)))))


def served(tx: Tx, after: int, limit: int) -> Iterator[Served]:
    """The newest `limit` sessions with a sequence and a serial above `after`, oldest first."""
    return _served(tx, "arm NOT NULL", after, limit)


def count_served(tx: Tx, most: int) -> int:
    """The sessions with a sequence, counted no further than `most`."""
    sql = "SELECT count(*) FROM (SELECT 1 FROM sessions WHERE arm NOT NULL LIMIT ?)"
    return int(tx.execute(sql, [most]).fetchone()[0])


def to_correlate(tx: Tx, after: int, limit: int) -> Iterator[Served]:
    """Likewise, but only those in which no other arm's lift is tied to the dishes' positions."""
    return _served(tx, "arm = 'correlation' OR shuffled", after, limit)


def _served(tx: Tx, which: str, after: int, limit: int) -> Iterator[Served]:
    rows = tx.execute(
        f"""SELECT sequences.*, serial, started_at, covers, hidden, abandoned, revenue, margin,
                duration_s, {", ".join(_STARS)}
            FROM sessions JOIN sequences ON sequences.id = sequence_id
            WHERE {sequences.IS_WHOLE} AND serial IN (
                SELECT serial FROM sessions WHERE ({which}) AND serial > ?
                ORDER BY serial DESC LIMIT ?
            ) ORDER BY serial""",
        [after, limit],
    )
    menu = cache(lambda version: menus.by_version(tx, version))
    for row in rows:
        stars = tuple(row[column] for column in _STARS if row[column] is not None)
        outcome = SessionOutcome(row["revenue"], row["duration_s"], stars, row["margin"])
        yield Served(
            row["serial"],
            sequences.from_row(row, menu(row["menu"])),
            datetime.fromisoformat(row["started_at"]),
            row["covers"],
            _hidden(row),
            None if row["abandoned"] else outcome,
        )


def _session(tx: Tx, row: sqlite3.Row) -> Session:
    return Session(
        id=row["id"],
        lines=sales.lines(tx, "session", row["serial"]),
        abandoned=bool(row["abandoned"]),
        device=row["device"],
        sequence_id=row["sequence_id"],
        started_at=datetime.fromisoformat(row["started_at"]),
        duration_s=row["duration_s"],
        covers=row["covers"],
        hidden=_hidden(row),
        feedback=Feedback(*(row[column] for column in _STARS)),
    )


def _hidden(row: sqlite3.Row) -> tuple[str, ...]:
    return values.from_json(row["hidden"], tuple[str, ...])
