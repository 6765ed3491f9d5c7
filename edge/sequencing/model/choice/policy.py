"""From sessions to a ranking, and to the share of sessions that test it."""

from dataclasses import dataclass
from functools import cache
from statistics import NormalDist, median_high

import numpy as np

from edge.core.settings import Daypart
from edge.experiments.model.targets import Goal, Target
from edge.menu.model.menu import Mask, Menu, Ranking
from edge.menu.model.pins import NO_PINS, PinnedPositions
from edge.sequencing.model.choice import appeal, arranging, sized
from edge.sequencing.model.choice.appeal import Beliefs, Prior
from edge.sequencing.model.choice.arranging import Indexes, Lineup
from edge.sequencing.model.choice.observations import Evidence, Observations
from edge.sequencing.model.choice.slots import SHAPES, Attention
from edge.sequencing.model.choice.worth import portions_a_pick, worth_for
from edge.sequencing.model.placements import sorted_by
from edge.sequencing.model.running_sums import Values

FEWEST_SHUFFLED = 0.02
_REGRET_THAT_SHUFFLES_ALL = 0.04  # in log attention
_CAUTION = 0.15
_TRIAL_PICKS = 50  # a new dish is on trial until its category has had this many
_DRAWS = np.random.default_rng(0).standard_normal((SHAPES.shape[1], 200))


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
    shuffled_share: float
    on_sale: Mask
    on_trial: Mask
    portions: Values  # that a pick usually takes
    lineups: dict[int, Lineup]  # by category number, where two or more dishes can move
    pins: PinnedPositions  # laid over `ranking` when it is served

    def draw(self, random: np.random.Generator) -> tuple[Ranking, bool]:
        """One session's ranking, and whether it is wholly shuffled."""
        if random.random() >= self.shuffled_share:
            return self.ranking, False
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

    def learn(self) -> None:
        """Call after changing the observations or the prior."""
        self._evidence = Evidence([])  # or the old and the new would be held at once
        self._evidence = Evidence(list(self.observations))
        self.beliefs = appeal.fit(self._evidence, self._category_of, self.prior, self.beliefs)

    def plan(
        self,
        menu: Menu,
        brief: Brief,
        on_sale: Mask,
        current: Ranking,
        pins: PinnedPositions = NO_PINS,
    ) -> RankingPlan:
        """Improve on `current`, which is `arranged`. A dish that cannot move keeps its place."""
        worth = worth_for(brief.target, menu, self._evidence)
        worth = worth if brief.goal is Goal.MAXIMISE else -worth
        ranking, lineups = current.copy(), {}
        on_trial, places_in = self._on_trial(menu), cache(self.beliefs.attention.in_category)
        appeals = self.beliefs.appeal[:, brief.daypart.number]
        unsure = self.beliefs.variance[:, brief.daypart.number]
        movable = on_sale & ~pins.mask(menu)
        for number, span in enumerate(menu.spans):
            owners = menu.owners_ranking[span].astype(np.intp)
            if len(set(menu.first_sizes[homes := owners[movable[owners]]])) < 2:
                continue
            like = _stand_ins(homes, on_trial[homes], appeals[homes], worth.dishes[homes])
            places = span.start + np.flatnonzero(movable[ranking[span]])
            free = pins.free_places(menu, span, on_sale)
            attention, factors = (each[free] for each in places_in(int(on_sale[span].sum())))
            lineups[number] = Lineup(
                *(homes, appeals[like], unsure[like], worth[like], places, attention, factors),
                before_pins=np.flatnonzero(np.diff(free) > 1),
                has_sizes=bool((menu.first_sizes[owners] != owners).any()),
            )
            _improve(menu, lineups[number], ranking, span, brief.max_move)
        shuffled = _shuffled_share(self.beliefs.attention, menu)
        portions = portions_a_pick(self._evidence, len(ranking))
        return RankingPlan(
            menu, brief, ranking, shuffled, on_sale, on_trial, portions, lineups, pins
        )

    def _on_trial(self, menu: Menu) -> Mask:
        """Dishes that have had few chances to be picked, where their neighbours have had many."""
        chances = self._evidence.chances(len(menu.listings))
        usual = np.array([median_high(chances[span].tolist() or [0]) for span in menu.spans])
        return np.asarray(chances < np.minimum(usual / 2, _TRIAL_PICKS)[menu.category_numbers])


def _improve(menu: Menu, lineup: Lineup, ranking: Ranking, span: slice, most: int | None) -> None:
    if lineup.has_sizes:
        ranking[span] = sized.improved(menu, lineup, ranking[span].astype(np.intp), most)
    else:
        before = np.searchsorted(lineup.homes, ranking[lineup.places])
        ranking[lineup.places] = lineup.homes[arranging.improved(lineup, before, most)]


def _stand_ins(dishes: Indexes, on_trial: Mask, appeal: Values, worth: Values) -> Indexes:
    """A dish on trial is placed as if it were its category's best."""
    if not on_trial.any() or on_trial.all():
        return dishes
    scores = appeal * (worth - np.average(worth, weights=appeal))
    return np.where(on_trial, dishes[np.argmax(np.where(on_trial, -np.inf, scores))], dishes)


def _shuffled_share(attention: Attention, menu: Menu) -> float:
    """Shuffling shows which places draw attention. It fades as less is lost by not knowing."""
    sizes = [span.stop - span.start for span in menu.spans]
    size = int(np.median(np.repeat(sizes, sizes)))
    usual, factors = (attention.if_any or attention).in_category(size)
    mean = np.log(usual)
    possible = mean[:, None] + factors @ _DRAWS
    stakes = [NormalDist().inv_cdf((rank + 0.5) / size) / size for rank in range(size)]
    # Suppose that position matters. While that is in doubt no dish moves, so less is reached.
    reached = (1 - attention.chance_of_none) * (stakes @ np.sort(mean))
    regret = np.mean(stakes @ np.sort(possible, axis=0)) - reached
    cost = _REGRET_THAT_SHUFFLES_ALL + _CAUTION * reached  # a shuffled session forgoes the gain
    return float(np.clip((regret / cost) ** 2, FEWEST_SHUFFLED, 1))
