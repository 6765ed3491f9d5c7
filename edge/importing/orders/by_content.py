"""A sales export's columns, from what they hold: what repeats, what adds up, what the menu has."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import compress, groupby, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.importing.catalogue import Catalogue
from edge.importing.tabular.cells import is_blank, is_rounded_id
from edge.importing.tabular.contents import MOSTLY, Sample, is_money, is_text, share

_NEARLY_ALL = 0.95
_DATE = re.compile(
    r"\d{1,4}[./年년-] ?\d\d?[./月월-] ?\d|\d\W+[^\W\d]{3}\D*\d{4}|[^\W\d] \d\d?, \d{4}"
)
_SPREADSHEET_TIME = re.compile(r"[45]\d{4}[.,]\d{3,}")
_CLOCK = re.compile(r"\d\d?:\d\d.*")
_NUMBER = re.compile(
    r"[-(]?(?:[^\w\s]|[A-Z]{1,3}\$|[A-Z]{3} )? ?-?(\d[\d.,' ]{0,14}?)(?: ?\D{1,4})?"
)
_MOST_PORTIONS = 100
_MOST_MARKS = 4
_ENOUGH = 20
_MOST_AMOUNTS = 12  # columns among which sums are looked for

Numbers = NDArray[np.float64]


class Guess(NamedTuple):
    places: dict[str, int]  # by field, for those that were not known
    marks: list[int]  # columns of a few words, which may say what is void
    is_sure: bool  # no other column could be one of them, or change the totals


def guess(sample: Sample, known: Mapping[str, int], menu: Catalogue) -> Guess:
    """`known` has the fields that their headings, or the user, have settled."""
    found = _Columns(sample, known, menu)
    found.take("date", found.dates())
    found.take("time", found.clocks())
    found.take("order", found.orders())
    found.take("item", found.items())
    found.take("category", found.categories(), matters=False)
    found.take("quantity", found.quantities())
    found.take_money()
    marks = found.marks()
    new = {field: place for field, place in found.places.items() if field not in known}
    return Guess(new, marks, found.is_sure and not marks)


class _Columns:
    def __init__(self, sample: Sample, known: Mapping[str, int], menu: Catalogue) -> None:
        self.places, self.is_sure = dict(known), True
        self._cells, self._menu = sample.columns, menu
        self._numbers = {p: n for p, c in self._cells.items() if (n := _numbers(c)) is not None}

    def take(self, field: str, candidates: list[int], matters: bool = True) -> None:
        """The best candidate is first."""
        if candidates and field not in self.places:
            self.places[field] = candidates[0]
            self.is_sure &= len(candidates) == 1 or not matters

    def dates(self) -> list[int]:
        """The time of the order goes before the times of its lines."""
        found = [(p, cells) for p, cells in self._free() if share(_is_date, cells) > MOSTLY]
        found.sort(key=lambda own: (not _CLOCK.search(own[1][0]), len(set(own[1]))))
        return self._distinct(place for place, _ in found)

    def clocks(self) -> list[int]:
        if share(_CLOCK.search, self._of("date")) > MOSTLY:
            return []
        return [p for p, cells in self._free() if share(_CLOCK.fullmatch, cells) > MOSTLY]

    def orders(self) -> list[int]:
        """Its rows share a moment, which few others have. With no clock, they are adjacent."""
        dates, clocks = self._of("date"), self._of("time")
        moments = [date + clock for date, clock in zip(dates, clocks, strict=True)]
        days = self._days()
        has_clock, ranked = share(_CLOCK.search, moments) > MOSTLY, []
        for place, cells in self._free():
            keys = list(zip(cells, days, strict=True))
            count = len(set(keys))
            if not _are_codes(cells) or not len(keys) / 30 <= count < len(keys):
                continue
            is_grouped = count >= _NEARLY_ALL * sum(1 for _ in groupby(keys))
            if has_clock:
                is_grouped = _settles(keys, moments) > MOSTLY and count > len(set(moments)) * MOSTLY
            if is_grouped and len(set(cells)) > 1:
                ranked.append((-count, place))
        return self._distinct(place for _, place in sorted(ranked))

    def items(self) -> list[int]:
        """A guest's or a waiter's name is the same on all of an order's rows."""
        menu, free = self._menu, self._free()
        if named := [p for p, cells in free if share(menu.has_name, cells) > 0.5]:
            return sorted(named, key=lambda p: -share(menu.has_name, self._cells[p]))[:1]
        texts = [p for p, cells in free if share(is_blank, cells) < 0.05 and is_text(cells)]
        texts = [p for p in texts if share(_is_date, self._cells[p]) <= MOSTLY]
        texts.sort(key=lambda p: -len(set(self._cells[p])))
        if varied := [p for p in texts if not self._is_of_the_order(p)]:
            first, *others = varied
            own = self._cells[first]
            return [first, *(p for p in others if not _is_a_group(own, self._cells[p]))]
        with_ids = [p for p, cells in free if share(menu.items.__contains__, cells) > MOSTLY]
        self.is_sure &= "item" in self.places or bool(with_ids)
        return with_ids or texts

    def categories(self) -> list[int]:
        items = self._of("item")
        return [p for p, cells in self._free() if is_text(cells) and _is_a_group(items, cells)]

    def quantities(self) -> list[int]:
        def is_a_count(numbers: Numbers) -> bool:
            is_whole = np.mean(numbers == np.rint(numbers)) >= _NEARLY_ALL
            is_small = abs(numbers).max() <= _MOST_PORTIONS and np.mean(numbers == 0) < 0.05
            return bool(is_whole and is_small and np.mean(numbers == 1) >= 0.3)

        counts = [p for p in self._free_numbers() if is_a_count(self._numbers[p])]
        varied = [p for p in counts if not (self._is_of_the_order(p) or self._is_a_numbering(p))]
        return self._distinct(varied or [p for p in counts if len(set(self._cells[p])) == 1])

    def take_money(self) -> None:
        if "price" in self.places:
            return
        amounts = self._amounts()
        prices = [p for p in amounts if np.mean(self._numbers[p] != 0) > 0.5]
        prices.sort(key=lambda p: -abs(self._numbers[p]).sum())
        rare = [p for p in amounts if p not in prices]
        # Of an amount, its tax and their sum, the sum is the largest.
        taxed = {c for a, b, c in permutations(prices, 3) if self._agree(self._sum(a, b), c)}
        lines = [p for p in prices if p not in taxed and not self._is_of_the_order(p)] or prices
        count = self._numbers.get(self.places.get("quantity", -1), 1)
        units = {a for a, b in permutations(lines, 2) if self._agree(self._numbers[a] * count, b)}
        totals = [p for p in lines if p not in units] or lines[:1]
        nets = [net for gross, net in permutations(totals, 2) if self._is_net(gross, rare, net)]
        self.take("price", nets or totals)
        self.is_sure &= not (rare or taxed or nets) and all(map(self._is_surely_money, lines[:1]))
        if prices and not nets:
            self.take("discount", rare)

    def marks(self) -> list[int]:
        few = (p for p, cells in self._cells.items() if 1 < len(set(cells)) <= _MOST_MARKS)
        repeating = (p for p in few if len(set(self._cells[p])) < len(self._cells[p]))
        return [p for p in repeating if p not in self.places.values() and not self._is_count(p)]

    def _is_a_numbering(self, place: int) -> bool:
        """Lines and seats count up from 1 in each order, and a course goes with the item."""
        cells, items = self._cells[place], self._of("item")
        orders = defaultdict[Hashable, set[float]](set)
        for order, number in zip(self._orders(), self._numbers[place].tolist(), strict=True):
            orders[order].add(number)
        several = [numbers for numbers in orders.values() if max(numbers) > 1]
        return (
            len(set(cells)) == len(cells) > 2
            or (len(several) >= _ENOUGH and all(1 in numbers for numbers in several))
            or (len(items) - len(set(items)) >= _ENOUGH and _settles(items, cells) == 1)
        )

    def _is_count(self, place: int) -> bool:
        return place in self._numbers and not set(self._numbers[place].tolist()) <= {0, 1}

    def _amounts(self) -> list[int]:
        """Where money has no decimals, it is what goes with the item, and is no id."""

        def is_amount(place: int) -> bool:
            cells, numbers = self._cells[place], self._numbers[place]
            if not numbers.any() or self._is_surely_money(place):
                return bool(numbers.any())
            is_id = share(self._menu.items.__contains__, cells) > 0.5
            is_round = np.mean(numbers % 10 == 0) > MOSTLY
            return not is_id and bool(is_round) and not self._is_of_the_order(place)

        return self._distinct(filter(is_amount, self._free_numbers()))[:_MOST_AMOUNTS]

    def _is_surely_money(self, place: int) -> bool:
        numbers = self._numbers[place]
        has_fractions = (numbers != np.rint(numbers)).any()
        return bool(has_fractions) or is_money(list(compress(self._cells[place], numbers)))

    def _is_net(self, gross: int, discounts: list[int], net: int) -> bool:
        """It is lower by another column, or only now and then."""
        before, after = abs(self._numbers[gross]), abs(self._numbers[net])
        less = (before - abs(self._numbers[place]) for place in discounts)
        follows = np.mean(after == before) > 0.5 or any(self._agree(n, net) for n in less)
        return bool(follows and (after <= before).all())

    def _sum(self, one: int, other: int) -> Numbers:
        return self._numbers[one] + self._numbers[other]

    def _agree(self, numbers: Numbers, place: int) -> bool:
        return bool(np.mean(abs(abs(numbers) - abs(self._numbers[place])) < 0.015) >= 0.99)

    def _is_of_the_order(self, place: int) -> bool:
        return _settles(self._orders(), self._cells[place]) >= 0.99

    def _orders(self) -> list[tuple[str, str]]:
        return list(zip(self._of("order"), self._days(), strict=True))

    def _days(self) -> list[str]:
        return [_CLOCK.sub("", date) for date in self._of("date")]

    def _of(self, field: str) -> list[str]:
        rows = max(map(len, self._cells.values()))
        return self._cells.get(self.places.get(field, -1), [""] * rows)

    def _free(self) -> list[tuple[int, list[str]]]:
        free = ((p, cells) for p, cells in self._cells.items() if p not in self.places.values())
        return [(place, cells) for place, cells in free if share(bool, cells) > MOSTLY]

    def _free_numbers(self) -> list[int]:
        return [place for place in self._numbers if place not in self.places.values()]

    def _distinct(self, places: Iterable[int]) -> list[int]:
        """Without the copies of an earlier column."""
        firsts: dict[tuple[str, ...], int] = {}
        for place in places:
            firsts.setdefault(tuple(self._cells[place]), place)
        return list(firsts.values())


def _settles(keys: Sequence[Hashable], cells: Sequence[str]) -> float:
    """Of the rows that repeat a key, the share that have its usual cell."""
    groups = defaultdict[Hashable, Counter[str]](Counter)
    for key, cell in zip(keys, cells, strict=True):
        groups[key][cell] += 1
    agreeing = sum(max(group.values()) - 1 for group in groups.values())
    return agreeing / repeats if (repeats := len(keys) - len(groups)) else 1


def _is_date(cell: str) -> bool:
    return bool(_DATE.search(cell) or _SPREADSHEET_TIME.fullmatch(cell))


def _is_a_group(items: list[str], cells: list[str]) -> bool:
    return 2 < len(set(cells)) < len(set(items)) and _settles(items, cells) >= _NEARLY_ALL


def _are_codes(cells: list[str]) -> bool:
    def is_code(cell: str) -> bool:
        return " " not in cell and any(map(str.isdigit, cell)) and not is_rounded_id(cell)

    has_decimals = share(re.compile(r"\d[.,]\d\d?(?!\d)").search, cells) > 0.2
    return share(is_code, cells) > MOSTLY and not has_decimals and not is_money(cells)


def _numbers(cells: list[str]) -> Numbers | None:
    """Near enough to compare columns by. An empty cell is 0."""
    values = {cell: _number(cell) for cell in set(cells)}
    filled = [cell for cell in cells if cell]
    if share(lambda cell: values[cell] is not None, filled) < _NEARLY_ALL:
        return None
    return np.array([values[cell] or 0 for cell in cells], float)


def _number(cell: str) -> float | None:
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    *groups, last = re.split("[.,' ]", match[1])
    is_fraction = groups and (len(last) != 3 or (last == "000" and len(groups[0]) == 1))
    size = float(f"{''.join(groups)}{'.' * bool(is_fraction)}{last}")
    return -size if "-" in cell or "(" in cell else size
