"""Moving stored times, where the clock that gave them turns out to have been wrong."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from edge.db import Tx, values
from edge.impressions.sql import sequences
from edge.sales.sql import sessions
from edge.sales.sql.sales import Kind

_KEY_AND_TIME = {"order": "number, business_day, at", "session": "device, id, started_at"}
_NOT_BY_ITS_FIRST_POLL = {
    "order": "1",
    "session": "started_at IS NOT (SELECT served_at FROM sequences WHERE id = sequence_id)",
}


def dated_on_arrival(
    tx: Tx, kind: Kind, after: int, latest_stated: datetime | None
) -> list[tuple[Any, Any, datetime]]:
    """The key and time of each new upload, if the clock at its arrival gave it that time."""
    rows = tx.execute(
        f"""SELECT {_KEY_AND_TIME[kind]} FROM {kind}s
            WHERE serial > ? AND (SELECT count(*) FROM json_each(revisions)) = 1
            AND (stated_at IS NULL OR stated_at <= ?) AND {_NOT_BY_ITS_FIRST_POLL[kind]}""",
        [after, values.time_text(latest_stated)],
    )
    return [(one, other, datetime.fromisoformat(at)) for one, other, at in rows if at]


def move_session(device: int, id: str, at: datetime, tx: Tx, by: timedelta) -> None:
    """It is stored anew, so that the learners and head office follow."""
    stored = sessions.find(tx, device, id)
    if stored and stored.record.started_at == at:
        sql = "SELECT margin FROM sessions WHERE device = ? AND id = ?"
        (margin,) = tx.execute(sql, [device, id]).fetchone()
        sequence = sequences.find(tx, device, id) if stored.record.sequence_id else None
        moved = replace(stored.record, started_at=at + by)
        sessions.put(tx, moved, stored.receipt, sequence, margin)


def move_sequence(id: str, at: datetime, tx: Tx, by: timedelta) -> None:
    """And its session, if that took its time from it."""
    rows = tx.execute(
        """UPDATE sequences SET served_at = ? WHERE id = ? AND served_at = ?
           RETURNING device, session""",
        [values.time_text(at + by), id, values.time_text(at)],
    )
    for device, session in rows.fetchall():
        move_session(device, session, at.replace(microsecond=0), tx, by)


def move_tickets(tx: Tx, after: int, start: datetime, end: datetime, by: timedelta) -> None:
    """Those above a serial, by the times that they were given between `start` and `end`."""
    for column in ("asked_at", "done_at"):
        tx.execute(
            f"""UPDATE tickets SET {column} = {_shifted(column, by)}
                WHERE serial > ? AND {column} BETWEEN ? AND ?""",
            [after, *map(values.time_text, (start, end))],
        )


def has_menu_after(tx: Tx, moment: datetime) -> bool:
    sql = "SELECT published_at > ? FROM menus ORDER BY version DESC LIMIT 1"
    return any(row[0] for row in tx.execute(sql, [values.time_text(moment)]))


def pull_back_menus(tx: Tx, now: datetime, by: timedelta) -> None:
    """Dated in the future, a menu's prices would not apply to today's orders."""
    tx.execute(
        f"""UPDATE menus SET published_at = min(?1, {_shifted("published_at", by)})
           WHERE published_at > ?1""",
        [values.time_text(now)],
    )


def _shifted(column: str, by: timedelta) -> str:
    return f"strftime('%Y-%m-%dT%H:%M:%S+00:00', {column}, '{round(by.total_seconds())} seconds')"
