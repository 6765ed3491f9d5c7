"""Always answer: the model, then counts, then popularity, each through the same rules."""

import logging
import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, product
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from edge.experiments.model.arms import BoardArm, RankBy
from edge.menu.model.availability import Availability
from edge.suggesting.model.context import Context, Encoder, Items, Scores
from edge.suggesting.model.counts import Counts
from edge.suggesting.model.memory import Memory

SHOWN = 3
_FALLBACKS = (BoardArm.MODEL, BoardArm.COUNTS, BoardArm.POPULAR)

log = logging.getLogger(__name__)


class Network(Protocol):
    """In onnxruntime while serving, and in PyTorch while training."""

    @property
    def encoder(self) -> Encoder: ...

    @property
    def memory_weight(self) -> float: ...

    def scores(self, basket: Sequence[str], context: Context) -> NDArray[np.float32]:
        """A logit for each of `encoder.items`."""


def network_chances(network: Network, basket: Sequence[str], context: Context) -> Scores:
    logits, numbers = network.scores(basket, context).astype(float), network.encoder.item_numbers
    for item in basket:
        if item in numbers:  # training never asked about these, so their logits mean nothing
            logits[numbers[item]] = -1e9
    if unsold := network.encoder.unsold_numbers:
        logits[unsold] = -1e9
    if not math.isfinite(highest := logits[logits.argmax()]):  # argmax stops at a NaN
        raise ArithmeticError("the model gave scores that are not finite")
    odds = np.exp(logits - highest)
    return Scores(network.encoder.items, odds / odds.sum())


def blended(
    network: Network, memory: Memory, items: Items, basket: Sequence[str], context: Context
) -> Scores:
    """The network mixed with the memory, which alone scores what the network never saw sold."""
    learned = network_chances(network, basket, context).of(items)
    if (nearest := memory.scores(basket)) is None:
        return Scores(items, learned)
    recalled = nearest.of(items)
    mixed = learned + network.memory_weight * (recalled - learned)
    return Scores(items, np.where(learned > 0, mixed, recalled))


class Picks(NamedTuple):
    source: BoardArm  # of the first item that is not pinned
    items: tuple[str, ...]


class FallbackRanker(NamedTuple):
    model: Network | None
    memory: Memory
    counts: Counts
    rules: Availability
    rank_by: RankBy = RankBy.LIKELIHOOD
    variety: bool = False
    on_model_fault: Callable[[Exception], None] | None = None

    def pick(
        self, arm: BoardArm, basket: Sequence[str], context: Context, on_trial: Sequence[str] = ()
    ) -> Picks:
        """Start at the arm's own source. What it cannot fill, the next ones do.

        The owner's pins come first. The last place goes to the first of `on_trial` that the
        rules allow.
        """
        picked: dict[str, BoardArm] = {}
        sources = () if arm is BoardArm.NONE else _FALLBACKS[_FALLBACKS.index(arm) :]
        if sources and (pins := self.rules.suggested_first):
            picked = dict.fromkeys(self.rules.to_suggest(pins, basket, (), SHOWN), BoardArm.NONE)
        pinned = len(picked)
        # A category comes twice only once every source has run out of others.
        for variety, source in product((True, False) if self.variety else (False,), sources):
            try:
                ranking = self._ranking(source, basket, context)
                for item in self.rules.to_suggest(ranking, basket, picked, SHOWN, variety):
                    picked[item] = source
            except Exception as error:
                log.exception("Suggestions from %s failed; falling back", source)
                if source is BoardArm.MODEL and self.on_model_fault:
                    self.on_model_fault(error)
            if len(picked) == SHOWN:
                break
        items = tuple(picked)
        if on_trial and pinned < len(items) == SHOWN and not picked.keys() & on_trial:
            tried = self.rules.to_suggest(on_trial, basket, items[:-1], SHOWN, self.variety)
            items = (*items[:-1], *(tried or items[-1:]))
        found_by = [*picked.values()][pinned:] or [BoardArm.POPULAR if pinned else BoardArm.NONE]
        return Picks(found_by[0], items)

    def _ranking(self, source: BoardArm, basket: Sequence[str], context: Context) -> Iterable[str]:
        items = self.rules.menu.item_ids
        if source is BoardArm.POPULAR:
            return chain(self._ranked(self.counts.popularity), items)
        if source is BoardArm.COUNTS:
            return self._ranked(self.counts.scores(basket, context))
        if self.model is None or self.rules.available.isdisjoint(self.model.encoder.items):
            return ()
        return self._ranked(blended(self.model, self.memory, items, basket, context))

    def _ranked(self, scores: Scores) -> Iterable[str]:
        if self.rank_by is RankBy.LIKELIHOOD:
            return scores.ranked()
        menu = self.rules.menu
        worths = menu.prices if self.rank_by is RankBy.REVENUE else menu.margins
        return Scores(menu.item_ids, scores.of(menu.item_ids) * worths.clip(0)).ranked()
