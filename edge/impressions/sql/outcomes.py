"""What each car or party was shown, joined to what it bought in the end."""

from collections.abc import Iterator
from typing import NamedTuple

from edge.db import Tx, values
from edge.impressions.model import AnyImpression, Party
from edge.impressions.sql import exposures


class Mark(NamedTuple):
    """The serials up to which the sales and the log have been read."""

    sale: int
    logged: int


class Outcome(NamedTuple):
    key: int  # the same for every state of one sale, and higher for a later car or party
    period: int
    shown: list[AnyImpression]  # in turn
    sold: dict[str, int] | None  # with prices. None for a sale that does not count, or not yet.


_CARS = """
    SELECT cars.*, by_manager IS 'void' AS is_void, (
        SELECT json_group_object(item, amount / max(quantity, 1)) FROM order_lines
        WHERE serial = orders.serial AND NOT abandoned
    ) AS sold FROM {} USING (number, business_day)
    WHERE {} AND (SELECT affinities NOT NULL FROM offers WHERE car = cars.serial)
    ORDER BY {} DESC LIMIT :most"""
_BY_CAR = _CARS.format(
    "cars CROSS JOIN booked_orders AS orders",
    "cars.serial > max(:logged, (SELECT min(car) - 1 FROM offers))",
    "cars.serial",
)
_BY_ORDER = _CARS.format(
    "booked_orders AS orders CROSS JOIN cars",
    "orders.serial > :sale AND cars.serial <= :logged",
    "orders.serial",
)
# A party whose bill is still open is stored as abandoned too.
_PARTIES = """
    SELECT sessions.device, sessions.id, abandoned OR by_manager IS 'void' AS is_void, (
        SELECT json_group_object(item, amount / max(quantity, 1))
        FROM session_lines WHERE serial = sessions.serial
    ) AS sold FROM (
        SELECT device, session FROM table_offers WHERE serial > :logged
        UNION SELECT device, id FROM booked_sessions WHERE :logged AND serial > :sale
    ) AS changed CROSS JOIN booked_sessions AS sessions
        ON (sessions.device, sessions.id) = (changed.device, session)
    ORDER BY sessions.serial DESC LIMIT :most"""


def last_car(tx: Tx) -> int:
    return int(tx.execute("SELECT coalesce(max(serial), 0) FROM cars").fetchone()[0])


def last_at_tables(tx: Tx) -> int:
    return int(tx.execute("SELECT coalesce(max(serial), 0) FROM table_offers").fetchone()[0])


def of_cars(tx: Tx, after: Mark, most: int) -> Iterator[Outcome]:
    """The latest whose order or whose log is new. One that drove off bought nothing."""
    sql = f"SELECT * FROM offers WHERE car = ? ORDER BY {exposures.IN_TURN}"
    for query in (_BY_CAR, _BY_ORDER) if after.logged else (_BY_CAR,):
        for row in tx.execute(query, after._asdict() | {"most": most}):
            car, rows = exposures.car_in(row), tx.execute(sql, [row["serial"]])
            shown: list[AnyImpression] = [exposures.impression_in(r, car) for r in rows]
            yield Outcome(row["serial"], car.period, shown, _sold(row["sold"], row["is_void"]))


def of_parties(tx: Tx, after: Mark, most: int) -> Iterator[Outcome]:
    """The latest whose session or whose log is new."""
    sql = "SELECT * FROM table_offers WHERE device = ? AND session = ? ORDER BY serial"
    for device, id, is_void, sold in tx.execute(_PARTIES, after._asdict() | {"most": most}):
        if rows := tx.execute(sql, [device, id]).fetchall():
            party = Party(device, id, rows[0]["arm"])
            shown: list[AnyImpression] = [exposures.impression_in(r, party) for r in rows]
            yield Outcome(rows[0]["serial"], 0, shown, _sold(sold, is_void))


def _sold(items: str, is_void: bool) -> dict[str, int] | None:
    return None if is_void else values.from_json(items, dict[str, int])
