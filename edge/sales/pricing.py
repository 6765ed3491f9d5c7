"""An upload's lines as they are kept: with their amounts, and their options' names and prices.

What a line leaves out is what the record had before this revision, or else the menu's as served.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.money import Currency
from edge.db import Tx
from edge.db.notes import Note
from edge.menu.model.menu import Menu
from edge.menu.model.options import Picked
from edge.menu.sql import menus
from edge.sales.model.records import Line
from edge.sales.model.uploads import LineUpload, Upload

_ISO_DEVICES = Note("devices in ISO units", frozenset[int])
_NEAR = 2  # a discount or a modifier seldom halves or doubles a whole bill


def priced(
    tx: Tx, currency: Currency, device: int, upload: Upload, served: Menu, before: Iterable[Line]
) -> tuple[Line, ...]:
    known = _Known(tx, served, tuple(before))
    divisor, lines = _price_divisor(tx, currency, device, upload.lines, served), []
    for number, line in enumerate(upload.lines):
        options = tuple(map(known.option, line.options)) if line.options else ()
        parts = tuple(map(known.part, line.choices)) if line.choices else ()
        price = known.price(line.item, options) if line.price is None else line.price
        if price is None:
            raise BadInput(
                "unpriced_line",
                "{item!r} was never on the menu, and the line has no price",
                field=f"lines[{number}].item",
                item=line.item,
            )
        amount, is_scaled = line.quantity * price, divisor != 1 and line.price is not None
        amount = round(amount / divisor) if is_scaled else amount
        lines.append(Line(line.item, line.quantity, amount, options, parts))
    if sum(line.amount for line in lines) > limits.RECORD_REVENUE:
        raise BadInput(
            "large_total", "they add up to more than {n}", field="lines", n=limits.RECORD_REVENUE
        )
    return tuple(lines)


@dataclass
class _Known:
    """Where names and prices come from."""

    tx: Tx
    served: Menu
    before: Sequence[Line]

    def price(self, item: str, options: Sequence[Picked]) -> int | None:
        """For one. A dish that gains or loses an option keeps its own price as it was paid."""
        paid = [line for line in self.before if line.item == item]
        if alike := [line for line in paid if sorted(line.options) == sorted(options)]:
            return alike[-1].unit_price
        if paid:
            return max(paid[-1].unit_price - _added(paid[-1].options), 0) + _added(options)
        listed = self.served.items.get(item)
        own = listed.price if listed else menus.last_price(self.tx, item)
        return None if own is None else own + _added(options)

    def option(self, id: str) -> Picked:
        """An unknown one goes by its id and adds nothing, since the sale must not be lost."""
        if id in self._options_before:
            return self._options_before[id]
        choice = self.served.choices.get(id) or menus.current(self.tx).choices.get(id)
        return Picked(id, choice.name, choice.price) if choice else Picked(id, id)

    def part(self, id: str) -> Picked:
        return self._parts_before.get(id) or Picked(id, self.served.name_of(id))

    @cached_property
    def _options_before(self) -> dict[str, Picked]:
        return {option.id: option for line in self.before for option in line.options}

    @cached_property
    def _parts_before(self) -> dict[str, Picked]:
        return {part.id: part for line in self.before for part in line.parts}


def _added(options: Iterable[Picked]) -> int:
    return sum(option.price for option in options)


def _price_divisor(
    tx: Tx, currency: Currency, device: int, lines: Iterable[LineUpload], menu: Menu
) -> float:
    """What the prices that `device` has stated must be divided by.

    A restaurant keeps the decimals that it was created with, which for forints may be 0 where ISO
    4217 has 2. A till may then count either way, and the menu's prices show which. A record that
    does not show it is read like the last one from that device that did.
    """
    if (scale := currency.iso_scale) == 1:
        return 1
    devices, ratio = _ISO_DEVICES.get(tx) or frozenset(), _ratio(lines, menu)
    is_iso = _is_near(ratio, scale) or (device in devices and not _is_near(ratio, 1))
    if is_iso != (device in devices):
        _ISO_DEVICES.put(tx, devices ^ {device})
    return scale if is_iso else 1


def _ratio(lines: Iterable[LineUpload], menu: Menu) -> float:
    """Of the stated prices to the menu's, or 0 if no line has both."""
    stated = listed = 0
    for line in lines:
        if line.price and (item := menu.items.get(line.item)) and item.price:
            stated, listed = stated + line.price, listed + item.price
    return stated / listed if listed else 0


def _is_near(ratio: float, wanted: float) -> bool:
    return wanted / _NEAR <= ratio <= wanted * _NEAR
