"""An owner keeps the menu on a phone, and a paired tablet follows."""

from playwright.sync_api import expect

from tests.browser.guests import open_dish
from tests.browser.pages import meets_aa
from tests.browser.steps import dishes, press
from tests.support import MEALS


def use(page, role, name):
    """By keyboard, since a second tap in one spot within half a second is ignored."""
    page.get_by_role(role, name=name, exact=True).first.press("Enter")


def save(page, button, said):
    use(page, "button", button)
    expect(page.get_by_role("status")).to_contain_text(said)


def fill(page, **fields):
    for label, text in fields.items():
        page.get_by_label(label.replace("_", " "), exact=True).first.fill(text)


def drag_by_touch(page, grip, onto):
    start, end = (page.get_by_label(name).bounding_box() for name in (grip, onto))
    session = page.context.new_cdp_session(page)
    for kind, y in (("touchStart", start["y"] + 20), ("touchMove", end["y"] + 35)):
        point = {"x": start["x"] + 15, "y": y}
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    expect(page.locator("#moved")).not_to_be_empty()
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_menu_is_built_from_nothing_with_a_special_and_options(house, office):
    house.serve()
    owner = house.console()
    use(owner, "link", "Menu")
    use(owner, "link", "Add your first dish")
    fill(owner, Name="Wings", Price_in_GBP="7.50", Category="Mains")
    owner.get_by_label("None of these").check()
    save(owner, "Add, then another", "Added Wings.")
    fill(owner, Name="Satay", Price_in_GBP="8")
    owner.get_by_label("None of these").check()
    owner.get_by_label("Peanut").check()
    expect(owner.get_by_label("None of these")).not_to_be_checked()
    save(owner, "Add", "Added Satay.")
    press(tablet := house.device("tablet"), "See the menu")
    expect(dishes(tablet)).to_have_count(2)

    use(owner, "link", "← Menu")
    use(owner, "link", "Add a special")
    fill(owner, Name="Bream", Price_in_GBP="18")
    owner.get_by_label("Fish").check()
    save(owner, "Add", "Added Bream.")
    bream = dishes(tablet).get_by_text("Bream")
    expect(bream).to_be_visible()
    save(owner, "End now: Bream", "Bream has ended.")
    expect(bream).to_have_count(0)
    save(owner, "Undo", "Undid")
    expect(bream).to_be_visible()

    use(owner, "link", "← Menu")
    owner.get_by_role("link", name="Wings").press("Enter")
    owner.locator("#options summary").press("Enter")
    use(owner, "link", "New option group")
    fill(owner, Name="Spice")
    for row, name in enumerate(("Hot", "Mild", "Medium")):
        owner.get_by_label("Name of the choice").nth(row).fill(name)
    use(owner, "button", "Add a choice")
    owner.keyboard.type("Wild")
    owner.get_by_label("Extra price").last.fill("0.5")
    owner.locator("[data-grip]").first.press("ArrowDown")
    owner.keyboard.press("ArrowDown")
    owner.get_by_label("nothing ticked add no allergens").check()
    save(owner, "Save", "Saved for 1 dish.")
    choices = office.menu().groups["spice"].choices
    assert [(c.name, c.price, c.allergens) for c in choices] == [
        *(("Mild", 0, ()), ("Medium", 0, ()), ("Hot", 0, ()), ("Wild", 50, ()))
    ]
    open_dish(tablet, "Wings")
    expect(tablet.locator("#dish").get_by_label("Wild")).to_be_visible()

    for page in ("dish?id=wings", "options/group?group=spice", "options/dishes?group=spice"):
        owner.goto(f"{house.url}/console/{page}")
        owner.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
        meets_aa(owner)


def test_a_long_list_is_reordered_by_one_drag_one_number_or_one_key(house, office):
    office.import_menu(
        "Name,Price\n" + "".join(f"Dish {a}{b},5\n" for a in "ABCD" for b in "abcdefghij")
    )
    house.serve()
    owner = house.console(has_touch=True)
    use(owner, "link", "Menu")
    use(owner, "link", "Reorder Menu")
    drag_by_touch(owner, "Move Dish Aa", onto="Move Dish Ad")
    expect(owner.get_by_label("Place of Dish Aa")).to_have_value("4")
    owner.get_by_label("Move Dish Ab").hover()
    owner.mouse.down()
    owner.mouse.move(40, 840)
    expect(owner.get_by_label("Place of Dish Ab")).to_have_value("40")
    owner.mouse.up()
    owner.get_by_label("Move Dish Dj").press("Home")
    owner.get_by_label("Place of Dish Ca").fill("2")
    save(owner, "Save", "The order is saved.")
    ids = office.menu().item_ids
    assert (*ids[:5], ids[-1]) == ("dish-dj", "dish-ca", "dish-ac", "dish-ad", "dish-aa", "dish-ab")


def test_the_search_outlasts_a_visit_to_a_dish_and_no_saved_covers_a_refusal(house, office):
    office.import_menu(MEALS)
    house.serve()
    owner = house.console()
    use(owner, "link", "Menu")
    owner.get_by_role("searchbox").fill("mains")
    found = owner.locator(".dish b").locator("visible=true")
    for go_back in (owner.go_back, lambda: use(owner, "link", "← Menu")):
        owner.get_by_role("link", name="Satay").press("Enter")
        owner.wait_for_url("**/dish?id=satay")
        go_back()
        expect(found).to_have_text(["Burger", "Wrap", "Satay"])

    owner.get_by_role("link", name="Satay").press("Enter")
    fill(owner, Price_in_GBP="8")
    save(owner, "Save", "Saved.")
    owner.get_by_label("Name", exact=True).evaluate("(field) => field.value = 'Burger'")
    use(owner, "button", "Save")
    expect(owner.get_by_role("alert")).to_contain_text("on the menu already")
    assert owner.get_by_role("status").inner_text() == ""
    expect(owner.get_by_label("Name", exact=True)).to_have_value("Burger")


def test_a_part_takes_several_dishes_and_leaving_them_unsaved_is_asked_about(house, office):
    office.import_menu(MEALS)
    house.serve()
    owner, asked = house.console(), []
    owner.on("dialog", lambda dialog: asked.append(dialog.message))
    owner.goto(f"{house.url}/console/dish/parts?id=wrap-meal")
    for dish in ("Satay", "Burger"):
        owner.get_by_label("Add to part 1").select_option(label=dish)
    save(owner, "Save", "Saved.")
    assert office.menu().items["wrap-meal"].parts[0] == ("wrap", "satay", "burger")
    owner.get_by_role("checkbox", name="Satay").uncheck()
    use(owner, "link", "← Wrap meal")
    owner.wait_for_url("**/dish?id=wrap-meal")
    assert asked == ["Your changes on this page are not saved. Leave them?"]

    owner.goto(f"{house.url}/console/menu/prices")
    owner.get_by_label("Price of Satay").fill("11")
    with owner.expect_navigation():
        use(owner, "button", "Show")
    assert asked == ["Your changes on this page are not saved. Leave them?"] * 2
