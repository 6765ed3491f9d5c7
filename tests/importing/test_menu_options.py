"""Options, calories, diets, last days and roles, as people and tills write them."""

from datetime import date

import pytest

from edge.core.errors import BadInput
from edge.importing.menu.service import import_menu
from edge.importing.menu.summaries import summary
from edge.importing.tabular.options import DateOrder
from edge.menu.model.edits import groups
from edge.menu.model.menu import Choice, OptionGroup
from tests.importing.steps import OPTIONS, change, options_of
from tests.support import workbook


def said(report):
    return " ".join(map(str, summary(report)))


def test_a_group_is_defined_once_and_named_by_its_dishes(office):
    menu = office.import_menu(OPTIONS).after
    assert options_of(menu) == {"curry": ["Spice", "Extras"], "dal": ["Spice"], "tea": []}
    spice, extras = menu.items["curry"].options
    assert (spice.min, spice.max, extras.min, extras.max) == (1, 1, 0, 2)
    assert extras.choices == (
        Choice("extras.paneer", "Paneer", 150, ("milk",)),
        Choice("extras.rice", "Rice", 200, ()),
    )


@pytest.mark.parametrize("cell", ["Spice;Extras", "spice, EXTRAS", " Spice ; Extras; Spice;"])
def test_group_names_are_read_as_people_type_them(office, cell):
    menu = office.import_menu(OPTIONS.replace("Spice; Extras", f'"{cell}"')).after
    assert options_of(menu)["curry"] == ["Spice", "Extras"]


def test_sorting_the_rows_parts_no_choice_from_its_group(office):
    heading, *rows = OPTIONS.splitlines()
    menu = office.import_menu("\n".join([heading, *sorted(rows, key=lambda row: row[::-1])])).after
    assert {choice.name for choice in menu.groups["extras"].choices} == {"Paneer", "Rice"}
    assert menu.items.keys() == {"curry", "dal", "tea"}


def test_a_misspelt_group_is_reported_and_takes_nothing_off_the_dish(office):
    before = office.import_menu(OPTIONS).after
    report = office.import_menu(OPTIONS.replace("Spice; Extras", "Spcie; Extras"))
    assert report.after == before
    assert "'Spcie'" in said(report)


def test_a_choices_allergens_may_run_on_into_the_next_row(office):
    menu = office.import_menu(OPTIONS + ",,,sesame,,,,\n").after
    assert (menu.choices["extras.rice"].allergens, menu.items["tea"].allergens) == (("sesame",), ())


def test_a_dish_that_names_its_group_and_counts_is_not_taken_for_a_choice(office):
    text = "Category,Name,Price,Modifier group,Min,Max\nMains,Curry,9,Spice,1,1\nMains,Dal,7,,,\n"
    assert office.import_menu(text).after.item_ids == ("curry", "dal")


def test_a_choice_that_is_not_for_sale_is_skipped(office):
    text = "Name,Price,Available,Options,Option group\nTea,2,,Milk,\nOat,1,no,,Milk\nSoy,1,,,Milk"
    report = office.import_menu(text)
    assert list(report.after.choices) == ["milk.soy"]
    assert "Rows skipped (not sold): 1" in said(report)


def test_with_a_column_for_each_size_a_choice_is_not_free_and_calories_are_not_shared(office):
    text = "Name,Price,Small,Large,kcal,Options,Option group\nPizza,,5,8,600,Top,\nHam,,1,1,,,Top"
    menu = office.import_menu(text).after
    assert menu.choices["top.ham"].price == 100
    assert [item.kcal for item in menu.items.values()] == [None, None]
    with pytest.raises(BadInput, match="row 3: 'Ham' is a choice, and so has one price"):
        office.import_menu(text.replace("1,1", "1,2"))


def test_a_file_of_choices_alone_changes_them_and_takes_nothing_off(office):
    before = office.import_menu(OPTIONS).after
    path = office.file("Name,Price,Options,Option group\nRice,3,,Extras\n")
    after = import_menu(office.db, path, who="owner").after
    assert (after.listings, list(after.choices)) == (before.listings, list(before.choices))
    assert after.choices["extras.rice"].price == 300


def test_a_language_may_stand_in_the_wide_brackets_of_a_japanese_keyboard(office):
    tea = office.import_menu("Name,Price,Name\uff08ja\uff09\nTea,2,お茶\n").after.items["tea"]
    assert [(t.language, t.name) for t in tea.translations] == [("ja", "お茶")]


def test_a_group_that_no_dish_has_is_reported(office):
    assert "no dish has them: Extras" in said(office.import_menu(OPTIONS.replace("; Extras", "")))


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("Spice,1,1", "Spice,3,3", "'Spice' asks for 3 choices, but has only 2"),
        ("Hot,,none,,Spice", "Hot,1,none,,", "row 6: 'Hot' has no category; if it is a choice"),
        ("Spice,1,1", "Spice,2,1", "not below the fewest"),
        ("Spice,1,1", "Spice,one,1", "row 5: Min 'one' is not a whole number"),
        ("Hot,,none,,Spice,,", "Hot,,none,,Spice,,2", "row 6: 'Spice' has another Max in row 5"),
        ("Rice,2,", "Rice,-2,", "row 8: Price '-2' is negative"),
        ("Rice,2,none", "Rice,2,rise", "row 8: Allergens 'rise'"),
        ("Rice,2,", ",2,", "row 8: Name is empty"),
        ("Rice,2,", "paneer,2,", "'paneer' is there twice"),
    ],
)
def test_a_bad_group_is_refused_with_its_cause(office, old, new, why):
    with pytest.raises(BadInput, match=why):
        office.import_menu(OPTIONS.replace(old, new), dry_run=True)


def test_a_list_with_its_own_use_for_these_headings_still_gives_its_dishes(office):
    rows = "Name,Price,Modifier group,Role,Diet,Calories\nSoup,5,Bread,Chef,Keto,lots\n"
    report = office.import_menu(rows)
    soup = report.after.items["soup"]
    assert (soup.options, soup.diets, soup.kcal) == ((), (), None)
    assert all(word in said(report) for word in ("'Chef'", "'Keto'", "'lots'"))


@pytest.mark.parametrize(
    ("cell", "kcal"),
    [
        *((cell, 540) for cell in ("540", "540 kcal", "540Cal", "~540", "540.4", "539,6")),
        *((cell, 540) for cell in ("2260 kJ / 540 kcal", "540 kcal (2,260kJ)")),
        *((cell, 1200) for cell in ("1,200 kcal", "1.200", "1 200")),
        ("0", 0),
        ("n/a", None),
    ],
)
def test_calories_are_read_as_people_write_them(office, cell, kcal):
    report = office.import_menu(f'Name,Price,Calories\nSoup,5,"{cell}"\n')
    assert (report.after.items["soup"].kcal, report.file.table.notes) == (kcal, [])


@pytest.mark.parametrize("cell", ["350-500", "2260 kJ", "90 kcal/100g", "-5", "999999", "<5"])
def test_an_unclear_calorie_figure_is_reported_and_changes_nothing(office, cell):
    office.import_menu("Name,Price,kcal\nSoup,5,300\n")
    report = office.import_menu(f"Name,Price,kcal\nSoup,5,{cell}\n")
    assert report.after.items["soup"].kcal == 300
    assert f"In row 2, kcal '{cell}' is not one figure" in said(report)


@pytest.mark.parametrize("heading", ["Energy (kJ)", "Calories (per 100g)"])
def test_a_column_in_another_unit_is_not_read_as_calories(office, heading):
    assert (
        office.import_menu(f"Name,Price,{heading}\nSoup,5,900\n").after.items["soup"].kcal is None
    )


@pytest.mark.parametrize(
    ("cell", "diets"),
    [
        ("V", ("vegetarian",)),
        ("(VG) (GF)", ("gluten_free", "vegan")),
        ("ve df", ("dairy_free", "vegan")),
        ("Gluten-free & Halal", ("gluten_free", "halal")),
        *((cell, ()) for cell in ("veg", "VGO", "not vegan", "vegan option", "GF*", "VG/VE")),
    ],
)
def test_a_diet_mark_is_given_only_where_it_is_sure(office, cell, diets):
    report = office.import_menu(f"Name,Price,Dietary\nSoup,5,{cell}\n")
    assert report.after.items["soup"].diets == diets
    assert ("gave no mark" in said(report)) == (not diets)


def test_sizes_share_diets_and_options_but_not_calories(office):
    rows = "Name,Size,Price,Calories,Diets,Options,Option group\nTea,Small,2,10,V,Milk\n,Large,3\n"
    large = office.import_menu(rows + "Oat,,,,,,Milk\n").after.items["tea-large"]
    assert (large.kcal, large.diets, large.options[0].name) == (None, ("vegetarian",), "Milk")


def test_a_last_day_that_a_spreadsheet_has_rewritten_is_never_guessed(office):
    def last_day(cell, **options):
        content = workbook([["Name", "Price", "Last day"], ["Pie", 9, cell]])
        return office.import_menu(content, **options).after.items["pie"].last_day

    with pytest.raises(BadInput, match="day or the month first"):
        last_day("04/03/2030")
    for cell in (date(2030, 3, 4), "04/03/2030", "3/4/2030", "4 March 2030"):
        assert last_day(cell) == date(2030, 3, 4)
    assert last_day("04/03/2030", dates=DateOrder.MONTH_FIRST) == date(2030, 4, 3)
    assert last_day("") is None


SQUARE = """\
Token,Item Name,Variation Name,Price,Modifier Set - Sauce (on the side),Modifier Set - Ice
T1,Wrap,Regular,8,Y,N
T2,Fries,Regular,3,Y,N
T3,Fries,Large,4,Y,N
T4,Soup,Regular,5,N,N
"""
LOYVERSE = '''Handle,SKU,Name,Option 1 value,Price [Quay],"Modifier - ""Sauce (on the side)"""
wrap,T1,Wrap,,8,Y
fries,T2,Fries,Regular,3,Y
fries,T3,,Large,4,
soup,T4,Soup,,5,N
'''


@pytest.mark.parametrize("library", [SQUARE, LOYVERSE], ids=["Square", "Loyverse"])
def test_a_tills_group_reaches_its_dishes_once_the_owner_has_made_it(office, library):
    def with_sauce():
        return [id for id, names in options_of(office.import_menu(library).after).items() if names]

    report = office.import_menu(library)
    assert not report.after.groups
    assert "no dish gets them yet: 'Sauce (on the side)'. Make" in said(report)
    sauce = OptionGroup("", "sauce (on the side)", 0, 1, (Choice("", "Garlic"),))
    change(office, lambda menu: groups.create(menu, sauce, ["T1"])[0])
    assert with_sauce() == ["T1", "T2", "T3"]
    change(office, lambda menu: groups.give_only_to(menu, "sauce-on-the-side", ["T1", "T2", "T4"]))
    assert with_sauce() == ["T1", "T2", "T4"]
    library = library.replace("8,Y", "8,N")
    assert with_sauce() == ["T2", "T4"]


def test_squares_food_details_are_read_but_free_text_gives_no_allergens(office):
    heading = "Token,Item Name,Variation Name,Price,Calorie Count,Dietary Preferences,Ingredients\n"
    row = 'T1,Pie,Regular,8,640,"DAIRY_FREE, VEGAN, NUT_FREE","TREE_NUTS, GLUTEN"\n'
    report = office.import_menu(heading + row)
    pie = report.after.items["T1"]
    assert (pie.kcal, pie.diets) == (640, ("dairy_free", "vegan"))
    assert pie.allergens == ("gluten", "tree_nut")
    assert "'NUT_FREE'" in said(report)
    report = office.import_menu(heading + row + 'T2,Bun,Regular,2,,,"flour, milk"\n')
    assert report.after.items["T2"].allergens is None
    assert "No allergens were read from Ingredients: it has 'flour'" in said(report)
