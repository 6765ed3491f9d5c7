"""The owner's rules, kept as one document."""

from sqlite_utils import Database

from edge.restaurant.house_rules import HouseRules
from edge.store import restaurant, values


def current(db: Database) -> HouseRules:
    return values.from_json(db.execute("SELECT rules FROM restaurant").fetchone()[0], HouseRules)


def put(db: Database, rules: HouseRules) -> None:
    if rules != current(db):
        db.execute("UPDATE restaurant SET rules = ?", [values.json_text(rules)])
        restaurant.setup_changed(db)
