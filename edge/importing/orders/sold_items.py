"""The items that an export's rows name, and the menu that they suggest."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count, islice
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.core import limits
from edge.core.errors import BadCell
from edge.core.wording import notice
from edge.importing import catalogue
from edge.importing.catalogue import Catalogue
from edge.importing.orders.order_rows import Groups
from edge.importing.tabular.table import Table
from edge.menu.model.menu import Item

_RECENT_LINES, _ROWS_AT_ONCE = 50, 5_000
# What a till calls a sum that the cashier typed in.
_OPEN_ITEM = re.compile(r"custom amount|\bopen (item|food|drink|bar)\b|^misc(ellaneous)?\b", re.I)

Sold = tuple[int, int, bool]  # a mention, a unit price, and whether that is plain


class Mention(NamedTuple):
    """One way in which the file writes an item."""

    id: str
    name: str
    dish: str
    size: str
    category: str


class SoldItems:
    def __init__(self, table: Table, known: Catalogue) -> None:
        self.mentions: list[Mention] = []
        self._table, self._known = table, known
        self.of_rows = self._mention_numbers()
        self._latest: dict[str, list[Sold]] = {}  # the newest first
        self._sales: Counter[str] = Counter()
        self._at_price: dict[str, Counter[int]] = {}

    def _mention_numbers(self) -> NDArray[np.int32]:
        table, numbers = self._table, defaultdict[tuple[str, ...], int](count().__next__)
        dishes = table.each("item", catalogue.read_name)
        details = (table.each(name, catalogue.read_optional_name) for name in ("size", "category"))
        rows = zip(catalogue.given_ids(table), dishes, *details, strict=True)
        of_rows = np.empty(len(table), np.int32)
        for start in range(0, len(table), _ROWS_AT_ONCE):  # so that too many are refused early
            of_rows[start : start + _ROWS_AT_ONCE] = own = [
                *map(numbers.__getitem__, islice(rows, _ROWS_AT_ONCE))
            ]
            for row, number in islice(numbers.items(), len(self.mentions), None):
                self.mentions.append(self._mention(start + own.index(number), *row))
        return of_rows

    def _mention(self, index: int, given: str, dish: str, size: str, category: str) -> Mention:
        table, known = self._table, self._known
        if given in ("", dish) and dish in known.items and not known.has_name(dish):
            given, dish, size = dish, known.items[dish].name, ""  # the file has only ids
        if len(self.mentions) == (most := limits.FILE_ITEMS):
            why = notice("too_many_items", "over the limit of {most:,} different items", most=most)
            raise table.error(index, why)
        name = name_as_known(known, dish, size, given)
        try:
            return Mention(known.id_of_sale(name, given, category), name, dish, size, category)
        except BadCell as error:
            raise table.error(index, error.notice) from None

    def note_sales(
        self, rows: NDArray[np.intp], prices: NDArray[Any], is_plain: NDArray[np.bool]
    ) -> None:
        """Oldest first, with unit prices. A plain sale has no modifier or discount in its price."""
        numbered = defaultdict[str, int](count().__next__)
        numbers = np.array([numbered[mention.id] for mention in self.mentions])
        mentions, prices = self.of_rows[rows], np.rint(prices).astype(np.int64)
        for own in Groups.of(numbers[mentions]).arrays():
            id, latest = self.mentions[mentions[own[0]]].id, own[::-1][:_RECENT_LINES]
            self._sales[id] = len(own)
            self._at_price[id] = Counter(prices[own[is_plain[own]]].tolist())
            columns = (column[latest].tolist() for column in (mentions, prices, is_plain))
            self._latest[id] = list(zip(*columns, strict=True))

    def listed(self) -> list[tuple[str, Item]]:
        """With their categories, best sellers first, as most often named and priced of late."""
        ids = sorted(self._sales, key=lambda id: (-self._sales[id], id))
        found = list(map(self._listing, ids))
        sized = Counter(item.size_of for _, item in found)
        return [
            (category, item)
            if item.name != item.size_of or (item.size and sized[item.size_of] > 1)
            else (category, replace(item, size=None, size_of=None))
            for category, item in found
        ]

    def spellings(self) -> list[list[str]]:
        """Different names that were read as one item."""
        names: dict[str, dict[str, str]] = {}
        for mention in self.mentions:
            names.setdefault(mention.id, {}).setdefault(mention.name.casefold(), mention.name)
        return [list(seen.values()) for seen in names.values() if len(seen) > 1]

    def _listing(self, id: str) -> tuple[str, Item]:
        sales = self._latest[id]
        usual = self.mentions[mode(mention for mention, _, _ in sales)]
        size_of = usual.dish if usual.size else None
        price = _menu_price(sales, self._at_price[id].__getitem__)
        item = Item(id, usual.name, price, size=usual.size or None, size_of=size_of)
        return self.mentions[sales[0][0]].category or "Menu", item


def name_as_known(known: Catalogue, dish: str, size: str, given: str) -> str:
    """With its size, unless the menu does not tell the dish's sizes apart."""
    name = catalogue.sized_name(dish, size)
    if known.has_name(name) or not known.has_name(dish) or given in known.items:
        return name
    return name if dish in (item.size_of for item in known.menu.items.values()) else dish


def _menu_price(sales: Iterable[Sold], ever_sold_at: Callable[[int], int]) -> int:
    """Of the prices that are charged side by side of late, the one that has sold most.

    Where every sale has modifiers, the lowest price that is common is the one without extras.
    """
    paid = [(price, is_plain) for _, price, is_plain in sales if price] or [(0, True)]
    if plain := [price for price, is_plain in paid if is_plain]:
        usual = mode(plain)
        places = [place for place, price in enumerate(plain) if price == usual]
        return max(dict.fromkeys([usual, *plain[: places[len(places) // 2]]]), key=ever_sold_at)
    counts = Counter(price for price, _ in paid)
    return min(price for price, count in counts.items() if 3 * count >= max(counts.values()))


def fit_for_a_menu(listed: Iterable[tuple[str, Item]]) -> list[tuple[str, Item]]:
    """Neither a sum that was typed in, nor what was never paid for where other items were."""
    dishes = [(category, item) for category, item in listed if not _OPEN_ITEM.search(item.name)]
    return [(category, item) for category, item in dishes if item.price] or dishes
