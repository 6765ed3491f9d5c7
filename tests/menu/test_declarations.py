"""A rule or a dish field is declared once. These fail for one that is only half added."""

from dataclasses import fields, replace
from datetime import UTC, datetime

import pytest
from msgspec import structs

from edge.menu.model.fields import fields_of, item_from
from edge.menu.model.menu import Category, Item, Menu, Translation
from edge.menu.model.rules import CategoryRules, ItemRules, MenuRules, Pin, SoldOut, passed_on
from tests.web.console.forms import Form

# A value for every rule, as the API takes it.
SHARED = {"never_suggest": True, "hours": ["Mon 06:00-11:00"], "pairings": ["fries"]}
EXAMPLES = {
    ItemRules: SHARED | {"pin": {"position": 2, "until": None, "suggest": True}},
    CategoryRules: SHARED | {"fixed": True, "station": "bar"},
}
SUBJECTS = [
    (ItemRules, "items", "dish", "soup"),
    (CategoryRules, "categories", "category", "mains"),
]


@pytest.mark.parametrize(("shape", "kind", "page", "id"), SUBJECTS)
def test_each_rule_is_logged_and_survives_saving_its_page(owner, manager, shape, kind, page, id):
    assert EXAMPLES[shape].keys() == set(shape.__struct_fields__) - {"sold_out"}
    for name, value in EXAMPLES[shape].items():
        manager.patch(f"/v1/rules/{kind}/{id}", **{name: value})
        (detail,) = manager.get("/v1/changes")["changes"][0]["details"]
        assert detail["old"] != detail["new"], f"{name} has no phrase"
    saved = Form(owner, f"/console/{page}?id={id}", f"/console/{page}").send()
    assert "Saved." in saved.text
    assert manager.get("/v1/rules")[kind][id] == EXAMPLES[shape]


def test_a_new_size_inherits_every_rule_but_the_pin():
    def menu(*names):
        return Menu(0, (Category("sides", "Sides", tuple(Item(n, n, 100) for n in names)),))

    own = ItemRules(SoldOut(datetime(2026, 1, 1, tzinfo=UTC)), Pin(), True, ("Mon 06:00-11:00",))
    rules = MenuRules(items={"small fries": own})
    passed = passed_on(rules, menu("small fries"), menu("small fries", "large fries"), {}, {})
    assert passed.items["large fries"] == structs.replace(own, pin=None)


def test_merging_a_menu_file_loses_no_field_of_a_dish():
    item = Item(**{field.name: f"its {field.name}" for field in fields(Item)})
    item = replace(item, allergens=("egg",), translations=(Translation("de", "Ei"),))
    assert item_from(item.id, fields_of(item)) == item
