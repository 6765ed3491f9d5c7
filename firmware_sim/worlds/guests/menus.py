"""Invented menus for a dining room."""

import random
from typing import NamedTuple

from firmware_sim.worlds.menus import Categories, Listed, priced


class MenuShape(NamedTuple):
    categories: int = 34
    dishes: tuple[int, int] = (9, 9)  # the fewest and the most in a category
    between: float = 0.4  # the sigma of the categories' log prices
    within: float = 0.25  # and of the dishes' in one category

    def invent(self, seed: int) -> Categories:
        dice, lengths = random.Random(f"{seed} menu"), random.Random(f"{seed} lengths")

        def category(name: str) -> Listed:
            usual = 600 * dice.lognormvariate(0, self.between)
            ids = [f"{name}-{number}" for number in range(lengths.randint(*self.dishes))]
            prices = {id: round(usual * dice.lognormvariate(0, self.within)) for id in ids}
            items = [priced(id, id, price, dice.uniform(0.2, 0.5)) for id, price in prices.items()]
            return {"id": name, "name": name, "items": items}

        return [category(f"c{number}") for number in range(self.categories)]
