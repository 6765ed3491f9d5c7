"""The board's settings, and the learned order that it holds."""

from datetime import datetime

from edge.boards.model.learned import LearnedOrder
from edge.boards.model.setup import Assignment, BoardSetup, DishOrder, Logo
from edge.db import Tx, restaurant, values

_Ids = tuple[str, ...]


def setup(tx: Tx) -> BoardSetup:
    if (row := tx.execute("SELECT * FROM board").fetchone()) is None:
        return BoardSetup()
    assignments = {
        id: Assignment(values.from_json(screens, tuple[int, ...]), values.from_json(items, _Ids))
        for id, screens, items in tx.execute("SELECT * FROM board_categories ORDER BY category")
    }
    return BoardSetup(
        screens=row["screens"],
        assignments=assignments,
        promoted=values.from_json(row["promoted"], _Ids),
        hidden=values.from_json(row["hidden"], _Ids),
        order=DishOrder(row["dish_order"]),
        background=row["background"],
        accent=row["accent"],
        logo=Logo(row["logo"], row["logo_colour"]) if row["logo"] else None,
    )


def put_setup(tx: Tx, new: BoardSetup) -> None:
    row = {
        "id": 1,
        "screens": new.screens,
        "promoted": values.json_text(new.promoted),
        "hidden": values.json_text(new.hidden),
        "dish_order": new.order.value,
        "background": new.background,
        "accent": new.accent,
        "logo": new.logo and new.logo.webp,
        "logo_colour": new.logo and new.logo.colour,
    }
    values.insert(tx, "board", row, "REPLACE")
    tx.execute("DELETE FROM board_categories")
    rows = ((id, *map(values.json_text, own)) for id, own in new.assignments.items())
    tx.conn.executemany("INSERT INTO board_categories VALUES (?, ?, ?)", rows)
    restaurant.setup_changed(tx)


def learned_order(tx: Tx) -> LearnedOrder | None:
    row = tx.execute("SELECT items, fixed_at FROM board_order").fetchone()
    return (
        LearnedOrder(values.from_json(row[0], _Ids), datetime.fromisoformat(row[1]))
        if row
        else None
    )


def put_learned_order(tx: Tx, order: LearnedOrder) -> None:
    row = {"items": values.json_text(order.items), "fixed_at": values.time_text(order.fixed_at)}
    values.insert(tx, "board_order", row | {"id": 1}, "REPLACE")
    restaurant.setup_changed(tx)
