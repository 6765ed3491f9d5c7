"""Three suggestions for one car. Answering touches neither the disk nor the network."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from edge.appliance.models import ActiveModel
from edge.appliance.order_learning import OrderLearner
from edge.appliance.setup import LiveSetup
from edge.experiments.arms import BoardArm
from edge.experiments.assignment import assign, keyed_hash
from edge.restaurant.menu import Item
from edge.restaurant.settings import now
from edge.suggesting.chain import Chain
from edge.suggesting.context import Context


class Suggestion(msgspec.Struct, frozen=True):
    """Up to three items, the best first. Never display `source`."""

    suggestion_id: str
    source: BoardArm
    items: tuple[Item, ...]


class Suggester:
    def __init__(self, setup: LiveSetup, model: ActiveModel, learner: OrderLearner) -> None:
        self._setup, self._model, self._learner = setup, model, learner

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
    ) -> Suggestion:
        setup = self._setup.current
        moment = setup.settings.to_utc(at) if at else now()
        car = (setup.settings.business_day(moment).isoformat(), order or "")
        period = setup.board_period
        if order is None:
            # The next car to pull up may belong to the control, so an empty lane shows no more.
            arm = period.experiment.arms.control
        else:
            arm = BoardArm(assign(period.experiment.arms, setup.secret, period.id, *car))
        context = Context(setup.settings.to_local(moment), weather, temperature_c)
        chain = Chain(self._model.current, self._learner.counts, setup.rules)
        source, picked = chain.pick(arm, basket, context)
        id = keyed_hash(setup.secret, "suggestion", *car, len(basket), *basket, *picked).hex()
        return Suggestion(id, source, tuple(setup.menu.items[item] for item in picked))
