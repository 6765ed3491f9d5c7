"""A period's outcomes, joined to the arms that were assigned, and the trade before it."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.core.settings import Settings, now
from edge.db import Tx, values
from edge.experiments.model.arms import AnyPeriod, BoardExperiment, MenuExperiment
from edge.experiments.model.forecast import Basis
from edge.experiments.model.judgement import TOLERATED
from edge.experiments.model.outcomes import SHUFFLED, SOURCES, Outcomes, Values
from edge.experiments.model.targets import Target, target_value
from edge.impressions.model import SWITCHED_OFF
from edge.impressions.sql import pruning
from edge.sales.sql.sales import Kind

_NOT_VOID = "by_manager IS NOT 'void'"
# A long period has many rows, so each is kept small.
_NAMES = np.array([None, *SOURCES], object)
_NUMBER = (
    "CASE {} " + " ".join(f"WHEN '{s}' THEN {n}" for n, s in enumerate(SOURCES, 1)) + " ELSE 0 END"
)
_FIGURES = ("revenue", "seconds", "stars", "margin")
_ROW = np.dtype(
    [
        ("arm", np.int8),  # 0 under the owner's switch, and for a car whose order has not come
        ("source", np.int8),
        ("fell_back", bool),
        ("abandoned", bool),
        ("covers", np.int16),
        ("serial", np.uint32),
        ("first_value", np.float32),
        ("at", float),
        *((name, np.float32) for name in _FIGURES),
    ]
)
_QUARTER_HOUR_S = 900  # every zone's offset is a multiple of it
# Its tablet has finished, but what it spent is not known yet. It has not walked out.
_BILL_IS_OPEN = """abandoned AND EXISTS (
    SELECT 1 FROM parties JOIN bills ON bills.id = parties.bill
    WHERE parties.device = sessions.device AND parties.session = sessions.id AND closed_at IS NULL
)"""
_SERVED_SESSIONS = f"""sequences JOIN booked_sessions AS sessions
    ON (sessions.device, sessions.id, sequence_id) = (sequences.device, session, sequences.id)
    WHERE period = :period AND sequences.rowid > :after AND sequences.rowid <= :last
        AND {_NOT_VOID} AND NOT ({_BILL_IS_OPEN})"""
SESSIONS_OF_PERIOD = f"{_SERVED_SESSIONS} AND sequences.arm != '{SWITCHED_OFF}'"
_SERVED_CARS = f"""cars LEFT JOIN booked_orders AS orders USING (number, business_day)
    WHERE period = :period AND cars.serial > :after AND cars.serial <= :last AND {_NOT_VOID}"""
CARS_OF_PERIOD = f"{_SERVED_CARS} AND orders.serial NOT NULL"
_OF_A_SESSION = """abandoned, coalesce(covers, 0), sessions.serial, 0,
    strftime('%s', started_at) + 0, revenue, duration_s,
    (ifnull(food_stars, 0) + ifnull(drinks_stars, 0) + ifnull(service_stars, 0)
        + ifnull(menu_stars, 0))
    / ((food_stars NOT NULL) + (drinks_stars NOT NULL) + (service_stars NOT NULL)
        + (menu_stars NOT NULL)), margin"""
_OF_A_CAR = """ifnull(abandoned, 0), 0, ifnull(orders.serial, 0), ifnull(first_value, 0),
    strftime('%s', coalesce(at, seen_at)) + 0, revenue, NULL, NULL, NULL"""
_SESSIONS = f"""
    SELECT {_NUMBER.format("coalesce(instead_of, sequences.arm)")},
        {_NUMBER.format(f"iif(sequences.shuffled, '{SHUFFLED}', sequences.arm)")},
        instead_of NOT NULL, {_OF_A_SESSION}
    FROM {_SERVED_SESSIONS} ORDER BY sequences.rowid"""
_CARS = f"""
    SELECT {_NUMBER.format("iif(orders.serial IS NULL, '', coalesce(instead_of, arm))")},
        {_NUMBER.format("best_source")}, instead_of NOT NULL, {_OF_A_CAR}
    FROM {_SERVED_CARS} ORDER BY cars.serial"""
_ANY_ARM = "1, 0, 0"
_LATEST_SESSIONS = f"""SELECT {_ANY_ARM}, {_OF_A_SESSION} FROM booked_sessions AS sessions
    WHERE {_NOT_VOID} AND NOT ({_BILL_IS_OPEN}) ORDER BY started_at DESC"""
_LATEST_CARS = f"""SELECT {_ANY_ARM}, {_OF_A_CAR}
    FROM cars CROSS JOIN booked_orders AS orders USING (number, business_day)
    WHERE {_NOT_VOID} ORDER BY cars.serial DESC"""
_LATEST_ORDERS = f"""SELECT {_ANY_ARM}, abandoned, 0, serial, 0,
        ifnull(strftime('%s', coalesce(at, business_day)), 0) + 0, revenue, NULL, NULL, NULL
    FROM booked_orders WHERE business_day {{}} '' AND NOT is_refund AND {_NOT_VOID}
    ORDER BY business_day DESC, at DESC"""
_PLACES = {
    "session": f"SELECT sequences.rowid FROM {_SERVED_SESSIONS}",
    "order": f"SELECT cars.serial FROM {CARS_OF_PERIOD}",
}
_FIRST_STORED_AFTER = {
    "session": """SELECT min(sequences.rowid) FROM sessions CROSS JOIN sequences
        ON (sequences.device, session) = (sessions.device, sessions.id)
        WHERE serial > ? AND period = ?""",
    "order": """SELECT min(cars.serial) FROM orders CROSS JOIN cars USING (number, business_day)
        WHERE orders.serial > ? AND period = ?""",
}
_MOST_LATEST, _FEWEST_LATEST = 3_000, 500
_RECENT_S = 8 * 7 * 24 * 3600


class Span(NamedTuple):
    """Some places in the log of sequences or of cars."""

    after: int = 0
    last: int = 2**62

    def of(self, period: AnyPeriod) -> dict[str, int]:
        """A query's parameters."""
        return self._asdict() | {"period": period.id}


def kind_of(period: AnyPeriod) -> Kind:
    return "session" if isinstance(period.experiment, MenuExperiment) else "order"


def of_period(tx: Tx, period: AnyPeriod, settings: Settings, span: Span) -> Outcomes:
    sql = _SESSIONS if isinstance(period.experiment, MenuExperiment) else _CARS
    return _outcomes(_read(tx, sql, span.of(period)), period, settings)


def next_block(tx: Tx, period: AnyPeriod, after: int, records: int) -> Span | None:
    """The places of that many records, if as many again follow."""
    sql = f"{_PLACES[kind_of(period)]} ORDER BY 1 LIMIT 1 OFFSET :skipped"
    given = Span(after).of(period)
    if not tx.execute(sql, given | {"skipped": 2 * records - 1}).fetchone():
        return None
    return Span(after, tx.execute(sql, given | {"skipped": records - 1}).fetchone()[0])


def first_stored_after(tx: Tx, period: AnyPeriod, serial: int) -> int | None:
    """The earliest place whose session or order has come or changed since that serial."""
    (place,) = tx.execute(_FIRST_STORED_AFTER[kind_of(period)], [serial, period.id]).fetchone()
    return int(place) if place else None


def latest(tx: Tx, period: AnyPeriod, basis: Basis, settings: Settings) -> Outcomes:
    """Records of any period or of none, the newest first, and all as if in one arm."""
    sql = _LATEST_ORDERS.format(">" if basis is Basis.ORDERS else "=")
    if basis is Basis.EARLIER:
        sql = _LATEST_SESSIONS if isinstance(period.experiment, MenuExperiment) else _LATEST_CARS
    rows = _read(tx, f"{sql} LIMIT :most", {"most": _MOST_LATEST})
    if len(rows) > _FEWEST_LATEST:
        since = min(rows["at"][0] - _RECENT_S, rows["at"][_FEWEST_LATEST])
        rows = rows[rows["at"] >= since]
    if len(rows) == _MOST_LATEST:  # the oldest day is cut short, and would pass for a quiet one
        days, _ = _calendar(rows["at"], settings)
        rows = rows[(days != days[-1]) | (days == days[0])]
    return _outcomes(rows, period, settings)


def _read(tx: Tx, sql: str, given: dict[str, int]) -> NDArray[np.void]:
    return np.fromiter(map(tuple, tx.execute(sql, given)), _ROW)


def _outcomes(rows: NDArray[np.void], period: AnyPeriod, settings: Settings) -> Outcomes:
    (days, dayparts), counted = _calendar(rows["at"], settings), rows["arm"] > 0
    targets = {period.experiment.target, *TOLERATED}
    uncounted = days[~counted]
    if is_board := isinstance(period.experiment, BoardExperiment):
        # Where a day's orders have come, a car without one bought nothing.
        uncounted = uncounted[~np.isin(uncounted, days[counted])]
    return Outcomes(
        arms=_NAMES[rows["arm"][counted]],
        fell_back=rows["fell_back"][counted],
        days=days[counted],
        dayparts=dayparts[counted].astype(np.int8),
        covers=rows["covers"][counted],
        abandoned=rows["abandoned"][counted],
        values={target: _outcome(rows, target)[counted] for target in targets},
        uncounted_days=uncounted,
        sources=rows["source"][counted],
        serials=rows["serial"][counted],
        first_values=rows["first_value"][counted] if is_board else np.zeros(0),
    )


def without_order(tx: Tx, period: AnyPeriod, span: Span) -> int:
    sql = f"SELECT count(*) FROM {_SERVED_CARS} AND orders.serial IS NULL"
    return int(tx.execute(sql, span.of(period)).fetchone()[0])


def unmatched(tx: Tx, period: AnyPeriod, ended_at: datetime | None, span: Span) -> int:
    """Sessions that arrived in the period with no sequence served, or cars with no order."""
    if isinstance(period.experiment, BoardExperiment):
        forgotten = pruning.forgotten(tx, BoardExperiment.surface, period.id)
        return without_order(tx, period, span) + forgotten
    sql = f"""SELECT count(*) FROM booked_sessions WHERE arm IS NULL AND {_NOT_VOID}
              AND received_at >= ?1 AND (?2 IS NULL OR received_at < ?2)"""
    times = list(map(values.time_text, (period.started_at, ended_at)))
    return int(tx.execute(sql, times).fetchone()[0])


def forgotten_bills(tx: Tx, period: AnyPeriod, opened_before: datetime) -> int:
    """The period's parties whose bill has been open since before then."""
    sql = """SELECT count(*) FROM bills CROSS JOIN parties ON parties.bill = bills.id
             CROSS JOIN sequences USING (device, session)
             WHERE closed_at IS NULL AND opened_at < ? AND period = ?"""
    return int(tx.execute(sql, [values.time_text(opened_before), period.id]).fetchone()[0])


def has_served(tx: Tx, period: AnyPeriod, arm: str) -> bool:
    log = "sequences" if isinstance(period.experiment, MenuExperiment) else "cars"
    sql = f"SELECT 1 FROM {log} WHERE period = ? AND arm = ?"
    return bool(tx.execute(sql, [period.id, arm]).fetchone())


def _outcome(rows: NDArray[np.void], target: Target) -> Values:
    """A party that walked out spent nothing. Leaving it out would hide that an arm drove it off."""
    stayed, found = ~rows["abandoned"], target_value(target, *(rows[name] for name in _FIGURES))
    is_money = target in (Target.TAB_VALUE, Target.MARGIN)
    return np.asarray(found * stayed) if is_money else np.where(stayed, found, np.nan)


def _calendar(times: Values, settings: Settings) -> NDArray[np.int32]:
    """Each time's business day and daypart, as two rows of numbers."""

    def place(steps: float) -> tuple[int, int]:
        moment = datetime.fromtimestamp(steps * step, UTC)
        return settings.business_day(moment).toordinal(), settings.daypart(moment).number

    seasons = (now() + timedelta(days) for days in (0, 91, 182, 273))
    is_on_the_hour = all(settings.to_local(moment).minute == moment.minute for moment in seasons)
    step = 3600 if is_on_the_hour else _QUARTER_HOUR_S
    # Rows come nearly in order of time, so a small cache spares most of the work.
    places = map(lru_cache(maxsize=256)(place), map(float, times // step))
    return np.fromiter(places, (np.int32, 2), len(times)).T
