"""Changes keeps both values, a manager can go back, and none of it grows without bound."""

import html
import io
import re

import pytest

from edge.db import changes
from edge.menu.sql import menus, photos
from edge.reviews import sql as reviews_sql
from tests.support import MEALS, MENU, line, order, picture, session, words_in
from tests.web.console.forms import Form
from tests.web.console.menu_steps import edit, edit_soup, is_edited, run


def way_back(owner, changes_ago=0):
    links = re.findall(r'href="(/console/menu/back.*?)"', owner.http.get("/console/changes").text)
    return Form(owner, html.unescape(links[changes_ago]), "/console/menu/back")


def test_changes_has_the_old_value_beside_the_new(owner, stocked, manager):
    edit(owner, "soup", price="6", description="Hot", hours="Mon")
    stocked.import_menu(MENU.replace("12.00", "13.00"))
    said = owner.text("/console/changes")
    for phrase in (
        "Soup price £5.00 £6.00",
        "Burger price £12.00 £13.00",
        "rules none on sale Mon",
    ):
        assert phrase in said
    assert manager.get("/v1/changes")["changes"][0]["details"] == [
        {"subject": "Burger", "field": "price", "old": "GBP 12.00", "new": "GBP 13.00"}
    ]
    assert "Soup, description: none -> Hot" in run(stocked, "rules", "log")


def test_going_back_brings_photos_and_dishes_back_and_keeps_later_allergens(owner, stocked, tablet):
    edit_soup(owner)
    stocked.import_menu(mistake := "Name,Price,Photo\nSoup,1,\nWrap,8,\n")
    edit(owner, "soup", photo=(io.BytesIO(picture((30, 9))), "b.jpg"))
    edit(owner, "wrap", allergens="sesame")
    way_back(owner, 2).send()
    menu = stocked.menu()
    assert is_edited(menu.items["soup"])
    assert (len(menu.items), menu.allergens["wrap"]) == (8, {"sesame"})
    assert tablet.http.get(f"/v1/photos/{menu.items['soup'].photo}").status_code == 200
    stocked.import_menu(mistake)  # which counts as new again
    assert list(stocked.menu().items) == ["soup", "wrap"]


def test_going_back_takes_an_allergen_off_only_when_asked(owner, stocked):
    edit(owner, "soup", price="6", allergens="egg")
    assert "Soup: egg" in run(stocked, "menu", "go-back")
    soup = stocked.menu().items["soup"]
    assert (soup.price, soup.allergens) == (500, ("egg",))
    way_back(owner, 1).send(take_off="soup")
    assert stocked.menu().items["soup"].allergens is None


def test_going_back_undoes_nothing_that_its_page_did_not_show(owner, stocked):
    edit(owner, "soup", price="6")
    form = way_back(owner)
    edit(owner, "cola", price="1")
    assert "has changed since this page was opened" in words_in(form.send())
    assert stocked.menu().items["cola"].price == 100


def test_a_size_that_comes_back_has_what_its_dish_gained_meanwhile(owner, stocked):
    stocked.import_menu(MEALS)
    stocked.import_menu(MEALS.replace("Sides,Fries,Large,4.00,,none\n", ""))
    edit(owner, "fries", allergens="peanut", free_of_all=[])
    way_back(owner, 1).send()
    assert stocked.menu().allergens["fries-large"] == {"peanut"}


def test_a_quote_and_all_else_follows_a_dish_to_a_new_id(office, start):
    office.import_menu("Name,Price\nFries,3\nLarge fries,4\nCola,2\n")
    appliance = start()
    manager, board = appliance.device("manager"), appliance.device("board")
    with office.db.write() as tx:
        reviews_sql.set_quote(tx, "fries", "Crisp!")
    offered = board.suggest("cola")[1]
    board.upload("orders", order("1", ["cola", offered[0]]))
    manager.set_available("fries", False)
    manager.set_available("large-fries", True)
    office.import_menu("SKU,Name,Price\n1,Fries,3\n2,Large fries,4\n3,Cola,2\n")
    appliance.snapshots.refresh()
    assert appliance.quotes.current.by_item == {"1": "Crisp!"}
    assert appliance.config.current.availability().sold_out == {"1"}
    sql = "SELECT count(*) FROM order_lines, offers, json_each(items) WHERE value = item"
    assert office.rows(sql) == [(1,)]


@pytest.mark.slow
def test_editing_every_dish_stores_no_whole_menu_for_each(office, start):
    office.import_menu("Name,Price\n" + "".join(f"Dish {n},5\n" for n in range(60)))
    appliance = start()
    owner, tablet = appliance.person("manager"), appliance.device("tablet")

    def stored():
        return sum(len(repr(row)) for row in office.rows("SELECT * FROM menus"))

    whole, served = stored(), []
    for n in range(60):
        owner.post("/console/dish", id=f"dish-{n}", price="6")
        served.append(tablet.poll(str(n))[0] if n in (9, 10) else None)
    assert stored() < 4 * whole
    start().device("tablet").upload(
        "sessions", *(session(str(n), served[n], [line("dish-10")]) for n in (9, 10))
    )
    assert office.rows("SELECT revenue FROM sessions ORDER BY serial") == [(500,), (600,)]
    assert {item.price for item in office.menu().items.values()} == {600}


def test_old_menus_go_unless_a_table_was_served_from_them(
    stocked, appliance, tablet, start, monkeypatch
):
    monkeypatch.setattr(menus, "KEPT", 5, raising=False)
    served = tablet.poll()[0]
    appliance.stop()
    for n in range(12):
        stocked.import_menu(f"Name,Price\nBurger,1\nSpecial {n},2\n")
    assert [v for (v,) in stocked.rows("SELECT version FROM menus")] == [1, *range(8, 14)]
    start().device("tablet").upload("sessions", session("1", served))
    assert stocked.rows("SELECT revenue FROM sessions") == [(1200,)]


def test_changes_keeps_its_latest_entries_within_both_bounds(stocked, appliance, monkeypatch):
    monkeypatch.setattr(changes, "KEPT", 10, raising=False)
    monkeypatch.setattr(changes, "KEPT_BYTES", 10_000, raising=False)
    staff = appliance.device("staff")
    for n in range(15):
        staff.set_available("soup", n % 2 == 1)
    assert stocked.rows("SELECT min(serial), max(serial) FROM changes") == [(7, 16)]
    for letter in "abc":
        stocked.import_menu(f"Name,Price,Description\nSoup,5,{letter * 2000}\n")
    assert stocked.rows("SELECT count(*) FROM changes") == [(2,)]


def test_replaced_photos_are_kept_up_to_a_bound(owner, stocked, monkeypatch):
    monkeypatch.setattr(photos, "SPARE", 3, raising=False)
    monkeypatch.setattr(photos, "_SLACK", 0, raising=False)
    shown = []
    for n in range(8):
        edit(owner, "soup" if n else "wrap", photo=(io.BytesIO(picture((9 + n, 9))), "a.jpg"))
        shown.append(stocked.menu().items["soup" if n else "wrap"].photo)
        stocked.import_menu(MENU.replace("Mains,Wrap,8.00\n", ""))
    assert {id for (id,) in stocked.rows("SELECT id FROM photos")} == {shown[0], *shown[-4:]}
    page = owner.text("/console/menu/back?to=4")
    assert "The photos of that time are no longer kept for: Soup" in page
