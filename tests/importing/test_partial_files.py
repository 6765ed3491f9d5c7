"""A file that holds only some dishes adds them. Taking many off is a choice."""

import io

import pytest

from edge.core.errors import BadInput
from edge.menu.model.edits import dishes
from tests.importing.steps import change
from tests.support import MEALS, MENU, maitre, picture, words_in
from tests.web.console.forms import Form
from tests.web.console.menu_steps import edit, preview, run

LONG = "Category,Name,Price\n" + "".join(f"Part {n // 10},Dish {n},5\n" for n in range(249))
SPECIAL = "Category,Name,Price\nSpecials,Lobster,30\n"


@pytest.fixture
def command(office):
    return lambda content, *flags: run(office, "menu", "import", office.file(content), *flags)


def test_uploading_only_the_special_takes_off_no_dish(office, start):
    office.import_menu(LONG)
    said, accept = preview(start().person("manager"), SPECIAL)
    assert "1 new, 0 taken off" in said
    assert "Add to the menu" in said
    accept.send()
    assert len(office.menu().items) == 250


def test_taking_many_off_in_the_console_takes_a_second_preview_that_says_so(office, start):
    office.import_menu(LONG)
    owner = start().person("manager")
    page = owner.post("/console/import", file=(io.BytesIO(SPECIAL.encode()), "menu.csv"))
    assert "Take the other 249 dishes off instead" in words_in(page)
    page = Form(owner, page, "/console/import/answers").send()
    assert "This takes 249 dishes off the menu" in words_in(page)
    assert "Use this menu" not in words_in(page)
    assert len(office.menu().items) == 249
    Form(owner, page, "/console/import/start").send()
    assert list(office.menu().items) == ["lobster"]


def test_most_of_a_small_menu_does_not_go_behind_the_usual_button_either(owner):
    said = preview(owner, SPECIAL)[0]
    assert "This takes 8 dishes off the menu" in said
    assert "Keep the other 8 dishes instead" in said
    assert "Use this menu" not in said


def test_the_command_takes_many_off_only_when_asked(office, command):
    command(LONG)
    assert "pass --missing take-off" in command(SPECIAL)
    assert len(office.menu().items) == 250
    command(SPECIAL, "--missing", "take-off")
    assert list(office.menu().items) == ["lobster"]


def test_next_seasons_menu_replaces_this_one_and_the_console_says_how_many_go(
    office, start, command
):
    command(LONG)
    said = preview(start().person("manager"), winter := LONG.replace("Dish", "Stew"))[0]
    assert "This takes 249 dishes off the menu" in said
    assert "Keep the other 249 dishes instead" in said
    assert "Use this menu" not in said
    command(winter)
    assert office.menu().item_ids == tuple(f"stew-{n}" for n in range(249))


@pytest.mark.slow
def test_a_script_is_told_on_stderr_that_its_short_file_only_added(office):
    office.import_menu(LONG)
    done = maitre("menu", "import", office.file(SPECIAL), "--data", office.folder)
    assert "--missing take-off" in done.stderr


def test_a_few_dropped_rows_are_taken_off_unless_asked_to_stay(office, command):
    command(MENU)
    command(shorter := MENU.replace("Mains,Wrap,8.00\n", ""), "--missing", "keep")
    assert "wrap" in office.menu().items
    command(shorter)
    assert "wrap" not in office.menu().items


def test_the_whole_file_and_the_specials_file_do_not_undo_each_other(office, command):
    command(LONG)
    for price in (30, 32):
        assert "Clashes" not in command(SPECIAL.replace("30", str(price)) + "Part 0,Dish 1,6\n")
        command(LONG.replace("Part 0,Dish 2,5\n", ""))
        items = office.menu().items
        assert (items["lobster"].price, items["dish-1"].price) == (100 * price, 600)
        assert len(items) == 249


def test_a_download_cut_to_one_row_changes_only_that_dish(office, start, command):
    command(LONG)
    heading, _, row, *_ = start().person("manager").http.get("/console/menu.csv").text.splitlines()
    ids, cut = office.menu().item_ids, f"{heading}\n{row.replace('5.00', '6')}"
    command(cut)
    assert (office.menu().item_ids, office.menu().items["dish-1"].price) == (ids, 600)
    command(cut, "--missing", "take-off")
    assert office.menu().item_ids == ("dish-1",)


def test_the_consoles_own_download_gives_no_warning_about_its_photos(owner, stocked):
    edit(owner, "soup", photo=(io.BytesIO(picture((9, 9))), "a.jpg"))
    download = owner.http.get("/console/menu.csv").data
    assert b"photos/" in download
    said = preview(owner, download)[0]
    assert "This file changes nothing" in said
    assert "not read" not in said.casefold()


def test_a_list_of_new_prices_moves_no_dish(office, command):
    command(LONG)
    before = office.menu().listings
    command("Name,Price\nDish 11,6\nDish 30,7\n")
    assert (office.menu().listings, office.menu().items["dish-30"].price) == (before, 700)


def test_an_added_meal_may_have_parts_that_are_on_the_menu_already(office, command):
    command(LONG)
    command("Name,Price,Parts\nSupper,9,Dish 1 + Dish 2 or Dish 3\n")
    assert office.menu().items["supper"].parts == (("dish-1",), ("dish-2", "dish-3"))


def test_a_file_cannot_drop_a_part_of_its_own_meal(office):
    office.import_menu(MEALS)
    with pytest.raises(BadInput, match="'Burger meal' has 'Slaw', which this file takes off"):
        office.import_menu(MEALS.replace("Sides,Slaw,,2.00,,egg\n", ""))


def test_a_special_that_comes_back_has_not_ended_already(office, command):
    command(LONG)
    assert "Past their last day" in command("Name,Price,Last day\nLobster,30,2020-01-31\n")
    assert "past its last day" in run(office, "menu", "show")
    change(office, lambda menu: dishes.remove(menu, ["lobster"]))
    command(SPECIAL)
    assert office.menu().items["lobster"].last_day is None
