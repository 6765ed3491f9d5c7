"""Replays another board policy on the baskets in the log, for an estimate of what it would earn."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from itertools import groupby
from typing import NamedTuple

from msgspec import structs

from edge.db import Db, Tx, restaurant
from edge.experiments.model.arms import BoardArm, RankBy
from edge.impressions.model import Exposure, Impression
from edge.impressions.sql import exposures
from edge.menu.model.availability import AvailabilityCache
from edge.menu.model.menu import Menu
from edge.menu.model.rules import MenuRules
from edge.menu.sql import menus
from edge.sales.model.records import Order
from edge.sales.sql import orders
from edge.suggesting import sql
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import History, PastBasket
from edge.suggesting.model.inference import Model
from edge.suggesting.model.off_policy.estimate import Estimate, estimated
from edge.suggesting.model.off_policy.visits import Look, Offer, Table, Visit
from edge.suggesting.model.ranker import FallbackRanker
from edge.suggesting.model.scoring import Replay
from edge.weather import sql as weather_sql

_STAGES = 20  # in which the policy's counts and memory catch up with the orders


class Policy(NamedTuple):
    arm: BoardArm
    rank_by: RankBy = RankBy.LIKELIHOOD
    variety: bool = False
    model: Model | None = None


class Car(NamedTuple):
    at: datetime
    context: Context
    impressions: list[Impression[Exposure]]
    order: Order


class Log(NamedTuple):
    """The cars of `uplift`, and those of `none` beside them, that have an order. Oldest first."""

    cars: list[Car]
    past: History
    rules: AvailabilityCache

    @classmethod
    def read(cls, db: Db, first: date | None = None, last: date | None = None) -> "Log":
        past = sql.past_orders(db)
        with db.read() as tx:
            rules = _without_marks(menus.current_rules(tx))
            cars = sorted(_cars(tx, past.menu, first, last), key=lambda car: car.at)
            return cls(cars, past, AvailabilityCache(past.menu, rules, restaurant.settings(tx)))

    def estimate(self, policy: Policy) -> Estimate:
        return estimated(Table.of(self._replayed(policy), self.past.menu))

    def _replayed(self, policy: Policy) -> list[Visit]:
        """No pick rests on its own car's order, or on a later one."""
        until = policy.model and policy.model.manifest.trained_until
        cars = [car for car in self.cars if not until or car.at > until]
        size = len(cars) // _STAGES + 1
        stages = (cars[start : start + size] for start in range(0, len(cars), size))
        return [visit for stage in stages for visit in self._stage(stage, policy)]

    def _stage(self, cars: list[Car], policy: Policy) -> Iterator[Visit]:
        earlier = [b for b in self.past.baskets if not b.placed_by or b.placed_by < cars[0].at]
        learned = Replay(History(earlier, self.past.menu)).chain(cars[0].context.store)
        ranker = learned._replace(
            model=policy.model, rank_by=policy.rank_by, variety=policy.variety
        )
        for car in cars:
            at_its_hour = ranker._replace(rules=self.rules.at(car.at))
            looks = list(_looks(car, at_its_hour, policy.arm))
            amounts = Counter[str]()
            for line in car.order.lines:
                amounts[line.item] += line.amount
            yield Visit(looks, amounts, car.impressions[0].exposure.arm == BoardArm.NONE)


def _looks(car: Car, ranker: FallbackRanker, arm: BoardArm) -> Iterator[Look]:
    listed = ranker.rules.menu.items
    # Of two answers in a row for one basket, the later one stayed up.
    boards = [[*same][-1] for _, same in groupby(car.impressions, lambda seen: seen.basket)]
    baskets = [*(seen.basket for seen in boards), car.order.basket]
    baskets = [tuple(item for item in basket if item in listed) for basket in baskets]
    for seen, basket, then in zip(boards, baskets, baskets[1:], strict=False):
        offers = zip(seen.items, map(Offer, *seen.by_place()), strict=True)
        shown = {item: offer for item, offer in offers if item in listed}
        yield Look(basket, then, shown, ranker.pick(arm, basket, car.context).items)


def _cars(tx: Tx, menu: Menu, first: date | None, last: date | None) -> Iterator[Car]:
    logged = [seen for seen, _ in exposures.between(tx, first, last)]
    periods = {seen.exposure.period for seen in logged if seen.exposure.arm == BoardArm.UPLIFT}
    by_car = {
        (car.business_day, car.number): list(impressions)
        for car, impressions in groupby(logged, lambda seen: seen.exposure)
        if car.period in periods and car.arm in (BoardArm.NONE, BoardArm.UPLIFT)
    }
    if not by_car:
        return
    settings = restaurant.settings(tx)
    weather = weather_sql.PastWeather(tx, settings)
    for order in orders.between(tx, min(by_car)[0], max(by_car)[0]):
        impressions = by_car.get((order.business_day, order.number))
        if impressions and order.at and not order.abandoned:
            outside = weather.at(order.at, order.business_day)
            context = PastBasket.of(order, menu.items, settings, outside).context
            yield Car(order.at, context, impressions, order)


def _without_marks(rules: MenuRules) -> MenuRules:
    """What is sold out today says nothing of the past."""
    items = {id: structs.replace(own, sold_out=None) for id, own in rules.items.items()}
    categories = {id: structs.replace(own, sold_out=None) for id, own in rules.categories.items()}
    return MenuRules(items=items, categories=categories)
