"""The `correlation` policy.

Azevedo Filho and Woerndl, "An Adaptive Electronic Menu System for Restaurants", 2015.
A dish whose early position goes with a high target has a negative coefficient, so to maximise
the target, dishes are sorted ascending.
"""

import numpy as np
from numpy.typing import NDArray

from edge.restaurant.targets import Goal
from edge.sequencing.tally import Values
from edge.sequencing.window import Correlations

# With fewer sessions, chance alone gives coefficients large enough to freeze an order.
MIN_SESSIONS = 20
NEAR_TIE = 0.05


def sort_keys(correlations: Correlations, goal: Goal) -> Values:
    """Lowest first. A dish with too little history or an undefined coefficient counts as 0."""
    trusted = (correlations.dish_sessions >= MIN_SESSIONS) & np.isfinite(correlations.values)
    keys = np.where(trusted, correlations.values, 0.0)
    return keys if goal is Goal.MAXIMISE else -keys


def rank(
    keys: Values, categories: NDArray[np.intp], random: np.random.Generator
) -> NDArray[np.uint16]:
    """Dish indexes, category after category.

    The jitter shuffles equal keys evenly and never swaps two that are NEAR_TIE or more apart.
    Unlike cutting the keys into groups, it has no boundary that keeps two close dishes apart.
    """
    jittered = keys + random.uniform(0, NEAR_TIE, len(keys))
    return np.lexsort((jittered, categories)).astype(np.uint16)
