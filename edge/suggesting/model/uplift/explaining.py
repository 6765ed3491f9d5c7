"""Why a basket gets its suggestions, as figures."""

from typing import NamedTuple

import numpy as np

from edge.suggesting.model.uplift.layout import lacking
from edge.suggesting.model.uplift.policy import Uplift
from edge.suggesting.model.uplift.slates import Basket, Chooser

RUNNERS_UP = 5


class Explanation(NamedTuple):
    """The figures are for the first place, so that they compare. Money is in minor units."""

    item: str
    place: int | None  # from 0. None for a runner-up.
    by_owner: bool  # a pin or a pairing
    replaces: tuple[str, ...]  # of an upgrade
    worth: float  # its price or margin, less that of what it replaces
    chance: float  # of being added next if it is not shown
    lift: float  # what showing adds to that chance
    displaced: float  # of its worth: what would have come later anyway, or is dropped for it
    gain: float  # lift x (worth - displaced)
    completes: bool  # it is the main, side or drink that the basket lacks
    shown: int  # times, with any basket
    taken: int  # times, straight after it was shown


def explained(policy: Uplift, basket: Basket) -> list[Explanation]:
    """The slate with nothing explored, and then the next best."""
    if not len(layout := policy.layout):
        return []
    chooser = Chooser(policy, basket)
    slate = chooser.slate(None)
    choices = slate + chooser.runners_up(RUNNERS_UP)
    items = np.array(layout.known(choice.item for choice in choices), np.intp)
    held = layout.known(basket.items)
    appraisal = policy.appraised(held, items, chooser.affinities, basket.upgrades)
    figures = np.column_stack(appraisal).tolist()
    completes = lacking(layout.situation(held))[layout.roles[items]].tolist()
    return [
        Explanation._make(
            (
                *(item, place if place < len(slate) else None, by_owner),
                upgrade.replaces if upgrade else (),
                *(*figures[place], completes[place], *policy.record.get(item, (0, 0))),
            )
        )
        for place, (item, _, upgrade, by_owner) in enumerate(choices)
    ]
