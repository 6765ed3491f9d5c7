"""Each station reads an allergy ticket for itself, so a waiter's tick hides it from no cook."""

from datetime import datetime
from typing import NamedTuple

from edge.db import Tx, values
from edge.menu.model.rules import Station

_NEWEST = 500
_NEXT_VERSION = "(SELECT coalesce(max(version), 0) + 1 FROM station_warnings)"  # for the spare copy


class StationWarning(NamedTuple):
    ticket: int
    station: Station
    read_at: datetime | None


def add(tx: Tx, ticket: int, station: Station) -> None:
    sql = f"INSERT INTO station_warnings VALUES (?, ?, NULL, {_NEXT_VERSION})"
    tx.execute(sql, [ticket, station])


def set_read(tx: Tx, ticket: int, station: Station, at: datetime | None) -> bool:
    """False if the station has no such warning."""
    sql = f"""UPDATE station_warnings SET read_at = ?, version = {_NEXT_VERSION}
              WHERE ticket = ? AND station = ?"""
    return bool(tx.execute(sql, [values.time_text(at), ticket, station]).rowcount)


def since(tx: Tx, moment: datetime) -> list[StationWarning]:
    """Those told since then, and older ones that wait for the staff or concern a waiting round."""
    sql = """SELECT ticket, station, read_at
             FROM (SELECT * FROM station_warnings ORDER BY ticket DESC LIMIT ?)
             JOIN tickets AS told ON told.serial = ticket
             WHERE asked_at >= ? OR done_at IS NULL OR EXISTS (
                 SELECT 1 FROM tickets WHERE party = told.party AND +done_at IS NULL
             ) ORDER BY ticket"""
    return [
        StationWarning(ticket, Station(station), values.optional_time(read_at))
        for ticket, station, read_at in tx.execute(sql, [_NEWEST, values.time_text(moment)])
    ]
