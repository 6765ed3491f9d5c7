"""A session or an order, with the names of the devices and files that sent it."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from edge.core.settings import Settings
from edge.db import Tx, values
from edge.sales.model.records import Line
from edge.sales.sql import orders, sales
from edge.sales.sql.sales import ByManager, Kind

_OWN_COLUMNS = {
    "session": """device || '/' || id AS key, started_at AS at, '' AS day, 0 AS is_refund,
        NULL AS import_id""",
    "order": "business_day || '/' || number AS key, at, business_day AS day, is_refund, import_id",
}


@dataclass(frozen=True)
class Entry:
    kind: Kind
    key: str
    serial: int
    id: str
    at: datetime | None
    day: date | None
    device: int | None
    sender: str | None
    import_id: int | None
    file: str | None
    lines: tuple[Line, ...]
    revenue: int
    abandoned: bool
    is_refund: bool
    by_manager: ByManager | None


def by_serial(tx: Tx, settings: Settings, kind: Kind, serial: int) -> Entry:
    row = tx.execute(
        f"""SELECT record.*, name AS sender, file FROM (
                SELECT serial, id, device, revenue, abandoned, by_manager, {_OWN_COLUMNS[kind]}
                FROM {kind}s WHERE serial = ?
            ) AS record
            LEFT JOIN devices ON devices.id = device LEFT JOIN imports ON imports.id = import_id""",
        [serial],
    ).fetchone()
    at, day = values.optional_time(row["at"]), orders.day_from(row["day"])
    day = settings.business_day(at) if at and kind == "session" else day
    fields: dict[str, Any] = dict(row, at=at, day=day)
    fields |= {flag: bool(row[flag]) for flag in ("abandoned", "is_refund")}
    return Entry(kind, lines=sales.lines(tx, kind, serial), **fields)


def by_key(tx: Tx, settings: Settings, kind: Kind, key: str) -> Entry | None:
    columns = "(device, id)" if kind == "session" else "(business_day, number)"
    sql = f"SELECT serial FROM {sales.booked(kind)} WHERE {columns} = (?, ?)"
    row = tx.execute(sql, key.partition("/")[::2]).fetchone()
    return by_serial(tx, settings, kind, row[0]) if row else None


def other_roads(tx: Tx, entry: Entry) -> list[tuple[str, str]]:
    """The further files and devices that have this order, each with its number there."""
    rows = tx.execute(
        """SELECT DISTINCT coalesce(file, name), number FROM booked_order_copies
               LEFT JOIN imports ON imports.id = import_id LEFT JOIN devices ON devices.id = device
           WHERE (order_day, order_number) = (?, ?) AND doubt IS NULL
               AND (device, import_id) IS NOT (?, ?)""",
        [*entry.key.partition("/")[::2], entry.device, entry.import_id],
    )
    return [(name, number) for name, number in rows] if entry.kind == "order" else []
