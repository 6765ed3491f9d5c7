"""A program keeps the menu through the API."""

from unittest.mock import Mock

import pytest

from edge.core import limits
from edge.menu.model.edits import dishes
from edge.web.api import menu as menu_api
from tests.support import MAINS, MEALS, MENU, line, session

SPICE = {
    "name": "Spice",
    "min": 1,
    "max": 1,
    "choices": [{"name": "Mild", "price": 0}, {"name": "Hot", "price": 50, "allergens": ["Nuts"]}],
}


def add(manager, name, category="Mains", price=500, **more):
    body = {"name": name, "category": category, "price": price} | more
    return manager.call("POST", "/v1/items", body)


def refusal(manager, method, path, **body):
    response = manager.http.open(path, method=method, json=body)
    assert response.status_code in (404, 422), response.text
    return response.json["error"]


def listed(device):
    return {c["id"]: [i["id"] for i in c["items"]] for c in device.get("/v1/menu")["categories"]}


def shown(device, id):
    return next(
        i for c in device.get("/v1/menu")["categories"] for i in c["items"] if i["id"] == id
    )


@pytest.mark.slow
def test_a_menu_grows_from_nothing_and_shrinks_to_nothing(office, start):
    appliance = start()
    manager, tablet, board = map(appliance.device, ("manager", "tablet", "board"))
    owner = appliance.person("manager")

    def everything_answers(n):
        served, _ = tablet.poll(n)
        tablet.upload("sessions", session(n, served, [line("soup", price=500)]))
        board.suggest("soup", order=n)
        appliance.runtime.run_until_idle()
        for path in ("correlations", "placements", "experiments/menu/verdict", "roles", "status"):
            assert manager.http.get(f"/v1/{path}").status_code in (200, 404)  # "no menu yet"
        for page in ("", "/menu", "/menu.csv", "/sold-out", "/changes", "/menu/back"):
            assert owner.http.get(f"/console{page}").status_code == 200, page

    manager.call("POST", "/v1/categories", {"name": "Later", "role": "dessert"})
    everything_answers("1")
    soup = add(manager, " Soup\n", "Starters", cost=120, allergens=["Celeriac", "dairy"], kcal=90)
    assert (soup["id"], soup["category"], soup["cost"]) == ("soup", "Starters", 120)
    assert soup["allergens"] == ["celery", "milk"]
    assert listed(tablet) == {"later": [], "starters": ["soup"]}
    everything_answers("2")
    manager.call("DELETE", "/v1/items/soup")
    everything_answers("3")
    for category in ("later", "Starters"):
        manager.call("DELETE", f"/v1/categories/{category}")
    assert listed(tablet) == {}
    everything_answers("4")


def test_a_patch_changes_only_its_keys_and_null_clears(manager):
    before = manager.patch("/v1/items/soup", description="Hot", kcal=90, diets=["vegan"], cost=1)
    after = manager.patch("/v1/items/soup", name="Broth", kcal=None, diets=None)
    assert after == before | {"name": "Broth", "kcal": None, "diets": []}


def test_an_answer_sent_back_changes_nothing(office, start):
    office.import_menu(MEALS)
    manager = start().device("manager")
    translations = {"fr": {"name": "Frites"}}
    manager.patch("/v1/items/fries", options=[SPICE], also_in=["Bar"], translations=translations)
    version = office.menu().version
    for id in office.menu().items:
        answer = manager.get(f"/v1/items/{id}")
        assert manager.patch(f"/v1/items/{id}", **answer) == answer
    manager.patch("/v1/items/fries", options=shown(manager, "fries")["options"])
    manager.patch("/v1/items/fries", options=[SPICE], category="bar")
    assert office.menu().version == version


def test_a_new_dish_never_takes_another_ones_id(manager):
    manager.patch("/v1/items/soup", name="Broth")
    assert add(manager, "Soup")["id"] == "soup-2"
    manager.call("DELETE", "/v1/items/soup")
    assert refusal(manager, "DELETE", "/v1/items/soup")["field"] == "id"
    assert add(manager, "broth")["id"] == "soup"


@pytest.mark.parametrize("by_file", [False, True])
def test_a_dish_that_is_added_again_is_not_sold_out(stocked, manager, appliance, by_file):
    manager.set_available("soup", False)
    if by_file:
        stocked.import_menu("Name,Price\nBurger,12\n")
        stocked.import_menu()
        appliance.snapshots.refresh()
    else:
        manager.call("DELETE", "/v1/items/soup")
        add(manager, "Soup")
    assert shown(manager, "soup")["available"]
    detail = {"subject": "Soup", "field": "sold out", "old": "yes", "new": "no"}
    assert detail in manager.get("/v1/changes")["changes"][0]["details"]


def test_sizes_are_renamed_moved_and_copied_together_and_share_a_new_allergen(manager):
    manager.patch("/v1/items/soup", allergens=[])
    large = add(manager, "Soup", size="Large", allergens=[])
    assert (large["id"], large["name"]) == ("soup-large", "Soup (Large)")
    manager.patch("/v1/items/soup-large", name="Broth (Large)", category="Bowls", allergens=["egg"])
    small = manager.get("/v1/items/soup")
    assert (small["name"], small["category"], small["allergens"]) == ("Broth", "Bowls", ["egg"])
    manager.call("POST", "/v1/items/soup/copy", {"name": "Stew"})
    manager.patch("/v1/items/stew-large", position=1)
    assert listed(manager)["bowls"] == ["stew", "stew-large", "soup", "soup-large"]
    assert manager.patch("/v1/items/stew-large", name="Pot")["size_of"] is None


def test_a_meal_loses_a_removed_dish_and_waits_for_its_last_one(manager):
    add(manager, "Deal", parts=[["burger"], ["cola", "shake"]])
    manager.call("DELETE", "/v1/items/cola")
    assert shown(manager, "deal")["parts"] == [["burger"], ["shake"]]
    assert "Deal cannot be ordered" in manager.call("DELETE", "/v1/items/burger")["what"]
    assert not shown(manager, "deal")["available"]
    add(manager, "Burger")
    assert shown(manager, "deal")["available"]


def test_equal_groups_are_shared_and_only_an_id_changes_them_for_all(manager):
    (spice,) = manager.patch("/v1/items/wrap", options=[SPICE])["options"]
    assert [choice["id"] for choice in spice["choices"]] == ["spice.mild", "spice.hot"]
    assert add(manager, "Curry", options=[SPICE])["options"] == [spice]
    choices = [{"id": "spice.hot", "name": "Fiery"}, {"name": "Mild"}]
    manager.patch("/v1/items/curry", options=[{"id": "spice", "choices": choices}])
    hot, mild = manager.get("/v1/items/wrap")["options"][0]["choices"]
    assert (hot, mild) == (spice["choices"][1] | {"name": "Fiery"}, spice["choices"][0])
    (own,) = manager.patch("/v1/items/curry", options=[SPICE | {"min": 0}])["options"]
    assert (own["id"], manager.get("/v1/items/wrap")["options"][0]["min"]) == ("spice-2", 1)
    assert manager.patch("/v1/items/curry", options=[SPICE])["options"][0]["id"] == "spice-2"


def test_a_change_to_a_shared_group_is_one_detail_in_the_log(manager):
    manager.call("POST", "/v1/option-groups", SPICE | {"items": MAINS})
    choices = [{"name": "Mild"}, {"name": "Hot", "price": 70}]
    assert manager.patch("/v1/option-groups/spice", choices=choices)["items"] == MAINS
    assert manager.get("/v1/changes")["changes"][0]["details"] == [
        {"subject": "Spice: Hot", "field": "price", "old": "GBP 0.50", "new": "GBP 0.70"}
    ]
    manager.call("POST", "/v1/option-groups/spice/copy", {"items": ["soup"]})
    manager.call("DELETE", "/v1/option-groups/spice")
    (left,) = manager.get("/v1/option-groups")["groups"]
    assert (left["id"], left["items"], left["choices"][1]["price"]) == ("spice-2", ["soup"], 70)


def test_a_renamed_category_keeps_its_rules_and_a_new_one_gets_none(manager):
    manager.patch("/v1/rules/categories/mains", fixed=True)
    answer = manager.patch("/v1/categories/mains", name="Plates", position=2, items=["soup"])
    assert (answer["id"], answer["position"], answer["items"][0]) == ("plates", 2, "soup")
    manager.call("POST", "/v1/categories", {"name": "Mains"})
    assert manager.get("/v1/rules")["categories"] == {"plates": {"fixed": True}}
    copy = manager.call("POST", "/v1/categories/plates/copy", {"name": "Lunch"})
    assert (copy["position"], copy["items"][0]) == (3, "soup-copy")


def test_many_items_change_in_one_version_or_not_at_all(stocked, manager):
    prices = [{"id": id, "price": 1} for id in MAINS]
    refusal(manager, "PATCH", "/v1/items", items=[*prices, {"id": "unicorn", "price": 1}])
    assert stocked.menu().version == 1
    manager.patch("/v1/items", items=prices)
    menu = stocked.menu()
    assert (menu.version, {menu.items[id].price for id in MAINS}) == (2, {1})


def test_an_id_may_have_slashes(office, start):
    office.import_menu("SKU,Name,Price\n1/2,Half,3\n")
    manager = start().device("manager")
    assert manager.patch("/v1/items/1/2", price=1)["name"] == "Half"
    manager.set_available("1/2", False)
    assert manager.call("POST", "/v1/items/1/2/copy", {"name": None})["name"] == "Half copy"
    assert manager.call("DELETE", "/v1/items/1/2")["what"] == "Removed Half."


def test_a_bad_edit_names_its_field_and_stores_nothing(stocked, manager, monkeypatch):
    add(manager, "Deal", parts=[["burger"]])
    twice = [{"name": "A"}, {"name": "a"}]
    for field, body in [
        ("name", {"name": "BURGER"}),
        ("name", {"name": " "}),
        ("price", {"price": None}),
        ("category", {"category": " "}),
        ("allergens", {"allergens": ["kryptonite"]}),
        ("allergens", {"allergens": [" "]}),
        ("parts", {"parts": [["soup"]]}),
        ("parts", {"parts": [["deal"]]}),
        ("parts", {"parts": [["unicorn"]]}),
        ("parts", {"parts": [[]]}),
        ("options", {"options": [SPICE | {"min": 2}]}),
        ("options", {"options": [SPICE | {"min": 3, "max": 3}]}),
        ("options", {"options": [SPICE | {"choices": []}]}),
        ("options", {"options": [SPICE | {"choices": twice}]}),
        ("options", {"options": [SPICE | {"choices": [{"id": "cola", "name": "Cola"}]}]}),
        ("options", {"options": [{"id": "unknown"}]}),
        ("id", {"id": "broth"}),
    ]:
        assert refusal(manager, "PATCH", "/v1/items/soup", **body)["field"] == field, body
    monkeypatch.setattr(limits, "MENU_DISHES", 9)
    assert "limit is 9" in refusal(manager, "POST", "/v1/items/soup/copy")["message"]
    assert stocked.menu().version == 2


def test_an_edit_cannot_take_the_costs_that_an_experiment_needs(manager):
    manager.patch("/v1/items", items=[{"id": id, "cost": 100} for id in MAINS[:4]])
    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1}, target="margin")
    assert "margin" in refusal(manager, "PATCH", "/v1/items/wrap", cost=None)["message"]
    assert manager.get("/v1/items/wrap")["cost"] == 100


def test_a_later_file_changes_only_what_it_changes(stocked, manager):
    manager.patch("/v1/items/soup", name="Broth", options=[SPICE], position=1)
    manager.patch("/v1/categories/mains", name="Plates", role="main")
    manager.call("POST", "/v1/categories", {"name": "Later"})
    manager.call("DELETE", "/v1/items/wrap")
    add(manager, "Pie", "Specials")
    expected = dishes.change(stocked.menu(), "soup", price=550)
    stocked.import_menu(MENU.replace("Soup,5.00", "Soup,5.50"))
    assert stocked.menu().categories == expected.categories


def undo(manager, serial):
    return manager.call("POST", f"/v1/changes/{serial}/undo")


def last_change(manager):
    return manager.get("/v1/changes")["changes"][0]["serial"]


def test_a_starter_may_have_a_mains_name_and_stays_another_dish(stocked, manager):
    assert add(manager, "Soup", "Starters", 300)["id"] == "soup-2"
    manager.set_available("soup", False)
    assert shown(manager, "soup-2")["available"]
    assert "in Mains" in refusal(manager, "PATCH", "/v1/items/soup-2", category="Mains")["message"]
    stocked.import_orders("Order,Item,Category,Price\n1,Soup,Starters,3\n2,Soup,Mains,5\n")
    assert set(stocked.rows("SELECT item, amount FROM order_lines")) == {
        ("soup-2", 300),
        ("soup", 500),
    }
    stocked.import_menu(MENU.replace("Soup,5.00", "Soup,5.50"))
    assert stocked.menu().items["soup"].price == 550


def test_removing_a_dish_leaves_none_of_its_rules_to_its_namesake(manager):
    add(manager, "Soup", "Starters")
    manager.set_available("soup", False)
    manager.call("DELETE", "/v1/items/soup")
    assert shown(manager, "soup-2")["available"]


def test_an_undo_never_puts_two_dishes_of_one_name_in_a_category(manager):
    removal = manager.call("DELETE", "/v1/items/wrap")["change"]
    manager.patch("/v1/items/cola", name="Wrap")
    undo(manager, removal)
    manager.patch("/v1/items/wrap", category="Lunch")
    move = last_change(manager)
    manager.patch("/v1/items/cola", category="Mains")
    blocked = refusal(manager, "POST", f"/v1/changes/{move}/undo")["message"]
    assert f"change {move + 1}," in blocked


def test_a_new_dish_may_bring_its_tills_id_unless_that_is_taken(manager):
    assert add(manager, "Pie", id="0042", options=[SPICE])["id"] == "0042"
    for id in ("0042", "spice.hot"):
        body = {"id": id, "name": "Tart", "category": "Mains", "price": 1}
        assert refusal(manager, "POST", "/v1/items", **body)["field"] == "id"


def test_a_removed_dishs_mark_does_not_fall_on_the_next_dish_of_its_name(manager):
    for id in ("fries", "soup"):
        manager.set_available(id, False)
        manager.call("DELETE", f"/v1/items/{id}")
    add(manager, "Fries", size="Large")
    manager.patch("/v1/items/salad", name="Soup")
    assert [shown(manager, id)["available"] for id in ("fries-large", "salad")] == [True, True]


def test_a_categorys_mark_can_be_undone_after_it_is_renamed(manager):
    manager.put("/v1/categories/mains/availability", available=False)
    mark = last_change(manager)
    for old, new in (("mains", "Plates"), ("plates", "Big plates")):
        answer = manager.patch(f"/v1/categories/{old}", name=new)
    assert manager.patch("/v1/categories/big-plates", **answer) == answer
    undo(manager, mark)
    assert manager.get("/v1/rules")["categories"] == {}


@pytest.mark.parametrize("many", [False, True])
def test_a_meal_that_loses_its_parts_keeps_their_allergens(manager, many):
    manager.patch("/v1/items/soup", allergens=["celery"])
    add(manager, "Deal", allergens=[], parts=[["soup"]])
    if many:
        manager.patch("/v1/items", items=[{"id": "deal", "parts": None}])
    else:
        manager.patch("/v1/items/deal", **manager.get("/v1/items/deal") | {"parts": []})
    assert shown(manager, "deal")["allergens"] == ["celery"]


def test_a_menu_built_from_sales_keeps_the_categories_that_were_prepared(office, start):
    manager = start().device("manager")
    for name, role in (("Puddings", "dessert"), ("Bar", "drink")):
        manager.call("POST", "/v1/categories", {"name": name, "role": role})
    office.import_orders("Order,Item,Category,Price\n1,Pie,Mains,3\n1,Tea,BAR,2\n")
    assert [(c.name, c.role, len(c.items)) for c in office.menu().categories] == [
        ("Puddings", "dessert", 0),
        ("Bar", "drink", 1),
        ("Mains", None, 1),
    ]


def test_all_screens_share_one_built_menu_unless_a_guest_filters(manager, tablet, monkeypatch):
    build = Mock(wraps=menu_api._listed)
    monkeypatch.setattr(menu_api, "_listed", build)
    add(manager, "Rare pie", allergens=["egg"])
    assert tablet.get("/v1/menu") == manager.get("/v1/menu") != tablet.get("/v1/menu?exclude=egg")
    assert build.call_count == 2
