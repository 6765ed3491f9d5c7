"""A till may count in ISO 4217's minor units where the restaurant has fewer decimals.

Its lane is read as its finished orders are, or the board would show 100 times the total.
"""

from collections.abc import Iterable

from msgspec import structs

from edge.core.money import Currency
from edge.lanes.model.lines import Car, TillLine
from edge.lanes.model.matching import Matcher
from edge.sales.pricing import counts_in_iso_units


class TillUnits:
    def __init__(self, iso_devices: Iterable[int]) -> None:
        self._is_iso = dict.fromkeys(iso_devices, True)

    def converted(self, car: Car, device: int, currency: Currency, matcher: Matcher) -> Car:
        if (scale := currency.iso_scale) == 1:
            return car
        prices = ((line.cost, _listed_cost(line, matcher)) for line in car.lines)
        self._is_iso[device] = counts_in_iso_units(prices, scale, self._is_iso.get(device, False))
        return _divided(car, scale) if self._is_iso[device] else car


def _listed_cost(line: TillLine, matcher: Matcher) -> int | None:
    item = matcher.match(line).item
    return line.portions * matcher.menu.items[item].price if item else None


def _divided(car: Car, scale: float) -> Car:
    def own(amount: int | None) -> int | None:
        return amount and round(amount / scale)

    lines = tuple(structs.replace(n, price=own(n.price), amount=own(n.amount)) for n in car.lines)
    return structs.replace(car, lines=lines, tax=own(car.tax), total=own(car.total))
