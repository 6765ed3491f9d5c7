"""A ticket or a bill that changes takes its table's next version, so that readers can catch up."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from edge.db import Tx, values

Table = Literal["tickets", "bills"]

_TIMES: dict[Table, tuple[str, ...]] = {
    "tickets": ("asked_at", "done_at"),
    "bills": ("opened_at", "closed_at"),
}


class Versions(NamedTuple):
    tickets: int
    bills: int


def latest(tx: Tx) -> Versions:
    return Versions(next_of(tx, "tickets") - 1, next_of(tx, "bills") - 1)


def next_of(tx: Tx, table: Table) -> int:
    return int(tx.execute(f"SELECT coalesce(max(version), 0) + 1 FROM {table}").fetchone()[0])


def update(tx: Tx, table: Table, rowid: int, columns: Mapping[str, object]) -> None:
    row = {**columns, "version": next_of(tx, table)}
    changes = ", ".join(f"{column} = :{column}" for column in row)
    tx.execute(f"UPDATE {table} SET {changes} WHERE rowid = :rowid", row | {"rowid": rowid})


def changed_since(tx: Tx, seen: Versions) -> tuple[set[int], set[int]]:
    """The bills that have changed, and the devices that have or had a part in any change."""
    rows = tx.execute(
        """SELECT id FROM bills WHERE version > :bills UNION
           SELECT bill FROM tickets JOIN parties ON parties.id = party WHERE version > :tickets""",
        seen._asdict(),
    )
    bills = {id for (id,) in rows}
    rows = tx.execute(
        """WITH own AS (SELECT * FROM parties WHERE bill IN (SELECT value FROM json_each(?)))
           SELECT device FROM tickets INDEXED BY tickets_by_version WHERE version > ?
           UNION ALL SELECT device FROM own
           UNION ALL SELECT device FROM handovers WHERE party IN (SELECT id FROM own)
           UNION ALL SELECT device FROM tickets WHERE party IN (SELECT id FROM own)""",
        [values.json_text(bills), seen.tickets],
    )
    return bills, {device for (device,) in rows}


def move_times(tx: Tx, seen: Versions, start: datetime, end: datetime, by: timedelta) -> None:
    """Of what has changed since `seen`, the times that a wrong clock gave between these two."""
    for (table, columns), after in zip(_TIMES.items(), seen, strict=True):
        for column in columns:
            tx.execute(
                f"""UPDATE {table} SET {column} = strftime('%Y-%m-%dT%H:%M:%S+00:00', {column}, ?),
                    version = ? WHERE version > ? AND {column} BETWEEN ? AND ?""",
                [
                    *(f"{round(by.total_seconds())} seconds", next_of(tx, table), after),
                    *map(values.time_text, (start, end)),
                ],
            )
