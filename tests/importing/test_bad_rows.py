"""A few bad rows are listed, and left out only when the user says so."""

import pytest

from edge.importing.menu.service import Choices, import_menu
from edge.importing.menu.summaries import summary
from edge.importing.tabular.options import Options
from edge.importing.weather import import_weather
from tests.insights.refusals import refused

MENU = (
    "Category,Name,Size,Price\nSoups,Leek,,4\nSides,Fries,Small,2\n,,Large,3\n,Slaw,,1\n,Corn,,2\n"
)
ORDERS = [
    f"2026-07-{day} 12:0{number},{number},{item},1,{price}"
    for day in (13, 14)
    for number in (1, 2, 3)
    for item, price in (("Tea", "2.00"), ("Bun", "3.00"))
]


def orders(**changed):
    rows = [changed.get(f"row{n}", row) for n, row in enumerate(ORDERS, 2)]
    return "\n".join(["Date,Order,Item,Quantity,Price", *rows])


def test_every_kind_of_fault_is_listed_at_once_and_nothing_is_stored(office):
    content = orders(row2="soon,1,Tea,1,2.00", row7="2026-07-13 12:03,3,Bun,1,oops")
    with refused("row 2: Date 'soon' .*; row 7: Price 'oops' .*2 bad rows of 12.*--skip-bad-rows"):
        office.import_orders(content)
    assert office.rows("SELECT id FROM orders") == []


@pytest.mark.parametrize(
    ("row", "left"),
    [
        ("2026-07-13 12:02,2,Bun,1,oops", 5),  # and not the next day's order 2
        ("2026-07-13 12:02,2,Bun,many,3.00", 5),
        (",,Bun,1,oops", 5),
        ("soon,2,Bun,1,3.00", 4),  # of which day?
        ("2026-07-13 12:02,2,Bun, iced,1,3.00", 5),
    ],
)
def test_a_bad_row_takes_its_whole_order_with_it(office, row, left):
    report = office.import_orders(orders(row5=row), skip_bad_rows=True)
    assert office.rows("SELECT revenue FROM orders") == [(500,)] * left
    assert any("Left out row 5: " in str(note) for note in report.file.table.summary())
    office.import_orders(orders())  # corrected
    assert office.rows("SELECT revenue FROM orders") == [(500,)] * 6


def test_a_fault_of_most_rows_is_no_bad_row(office):
    content = orders().replace("2.00", "two").replace("3.00", "three")
    with refused(r"row 2: .* such as 12.50$"):
        office.import_orders(content)
    with refused("none is left out"):
        office.import_orders(content, skip_bad_rows=True)


def test_a_dish_is_not_taken_off_because_its_row_is_bad(office):
    office.import_menu(MENU)
    spoilt = MENU.replace("Small,2", "Small,tow").replace("Large,3", "Large,3.50") + ",Pea,,1\n"
    with refused("row 3: .*--skip-bad-rows"):
        office.import_menu(spoilt)
    report = office.import_menu(spoilt, skip_bad_rows=True)
    sides = {item.name: item.price for item in report.after.categories[1].items}
    assert sides == {
        "Fries (Small)": 200,
        "Fries (Large)": 350,
        "Slaw": 100,
        "Corn": 200,
        "Pea": 100,
    }
    assert any("Left out row 3: Price 'tow'" in str(note) for note in summary(report))
    with refused("cannot replace the whole menu"):
        skipping = Options(skip_bad_rows=True)
        import_menu(office.db, office.file(spoilt), skipping, Choices(overwrite=True), who="owner")
    corrected = office.import_menu(spoilt.replace("tow", "2.20")).after
    assert [item.price for item in corrected.categories[1].items] == [220, 350, 100, 200, 100]


def test_a_bad_choice_is_never_left_out(office):
    content = (
        MENU.replace("Price\n", "Price,Options,Option group\n") + ",Salt,,x,,Top\n,Egg,,1,,Top\n"
    )
    with refused("row 7: .*none is left out"):
        office.import_menu(content, skip_bad_rows=True)


def test_weather_without_its_bad_rows(office):
    path = office.file("Date,Temperature\n2026-07-13,19\n2026-07-14,warm\n2026-07-15,21\n")
    with refused("row 3: .*--skip-bad-rows"):
        import_weather(office.db, path)
    assert len(import_weather(office.db, path, Options(skip_bad_rows=True)).table) == 2
