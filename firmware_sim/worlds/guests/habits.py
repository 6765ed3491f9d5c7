"""How invented guests read a category. docs/data-scientist/simulation.md gives the sources."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from firmware_sim.worlds.tastes import Floats

# A dish's chance of being picked, up to a factor that all of the category shares. It is given
# the dish's appeal (the category's mean is 1), its depth (0 at the top, 1 at the bottom) and
# the summed appeal of the dishes above it.
Pull = Callable[[Floats, Floats, Floats], Floats]


class Habit(NamedTuple):
    pull: Pull
    regulars: float = 0  # the share of parties that order their usual, wherever it stands


def first_slot(times_the_last: float) -> Pull:
    return lambda appeal, depth, above: appeal * times_the_last ** (1 - depth)


def edges(times_the_middle: float) -> Pull:
    return lambda appeal, depth, above: appeal * (1 + (times_the_middle - 1) * (2 * depth - 1) ** 2)


def scrolling(eagerness: float) -> Pull:
    """Guests stop at the first dish that appeals, and start again if none did."""
    return lambda appeal, depth, above: np.exp(-eagerness * above) * -np.expm1(-eagerness * appeal)


HABITS = {
    "indifferent": Habit(first_slot(1)),
    "first-slot": Habit(first_slot(1.4)),
    "edges": Habit(edges(2)),
    "scrolling": Habit(scrolling(0.3)),
    "regulars": Habit(first_slot(1.4), regulars=0.4),
}
