"""Which items are sizes of one dish, and so share its rules."""

import pytest

from edge.menu.model.availability import Availability
from edge.menu.model.menu import Category, Item, Menu
from edge.menu.model.rules import ItemRules, MenuRules, passed_on
from tests.support import set_clock


def menu_of(text):
    """`|` parts categories and `,` items. `=` gives what an item is a size of. Ids count from 0."""
    ids = map(str, range(99))

    def item(name):
        return Item(next(ids), name.partition("=")[0], 100, size_of=name.partition("=")[2] or None)

    lists = enumerate(text.split("|"))
    return Menu(1, tuple(Category(f"c{n}", "", tuple(map(item, c.split(",")))) for n, c in lists))


@pytest.mark.parametrize(
    ("text", "dishes"),
    [
        ("Fries,Slaw,Fries (Large),Sweet Potato Fries", "02 1 3"),
        ("Fries|Large Fries", "01"),
        ("Lamb Tikka|Lamb Tikka (Main)", "0 1"),
        ("Soup (Starter),Soup (Main)", "01"),
        ("Tandoori Chicken (1/4)|Tandoori Chicken,Tandoori Chicken (Main)", "0 12"),
        ("Tikka|Tikka,Tikka (Large)", "0 12"),
        ("Special,Special", "0 1"),
        ("Burger|Kids Burger", "0 1"),
        ("Half Chicken,Whole Chicken,Chicken Wings", "01 2"),
        ("COBRA ( LARGE ),Water,COBRA (330ML),Cobra 660ml", "023 1"),
        ("Merlot Glass,Bottle of Merlot|Lager Pint|Lager Bottle", "01 2 3"),
        ("Pho (Nho)=Pho,Pho (Lon)=Pho|Pho (Tre em)=Pho", "012"),
        ("Wrap (S)=Wrap,Wrap (L)=Wrap|Wrap (S)=Wrap,Wrap (L)=Wrap", "01 23"),
        ("Burger,Burger (L)=Burger,Kids Burger,Kids Burger (L)=Kids Burger", "01 23"),
        ("Small Cola=Small Cola,Large Cola=Large Cola", "01"),
    ],
)
def test_only_true_sizes_are_one_dish(text, dishes):
    menu = menu_of(text)
    assert {"".join(menu.sizes_of(id)) for id in menu.items} == set(dishes.split())


def test_a_starters_rules_leave_the_main_of_that_name_on_sale(office, start, monkeypatch):
    set_clock(monkeypatch, "2026-01-09T19:00+00:00")
    office.import_menu("Category,Name,Price\nStarters,Lamb Tikka,5\nGrill,Lamb Tikka (Main),9\n")
    manager, only_the_main = (
        start().device("manager"),
        {"starters": [], "grill": ["lamb-tikka-main"]},
    )
    assert "also_off" not in manager.patch("/v1/rules/items/lamb-tikka", hours=["12:00-15:00"])
    assert manager.poll()[1] == only_the_main
    manager.set_available("lamb-tikka", False)
    assert manager.poll()[1] == only_the_main


def test_a_new_main_takes_no_rule_from_the_starter_of_that_name():
    rules = MenuRules(items={"0": ItemRules(hours=("Sat",))})
    before, after = menu_of("Tikka|Kebab"), menu_of("Tikka|Kebab,Tikka (Main)")
    assert passed_on(rules, before, after, {}, {}) == rules


def test_the_main_is_not_suggested_beside_the_starter_of_that_name():
    availability = Availability(menu_of("Lamb Tikka|Lamb Tikka (Main),Kebab"))
    assert availability.to_suggest(["1", "2"], basket=["0"], picked=[], places=3) == ["2"]
