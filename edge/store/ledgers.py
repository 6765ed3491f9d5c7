"""A period's outcomes, joined to the arms that were assigned."""

from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from edge.experiments.arms import AnyPeriod, MenuExperiment
from edge.experiments.ledger import Ledger, Values
from edge.restaurant.sequence import SWITCHED_OFF
from edge.restaurant.settings import Settings
from edge.restaurant.targets import LONGEST_VISIT_S, SHORTEST_RATED_S, Target
from edge.store import values

SESSIONS_OF_PERIOD = f"""sequences JOIN sessions ON (sessions.device, sessions.id, sequence_id)
    = (sequences.device, session, sequences.id)
    WHERE period = :period AND sequences.arm != '{SWITCHED_OFF}'"""
CARS_OF_PERIOD = "cars JOIN orders USING (number, business_day) WHERE period = :period"

_ROW = np.dtype(
    [("arm", "U12"), ("fell_back", bool), ("abandoned", bool), ("covers", np.int64)]
    + [(name, float) for name in ("at", "revenue", "margin", "seconds", "stars")]
)
_SESSIONS = f"""
    SELECT coalesce(instead_of, sequences.arm), instead_of NOT NULL, abandoned, coalesce(covers, 0),
        strftime('%s', started_at) + 0, revenue, margin, duration_s,
        (ifnull(food_stars, 0) + ifnull(drinks_stars, 0) + ifnull(service_stars, 0)
            + ifnull(menu_stars, 0))
        / ((food_stars NOT NULL) + (drinks_stars NOT NULL) + (service_stars NOT NULL)
            + (menu_stars NOT NULL))
    FROM {SESSIONS_OF_PERIOD} ORDER BY sequences.rowid"""
_CARS = f"""
    SELECT coalesce(instead_of, arm), instead_of NOT NULL, abandoned, 0,
        strftime('%s', coalesce(at, seen_at)) + 0, revenue,
        NULL, NULL, NULL
    FROM {CARS_OF_PERIOD} ORDER BY cars.serial"""
_QUARTER_HOUR_S = 900  # every zone's offset is a multiple of it


def of_period(db: Database, period: AnyPeriod, settings: Settings) -> Ledger:
    sql = _SESSIONS if isinstance(period.experiment, MenuExperiment) else _CARS
    rows = np.fromiter(map(tuple, db.execute(sql, {"period": period.id})), _ROW)
    days, dayparts = _calendar(rows["at"], settings)
    about = rows["fell_back"], days, dayparts, rows["covers"]
    return Ledger(rows["arm"], *about, rows["abandoned"], _outcomes(rows))


def unmatched(db: Database, period: AnyPeriod, ended_at: datetime | None) -> int:
    """Sessions that arrived in the period with no sequence served, or its cars with no order."""
    sql = """SELECT count(*) FROM cars LEFT JOIN orders USING (number, business_day)
             WHERE period = :period AND orders.serial IS NULL"""
    if isinstance(period.experiment, MenuExperiment):
        sql = """SELECT count(*) FROM sessions WHERE arm IS NULL
                 AND received_at >= :start AND (:end IS NULL OR received_at < :end)"""
    times = {"start": values.time_text(period.started_at), "end": values.time_text(ended_at)}
    return int(db.execute(sql, {"period": period.id} | times).fetchone()[0])


def _outcomes(rows: NDArray[np.void]) -> dict[Target, Values]:
    """A party that walked out spent nothing. Leaving it out would hide that an arm drove it off."""
    stayed = ~rows["abandoned"]
    seconds = np.where(stayed & (rows["seconds"] <= LONGEST_VISIT_S), rows["seconds"], np.nan)
    return {
        Target.TAB_VALUE: rows["revenue"] * stayed,
        Target.MARGIN: rows["margin"] * stayed,
        Target.DURATION: seconds,
        Target.REVENUE_RATE: 60
        * rows["revenue"]
        / np.where(seconds >= SHORTEST_RATED_S, seconds, np.nan),
        Target.FEEDBACK: np.where(stayed, rows["stars"], np.nan),
    }


def _calendar(times: Values, settings: Settings) -> NDArray[np.int64]:
    """Each time's business day and daypart, as two rows of numbers."""

    def place(quarter: float) -> tuple[int, int]:
        moment = datetime.fromtimestamp(quarter * _QUARTER_HOUR_S, UTC)
        return settings.business_day(moment).toordinal(), settings.daypart(moment).number

    quarters, which = np.unique(times // _QUARTER_HOUR_S, return_inverse=True)
    return np.fromiter(map(place, quarters.tolist()), (np.int64, 2))[which].T
