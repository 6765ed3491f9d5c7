"""The weather: past readings by day or hour, and the one that is in force."""

from collections.abc import Iterable, Mapping
from copy import copy
from datetime import date, datetime, timedelta
from operator import itemgetter
from typing import NamedTuple

from edge.core.settings import Settings
from edge.db import Tx, restaurant, values
from edge.weather.model import Reading

KEPT = 200_000  # over twenty years of hours

_HOUR = timedelta(hours=1)


class Current(NamedTuple):
    reading: Reading
    set_at: datetime
    expires_at: datetime

    def at(self, moment: datetime) -> Reading:
        """Nothing before it was set either: after a power cut, the clock may be far behind."""
        return self.reading if self.set_at - _HOUR <= moment < self.expires_at else Reading()


class PastWeather:
    def __init__(self, tx: Tx, settings: Settings) -> None:
        self._settings = settings
        self._readings = {key: Reading(*rest) for key, *rest in tx.execute("SELECT * FROM weather")}

    def with_those_of(self, readings: Mapping[date | datetime, Reading]) -> "PastWeather":
        """As they will be once those are stored."""
        after = copy(self)
        after._readings = self._readings | {
            key: reading.filled_from(self._readings.get(key, Reading()))
            for key, reading in to_keep(readings).items()
        }
        return after

    def at(self, moment: datetime | None, day: date | None) -> Reading:
        """The nearest hour's, else the day's. An order with only a date is taken to be at noon."""
        if day is None or not self._readings:
            return Reading()
        moment = moment or self._settings.to_utc(datetime(day.year, day.month, day.day, 12))
        found, local_day = Reading(), self._settings.to_local(moment).date()
        for when in (moment, moment - _HOUR, moment + _HOUR, local_day):
            found = found.filled_from(self._readings.get(_key(when), Reading()))
        return found


def put(tx: Tx, readings: Mapping[date | datetime, Reading]) -> None:
    add(tx, to_keep(readings))
    forget(tx, surplus(tx))


def to_keep(readings: Mapping[date | datetime, Reading]) -> dict[str, Reading]:
    """The latest, each under its key."""
    found: dict[str, Reading] = {}
    for when, reading in readings.items():
        key = _key(when)
        found[key] = reading.filled_from(found.get(key, Reading()))
    return dict(sorted(found.items(), key=itemgetter(0))[-KEPT:])


def add(tx: Tx, readings: Mapping[str, Reading]) -> None:
    """A second file for the same time adds to what the first gave."""
    tx.conn.executemany(
        """INSERT INTO weather VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE
           SET weather = coalesce(?2, weather), temperature_c = coalesce(?3, temperature_c)""",
        [(key, *reading) for key, reading in readings.items()],
    )


def surplus(tx: Tx) -> list[str]:
    sql = "SELECT at FROM weather ORDER BY at DESC LIMIT -1 OFFSET ?"
    return [row[0] for row in tx.execute(sql, [KEPT])]


def forget(tx: Tx, keys: Iterable[str]) -> None:
    tx.conn.executemany("DELETE FROM weather WHERE at = ?", [(key,) for key in keys])


def set_current(tx: Tx, current: Current) -> None:
    tx.execute("UPDATE restaurant SET weather = ?", [values.json_text(current)])
    hours = range((current.expires_at - current.set_at) // _HOUR + 1)
    put(tx, {current.set_at + hour * _HOUR: current.reading for hour in hours})
    restaurant.setup_changed(tx)


def current(tx: Tx) -> Current | None:
    text = tx.execute("SELECT weather FROM restaurant").fetchone()[0]
    return values.from_json(text, Current) if text else None


def _key(when: date | datetime) -> str:
    if isinstance(when, datetime):
        return str(values.time_text(when + _HOUR / 2))[:13]
    return when.isoformat()
