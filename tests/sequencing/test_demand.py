"""Whether a ranking changes how much is ordered, and what that takes from the rest of the tab."""

import numpy as np
import pytest

from edge.experiments.model.targets import Target
from edge.sequencing.model.choice.exploring import FEWEST_SHUFFLED
from tests.sequencing.planted import Room, priced
from tests.sequencing.test_choice import reasons

pytestmark = pytest.mark.slow

# In each category the middle dish is the favourite, and a little cheaper than the average pick.
MENU = priced(*([n * 11, n * 10, n * 9, n * 12, n * 10] for n in (30, 40, 150, 160)))
APPEAL = np.tile([1, 1, 5, 1, 1], 4)
FAVOURITES = np.flatnonzero(APPEAL > 1)


def pulls(dishes, positions):
    return APPEAL[dishes] * 0.7**positions / 4


def each_on_its_own(dishes, positions):
    return pulls(dishes, positions)


def settled_beforehand(dishes, positions):
    own = pulls(dishes, positions).reshape(4, 5)
    return (own / own.sum(axis=1, keepdims=True)).ravel()


def swapping(dishes, positions):
    return 4 * pulls(dishes, positions) / pulls(dishes, positions).sum()


def places_of_favourites(plan):
    return (np.argsort(plan.ranking)[FAVOURITES] % 5 + 1).tolist()


def elasticity(room):
    demand = room.model.demand(room.menu)
    return (demand.chances @ demand.elasticities).mean()


@pytest.mark.parametrize("covers", [3, None])
def test_a_cheap_favourite_leads_if_guests_would_otherwise_skip_its_category(covers):
    plan = Room(MENU, each_on_its_own, covers=covers).serve(400)
    assert places_of_favourites(plan) == [1, 1, 1, 1]
    why = reasons(plan)["c2"].reason
    assert "more orders than yours, as guests then order more from this category" in why
    assert "less than this category's average pick" in why


def test_a_cheap_favourite_goes_last_if_guests_order_as_much_anyway():
    room = Room(MENU, settled_beforehand)
    plan = room.serve(400)
    assert (places_of_favourites(plan), elasticity(room) < 0.1) == ([5, 5, 5, 5], True)
    assert not any("guests then order" in placed.reason for placed in reasons(plan).values())


def test_only_dear_categories_lead_with_their_favourites_if_guests_swap_between_them():
    plan = Room(MENU, swapping).serve(400)
    assert places_of_favourites(plan) == [5, 5, 1, 1]


def test_a_category_that_every_party_orders_from_has_no_room_to_grow():
    def at_most_one_each(dishes, positions):
        own = pulls(dishes, positions).reshape(4, 5) * np.c_[[0.4, 0.4, 30, 30]]
        return (3 * own / (1 + own.sum(axis=1, keepdims=True))).ravel()

    room = Room(MENU, at_most_one_each)
    room.serve(500)
    demand = room.model.demand(MENU)
    seldom, _, always, _ = demand.chances @ demand.elasticities
    assert seldom > 0.4 > 0.25 > always


def test_on_a_budget_margin_goes_to_the_best_ratio_and_not_the_largest_amount():
    menu = priced(*[[(2000, 1400), (900, 600), (500, 50)]] * 2)
    prices = np.tile([2000, 900, 500], 2)

    def first(has_budget):
        def rates(dishes, positions):
            shares = 0.3**positions / (0.3**positions).sum()
            return 4 * shares * (1100 / (shares @ prices[dishes])) ** has_budget

        plan = Room(menu, rates, Target.MARGIN).shuffle(400)
        return menu.listings[plan.ranking[0]].item

    assert (first(has_budget=False), first(has_budget=True)) == ("a0", "a2")


def test_a_favourite_that_sells_out_is_not_taken_for_an_effect_of_the_ranking():
    def lost_with_the_dish(dishes, positions):
        return settled_beforehand(dishes, np.arange(20) % 5 + 1)

    room = Room(MENU, lost_with_the_dish)
    room.serve(300)
    for _ in range(4):
        room.serve(50)
        room.on_sale[FAVOURITES] ^= True
        room.shuffle(20)
        room.on_sale[FAVOURITES] ^= True
    assert elasticity(room) < 0.1


def test_a_season_is_not_taken_for_an_effect_of_the_ranking():
    seasons = np.ones(20)
    room = Room(MENU, lambda *shown: settled_beforehand(*shown) * seasons)
    room.serve(400)
    seasons[:5] = 3
    leading = np.array([2, 0, 1, 3, 4, *room.ranking[5:]])
    for _ in range(400):
        room.seat(leading)
    room.plan()
    assert elasticity(room) < 0.1


def test_probes_keep_the_limit_on_moves():
    room = Room(MENU, each_on_its_own, max_move=1)
    probes = room.shuffle(50).probes
    drawn = np.array([probes.draw(MENU, room.dice) for _ in range(50)], int)
    assert (np.sort(drawn) == range(20)).all()
    assert abs(drawn - range(20)).max() == 1


def test_probes_are_not_logged_as_shuffles_and_fade():
    room = Room(MENU, each_on_its_own)
    plan = room.shuffle(30)
    whole = np.mean([plan.draw(room.dice)[1] for _ in range(500)])
    assert whole == pytest.approx(plan.shuffles, abs=0.07)
    assert plan.shuffled_share > plan.shuffles + 0.2
    assert room.serve(350).probes.share < 0.05


def test_a_shorter_stay_is_not_sought_by_selling_less():
    plan = Room(MENU, each_on_its_own, Target.DURATION).serve(300)
    assert [lineup.pull_worth for lineup in plan.lineups.values()] == [0] * 4
    assert plan.shuffled_share == pytest.approx(FEWEST_SHUFFLED)


def test_where_position_does_not_matter_no_dish_moves_and_few_sessions_probe():
    plan = Room(MENU, lambda dishes, _: APPEAL[dishes] / 9).serve(400)
    assert (plan.ranking.tolist(), plan.probes.share < 0.05) == (list(range(20)), True)


def test_parties_that_order_nothing_leave_beliefs_finite():
    room = Room(MENU, lambda dishes, _: 0 * dishes)
    assert room.serve(50).shuffled_share == 1
    assert room.model.demand(MENU).chances.sum() == pytest.approx(1)
