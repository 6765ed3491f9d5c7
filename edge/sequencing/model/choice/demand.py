"""Whether a ranking changes how much is ordered from a category, and at what cost to the rest.

A category's pull is appeal x attention, summed over its dishes. Its picks grow as its pull to the
power of an elasticity: 0 if parties settle how much to order before they look, and 1 if each dish
sells on its own. Extra picks may replace others on the menu, and extra spend may come out of a
budget. The posterior is over a grid of such guests.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from edge.menu.model.menu import Menu
from edge.sequencing.model.choice.appeal import Habits
from edge.sequencing.model.choice.comparing import Block
from edge.sequencing.model.choice.worth import prices_of
from edge.sequencing.model.running_sums import Values

# Each maps a value to its prior odds.
_ELASTICITIES = {0: 12.0} | {tenths / 10: 0.3 + tenths / 10 for tenths in range(1, 11)}
# A category that few parties skip may have little room to grow. Its elasticity is multiplied by
# the share that skip it, to one of these powers.
_SATURATIONS = {0: 2, 0.5: 1, 1: 1}
# The share of extra picks that replace others, and of extra spend that is saved elsewhere.
_OFFSETS = {(0, 0): 6, (0.5, 0): 1, (1, 0): 2.5, (0, 0.5): 0.7, (0, 1): 0.7}

_GUESTS = list(product(_ELASTICITIES, _SATURATIONS, _OFFSETS))
_PRIOR = np.array([_ELASTICITIES[e] * _SATURATIONS[s] * _OFFSETS[o] for e, s, o in _GUESTS])
KINDS_OF_GUESTS = len(_GUESTS)
_POWERS = np.array(list(_SATURATIONS))
# (guests, powers): each one's elasticity, in the column of its power.
_SLOPES = np.array([elasticity * (power == _POWERS) for elasticity, power, _ in _GUESTS])
_SWAPPED, _SAVED = np.array([offsets for *_, offsets in _GUESTS]).T

_USUAL_NOISE, _PRIOR_PARTIES = 0.3, 10  # the variance of a party's picks over their mean
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Demand:
    """The first axis of `chances` and `elasticities` is the grid of guests."""

    chances: Values
    elasticities: Values  # (guests, categories)
    picks: Values  # that a party makes in each category
    variation: float  # in log pull, squared and summed over the picks that were compared
    # From this restaurant's sessions alone: the log likelihood of each guest, and the variation.
    fits: Values
    own_variation: float

    @classmethod
    def fixed(cls, menu: Menu) -> "Demand":
        """Guests who order as much from each category, whatever they are shown."""
        categories = menu.category_numbers[-1] + 1
        chances = (_SWAPPED + _SAVED + _SLOPES.sum(axis=1) == 0).astype(float)
        elasticities = np.zeros((len(chances), categories))
        return cls(
            chances / chances.sum(), elasticities, np.ones(categories), 0, np.zeros(len(chances)), 0
        )

    @classmethod
    def fitted(cls, blocks: list[Block], habits: Habits | None = None) -> "Demand":
        tables = ((block.is_compared, block.picks > 0, block.picks) for block in blocks)
        shown, ordered, made = np.sum([np.sum(own, axis=1) for own in tables], axis=0)
        picks = (made + 1) / (shown + 2)
        rooms = (1 - ordered / (shown + 2))[:, None] ** _POWERS  # (categories, powers)
        fits = _fit_of_shares(blocks, rooms) + _fit_of_totals(blocks, rooms)
        prior, known = (habits.demand, habits.variation) if habits else (_PRIOR, 0)
        own = sum(block.variation for block in blocks)
        return cls(chances_given(fits, prior), _SLOPES @ rooms.T, picks, own + known, fits, own)

    def knock_on(self, menu: Menu, appeals: Values, worths: Values) -> "KnockOn":
        """The arrays have an entry for each dish. One that is not on sale has no appeal."""
        totals, prices = np.bincount(menu.category_numbers, appeals), prices_of(menu)
        mean_worths, mean_prices = (
            np.bincount(menu.category_numbers, appeals * amounts) / totals.clip(_TINY)
            for amounts in (worths, prices)
        )
        shares = self.picks * (totals > 0) / (self.picks @ (totals > 0) + _TINY)
        usual = shares @ mean_worths
        a_minor_unit = _SAVED * usual / (shares @ mean_prices + _TINY)
        net = mean_worths - usual * _SWAPPED[:, None] - a_minor_unit[:, None] * mean_prices
        return KnockOn(self.chances, self.elasticities * net, self.chances @ a_minor_unit * prices)


@dataclass(frozen=True, eq=False)
class KnockOn:
    """What a category's ranking does to the whole tab, beyond which of its dishes are picked."""

    chances: Values
    pull_worths: Values  # (guests, categories): the gain a pick, for each unit of log pull
    displaced: Values  # the worth that a pick of each dish takes from the rest of a budget

    @cached_property
    def means(self) -> Values:
        return self.chances @ self.pull_worths

    @cached_property
    def variances(self) -> Values:
        return self.chances @ (self.pull_worths - self.means) ** 2


def chances_given(fits: Values, prior: Values = _PRIOR) -> Values:
    odds = prior * np.exp(fits - fits.max())
    return np.asarray(odds / odds.sum())


def _fit_of_shares(blocks: list[Block], rooms: Values) -> Values:
    """The log likelihood of how each party spread its picks over the categories."""
    scores, precision, squares, usual_squares = np.zeros((4, len(_POWERS)))
    for block in blocks:
        expected, parties = block.expected * block.pulls, block.picks.sum(axis=1, keepdims=True)
        own = (block.picks * block.pulls - expected) @ rooms  # (parties, powers)
        spreads = (expected * block.pulls) @ rooms**2 - (expected @ rooms) ** 2 / (parties + _TINY)
        scores += block.weight * own.sum(axis=0)
        precision += block.weight * spreads.sum(axis=0)
        squares += (own**2).sum(axis=0)
        usual_squares += spreads.sum(axis=0)
    # One party's picks often go together, and then say less than as many apart.
    noise = (squares.sum() + 1) / (usual_squares.sum() + 1)
    return np.asarray((_SLOPES @ scores - _SLOPES**2 @ precision / 2) / noise)


def _fit_of_totals(blocks: list[Block], rooms: Values) -> Values:
    """The log likelihood of how many picks each party made in all."""
    slopes = np.column_stack(
        [_SLOPES * (1 - _SWAPPED[:, None]), -_SLOPES * _SAVED[:, None], -_SAVED]
    )
    usual, precisions = _by_party_size(blocks)
    fits = np.zeros(len(slopes))
    for block in blocks:
        weights, totals = precisions[block.covers], block.totals / usual[block.covers]
        surprises = totals / (np.average(totals, weights=weights) + _TINY) - 1
        rises = _rises(block, rooms)
        rises -= np.average(rises, axis=0, weights=weights)
        weighted = block.weight * weights * rises.T
        fits += slopes @ (weighted @ surprises)
        fits -= (slopes @ (weighted @ rises) * slopes).sum(axis=1) / 2
    return fits


def _rises(block: Block, rooms: Values) -> Values:
    """For each party, as shares: what its pulls would add to its picks and to its spend at each
    power, and what dearer picks would add to its spend.
    """
    spend = block.shares * block.usual_prices
    spent = spend.sum() + _TINY
    by_pull = [(block.pulls * shares) @ rooms for shares in (block.shares, spend / spent)]
    return np.column_stack([*by_pull, block.dearer @ block.shares / spent])


def _by_party_size(blocks: list[Block]) -> tuple[Values, Values]:
    """The mean number of picks, and the precision of a party's picks over that mean.

    Parties whose size was not sent count as one more size, and a noisy one.
    """
    totals = np.concatenate([block.totals for block in blocks])
    covers = np.concatenate([block.covers for block in blocks])
    parties = np.bincount(covers)
    usual = (np.bincount(covers, totals) + totals.mean() + _TINY) / (parties + 1)
    squares = np.bincount(covers, (totals / usual[covers] - 1) ** 2)
    return usual, (parties + _PRIOR_PARTIES) / (squares + _USUAL_NOISE * _PRIOR_PARTIES)
