"""One basket in its circumstances, and how each arm answers it."""

import logging
import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from edge.experiments.model.arms import BoardArm
from edge.experiments.model.assignment import keyed_hash
from edge.menu.model.upgrades import Upgrade
from edge.suggesting.model.context import Context
from edge.suggesting.model.ranker import FallbackRanker, Source
from edge.suggesting.model.uplift.affinities import Affinities
from edge.suggesting.model.uplift.explaining import Explanation, explained
from edge.suggesting.model.uplift.policy import Uplift
from edge.suggesting.model.uplift.slates import Basket, Chooser, Dice

_ORDERS_A_TRIAL = 10  # one in this many is offered a new item
_DRAWS, _MOST_DRAWN = struct.Struct("<3I"), 2**32  # a keyed hash, as a number for each place

log = logging.getLogger(__name__)


class Answer(NamedTuple):
    source: Source
    items: tuple[str, ...]
    upgrades: Sequence[Upgrade | None] = ()  # for each item. Empty if none is one.
    probabilities: tuple[float, ...] = ()
    affinities: bytes | None = None
    by_model: bool = False  # the trained model had its say


class Order(NamedTuple):
    """What an order's draws are made from. No device can predict them."""

    secret: bytes
    key: tuple[str, ...]

    def trial(self, new: Sequence[str]) -> Sequence[str]:
        """The new items for it to try, if it is its turn. Each comes first equally often."""
        if not new:
            return ()
        draw = int.from_bytes(keyed_hash(self.secret, "trial", *self.key))
        first, turn = divmod(draw % (len(new) * _ORDERS_A_TRIAL), _ORDERS_A_TRIAL)
        return () if turn else [*new[first:], *new[:first]]

    def dice(self, basket: Sequence[str], new: Sequence[str]) -> Dice:
        draws = _DRAWS.unpack(keyed_hash(self.secret, repr(("explore", self.key, basket))))
        places = [draw / _MOST_DRAWN for draw in draws]
        return Dice(places, new, 1 / _ORDERS_A_TRIAL, bool(self.trial(new)))


class Question(NamedTuple):
    ranker: FallbackRanker
    policy: Uplift | None  # None where nothing is learned from the answer
    context: Context
    basket: tuple[str, ...]
    upgrades: Sequence[Upgrade] = ()
    passed_over: Mapping[str, int] = {}
    order: Order | None = None  # with none, nothing is drawn
    new: Sequence[str] = ()  # on the menu

    def answer(self, arm: BoardArm) -> Answer:
        if arm is BoardArm.NONE:
            return Answer(Source.NONE, ())
        if arm is BoardArm.UPLIFT and self.policy and len(self.policy.layout):
            try:
                return self._by_uplift(self.policy)
            except Exception:
                log.exception("Suggestions by uplift failed; falling back")
        on_trial = self.order.trial(self.new) if self.order and arm is not BoardArm.POPULAR else ()
        source, items = self.ranker.pick(arm, self.basket, self.context, on_trial)
        return Answer(source, items, by_model=source is Source.MODEL)

    def affinities(self) -> bytes | None:
        """For a guest who is shown nothing, and so tells what guests add by themselves."""
        if not (self.policy and len(self.policy.layout)):
            return None
        chances = self.ranker.chances(self.basket, self.context)[1].values
        return Affinities.of(chances, self.policy.wishes.popularity).packed(self.policy.layout)

    def explanations(self) -> list[Explanation]:
        return explained(self.policy, self._with_chances()[1]) if self.policy else []

    def _by_uplift(self, policy: Uplift) -> Answer:
        source, basket = self._with_chances()
        chooser = Chooser(policy, basket)
        slate = chooser.slate(self.order and self.order.dice(self.basket, self.new))
        items, probabilities, upgrades, _ = zip(*slate, strict=True) if slate else [()] * 4
        return Answer(
            Source.UPLIFT if slate else Source.NONE,
            items,
            upgrades if any(upgrades) else (),
            probabilities,
            chooser.affinities.packed(policy.layout),
            source is Source.MODEL,
        )

    def _with_chances(self) -> tuple[Source, Basket]:
        source, chances = (ranker := self.ranker).chances(self.basket, self.context)
        rest = ranker.rules, ranker.variety, self.upgrades, self.passed_over
        return source, Basket(self.basket, chances.values, *rest)
