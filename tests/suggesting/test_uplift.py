"""The `uplift` arm's choices, and what it learns from planted drivers."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest

from edge.experiments.model.arms import BoardArm
from edge.menu.model.availability import Availability, Pairing
from edge.menu.model.menu import Category, Item, Menu
from edge.suggesting.model.counts import Counts
from edge.suggesting.model.uplift import rates
from edge.suggesting.model.uplift.affinities import Affinities
from edge.suggesting.model.uplift.layout import Layout
from edge.suggesting.model.uplift.policy import Uplift
from edge.suggesting.model.uplift.rates import Effect
from tests.suggesting.uplift_parts import SHOP, figures, learned, question, slate, unlearned

MEAL = Item("burger-meal", "Burger meal", 1150, parts=(("burger",), ("fries",), ("cola",)))
WITH_MEAL = Menu(2, (*SHOP.categories, Category("meals", "Meals", (MEAL,))))


def categories(items):
    return [SHOP.homes[item].id for item in items]


def most_gainful(policy):
    return max(figures(policy, "burger").values(), key=lambda one: one.gain).item


def answers(count, basket=("burger",), **more):
    policy = unlearned()
    return [question(policy, basket, n, **more).answer(BoardArm.UPLIFT) for n in range(count)]


@pytest.mark.parametrize(
    ("basket", "leading"),
    [
        (["burger"], {"sides", "drinks"}),
        (["burger", "fries"], {"drinks"}),
        (["burger", "cola"], {"sides"}),
        (["burger", "fries", "cola"], {"desserts"}),
        (["cola"], {"mains", "sides"}),
    ],
)
def test_with_no_orders_at_all_it_completes_the_meal(basket, leading):
    shown = slate(unlearned(), *basket)
    assert set(categories(shown)[: len(leading)]) == leading
    assert len(shown) == 3
    assert not {"party-tray", "voucher", "napkin"} & set(shown)


def test_a_drink_is_found_under_a_heading_that_mixes_food_and_drink():
    mixed = tuple(SHOP.items[id] for id in ("fries", "slaw", "cola", "juice"))
    menu = Menu(1, (SHOP.categories[0], Category("more", "And more", mixed)))
    assert slate(unlearned(menu), "burger", "fries")[0] == "juice"


@pytest.mark.slow
@pytest.mark.parametrize("more", [{}, {"variety": True}, {"new": ["dip", "pie"]}])
def test_the_logged_probabilities_are_those_with_which_items_come(more):
    seen, logged = defaultdict(Counter), {}
    for answer in answers(1_500, **more):
        for place, pair in enumerate(zip(answer.items, answer.probabilities, strict=True)):
            seen[answer.items[:place]][pair[0]] += 1
            assert logged.setdefault((answer.items[:place], pair[0]), pair[1]) == pair[1]
    for before, counts in seen.items():
        total = counts.total()
        assert sum(logged[before, item] for item in counts) < 1 + 1e-6
        for item, count in counts.items() if total > 500 else ():
            expected = total * logged[before, item]
            assert abs(count - expected) < 4 * (expected * (1 - expected / total)) ** 0.5 + 1
    shown = {item for _, item in logged}
    assert shown == SHOP.items.keys() - {"burger", "party-tray", "voucher", "napkin"}


def test_the_last_item_that_is_left_is_certain():
    rules = Availability(SHOP, sold_out=frozenset(SHOP.items.keys() - {"cola", "fries"}))
    for answer in answers(60, rules=rules):
        assert (sorted(answer.items), answer.probabilities[1]) == (["cola", "fries"], 1)


def test_an_item_with_no_price_is_offered_only_by_the_owner_or_if_none_has_one():
    few = Availability(SHOP, sold_out=frozenset(SHOP.items.keys() - {"cola", "napkin"}))
    assert {answer.items for answer in answers(30, rules=few, new=["napkin"])} == {("cola",)}
    pinned = replace(few, suggested_first=("napkin",))
    assert slate(unlearned(), "burger", rules=pinned) == ("napkin", "cola")
    unpriced = Menu(3, (Category("all", "All", (Item("a", "A", 0), Item("b", "B", 0))),))
    assert slate(unlearned(unpriced), "a") == ("b",)


def test_exploring_never_moves_the_owners_picks_nor_shows_what_is_forbidden():
    rules = Availability(
        SHOP,
        sold_out=frozenset({"fries"}),
        never_suggested=frozenset({"juice", "rings"}),
        suggested_first=("pie",),
        pairings=(Pairing(frozenset({"burger"}), ("fries", "dip")),),
    )
    found = answers(200, rules=rules)
    assert {(a.items[:2], a.probabilities[:2]) for a in found} == {(("pie", "dip"), (1, 1))}
    lasts = {answer.items[2] for answer in found}
    assert len(lasts) > 3
    assert not lasts & {"fries", "juice", "rings", "burger", "pie", "dip"}


def test_what_a_driver_passed_over_gives_way_to_its_like():
    drink = slate(unlearned(), "burger", "fries")[0]
    next_time = slate(unlearned(), "burger", "fries", passed_over={drink: 2})[0]
    assert (next_time != drink, categories([next_time])) == (True, ["drinks"])


@pytest.mark.slow
def test_what_drivers_buy_anyway_loses_to_what_showing_sells():
    def driver(shown, dice):
        odds = {"fries": 0.7, "juice": 0.5, "pie": 0.25 if "pie" in shown else 0.02}
        return ["burger", *(item for item, chance in odds.items() if dice.random() < chance)]

    found = figures(policy := learned(driver), "burger")
    assert most_gainful(policy) == "pie"
    assert found["pie"].lift == pytest.approx(0.23, abs=0.07)
    assert found["pie"].chance < 0.05
    assert found["pie"].taken / found["pie"].shown == pytest.approx(0.25, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("was_in_the_basket", [False, True])
def test_an_item_that_only_takes_anothers_place_is_worth_little(was_in_the_basket):
    tempting, dropped = ("wrap", "burger") if was_in_the_basket else ("rings", "fries")

    def driver(shown, dice, swaps):
        bought = {"burger", "fries"}
        if "pie" in shown and dice.random() < 0.3:
            bought.add("pie")
        if tempting in shown and dice.random() < 0.35:
            bought = bought - ({dropped} if swaps else set()) | {tempting}
        return bought

    adding, swapping = (learned(lambda *a, s=s: driver(*a, s), cars=1_500) for s in (False, True))
    assert (most_gainful(adding), most_gainful(swapping)) == (tempting, "pie")


@pytest.mark.slow
def test_the_loss_of_a_side_is_blamed_on_the_dessert_that_replaced_it_and_not_on_the_drink():
    def driver(shown, dice):
        taken = {item for item in ("pie", "juice") if item in shown and dice.random() < 0.25}
        return ["burger", *taken, *([] if "pie" in taken else ["fries"])]

    found = figures(learned(driver), "burger")
    assert found["pie"].displaced > 200 > 100 > found["juice"].displaced


def test_a_pairing_with_a_larger_size_is_offered_as_that_upgrade():
    large = Item("fries-large", "fries (Large)", 420, size="Large", size_of="fries")
    sides = replace(SHOP.categories[1], items=(*SHOP.categories[1].items, large))
    menu = Menu(3, (SHOP.categories[0], sides, *SHOP.categories[2:]))
    rules = Availability(menu, pairings=(Pairing(frozenset({"fries"}), (large.id,)),))
    first = question(unlearned(menu), ["fries"], rules=rules).explanations()[0]
    assert (first.item, first.by_owner, first.replaces) == (large.id, True, ("fries",))
    assert first.worth == 120


@pytest.mark.slow
def test_the_best_item_goes_to_the_place_that_drivers_look_at():
    def driver(shown, dice):
        looked_at = zip(shown, (0.1, 1, 0.1), strict=False)
        pull = {"pie": 0.5}
        return ["burger", *(i for i, look in looked_at if dice.random() < look * pull.get(i, 0.1))]

    assert slate(learned(driver), "burger")[1] == "pie"


@pytest.mark.slow
@pytest.mark.parametrize("is_taken", [True, False])
def test_a_meal_stays_on_offer_only_if_drivers_take_it(is_taken):
    def driver(shown, dice):
        if is_taken and MEAL.id in shown and dice.random() < 0.4:
            return [MEAL.id]
        return ["burger", *(item for item in shown if item != MEAL.id and dice.random() < 0.1)]

    assert figures(unlearned(WITH_MEAL), "burger")[MEAL.id].replaces == ("burger",)
    assert (MEAL.id in slate(learned(driver, WITH_MEAL, 1_200), "burger")) == is_taken


@pytest.mark.parametrize("by_margin", [False, True])
def test_an_upgrade_is_chosen_by_the_gain_that_the_owner_is_shown(by_margin, monkeypatch):
    for hope in ("_HOPE_OF_LIFT", "_HOPE_OF_NO_LOSS"):
        monkeypatch.setattr(f"edge.suggesting.model.uplift.policy.{hope}", 0)
    policy = Uplift.assumed(layout := Layout(WITH_MEAL), Counts.empty(()), by_margin)
    for basket in (["burger"], ["burger", "fries"]):
        (upgrade,) = question(policy, basket).upgrades
        held, unlisted = layout.known(basket), Affinities(np.zeros(0, int), np.zeros(0))
        shown = policy.appraised(held, np.array(layout.known([MEAL.id])), unlisted, [upgrade])
        assert policy.value_of(layout.situation(held), upgrade) == pytest.approx(shown.gain.item())


def test_by_margin_a_dear_item_that_earns_little_gives_way():
    costs = {"juice": 250, "cola": 20}
    costed = [
        replace(c, items=tuple(replace(i, cost=costs.get(i.id, i.price // 3)) for i in c.items))
        for c in SHOP.categories
    ]
    layout = Layout(Menu(1, tuple(costed)))
    policies = (Uplift.assumed(layout, Counts.empty(()), by_margin) for by_margin in (False, True))
    assert [slate(policy, "burger", "fries")[0] for policy in policies] == ["juice", "cola"]


def test_a_fit_finds_the_planted_rates_beside_another_cause():
    dice, truth = np.random.default_rng(0), np.array([0.05, 0.1, 0.3])
    items, x = dice.integers(3, size=30_000), dice.normal(size=30_000)
    events = dice.poisson(truth[items] * np.exp(0.5 * x) + 0.2).astype(float)
    prior = {"x": Effect.about(0, 5), "item": Effect.about([0, 0, 0, 0], 5)}
    fit = rates.fitted(prior, prior, {"x": x, "item": items}, events, beside=0.2)
    assert fit["x"].mean[0] == pytest.approx(0.5, abs=0.05)
    assert np.exp(fit["item"].mean) == pytest.approx([*truth, 1], abs=0.015)
