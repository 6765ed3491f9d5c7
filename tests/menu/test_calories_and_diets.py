from dataclasses import replace

import pytest

from edge.menu.model import calories
from edge.menu.model.allergens import Allergen
from edge.menu.model.diets import Diet, shown_diets
from edge.menu.model.menu import Category, Item, Menu, with_items
from tests.web.console.grid_steps import change

ITEMS = (
    Item("burger", "Burger", 900, kcal=600),
    Item("fries", "Fries", 300, size="Regular", size_of="Fries", kcal=300),
    Item("fries-large", "Fries (Large)", 400, size="Large", size_of="Fries", kcal=450),
    Item("slaw", "Slaw", 200, kcal=150),
    Item("water", "Water", 100, kcal=0),
    Item("meal", "Meal", 1100, parts=(("burger",), ("fries", "slaw"), ("water",))),
)
MENU = Menu(1, (Category("all", "All", ITEMS),))


def changed(id, **fields):
    return Menu(1, with_items(MENU.categories, {id: replace(MENU.items[id], **fields)}))


@pytest.mark.parametrize(
    ("menu", "id", "shown"),
    [
        (MENU, "burger", (600, None)),
        (MENU, "water", (0, None)),
        (MENU, "fries-large", (450, (300, 450))),
        (MENU, "meal", (None, (750, 900))),
        (changed("meal", kcal=1000), "meal", (1000, None)),
        (changed("slaw", kcal=300), "meal", (900, None)),
        (changed("meal", parts=(("burger",), ("slaw", "retired"))), "meal", (750, None)),
    ],
)
def test_calories_are_a_range_only_where_sizes_or_parts_differ(menu, id, shown):
    assert calories.to_show(menu, id) == shown


def test_a_range_is_never_understated_by_leaving_out_an_unknown_figure():
    assert calories.to_show(changed("slaw", kcal=None), "meal") == (None, None)
    assert calories.to_show(changed("fries-large", kcal=None), "fries") == (300, None)
    assert calories.to_show(changed("meal", parts=(("retired",),)), "meal") == (None, None)


def test_vegan_is_vegetarian_too_and_may_have_traces_of_milk():
    assert shown_diets([Diet.VEGAN], frozenset([Allergen.MILK])) == (Diet.VEGETARIAN, Diet.VEGAN)


def test_no_diet_is_worked_out_from_allergens():
    assert shown_diets([], frozenset()) == ()


def test_a_tablet_gets_no_free_of_mark_once_a_meals_part_has_that_allergen(office, start):
    office.import_menu(
        "Category,Name,Size,Price,Parts,Allergens\nMeals,Box,,9,Fries,\n"
        "Sides,Fries,Regular,3,,none\nSides,Fries,Large,4,,none\n"
    )
    tablet = (appliance := start()).device("tablet")
    change(appliance, "box", diets=(Diet.GLUTEN_FREE, Diet.DAIRY_FREE))
    change(appliance, "fries", kcal=300, allergens=(Allergen.GLUTEN,))
    change(appliance, "fries-large", kcal=450)
    (box,), (fries, large) = (c["items"] for c in tablet.get("/v1/menu")["categories"])
    assert (box["diets"], box["kcal"], box.get("kcal_range")) == (["dairy_free"], 300, None)
    assert [(i["kcal"], i["kcal_range"]) for i in (fries, large)] == [
        (300, [300, 450]),
        (450, [300, 450]),
    ]
