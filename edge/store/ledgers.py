"""A period's outcomes, joined to the arms that were assigned."""

from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from edge.experiments.arms import AnyPeriod, BoardArm, BoardExperiment, MenuArm, MenuExperiment
from edge.experiments.ledger import Ledger, Values
from edge.experiments.verdict import TOLERATED
from edge.restaurant.sequence import SWITCHED_OFF
from edge.restaurant.settings import Settings
from edge.restaurant.targets import LONGEST_VISIT_S, SHORTEST_RATED_S, Target
from edge.store import pruning, values

SESSIONS_OF_PERIOD = f"""sequences JOIN sessions ON (sessions.device, sessions.id, sequence_id)
    = (sequences.device, session, sequences.id)
    WHERE period = :period AND sequences.arm != '{SWITCHED_OFF}'"""
HAS_OFFERS = "EXISTS (SELECT 1 FROM offers WHERE car = cars.serial)"  # the oldest have lost theirs
CARS_OF_PERIOD = "cars JOIN orders USING (number, business_day) WHERE period = :period"

# A long period has many rows, so each is kept small.
_ARMS = np.array([arm.value for arm in (*MenuArm, *BoardArm)], object)
_ARM_NUMBER = (
    "CASE {} " + " ".join(f"WHEN '{arm}' THEN {n}" for n, arm in enumerate(_ARMS)) + " END"
)
_ROW = np.dtype(
    [
        ("arm", np.int8),
        ("fell_back", bool),
        ("abandoned", bool),
        ("covers", np.int16),
        ("at", float),
        *((name, np.float32) for name in ("revenue", "margin", "seconds", "stars")),
    ]
)
_SESSIONS = f"""
    SELECT {_ARM_NUMBER.format("coalesce(instead_of, sequences.arm)")},
        instead_of NOT NULL, abandoned, coalesce(covers, 0),
        strftime('%s', started_at) + 0, revenue, margin, duration_s,
        (ifnull(food_stars, 0) + ifnull(drinks_stars, 0) + ifnull(service_stars, 0)
            + ifnull(menu_stars, 0))
        / ((food_stars NOT NULL) + (drinks_stars NOT NULL) + (service_stars NOT NULL)
            + (menu_stars NOT NULL))
    FROM {SESSIONS_OF_PERIOD} ORDER BY sequences.rowid"""
_CARS = f"""
    SELECT {_ARM_NUMBER.format("coalesce(instead_of, arm)")}, instead_of NOT NULL, abandoned, 0,
        strftime('%s', coalesce(at, seen_at)) + 0, revenue,
        NULL, NULL, NULL
    FROM {CARS_OF_PERIOD} ORDER BY cars.serial"""
_QUARTER_HOUR_S = 900  # every zone's offset is a multiple of it


def of_period(db: Database, period: AnyPeriod, settings: Settings) -> Ledger:
    sql = _SESSIONS if isinstance(period.experiment, MenuExperiment) else _CARS
    rows = np.fromiter(map(tuple, db.execute(sql, {"period": period.id})), _ROW)
    days, dayparts = _calendar(rows["at"], settings)
    fell_back, covers, abandoned = (rows[n].copy() for n in ("fell_back", "covers", "abandoned"))
    targets = {period.experiment.target, *TOLERATED}
    outcomes, arms = {target: _outcome(rows, target) for target in targets}, rows["arm"].copy()
    del rows
    days, dayparts = days.copy(), dayparts.astype(np.int8)
    return Ledger(_ARMS[arms], fell_back, days, dayparts, covers, abandoned, outcomes)


def unmatched(db: Database, period: AnyPeriod, ended_at: datetime | None) -> int:
    """Sessions that arrived in the period with no sequence served, or its cars with no order."""
    sql = """SELECT count(*) FROM cars LEFT JOIN orders USING (number, business_day)
             WHERE period = :period AND orders.serial IS NULL"""
    if isinstance(period.experiment, MenuExperiment):
        sql = """SELECT count(*) FROM sessions WHERE arm IS NULL
                 AND received_at >= :start AND (:end IS NULL OR received_at < :end)"""
    times = {"start": values.time_text(period.started_at), "end": values.time_text(ended_at)}
    logged = int(db.execute(sql, {"period": period.id} | times).fetchone()[0])
    return logged + pruning.forgotten(db, BoardExperiment.surface, period.id)


def _outcome(rows: NDArray[np.void], target: Target) -> Values:
    """A party that walked out spent nothing. Leaving it out would hide that an arm drove it off."""
    stayed = ~rows["abandoned"]
    match target:
        case Target.TAB_VALUE | Target.MARGIN:
            return np.asarray(rows["margin" if target is Target.MARGIN else "revenue"] * stayed)
        case Target.DURATION:
            return np.where(stayed & (rows["seconds"] <= LONGEST_VISIT_S), rows["seconds"], np.nan)
        case Target.REVENUE_RATE:
            seconds = _outcome(rows, Target.DURATION)
            return np.asarray(
                60 * rows["revenue"] / np.where(seconds >= SHORTEST_RATED_S, seconds, np.nan)
            )
        case Target.FEEDBACK:
            return np.where(stayed, rows["stars"], np.nan)


def _calendar(times: Values, settings: Settings) -> NDArray[np.int32]:
    """Each time's business day and daypart, as two rows of numbers."""

    def place(quarter: float) -> tuple[int, int]:
        moment = datetime.fromtimestamp(quarter * _QUARTER_HOUR_S, UTC)
        return settings.business_day(moment).toordinal(), settings.daypart(moment).number

    # Rows come nearly in order of time, so a small cache spares most of the work.
    places = map(lru_cache(maxsize=256)(place), map(float, times // _QUARTER_HOUR_S))
    return np.fromiter(places, (np.int32, 2), len(times)).T
