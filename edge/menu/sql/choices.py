"""Choices that have left the menu. A device with an older menu may still sell one."""

from edge.db import Tx
from edge.menu.model.menu import Choice, Menu


def note_retired(tx: Tx, before: Menu, after: Menu) -> None:
    gone = [(c.id, c.price, c.name) for id, c in before.choices.items() if id not in after.choices]
    tx.conn.executemany("REPLACE INTO retired_choices VALUES (?, ?, ?)", gone)


def retired(tx: Tx, id: str) -> Choice | None:
    """With the name and price that it last had."""
    row = tx.execute("SELECT id, name, price FROM retired_choices WHERE id = ?", [id]).fetchone()
    return Choice(*row) if row else None
