"""Always answer: the model, then counts, then popularity, each through the same rules."""

import logging
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from edge.experiments.arms import BoardArm
from edge.restaurant.rules import Rules
from edge.suggesting.context import Context
from edge.suggesting.counts import Counts
from edge.suggesting.model import Model

SHOWN = 3
_FALLBACKS = (BoardArm.MODEL, BoardArm.COUNTS, BoardArm.POPULAR)

log = logging.getLogger(__name__)


class Picks(NamedTuple):
    source: BoardArm  # of the first item
    items: tuple[str, ...]


class Chain(NamedTuple):
    model: Model | None
    counts: Counts
    rules: Rules

    def pick(self, arm: BoardArm, basket: Sequence[str], context: Context) -> Picks:
        """Start at the arm's own source. What it cannot fill, the next ones do."""
        picked: dict[str, BoardArm] = {}
        for source in () if arm is BoardArm.NONE else _FALLBACKS[_FALLBACKS.index(arm) :]:
            try:
                ranking = self._ranking(source, basket, context)
                allowed = self.rules.to_suggest(ranking, {*basket, *picked})
                picked |= dict.fromkeys(islice(allowed, SHOWN - len(picked)), source)
            except Exception:
                log.exception("Suggestions from %s failed; falling back", source)
            if len(picked) == SHOWN:
                break
        return Picks(next(iter(picked.values()), BoardArm.NONE), tuple(picked))

    def _ranking(self, source: BoardArm, basket: Sequence[str], context: Context) -> Iterable[str]:
        if source is BoardArm.MODEL:
            return self.model.ranking(basket, context) if self.model else ()
        if source is BoardArm.COUNTS:
            return self.counts.ranking(basket, context)
        return dict.fromkeys(chain(self.counts.most_popular, self.rules.menu.items))
