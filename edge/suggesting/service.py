"""Three suggestions for one car or table. Answering touches neither the disk nor the network."""

import time
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from datetime import date, datetime, timedelta
from typing import Annotated, NamedTuple

import msgspec

from edge.core.decoding import doc
from edge.core.names import order_number
from edge.experiments.model.arms import BoardArm, best_running
from edge.experiments.model.assignment import arm_for, keyed_hash
from edge.experiments.service import Periods
from edge.impressions.model import Exposure, Impression, Party
from edge.impressions.service import ImpressionLog
from edge.menu.model.allergens import Allergens
from edge.menu.model.availability import Availability
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot
from edge.suggesting.active_model import ActiveModel
from edge.suggesting.learners import BasketLearner, Learned
from edge.suggesting.model.context import Context
from edge.suggesting.model.counts import reasons
from edge.suggesting.model.ranker import FallbackRanker, Source
from edge.weather.model import Reading
from edge.weather.sql import Current

KEPT_FOR = timedelta(minutes=15)
_MOST_KEPT = 2_000
_ORDERS_A_TRIAL = 10  # one in this many is offered a new item
_FEWEST_TABLES = 100  # until there are this many sessions, tablets go by the till's orders


class SuggestedItem(msgspec.Struct, frozen=True, omit_defaults=True):
    """One item to offer."""

    id: Annotated[str, doc("The item's id.")]
    name: Annotated[str, doc("Its name.")]
    price: Annotated[int, doc("For one, in minor units.")]
    reason: Annotated[str, doc("A few words of English, fit to show to a guest.")]
    replaces: Annotated[tuple[str, ...], doc("Of an upgrade: what it takes the place of.")] = ()
    extra: Annotated[int | None, doc("Of an upgrade: what it adds, in minor units.")] = None


class Suggestion(msgspec.Struct, frozen=True):
    """What to offer next."""

    suggestion_id: Annotated[str, doc("The id under which the appliance logs it.")]
    source: Annotated[Source, doc("What chose the first unpinned item. Never display it.")]
    items: Annotated[tuple[SuggestedItem, ...], doc("Up to three, the best first.")]


class Ask(NamedTuple):
    order: str | None  # None for an empty lane
    basket: Sequence[str]
    at: datetime | None = None
    outside: Reading = Reading()
    tablet: int | None = None  # its device, if a tablet asks
    excluded: Allergens = frozenset()
    upgrades: bool = False  # whether an item may take the place of others
    sent: tuple[str, ...] = ()  # those of the basket that none may replace
    is_shown: bool = True  # False for an answer that no guest will see, which is not logged


class _Kept(NamedTuple):
    suggestion: Suggestion
    moment: datetime
    since: float


class Suggester:
    """Only the event loop calls it."""

    def __init__(
        self,
        config: ConfigSnapshot[MenuConfig],
        periods: ConfigSnapshot[Periods],
        weather: ConfigSnapshot[Current | None],
        model: ActiveModel,
        orders: BasketLearner,
        tables: BasketLearner,
        log: ImpressionLog,
    ) -> None:
        self._config, self._periods, self._weather = config, periods, weather
        self._model, self._orders, self._tables, self._log = model, orders, tables, log
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()

    def edition(self, excluded: Allergens) -> tuple[Hashable, ...]:
        """Changes when an answer on display must be worked out again."""
        availability = self._config.current.availability(excluded=excluded)
        return self._edition(self._periods.current, availability)

    def _edition(self, periods: Periods, availability: Availability) -> tuple[Hashable, ...]:
        period, model = periods.board, self._model.current
        menu = availability.menu.version, availability.digest
        return *menu, period.id, len(period.stops), model and model.id, self._orders.learned.edition

    def suggest(self, ask: Ask) -> Suggestion:
        """The same order and basket get the same answer, whatever was sold meanwhile."""
        # Each is read once, so that the arm and the settings belong to the period that is logged.
        config, periods = self._config.current, self._periods.current
        seen_at = config.clock.now()
        moment = config.settings.to_utc(ask.at) if ask.at else seen_at
        availability = config.cache.at(moment, ask.excluded, config.clock.passed(seen_at))
        number, items = order_number(ask.order or ""), config.menu.items
        # The menu's own strings, so that what is kept stays small whatever a device sends.
        basket = tuple({items[item].id: None for item in ask.basket if item in items})
        key = self._edition(periods, availability), ask.tablet, number, basket, ask.outside
        key += ask.upgrades, ask.sent, ask.is_shown
        kept = self._kept.get(key)
        is_fresh = kept and time.monotonic() - kept.since < KEPT_FOR.total_seconds()
        if kept and is_fresh and abs(moment - kept.moment) < KEPT_FOR:
            return kept.suggestion
        value = sum([items[item].price for item in ask.basket if item in items])
        day, ask = config.settings.business_day(moment), ask._replace(basket=basket)
        car = Exposure(number, day, periods.board.id, *_arm(periods, ask, day, number))
        suggestion = self._work_out(config, periods, availability, ask, car, moment)
        shown = basket, tuple([item.id for item in suggestion.items]), suggestion.source
        if ask.order is not None and ask.is_shown and ask.tablet is None:
            self._log.note(Impression(car, *shown, value=value), seen_at)
        elif ask.order is not None and ask.is_shown and ask.tablet is not None:
            self._log.note(Impression(Party(ask.tablet, ask.order, car.arm), *shown), seen_at)
        # A stopgap from best sellers gives way as soon as there is anything better to go by.
        if suggestion.source is not Source.POPULAR or car.arm == BoardArm.POPULAR:
            self._kept[key] = _Kept(suggestion, moment, time.monotonic())
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
        return suggestion

    def _work_out(
        self,
        config: MenuConfig,
        periods: Periods,
        availability: Availability,
        ask: Ask,
        car: Exposure,
        moment: datetime,
    ) -> Suggestion:
        weather = self._weather.current
        settings, board, items = config.settings, periods.board.experiment, config.menu.items
        outside = ask.outside.filled_from(weather.at(moment)) if weather else ask.outside
        context = Context(settings.to_local(moment), *outside, settings.store, settings.region)
        memory, counts, _ = self._learned_for(ask)
        model, record = self._model.current, self._model.record
        ranker = FallbackRanker(
            model, memory, counts, availability, board.rank_by, board.variety, record.note_fault
        )
        new = config.new_items()
        key = str(car.business_day), car.number
        on_trial = _turn(periods.secret, new, key) if new and car.arm != BoardArm.POPULAR else ()
        source, picked = ranker.pick(BoardArm(car.arm), ask.basket, context, on_trial)
        if car.arm == BoardArm.MODEL:
            record.note_answer(source is not Source.MODEL)
        why = reasons(picked, ask.basket, context.hour, counts, config.menu, new)
        shown = [
            SuggestedItem(id, items[id].name, items[id].price, reason)
            for id, reason in zip(picked, why, strict=True)
        ]
        id = keyed_hash(periods.secret, "suggestion", repr((key, ask.basket, picked)))
        return Suggestion(id.hex(), source, tuple(shown))

    def _learned_for(self, ask: Ask) -> Learned:
        orders, tables = self._orders.learned, self._tables.learned
        enough = tables.counts.baskets >= min(_FEWEST_TABLES, orders.counts.baskets + 1)
        return tables if ask.tablet is not None and enough else orders


def _arm(periods: Periods, ask: Ask, day: date, number: str) -> tuple[str, str | None]:
    """As `arm_for` gives it."""
    if ask.tablet is not None:  # no verdict would count it, so it gets the best on offer
        return best_running(periods.board), None
    if ask.order is None:  # the next car may belong to the control, so show no more than that
        return periods.board.experiment.arms.control, None
    return arm_for(periods.board, periods.secret, str(day), number)


def _turn(secret: bytes, new: Sequence[str], order: tuple[str, str]) -> Sequence[str]:
    """The new items for this order to try, if it is its turn. Each comes first equally often."""
    draw = int.from_bytes(keyed_hash(secret, "trial", *order))
    first, turn = divmod(draw % (len(new) * _ORDERS_A_TRIAL), _ORDERS_A_TRIAL)
    return () if turn else [*new[first:], *new[:first]]
