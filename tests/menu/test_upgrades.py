import pytest

from edge.menu.model.availability import Availability
from edge.menu.model.menu import Category, Item, Menu
from edge.menu.model.upgrades import upgrades_for

SIDES, DRINKS = ("fries", "slaw"), ("cola", "shake")
ITEMS = (
    Item("burger", "Burger", 700, 200, allergens=()),
    Item("wrap", "Wrap", 600, 200, allergens=()),
    Item("small-fries", "Small Fries", 200, 50, allergens=()),
    Item("fries", "Fries", 300, 60, allergens=()),
    Item("large-fries", "Large Fries", 400, 80, allergens=()),
    Item("slaw", "Slaw", 200, 50, allergens=("egg",)),
    Item("cola", "Cola", 200, 20, allergens=()),
    Item("shake", "Shake", 450, 100, allergens=()),
    Item("meal", "Burger Meal", 1100, 300, parts=(("burger", "wrap"), SIDES, DRINKS)),
    Item("large-meal", "Large Burger Meal", 1250, 330, parts=(("burger",), ("large-fries",))),
)
MENU = Menu(1, (Category("all", "All", ITEMS),))


def offered(basket, sent="", **rules):
    availability = Availability(MENU, **{name: frozenset(ids) for name, ids in rules.items()})
    found = upgrades_for(availability, basket.split(), sent.split())
    return {upgrade.item: (" ".join(upgrade.replaces), upgrade.extra) for upgrade in found}


@pytest.mark.parametrize(
    ("basket", "upgrades"),
    [
        ("", {}),
        ("unknown", {}),
        ("burger", {"meal": ("burger", 400)}),
        ("cola wrap", {"meal": ("wrap cola", 300)}),
        ("wrap burger", {"meal": ("burger", 400)}),
        ("cola", {}),  # no main, so it is no meal in the making
        ("wrap slaw shake", {}),  # the meal would cost less
        ("small-fries", {"fries": ("small-fries", 100)}),
        ("small-fries large-fries", {}),
        ("wrap large-fries", {}),  # the meal would bring fries again
        ("burger large-fries", {"large-meal": ("burger large-fries", 150)}),
        ("meal", {"large-meal": ("meal", 150)}),
        ("meal burger fries", {"large-meal": ("meal", 150)}),  # a till may list a meal's parts
    ],
)
def test_a_basket_gets_the_upgrades_that_fit_it(basket, upgrades):
    assert offered(basket) == upgrades


def test_what_the_kitchen_has_is_never_replaced():
    assert offered("burger fries", sent="burger") == {"large-fries": ("fries", 100)}
    assert offered("wrap cola", sent="cola") == {}


@pytest.mark.parametrize(
    "rule",
    [
        {"sold_out": ["meal"]},
        {"sold_out": DRINKS},
        {"sold_out": ["wrap"]},
        {"never_suggested": ["meal"]},
        {"out_of_hours": ["meal"]},
        {"excluded": ["egg"]},
    ],
)
def test_the_rules_hold_for_a_meal(rule):
    assert offered("wrap", **rule) == {}


def test_a_sold_out_size_gives_way_to_the_next():
    assert offered("small-fries", sold_out=["fries"]) == {"large-fries": ("small-fries", 200)}


def test_the_margin_is_net_of_what_is_replaced():
    (upgrade,) = upgrades_for(Availability(MENU), ["wrap", "cola"])
    assert upgrade.extra_margin == 800 - 400 - 180
