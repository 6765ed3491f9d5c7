"""Poisson regression with a normal prior on every coefficient, by Fisher scoring.

An item's effect is added to its category's and its role's, and each is drawn towards its prior.
So an item that was seldom seen is taken to be like its neighbours.
"""

from collections.abc import Mapping
from itertools import accumulate, combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from edge.suggesting.model.uplift.layout import Layout, Numbers, Values

ITEM, CATEGORY = "item", "category"  # the terms whose levels belong to one menu
# How much these terms' levels differ is learned too. Their prior counts as a few levels.
_SPREAD_LEARNED, _FEW_LEVELS = {ITEM, CATEGORY}, 4
_MOST_STEPS = 25
_LONGEST_STEP = 1.5
_CLOSE_ENOUGH, _TINY = 0.2, 1e-3  # gains in the logarithm of the posterior

# For each row, integers pick one of a term's coefficients, and floats multiply its only one.
Design = Mapping[str, Numbers | Values]


class Effect(NamedTuple):
    """What is believed of one term's coefficients, on the scale of logarithms."""

    mean: Values
    variance: Values

    @classmethod
    def about(cls, mean: ArrayLike, deviation: float) -> "Effect":
        means = np.array(mean, float).ravel()
        return cls(means, np.full(len(means), deviation**2))


Effects = dict[str, Effect]


def predicted(effects: Effects, design: Design) -> Values:
    """The logarithm of each row's rate."""
    return np.asarray(sum(_part(effects[name].mean, column) for name, column in design.items()))


def fitted(
    prior: Effects,
    start: Effects,
    design: Design,
    events: Values,
    exposure: Values | float = 1,
    beside: Values | float = 0,
) -> Effects:
    """A row expects `exposure` times its rate, and `beside` more events from another cause.

    Each variance is the one that holds if the other coefficients are right.
    """
    names = [*(name for name in design if name != ITEM), ITEM]
    ends = list(accumulate(len(prior[name].mean) for name in names))
    spans = {n: slice(end - len(prior[n].mean), end) for n, end in zip(names, ends, strict=True)}
    expected, spread = map(np.concatenate, zip(*(prior[name] for name in names), strict=True))
    means, precision = np.concatenate([start[name].mean for name in names]), 1 / spread
    for name in _SPREAD_LEARNED & spans.keys():
        spread[spans[name]] = _spread_behind(start[name], prior[name])

    def own_events(means: Values) -> Values:
        return np.asarray(exposure * np.exp(sum(_part(means[spans[n]], design[n]) for n in names)))

    def belief(means: Values, own: Values) -> float:
        """The logarithm of the posterior, but for a constant."""
        penalty = (means - expected) ** 2 @ (0.5 / spread)
        return float(events @ np.log(own + beside) - own.sum() - penalty)

    own = own_events(means)
    for _ in range(_MOST_STEPS):
        share = own / (own + beside)
        surprise = events * share - own
        slope = np.concatenate([_totals(design[n], surprise, len(prior[n].mean)) for n in names])
        slope -= (means - expected) / spread
        step, precision = _newton_step(design, spans, own * share, 1 / spread, slope)
        step *= _LONGEST_STEP / max(np.abs(step).max(), _LONGEST_STEP)
        before = belief(means, own)
        # Where the other cause explains nearly everything, a whole step overshoots.
        while (gain := belief(means + step, own := own_events(means + step)) - before) < -_TINY:
            step /= 2
        means += step
        for name in _SPREAD_LEARNED & spans.keys():
            span = spans[name]
            settled = 1 - 1 / (precision[span] * spread[span])
            spread[span] = _spread(np.square(means[span]).sum(), settled.sum(), prior[name])
        if gain < _CLOSE_ENOUGH:
            break
    return {name: Effect(means[span], 1 / precision[span]) for name, span in spans.items()}


def carried(effects: Effects, before: Layout, prior: Effects, after: Layout) -> Effects:
    """To another menu. What is new there starts from its prior."""
    moved = dict(effects)
    for name, old, new in (
        (ITEM, before.menu.item_ids, after.menu.item_ids),
        (CATEGORY, before.category_ids, after.category_ids),
    ):
        places = {id: place for place, id in enumerate(old, len(new))}
        sources = [places.get(id, place) for place, id in enumerate(new)]
        both = zip(prior[name], effects[name], strict=True)
        moved[name] = Effect(*(np.concatenate(pair)[sources] for pair in both))
    return moved


def _spread(squares: float, levels: float, prior: Effect) -> float:
    """The variance between a term's levels, from so many that the data have settled."""
    return float((squares + _FEW_LEVELS * prior.variance[0]) / (levels + _FEW_LEVELS))


def _spread_behind(fit: Effect, prior: Effect) -> float:
    return _spread((fit.mean**2 + fit.variance).sum(), len(fit.mean), prior)


def _newton_step(
    design: Design, spans: dict[str, slice], weights: Values, prior: Values, slope: Values
) -> tuple[Values, Values]:
    """With the curvature's diagonal. The items' block is diagonal, so it is solved apart."""
    items = spans[ITEM]
    shared = slice(items.start)
    upper = np.zeros((items.start, items.stop))
    for (one, rows), (other, columns) in combinations_with_replacement(spans.items(), 2):
        if one != ITEM:
            block = upper[rows, columns]
            block[:] = _cross_totals(design[one], design[other], weights, *block.shape)
    square = np.triu(upper[:, shared]) + np.triu(upper[:, shared], 1).T + np.diag(prior[shared])
    own = _totals(design[ITEM], weights, items.stop - items.start) + prior[items]
    scaled = upper[:, items] / own
    step = np.linalg.solve(
        square - scaled @ upper[:, items].T, slope[shared] - scaled @ slope[items]
    )
    of_items = slope[items] / own - step @ scaled
    return np.concatenate([step, of_items]), np.concatenate([square.diagonal(), own])


def _is_slope(column: Numbers | Values) -> bool:
    return column.dtype.kind == "f"


def _part(means: Values, column: Numbers | Values) -> Values:
    if _is_slope(column):
        return np.asarray(means[0] * column)
    return means.take(column.astype(np.intp, copy=False))


def _totals(column: Numbers | Values, weights: Values, levels: int) -> Values:
    if _is_slope(column):
        return np.array([weights @ column])
    return np.asarray(np.bincount(column.astype(np.intp, copy=False), weights, levels), float)


def _cross_totals(
    one: Numbers | Values, other: Numbers | Values, weights: Values, rows: int, columns: int
) -> Values:
    if _is_slope(one):
        totals = _totals(other, weights * one, columns)
    elif _is_slope(other):
        totals = _totals(one, weights * other, rows)
    else:
        totals = _totals(one * columns + other, weights, rows * columns)
    return totals.reshape(rows, columns)
