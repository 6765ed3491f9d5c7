import pytest

from edge.core.names import slug
from edge.menu.model import roles
from edge.menu.model.menu import Category, CategoryRole, Item, Menu


def category(name, price, *dishes, role=None):
    items = (Item(slug(dish), dish, price) for dish in dishes or [f"zq{len(name)}{price}"])
    return Category(slug(name), name, tuple(items), role=role)


def proposed(*categories, sales=()):
    return [p.role for p in roles.propose(Menu(1, categories), sales).values()]


MAINS = category("Mains", 1200, "Alpha", "Beta")


@pytest.mark.parametrize(
    ("role", "headings"),
    [
        ("main", "Hauptgerichte, Plats, Secondi piatti, Burgers, 主菜"),
        ("side", "Side salads, Vorspeisen, Guarniciones, Contorni, Chicken starters"),
        ("drink", "Heißgetränke, Rotweine, Boissons, İçecekler, Напитки, ソフトドリンク, Teas"),
        ("dessert", "Puddings, Postres, Tea cakes, Dolci, 甜品, Ice creams"),
        ("extra", "Add-ons, Burger sauces, Suppléments"),
        ("other", "Gift cards, Merch"),
    ],
)
def test_a_heading_is_understood_in_several_languages(role, headings):
    found = {name: proposed(MAINS, category(name, 1000))[1] for name in headings.split(", ")}
    assert found == dict.fromkeys(found, role)


@pytest.mark.parametrize(
    "dishes",
    [
        ["Beer battered fish", "Mussels in white wine", "Coq au vin"],
        ["Coffee cake", "Rum baba with cream", "Milk tart"],
        ["Vine leaves", "Water spinach salad"],
        ["Latte", "Tea", "Toastie", "Brownie"],
    ],
)
def test_food_does_not_go_to_the_bar(dishes):
    assert proposed(MAINS, category("Ours", 900, *dishes))[1] != "drink"


def test_drinks_are_known_by_their_own_names_or_volumes():
    assert proposed(MAINS, category("Cellar", 2400, "Zorvan 75cl", "Rioja", "Ulm"))[1] == "drink"


def test_prices_tell_salads_as_mains_from_salads_as_sides():
    assert [proposed(MAINS, category("Salads", p))[1] for p in (1100, 400)] == ["main", "side"]


def test_an_unknown_language_goes_by_prices():
    menu = [category(name, price) for name, price in [("Xa", 1400), ("Xb", 400), ("Xc", 90)]]
    assert proposed(*menu) == ["main", "side", "extra"]


def test_sales_decide_where_names_and_prices_leave_doubt():
    menu = MAINS, category("Xa", 700, "Xa"), category("Xb", 800, "Xb")
    sales = [{"xa"}, {"alpha", "xb"}, {"alpha"}]
    assert proposed(*menu, sales=sales) == ["main", "side", "main"]
    assert proposed(*menu, sales=sales * 40) == ["main", "main", "side"]


def test_no_dishes_or_no_prices_propose_other():
    free = category("Xa", 0, "Xa")
    assert proposed(Category("x", "X", ()), free, sales=[{"xa"}] * 50) == ["other", "other"]


def test_a_confirmed_role_wins_and_a_new_menu_is_proposed_afresh():
    wine, cake = (Menu(1, (category("Ours", 500, dish),)) for dish in ("Wine", "Cake"))
    assert [roles.role_of(m, m.categories[0]) for m in (wine, cake)] == ["drink", "dessert"]
    assert roles.role_of(wine, category("Ours", 500, "Wine", role=CategoryRole.EXTRA)) == "extra"
