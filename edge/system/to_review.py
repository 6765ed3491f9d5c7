"""What a manager must check after a restore or a repair. It stays until one of them confirms."""

from edge.db import Tx, restaurant, values


def pending(tx: Tx) -> list[str]:
    return values.from_json(tx.execute("SELECT to_review FROM restaurant").fetchone()[0], list[str])


def ask(tx: Tx, *sentences: str) -> None:
    put(tx, list(dict.fromkeys([*pending(tx), *sentences])))


def put(tx: Tx, sentences: list[str]) -> None:
    tx.execute("UPDATE restaurant SET to_review = ?", [values.json_text(sentences)])
    restaurant.setup_changed(tx)
