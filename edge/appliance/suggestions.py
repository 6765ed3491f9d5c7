"""Three suggestions for one car. Answering touches neither the disk nor the network."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from edge.appliance.models import ActiveModel
from edge.appliance.offers import OfferLog
from edge.appliance.order_learning import OrderLearner
from edge.appliance.setup import LiveSetup
from edge.experiments.arms import BoardArm
from edge.experiments.assignment import arm_for, keyed_hash
from edge.restaurant.offers import Car, Offer
from edge.restaurant.records import order_number
from edge.restaurant.settings import now
from edge.suggesting.chain import Chain
from edge.suggesting.context import Context


class SuggestedItem(msgspec.Struct, frozen=True):
    id: str
    name: str
    price: int


class Suggestion(msgspec.Struct, frozen=True):
    """Up to three items, the best first. Never display `source`."""

    suggestion_id: str
    source: BoardArm
    items: tuple[SuggestedItem, ...]


class Suggester:
    def __init__(
        self, setup: LiveSetup, model: ActiveModel, learner: OrderLearner, log: OfferLog
    ) -> None:
        self._setup, self._model, self._learner, self._log = setup, model, learner, log

    @property
    def edition(self) -> object:
        """Changes when an answer on display must be worked out again."""
        model = self._model.current
        return self._setup.current.version, model.id if model else None

    def suggest(
        self,
        order: str | None,
        basket: Sequence[str],
        at: datetime | None = None,
        weather: str | None = None,
        temperature_c: float | None = None,
        *,
        is_car: bool = True,
    ) -> Suggestion:
        setup, seen_at = self._setup.current, now()
        moment, period = setup.settings.to_utc(at) if at else seen_at, setup.board_period
        day, number = setup.settings.business_day(moment), order_number(order or "")
        arm, instead_of = arm_for(period, setup.secret, str(day), number)
        if order is None:
            # The next car to pull up may belong to the control, so an empty lane shows no more.
            arm = period.experiment.arms.control
        context = Context(setup.settings.to_local(moment), weather, temperature_c)
        chain = Chain(self._model.current, self._learner.counts, setup.rules)
        source, picked = chain.pick(BoardArm(arm), basket, context)
        items = setup.menu.items
        if order is not None and is_car:
            known = tuple(dict.fromkeys(items[id].id for id in basket if id in items))
            car = Car(number, day, period.id, arm, instead_of)
            self._log.note(Offer(car, known, picked, source), seen_at)
        id = keyed_hash(setup.secret, "suggestion", str(day), number, len(basket), *basket, *picked)
        shown = (SuggestedItem(item, items[item].name, items[item].price) for item in picked)
        return Suggestion(id.hex(), source, tuple(shown))
