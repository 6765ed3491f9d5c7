"""The menu and the sold-out marks follow the till's, and the owner's own work stays."""

from datetime import timedelta

import pytest

from edge.core.settings import now
from edge.menu.model.rules import Until
from edge.menu.service import Editor
from tests.importing.links import square, toast
from tests.importing.links.shop import Dish, Group
from tests.importing.links.steps import booked, only_square, only_toast

OWN = """Category,Name,Price,Allergens,Description
Cold,Cola,2.00,none,With ice
Hot,Soup,5.00,celery,
Hot,Burger,9.00,gluten,
"""


def listed(office):
    return {c.name: [(i.name, i.price) for i in c.items] for c in office.menu().categories}


def named(office, name):
    return next(item for item in office.menu().items.values() if item.name == name)


def options(item):
    return [(g.name, g.min, g.max, {c.name: c.price for c in g.choices}) for g in item.options]


@pytest.fixture
def staff(office):
    def staff(act):
        with office.db.write() as tx:
            return act(Editor(tx, "waiter", now()))

    return staff


@pytest.fixture
def sold_out(office, staff):
    def sold_out():
        items = staff(lambda editor: editor.availability.sold_out)
        return sorted(office.menu().items[id].name for id in items)

    return sold_out


def test_an_empty_restaurant_gets_the_menu_with_its_options_and_follows_it(office, shop, sync):
    assert sync().menu_change == "5 new, 0 taken off, 0 at a new price"
    assert listed(office) == {
        "Mains": [("Burger", 819), ("Crème Wrap", 733)],
        "Sides": [("Fries", 319)],
        "Drinks": [("Latte", 347), ("Cola", 211)],
    }
    assert options(named(office, "Latte")) == [("Milk", 1, 1, {"Whole": 0, "Oat": 45})]
    assert options(named(office, "Burger")) == [("Extras", 0, 2, {"Bacon": 150, "Egg": 99})]

    id, latte = named(office, "Latte").id, shop.dish("Latte")
    latte.name, latte.price, latte.options[0].choices["Soy"] = "Caffè Latte", 365, 40
    shop.dishes[2] = Dish("=Slaw", 250, "Sides")
    assert sync(is_thorough=False).menu_change == "1 new, 1 taken off, 1 at a new price"
    assert listed(office)["Sides"] == [("=Slaw", 250)]
    after = office.menu().items[id]
    assert (after.name, after.price, options(after)[0][3]["Soy"]) == ("Caffè Latte", 365, 40)
    assert sync().menu_change is None


def test_the_owners_dishes_places_and_allergens_stay_and_the_tills_prices_win(office, shop, sync):
    office.import_menu(OWN)
    sync()
    shop.dish("Burger").price = 850
    sync()
    assert listed(office) == {
        "Cold": [("Cola", 211)],
        "Hot": [("Soup", 500), ("Burger", 850)],
        "Mains": [("Crème Wrap", 733)],
        "Sides": [("Fries", 319)],
        "Drinks": [("Latte", 347)],
    }
    items = office.menu().items
    assert (items["burger"].allergens, items["cola"].description) == (("gluten",), "With ice")
    assert named(office, "Fries").allergens is None


def test_a_dish_that_the_owner_renamed_or_took_off_stays_so_and_keeps_its_sales(
    office, start, shop, sync
):
    sync()
    fries, cola = named(office, "Fries").id, named(office, "Cola").id
    manager = start().device("manager")
    manager.patch(f"/v1/items/{fries}", name="Chips")
    manager.call("DELETE", f"/v1/items/{cola}")
    shop.dish("Cola").price = shop.dish("Fries").price = 300
    shop.sell(shop.now - timedelta(hours=1), "Fries", "Cola")
    sync()
    assert (listed(office)["Sides"], listed(office)["Drinks"]) == (
        [("Chips", 300)],
        [("Latte", 347)],
    )
    assert office.rows("SELECT item FROM order_lines ORDER BY line") == [(fries,), (cola,)]


def test_a_menu_that_does_not_follow_still_gets_orders_and_marks(
    office, shop, connect, sync, sold_out
):
    office.import_menu(OWN)
    before = office.menu()
    connect(follows_menu=False)
    shop.dish("Cola").is_sold_out = True
    shop.sell(shop.now - timedelta(hours=1), "Burger", "Fries")
    sync()
    assert (office.menu(), sold_out()) == (before, ["Cola"])
    assert office.rows("SELECT item FROM order_lines ORDER BY line") == [("burger",), ("fries",)]


def test_only_a_change_at_the_till_moves_a_mark_and_the_staffs_own_stay(
    office, shop, sync, staff, sold_out
):
    sync()
    staff(lambda editor: editor.sell_out("Cola", Until.FURTHER_NOTICE))
    for name in ("Cola", "Fries", "Burger"):
        shop.dish(name).is_sold_out = True
    shop.dish("Latte").options[0].sold_out |= {"Oat", "Whole"}
    sync(is_thorough=False)
    assert sold_out() == ["Burger", "Cola", "Fries"]
    assert named(office, "Latte").id in staff(lambda editor: editor.availability.withheld)
    staff(lambda editor: editor.put_on_sale("Burger"))
    sync()
    assert sold_out() == ["Cola", "Fries"]
    for dish in shop.dishes:
        dish.is_sold_out = False
    shop.dish("Latte").options[0].sold_out.clear()
    sync(is_thorough=False)
    assert sold_out() == ["Cola"]
    assert named(office, "Latte").id in staff(lambda editor: editor.availability.available)


def test_odd_dishes_and_a_menu_that_may_not_be_read_keep_no_order_out(office, till, shop, sync):
    many = Group("Many", 5, 3, {f"Choice {n}": n - 1 for n in range(150)})
    shop.dishes += [
        Dish("x" * 300, 100, "", options=(many,), key="LONG"),
        Dish("Impossible", 100, "Mains", options=(Group("None left", 1, 1, {}),)),
        Dish("Same code", 100, "Mains", sku="B-1"),
    ]
    assert sync().problems == []
    assert len(office.menu().items) == 7
    till.refuses = "/v2/catalog", "/menus"
    shop.sell(shop.now - timedelta(hours=1), "Cola")
    assert "Its menu could not be taken" in str(sync().problems[0])
    assert (booked(office), len(office.menu().items)) == ((1, 211), 7)


@only_square
def test_squares_sizes_sell_out_one_by_one(office, shop, sync, sold_out):
    shop.dishes.append(Dish("Fries", 419, "Sides", size="Large"))
    shop.dish("Fries").is_sold_out = True
    sync()
    assert listed(office)["Sides"] == [("Fries", 319), ("Fries (Large)", 419)]
    assert sold_out() == ["Fries"]


@only_square
def test_what_square_does_not_sell_here_is_not_listed(office, till, sync):
    def item(name, variation=(), outer=(), **data):
        sold = {"name": "Regular", "price_money": square.money(100), **dict(variation)}
        own = {"type": "ITEM_VARIATION", "id": f"V{name}", "item_variation_data": sold}
        data |= {"name": name, "variations": [own]}
        return {"type": "ITEM", "id": name, "item_data": data, **dict(outer)}

    till.more_objects = [
        item("Archived", is_archived=True),
        item("Card", product_type="GIFT_CARD"),
        item("Weighed", {"pricing_type": "VARIABLE_PRICING"}),
        item("Stock", {"sellable": False}),
        item("Elsewhere", outer={"present_at_all_locations": False}),
        item("Not here", outer={"absent_at_location_ids": [square.HERE]}),
        item(
            "Plain",
            modifier_list_info=[{"modifier_list_id": "EXTRAS", "max_selected_modifiers": 1}],
        ),
    ]
    sync()
    assert listed(office)["Menu"] == [("Plain", 100)]
    assert [options(named(office, name))[0][:3] for name in ("Plain", "Burger")] == [
        ("Extras", 0, 1),
        ("Extras", 0, 2),
    ]


@only_toast
def test_toasts_size_prices_become_a_choice_and_its_twins_one_dish_or_two(office, till, shop, sync):
    shop.dishes += [
        Dish("Shake", 0, "Drinks", options=(Group("Size", 1, 1, {"Small": 300, "Big": 450}),)),
        Dish("Fries", 519, "Sides", key="DEARER"),
        Dish("Fries", 199, "Children", key="SMALLER"),
    ]

    def by_size(menus):
        shake = menus["menus"][0]["menuGroups"][2]["menuItems"][-1]
        rules = {"sizeSpecificPricingGuid": toast.guid("Size")}
        shake |= {"price": None, "pricingStrategy": "SIZE_PRICE", "pricingRules": rules}

    till.change_menus = by_size
    sync()
    shake = named(office, "Shake")
    assert (shake.price, options(shake)) == (300, [("Size", 1, 1, {"Small": 0, "Big": 150})])
    assert (listed(office)["Sides"], listed(office)["Children"]) == (
        [("Fries", 319)],
        [("Fries", 199)],
    )
