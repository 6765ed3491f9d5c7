"""Always answer: the model, the memory, counts, then popularity, each through the same rules."""

import logging
import math
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, StrEnum, auto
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
_COUNTS_BESIDE_MEMORY = 0.3  # on a short history the memory alone follows single orders

log = logging.getLogger(__name__)


class Source(StrEnum):
    """What chose an item: an arm's own method, or one that stood in for it.

    `counts` is what has sold together, with no trained model.
    """

    NONE = "none"
    POPULAR = "popular"
    COUNTS = "counts"
    MODEL = "model"
    UPLIFT = "uplift"


class _Method(Enum):
    MODEL = auto()
    MEMORY = auto()  # the nearest past baskets, steadied by counts
    COUNTS = auto()
    POPULAR = auto()


_SOURCES = {
    _Method.MODEL: Source.MODEL,
    _Method.MEMORY: Source.COUNTS,
    _Method.COUNTS: Source.COUNTS,
    _Method.POPULAR: Source.POPULAR,
}
_FALLBACKS = tuple(_Method)
_METHODS = {
    BoardArm.NONE: (),
    BoardArm.POPULAR: _FALLBACKS[-1:],
    BoardArm.COUNTS: _FALLBACKS[-2:],
}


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
    source: Source  # of the first item that the owner did not pick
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
        """Start at the arm's own method. What it cannot fill, the next ones do.

        The owner's pins and pairings come first. The last place goes to the first of `on_trial`
        that the rules allow.
        """
        methods = _METHODS.get(arm, _FALLBACKS)
        owners = self.rules.owners_picks(basket, SHOWN) if methods else []
        picked = dict.fromkeys(owners, Source.NONE)
        # A category comes twice only once every method has run out of others.
        for variety, method in product((True, False) if self.variety else (False,), methods):
            ranking = self._ranking(method, basket, context)
            for item in self.rules.to_suggest(ranking, basket, picked, SHOWN, variety):
                picked[item] = _SOURCES[method]
            if len(picked) == SHOWN:
                break
        items = tuple(picked)
        if on_trial and len(owners) < len(items) == SHOWN and not picked.keys() & on_trial:
            tried = self.rules.to_suggest(on_trial, basket, items[:-1], SHOWN, self.variety)
            items = (*items[:-1], *(tried or items[-1:]))
        found_by = [*picked.values()][len(owners) :] or [Source.POPULAR if owners else Source.NONE]
        return Picks(found_by[0], items)

    def chances(self, basket: Sequence[str], context: Context) -> tuple[Source, Scores]:
        """Each item's chance of being the next, from the best source that knows anything."""
        items, numbers = self.rules.menu.item_ids, self.rules.menu.item_numbers
        held = [numbers[item] for item in basket if item in numbers]
        for method in _FALLBACKS:
            if (scores := self._scores(method, basket, context)) and scores.items:
                values = scores.of(items).astype(float)
                values[held] = 0
                if (total := values.sum()) > 0:
                    return _SOURCES[method], Scores(items, values / total)
        return Source.NONE, Scores(items, np.ones(len(items)) / max(len(items), 1))

    def _ranking(self, method: _Method, basket: Sequence[str], context: Context) -> Iterable[str]:
        scores = self._scores(method, basket, context)
        ranked = self._ranked(scores) if scores and scores.items else ()
        return chain(ranked, self.rules.menu.item_ids) if method is _Method.POPULAR else ranked

    def _scores(self, method: _Method, basket: Sequence[str], context: Context) -> Scores | None:
        """None from a method that has nothing to say, or that fails."""
        try:
            if method is _Method.POPULAR:
                return self.counts.popularity
            if method is _Method.COUNTS:
                return self.counts.scores(basket, context)
            if method is _Method.MEMORY:
                return self._recalled(basket, context)
            if self.model and not self.rules.available.isdisjoint(self.model.encoder.items):
                return blended(self.model, self.memory, self.rules.menu.item_ids, basket, context)
        except Exception as error:
            log.exception("Suggestions from %s failed; falling back", method.name.lower())
            if method is _Method.MODEL and self.on_model_fault:
                self.on_model_fault(error)
        return None

    def _recalled(self, basket: Sequence[str], context: Context) -> Scores | None:
        if (nearest := self.memory.scores(basket)) is None or not self.counts.baskets:
            return nearest
        counted = self.counts.scores(basket, context)
        counted.values[self.counts.known(basket)] = 0
        usual = counted.of(nearest.items) / (counted.values.sum() or 1)
        mixed = nearest.values + _COUNTS_BESIDE_MEMORY * (usual - nearest.values)
        return Scores(nearest.items, mixed)

    def _ranked(self, scores: Scores) -> Iterable[str]:
        if self.rank_by is RankBy.LIKELIHOOD:
            return scores.ranked()
        menu = self.rules.menu
        worths = menu.prices if self.rank_by is RankBy.REVENUE else menu.margins
        return Scores(menu.item_ids, scores.of(menu.item_ids) * worths.clip(0)).ranked()
