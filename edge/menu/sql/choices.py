"""Choices that have left the menu. A device with an older menu may still sell one."""

from typing import Any

from edge.db import Tx, values
from edge.menu.model.allergens import Allergen
from edge.menu.model.menu import Choice, Menu

_Allergens: Any = tuple[Allergen, ...] | None


def note_retired(tx: Tx, before: Menu, after: Menu) -> None:
    gone = (choice for id, choice in before.choices.items() if id not in after.choices)
    rows = [(c.id, c.price, c.name, values.json_text(c.allergens)) for c in gone]
    tx.conn.executemany("REPLACE INTO retired_choices VALUES (?, ?, ?, ?)", rows)


def all_retired(tx: Tx) -> dict[str, Choice]:
    """With the allergens that they last had. Some may be back on the menu."""
    return {
        id: Choice(id, name, price, values.from_json(allergens, _Allergens))
        for id, price, name, allergens in tx.execute("SELECT * FROM retired_choices")
    }


def retired(tx: Tx, id: str) -> Choice | None:
    """With the name and price that it last had."""
    row = tx.execute("SELECT id, name, price FROM retired_choices WHERE id = ?", [id]).fetchone()
    return Choice(*row) if row else None
