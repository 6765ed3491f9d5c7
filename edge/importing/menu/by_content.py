"""A price list whose headings are in an unknown language: its columns, from what they hold."""

import re
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import NamedTuple

from edge.importing.menu import words
from edge.importing.tabular.contents import AMOUNT, CODE, MOSTLY, is_money, is_text, share
from edge.importing.tabular.header import heading_key

_DATE = re.compile(r"\d+[./-]\d+[./-]\d+|\d:\d\d")


class Guess(NamedTuple):
    places: dict[str, int]  # by field
    is_sure: bool  # no other column could be the name or the price


def guess(columns: Mapping[int, list[str]], known: Mapping[str, int]) -> Guess | None:
    """`columns` has the first cells of each column, by its place. None if it is no price list."""
    rows = max(map(len, columns.values()), default=0)
    filled = {place: [cell for cell in cells if cell] for place, cells in columns.items()}
    free = {
        p: cells for p, cells in filled.items() if len(cells) > rows / 2 and p not in known.values()
    }

    def those(field: str, test: Callable[[list[str]], bool]) -> list[int]:
        return [known[field]] if field in known else [p for p, cells in free.items() if test(cells)]

    prices, names = those("price", _are_prices), those("item", _are_names)
    if not prices or not names:
        return None
    prices.sort(key=lambda p: (not is_money(filled[p]), -fmean(map(_size, filled[p] or ["0"]))))
    names.sort(key=lambda p: -len(set(filled[p])))
    places = {"item": names[0], "price": prices[0]}
    for field, test in (("category", _are_categories), ("item-id", _are_ids)):
        if len(found := [p for p in those(field, test) if p not in places.values()]) == 1:
            places[field] = found[0]
    money = [p for p in prices if "price" in known or is_money(filled[p])]
    has_times = any(share(_DATE.search, cells) > MOSTLY for cells in free.values())  # of sales?
    is_guessed = "category" in places and "category" not in known
    may_be_a_mark = is_guessed and len(set(filled[places["category"]])) <= 2
    is_alone = len(money) == len(prices) == len(names) == 1
    return Guess(places, is_alone and not has_times and not may_be_a_mark)


def _size(cell: str) -> float:
    """Enough to tell a price from its cost."""
    return float(match[0][:9]) if (match := re.search(r"\d+", cell)) else 0


def _are_prices(cells: list[str]) -> bool:
    fixed = [cell for cell in cells if heading_key(cell) not in words.OPEN_PRICE]
    is_free = not any(set(cell) & set("123456789") for cell in fixed)
    is_tax = len(set(fixed)) == 1 and len(fixed) > 3
    return share(AMOUNT.fullmatch, fixed) >= MOSTLY and not (is_free or is_tax or _are_ids(cells))


def _are_names(cells: list[str]) -> bool:
    return is_text(cells) and len(set(cells)) >= len(cells) * MOSTLY


def _are_categories(cells: list[str]) -> bool:
    is_mark = len(set(cells)) <= 2 and max(map(len, cells)) <= 4
    is_status = any(heading_key(cell) in words.SOLD | words.NOT_SOLD for cell in cells)
    return is_text(cells) and not (_are_names(cells) or is_mark or is_status)


def _are_ids(cells: list[str]) -> bool:
    """Codes, or numbers that lie close together. Small ones may be prices, or number the rows."""
    if len(set(cells)) < len(cells) or is_money(cells) or share(CODE.fullmatch, cells) < 1:
        return False
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return any(map(str.isalpha, cells[0])) and not cells[0][0].isdigit()
    numbers = list(map(int, cells))
    return len(cells) > 1 and max(numbers) - min(numbers) < 3 * len(cells) and min(numbers) > 99
