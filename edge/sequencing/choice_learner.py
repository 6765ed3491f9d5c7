"""Follows the stored sessions, and publishes the `choice` policy's plan for this time of day."""

import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

import numpy as np

from edge.core.settings import Daypart
from edge.db import Tx, editions
from edge.db.database import Db
from edge.experiments.model.targets import Outcome
from edge.menu.model.availability import AvailabilityCache
from edge.menu.model.hours import is_open
from edge.menu.model.menu import NO_MENU, Mask, Menu, Ranking
from edge.runtime.snapshots import SAVE_WAIT_S, LiveSetup, Setup
from edge.sales.model.records import quantities
from edge.sales.sql import orders, sales, sessions
from edge.sequencing import sql
from edge.sequencing.model import bounds
from edge.sequencing.model.choice.appeal import Prior
from edge.sequencing.model.choice.observations import WINDOW_SESSIONS, Observation
from edge.sequencing.model.choice.policy import Brief, Choice, Plan
from edge.sequencing.model.positions import TodaysPositions
from edge.sequencing.sql import CurrentRanking

SAVE_EVERY_S = 60
TILL_ORDERS = 5_000
_STEP = timedelta(minutes=15)


class CurrentRankings:
    def __init__(self, db: Db) -> None:
        self._db = db
        with db.read() as tx:
            self._orders = sql.all_rankings(tx)
        self._saved, self._saved_at = self._orders, time.monotonic()

    def ranking(self, menu: Menu, brief: Brief) -> Ranking:
        """A daypart that has none yet starts from another's."""
        orders = self._orders
        alike = (
            s for b, s in reversed(orders.items()) if replace(b, daypart=brief.daypart) == brief
        )
        if (standing := orders.get(brief) or next(alike, None)) is None:
            return menu.owners_ranking
        if standing.menu.listings == menu.listings:
            return standing.ranking
        return bounds.within(_carried_over(standing, menu), brief.max_move)

    def keep(self, plan: Plan) -> None:
        before = self._orders.get(plan.brief)
        if (
            not before
            or before.menu.version != plan.menu.version
            or not np.array_equal(before.ranking, plan.ranking)
        ):
            others = {brief: kept for brief, kept in self._orders.items() if brief != plan.brief}
            self._orders = others | {plan.brief: CurrentRanking(plan.menu, plan.ranking)}

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        if (orders := self._orders) is not self._saved:
            with self._db.write(SAVE_WAIT_S) as tx:
                for brief, standing in orders.items():
                    if standing is not self._saved.get(brief):
                        sql.save_ranking(tx, brief, standing)
            self._saved, self._saved_at = orders, time.monotonic()


def _carried_over(standing: CurrentRanking, menu: Menu) -> Ranking:
    """New dishes take the owner's places. A category that the owner has reordered starts anew."""
    ranking, then = menu.owners_ranking.copy(), menu.places_among_neighbours_in(standing.menu)
    ranks = np.argsort(standing.ranking)
    for span in menu.spans:
        kept = span.start + np.flatnonzero(then[span] < len(ranks))
        if (np.diff(then[kept]) > 0).all():
            ranking[kept] = kept[np.argsort(ranks[then[kept]])]
    return ranking


class ChoiceLearner:
    def __init__(self, db: Db, setup: LiveSetup) -> None:
        self.standing = CurrentRankings(db)
        self._db, self._setup = db, setup
        self._lock = threading.Lock()
        self._plan: Plan | None = None
        self._planned_for: object = None
        self._start_over(NO_MENU)

    def draw(self, setup: Setup, random: np.random.Generator) -> tuple[Ranking, bool]:
        """One session's order, and whether it is wholly shuffled. Never blocks."""
        plan, brief = self._plan, _brief(setup)
        if plan and plan.brief == brief and plan.menu.listings == setup.menu.listings:
            return plan.draw(random)
        return self.standing.ranking(setup.menu, brief), False

    def run(self) -> None:
        if self._setup.current.menu_period.experiment.arms.choice:
            self.plan()

    def plan(self, daypart: Daypart | None = None) -> Plan | None:
        """For now, or for all that is on sale in a part of the day. None while there is no menu."""
        with self._lock:
            setup = self._setup.current
            if not setup.menu.listings:
                return None
            self._learn(setup)
            brief, holds = _brief(setup), setup.rules().holds
            if (
                wanted := (brief, setup.version, setup.rules().digest, holds, self._learned)
            ) != self._planned_for:
                self._plan, self._planned_for = (
                    self._improve(setup, brief, setup.rules().on_sale),
                    wanted,
                )
                self.standing.keep(self._plan)
            if daypart is None:
                return self._plan
            on_sale = on_sale_in(setup, daypart)
            if daypart is brief.daypart and np.array_equal(on_sale, setup.rules().on_sale):
                return self._plan
            return self._improve(setup, replace(brief, daypart=daypart), on_sale)

    def _improve(self, setup: Setup, brief: Brief, on_sale: Mask) -> Plan:
        standing = self.standing.ranking(setup.menu, brief)
        return self._choice.plan(setup.menu, brief, on_sale, standing, setup.rules().holds)

    def _start_over(self, menu: Menu, is_moving_ids: bool = False) -> None:
        self._menu, self._is_moving_ids = menu, is_moving_ids
        self._choice = Choice(menu.category_numbers, Prior.unknown(len(menu.listings)))
        self._todays = TodaysPositions(menu.places_among_neighbours_in)
        self._learned = (0, 0)  # up to this session and this version of the orders

    def _learn(self, setup: Setup) -> None:
        if setup.menu.listings != self._menu.listings or setup.is_moving_ids != self._is_moving_ids:
            self._start_over(setup.menu, setup.is_moving_ids)
        serial, version = self._learned
        with self._db.read() as tx:
            if (
                stored := (sales.last_serial(tx, "session"), editions.version(tx))
            ) == self._learned:
                return
            if stored[1] != version:
                self._choice.prior = self._from_till(tx)
            for served in sessions.served(tx, serial, WINDOW_SESSIONS):
                if served.outcome is None:
                    self._choice.visits.discard(served.key)
                else:
                    visit = self._visit(tx, setup, served, served.outcome)
                    self._choice.visits.put(served.key, visit)
        self._choice.learn()
        self._learned = stored

    def _from_till(self, tx: Tx) -> Prior:
        listings = self._menu.listings_of
        sold = (
            dish
            for item in orders.imported_items(tx, TILL_ORDERS)
            for dish in listings.get(item, ())
        )
        return Prior.from_till(self._menu.category_numbers, np.fromiter(sold, np.intp))

    def _visit(
        self, tx: Tx, setup: Setup, served: sessions.Served, outcome: Outcome
    ) -> Observation:
        # The tablet closed the gaps that hidden dishes left.
        seen = replace(served.sequence, withheld=served.sequence.withheld.union(served.hidden))
        positions = self._todays.of(seen.first_positions(), seen.menu)
        portions = np.zeros(len(positions))
        for item, quantity in quantities(sales.lines(tx, "session", served.serial)).items():
            if listed := self._menu.listings_of.get(item):  # in two categories, a sale counts once
                portions[listed] = quantity / len(listed)
        daypart = setup.settings.daypart(served.started_at)
        categories = self._menu.category_numbers
        return Observation.of(categories, positions, portions, daypart, served.covers, outcome)


def _brief(setup: Setup) -> Brief:
    step, daypart = setup.menu_step, setup.settings.daypart(setup.clock.now())
    return Brief(step.target, step.aim, daypart, setup.menu_period.experiment.max_move)


_STEPS_A_WEEK = timedelta(weeks=1) // _STEP


def on_sale_in(setup: Setup, daypart: Daypart) -> Mask:
    """The dishes on sale at some time in that part of any day.

    In the present daypart, a category that is open is as guests see it just now.
    """
    now, menu = setup.clock.now(), setup.menu
    rulebook = AvailabilityCache(
        menu, setup.rulebook.house, setup.settings
    )  # spares the guests' cache
    rules_at = partial(rulebook.at, passed=setup.clock.passed(now))
    on_sale = np.zeros(len(menu.listings), bool)
    for moment in _distinct_moments(setup, now, daypart):
        on_sale |= rules_at(moment).on_sale
    if daypart is not setup.settings.daypart(now):
        return on_sale
    just_now = setup.rules().on_sale
    is_category_open = np.isin(menu.category_numbers, menu.category_numbers[just_now])
    return np.where(is_category_open, just_now, on_sale)


def _distinct_moments(setup: Setup, now: datetime, daypart: Daypart) -> Iterator[datetime]:
    """One for each way in which the owner's hours combine in that daypart."""
    house, settings = setup.rulebook.house, setup.settings
    hours = {rules.hours for group in (house.items, house.categories) for rules in group.values()}
    week = (now + step * _STEP for step in range(_STEPS_A_WEEK))
    moments = (settings.to_local(moment) for moment in week if settings.daypart(moment) is daypart)
    yield from {tuple(is_open(one, local) for one in hours): local for local in moments}.values()
