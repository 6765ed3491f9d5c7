import pytest

from edge.core import limits
from tests.insights.refusals import refused
from tests.support import EXTRAS, MAINS, MENU


def listing(report):
    return {c.id: [(item.id, item.price) for item in c.items] for c in report.after.categories}


def test_the_files_order_is_the_owners_order(office):
    found = listing(office.import_menu())
    assert {id: [item for item, _ in items] for id, items in found.items()} == {
        "mains": MAINS,
        "extras": EXTRAS,
    }


SAVED_AS = {
    "unchanged": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "Windows": lambda text: text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "a title": lambda text: 'Price list,,\n"Spring, 2026",,\n\n' + text,
    "empty rows": lambda text: text.replace("\n", "\n,,\n\n"),
    "stray spaces": lambda text: text.replace(",", " ,\u00a0"),
    "other headings": lambda text: text.replace(
        "Category,Name,Price", "SECTION,item_name,Price (£)"
    ),
    "currency signs": lambda text: text.replace(",12.00", ",£12").replace(",8.00", ",8.00 GBP"),
    "a total": lambda text: text + "Total,,69.00\n",
    "a header for each page": lambda text: text.replace(
        "Extras,Fries", "Category,Name,Price\nExtras,Fries"
    ),
    "section rows": lambda text: (
        text.replace("Mains,Burger", "M,,\n,Burger")
        .replace("Extras,Fries", "E,,\n,Fries")
        .replace("Mains", "")
        .replace("Extras", "")
        .replace("M,,", "Mains,,")
        .replace("E,,", "Extras,,")
    ),
    "a row twice": lambda text: text + "Mains,burger,12\n",
    "merged cells": lambda text: (
        text.replace("\nMains,", "\n,")
        .replace(",Burger", "Mains,Burger")
        .replace("Extras,C", ",C")
        .replace("Extras,S", ",S")
    ),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_however_it_was_saved_it_is_the_same_menu(stocked, save):
    report = stocked.import_menu(save(MENU))
    assert report.after == report.before


@pytest.mark.parametrize(
    ("currency", "cells", "prices"),
    [
        ("JPY", ["1200", "1,200", "¥1,200"], [1200, 1200, 1200]),
        ("EUR", ["19.99", "2.9499999999", ".5"], [1999, 295, 50]),
        ("EUR", ["12,50 €", "1.250", "1.250,00", "1 250,5"], [1250, 125000, 125000, 125050]),
        ("GBP", ["1,250", "3.50", "2.950", "95p"], [125000, 350, 295, 95]),
        ("KWD", ["1.250"], [1250]),
        ("CHF", ["1'250.50"], [125050]),
        ("INR", ["₹1,00,000"], [10000000]),
        ("SEK", ["129 kr", "12,-"], [12900, 1200]),
        ("MXN", ["$45", "MX$45"], [4500, 4500]),
    ],
)
def test_prices(office, cells, prices):
    rows = "".join(f"dish {number};{cell}\n" for number, cell in enumerate(cells))
    assert [
        price for _, price in listing(office.import_menu(f"Name;Price\n{rows}"))["menu"]
    ] == prices


@pytest.mark.parametrize(("mark", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("", "cp1252")])
def test_an_id_keeps_its_zeros_and_a_name_its_accents(office, mark, encoding):
    content = f"{mark}ID;Name;Price\n007;Käsespätzle;12,50\n".encode(encoding)
    (item,) = office.import_menu(content, encoding=encoding).after.items.values()
    assert (item.id, item.name, item.price) == ("007", "Käsespätzle", 1250)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("Name,Cost\nTea,1\n", "row 1: no price column"),
        ("Name,Price,price\nTea,1,2\n", "row 1: 'Price' and another column"),
        ("Name,Price\n", "no usable rows"),
        ("Name,Price\nTea,1\n\nCake,lots\n", "row 4: Price 'lots' is not a price"),
        ("Name,Price\nTea,\n", "row 2: Price is empty"),
        ("Name,Price\n,1\n", "row 2: Name is empty"),
        ("Name,Price\nTea,-1\n", "row 2: Price '-1' is negative"),
        ("Name,Price\nTea,50q\n", "row 2: Price '50q' is not a price"),
        ("Name,Price\nTea,1 2\n", "row 2: Price '1 2' is not a price"),
        ("Name,Price\nTea,$1\n", "row 2: .* is not in this restaurant's GBP"),
        ("Name,Price\nTea,E£1\n", "row 2: .* is not in this restaurant's GBP"),
        ("Name,Price (EUR)\nTea,1\n", "is not in GBP"),
        ("Order,Date,Item,Price\n1,2026-07-13,Tea,1\n", "looks like a list of sales"),
        ("ID,Name,Price\nwrap,Burger,1\n", "row 2: 'Burger' is item burger, but .* 'Wrap'"),
        ("Name,Price\nTea,1.250\n", "row 2: .* decimal or a thousands mark"),
        ("Name,Price\nTea,0.125\n", "row 2: .* more decimals than GBP"),
        ("Name,Price\nTea,999999999999\n", "row 2: .* over the limit"),
        ("Name,Price\nTea,1,50\n", "row 2: more cells than the header"),
        ('Name,Price\nTea,1\n"Cake,2\nBun,3\n', "row 3: check its quotes"),
        ("Name,Price\nTea,1\nTEA,2\n", "row 3: 'TEA' is the same item as in row 2"),
        ("Name,Price\nCurry 🌶,5\nCurry 🌶🌶,5\n", "row 3: .* same item as in row 2 .curry."),
        ("Name,Price\nCafé,1\n".encode("cp1252"), "neither utf-8 text.*--encoding"),
        ("Name,Price\n" + "".join(f"d{n},1\n" for n in range(2001)), "limit of 2000"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_file_is_named_with_its_row_and_changes_nothing(stocked, content, message):
    with refused(rf"file\.csv.*{message}"):
        stocked.import_menu(content)
    assert stocked.rows("SELECT count(*) FROM menus") == [(1,)]


def test_a_file_over_the_limit_is_refused_unread(office, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with refused("over the limit"):
        office.import_menu()


def test_an_id_survives_renaming_and_a_later_file_without_ids(office):
    office.import_menu("SKU,Name,Price\n7,Tea,1\n")
    office.import_menu("SKU,Name,Price\n7,Builder's Tea,1\n")
    assert listing(office.import_menu("Name,Price\nBUILDER'S TEA,2\n")) == {"menu": [("7", 200)]}


def test_history_known_by_name_follows_a_menu_that_brings_ids(office):
    office.import_orders("Order,Item\n1,Tea\n")
    office.import_menu("SKU,Name,Price\n7,Tea,1\n")
    assert office.rows("SELECT item FROM order_lines") == [("7",)]
    assert office.import_orders("Order,Item\n1,Tea\n").already_stored == 1


def costs(report):
    return [item.cost for item in report.after.items.values()]


@pytest.mark.parametrize(
    "content",
    [
        "Name,Price,Cost\nPie,9.50,3.2049\nTea,2.00,\nCake,4.00,0.00\n",
        "Name;Price;Food cost (£)\nPie;9,50;£3,204\nTea;2,00;n/a\nCake;4,00;-\n",
    ],
)
def test_costs_are_rounded_and_may_be_unknown(office, content):
    assert costs(office.import_menu(content)) == [320, None, None]


def test_a_file_without_costs_keeps_them_and_an_empty_column_clears_them(office):
    office.import_menu("Category,Name,Price,Cost\nA,Pie,9.50,\nB,Pie,9.50,3.20\n")
    assert costs(office.import_menu("Name,Price\nPie,9.90\nTea,2.00\n")) == [320, None]
    assert costs(office.import_menu("Name,Price,Cost\nPie,9.90,\n")) == [None]


@pytest.mark.parametrize("column", ["Food cost %\nPie,9.50,30", "Food cost\nPie,9.50,30%"])
def test_a_percentage_is_not_taken_for_a_cost(office, column):
    report = office.import_menu(f"Name,Price,{column}\n")
    assert (costs(report), len(report.file.table.unread)) == ([None], 1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,Pie,9,-3", "is negative; correct it"),
        ("A,Pie,9,3\nB,Pie,9,4", "another cost further up"),
    ],
)
def test_a_cost_that_cannot_be_right_is_refused(office, rows, message):
    with refused(message):
        office.import_menu(f"Category,Name,Price,Cost\n{rows}\n")
