"""One change is undone, later ones stay, and no later allergen is lost."""

from ast import literal_eval

import pytest

from tests.support import MAINS, MEALS, MENU, words_in
from tests.web.console.forms import Form


def last(manager):
    return manager.get("/v1/changes")["changes"][0]["serial"]


def change(manager, id, **fields):
    manager.patch(f"/v1/items/{id}", **fields)
    return last(manager)


def undo(manager, serial):
    answer = manager.http.post(f"/v1/changes/{serial}/undo").json
    return answer.get("what") or answer["error"]["message"]


def dip(**choices):
    return [{"name": "Dip", "choices": [{"name": n, "allergens": a} for n, a in choices.items()]}]


def test_an_undo_keeps_later_changes_even_to_the_same_dish(stocked, manager):
    mistake = change(manager, "soup", price=1, category="Extras")
    change(manager, "soup", name="Broth")
    manager.patch("/v1/categories/mains", name="Plates")
    manager.call("DELETE", "/v1/items/wrap")
    assert undo(manager, mistake).startswith("Undid: Soup: changed the price")
    plates = stocked.menu().categories[0]
    assert (plates.name, [i.id for i in plates.items]) == ("Plates", MAINS[:1] + MAINS[2:])
    assert (plates.items[-1].name, plates.items[-1].price) == ("Broth", 500)
    assert undo(manager, mistake) == "That is undone already."


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("PATCH items/soup price=1", "PATCH items/soup price=2"),
        ("PATCH items/soup price=1", "DELETE items/soup"),
        ("PATCH items/soup name='Broth'", "PATCH items/wrap name='Soup'"),
        ("PATCH items/soup category='Extras'", "PATCH items/soup category='Bar'"),
        ("DELETE items/soup", "DELETE categories/mains"),
        ("POST items/soup/copy name='Stew'", "PATCH items/stew allergens=['egg']"),
        ("POST items/soup/copy name='Stew'", "PATCH items/wrap parts=[['stew']]"),
        ("POST items/soup/copy name='Stew'", "PATCH items/stew also_in=['Extras']"),
        ("PATCH items/soup allergens=['egg']", "PATCH items/soup allergens=['egg','soy']"),
        ("PATCH rules/items/soup hours=['Mon']", "PATCH rules/items/soup hours=['Tue']"),
    ],
)
def test_a_refusal_names_the_later_change_in_the_way(stocked, manager, first, second):
    def call(text):
        method, path, *fields = text.split()
        body = {key: literal_eval(value) for key, value in (field.split("=") for field in fields)}
        manager.call(method, f"/v1/{path}", body or None)
        return last(manager)

    earlier, later = call(first), call(second)
    newest = change(manager, "cola", price=9)
    assert f"(change {later}, by manager)" in undo(manager, earlier)
    assert last(manager) == newest
    assert undo(manager, later).startswith("Undid")
    assert undo(manager, earlier).startswith("Undid")


def test_a_change_to_many_dishes_is_undone_though_one_has_left(stocked, manager):
    raised = manager.patch("/v1/items", items=[{"id": id, "price": 9999} for id in MAINS])["change"]
    manager.call("DELETE", "/v1/items/wrap")
    undo(manager, raised)
    items = stocked.menu().items
    assert (items["soup"].price, items["burger"].price, "wrap" in items) == (500, 1200, False)


def test_an_allergen_that_was_entered_again_is_not_undone(stocked, manager):
    first = change(manager, "soup", allergens=["egg"])
    change(manager, "soup", allergens=[])
    again = change(manager, "soup", allergens=["egg"])
    assert f"change {again}" in undo(manager, first)
    assert undo(manager, again).endswith("This takes off allergens: egg from Soup.")


def test_a_size_that_an_undo_brings_back_has_its_dishs_new_allergen_and_its_mark(office, start):
    office.import_menu(MEALS)
    manager = start().device("manager")
    manager.set_available("fries-large", False)
    removal = manager.call("DELETE", "/v1/items/fries-large")["change"]
    change(manager, "fries", allergens=["peanut"])
    assert undo(manager, removal).endswith("Still marked sold out: Fries (Large).")
    assert office.menu().allergens["fries-large"] == {"peanut"}


def test_going_back_keeps_what_choices_have_gained_unless_asked(stocked, owner, manager):
    for id in ("soup", "wrap"):
        change(manager, id, options=dip(Mayo=[], Pesto=[]))
    change(manager, "soup", options=dip(Mayo=["egg"], Pesto=[]))  # which gives it its own group
    change(manager, "wrap", options=dip(Mayo=[], Pesto=["soy"]))
    change(manager, "wrap", options=[])
    page = "/console/menu/back?to=3"
    assert "Take egg off Mayo (Dip)" in owner.text(page)
    Form(owner, page, "/console/menu/back").send()
    assert [choice.allergens for choice in stocked.menu().choices.values()] == [("egg",), ("soy",)]
    Form(owner, page, "/console/menu/back").send(take_off="dip.mayo")
    assert [choice.allergens for choice in stocked.menu().choices.values()] == [(), ("soy",)]


def test_a_rule_is_undone_and_the_dishs_other_rules_stay(manager):
    manager.patch("/v1/rules/items/soup", hours=["Mon"])
    hours = last(manager)
    manager.set_available("soup", False)
    undo(manager, hours)
    assert list(manager.get("/v1/rules")["items"]["soup"]) == ["sold_out"]
    assert undo(manager, last(manager)).startswith("Redid: Soup: on sale Mon")


def test_a_file_that_was_undone_counts_as_new_again(stocked, manager, appliance):
    stocked.import_menu(dearer := MENU.replace("12.00", "13.00"))
    undo(manager, last(manager))
    assert stocked.menu().items["burger"].price == 1200
    stocked.import_menu(dearer)
    assert stocked.menu().items["burger"].price == 1300


def test_the_console_shows_an_undo_first_and_then_offers_to_take_it_back(stocked, owner, manager):
    mistake = change(manager, "soup", price=100)
    assert (
        f'href="/console/changes/undo?change={mistake}"' in owner.http.get("/console/changes").text
    )
    page = f"/console/changes/undo?change={mistake}"
    assert "Soup price £1.00 £5.00" in owner.text(page)
    done = Form(owner, page, "/console/changes/undo").send()
    assert stocked.menu().items["soup"].price == 500
    assert "Redid: Soup" in words_in(Form(owner, done, "/console/changes/undo").send())
    assert stocked.menu().items["soup"].price == 100
    assert 'id="undo"' not in owner.http.get("/console/changes").text
    change(manager, "soup", price=200)
    assert "A later change is in the way" in owner.text(page)
