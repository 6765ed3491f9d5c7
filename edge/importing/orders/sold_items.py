"""The items that an export's rows name, and the menu that they suggest."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from statistics import mode
from typing import NamedTuple

import numpy as np

from edge.core import limits
from edge.core.errors import BadCell
from edge.core.wording import notice
from edge.importing import catalogue
from edge.importing.catalogue import Catalogue
from edge.importing.tabular.table import Table
from edge.menu.model.menu import Item

_RECENT_LINES = 50
# What a till calls a sum that the cashier typed in.
_OPEN_ITEM = re.compile(r"custom amount|\bopen (item|food|drink|bar)\b|^misc(ellaneous)?\b", re.I)

Sold = tuple[int, int, bool]  # the arguments of `note_sale`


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
        self.of_rows = np.fromiter(self._mention_numbers(), np.int32, len(table))
        self._latest: dict[str, deque[Sold]] = defaultdict(lambda: deque(maxlen=_RECENT_LINES))
        self._sales: Counter[str] = Counter()
        self._at_price: Counter[tuple[str, int]] = Counter()

    def _mention_numbers(self) -> Iterator[int]:
        table, numbers = self._table, dict[tuple[str, ...], int]()
        dishes = table.each("item", catalogue.read_name)
        details = (table.each(name, catalogue.read_optional_name) for name in ("size", "category"))
        rows = zip(catalogue.given_ids(table), dishes, *details, strict=True)
        for index, row in enumerate(rows):
            if row not in numbers:
                numbers[row] = len(self.mentions)
                self.mentions.append(self._mention(index, *row))
            yield numbers[row]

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

    def note_sale(self, mention: int, unit_price: int, is_plain: bool) -> None:
        """Call oldest first. A plain sale has no modifier or discount in its price."""
        id = self.mentions[mention].id
        self._sales[id] += 1
        self._at_price[id, unit_price] += is_plain
        self._latest[id].appendleft((mention, unit_price, is_plain))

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
        price = _menu_price(sales, lambda price: self._at_price[id, price])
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
