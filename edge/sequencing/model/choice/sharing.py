"""A warm start: what a chain's stores have learned, as the prior of a new one.

A store's summary is the likelihood of its own sessions, with no prior in it. So summaries can be
added up, and what came from the chain never returns to it as news. Stores differ, so however many
agree, the new one's own sessions can overrule them.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from edge.menu.model.menu import Menu
from edge.sequencing.model.choice.appeal import Beliefs, Habits, Prior, Tally
from edge.sequencing.model.choice.demand import KINDS_OF_GUESTS, Demand, chances_given
from edge.sequencing.model.choice.slots import SHAPES, Attention, KnownLayout
from edge.sequencing.model.running_sums import Values

# The chance that a new store's guests read the menu as the chain's do.
_ALIKE = 0.97
# How much stores differ: in the strength of the positions' effect, in each shape's weight,
# in stopping, and in a dish's log appeal until three or more stores show it.
_STRENGTH_SPREAD, _SHAPE_SPREAD, _STOPPING_SPREAD = 0.2, 0.02, 0.08
_DISH_SPREAD, _DISH_SPREAD_WORTH = 0.45, 20
_MOST_VARIATION = 300
_STRONGEST_SHAPE = 5
_HALF_A_PICK = 0.5
_DIGITS = 5

_UPPER = np.triu_indices(SHAPES)
Number = Annotated[float, Meta(ge=-1e7, le=1e7)]
Amount = Annotated[float, Meta(ge=0, le=1e7)]
LogAppeal = Annotated[float, Meta(ge=-20, le=20)]


def _numbers(count: int) -> Meta:
    return Meta(min_length=count, max_length=count)


class Likelihoods(Struct, frozen=True):
    """Of the guests' habits."""

    precision: Annotated[tuple[Number, ...], _numbers(len(_UPPER[0]))]  # its upper triangle
    evidence: Annotated[tuple[Number, ...], _numbers(SHAPES)]
    stopping: tuple[Amount, Number]
    demand: Annotated[tuple[Number, ...], _numbers(KINDS_OF_GUESTS)]
    variation: Amount


class Summary(Struct, frozen=True):
    """One store's, or a whole chain's."""

    stores: Annotated[int, Meta(ge=1)]
    sessions: Annotated[int, Meta(ge=0)]
    # Each dish's log appeal beside its category's, and the variance of that for another store.
    dishes: dict[str, tuple[LogAppeal, Annotated[float, Meta(ge=1e-6, le=1e7)]]]
    habits: Likelihoods

    @classmethod
    def of(
        cls, menu: Menu, sessions: int, beliefs: Beliefs, tally: Tally, demand: Demand
    ) -> "Summary":
        precision, evidence, _ = tally.on_attention(
            menu.category_numbers, beliefs.attention.weights
        )
        stopping = tally.on_stopping(beliefs.stopping)
        habits = _likelihoods(
            precision[_UPPER], evidence, stopping, demand.fits, demand.own_variation
        )
        return cls(1, sessions, _dishes(menu, beliefs, tally), habits)


def _likelihoods(
    precision: Values, evidence: Values, stopping: Values, demand: Values, variation: float
) -> Likelihoods:
    first, second = _rounded(stopping)
    fits = _rounded(demand - demand.max())
    return Likelihoods(
        _rounded(precision), _rounded(evidence), (first, second), fits, max(float(variation), 0)
    )


def _rounded(numbers: Values) -> tuple[float, ...]:
    return tuple(float(f"{number:.{_DIGITS}g}") for number in numbers.clip(-1e7, 1e7))


def _dishes(menu: Menu, beliefs: Beliefs, tally: Tally) -> dict[str, tuple[float, float]]:
    """Picks over the attention that each dish had, which owes nothing to its prior."""
    expected, picked = tally.expected.sum(axis=2), tally.picked.sum(axis=(1, 2)) + _HALF_A_PICK
    attention = (expected / beliefs.appeal).sum(axis=1)
    shown, categories = attention > 0, menu.category_numbers
    logs = np.log(picked / np.where(shown, attention, 1))
    logs = _centred(logs, shown.astype(float), categories).clip(-20, 20)
    return {
        menu.listings[dish].item: (round(float(logs[dish]), 3), round(1 / float(picked[dish]), 6))
        for dish in np.flatnonzero(shown)
    }


def _centred(logs: Values, weights: Values, categories: NDArray[np.intp]) -> Values:
    levels = np.bincount(categories, logs * weights) / np.bincount(categories, weights).clip(1e-9)
    return np.asarray(logs - levels[categories])


def is_plausible(summary: Summary) -> bool:
    """No place draws hundreds of times the picks of the next. A faulty store might say so."""
    return bool(np.abs(_layout(summary.habits).weights).max() < _STRONGEST_SHAPE)


def pooled(summaries: Sequence[Summary]) -> Summary:
    """Of one or more stores' own."""
    habits = [summary.habits for summary in summaries]
    sums = [
        np.sum([getattr(own, name) for own in habits], axis=0)
        for name in Likelihoods.__struct_fields__
    ]
    sessions = sum(summary.sessions for summary in summaries)
    return Summary(len(summaries), sessions, _pooled_dishes(summaries), _likelihoods(*sums))


def _pooled_dishes(summaries: Sequence[Summary]) -> dict[str, tuple[float, float]]:
    """A random-effects mean, with the spread between stores by the method of moments."""
    seen = defaultdict(list)
    for summary in summaries:
        for dish, estimate in summary.dishes.items():
            seen[dish].append(estimate)
    tables = {dish: np.array(estimates).T for dish, estimates in seen.items()}
    excess, weight = _DISH_SPREAD_WORTH * _DISH_SPREAD**2, float(_DISH_SPREAD_WORTH)
    for logs, noises in tables.values():
        trust = 1 / (1 + noises.mean() / _DISH_SPREAD**2) ** 2
        excess += trust * (((logs - logs.mean()) ** 2).sum() - (len(logs) - 1) * noises.mean())
        weight += trust * (len(logs) - 1)
    between, dishes = max(excess / weight, (_DISH_SPREAD / 2) ** 2), {}
    for dish, (logs, noises) in tables.items():
        weights = 1 / (noises + between)
        mean, variance = np.average(logs, weights=weights), 1 / weights.sum() + between
        dishes[dish] = round(float(mean), 3), round(float(variance), 4)
    return dishes


def warm_start(menu: Menu, own: Prior, chain: Summary) -> Prior:
    """A dish that the chain does not know keeps the prior that it had."""
    known = [chain.dishes.get(dish.item, (0, np.inf)) for dish in menu.listings]
    logs, noises = np.array(known).T
    logs = _centred(logs, np.isfinite(noises).astype(float), menu.category_numbers)
    return own.joined(logs, noises, _habits(chain.habits))


def _habits(chain: Likelihoods) -> Habits:
    stopping = np.array(chain.stopping) / (1 + chain.stopping[0] * _STOPPING_SPREAD**2)
    share = _MOST_VARIATION / max(chain.variation, _MOST_VARIATION)
    fits = share * np.array(chain.demand)
    demand = _ALIKE * chances_given(fits) + (1 - _ALIKE) * chances_given(0 * fits)
    return Habits(_layout(chain), stopping, demand, share * chain.variation)


def _layout(chain: Likelihoods) -> KnownLayout:
    precision = np.zeros((SHAPES, SHAPES))
    precision[_UPPER] = chain.precision
    # Rounding, or a faulty store, may have left it with a direction that curves the wrong way.
    curves, directions = np.linalg.eigh(precision, "U")
    found = Attention.given((directions * curves.clip(0)) @ directions.T, np.array(chain.evidence))
    attention = found.if_any or found
    weights = attention.weights
    apart = _STRENGTH_SPREAD**2 * np.outer(weights, weights) + _SHAPE_SPREAD**2 * np.eye(SHAPES)
    return KnownLayout(weights, attention.covariance + apart, _ALIKE, found.chance_of_none)
