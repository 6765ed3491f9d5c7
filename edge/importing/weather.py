"""Daily or hourly weather records, which training joins to the orders."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from statistics import fmean

from sqlite_utils.utils import chunks

from edge.core.errors import BadCell, BadInput
from edge.core.settings import Settings
from edge.core.wording import Notice, counted, notice
from edge.db import Db, restaurant
from edge.importing import DRY_RUN
from edge.importing.tabular import bad_rows, sources
from edge.importing.tabular.cells import is_missing
from edge.importing.tabular.dates import read_times
from edge.importing.tabular.header import Layout
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.importing.tabular.sources import Source
from edge.importing.tabular.table import Table, read_table
from edge.runtime import jobs
from edge.sales.sql import orders, outbox
from edge.weather import sql as weather_sql
from edge.weather.model import Reading, weather_word

HEADINGS = {
    "date": ("date", "timestamp", "datetime", "date time", "day"),
    "time": ("time", "hour"),
    "weather": ("weather", "conditions", "condition", "weather main", "summary"),
    "code": ("weather code",),
    "temperature": (
        *("temperature", "temp", "mean temp", "mean temperature", "temperature c", "temp c"),
        *("temperature f", "temp f", "temperature 2m", "temperature 2m mean"),
        *("hourly dry bulb temperature", "tavg"),
    ),
    "highest": ("max temp", "temp max", "max temperature", "temperature 2m max", "tmax", "high"),
    "lowest": ("min temp", "temp min", "min temperature", "temperature 2m min", "tmin", "low"),
    "precipitation": ("precipitation", "precipitation sum", "precip", "prcp", "rain", "rainfall"),
    "cloud": ("cloud cover", "cloud cover mean", "clouds", "cloudiness"),
}
_NUMBER = re.compile(r"([-+]?(?:\d{1,6}(?:[.,]\d*)?|[.,]\d+)) ?(°? ?[CF]?|%|mm|in)", re.IGNORECASE)
_FAHRENHEIT = re.compile(r"(?<![a-z])(f|fahrenheit)\b", re.IGNORECASE)
_INCHES = re.compile(r"(?<![a-z])(in|inch|inches)\b", re.IGNORECASE)
_CELSIUS = re.compile(r"(?<![a-z])(c|celsius)\b", re.IGNORECASE)
_MILLIMETRES = re.compile(r"(?<![a-z])mm\b", re.IGNORECASE)
_CELSIUS_RANGE = (-60, 57)
_LIKELIER_FAHRENHEIT = 43
# The World Meteorological Organization's codes, as Open-Meteo gives them. The rest are rain.
_CODES = {"clear": (0, 1), "cloudy": (2, 3, 45, 48), "snow": (71, 73, 75, 77, 85, 86)}
_WET_DAY_MM, _WET_HOUR_MM = 1, 0.1
_CLOUDY_SHARE = 0.6
_READINGS_AT_ONCE = 2_000

Column = list[float | None]
Readings = dict[date | datetime, Reading]


def _read(path: Path, settings: Settings, options: Options) -> tuple[Table, Readings]:
    with sources.opened(path, options) as source:
        return bad_rows.around(options, lambda: _readings(source, settings, options))


def _readings(source: Source, settings: Settings, options: Options) -> tuple[Table, Readings]:
    path, table = source.path, read_table(source, Layout(HEADINGS), options)
    table.options = replace(options, timezone=options.timezone or _stated_zone(source))
    if not table.cells.keys() & {"date", "time"}:
        raise BadInput("no_date_column", "{path}: no date column", path=path)
    stated_times, fahrenheit = read_times(table, settings), options.fahrenheit
    times = [when.at or when.day for when in map(stated_times.of, range(len(table)))]
    temperatures = _temperatures(table, fahrenheit)
    wet_mm = [_WET_HOUR_MM if isinstance(time, datetime) else _WET_DAY_MM for time in times]
    measured = map(_word, _rain_mm(table, fahrenheit), wet_mm, _cloud_shares(table), temperatures)
    coded = map(_coded_word, _numbers(table, "code", lambda code, unit: code))
    best_first = zip(table.parse("weather", _stated_word), coded, measured, strict=True)
    readings = map(Reading, (next(filter(None, words), None) for words in best_first), temperatures)
    rows = list(zip(times, readings, strict=True))
    if not (found := {time: reading for time, reading in rows if time and reading != Reading()}):
        raise BadInput(
            "no_readings",
            "{path}: no readings; head a column 'temperature', 'precipitation' or 'weather'",
            path=path,
        )
    if empty := sum(reading == Reading() for _, reading in rows):
        table.skipped["no reading"] = empty
    return table, found


def _stated_zone(source: Source) -> str | None:
    """Open-Meteo names it in a small table above the readings, and by default it is GMT."""
    for view in source.views:
        top = [row for _, row in source.top(view, 2)]
        about = dict(zip(*top, strict=False)) if len(top) == 2 else {}
        if {"utc_offset_seconds", "timezone"} <= about.keys():
            return str(about["timezone"])
    return None


def _coded_word(code: float | None) -> str | None:
    if code is None:
        return None
    return next((word for word, codes in _CODES.items() if code in codes), "rain")


def _stated_word(cell: str) -> str | None:
    if is_missing(cell):
        return None
    if not any(map(str.isalpha, cell)):
        raise BadCell("weather_code", "is a code; write a word such as rain, or remove that column")
    return weather_word(cell)[:32]


def _word(rain: float | None, wet: float, cloud: float | None, celsius: float | None) -> str | None:
    if rain is not None and rain >= wet:
        return "snow" if celsius is not None and celsius <= 0 else "rain"
    if cloud is None:
        return None if rain is None else "clear"
    return "cloudy" if cloud >= _CLOUDY_SHARE else "clear"


def _temperatures(table: Table, fahrenheit: bool) -> Column:
    def column(name: str) -> Column:
        def celsius(degrees: float, unit: str) -> float:
            converts = _FAHRENHEIT.search(unit) or (in_fahrenheit and "c" not in unit.casefold())
            degrees = round((degrees - 32) / 1.8, 2) if converts else degrees
            if degrees > _LIKELIER_FAHRENHEIT and not (converts or in_celsius):
                raise BadCell(
                    "may_be_fahrenheit", "may be Fahrenheit; put (F) or (C) in the heading"
                )
            if not _CELSIUS_RANGE[0] <= degrees <= _CELSIUS_RANGE[1]:
                raise BadCell("unlikely_temperature", "is not a likely temperature")
            return degrees

        in_celsius = _is_marked(table, name, _CELSIUS)
        in_fahrenheit = fahrenheit or _is_marked(table, name, _FAHRENHEIT)
        return _numbers(table, name, celsius)

    def mean(stated: float | None, high: float | None, low: float | None) -> float | None:
        return stated if stated is not None or high is None or low is None else fmean((high, low))

    return list(map(mean, column("temperature"), column("highest"), column("lowest")))


def _rain_mm(table: Table, fahrenheit: bool) -> Column:
    """Where temperatures are in Fahrenheit, rain is in inches unless it says otherwise."""
    degrees = ("temperature", "highest", "lowest")
    american = fahrenheit or any(_is_marked(table, name, _FAHRENHEIT) for name in degrees)
    inches = _is_marked(table, "precipitation", _INCHES)
    inches |= american and not _is_marked(table, "precipitation", _MILLIMETRES)
    return _numbers(table, "precipitation", lambda rain, unit: 25.4 * rain if inches else rain)


def _cloud_shares(table: Table) -> Column:
    """The largest value tells fractions from eighths of the sky, and those from percentages."""
    covers = _numbers(table, "cloud", lambda cover, unit: cover)
    most = max(filter(None, covers), default=0)
    whole = 100 if most > 9 or _is_marked(table, "cloud", re.compile("%")) else 8 if most > 1 else 1
    return [None if cover is None else cover / whole for cover in covers]


def _is_marked(table: Table, name: str, unit: re.Pattern[str]) -> bool:
    return any(map(unit.search, {table.headings.get(name, ""), *table.column(name)}))


def _numbers(table: Table, name: str, convert: Callable[[float, str], float]) -> Column:
    def read(cell: str) -> float | None:
        if is_missing(cell):
            return None
        if name == "precipitation" and cell.casefold() in ("t", "trace"):
            return 0
        if not (match := _NUMBER.fullmatch(cell.replace("\u2212", "-"))):
            raise BadCell("not_a_measure", "is not a number such as 12.5")
        return convert(float(match[1].replace(",", ".")), match[2])

    return table.parse(name, read)


@dataclass(frozen=True)
class WeatherImport:
    table: Table
    readings: Readings
    orders: int
    covered: int  # the orders that have a reading afterwards
    dry_run: bool


def import_weather(
    db: Db, path: Path, options: Options = NO_OPTIONS, *, dry_run: bool = False
) -> WeatherImport:
    with db.read() as tx:
        settings, times = restaurant.settings(tx), list(orders.times(tx))
    table, readings = _read(path, settings, options)
    with db.read() as tx:
        before, shares = weather_sql.PastWeather(tx, settings), outbox.is_open(tx)
    records = before.with_those_of(readings)
    if not dry_run:
        jobs.progress("Storing the readings")  # only once, as each batch shows at once
        _store(db, readings)
    if shares and not dry_run:  # an order carries its weather to head office
        for day in {day for at, day in times if day and records.at(at, day) != before.at(at, day)}:
            with db.write(background=True) as tx:
                outbox.resend_orders(tx, day)
    covered = sum(records.at(*when) != Reading() for when in times)
    return WeatherImport(table, readings, len(times), covered, dry_run)


def _store(db: Db, readings: Readings) -> None:
    """In short batches. Each reading stands alone, so a part of a file does no harm."""
    for batch in chunks(weather_sql.to_keep(readings).items(), _READINGS_AT_ONCE):
        with db.write(background=True) as tx:
            weather_sql.add(tx, dict(batch))
    with db.read() as tx:
        surplus = weather_sql.surplus(tx)
    for keys in chunks(surplus, _READINGS_AT_ONCE):
        with db.write(background=True) as tx:
            weather_sql.forget(tx, keys)


def summary(report: WeatherImport) -> list[Notice]:
    readings, days = report.readings.values(), [f"{when:%Y-%m-%d}" for when in report.readings]
    n, period = counted(len(readings), "reading"), f"{min(days)} to {max(days)}"
    found = [notice("weather_read", "Read {n}, from {period}.", n=n, period=period)]
    found += report.table.summary()
    if counts := Counter(reading.weather for reading in readings if reading.weather):
        words = ", ".join(f"{count:,} {word}" for word, count in counts.most_common(8))
        found.append(notice("weather_words", "Weather: {words}.", words=words))
    if degrees := [r.temperature_c for r in readings if r.temperature_c is not None]:
        span = f"{min(degrees):.1f} to {max(degrees):.1f}"
        found.append(notice("temperatures", "Temperature: {span} degrees Celsius.", span=span))
    n = f"{report.covered:,} of {counted(report.orders, 'stored order')}"
    have = "would have" if report.dry_run else "now have"
    found.append(notice("weather_coverage", "{n} {have} a reading.", n=n, have=have))
    return found + [DRY_RUN] * report.dry_run
