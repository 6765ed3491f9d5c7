"""Tills' menu exports, and price lists in other languages. All the files are invented."""

import pytest

from tests.insights.refusals import refused
from tests.support import ROOT

FILES = ROOT / "tests/fixtures/till-files"


def dishes(menu):
    return {
        f"{category.name}/{item.name}": item.price
        for category in menu.categories
        for item in category.items
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "archived-choice-menu.csv": {
            "Mains/Half Hen": 1100,
            "Sides/Wedges": 300,
            "Deals/Hen Deal": 1250,
        },
        "clover-inventory.xlsx": {
            "Starters/Okra Fry": 750,
            "Lunch/Okra Fry": 750,
            "Drinks/Rose Milk": 325,
        },
        "lightspeed-items.csv": {"Plats/Moules frites": 1850, "Desserts/Crème brûlée": 700},
        "loyverse-es-not-for-sale-menu.csv": {"Dulces/Coca de anís": 210},
        "loyverse-es-variants-menu.csv": {
            "Pizzas/Huertana (Chica)": 9000,
            "Pizzas/Huertana (Grande)": 15000,
            "Bebidas/Agua de tuna": 2500,
        },
        "loyverse-same-name-menu.csv": {"Nigiri/Daurade": 230, "Maki/Daurade": 510},
        "loyverse-two-options-menu.csv": {
            "Drinks/Cooler (Melon, Half litre)": 250,
            "Drinks/Cooler (Melon, Litre)": 400,
            "Drinks/Cooler (Guava, Half litre)": 250,
        },
        "loyverse-unknown-language-menu.csv": {
            "Soups/Barley Soup (Cup)": 400,
            "Soups/Barley Soup (Bowl)": 625,
        },
        "shopify-products.csv": {
            "Hot drinks/Latte (Small, Oat)": 340,
            "Hot drinks/Latte (Large, Oat)": 410,
            "Bakery/Salt & Honey Bun": 275,
        },
        "sumup-items.csv": {
            "Coffee/Mocha (Small)": 320,
            "Coffee/Mocha (Large)": 390,
            "Other/Pretzel": 180,
        },
        "toast-menu-export.csv": {"Menu/Fig Toast": 800, "Menu/Cortado": 425},
        "toast-menu-export-twins.csv": {
            "Menu/Fig Toast": 800,
            "Menu/Cortado": 425,
            "Menu/Lime Soda": 300,
        },
        "zettle-library.csv": {
            "Fika/Kanelbulle": 350,
            "Dryck/Saft (Fläder, Liten)": 200,
            "Dryck/Saft (Fläder, Stor)": 300,
        },
    }.items(),
)
def test_an_export_gives_its_dishes_and_changes_nothing_the_second_time(office, name, expected):
    content = (FILES / name).read_bytes()
    assert dishes(office.import_menu(content).after) == expected
    assert office.import_menu(content).details == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "商品名,カテゴリ,価格,販売可能\n緑茶,飲み物,3,はい\n麦茶,飲み物,2,いいえ",
            {"飲み物/緑茶": 300},
        ),
        ("Nom;Prix HT;Prix TTC;Statut\nThé;2,50;3,00;Actif\nKir;5;6;Épuisé", {"Menu/Thé": 300}),
        ("Name,Price,Active,Visible\nTea,2,yes,yes\nAle,5,yes,no\nPie,4,no,yes", {"Menu/Tea": 200}),
        ("Name,Price,Vegan,Spicy\nTea,2,yes,N\nPie,4,no,Y", {"Menu/Tea": 200, "Menu/Pie": 400}),
        ("Name,Price,Modifier\nTea,2,Milk\nPie,4,", {"Menu/Tea": 200, "Menu/Pie": 400}),
        (
            "Token,Nombre del artículo,Nombre de la variante,Precio,Activado Sol,Precio Sol\n"
            "A,Café,Doble,2.00,S,2.20\nB,Té,Regular,1.50,N,",
            {"Menu/Café (Doble)": 220},
        ),
    ],
)
def test_other_price_lists(office, content, expected):
    assert dishes(office.import_menu(content).after) == expected


def test_ids_come_from_the_usual_columns(office):
    assert list(office.import_menu("menu_item_id,item_name,price\n201,Soup,6").after.items) == [
        "201"
    ]
    spanish = (FILES / "loyverse-es-not-for-sale-menu.csv").read_bytes()
    assert list(office.import_menu(spanish).after.items) == ["10001"]


def test_markup_becomes_text_and_other_brackets_stay(office):
    for content, expected in (
        ((FILES / "loyverse-html-description-menu.csv").read_bytes(), "Poire rôtie & noisette"),
        ((FILES / "shopify-products.csv").read_bytes(), "Two shots. Hot, Iced"),
        (
            "Name,Price,Description\nTea,2,<5 kcal <a lot of mint> R&B&notes",
            "<5 kcal <a lot of mint> R&B&notes",
        ),
    ):
        assert next(iter(office.import_menu(content).after.items.values())).description == expected


def test_a_tills_dishes_with_one_name_go_by_its_ids(office):
    content = (
        "GUID,Name,Base Price,Modifier,SKU\na,Fries,3,No,\nb,Fries,5,No,\nc,Tea,2,No,\nd,Tea,2,No,"
    )
    for _ in range(2):
        items = office.import_menu(content).after.items
        assert {id: item.price for id, item in items.items()} == {"a": 300, "b": 500, "tea": 200}


def test_a_meal_loses_an_archived_choice_and_goes_with_an_archived_part(office):
    content = (FILES / "archived-choice-menu.csv").read_text()
    office.import_menu(content.replace("yes", ""))
    assert office.import_menu(content).after.items["hen-deal"].parts == (("half-hen",), ("wedges",))
    report = office.import_menu(content.replace("11.00,,", "11.00,,yes"))
    assert list(report.after.items) == ["wedges"]
    assert "not for sale: Hen Deal" in str(report.file.table.notes[-1])


def test_several_stores_prices_are_asked_about(office):
    content = (
        "Handle,Name,Default price,Available for sale [A],Price [A],"
        "Available for sale [B],Price [B]\n"
        "tea,Tea,2.00,Y,,Y,2.40\npie,Pie,4.00,N,4.00,Y,4.00\n"
    )
    with refused("pass --location with one of 'A', 'B'"):
        office.import_menu(content)
    assert dishes(office.import_menu(content, location="A").after) == {"Menu/Tea": 200}
    assert dishes(office.import_menu(content, location="B").after) == {
        "Menu/Tea": 240,
        "Menu/Pie": 400,
    }


@pytest.mark.parametrize(
    ("content", "remedy", "columns", "names"),
    [
        (
            "Name,Price,Show on POS\nTea,2,Y\nPie,4,N",
            '--column sellable="Show on POS"',
            [("sellable", "Show on POS")],
            ["Tea"],
        ),
        (
            "Name,Price,Hide in till\nTea,2,Y\nPie,4,N",
            '--column archived="Hide in till"',
            [("archived", "Hide in till")],
            ["Pie"],
        ),
        (
            "Name,Price,Xyz\nTea,2,Active\nPie,4,Inactive",
            "otherwise --column sellable=",
            [("sellable", "")],
            ["Tea", "Pie"],
        ),
        (
            "Name,Price,Hidden\nTea,2,\nPie,4,Mondays",
            "row 3: .*--column archived=",
            [("archived", "")],
            ["Tea", "Pie"],
        ),
        (
            "Name,Price,Active,Show\nTea,2,Y,Y\nPie,4,Y,N\nAle,5,N,Y",
            '--column sellable="Show" --column sellable="Active"',
            [("sellable", "Show"), ("sellable", "Active")],
            ["Tea"],
        ),
        (
            "SKU,Name,Price\n1,Tea,2\n1,Pie,4",
            "--column item-id=",
            [("item-id", "")],
            ["Tea", "Pie"],
        ),
    ],
)
def test_what_is_unclear_is_asked_and_the_remedy_works(office, content, remedy, columns, names):
    with refused(remedy):
        office.import_menu(content)
    menu = office.import_menu(content, columns=tuple(columns)).after
    assert [item.name for item in menu.items.values()] == names


@pytest.mark.parametrize(("mark", "shown"), [("Seasonal", "Seasonal"), ("x", "x"), ("", "empty")])
def test_a_dish_with_an_unclear_status_stays_for_sale_and_is_named(office, mark, shown):
    report = office.import_menu(f"Name,Price,Status\nTea,2,yes\nPie,4,{mark}")
    assert dishes(report.after) == {"Menu/Tea": 200, "Menu/Pie": 400}
    assert str(report.file.table.notes[0]).endswith(f"does not say yes or no: Pie ({shown}).")


def test_a_foreign_list_with_known_headings_is_only_warned_of_a_column_of_two_words(office):
    report = office.import_menu("Gericht;Preis;Bio\nSuppe;4;ja\nSalat;5;nein")
    assert dishes(report.after) == {"Menu/Suppe": 400, "Menu/Salat": 500}
    assert "'Bio' may say which rows are for sale" in str(report.file.table.notes[0])


ICELANDIC = "A1;Kjötsúpa;Súpur;12,50\nA2;Humarsúpa;Súpur;15,00\n"
ICELANDIC += "B1;Bleikja;Fiskur;21,00\nC1;Skyr;Sætt;6,00\n"


def test_unknown_headings_are_read_by_their_values(office):
    menu = office.import_menu("Matseðill\nKóði;Réttur;Flokkur;Verð\n" + ICELANDIC).after
    assert list(menu.items) == ["A1", "A2", "B1", "C1"]
    assert dishes(menu) == {
        "Súpur/Kjötsúpa": 1250,
        "Súpur/Humarsúpa": 1500,
        "Fiskur/Bleikja": 2100,
        "Sætt/Skyr": 600,
    }
    brazilian = office.import_menu("Descrição;Preço\nCoxinha;7\nPastel;9").after
    assert dishes(brazilian) == {"Menu/Coxinha": 700, "Menu/Pastel": 900}


@pytest.mark.parametrize(
    ("content", "question"),
    [
        ("Réttur;Kostnaður;Verð\nSúpa;3,10;12,50\nSkyr;1,00;6,00", '--column price="Verð"'),
        ("Réttur;Hitaeiningar\nSúpa;310\nSkyr;120", "Say which columns"),
        ("Réttur;Verð;Til sölu\nSúpa;12,50;Já\nSkyr;6,00;Nei\nÝsa;9,00;Já", "'Til sölu' may say"),
        ("Réttur;Verð;Staða\nSúpa;12,50;Virkur\nSkyr;6,00;Óvirkur\nÝsa;9,00;Virkur", "Say which"),
        ("Name;Price USD\nSoup;12,50\nPie;6,00", "Price USD is not in GBP"),
        (ICELANDIC, "--no-header"),
    ],
)
def test_values_that_leave_a_doubt_are_asked_about(office, content, question):
    with refused(question):
        office.import_menu(content)


def test_two_columns_that_could_both_be_the_category_are_asked_about(office):
    headings = "SKU,Name,Default price,Accounting group,Accounting group"
    with refused("another column could be the category"):
        office.import_menu(f"{headings}\n1,Tea,2,Drinks,Bar\n")
