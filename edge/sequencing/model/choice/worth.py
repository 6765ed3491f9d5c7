"""What one pick of each dish is worth to the target."""

from dataclasses import replace

import numpy as np

from edge.experiments.model.targets import Target
from edge.menu.model.menu import Menu
from edge.sequencing.model.choice import effects
from edge.sequencing.model.choice.effects import Worth
from edge.sequencing.model.choice.observations import Evidence
from edge.sequencing.model.running_sums import Values

_SINGLE_PORTION_PICKS = 10  # until the picks say otherwise, a pick is one portion
_FEW_PARTIES = 2  # may all have made the same slip


def worth_for(target: Target, menu: Menu, evidence: Evidence) -> Worth:
    """In minor units, in stars, or for the two that involve time, as a share of the whole."""
    items = [menu.items[dish.item] for dish in menu.listings]
    prices = np.array([item.price for item in items], float)
    match target:
        case Target.TAB_VALUE:
            return Worth.known(prices * portions_a_pick(evidence, len(items)))
        case Target.MARGIN:
            costs = [menu.cost_of(item.id, item.price) for item in items]
            return Worth.known((prices - costs) * portions_a_pick(evidence, len(items)))
        case Target.FEEDBACK:
            return -_cost(menu, evidence, -_outcomes(evidence, target))
        case Target.DURATION:
            return _cost(menu, evidence, np.log(_outcomes(evidence, target).clip(1)))
        case Target.REVENUE_RATE:
            revenues = worth_for(Target.TAB_VALUE, menu, evidence).dishes
            usual = np.average(revenues, weights=evidence.by_dish(evidence.picks, len(items)) + 1)
            haste = -worth_for(Target.DURATION, menu, evidence)
            return replace(haste, dishes=haste.dishes + revenues / (usual or 1))


def _cost(menu: Menu, evidence: Evidence, losses: Values) -> Worth:
    """Scrolling may cost time or stars, but an estimate that it gains them is noise."""
    found = effects.estimate(evidence, menu.category_numbers, losses)
    return found if found.a_place > 0 else Worth(found.dishes, found.variance)


def portions_a_pick(evidence: Evidence, dishes: int) -> Values:
    """Whoever picks the wings takes six. Extra portions count as far as others bear them out."""
    trust = (1 - _FEW_PARTIES / _parties_alike(evidence, dishes)).clip(0)
    extra = evidence.by_dish(trust * (evidence.portions - evidence.picks), dishes)
    return 1 + extra / (evidence.by_dish(evidence.picks, dishes) + _SINGLE_PORTION_PICKS)


def _parties_alike(evidence: Evidence, dishes: int) -> Values:
    """For each dish ordered, the parties that took several portions of it, and about as many."""
    doublings = np.ceil(np.log2(evidence.portions / evidence.picks)).astype(np.intp)
    width = doublings.max(initial=0) + 3  # an empty column on either side
    cells = evidence.dishes * width + doublings + 1
    parties = np.bincount(cells, doublings > 0, dishes * width)
    return np.asarray((parties[cells - 1] + parties[cells] + parties[cells + 1]).clip(1), float)


def _outcomes(evidence: Evidence, target: Target) -> Values:
    return np.array(
        [observation.outcome.value(target) for observation in evidence.observations], float
    )
