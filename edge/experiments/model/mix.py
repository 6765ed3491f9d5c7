"""The part of a tab that comes from which dishes were picked, and not from how many.

Each portion counts for what its dish usually fetches, less what a pick from its category usually
does. One more pick of the usual kind therefore adds nothing, and most of a tab's variance goes.
Neither figure looks at a session's arm. Going by the dish's usual price, and not by the price paid,
keeps out the noise of discounts, free dishes, options and price changes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from edge.experiments.model.outcomes import Mask, Numbers, Outcomes, Values, outliers
from edge.experiments.model.targets import Target
from edge.menu.model.menu import Category, Menu


class Lines(NamedTuple):
    """The lines of some rows of `Outcomes`, as columns. A long period comes in many such blocks."""

    span: slice
    rows: Sequence[int]  # counted from the start of the span
    items: Sequence[str]
    portions: Sequence[int]
    amounts: Sequence[int]


class _Block(NamedTuple):
    span: slice
    rows: Numbers
    dishes: Numbers
    portions: Numbers


@dataclass(frozen=True, eq=False)
class Picks:
    """What was picked in each row of `Outcomes`. Each size, and each meal, is a dish here."""

    blocks: list[_Block]
    categories: Numbers  # of each dish
    worth: Values  # of a portion of each dish: its usual price, or its usual margin

    @classmethod
    def of(
        cls, outcomes: Outcomes, lines: Iterable[Lines], menus: Iterable[Menu], money: Target
    ) -> "Picks":
        """A dish goes by the first of `menus` that lists it. Wild and abandoned rows pick none."""
        is_ordinary = outcomes.capped(Target.TAB_VALUE) == outcomes.values[Target.TAB_VALUE]
        blocks, prices = _packed(lines, is_ordinary & ~outcomes.abandoned)
        listed = dict(_listed(prices, menus))
        numbers = defaultdict[object, int](count().__next__)
        # One that no menu lists is a category of its own, so it adds nothing to the mix.
        categories = [numbers[listed[id][1].id if id in listed else (id,)] for id in prices]
        worth = [
            _margin(listed[id][0], id, price) if money is Target.MARGIN and id in listed else price
            for id, price in prices.items()
        ]
        return cls(blocks, np.array(categories, np.intp), np.array(worth, float))

    def mix(self, among: Mask) -> Values:
        """For each row. A category's usual pick is that of the rows `among` which it is compared.

        A third arm that sells dearer dishes would move it, and make a change in the number of
        picks pass for one in the mix. So would a mistyped quantity of something cheap, which
        leaves its tab ordinary. Such a row has no mix.
        """
        mix = self._against_usual(among)
        if (wild := outliers(np.where(among, mix, np.nan))).any():
            mix = self._against_usual(among & ~wild) * ~wild
        return mix

    def _against_usual(self, among: Mask) -> Values:
        sold = np.zeros(len(self.worth))
        for span, rows, dishes, portions in self.blocks:
            sold += np.bincount(dishes, portions * among[span][rows], len(sold))
        picks = np.bincount(self.categories, sold)
        usual = np.bincount(self.categories, sold * self.worth) / picks.clip(1)
        return self.totals(self.worth - usual[self.categories], len(among))

    def totals(self, a_portion: Values, length: int) -> Values:
        """For each row, the sum of an amount that goes by the dish."""
        totals = np.zeros(length)
        for span, rows, dishes, portions in self.blocks:
            totals[span] = np.bincount(rows, portions * a_portion[dishes], len(totals[span]))
        return totals


def own_categories(menu: Menu) -> dict[str, Category]:
    """For each item. One that is also under a heading such as "Popular" belongs to its own kind."""

    def shared(category: Category) -> float:
        listed_twice = sum(len(menu.listings_of[item.id]) > 1 for item in category.items)
        return listed_twice / max(len(category.items), 1)

    best_last = sorted(menu.categories, key=shared)[::-1]
    return {item.id: category for category in best_last for item in category.items}


def _packed(lines: Iterable[Lines], counted: Mask) -> tuple[list[_Block], dict[str, float]]:
    """The lines in a few bytes each, and each dish's mean price, in the order of its number.

    Each line counts once in that mean, whatever its quantity.
    """
    numbers = defaultdict[str, int](count().__next__)
    blocks, sums = [], np.zeros((2, 0))
    for block in lines:
        dishes = np.fromiter(map(numbers.__getitem__, block.items), np.intp, len(block.items))
        rows, sold, paid = (np.asarray(c, np.intp) for c in (block.rows, *block[-2:]))
        kept = counted[block.span][rows] & (sold > 0)
        rows, dishes, sold, paid = (column[kept] for column in (rows, dishes, sold, paid))
        sums = np.pad(sums, [(0, 0), (0, len(numbers) - sums.shape[1])])
        sums += [np.bincount(dishes, column, len(numbers)) for column in (paid / sold, None)]
        blocks.append(_Block(block.span, *map(_narrowed, (rows, dishes, sold))))
    return blocks, dict(zip(numbers, (sums[0] / sums[1].clip(1)).tolist(), strict=True))


def _narrowed(column: Numbers) -> Numbers:
    return column.astype(np.min_scalar_type(column.max(initial=0)))


def _listed(
    items: Iterable[str], menus: Iterable[Menu]
) -> Iterator[tuple[str, tuple[Menu, Category]]]:
    """It takes no more of `menus` than it needs, since each has to be read."""
    missing, further = set(items), iter(menus)
    while missing and (menu := next(further, None)):
        categories = own_categories(menu)
        yield from ((id, (menu, categories[id])) for id in missing & categories.keys())
        missing -= categories.keys()


def _margin(menu: Menu, item: str, price: float) -> float:
    """What it fetches above the menu's price is taken to be options, as a tab's margin has them."""
    options = round(max(price - menu.items[item].price, 0))
    return price - menu.cost_of(item, round(price)) - menu.cost_of("", options)
