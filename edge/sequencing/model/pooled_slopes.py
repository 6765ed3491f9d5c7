"""Sort keys from coefficients that are each too noisy to trust, by empirical Bayes.

If early positions draw picks, then showing a dish early helps in proportion to its *leverage*:
how often it is picked, times how far its picks lie above the category's average. One slope for
the whole menu says how true that is. Each dish starts from that line, and moves to its own
coefficient as far as its evidence bears.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.experiments.model.targets import Goal
from edge.sequencing.model.correlation import MIN_SESSIONS, NEAR_TIE
from edge.sequencing.model.running_sums import Values

_LEAST_SCATTER = 0.3  # of dishes about the line, as a share of the line's own spread
_ERRORS_IN_A_NEAR_TIE = 2.0


class DishEvidence(NamedTuple):
    sessions: NDArray[np.int64]
    coefficients: Values
    errors: Values  # the coefficients' standard errors
    position_spread: Values  # 1 if its position was wholly shuffled, and 0 if it never varied
    leverage: Values

    def merged(self, dish_of: NDArray[np.intp]) -> "DishEvidence":
        """A dish's sizes move together, so each one's coefficient measures the whole dish.

        The size that was shown most speaks for it, with the leverage of them all.
        """
        by_dish = np.lexsort((-self.sessions, dish_of))
        _, starts = np.unique(dish_of[by_dish], return_index=True)
        most_shown = DishEvidence._make(column[by_dish[starts]] for column in self)
        return most_shown._replace(leverage=np.bincount(dish_of, self.leverage).astype(float))


def sort_keys(evidence: DishEvidence, goal: Goal) -> Values:
    """Lowest first, and scaled so that `NEAR_TIE` shuffles whatever is still in doubt."""
    known = (evidence.sessions >= MIN_SESSIONS) & np.isfinite(evidence.coefficients)
    if not known.any():
        return np.zeros(len(known))
    # A coefficient fades once its dish hardly moves, though the position matters as much as ever.
    effects, weights = np.zeros((2, len(known)))
    effects[known] = evidence.coefficients[known] / evidence.position_spread[known]
    weights[known] = (evidence.position_spread[known] / evidence.errors[known]) ** 2
    line, doubt = _line(effects, weights, evidence.leverage)
    scatter = max(
        _scatter(effects[known] - line[known], weights[known]),
        _LEAST_SCATTER**2 * float((line[known] ** 2).mean()),
    )
    own_say = scatter * weights / (1 + scatter * weights)
    variance = ((1 - own_say) * scatter + (1 - own_say) ** 2 * doubt)[known].mean()
    if not variance:
        return np.zeros(len(known))
    keys = (line + own_say * (effects - line)) / (_ERRORS_IN_A_NEAR_TIE * np.sqrt(variance))
    return np.asarray(NEAR_TIE * (keys if goal is Goal.MAXIMISE else -keys))


def _line(effects: Values, weights: Values, leverage: Values) -> tuple[Values, Values]:
    """Each dish's effect by the weighted line through zero, and the variance of that."""
    if not (precision := weights @ leverage**2):
        return np.zeros(len(effects)), np.zeros(len(effects))
    return leverage * (weights @ (leverage * effects) / precision), leverage**2 / precision


def _scatter(residuals: Values, weights: Values) -> float:
    """Their variance beyond what chance gives (DerSimonian and Laird, 1986)."""
    return float((weights @ residuals**2 - len(weights)) / weights.sum())
