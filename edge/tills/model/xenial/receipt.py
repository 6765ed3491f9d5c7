"""An `Order` element's lines and sums.

Xenial does not say whether a line's price includes its qualifiers, or its discounts. So each way of
reading them is tried, and the one that comes nearest to the till's own total is taken.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from edge.core import limits
from edge.core.errors import BadInput
from edge.lanes.model.lines import TillLine
from edge.tills.model.events import Decimals
from edge.tills.model.xenial import values

_ITEMS = ("Product", "ValueMeal")
_CASH_ROUNDING = 5  # minor units by which a total may fall short, and be no discount


class _Reading(NamedTuple):
    adds_extras: bool
    takes_discounts: bool
    counts_building: bool


_READINGS = [_Reading(*each) for each in product((True, False), (True, False), (False, True))]


@dataclass
class _Item:
    plu: str
    name: str
    quantity: int
    amount: int
    extras: int  # its qualifiers' and its parts' own prices
    options: tuple[str, ...]
    discounts: list[TillLine]

    def cost(self, reading: _Reading) -> int:
        return self.amount + self.extras * reading.adds_extras

    def net(self, reading: _Reading) -> int:
        return self.cost(reading) + _sum(self.discounts) * reading.takes_discounts

    def line(self, amount: int | None) -> TillLine:
        price = None if amount is None or amount % self.quantity else amount // self.quantity
        name = self.name or (None if self.plu.strip("0") else "Item")
        return TillLine(None, self.plu or None, name, self.quantity, price, amount, self.options)


class Receipt:
    def __init__(self, order: Element, decimals: Decimals) -> None:
        self._decimals = decimals
        self._items, self._building = self._in(order, "MainOrder"), self._in(order, "ItemBuild")
        loose = order.iterfind("MainOrder/ProductDetail/Discount")
        self._discounts = self._taken_off([*loose, *order.iter("OrderDiscount")])
        if len(self._items) + len(self._building) + len(self._discounts) > limits.RECORD_LINES:
            raise BadInput("message_lines", "An order has over {n} lines.", n=limits.RECORD_LINES)
        self.total, self._subtotal = self._value(order, "Total"), self._value(order, "Subtotal")
        self.tax = self._value(order, ".//Tax")
        if self.tax is None and order.find("Taxes") is not None:
            self.tax = 0
        self._reading = min(_READINGS, key=self._distance)

    @property
    def shown(self) -> tuple[TillLine, ...]:
        """What is not in the total has no price, so that the lines add up."""
        lines, reading = list[TillLine](), self._reading
        for item in self._counted(reading):
            lines += [item.line(item.cost(reading)), *item.discounts * reading.takes_discounts]
        return *lines, *(item.line(None) for item in self._uncounted), *self._discounts

    @property
    def sold(self) -> tuple[TillLine, ...]:
        """Never more than was paid, even with a discount in a form that is not known here."""
        lines = [item.line(item.net(self._reading)) for item in self._counted(self._reading)]
        is_tax_inside = self.total == self._subtotal
        paid = (self.total or 0) - (0 if is_tax_inside else self.tax or 0)
        excess = self._revenue(self._reading) - paid
        is_short = paid > 0 and excess > 0 and self._distance(self._reading) > _CASH_ROUNDING
        unexplained = [TillLine(name="Discount", amount=-excess)] if is_short else []
        return (*lines, *self._discounts, *unexplained) if lines else ()

    @property
    def building(self) -> tuple[TillLine, ...]:
        return tuple(item.line(item.net(self._reading)) for item in self._uncounted)

    @property
    def _uncounted(self) -> list[_Item]:
        return [] if self._reading.counts_building else self._building

    def _counted(self, reading: _Reading) -> list[_Item]:
        return self._items + self._building * reading.counts_building

    def _revenue(self, reading: _Reading) -> int:
        return sum(item.net(reading) for item in self._counted(reading)) + _sum(self._discounts)

    def _distance(self, reading: _Reading) -> int:
        """From the total, whether the prices include tax or not."""
        revenue, total = self._revenue(reading), self.total
        if total is None:
            return 0 if self._subtotal is None else abs(revenue - self._subtotal)
        return min(abs(revenue - total), abs(revenue + (self.tax or 0) - total))

    def _in(self, order: Element, section: str) -> list[_Item]:
        items: list[_Item] = []
        for element in _live(order.iterfind(f"{section}/ProductDetail/*")):
            if element.tag in _ITEMS and (item := self._item(element)).quantity:
                items = [*items, item] if item.quantity > 0 else _without(items, item)
        return items

    def _item(self, element: Element) -> _Item:
        inner, quantity = list(_inside(element)), values.quantity(element)
        added = [each for each in inner if each.tag in ("Qualifier", "Product")]
        return _Item(
            values.text(element, "plu"),
            values.text(element, "long_name", "name"),
            quantity,
            self._amount(element, quantity),
            sum(self._amount(each, values.quantity(each) * quantity) for each in added),
            tuple(filter(None, map(_option, added)))[: limits.LINE_OPTIONS],
            self._taken_off(each for each in inner if each.tag == "Discount"),
        )

    def _amount(self, element: Element, portions: int) -> int:
        stated = self._money(element, "extended_price")
        return portions * (self._money(element, "price") or 0) if stated is None else stated

    def _taken_off(self, discounts: Iterable[Element]) -> list[TillLine]:
        """A till may write one with a minus sign or without."""
        return [
            TillLine(name=values.text(each, "long_name", "name") or "Discount", amount=-abs(amount))
            for each in _live(discounts)
            if (amount := self._money(each, "extended_price", "value", "amount", "price"))
        ]

    def _value(self, order: Element, path: str) -> int | None:
        stated = [self._money(element, "value") for element in order.iterfind(path)]
        amounts = [amount for amount in stated if amount is not None]
        return sum(amounts) if amounts else None

    def _money(self, element: Element, *names: str) -> int | None:
        return values.money(element, self._decimals, *names)


def _live(elements: Iterable[Element]) -> Iterator[Element]:
    return (each for each in elements if not values.is_marked(each, "void", "voided", "deleted"))


def _inside(item: Element) -> Iterator[Element]:
    """Its qualifiers and discounts. For a meal, each part with its own."""
    for child in _live([*item, *item.iterfind("ProductDetail/*")]):
        yield child
        if child.tag != "ProductDetail":
            yield from _live(child)


def _option(element: Element) -> str:
    name, quantity = values.text(element, "long_name", "name"), values.quantity(element)
    return f"{quantity} x {name}" if name and quantity > 1 else name


def _without(items: list[_Item], void: _Item) -> list[_Item]:
    """A negative quantity takes portions off the latest lines of that product."""
    left = -void.quantity
    for item in reversed(items):
        if left and (item.plu, item.name) == (void.plu, void.name):
            taken, had = min(left, item.quantity), item.quantity
            item.quantity, left = had - taken, left - taken
            item.amount = item.amount * item.quantity // had
            item.extras = item.extras * item.quantity // had
    return [item for item in items if item.quantity]


def _sum(lines: Iterable[TillLine]) -> int:
    return sum(line.amount or 0 for line in lines)
