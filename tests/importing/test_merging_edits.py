"""What the owner does in the console to options, categories and dishes outlasts an older file."""

from dataclasses import replace
from datetime import date

import pytest

from edge.importing.menu.service import Choices, import_menu
from edge.importing.menu.summaries import summary
from edge.menu.model.edits import categories, dishes, groups
from edge.menu.model.menu import CategoryRole, Choice, Item
from edge.menu.model.merge import Answer
from tests.importing.steps import OPTIONS, change, options_of
from tests.importing.test_menu_round_trip import exported


@pytest.fixture(params=["the owner's own file", "a download"])
def older(request, office):
    office.import_menu(OPTIONS)
    return exported(office) if request.param == "a download" else OPTIONS


def repriced(text, name, old, new):
    """Whichever way the file writes the price."""
    changed = text.replace(f"{name},{old},", f"{name},{new},")
    changed = changed.replace(f"{name},,{old}.00,", f"{name},,{new},")
    assert changed != text
    return changed


def change_choice(office, id, **fields):
    def edit(menu):
        group = menu.groups[id.partition(".")[0]]
        choices = tuple(replace(c, **fields) if c.id == id else c for c in group.choices)
        return groups.change(menu, replace(group, choices=choices))

    change(office, edit)


def test_both_sides_changes_to_one_group_reach_all_its_dishes(office, older):
    def edit(menu):
        extras = menu.groups["extras"]
        more = replace(extras, name="Add", max=3, choices=(*extras.choices, Choice("", "Naan")))
        return groups.attach(groups.change(menu, more), "extras", ["dal"])

    change(office, edit)
    change_choice(office, "extras.paneer", name="Cheese", allergens=("milk", "soy"))
    for price in (3, 4):
        report = office.import_menu(repriced(older, "Rice", 2, price))
        curry, dal = (report.after.items[id].options[1] for id in ("curry", "dal"))
        assert (curry, dal.name, dal.max, report.clashes) == (dal, "Add", 3, [])
        assert [(c.name, c.price, c.allergens) for c in dal.choices] == [
            ("Cheese", 150, ("milk", "soy")),
            ("Rice", 100 * price, ()),
            ("Naan", 0, None),
        ]


def test_a_choices_clash_keeps_every_allergen_until_it_is_settled(office, older):
    change_choice(office, "extras.paneer", allergens=("milk", "soy"))
    changed = older.replace("milk", "egg")
    for _ in "12":
        report = office.import_menu(changed)
        assert report.after.choices["extras.paneer"].allergens == ("egg", "milk", "soy")
        assert [clash.detail.subject for clash in report.clashes] == ["Extras: Paneer"]
    taken = Choices(answers=lambda key: Answer.FILE)
    report = import_menu(office.db, office.file(changed), choices=taken, who="owner")
    assert "takes allergens off: Paneer (milk, soy)" in " ".join(map(str, summary(report)))


@pytest.mark.parametrize(("old", "new"), [("Paneer", "Cheese"), ("Extras", "Toppings")])
def test_a_choice_that_a_file_renames_keeps_the_consoles_allergen(office, older, old, new):
    change_choice(office, "extras.paneer", allergens=("milk", "soy"))
    for _ in "12":
        curry = office.import_menu(older.replace(old, new)).after.items["curry"]
        assert curry.options[1].choices[0].allergens == ("milk", "soy")


def test_a_choice_that_a_file_drops_and_lists_again_keeps_the_consoles_allergen(office, older):
    change_choice(office, "extras.rice", allergens=("sesame",))
    office.import_menu("\n".join(row for row in older.splitlines() if "Rice" not in row))
    assert "extras.rice" not in office.menu().choices
    for _ in range(2):
        report = office.import_menu(older)
        assert report.after.choices["extras.rice"].allergens == ("sesame",)
        assert len(report.clashes) == 1


def test_a_spreadsheet_that_drops_the_zeros_of_ids_changes_no_group_or_choice(office):
    before = office.import_menu(
        "Name,ID,Price,Options,Option group\nTea,,2,Milk,\n,007,,,Milk\nOat,0012,0.5,,Milk\n"
    ).after
    saved = exported(office).replace(",007,", ",7,").replace(",0012,", ",12,")
    assert office.import_menu(saved).after == before


def test_a_seasonal_dish_returns_with_its_groups_allergens(office):
    office.import_menu(OPTIONS)
    change_choice(office, "extras.paneer", allergens=("milk", "soy"))
    assert not office.import_menu("Name,Price\nTea,2\n").after.groups
    assert office.import_menu(OPTIONS).after.choices["extras.paneer"].allergens == ("milk", "soy")


def test_what_was_removed_in_the_console_stays_removed(office, older):
    def edit(menu):
        spice = menu.groups["spice"]
        return groups.remove(
            groups.change(menu, replace(spice, choices=spice.choices[:1])), "extras"
        )

    change(office, edit)
    menu = office.import_menu(repriced(older, "Tea", 2, 3)).after
    assert list(menu.choices) == ["spice.mild"]


def test_a_dish_gains_and_loses_groups_from_both_sides(office, older):
    change(office, lambda menu: groups.attach(menu, "extras", ["dal"]))
    lines = (r.replace("Spice", "") if "Dal" in r else r for r in older.splitlines())
    report = office.import_menu("\n".join(lines))
    assert (options_of(report.after)["dal"], report.clashes) == (["Extras"], [])


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_file_without_these_columns_changes_none_of_them(office, overwrite):
    office.import_menu(OPTIONS)
    fields = {"kcal": 500, "diets": ("vegan",), "last_day": date(2099, 1, 1)}
    change(office, lambda menu: dishes.change(menu, "dal", **fields))
    change(office, lambda menu: categories.change(menu, "mains", role=CategoryRole.MAIN))
    before = office.menu()
    bare = office.file("Category,Name,Price\nMains,Curry,9\nMains,Dal,7\nDrinks,Tea,2\n")
    assert import_menu(office.db, bare, choices=Choices(overwrite), who="owner").after == before


def outline(menu):
    return [(c.id, c.name, c.role, [item.name for item in c.items]) for c in menu.categories]


def test_a_files_rows_find_a_renamed_category_and_renamed_dishes(office, older):
    def edit(menu):
        menu = categories.change(menu, "mains", name="Pots", role=CategoryRole.MAIN)
        menu = dishes.add(dishes.rename(menu, "dal", "Tarka"), Item("dal-2", "Dal", 100), "Sides")
        return categories.add(menu, "Puddings")

    change(office, edit)
    row = "Mains,Korma,8\n" if older == OPTIONS else "Mains,,Korma,,8\n"
    for price in (8, 6):
        menu = office.import_menu(repriced(older, "Dal", 7, price) + row).after
        assert outline(menu) == [
            ("pots", "Pots", "main", ["Curry", "Tarka", "Korma"]),
            ("drinks", "Drinks", None, ["Tea"]),
            ("sides", "Sides", None, ["Dal"]),
            ("puddings", "Puddings", None, []),
        ]
        assert (menu.items["dal"].price, menu.items["dal-2"].price) == (100 * price, 100)


def test_a_category_that_a_file_renames_keeps_its_role_and_the_consoles_dishes(office, older):
    change(office, lambda menu: categories.change(menu, "mains", role=CategoryRole.MAIN))
    change(office, lambda menu: dishes.add(menu, Item("pie", "Pie", 100), "Mains"))
    menu = office.import_menu(older.replace("Mains", "Pots")).after
    assert outline(menu)[0] == ("pots", "Pots", "main", ["Curry", "Dal", "Pie"])


def test_a_new_row_may_take_the_name_that_a_renamed_dish_gave_up(office):
    office.import_menu("Name,Price\nSoup,5\n")
    change(office, lambda menu: dishes.rename(menu, "soup", "Broth"))
    for _ in "12":
        items = office.import_menu("Name,Price\nSoup,6\nBroth,5\n").after.items
        assert {id: item.price for id, item in items.items()} == {"soup": 500, "soup-2": 600}


def test_the_first_file_takes_off_no_dish_of_a_menu_made_in_the_console(office):
    change(office, lambda menu: dishes.add(menu, Item("pie", "Pie", 100), "Mains"))
    assert office.import_menu(OPTIONS).after.items.keys() == {"pie", "curry", "dal", "tea"}


def test_a_file_that_gains_a_column_is_not_taken_for_a_menu_of_other_dishes(office):
    office.import_menu("Name,Price\nPie,1\n")
    office.import_menu("Name,Price\nTea,2\nSoup,5\nBun,1\n")
    report = office.import_menu("Name,Price,Calories,Diets\nTea,2,5,V\nSoup,5,200,V\n")
    assert (list(report.after.items), report.clashes) == (["tea", "soup"], [])
