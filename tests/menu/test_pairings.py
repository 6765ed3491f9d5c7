"""The owner's "with this, offer that"."""

import pytest
from click.testing import CliRunner

from edge.cli.rules import rules
from tests.support import MEALS, words_in
from tests.web.console.forms import Form


@pytest.fixture
def stocked(office):
    office.import_menu(MEALS)
    return office


def pairings(manager, id, kind="items"):
    return manager.get("/v1/rules")[kind].get(id, {}).get("pairings", [])


@pytest.mark.parametrize("arm", ["popular", "counts", "model"])
def test_a_pairing_comes_after_the_pins_and_only_with_its_dish(board, manager, arm):
    manager.put("/v1/experiments/board", arms={arm: 1})
    assert "shake" not in board.suggest("wrap")[1]
    manager.patch("/v1/rules/items/wrap", pairings=["Shake"])
    assert board.suggest("wrap")[1][0] == "shake"
    assert "shake" not in board.suggest("burger")[1] + board.suggest("wrap", "shake")[1]
    manager.patch("/v1/rules/items/slaw", pin={"suggest": True})
    assert board.suggest("wrap")[1][:2] == ["slaw", "shake"]


def test_a_dishs_pairings_cover_its_sizes_and_come_before_its_categorys(board, manager):
    manager.patch("/v1/rules/categories/sides", pairings=["satay"])
    manager.patch("/v1/rules/items/fries", pairings=["cola"])
    assert board.suggest("fries-large")[1][:2] == ["cola", "satay"]


def test_no_pairing_gets_past_another_rule(board, manager):
    manager.patch("/v1/rules/items/burger", pairings=["satay", "shake", "cola"])
    manager.set_available("shake", False)
    manager.patch("/v1/rules/items/cola", never_suggest=True)
    assert not {"satay", "shake", "cola"} & set(board.suggest("burger", exclude=["peanut"])[1])
    manager.put("/v1/experiments/board", arms={"none": 1})
    assert board.suggest("burger")[1] == []


@pytest.mark.parametrize(
    ("dish", "offered", "why"),
    [
        ("burger", "shak", "did you mean 'Shake'"),
        ("burger", "burger", "has 'Burger' already"),
        ("burger-meal", "cola", "has 'Cola' already"),
    ],
)
def test_a_pairing_that_could_never_show_is_refused(manager, dish, offered, why):
    answer = manager.http.patch(f"/v1/rules/items/{dish}", json={"pairings": [offered]})
    assert (answer.status_code, why in answer.text) == (422, True)


def test_pairings_follow_new_ids(appliance, stocked, manager):
    manager.patch("/v1/rules/items/burger", pairings=["shake"])
    manager.patch("/v1/rules/categories/mains", pairings=["shake"])
    stocked.import_menu("ID,Category,Name,Price\n1,Mains,Burger,7\n2,Drinks,Shake,4\n")
    appliance.snapshots.refresh()
    assert pairings(manager, "1") == pairings(manager, "mains", "categories") == ["2"]


def test_the_dish_page_adds_one_keeps_a_retired_one_and_can_be_undone(owner, manager):
    def form():
        return Form(owner, "/console/dish?id=wrap", "/console/dish")

    form().send(pairings=["satay"])
    manager.call("DELETE", "/v1/items/satay")
    saved = form().send(pairings=["satay", "shake"])
    assert "satay (not on the menu)" in words_in(saved)
    assert "paired with satay and Shake" in owner.text("/console/changes")
    Form(owner, saved, "/console/changes/undo").send()
    assert pairings(manager, "wrap") == ["satay"]


def test_the_command_sets_and_lifts_them(stocked):
    def run(*arguments):
        return CliRunner().invoke(rules, ["pair", *arguments, "--data", stocked.folder]).output

    assert run("Mains", "Shake", "Fries", "--category") == (
        "Category Mains: paired with Shake and Fries.\n"
    )
    assert "with no rules" in run("Mains", "--category", "--undo")
    assert "either" in run("Burger")
