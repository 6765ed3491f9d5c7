"""Each experiment's settings over time."""

import msgspec
from sqlite_utils import Database

from edge.experiments.arms import BoardExperiment, Experiment, MenuExperiment, Period
from edge.restaurant.settings import now
from edge.store import restaurant, values

_SURFACES = {MenuExperiment: "menu", BoardExperiment: "board"}


def current(db: Database, kind: type[Experiment]) -> Period[Experiment]:
    sql = "SELECT id, experiment FROM periods WHERE surface = ? ORDER BY id DESC LIMIT 1"
    row = db.execute(sql, [_SURFACES[kind]]).fetchone()
    return Period(row["id"], msgspec.json.decode(row["experiment"], type=kind))


def start(db: Database, experiment: Experiment) -> None:
    row = {
        "surface": _SURFACES[type(experiment)],
        "started_at": values.time_text(now()),
        "experiment": values.json_text(experiment),
    }
    values.insert(db, "periods", row)
    restaurant.setup_changed(db)


def change(db: Database, experiment: Experiment) -> None:
    """Sending the settings already in force starts nothing, so a retry moves nobody's arm."""
    if current(db, type(experiment)).experiment != experiment:
        start(db, experiment)
