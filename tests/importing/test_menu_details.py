import io

import pytest
from PIL import Image

from edge.menu.model.menu import Translation
from tests.insights.refusals import refused
from tests.support import MEALS, picture, workbook

LIBRARY = f"""\
Token,Item Name,Variation Name,SKU,Description,Categories,Price,Archived,\
Enabled Quay,Price Quay,Enabled Market,Price Market
A,Tea,Regular,,"Leaves, in a pot","Drinks ({"X" * 24}), Drinks ({"Y" * 24}), New",2.00,N,Y,,Y,
B,Sauce,Garlic,,Made here,Food > Sides,1.00,N,Y,,Y,
C,Sauce,Chilli,S-2,,Food > Sides,1.00,N,N,,Y,
D,Pie,Regular,,,,variable,N,Y,6.00,Y,6.00
E,Catch,Regular,,,,variable,N,Y,,Y,
F,Old bun,Regular,,,,1.00,Y,Y,,Y,
"""


def listing(report):
    return {c.name: [(i.id, i.name, i.price) for i in c.items] for c in report.after.categories}


def test_squares_item_library(office):
    report = office.import_menu(LIBRARY)
    assert listing(report) == {
        "Drinks": [("A", "Tea", 200)],
        "New": [("A", "Tea", 200)],
        "Sides": [("B", "Sauce (Garlic)", 100), ("S-2", "Sauce (Chilli)", 100)],
        "Other": [("D", "Pie", 600)],
    }
    assert report.after.items["S-2"].description == "Made here"
    assert report.file.table.skipped == {"archived": 1, "no fixed price": 1}


def test_prices_that_differ_by_location_need_one_to_be_named(office):
    differing = LIBRARY.replace("Y,6.00\n", "Y,6.50\n")
    with refused(r"row 5: .*--location with one of 'Quay', 'Market'"):
        office.import_menu(differing)
    items = office.import_menu(differing, location="quay").after.items
    assert {id: item.price for id, item in items.items()} == {"A": 200, "B": 100, "D": 600}


def test_sizes_parts_and_allergens(office):
    menu = office.import_menu(MEALS).after
    assert (menu.items["fries-large"].size_of, menu.items["fries"].size) == ("Fries", "Regular")
    assert menu.items["burger-meal"].parts == (("burger",), ("fries", "slaw"), ("cola",))
    assert menu.allergens["burger-meal"] == {"gluten", "milk", "egg"}
    assert (menu.allergens["cola"], menu.allergens["wrap"]) == (set(), None)


@pytest.mark.parametrize(
    ("cell", "parts"),
    [
        ("Fish and Chips + Tea", [["fish-and-chips"], ["tea"]]),
        ('"tea, 2 x Bun; Tea/Cola"', [["tea"], ["bun"], ["bun"], ["tea", "cola-s", "cola-l"]]),
    ],
)
def test_ways_to_write_parts(office, cell, parts):
    rows = "Fish and Chips,,9,\nTea,,2,\nBun,,1,\nCola,S,2,\n,L,3,\n"
    menu = office.import_menu(f"Name,Size,Price,Parts\n{rows}Box,,12,{cell}\n").after
    assert list(map(list, menu.items["box"].parts)) == parts


@pytest.mark.parametrize(
    ("cell", "allergens"),
    [
        ("Milk; EGGS & soya", {"milk", "egg", "soy"}),
        ("Wheat (may contain nuts)", {"gluten", "peanut", "tree_nut"}),
        ("tree nuts/sesame seeds", {"tree_nut", "sesame"}),
        ("peanut fish", {"peanut", "fish"}),
        ("None", set()),
        ("-", None),
        (".", None),
    ],
)
def test_ways_to_write_allergens(office, cell, allergens):
    menu = office.import_menu(f"Name,Price,Allergens\nPie,9,{cell}\n").after
    assert menu.allergens["pie"] == allergens


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Pie,9,penut,", "row 2: Allergens .* 'penut', which is none of celery"),
        ("Pie,9,nut free,", "row 2: Allergens"),
        ("Pie,9,,\nBox,9,,Pie + Toy", "row 3: Parts .* 'Toy', which is not on the menu"),
        ("Pie,9,,\nBox,9,,Pie + Box", "row 3: 'Box' is a meal itself"),
    ],
)
def test_details_that_cannot_be_right_are_refused(office, rows, message):
    with refused(message):
        office.import_menu(f"Name,Price,Allergens,Parts\n{rows}\n")


def test_translations(office):
    headings = "Item No,Category,Category (French),Name (EN),name_fr,Description (pt-BR),Price"
    menu = office.import_menu(f"{headings}\n1,Mains,Plats,Pie,Tourte,Torta quente,9\n").after
    assert menu.categories[0].translations == (Translation("fr", "Plats"),)
    assert (menu.items["1"].name, menu.items["1"].translations) == (
        "Pie",
        (
            Translation("en", "Pie"),
            Translation("fr", "Tourte"),
            Translation("pt-BR", None, "Torta quente"),
        ),
    )


def test_a_bare_price_list_keeps_what_else_was_known_also_after_an_absence(office):
    before = office.import_menu(MEALS).after.items
    office.import_menu("Name,Price\nTea,2\n")
    rows = "".join(f"{item.name},{item.price / 100}\n" for item in before.values())
    assert office.import_menu(f"Name,Price\n{rows}").after.items == before


def test_a_meal_follows_its_parts_to_new_ids(office):
    office.import_menu("Name,Price,Parts\nPie,9,\nBox,9,Pie\n")
    assert office.import_menu("ID,Name,Price\n1,Pie,9\n2,Box,9\n").after.items["2"].parts == (
        ("1",),
    )


def test_ids_that_a_spreadsheet_changed_keep_their_items(office):
    office.import_menu("ID,Name,Price\n007,Pie,9\n500000000000000123,Tea,2\n")
    report = office.import_menu("ID,Name,Price\n7,Pie,9\n5E+17,Tea,2\n")
    assert report.after == report.before


def test_categories_may_stand_as_lone_names_among_the_dishes(office):
    report = office.import_menu("Name,Price\nStarters,\nSoup,5\n\nMains,\nPie,9\nStew,8\n")
    assert {name: len(items) for name, items in listing(report).items()} == {
        "Starters": 1,
        "Mains": 2,
    }


def test_a_photo_is_served_upright_small_and_without_its_metadata(office, start, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "The photographer"
    (tmp_path / "pie.jpg").write_bytes(picture((3000, 2000), exif=exif))
    office.import_menu("Name,Price,Photo\nPie,9,pie.jpg\n")
    tablet = start().device("tablet")
    response = tablet.http.get(tablet.get("/v1/menu")["categories"][0]["items"][0]["photo"])
    assert (response.content_type, b"photographer" in response.data) == ("image/jpeg", False)
    assert Image.open(io.BytesIO(response.data)).size == (640, 960)


@pytest.mark.parametrize(
    "cell", ["gone.jpg", "../outside.jpg", "file.csv", "https://example.com/a"]
)
def test_a_photo_that_cannot_be_had_is_reported_and_the_old_one_stays(office, tmp_path, cell):
    for path in (tmp_path / "pie.jpg", tmp_path.parent / "outside.jpg"):
        path.write_bytes(picture((len(path.name), 9)))
    office.import_menu("Name,Price,Photo\nPie,9,pie.jpg\n")
    report = office.import_menu(f"Name,Price,Photo\nPie,9,{cell}\n")
    assert (report.after, cell in str(report.file.table.notes[0])) == (report.before, True)


@pytest.mark.parametrize(
    "content",
    [
        "Name,Price,Allergens,,\nPie,9,egg,milk,peanuts\n",
        'Name,Price,Allergens\nPie,9,"egg, milk"\n,,peanuts\n',
        "Name,Price,Allergens,May contain\nPie,9,egg & milk,peanuts\n",
        "Name,Price,Allergene\nPie,9,Ei/Milch\nPie,9,Erdnüsse\n",
        workbook([["Name", "Price", "Allergens"], ["Pie", 9, "egg", "milk", "peanut"]]),
    ],
    ids=range(5),
)
def test_no_allergen_is_lost_wherever_it_runs_on_to(office, content):
    assert office.import_menu(content).after.allergens["pie"] == {"egg", "milk", "peanut"}


def test_a_price_column_for_each_size_with_notes_and_dishes_that_are_off(office):
    rows = "Cola,2,3,\nPie,,,No\nTea,1,-,\n* All prices include VAT,,,\n"
    report = office.import_menu(f"Name,Price (Small),Large,Available\n{rows}")
    assert [(item.name, item.price) for item in report.after.items.values()] == [
        ("Cola (Small)", 200),
        ("Cola (Large)", 300),
        ("Tea (Small)", 100),
    ]


def test_a_meals_sizes_share_its_parts(office):
    rows = "Pie,,5,\nBox,Regular,9,Pie\n,Large,10,\n"
    assert office.import_menu(f"Name,Size,Price,Parts\n{rows}").after.items["box-large"].parts
