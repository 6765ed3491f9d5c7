"""What a manager must check after a restore or a repair. It stays until one of them confirms."""

from sqlite_utils import Database

from edge.db import restaurant, values


def pending(db: Database) -> list[str]:
    return values.from_json(db.execute("SELECT to_review FROM restaurant").fetchone()[0], list[str])


def ask(db: Database, *sentences: str) -> None:
    put(db, list(dict.fromkeys([*pending(db), *sentences])))


def put(db: Database, sentences: list[str]) -> None:
    db.execute("UPDATE restaurant SET to_review = ?", [values.json_text(sentences)])
    restaurant.setup_changed(db)
