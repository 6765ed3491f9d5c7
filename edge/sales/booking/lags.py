"""How two sources relate, going by the time between each pair of their alike orders.

If they hold the same sales, those lags pile up at one value, which is how far their clocks differ.
If they hold different sales, the lags are spread evenly.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from edge.sales.booking.comparing import Contents, contents
from edge.sales.sql.copies import Copy

WIDEST = timedelta(hours=12)  # an export may be in another time zone

_MOST_MINUTES = WIDEST // timedelta(minutes=1)
_AT_ONCE, _NEARBY, _BY_CHANCE = 1.5, 15, 45  # minutes
_VARIED = 5  # baskets, since two rounds of the same coffee pile up too


class Lags:
    def __init__(self, incoming: Iterable[Copy], stored: Iterable[Copy]) -> None:
        ours, theirs = _minutes(incoming), _minutes(stored)
        self._by_basket = [_between(ours[sold], theirs[sold]) for sold in ours.keys() & theirs]
        self._lags = np.sort(np.concatenate([[], *self._by_basket]))

    @property
    def of_the_clocks(self) -> timedelta:
        """What to add to the incoming times. Nothing, unless the orders prove it."""
        minutes = np.arange(-_MOST_MINUTES, _MOST_MINUTES + 1)
        peak = float(minutes[self._count(minutes, _AT_ONCE).argmax()])
        piled = [pile for lags in self._by_basket if (pile := _around(lags, peak)).size]
        if len(piled) < _VARIED or not self._is_a_pile(peak) or self._is_a_pile(0):
            return timedelta()
        return timedelta(minutes=float(np.median(np.concatenate(piled))))

    def are_by_chance(self, among: int) -> bool:
        """Of so many orders, alike ones are no more often close in time than half an hour apart."""
        at_once, spread = self._excess(0, _AT_ONCE)
        nearby, wide_spread = self._excess(0, _NEARBY)  # a rush alone gives some
        return at_once <= 3 * spread and nearby <= min(6 * wide_spread, among / 2)

    def _is_a_pile(self, lag: float) -> bool:
        excess, spread = self._excess(lag, _AT_ONCE)
        return excess > 6 * spread + 8  # strict, as any minute of the day may be the peak

    def _excess(self, lag: float, span: float) -> tuple[float, float]:
        """The pairs within `span` of `lag` beyond those that chance gives, and its deviation."""
        beside = self._count(lag, _BY_CHANCE) - self._count(lag, _NEARBY)
        expected = float(beside * span / (_BY_CHANCE - _NEARBY))
        return float(self._count(lag, span)) - expected, sqrt(expected)

    def _count(self, lag: float | NDArray[np.int64], span: float) -> NDArray[np.intp]:
        return np.subtract(*(self._lags.searchsorted(lag + side) for side in (span, -span)))


def _minutes(records: Iterable[Copy]) -> dict[Contents, list[float]]:
    found = defaultdict(list)
    for order in (record.order for record in records):
        if order.at and (baskets := contents(order)):
            found[max(baskets, key=sorted)].append(order.at.timestamp() / 60)
    return found


def _between(ours: list[float], theirs: list[float]) -> NDArray[np.float64]:
    times = np.sort(theirs)
    bounds = times.searchsorted(np.add.outer(ours, (-_MOST_MINUTES, _MOST_MINUTES)))
    return np.concatenate([times[a:b] - at for at, (a, b) in zip(ours, bounds, strict=True)])


def _around(lags: NDArray[np.float64], peak: float) -> NDArray[np.float64]:
    return lags[abs(lags - peak) <= _AT_ONCE]
