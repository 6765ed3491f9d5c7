"""Three suggestions for one car or table. Answering touches neither the disk nor the network."""

import time
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from datetime import date, datetime, timedelta
from itertools import zip_longest
from typing import Annotated, NamedTuple, TypeVar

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
from edge.menu.model.upgrades import upgrades_for
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot
from edge.suggesting.active_model import ActiveModel
from edge.suggesting.model.context import Context
from edge.suggesting.model.counts import reasons
from edge.suggesting.model.question import Answer, Order, Question
from edge.suggesting.model.ranker import FallbackRanker, Source
from edge.suggesting.model.uplift.visits import passed_over
from edge.suggesting.uplift_learner import UpliftLearner
from edge.weather.model import Reading
from edge.weather.sql import Current

KEPT_FOR = timedelta(minutes=15)
_MOST_KEPT = 2_000
_MOST_BASKETS = 12  # of one order, whose suggestions are remembered

T = TypeVar("T")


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


class _Scene(NamedTuple):
    """Each part is read once, so that the arm and the settings belong to the logged period."""

    config: MenuConfig
    periods: Periods
    rules: Availability
    basket: tuple[str, ...]  # distinct items of the menu
    moment: datetime
    seen_at: datetime


class Suggester:
    """Only the event loop may call `suggest`."""

    def __init__(
        self,
        config: ConfigSnapshot[MenuConfig],
        periods: ConfigSnapshot[Periods],
        weather: ConfigSnapshot[Current | None],
        model: ActiveModel,
        cars: UpliftLearner,
        tables: UpliftLearner,
        log: ImpressionLog,
    ) -> None:
        self._config, self._periods, self._weather = config, periods, weather
        self._model, self._cars, self._tables, self._log = model, cars, tables, log
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()
        # For each order, what it was shown with each basket.
        self._shown: OrderedDict[Hashable, dict[tuple[str, ...], Sequence[str]]] = OrderedDict()

    def edition(self, excluded: Allergens) -> tuple[Hashable, ...]:
        """Changes when an answer on display must be worked out again."""
        availability = self._config.current.availability(excluded=excluded)
        return self._edition(self._periods.current, availability)

    def _edition(self, periods: Periods, availability: Availability) -> tuple[Hashable, ...]:
        period, model = periods.board, self._model.current
        menu = availability.menu.version, availability.digest
        return *menu, period.id, len(period.stops), model and model.id, self._cars.learned().edition

    def suggest(self, ask: Ask) -> Suggestion:
        """The same order and basket get the same answer, whatever was sold meanwhile."""
        config, periods, rules, basket, moment, _ = scene = self._scene(ask)
        number, how = order_number(ask.order or ""), (ask.upgrades, ask.sent, ask.is_shown)
        key = self._edition(periods, rules), ask.tablet, number, basket, ask.outside, how
        kept = self._kept.get(key)
        is_fresh = kept and time.monotonic() - kept.since < KEPT_FOR.total_seconds()
        if kept and is_fresh and abs(moment - kept.moment) < KEPT_FOR:
            return kept.suggestion
        day = config.settings.business_day(moment)
        car = Exposure(number, day, periods.board.id, *_arm(periods, ask, day, number))
        suggestion = self._work_out(scene, ask, car)
        # A stopgap from best sellers gives way as soon as there is anything better to go by.
        if suggestion.source is not Source.POPULAR or car.arm == BoardArm.POPULAR:
            _keep(self._kept, key, _Kept(suggestion, moment, time.monotonic()))
        return suggestion

    def question(self, ask: Ask) -> Question:
        """As for a new order, with nothing drawn. Any thread may have it answered or explained."""
        return self._question(self._scene(ask), ask, None)

    def _scene(self, ask: Ask) -> _Scene:
        config, periods = self._config.current, self._periods.current
        seen_at, items = config.clock.now(), config.menu.items
        moment = config.settings.to_utc(ask.at) if ask.at else seen_at
        rules = config.cache.at(moment, ask.excluded, config.clock.passed(seen_at))
        # The menu's own strings, so that what is kept stays small whatever a device sends.
        basket = tuple({items[item].id: None for item in ask.basket if item in items})
        return _Scene(config, periods, rules, basket, moment, seen_at)

    def _question(self, scene: _Scene, ask: Ask, car: Exposure | None) -> Question:
        config, periods, rules, basket, moment, _ = scene
        settings, board, weather = config.settings, periods.board.experiment, self._weather.current
        outside = ask.outside.filled_from(weather.at(moment)) if weather else ask.outside
        context = Context(settings.to_local(moment), *outside, settings.store, settings.region)
        learner = self._cars if ask.tablet is None else self._tables
        memory, counts, _ = learner.learned()
        is_control = car is not None and car.arm == BoardArm.NONE
        on_fault = self._model.record.note_fault if car and not is_control else None
        how = rules, board.rank_by, board.variety, on_fault
        ranker = FallbackRanker(self._model.current, memory, counts, *how)
        policy = (
            learner.policy(config.menu, board.rank_by) if board.arms.uplift or not car else None
        )
        if is_control:
            return Question(ranker, policy, context, basket)
        may_upgrade = ask.upgrades and (car is None or car.arm == BoardArm.UPLIFT)
        upgrades = upgrades_for(rules, basket, ask.sent) if may_upgrade else ()
        new = config.new_items()
        if car is None or ask.order is None:
            return Question(ranker, policy, context, basket, upgrades, new=new)
        order = Order(periods.secret, _key(ask, car))
        earlier = passed_over(self._shown.get(order.key, {}).items(), basket)
        return Question(ranker, policy, context, basket, upgrades, earlier, order, new)

    def _work_out(self, scene: _Scene, ask: Ask, car: Exposure) -> Suggestion:
        question, menu = self._question(scene, ask, car), scene.config.menu
        answer = question.answer(BoardArm(car.arm))
        if car.arm == BoardArm.MODEL or answer.affinities is not None:
            self._model.record.note_answer(not answer.by_model)
        if ask.order is not None and ask.is_shown:
            self._note(scene, ask, car, question, answer)
        counts, hour = question.ranker.counts, question.context.hour
        why = reasons(answer.items, scene.basket, hour, counts, menu, question.new)
        shown = []
        for id, reason, upgrade in zip_longest(answer.items, why, answer.upgrades):
            item, instead = menu.items[id], (upgrade.replaces, upgrade.extra) if upgrade else ()
            shown.append(SuggestedItem(id, item.name, item.price, reason, *instead))
        about = str(car.business_day), car.number, scene.basket, answer.items
        id = keyed_hash(scene.periods.secret, "suggestion", repr(about))
        return Suggestion(id.hex(), answer.source, tuple(shown))

    def _note(
        self, scene: _Scene, ask: Ask, car: Exposure, question: Question, answer: Answer
    ) -> None:
        items, basket = scene.config.menu.items, scene.basket
        replaces = tuple([upgrade.replaces if upgrade else () for upgrade in answer.upgrades])
        drawn = answer.probabilities, replaces, answer.affinities
        shown = basket, answer.items, answer.source, *drawn
        later = question.affinities if question.policy and car.arm == BoardArm.NONE else None
        if ask.tablet is None:
            value = sum([items[item].price for item in ask.basket if item in items])
            self._log.note(Impression(car, *shown, value), scene.seen_at, later)
        else:
            party = Party(ask.tablet, ask.order or "", car.arm)
            self._log.note(Impression(party, *shown), scene.seen_at, later)
        if answer.source is Source.UPLIFT:
            earlier = self._shown.get(key := _key(ask, car), {})
            if len(earlier) < _MOST_BASKETS:
                _keep(self._shown, key, earlier | {basket: answer.items})


def _arm(periods: Periods, ask: Ask, day: date, number: str) -> tuple[str, str | None]:
    """As `arm_for` gives it."""
    if ask.tablet is not None:  # no verdict would count it, so it gets the best on offer
        return best_running(periods.board), None
    if ask.order is None:  # the next car may belong to the control, so show no more than that
        return periods.board.experiment.arms.control, None
    return arm_for(periods.board, periods.secret, str(day), number)


def _key(ask: Ask, car: Exposure) -> tuple[str, ...]:
    """Of the order. Two tablets may use one session id."""
    key = str(car.business_day), car.number
    return key if ask.tablet is None else (*key, str(ask.tablet))


def _keep(kept: OrderedDict[Hashable, T], key: Hashable, value: T) -> None:
    kept[key] = value
    if len(kept) > _MOST_KEPT:
        kept.popitem(last=False)
