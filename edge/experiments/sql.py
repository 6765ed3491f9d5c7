"""Each experiment's settings over time, and the arms that were stopped."""

import sqlite3
from datetime import datetime

from edge.core.errors import NotFound
from edge.core.settings import now
from edge.db import Tx, restaurant, values
from edge.experiments.model.arms import (
    AnyPeriod,
    BoardExperiment,
    Experiment,
    MenuExperiment,
    Period,
    Stop,
    are_alike,
)
from edge.experiments.model.targets import Target


def current_period(tx: Tx, kind: type[Experiment]) -> Period[Experiment]:
    sql = "SELECT * FROM periods WHERE surface = ? ORDER BY id DESC LIMIT 1"
    return _period(tx, tx.execute(sql, [kind.surface]).fetchone(), kind)


def both(tx: Tx) -> list[AnyPeriod]:
    """The running period of each experiment."""
    return [current_period(tx, MenuExperiment), current_period(tx, BoardExperiment)]


def period_by_id(tx: Tx, id: int) -> AnyPeriod:
    if (row := tx.execute("SELECT * FROM periods WHERE id = ?", [id]).fetchone()) is None:
        raise NotFound("unknown_period", "there is no period {id}", field="period", id=id)
    if row["surface"] == MenuExperiment.surface:
        return _period(tx, row, MenuExperiment)
    return _period(tx, row, BoardExperiment)


def neighbours(tx: Tx, period: AnyPeriod) -> tuple[int | None, datetime | None]:
    """The id of the same experiment's period before this one, and when this one ended."""
    previous, ended_at = tx.execute(
        """SELECT (SELECT max(id) FROM periods WHERE surface = ?1 AND id < ?2),
                  (SELECT started_at FROM periods WHERE surface = ?1 AND id > ?2 ORDER BY id)""",
        [period.experiment.surface, period.id],
    ).fetchone()
    return previous, values.optional_time(ended_at)


def start(tx: Tx, experiment: Experiment, at: datetime | None = None) -> None:
    row = {
        "surface": experiment.surface,
        "started_at": values.time_text(at or now()),
        "experiment": values.json_text(experiment),
    }
    values.insert(tx, "periods", row)
    restaurant.setup_changed(tx)


def start_both_anew(tx: Tx) -> None:
    start(tx, current_period(tx, MenuExperiment).experiment)
    start(tx, current_period(tx, BoardExperiment).experiment)


def change(tx: Tx, experiment: Experiment, at: datetime) -> bool:
    """The settings already in force start nothing, unless it is to give a stopped arm a new try."""
    period = current_period(tx, type(experiment))
    if starts := not are_alike(period.experiment, experiment) or bool(period.stops):
        start(tx, experiment, at)
    return starts


def stop(tx: Tx, period: int, arm: str, stop: Stop) -> None:
    row = stop._asdict() | {"period": period, "arm": arm, "at": values.time_text(stop.at)}
    values.insert(tx, "stops", row, "IGNORE")
    restaurant.setup_changed(tx)


def resume(tx: Tx, period: int, arm: str) -> None:
    tx.execute("DELETE FROM stops WHERE period = ? AND arm = ?", [period, arm])
    restaurant.setup_changed(tx)


def _period(tx: Tx, row: sqlite3.Row, kind: type[Experiment]) -> Period[Experiment]:
    stops = tx.execute("SELECT arm, at, reason, measure FROM stops WHERE period = ?", [row["id"]])
    return Period(
        row["id"],
        values.from_json(row["experiment"], kind),
        datetime.fromisoformat(row["started_at"]),
        {
            arm: Stop(datetime.fromisoformat(at), reason, Target(measure))
            for arm, at, reason, measure in stops
        },
    )
