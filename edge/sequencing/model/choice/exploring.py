"""The sessions that get another ranking than the current one, so that the policy can learn.

A shuffle tells attention from appeal. But it hardly changes a category's pull, so it says little
about demand. A probe does: some categories give their best places to their most popular dishes,
and the others to their least popular.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from edge.menu.model.menu import Menu, Ranking
from edge.sequencing.model.choice.arranging import Lineup
from edge.sequencing.model.choice.demand import Demand, KnockOn
from edge.sequencing.model.choice.slots import SHAPES, Attention
from edge.sequencing.model.placements import sorted_by
from edge.sequencing.model.running_sums import Values

FEWEST_SHUFFLED = 0.02
_REGRET_THAT_SHUFFLES_ALL = 0.04  # in log attention
_CAUTION = 0.15
_DRAWS = np.random.default_rng(0).standard_normal((SHAPES, 200))

# How much a dish's appeal counts beside its worth, in spreads of worth. The ends are the probes.
TILTS = np.array([-4, -1.5, -0.5, 0, 0.5, 1.5, 4])
_MOST_PROBED = 0.8
# Guests should soon find a steady menu, so few more follow once the window holds this many probes.
_ENOUGH_PROBES, _MOST_PROBED_THEN = 300, 0.03
_PAYBACK_SESSIONS = 7_000
_PRIOR_VARIATION = 8  # what the prior on the elasticity is worth
_ROUNDING, _TINY = 1e-9, 1e-12


def shuffled_share(attention: Attention, menu: Menu) -> float:
    """Shuffling shows which places draw attention. It fades as less is lost by not knowing."""
    sizes = [span.stop - span.start for span in menu.spans]
    size = int(np.median(np.repeat(sizes, sizes)))
    usual, factors = (attention.if_any or attention).in_category(size, size)
    mean = np.log(usual)
    possible = mean[:, None] + factors @ _DRAWS
    stakes = [NormalDist().inv_cdf((rank + 0.5) / size) / size for rank in range(size)]
    # Suppose that position matters. While that is in doubt no dish moves, so less is reached.
    reached = (1 - attention.chance_of_none) * (stakes @ np.sort(mean))
    regret = np.mean(stakes @ np.sort(possible, axis=0)) - reached
    cost = _REGRET_THAT_SHUFFLES_ALL + _CAUTION * reached  # a shuffled session forgoes the gain
    return float(np.clip((regret / cost) ** 2, FEWEST_SHUFFLED, 1))


@dataclass(frozen=True, eq=False)
class Probes:
    share: float  # of the sessions that are not shuffled
    weakest: Ranking
    strongest: Ranking

    def draw(self, menu: Menu, random: np.random.Generator) -> Ranking:
        """Probes differ in how many categories are strong, which shows what the total does."""
        is_strong = random.random(len(menu.spans)) < random.beta(0.5, 0.5)
        return np.where(is_strong[menu.category_numbers], self.strongest, self.weakest)


def tilted(
    menu: Menu, lineups: dict[int, Lineup], current: Ranking, max_move: int | None
) -> list[Ranking]:
    """A ranking for each of `TILTS`."""
    keys = np.tile(np.argsort(current), (len(TILTS), 1)).astype(float)
    for lineup in lineups.values():
        edges = lineup.worth.dishes - np.average(lineup.worth.dishes, weights=lineup.appeal)
        spread = max(edges.std(), _ROUNDING * np.abs(lineup.worth.dishes).max()) or 1
        scores = lineup.appeal * (edges + TILTS[:, None] * spread)
        best_places = lineup.places[np.argsort(-lineup.attention, kind="stable")]
        keys[:, lineup.homes] = best_places[np.argsort(np.argsort(-scores))]
    return [sorted_by(menu, row[menu.first_sizes], max_move) for row in keys]


def probe_share(
    attention: Attention, demand: Demand, knock_on: KnockOn, pulls: Values, worths: Values
) -> float:
    """What is lost by not knowing demand, times the share of that which a probe would settle,
    over what a probe costs. `pulls` and `worths` are (tilts, categories).
    """
    pulls = pulls - pulls.mean(axis=0)
    gains = demand.picks * (worths + knock_on.pull_worths[:, None] * pulls)  # by guests first
    expected = np.tensordot(knock_on.chances, gains, 1)
    reached = expected.max(axis=0).sum()
    regret = knock_on.chances @ gains.max(axis=1).sum(axis=1) - reached
    cost = reached - expected[[0, -1]].mean(axis=0).sum()
    a_probe = demand.picks @ (pulls[-1] - pulls[0]) ** 2 / 4 + _TINY  # the variation that it adds
    settled = a_probe / (demand.variation + _PRIOR_VARIATION)
    settled *= 1 - attention.chance_of_none  # it shows nothing where position does not matter
    payback = _PAYBACK_SESSIONS * regret * settled / max(cost, _TINY)
    most = np.clip(4 * (1 - demand.variation / a_probe / _ENOUGH_PROBES), _MOST_PROBED_THEN, 1)
    # Probes that pay come all at once, since they then pay for longest.
    return float(_MOST_PROBED * np.clip(payback - 1, 0, most))
