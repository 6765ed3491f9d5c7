"""The log of what was suggested to each car, and to each party at a table."""

import sqlite3
from collections.abc import Iterator
from datetime import date, datetime

from edge.db import Tx, values
from edge.impressions.model import AnyImpression, Exposure, Impression, Party, Viewer

MOST_IMPRESSIONS_A_CAR = 50  # or a party
# Version 0.1.0 logged no turns.
IN_TURN = "turn, json_array_length(basket)"
_SHOWN = ("basket", "items", "source", "probabilities", "replaces", "affinities")
_COLUMNS, _VALUES = ", ".join(_SHOWN), ", ".join(f":{column}" for column in _SHOWN)
_SAVE_FOR_CAR = f"""
    INSERT OR IGNORE INTO offers (car, turn, {_COLUMNS}) SELECT serial, turn, {_VALUES} FROM (
        SELECT serial, (SELECT count(*) FROM offers WHERE car = serial) AS turn
        FROM cars WHERE number = :number AND business_day = :business_day
    ) WHERE turn < :most"""
# A party that has moved to another tablet keeps the key that it began with.
_PARTY_AT_SEAT = """SELECT device, session FROM parties
    WHERE is_last_seated AND seat_device = :device AND seat_session = :session"""
_IS_REVOKED = "SELECT 1 FROM devices WHERE id = :device AND revoked_at NOT NULL"
_SAVE_FOR_PARTY = f"""
    INSERT INTO table_offers (device, session, arm, seen_at, {_COLUMNS})
    SELECT :device, :session, :arm, :seen_at, {_VALUES} WHERE (
        SELECT count(*) < :most AND NOT total(basket = :basket AND items = :items)
        FROM table_offers WHERE device = :device AND session = :session
    )"""


def save(tx: Tx, impression: AnyImpression, seen_at: datetime) -> None:
    """A car keeps its first arm. An impression that is logged already writes nothing."""
    viewer, sql = impression.exposure, _SAVE_FOR_PARTY
    row = viewer._asdict() | {"seen_at": values.time_text(seen_at)}
    if isinstance(viewer, Exposure):
        row["business_day"], sql = viewer.business_day.isoformat(), _SAVE_FOR_CAR
        values.insert(tx, "cars", row | {"first_value": impression.value}, "IGNORE")
    elif tx.execute(_IS_REVOKED, row).fetchone():  # as the self-test's is, once it has asked
        return
    elif seated := tx.execute(_PARTY_AT_SEAT, row).fetchone():
        row |= dict(seated)
    tx.execute(sql, row | _columns(impression) | {"most": MOST_IMPRESSIONS_A_CAR})


def forget(tx: Tx, device: int) -> None:
    tx.execute("DELETE FROM table_offers WHERE device = ?", [device])


def between(
    tx: Tx, first: date | None, last: date | None
) -> Iterator[tuple[Impression[Exposure], datetime]]:
    """Each car's impressions as they came, and when it first asked."""
    rows = tx.execute(
        f"""SELECT * FROM cars JOIN offers ON car = serial WHERE business_day BETWEEN ? AND ?
            ORDER BY serial, {IN_TURN}""",
        [str(first or date.min), str(last or date.max)],
    )
    for row in rows:
        yield impression_in(row, car_in(row)), datetime.fromisoformat(row["seen_at"])


def at_tables(
    tx: Tx, start: datetime | None, end: datetime | None
) -> Iterator[tuple[Impression[Party], datetime]]:
    """The tablets' impressions as they came, each with its time."""
    rows = tx.execute(
        """SELECT * FROM table_offers
           WHERE (?1 IS NULL OR seen_at >= ?1) AND (?2 IS NULL OR seen_at < ?2) ORDER BY serial""",
        [values.time_text(start), values.time_text(end)],
    )
    for row in rows:
        party = Party(row["device"], row["session"], row["arm"])
        yield impression_in(row, party), datetime.fromisoformat(row["seen_at"])


def car_in(row: sqlite3.Row) -> Exposure:
    day = date.fromisoformat(row["business_day"])
    return Exposure(row["number"], day, row["period"], row["arm"], row["instead_of"])


def impression_in(row: sqlite3.Row, viewer: Viewer) -> Impression[Viewer]:
    basket, items = (values.from_json(row[name], tuple[str, ...]) for name in ("basket", "items"))
    replaced = values.from_json(row["replaces"], list[tuple[str, int]])
    places = range(len(items) if replaced else 0)
    replaces = tuple(tuple(id for id, at in replaced if at == place) for place in places)
    probabilities = values.from_json(row["probabilities"], tuple[float, ...])
    return Impression(
        viewer, basket, items, row["source"], probabilities, replaces, row["affinities"]
    )


def _columns(impression: AnyImpression) -> dict[str, object]:
    replaced = [(id, place) for place, ids in enumerate(impression.replaces) for id in ids]
    lists = {
        "basket": impression.basket,
        "items": impression.items,
        "probabilities": impression.probabilities,
        "replaces": replaced,
    }
    plain = {"source": impression.source, "affinities": impression.affinities}
    return {**{name: values.json_text(listed) for name, listed in lists.items()}, **plain}
