"""What a store's menu becomes when head office's changes."""

import random
from dataclasses import replace

import pytest

from edge.menu.model import checks
from edge.menu.model.allergens import Allergen
from edge.menu.model.chain.following import Following, namesakes
from edge.menu.model.chain.terms import Held, Setting, Variation
from edge.menu.model.menu import NO_MENU, Category, Choice, Item, Menu, OptionGroup, with_items
from edge.menu.model.rules import MenuRules

EGG, MILK, SOY = Allergen("egg"), Allergen("milk"), Allergen("soy")
SAUCE = OptionGroup(
    "sauce",
    "Sauce",
    0,
    1,
    (Choice("mayo", "Mayo", 50, (EGG,)), Choice("ketchup", "Ketchup", 0, ())),
)


def item(name, price=500, **more):
    return Item(name.lower().replace(" ", "-"), name, price, **{"allergens": ()} | more)


def menu(**categories):
    return Menu(
        0, tuple(Category(id, id.title(), tuple(items)) for id, items in categories.items())
    )


def changed(before, id, **fields):
    return Menu(0, with_items(before.categories, {id: replace(before.items[id], **fields)}))


def layout(found):
    return {category.id: [item.id for item in category.items] for category in found.categories}


BURGER, WRAP, FRIES = (
    item("Burger", allergens=(MILK,)),
    item("Wrap"),
    item("Fries", options=(SAUCE,)),
)
OFFICE = menu(mains=[BURGER, WRAP], sides=[FRIES])


class Store:
    def __init__(self, own=OFFICE, open=(), held=OFFICE):
        self.menu, self.open = own, frozenset(open)
        self.held = Held(held, MenuRules(), self.open)

    def gets(self, sent, replaced=()):
        new = Held(sent, MenuRules(), self.open)
        following = Following(self.held, self.menu, new, replaced)
        self.menu, self.held = following.menu, replace(new, added=following.added)
        checks.require_valid(NO_MENU, self.menu)
        return self.menu


@pytest.mark.parametrize(("open", "price"), [((), 700), ([Setting.PRICES], 650)])
def test_a_stores_price_outlasts_head_offices_only_if_prices_are_open(open, price):
    store = Store(changed(OFFICE, "burger", price=650), open)
    sent = changed(changed(OFFICE, "burger", price=700, name="Big Burger"), "wrap", price=0)
    found = store.gets(sent).items
    assert (found["burger"].price, found["burger"].name, found["wrap"].price) == (
        price,
        "Big Burger",
        0,
    )


def test_an_added_allergen_outlasts_head_office_listing_it_dropping_it_and_the_dish():
    store = Store(changed(OFFICE, "burger", allergens=(MILK, SOY)))
    assert store.gets(changed(OFFICE, "burger", allergens=(EGG, MILK, SOY))).allergens[
        "burger"
    ] == {EGG, MILK, SOY}
    assert store.gets(changed(OFFICE, "burger", allergens=())).allergens["burger"] == {SOY}
    assert "burger" not in store.gets(menu(mains=[WRAP], sides=[FRIES])).items
    assert store.gets(OFFICE).allergens["burger"] == {MILK, SOY}
    store.menu = changed(store.menu, "burger", allergens=(MILK,))
    assert store.gets(OFFICE).allergens["burger"] == {MILK}


def test_allergens_that_only_the_store_knows_stay_and_reach_a_new_size():
    unknown = changed(OFFICE, "wrap", allergens=None)
    assert Store(changed(OFFICE, "wrap", allergens=(SOY,)), held=unknown).gets(unknown).allergens[
        "wrap"
    ] == {SOY}
    assert Store().gets(unknown).allergens["wrap"] is None

    large = item("Fries (Large)", size="Large", size_of="Fries")
    store = Store(changed(OFFICE, "fries", allergens=(SOY,)))
    sent = menu(mains=[BURGER, WRAP], sides=[FRIES, large])
    assert [store.gets(sent).allergens[large.id] for _ in range(2)] == [{SOY}, {SOY}]


def test_a_choice_keeps_its_added_allergen_in_a_special_too():
    def sauce(**mayo):
        return replace(SAUCE, choices=(replace(SAUCE.choices[0], **mayo), SAUCE.choices[1]))

    own = sauce(allergens=(EGG, SOY))
    store = Store(
        menu(
            mains=[BURGER, item("Pie", options=(own,)), WRAP],
            sides=[replace(FRIES, options=(own,))],
        )
    )
    found = store.gets(changed(OFFICE, "fries", options=(sauce(price=70, allergens=(EGG, MILK)),)))
    assert found.items["pie"].options == (sauce(price=70, allergens=(EGG, MILK, SOY)),)


def test_a_special_keeps_its_place_when_its_category_is_renamed_or_removed():
    store = Store(menu(mains=[BURGER, item("Pie"), WRAP], sides=[FRIES, item("Slaw")]))
    found = store.gets(menu(plates=[WRAP, BURGER]))
    assert layout(found) == {"plates": ["wrap", "burger", "pie"], "sides": ["slaw"]}


@pytest.mark.parametrize(
    ("open", "expected"),
    [
        ((), {"mains": ["burger", "soup", "wrap"], "sides": ["fries"]}),
        ([Setting.ORDER, Setting.DISHES], {"mains": ["wrap", "burger", "soup"]}),
    ],
)
def test_the_stores_order_and_what_it_took_off(open, expected):
    store = Store(menu(mains=[WRAP, BURGER]), open)
    assert layout(store.gets(menu(mains=[BURGER, item("Soup"), WRAP], sides=[FRIES]))) == expected


def test_the_first_menu_leads_even_in_open_settings_but_erases_nothing_that_it_lacks():
    own = menu(
        old=[
            replace(BURGER, price=1, description="Ours", allergens=(SOY,)),
            item("Pie"),
            item("Stew"),
        ]
    )
    found = Store(own, Setting, NO_MENU).gets(OFFICE, replaced={"stew", "burger"})
    assert found.items["burger"] == replace(BURGER, description="Ours", allergens=(MILK, SOY))
    assert layout(found) == {"old": ["pie"]} | layout(OFFICE)


def test_a_dish_is_known_by_its_name_unless_two_have_it():
    own = menu(mains=[replace(BURGER, id="101"), replace(WRAP, id="102"), replace(WRAP, id="103")])
    assert namesakes(NO_MENU, own, OFFICE) == {"101": "burger"}


def test_a_variation_prices_items_and_choices_and_leaves_dishes_out():
    found = Variation({"burger": 0, "mayo": 90}, frozenset(["wrap"])).applied_to(OFFICE)
    assert ({id: i.price for id, i in found.items.items()}, found.choices["mayo"].price) == (
        {"burger": 0, "fries": 500},
        90,
    )


def edited(rng, before, name):
    homes = {id: list(items) for id, items in layout(before).items()}
    items, id = dict(before.items), rng.choice(list(before.items))
    match rng.randrange(5):
        case 0:
            items[id] = replace(items[id], price=rng.randrange(900))
        case 1:
            items[id] = replace(
                items[id], allergens=tuple(sorted({*items[id].allergens, rng.choice([EGG, SOY])}))
            )
        case 2:
            new = items[item(name).id] = item(name)
            homes.setdefault(rng.choice(["mains", "sides", "new"]), []).append(new.id)
        case 3 if len(items) > 1:
            homes[before.homes[id].id].remove(id)
        case _:
            rng.shuffle(rng.choice(list(homes.values())))
    return menu(**{home: [items[id] for id in ids] for home, ids in homes.items() if ids})


@pytest.mark.parametrize("seed", range(4))
def test_whatever_both_sides_do_no_special_or_allergen_is_lost_and_a_repeat_changes_nothing(seed):
    rng = random.Random(seed)
    for _ in range(10):
        store, office = Store(open=rng.sample(list(Setting), 5)), OFFICE
        for turn in range(15):
            own = store.menu = edited(rng, store.menu, f"Special {turn}")
            before, office = office, edited(rng, office, f"Dish {turn}")
            found = store.gets(office)
            assert {id for id in own.items if "special" in id} <= found.items.keys()
            assert not (before.items.keys() - office.items.keys()) & found.items.keys()
            for id in found.items.keys() & office.items.keys():
                added = (
                    own.allergens[id] - before.allergens[id]
                    if id in own.items and id in before.items
                    else set()
                )
                assert found.allergens[id] >= office.allergens[id] | added
                assert (
                    Setting.PRICES in store.open or found.items[id].price == office.items[id].price
                )
            assert store.gets(office) == found
            if not found.items:
                break
