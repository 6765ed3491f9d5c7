"""A menu as the worlds know it: the categories of `GET /v1/menu`, where an item may have a cost."""

from collections.abc import Sequence
from typing import Any

Listed = dict[str, Any]  # a category or an item
Categories = Sequence[Listed]


def items_of(menu: Categories) -> dict[str, Listed]:
    return {item["id"]: item for category in menu for item in category["items"]}


def priced(id: str, name: str, price: int, cost_share: float) -> Listed:
    return {"id": id, "name": name, "price": price, "cost": round(price * cost_share)}
