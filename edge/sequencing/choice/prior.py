"""What is believed of each dish's appeal before any session."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.restaurant.dayparts import Daypart
from edge.sequencing.tally import Values

_DISH_SPREAD = 1.0
_DAYPART_SPREAD = 0.3
_TILL_TO_TABLET_SPREAD = 0.35  # a till's sales had other guests, and a menu order of their own
_SALES_THAT_DATE_A_DISH = 10  # with fewer, a late first sale may just mean that it is rare


@dataclass(frozen=True, eq=False)
class Prior:
    """Log appeal is normal, with a part that all dayparts share and a small part for each."""

    mean: Values
    variance: Values

    @classmethod
    def unknown(cls, dishes: int) -> "Prior":
        return cls(np.zeros(dishes), np.full(dishes, _DISH_SPREAD**2))

    @classmethod
    def from_till(cls, category_of: NDArray[np.intp], sales: NDArray[np.intp]) -> "Prior":
        """`sales` has a dish for each time that one was ordered, oldest first.

        A dish is judged from its first sale on. One that never sold may be new, so it starts
        as a typical one.
        """
        sold = np.bincount(sales, minlength=len(category_of))
        chances = np.ones(len(category_of))
        for category in np.unique(category_of[sales]):
            own = sales[category_of[sales] == category]
            dishes, first = np.unique(own, return_index=True)
            chances[dishes] = len(own) - first * (sold[dishes] >= _SALES_THAT_DATE_A_DISH)
        known, rates = sold > 0, np.log(sold.clip(1) / chances)
        typical = np.bincount(category_of, rates) / np.bincount(category_of, known).clip(1)
        noise = 1 / sold.clip(1) + _TILL_TO_TABLET_SPREAD**2
        trust = known * _DISH_SPREAD**2 / (_DISH_SPREAD**2 + noise)
        return cls(trust * (rates - typical[category_of]), (1 - trust) * _DISH_SPREAD**2)

    @property
    def covariance(self) -> Values:
        """(dishes, dayparts, dayparts)"""
        return self.variance[:, None, None] + _DAYPART_SPREAD**2 * np.eye(len(Daypart))
