"""From sessions to a ranking, and to the share of sessions that test it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import median_high

import numpy as np

from edge.core.settings import Daypart
from edge.experiments.model.targets import Goal, Target
from edge.impressions.model import positions_in
from edge.menu.model.menu import Mask, Menu, Ranking
from edge.menu.model.pins import NO_PINS, PinnedPositions
from edge.sequencing.model.choice import appeal, arranging, comparing, exploring, sized, stopping
from edge.sequencing.model.choice.appeal import Beliefs, Prior, Reader
from edge.sequencing.model.choice.arranging import Indexes, Lineup
from edge.sequencing.model.choice.demand import Demand, KnockOn
from edge.sequencing.model.choice.exploring import Probes
from edge.sequencing.model.choice.observations import Evidence, Observations
from edge.sequencing.model.choice.sharing import Summary
from edge.sequencing.model.choice.worth import Worth, portions_a_pick, prices_of, worth_for
from edge.sequencing.model.placements import sorted_by
from edge.sequencing.model.running_sums import Values

_TRIAL_PICKS = 50  # a new dish is on trial until its category has had this many
# A shorter stay or more stars must not be won by selling less.
_BLIND_TO_DEMAND = Target.DURATION, Target.FEEDBACK


@dataclass(frozen=True)
class Brief:
    """What a ranking is for."""

    target: Target
    goal: Goal
    daypart: Daypart
    max_move: int | None = None


@dataclass(frozen=True, eq=False)
class RankingPlan:
    menu: Menu
    brief: Brief
    ranking: Ranking
    shuffles: float  # as a share of sessions
    probes: Probes
    on_sale: Mask
    on_trial: Mask
    portions: Values  # that a pick usually takes
    lineups: dict[int, Lineup]  # by category number, where two or more dishes can move
    pins: PinnedPositions  # laid over `ranking` when it is served

    @property
    def shuffled_share(self) -> float:
        """The share of sessions that get another ranking than the current one."""
        return 1 - (1 - self.shuffles) * (1 - self.probes.share)

    def draw(self, random: np.random.Generator) -> tuple[Ranking, bool]:
        """One session's ranking, and whether it is wholly shuffled."""
        if (lot := random.random()) >= self.shuffled_share:
            return self.ranking, False
        if lot >= self.shuffles:
            return self.probes.draw(self.menu, random), False
        keys, max_move = random.random(len(self.ranking)), self.brief.max_move
        return sorted_by(self.menu, keys[self.menu.first_sizes], max_move), max_move is None

    def unlimited(self, lineup: Lineup, ranking: Indexes) -> Indexes:
        """What one category's ranking would become with no limit on moves."""
        if not lineup.has_sizes:
            return arranging.improved(lineup, ranking, None)
        order = sized.improved(self.menu, lineup, lineup.homes[ranking], None)
        return np.argsort(np.argsort(self.menu.owners_places[order]))


class ChoiceModel:
    """Learns about one list of dishes. Not thread-safe."""

    def __init__(self, category_of: Indexes, prior: Prior) -> None:
        self.observations, self.prior = Observations(), prior
        self._category_of = category_of
        self.beliefs = Beliefs.before_sessions(prior)
        self._evidence = Evidence([])
        self._fitted: tuple[Menu, Demand] | None = None

    def learn(self) -> None:
        """Call after changing the observations or the prior."""
        self._evidence = Evidence([])  # or the old and the new would be held at once
        self._evidence, self._fitted = Evidence(list(self.observations)), None
        self.beliefs = appeal.fit(self._evidence, self._category_of, self.prior, self.beliefs)

    def demand(self, menu: Menu) -> Demand:
        """It depends on the menu's prices, because guests may keep to a budget."""
        if not self._fitted or self._fitted[0] is not menu:
            reader = Reader(self.beliefs, self._category_of)
            blocks = list(comparing.blocks(self._evidence, reader, prices_of(menu)))
            demand = Demand.fitted(blocks, self.prior.habits) if blocks else Demand.fixed(menu)
            self._fitted = menu, demand
        return self._fitted[1]

    def summary(self, menu: Menu) -> Summary:
        """What this restaurant's own sessions say, for its chain."""
        tally = appeal.Tally(self._evidence, self.beliefs, self._category_of)
        return Summary.of(menu, len(self.observations), self.beliefs, tally, self.demand(menu))

    def plan(
        self,
        menu: Menu,
        brief: Brief,
        on_sale: Mask,
        current: Ranking,
        pins: PinnedPositions = NO_PINS,
    ) -> RankingPlan:
        """Improve on `current`, which is `arranged`. A dish that cannot move keeps its place."""
        worth, on_trial = worth_for(brief.target, menu, self._evidence), self._on_trial(menu)
        worth = worth if brief.goal is Goal.MAXIMISE else -worth
        demand = Demand.fixed(menu) if brief.target in _BLIND_TO_DEMAND else self.demand(menu)
        outlook = _Outlook(menu, brief, on_sale, on_trial, pins, self.beliefs, demand, worth)
        ranking, lineups = current.copy(), dict(outlook.lineups(current))
        for number, lineup in lineups.items():
            _improve(menu, lineup, ranking, menu.spans[number], brief.max_move)
        shuffles = exploring.shuffled_share(self.beliefs.attention, menu)
        probes = outlook.probes(lineups, ranking)
        portions = portions_a_pick(self._evidence, len(ranking))
        return RankingPlan(
            menu, brief, ranking, shuffles, probes, on_sale, on_trial, portions, lineups, pins
        )

    def _on_trial(self, menu: Menu) -> Mask:
        """Dishes that have had few chances to be picked, where their neighbours have had many."""
        chances = self._evidence.chances(len(menu.listings))
        usual = np.array([median_high(chances[span].tolist() or [0]) for span in menu.spans])
        return np.asarray(chances < np.minimum(usual / 2, _TRIAL_PICKS)[menu.category_numbers])


@dataclass(frozen=True, eq=False)
class _Outlook:
    """What has been learned, for one daypart and the dishes that are on sale."""

    menu: Menu
    brief: Brief
    on_sale: Mask
    on_trial: Mask
    pins: PinnedPositions
    beliefs: Beliefs
    demand: Demand
    worth: Worth

    def lineups(self, ranking: Ranking) -> Iterator[tuple[int, Lineup]]:
        menu, movable = self.menu, self.on_sale & ~self.pins.mask(self.menu)
        places_in = cache(self.beliefs.attention.in_category)
        unsure = self.beliefs.variance[:, self.brief.daypart.number]
        for number, span in enumerate(menu.spans):
            owners = menu.owners_ranking[span].astype(np.intp)
            if len(set(menu.first_sizes[homes := owners[movable[owners]]])) < 2:
                continue
            like, worth_like = self._stand_ins(homes, number)
            appeals, free = self._appeals[like], self.pins.free_places(menu, span, self.on_sale)
            attention, factors = places_in(int(self.on_sale[span].sum()), len(owners))
            lineup = Lineup(
                *(homes, appeals, unsure[like], self.worth[worth_like]),
                places=span.start + np.flatnonzero(movable[ranking[span]]),
                attention=attention[free],
                attention_factors=factors[free],
                before_pins=np.flatnonzero(np.diff(free) > 1),
                has_sizes=bool((menu.first_sizes[owners] != owners).any()),
                stops=stopping.to_rank_by(self.beliefs.stopping, appeals),
                displaced=self._knock_on.displaced[worth_like],
                pull_worth=float(self._knock_on.means[number]),
                pull_worth_variance=float(self._knock_on.variances[number]),
            )
            yield number, lineup

    def probes(self, lineups: dict[int, Lineup], ranking: Ranking) -> Probes:
        menu, on_sale = self.menu, self.on_sale
        rankings = exploring.tilted(menu, lineups, ranking, self.brief.max_move)
        served = (self.pins.applied(menu, each, on_sale) for each in rankings)
        positions = np.array([positions_in(menu, each, on_sale) for each in served])
        reader = Reader(self.beliefs, menu.category_numbers)
        found = comparing.pulls_and_means(reader, positions, self.brief.daypart, self._net_worths)
        share = exploring.probe_share(self.beliefs.attention, self.demand, self._knock_on, *found)
        return Probes(share, weakest=rankings[0], strongest=rankings[-1])

    def _stand_ins(self, dishes: Indexes, category: int) -> tuple[Indexes, Indexes]:
        """A dish on trial is given the appeal of its category's best, and the highest worth."""
        if not (on_trial := self.on_trial[dishes]).any() or on_trial.all():
            return dishes, dishes
        tried = dishes[~on_trial]
        appeals, worths = self._appeals[tried], self._net_worths[tried]
        edges = worths - np.average(worths, weights=appeals) + self._knock_on.means[category]
        best, dearest = tried[np.argmax(appeals * edges)], tried[np.argmax(worths)]
        return np.where(on_trial, best, dishes), np.where(on_trial, dearest, dishes)

    @cached_property
    def _appeals(self) -> Values:
        return self.beliefs.appeal[:, self.brief.daypart.number]

    @cached_property
    def _knock_on(self) -> KnockOn:
        return self.demand.knock_on(self.menu, self._appeals * self.on_sale, self.worth.dishes)

    @cached_property
    def _net_worths(self) -> Values:
        return self.worth.dishes - self._knock_on.displaced


def _improve(menu: Menu, lineup: Lineup, ranking: Ranking, span: slice, most: int | None) -> None:
    if lineup.has_sizes:
        ranking[span] = sized.improved(menu, lineup, ranking[span].astype(np.intp), most)
    else:
        before = np.searchsorted(lineup.homes, ranking[lineup.places])
        ranking[lineup.places] = lineup.homes[arranging.improved(lineup, before, most)]
