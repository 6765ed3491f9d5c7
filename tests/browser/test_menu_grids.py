"""The pages that show or change the whole menu at once."""

from playwright.sync_api import expect

from edge.core.settings import now
from edge.menu import editing
from edge.menu.model.rules import CategoryEdit
from edge.menu.service import Editor
from tests.browser.pages import meets_aa
from tests.browser.steps import add, dishes, press, send_order
from tests.support import MEALS
from tests.web.console.grid_steps import with_extras


def test_a_keyboard_is_enough_for_allergens_and_prices(house, office):
    office.import_menu(MEALS)
    house.serve()
    owner = house.console()
    owner.goto(f"{house.url}/console/menu/allergens?category=mains")
    owner.get_by_role("group", name="Burger").get_by_label("None").focus()
    for key in ("Space", "ArrowDown", "Space", "ArrowRight", "Space"):
        owner.keyboard.press(key)
    expect(owner.locator("#save")).to_have_text("Save2")
    owner.keyboard.press("Enter")
    expect(owner.get_by_role("status")).to_contain_text("Saved.")
    assert [office.menu().items[id].allergens for id in ("burger", "wrap")] == [(), ("celery",)]

    owner.goto(f"{house.url}/console/menu/prices")
    owner.get_by_label("Price of Burger", exact=True).fill("13")
    for key in ("ArrowDown", "Control+a", "9", "Enter"):
        owner.keyboard.press(key)
    expect(owner.get_by_label("New price of Wrap")).to_have_value("9.00")
    meets_aa(owner)
    owner.get_by_label("New price of Wrap").press("Enter")
    expect(owner.get_by_role("status")).to_contain_text("Saved 2 changes.")
    assert [office.menu().items[id].price for id in ("burger", "wrap")] == [1300, 900]


def test_the_preview_follows_the_hour_and_leaves_a_paired_tablet_alone(house, office):
    office.import_menu(MEALS)
    with office.db.write() as tx:
        (editor := Editor(tx, "owner", now())).edit_category("mains", CategoryEdit(hours=("Mon",)))
        editing.save(editor, with_extras(editor.menu, "satay"))
    house.serve()
    tablet = house.device("tablet")
    press(tablet, "See the menu")
    add(tablet, "Cola")

    owner = tablet.context.new_page()
    owner.context.add_cookies(house.console().context.cookies())
    calls, faults = [], []
    owner.on("request", lambda r: ("/v1/" in r.url or r.method != "GET") and calls.append(r.url))
    owner.on("pageerror", faults.append)
    owner.goto(f"{house.url}/console/menu/preview?day=2030-06-09&time=12:00")
    press(owner, "See the menu")
    expect(dishes(owner).get_by_text("Slaw", exact=True)).to_be_visible()
    expect(dishes(owner).get_by_text("Satay")).to_have_count(0)
    owner.get_by_label("Day", exact=True).fill("2030-06-10")
    add(owner, "Satay")
    send_order(owner)
    press(owner, "Allergies")
    owner.locator("#allergens").get_by_label("Egg").check()
    press(owner, "Done")
    expect(dishes(owner).get_by_text("Slaw", exact=True)).to_have_count(0)
    assert (calls, faults) == ([], [])

    expect(tablet.locator("dialog[open]")).to_have_count(0)
    tablet.reload()
    expect(tablet.get_by_role("button", name="Your order")).to_contain_text("£4.00")
    expect(dishes(tablet).get_by_text("Slaw", exact=True)).to_be_visible()
