"""A seated party sees the menu change, and the learners carry on through it."""

from dataclasses import replace

import pytest

from edge.experiments.model.targets import Target
from edge.menu.model.menu import Category, Item
from tests.menu.stock import publish
from tests.sequencing.test_choice_in_service import noon, placed, seat  # noqa: F401
from tests.support import line, session

PIE = Item("pie", "Pie", 900)


@pytest.fixture
def change(appliance, stocked):
    def change(*categories):
        publish(stocked, categories)
        appliance.snapshots.refresh()

    return change


def test_a_seated_party_gets_new_moved_and_renamed_things_and_the_rest_stay_put(
    tablet, manager, stocked, change
):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    id, first = tablet.poll()
    logged, (mains, extras) = stocked.rows("SELECT * FROM sequences"), stocked.menu().categories
    large, (fries, cola, shake) = Item("large", "Large Burger", 1500), extras.items
    change(
        Category("specials", "Specials", (Item("hake", "Hake", 1800),)),
        Category("soon", "Soon", ()),
        replace(mains, items=(PIE, large, fries, *reversed(mains.items))),
        Category("drinks", "Drinks", (shake, cola)),
    )
    with_size = " ".join(first["mains"]).replace("burger", "burger large").split()
    assert tablet.poll() == (id, first)  # an app that read the menu once meets no strange id
    assert tablet.poll(follow="true")[0] == id
    assert list(tablet.poll(follow="true")[1].items()) == [
        ("specials", ["hake"]),
        ("soon", []),
        ("mains", [*with_size, "pie", "fries"]),
        ("drinks", [item for item in first["extras"] if item != "fries"]),
    ]
    assert stocked.rows("SELECT * FROM sequences") == logged


def test_a_party_that_does_not_follow_loses_a_renamed_category_when_it_sells_out(tablet, manager):
    tablet.poll()
    manager.patch("/v1/categories/mains", name="Plates")
    manager.put("/v1/categories/plates/availability", available=False)
    assert tablet.poll()[1]["mains"] == []


def test_a_move_that_changes_no_dishs_availability_still_changes_the_etag(tablet, stocked, change):
    path = "/v1/sequence?session=1&follow=true"
    etag = {"If-None-Match": tablet.http.get(path).headers["ETag"]}
    change(*reversed(stocked.menu().categories))
    again = tablet.http.get(path, headers=etag)
    assert [category["id"] for category in again.json["categories"]] == ["extras", "mains"]


def test_a_dish_that_came_in_mid_session_is_sold_but_has_no_position(
    appliance, tablet, manager, stocked, change
):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    id, (mains, extras) = tablet.poll()[0], stocked.menu().categories
    change(replace(mains, items=(PIE, *mains.items)), extras)
    assert tablet.upload("sessions", session("1", id, [line("pie"), line("wrap")])) == ["stored"]
    assert manager.totals("sessions") == (1, 1700)
    counted = {d["item"]: d["sessions"] for d in manager.get("/v1/correlations")["dishes"]}
    assert (counted["pie"], counted["wrap"]) == (0, 1)
    assert "New, so it is placed" in placed(manager)["pie"]["reason"]


@pytest.mark.slow
def test_empty_categories_and_a_version_for_each_edit_lose_nothing_learned(
    tablet, manager, stocked, change
):
    manager.put("/v1/experiments/menu", arms={"choice": 1})
    empty, (mains, extras) = Category("soon", "Soon", ()), stocked.menu().categories
    for edit in range(10):
        change(*[empty][: edit % 2], mains, replace(extras, name=f"Extras {edit}"))
        seat(tablet, 20, prefix=f"e{edit}-")
    learned = list(placed(manager))
    assert learned[0] == "steak"
    change(mains, Category("pies", "Pies", (PIE,)), extras, empty)
    assert list(placed(manager)) == learned
    for target in set(Target) - {Target.MARGIN}:
        manager.put("/v1/experiments/menu", arms={"choice": 1}, target=target)
        assert placed(manager).keys() == set(learned)
    assert len(manager.get("/v1/correlations")["dishes"]) == 9


def test_a_menu_of_empty_categories_breaks_no_poll_or_page(tablet, owner, stocked, change):
    tablet.poll()
    for others in (stocked.menu().categories, ()):
        change(Category("soon", "Soon", ()), *others)
        seated, new = tablet.poll(follow="true"), tablet.poll(len(others) + 2)
        assert seated[1]["soon"] == new[1]["soon"] == []
        for page in ("order", "order?arm=correlation", "coefficients", "sold-out"):
            assert owner.http.get(f"/console/{page}").status_code == 200
