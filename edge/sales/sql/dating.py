"""Moving stored times, where the clock that gave them turns out to have been wrong."""

from datetime import datetime, timedelta

from edge.db import Tx, values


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
