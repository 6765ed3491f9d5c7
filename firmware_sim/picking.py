"""From a dish to a line that the menu allows: a meal's parts, then the options."""

import random
from collections import Counter
from collections.abc import Collection, Iterable

from firmware_sim.link import Json

_TAKE_AN_EXTRA = 0.25  # the chance of each further choice beyond a group's fewest


class Picker:
    """`menu` is as `GET /v1/menu` gives it. A plain dish takes nothing from the dice."""

    def __init__(self, menu: Json) -> None:
        self.items = {i["id"]: i for category in menu["categories"] for i in category["items"]}

    def on_sale(self, avoided: Collection[str] = ()) -> list[str]:
        return [id for id, item in self.items.items() if suits(item, avoided)]

    def lines(
        self, items: Iterable[str], dice: random.Random, avoided: Collection[str] = ()
    ) -> list[Json]:
        """A dish that cannot be had with anything that suits the party is left out."""
        lines = ((self._line(id, dice, avoided), n) for id, n in Counter(items).items())
        return [line | {"quantity": quantity} for line, quantity in lines if line]

    def plain_lines(self, items: Iterable[str]) -> list[Json]:
        """As from a till or an app that knows nothing of options."""
        return [
            {"item": id, "quantity": quantity, "price": self.items.get(id, {}).get("price")}
            for id, quantity in Counter(items).items()
        ]

    def _line(self, id: str, dice: random.Random, avoided: Collection[str]) -> Json:
        if not (item := self.items.get(id)):  # the sequence is newer than the menu
            return {"item": id, "price": None}
        parts = []
        for part in item.get("parts", ()):
            if not (offered := [one for one in part if suits(self.items.get(one), avoided)]):
                return None
            parts.append(dice.choice(offered))
        dishes = item, *(self.items[part] for part in parts)
        groups = {group["id"]: group for dish in dishes for group in dish.get("options", ())}
        options: list[Json] = []
        for group in groups.values():
            if (picked := _picked(group, dice, avoided)) is None:
                return None
            options += picked
        line = {"item": id, "price": item["price"] + sum(one["price"] for one in options)}
        details = {"options": [one["id"] for one in options], "choices": parts}
        return line | {key: ids for key, ids in details.items() if ids}


def _picked(group: Json, dice: random.Random, avoided: Collection[str]) -> list[Json] | None:
    offered = [choice for choice in group["choices"] if suits(choice, avoided)]
    if (count := group["min"]) > len(offered):
        return None
    while count < min(group["max"], len(offered)) and dice.random() < _TAKE_AN_EXTRA:
        count += 1
    return dice.sample(offered, count)


def suits(listed: Json, avoided: Collection[str]) -> bool:
    """Unknown allergens may be any."""
    if not (listed and listed["available"]):
        return False
    return not any(allergen in listed.get("allergens", avoided) for allergen in avoided)
