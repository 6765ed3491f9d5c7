"""Follows the stored sessions, and publishes the `choice` policy's plan for this time of day."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

import numpy as np

from edge.core.settings import Daypart
from edge.db import Db, Tx, editions
from edge.experiments.model.targets import SessionOutcome
from edge.experiments.service import Periods
from edge.impressions.model import TodaysPositions
from edge.menu.model.availability import AvailabilityCache
from edge.menu.model.hours import is_open
from edge.menu.model.lineage import places_among_neighbours_in
from edge.menu.model.menu import NO_MENU, Mask, Menu, Ranking
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import SAVE_WAIT_S, ConfigSnapshot
from edge.sales.model.records import quantities
from edge.sales.sql import orders, sales, sessions
from edge.sequencing import sql
from edge.sequencing.model.choice import sharing
from edge.sequencing.model.choice.appeal import Prior
from edge.sequencing.model.choice.observations import WINDOW_SESSIONS, Observation
from edge.sequencing.model.choice.policy import Brief, ChoiceModel, RankingPlan
from edge.sequencing.model.choice.sharing import Summary
from edge.sequencing.model.placements import arranged
from edge.sequencing.sql import CurrentRanking

TILL_ORDERS = 5_000
# A session says less as the window fills, so the model is fitted again after several.
_SHARE_THAT_IS_NEWS, _FEW_WAITING, _SHARE_OF_MANY = 0.03, 10, 0.01
_LOOK_AGAIN_SESSIONS = 100
_STEP = timedelta(minutes=15)
_STEPS_A_WEEK = timedelta(weeks=1) // _STEP


class CurrentRankings:
    def __init__(self, db: Db) -> None:
        self._db = db
        with db.read() as tx:
            self._rankings = sql.all_rankings(tx)
        self._saved = self._rankings

    def ranking(self, menu: Menu, brief: Brief) -> Ranking:
        """A daypart that has none yet starts from another's."""
        rankings = self._rankings
        alike = (key for key in reversed(rankings) if replace(key, daypart=brief.daypart) == brief)
        if (current := rankings.get(brief) or rankings.get(next(alike, brief))) is None:
            return menu.owners_ranking
        is_same = current.menu.listings == menu.listings
        ranking = current.ranking if is_same else _carried_over(current, menu)
        return arranged(menu, ranking, brief.max_move)

    def keep(self, plan: RankingPlan) -> None:
        before = self._rankings.get(plan.brief)
        is_same_menu = before and before.menu.version == plan.menu.version
        if not (before and is_same_menu and np.array_equal(before.ranking, plan.ranking)):
            others = {brief: kept for brief, kept in self._rankings.items() if brief != plan.brief}
            self._rankings = others | {plan.brief: CurrentRanking(plan.menu, plan.ranking)}

    def save(self) -> None:
        if (rankings := self._rankings) is not self._saved:
            with self._db.write(SAVE_WAIT_S) as tx:
                for brief, current in rankings.items():
                    if current is not self._saved.get(brief):
                        sql.save_ranking(tx, brief, current)
            self._saved = rankings


def _carried_over(current: CurrentRanking, menu: Menu) -> Ranking:
    """New dishes take the owner's places. A category that the owner has reordered starts anew."""
    ranking = np.arange(len(menu.listings), dtype=np.uint16)
    ranks, then = np.argsort(current.ranking), places_among_neighbours_in(menu, current.menu)
    for span in menu.spans:
        kept = span.start + np.flatnonzero(then[span] < len(ranks))
        if (np.diff(then[kept]) > 0).all():
            ranking[kept] = kept[np.argsort(ranks[then[kept]])]
    return ranking


class ChoiceLearner:
    def __init__(
        self, db: Db, config: ConfigSnapshot[MenuConfig], periods: ConfigSnapshot[Periods]
    ) -> None:
        self.rankings = CurrentRankings(db)
        self._db, self._config, self._periods = db, config, periods
        self._lock = threading.Lock()
        self._plan: RankingPlan | None = None
        self._planned_for: object = None
        self._start_over(NO_MENU)

    def draw(self, config: MenuConfig, random: np.random.Generator) -> tuple[Ranking, bool]:
        """One session's ranking, and whether it is wholly shuffled. Never blocks."""
        plan, brief = self._plan, self._brief(config)
        if plan and plan.brief == brief and plan.menu.is_laid_out_as(config.menu):
            return plan.draw(random)
        return self.rankings.ranking(config.menu, brief), False

    def run(self) -> None:
        if self._periods.current.menu.experiment.arms.choice:
            self.plan(may_lag=True)

    def plan(self, daypart: Daypart | None = None, may_lag: bool = False) -> RankingPlan | None:
        """For now, or for all that is on sale in a part of the day. None while there is no menu."""
        with self._lock:
            config = self._config.current
            if not config.menu.listings:
                return None
            self._learn(config, may_lag)
            brief, availability = self._brief(config), config.availability()
            wanted = (
                brief,
                config.menu,
                availability.digest,
                availability.pinned,
                self._choice.beliefs,
            )
            if wanted != self._planned_for:
                self._plan = self._improve(config, brief, availability.on_sale)
                self._planned_for = wanted
                self.rankings.keep(self._plan)
            if daypart is None:
                return self._plan
            on_sale = on_sale_in(config, daypart)
            if daypart is brief.daypart and np.array_equal(on_sale, availability.on_sale):
                return self._plan
            return self._improve(config, replace(brief, daypart=daypart), on_sale)

    def summary(self) -> Summary | None:
        """What its own sessions say, for the chain. None while there is no menu."""
        with self._lock:
            config = self._config.current
            if not config.menu.listings:
                return None
            self._learn(config, may_lag=True)
            return self._choice.summary(config.menu)

    def _improve(self, config: MenuConfig, brief: Brief, on_sale: Mask) -> RankingPlan:
        current = self.rankings.ranking(config.menu, brief)
        return self._choice.plan(config.menu, brief, on_sale, current, config.availability().pinned)

    def _start_over(self, menu: Menu, is_moving_ids: bool = False) -> None:
        self._menu, self._learning_for = menu, (menu.listings, menu.spans, is_moving_ids)
        self._choice = ChoiceModel(menu.category_numbers, Prior.unknown(len(menu.listings)))
        self._todays_positions = TodaysPositions(partial(places_among_neighbours_in, menu))
        self._learned = (0, 0)  # up to this session and this version of the orders
        self._warm_start: Summary | None = None
        self._looked_at: object = None

    def _learn(self, config: MenuConfig, may_lag: bool) -> None:
        if (config.menu.listings, config.menu.spans, config.is_moving_ids) != self._learning_for:
            self._start_over(config.menu, config.is_moving_ids)
        serial, version = self._learned
        window = len(self._choice.observations)
        news = max(min(_SHARE_THAT_IS_NEWS * window, _FEW_WAITING), _SHARE_OF_MANY * window)
        with self._db.read() as tx:
            stored = sales.last_serial(tx, "session"), editions.version(tx)
            has_new_prior = self._has_new_warm_start(tx, stored[0]) or stored[1] != version
            if not has_new_prior and abs(stored[0] - serial) < max(may_lag * news, 1):
                return
            if has_new_prior:
                self._choice.prior = self._prior(tx)
            for served in sessions.served(tx, serial, WINDOW_SESSIONS):
                if served.outcome is None:
                    self._choice.observations.discard(served.key)
                else:
                    observation = self._observation(tx, config, served, served.outcome)
                    self._choice.observations.put(served.key, observation)
        self._choice.learn()
        self._learned = stored

    def _has_new_warm_start(self, tx: Tx, serial: int) -> bool:
        """It lasts as long as the first sessions stay in the window, so that a store whose guests
        differ from the chain's does find that out.
        """
        if (state := (self._config.version, serial // _LOOK_AGAIN_SESSIONS)) == self._looked_at:
            return False
        before, found = self._warm_start, sql.WARM_START.get(tx)
        is_over = found and sessions.count_served(tx, WINDOW_SESSIONS) == WINDOW_SESSIONS
        self._warm_start, self._looked_at = None if is_over else found, state
        return self._warm_start != before

    def _prior(self, tx: Tx) -> Prior:
        items = orders.imported_items(tx, TILL_ORDERS)
        sold = (dish for item in items for dish in self._menu.listings_of.get(item, ()))
        own = Prior.from_till(self._menu.category_numbers, np.fromiter(sold, np.intp))
        return sharing.warm_start(self._menu, own, self._warm_start) if self._warm_start else own

    def _observation(
        self, tx: Tx, config: MenuConfig, served: sessions.Served, outcome: SessionOutcome
    ) -> Observation:
        # The tablet closed the gaps that hidden dishes left.
        seen = replace(served.sequence, withheld=served.sequence.withheld.union(served.hidden))
        positions = self._todays_positions.of(seen.first_positions(), seen.menu)
        portions = np.zeros(len(positions))
        for item, quantity in quantities(sales.lines(tx, "session", served.serial)).items():
            if listed := self._menu.listings_of.get(item):  # in two categories, a sale counts once
                portions[listed] = quantity / len(listed)
        daypart = config.settings.daypart(served.started_at)
        categories = self._menu.category_numbers
        return Observation.of(categories, positions, portions, daypart, served.covers, outcome)

    def _brief(self, config: MenuConfig) -> Brief:
        periods, daypart = self._periods.current, config.settings.daypart(config.clock.now())
        step = periods.step
        return Brief(step.target, step.aim, daypart, periods.menu.experiment.max_move)


def on_sale_in(config: MenuConfig, daypart: Daypart) -> Mask:
    """The dishes on sale at some time in that part of any day.

    In the present daypart, a category that is open is as guests see it just now.
    """
    now, menu = config.clock.now(), config.menu
    cache = AvailabilityCache(menu, config.stored_rules, config.settings)  # spares the guests' one
    availability_at = partial(cache.at, passed=config.clock.passed(now))
    on_sale = np.zeros(len(menu.listings), bool)
    for moment in _distinct_moments(config, now, daypart):
        on_sale |= availability_at(moment).on_sale
    if daypart is not config.settings.daypart(now):
        return on_sale
    just_now = config.availability().on_sale
    is_category_open = np.isin(menu.category_numbers, menu.category_numbers[just_now])
    return np.where(is_category_open, just_now, on_sale)


def _distinct_moments(config: MenuConfig, now: datetime, daypart: Daypart) -> Iterable[datetime]:
    """One for each way in which the owner's hours combine in that daypart."""
    rules, settings = config.stored_rules, config.settings
    hours = {own.hours for group in (rules.items, rules.categories) for own in group.values()}
    week = (now + step * _STEP for step in range(_STEPS_A_WEEK))
    moments = (settings.to_local(moment) for moment in week if settings.daypart(moment) is daypart)
    return {tuple(is_open(times, local) for times in hours): local for local in moments}.values()
