"""Changing prices by a percentage, and rounding them as a menu writes them."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from statistics import median
from typing import NamedTuple

from edge.core.money import Currency

_STEPS = 1, 5, 10, 50, 100, 500, 1000  # in the smallest unit that people write
_ENDINGS = 95, 99
_COARSEST_OFFERED, _COARSEST_PROPOSED = 0.25, 0.03  # of the median price
_MOST_PRICES = 0.9


class Rounding(NamedTuple):
    """To the nearest multiple of `step`, or the nearest price that is `below` one."""

    step: int
    below: int = 0

    def __str__(self) -> str:
        return f"{self.step}-{self.below}"

    def applied(self, price: Decimal) -> int:
        if self.below and price < 2 * self.step:  # or 0.55 would become 0.99
            return Rounding(self.below).applied(price)
        steps = ((price + self.below) / self.step).to_integral_value(ROUND_HALF_UP)
        return max(int(steps), 1) * self.step - self.below


def by_percentage(price: int, percentage: Decimal, rounding: Rounding) -> int:
    """Rounding never makes an item free, nor turns a rise into a cut or a cut into a rise."""
    rounded = rounding.applied(price * (1 + percentage / 100))
    return rounded if price and (rounded - price) * percentage > 0 else price


def finest(currency: Currency) -> Rounding:
    return Rounding(10 ** (currency.decimals - currency.usual_decimals))


def roundings(currency: Currency, prices: Iterable[int]) -> list[Rounding]:
    """Those worth offering. The first suits the way that these prices are written."""
    unit, paid = finest(currency).step, [price for price in prices if price]
    middle = median(paid) if paid else 0
    steps = [n * unit for n in _STEPS if n == 1 or n * unit <= _COARSEST_OFFERED * middle]

    def suits(step: int) -> bool:
        fitting = sum(price % step == 0 for price in paid)
        return step <= _COARSEST_PROPOSED * middle and fitting >= _MOST_PRICES * len(paid)

    best = max(filter(suits, steps), default=unit)
    endings = _ENDINGS if currency.usual_decimals == 2 else ()
    return [
        *map(Rounding, sorted(steps, key=lambda step: step != best)),
        *(Rounding(100 * unit, (100 - ending) * unit) for ending in endings),
    ]
