"""Each experiment's settings over time, and the arms that were stopped."""

import sqlite3
from datetime import datetime

from sqlite_utils import Database

from edge.core.errors import NotFound
from edge.core.settings import now
from edge.db import restaurant, values
from edge.experiments.model.arms import (
    AnyPeriod,
    BoardExperiment,
    Experiment,
    MenuExperiment,
    Period,
    Stop,
    are_alike,
)


def current_period(db: Database, kind: type[Experiment]) -> Period[Experiment]:
    sql = "SELECT * FROM periods WHERE surface = ? ORDER BY id DESC LIMIT 1"
    return _period(db, db.execute(sql, [kind.surface]).fetchone(), kind)


def period_by_id(db: Database, id: int) -> AnyPeriod:
    if (row := db.execute("SELECT * FROM periods WHERE id = ?", [id]).fetchone()) is None:
        raise NotFound(f"there is no period {id}", "period")
    if row["surface"] == MenuExperiment.surface:
        return _period(db, row, MenuExperiment)
    return _period(db, row, BoardExperiment)


def neighbours(db: Database, period: AnyPeriod) -> tuple[int | None, datetime | None]:
    """The id of the same experiment's period before this one, and when this one ended."""
    previous, ended_at = db.execute(
        """SELECT (SELECT max(id) FROM periods WHERE surface = ?1 AND id < ?2),
                  (SELECT started_at FROM periods WHERE surface = ?1 AND id > ?2 ORDER BY id)""",
        [period.experiment.surface, period.id],
    ).fetchone()
    return previous, values.optional_time(ended_at)


def start(db: Database, experiment: Experiment, at: datetime | None = None) -> None:
    row = {
        "surface": experiment.surface,
        "started_at": values.time_text(at or now()),
        "experiment": values.json_text(experiment),
    }
    values.insert(db, "periods", row)
    restaurant.setup_changed(db)


def start_both_anew(db: Database) -> None:
    start(db, current_period(db, MenuExperiment).experiment)
    start(db, current_period(db, BoardExperiment).experiment)


def change(db: Database, experiment: Experiment, at: datetime) -> bool:
    """The settings already in force start nothing, unless it is to give a stopped arm a new try."""
    period = current_period(db, type(experiment))
    if starts := not are_alike(period.experiment, experiment) or bool(period.stops):
        start(db, experiment, at)
    return starts


def stop(db: Database, period: int, arm: str, reason: str, at: datetime | None = None) -> None:
    row = {"period": period, "arm": arm, "at": values.time_text(at or now()), "reason": reason}
    values.insert(db, "stops", row, "IGNORE")
    restaurant.setup_changed(db)


def resume(db: Database, period: int, arm: str) -> None:
    db.execute("DELETE FROM stops WHERE period = ? AND arm = ?", [period, arm])
    restaurant.setup_changed(db)


def _period(db: Database, row: sqlite3.Row, kind: type[Experiment]) -> Period[Experiment]:
    stops = db.execute("SELECT arm, at, reason FROM stops WHERE period = ?", [row["id"]])
    return Period(
        row["id"],
        values.from_json(row["experiment"], kind),
        datetime.fromisoformat(row["started_at"]),
        {arm: Stop(datetime.fromisoformat(at), reason) for arm, at, reason in stops},
    )
