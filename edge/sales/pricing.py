"""An upload's lines as they are kept: with their amounts, and their options' names and prices.

What a line leaves out is what the record had before this revision, or else the menu's as served.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.money import Currency
from edge.db import Tx
from edge.db.notes import Note
from edge.menu.model.menu import Menu
from edge.menu.model.options import Picked
from edge.menu.sql import choices, menus
from edge.sales.model.records import Line, added_by
from edge.sales.model.uploads import LineUpload, Upload
from edge.sales.sql import finding

_ISO_DEVICES = Note("devices in ISO units", frozenset[int])
_NEAR = 2  # a discount or a modifier seldom halves or doubles a whole bill


def priced(
    tx: Tx, currency: Currency, device: int, upload: Upload, served: Menu, before: Iterable[Line]
) -> tuple[Line, ...]:
    known = _Known(tx, served, tuple(before))
    divisor, lines = _price_divisor(tx, currency, device, upload.lines, served), []
    for number, line in enumerate(upload.lines):
        options, parts = known.picks(line)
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


def as_listed(tx: Tx, upload: Upload, served: Menu) -> Iterator[Line]:
    """At the menu's prices, whatever it states."""
    known = _Known(tx, served, ())
    for line in upload.lines:
        options, parts = known.picks(line)
        amount = line.quantity * (known.price(line.item, options) or 0)
        yield Line(line.item, line.quantity, amount, options, parts)


@dataclass
class _Known:
    """Where names and prices come from."""

    tx: Tx
    served: Menu
    before: Sequence[Line]

    def picks(self, line: LineUpload) -> tuple[tuple[Picked, ...], tuple[Picked, ...]]:
        """Its options and its parts."""
        options = tuple(map(self._option, line.options)) if line.options else ()
        return options, tuple(map(self._part, line.choices)) if line.choices else ()

    def price(self, item: str, options: Sequence[Picked]) -> int | None:
        """For one. A dish that gains or loses an option keeps its own price as it was paid."""
        if self.before and (paid := [line for line in self.before if line.item == item]):
            ids = _ids(options)
            alike = [line for line in paid if _ids(line.options) == ids]
            return alike[-1].unit_price if alike else paid[-1].own_price + added_by(options)
        listed = self.served.items.get(item)
        own = listed.price if listed else menus.last_price(self.tx, item)
        return own if own is None or not options else own + added_by(options)

    def _option(self, id: str) -> Picked:
        """An unknown one goes by its id and adds nothing, since the sale must not be lost."""
        choice = (
            self._options_before.get(id)
            or self.served.choices.get(id)
            or self._current.choices.get(id)
            or choices.retired(self.tx, id)
        )
        return Picked(id, choice.name, choice.price) if choice else Picked(id, id)

    def _part(self, id: str) -> Picked:
        if part := self._parts_before.get(id) or self.served.items.get(id):
            return Picked(id, part.name)
        return Picked(id, finding.item_names(self.tx, [id])[id])

    @cached_property
    def _current(self) -> Menu:
        return menus.current(self.tx)

    @cached_property
    def _options_before(self) -> dict[str, Picked]:
        return {option.id: option for line in self.before for option in line.options}

    @cached_property
    def _parts_before(self) -> dict[str, Picked]:
        return {part.id: part for line in self.before for part in line.parts}


def _ids(options: Iterable[Picked]) -> list[str]:
    return sorted(option.id for option in options)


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
    devices, prices = iso_devices(tx), ((line.price, line.listed_price(menu)) for line in lines)
    is_iso = counts_in_iso_units(prices, scale, device in devices)
    if is_iso != (device in devices):
        _ISO_DEVICES.put(tx, devices ^ {device})
    return scale if is_iso else 1


def iso_devices(tx: Tx) -> frozenset[int]:
    return _ISO_DEVICES.get(tx) or frozenset()


def counts_in_iso_units(
    prices: Iterable[tuple[int | None, int | None]], scale: float, did_before: bool
) -> bool:
    """`prices` has each line's as stated, and as the menu lists it."""
    both = [(stated, listed) for stated, listed in prices if stated and listed]
    ratio = sum(stated for stated, _ in both) / sum(listed for _, listed in both) if both else 0
    return _is_near(ratio, scale) or (did_before and not _is_near(ratio, 1))


def _is_near(ratio: float, wanted: float) -> bool:
    return wanted / _NEAR <= ratio <= wanted * _NEAR
