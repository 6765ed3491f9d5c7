"""The policy in simulated dining rooms, on smaller menus and other seeds than the benchmarks'."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.adapting import new_dish, settled
from benchmarks.dining_room import ChoicePolicy, DiningRoom, invented_menu, till_history
from edge.core.money import Currency
from edge.experiments.model.targets import Goal, Target
from edge.menu.model.menu import Category, Item, Menu
from edge.sequencing.model.choice import observations
from edge.sequencing.model.choice.appeal import Prior
from edge.sequencing.model.choice.reasons import placements
from firmware_sim.worlds.guests.habits import HABITS, Habit, first_slot
from firmware_sim.worlds.guests.world import World

SEED = 50
MENU = invented_menu(SEED, categories=8, dishes=7)


def learned(habit, sessions, target=Target.TAB_VALUE, menu=MENU, **settings):
    world = habit if isinstance(habit, World) else World(habit, SEED)
    policy = ChoicePolicy(menu, target, SEED, **settings)
    room = DiningRoom(world, menu, policy, random.Random(SEED))
    room.run_until(sessions)
    return room, policy


def share_of_gain(room, target=Target.TAB_VALUE):
    reached, best = room.gain(target, 100)
    return reached / best


def share_of_current_ranking(room, policy):
    """Without the sessions that explore."""
    last = room.sittings[-1]
    served = replace(last, ranking=policy.plans[last.meal].ranking)
    return share_of_gain(replace(room, sittings=[served]))


def reasons(plan):
    return {p.item: p for p in placements(plan, Currency.named("GBP"))}


UNLIKE_ANY_WORLD = {
    "last is best": Habit(first_slot(1 / 2)),
    "middle is best": Habit(lambda appeal, depth, above: appeal * (2 - (2 * depth - 1) ** 2)),
    "only the second": Habit(lambda appeal, depth, above: appeal * (1 + np.isclose(depth, 1 / 6))),
}


@pytest.mark.parametrize("habit", [*list(HABITS)[1:], *UNLIKE_ANY_WORLD])
@pytest.mark.slow
def test_it_finds_most_of_the_gain_wherever_guests_look(habit):
    room, _ = learned((HABITS | UNLIKE_ANY_WORLD)[habit], 600)
    assert share_of_gain(room) > 0.65


@pytest.mark.parametrize("target", [t for t in Target if t is not Target.TAB_VALUE])
@pytest.mark.slow
def test_it_learns_every_other_target(target):
    room, _ = learned(HABITS["scrolling"], 1200, target, invented_menu(SEED, 3, 6))
    assert share_of_gain(room, target) > 0.5


@pytest.mark.slow
def test_minimising_turns_the_order_round():
    room, policy = learned(HABITS["first-slot"], 400)
    plan = policy.plans["dinner"]
    brief = replace(plan.brief, goal=Goal.MINIMISE)
    opposite = policy.choice.plan(MENU, brief, policy.on_sale, plan.ranking)
    room.sittings.append(replace(room.sittings[-1], ranking=opposite.ranking))
    assert room.gain(Target.TAB_VALUE, 1)[0] < -0.01


@pytest.mark.slow
def test_where_position_does_not_matter_dishes_mostly_stay_home_or_go_back_there():
    def at_home(seed):
        _, policy = learned(World(HABITS["indifferent"], seed), 600)
        plan, backwards = policy.plans["dinner"], MENU.owners_ranking.reshape(8, 7)[:, ::-1].ravel()
        returned = policy.choice.plan(MENU, plan.brief, policy.on_sale, backwards)
        shares = [(one.ranking == MENU.owners_ranking).mean() for one in (plan, returned)]
        return *shares, plan.shuffled_share

    stayed, returned, shuffled = np.median([at_home(seed) for seed in range(50, 55)], axis=0)
    assert (stayed, returned > 0.5, shuffled < 0.4) == (1, True, True)


def test_an_old_dish_that_never_sells_is_not_on_trial_for_ever():
    menu = invented_menu(SEED, 1, 60)
    prior = Prior.from_till(menu.category_numbers, np.tile(np.arange(48), 20))
    assert not learned(HABITS["edges"], 20, menu=menu, prior=prior)[1].plans["lunch"].on_trial.any()


def test_without_news_no_dish_moves():
    _, policy = learned(HABITS["edges"], 300)
    for _ in range(3):
        policy.rankings("dinner", 0)
    assert policy.moves[-2:] == [0, 0]


@pytest.mark.slow
def test_attention_is_recovered_though_the_order_follows_appeal():
    _, policy = learned(HABITS["first-slot"], 1000)
    attention, factors = policy.choice.beliefs.attention.in_category(7, 7)
    spread = np.linalg.norm(factors[0] - factors[-1])
    assert spread < 0.1
    assert np.log(attention[0] / attention[-1]) == pytest.approx(math.log(1.4), abs=2.5 * spread)


def test_lunch_and_dinner_get_their_own_orders():
    items = [Item("soup", "", 500), Item("bread", "", 500), Item("lunch", "", 900)]
    menu = Menu(1, (Category("all", "", (*items, Item("dinner", "", 900))),))
    world = World(Habit(first_slot(3)))
    for item, lean in (("soup", 0), ("bread", 0), ("lunch", -2), ("dinner", 2)):
        world.tastes[item].log_appeal, world.tastes[item].dinner_lean = 0, lean
    _, policy = learned(world, 300, menu=menu)
    assert {meal: menu.listings[p.ranking[0]].item for meal, p in policy.plans.items()} == {
        "lunch": "lunch",
        "dinner": "dinner",
    }


def test_one_huge_party_does_not_make_a_dish_a_favourite():
    room, policy = learned(HABITS["first-slot"], 200)
    before, sitting = policy.choice.beliefs.log_appeal, room.sittings[-1]
    party = replace(sitting.party, covers=200, items=[MENU.listings[0].item] * 10_000)
    positions = np.tile(np.arange(1, 8, dtype=np.uint16), 8)
    policy.observe(
        replace(sitting, party=party), positions, next(iter(policy.choice.observations)).outcome
    )
    policy.choice.learn()
    assert abs(policy.choice.beliefs.log_appeal - before)[0].max() < 0.4


def test_the_limit_on_moves_holds_for_trials_too_and_is_given_as_a_reason():
    room, policy = learned(HABITS["scrolling"], 300, max_move=2)
    moves = [abs(s.ranking.astype(int) - MENU.owners_ranking).max() for s in room.sittings]
    assert max(moves) == 2
    assert 0.3 < share_of_gain(room) < 0.9
    assert any("limit on moves" in p.reason for p in reasons(policy.plans["dinner"]).values())


@pytest.mark.slow
def test_till_history_gives_a_head_start():
    def reached(seed, orders):
        world, menu = World(HABITS["edges"], seed), invented_menu(seed, 12, 9)
        baskets = till_history(world, menu, orders, random.Random(seed))
        sales = [menu.listings_of[item][0] for basket in baskets for item in dict.fromkeys(basket)]
        prior = Prior.from_till(menu.category_numbers, np.array(sales, int))
        return share_of_current_ranking(*learned(world, 30, menu=menu, prior=prior))

    assert sum(reached(seed, 1000) - reached(seed, 0) for seed in (50, 51, 52)) > 0.1


def test_a_dish_is_judged_from_its_first_sale_unless_it_is_simply_rare():
    old, recent, rare, unsold = range(4)
    prior = Prior.from_till(np.zeros(4, int), np.array([old] * 900 + [old, recent] * 50 + [rare]))
    assert prior.mean[rare] < prior.mean[unsold] == 0 < prior.mean[recent] < prior.mean[old]
    assert prior.mean[old] - prior.mean[recent] < math.log(2)


@pytest.mark.slow
def test_it_recovers_from_a_change_of_taste():
    room, _ = learned(HABITS["edges"], 300)
    room.world.tastes.drift(kept=-1)
    shaken = share_of_gain(room)
    room.run_until(1500)
    assert shaken < 0.8 < share_of_gain(room)


@pytest.mark.slow
def test_a_strong_new_dish_is_found():
    assert new_dish(("scrolling", SEED)) < 400


@pytest.mark.slow
def test_a_weak_new_dish_gets_its_chance_and_then_gives_way():
    first = MENU.categories[0]
    cheap = Item("newcomer", "", 100)
    menu = Menu(1, (replace(first, items=(*first.items, cheap)), *MENU.categories[1:]))
    room, policy = settled(menu, World(HABITS["scrolling"], SEED), SEED, later=cheap.id)
    room.run_until(1010)
    placed = reasons(policy.plans["lunch"])[cheap.id]
    assert (placed.position <= 2, placed.reason[:4]) == (True, "New,")
    room.run_until(1210)
    placed = reasons(policy.plans["lunch"])[cheap.id]
    assert (placed.position >= 7, "less than this category" in placed.reason) == (True, True)


def test_every_placement_has_a_one_line_reason_that_fits_it():
    _, policy = learned(HABITS["scrolling"], 300)
    policy.on_sale[1] = False
    policy.rankings("dinner", 0)
    placed = reasons(policy.plans["dinner"])
    assert placed.keys() == MENU.items.keys()
    assert all(len(p.reason) < 200 and "\n" not in p.reason for p in placed.values())
    assert placed[MENU.listings[1].item].position is None
    for found in placed.values():
        if found.position == 1:
            assert "more than this category's average pick" in found.reason
        assert found.reason.startswith("Moved") == (found.position != found.owner_position)


def test_old_sessions_leave_the_window(monkeypatch):
    monkeypatch.setattr(observations, "WINDOW_SESSIONS", 30)
    assert len(list(learned(HABITS["edges"], 50)[1].choice.observations)) == 30
    monkeypatch.setattr(observations, "_WINDOW_POSITIONS", 20 * len(MENU.listings))
    assert len(learned(HABITS["edges"], 30)[1].choice.observations) == 20
    monkeypatch.setattr(observations, "_WINDOW_CELLS", 200)
    assert (
        len(observations.Evidence(list(learned(HABITS["edges"], 50)[1].choice.observations)).cells)
        <= 200
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("target", Target)
@pytest.mark.parametrize(("sizes", "price"), [((1,), 500), ((1, 2, 60), 0), ((150,), 500)])
def test_odd_menus_give_finite_beliefs_and_whole_orders(sizes, price, target):
    def category(name, size):
        return Category(name, "", tuple(Item(f"{name}{n}", "", price * n) for n in range(size)))

    menu = Menu(1, tuple(map(category, "abc", sizes)))
    _, policy = learned(HABITS["scrolling"], 60, target, menu)
    assert np.isfinite(policy.choice.beliefs.appeal).all()
    assert sorted(policy.plans["dinner"].ranking) == list(menu.owners_ranking)
    assert len(reasons(policy.plans["dinner"])) == sum(sizes)
