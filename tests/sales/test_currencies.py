"""Currencies whose minor unit by ISO 4217 is smaller than any that people write."""

import pytest

from edge.core.errors import BadInput
from tests.support import line, maitre

FORINTS = 'Category,Name,Price\nMains,Goulash,"2,490"\nMains,Lecso,1890\n'


def sale(id, item, price):
    return {"id": id, "lines": [line(item, 2, price)]}


@pytest.fixture
def currency():
    return "HUF"


@pytest.fixture
def without_decimals(office):
    """As release 0.1.0 created a restaurant in forints."""
    with office.db.write() as tx:
        tx.execute("UPDATE restaurant SET decimals = 0")
    office.import_menu(FORINTS)
    return office


@pytest.mark.parametrize(
    ("currency", "decimals"),
    [("HUF", 2), ("IDR", 2), ("COP", 2), ("ALL", 2), ("IQD", 3), ("LBP", 2), ("ISK", 0)],
)
def test_a_till_that_sends_iso_minor_units_is_not_100_times_off(office, start, currency, decimals):
    office.import_menu(FORINTS)
    till = start().device("manager")
    menu, price = till.get("/v1/menu"), 2490 * 10**decimals
    assert (menu["decimals"], menu["categories"][0]["items"][0]["price"]) == (decimals, price)
    till.upload("orders", sale("1", "goulash", price), sale("2", "goulash", None))
    assert till.totals("orders") == (2, 4 * price)


@pytest.mark.parametrize("currency", ["HUF", "IQD"])
def test_prices_are_written_as_people_write_them(office, start, currency):
    office.import_menu("Category,Name,Price\nMains,Goulash,2.490\nMains,Tea,500\n")
    office.import_orders("Order,Item\n1,Goulash\n")
    assert f"{currency} 2,490\n" in maitre("status", "--data", office.folder).stdout + "\n"
    page = start().person("manager").text("/console/menu")
    assert "2,490 " in page
    assert "500." not in page


@pytest.mark.parametrize("currency", ["IQD"])
def test_an_exported_menu_of_dinars_is_read_back_at_its_prices(office, tmp_path):
    office.import_menu("Category,Name,Price\nDrinks,Tea,500\n")
    maitre("export", "--out", tmp_path / "out", "--data", office.folder)
    office.import_menu((tmp_path / "out" / "menu.csv").read_bytes())
    assert office.menu().items["tea"].price == 500_000


def test_an_older_restaurant_keeps_its_units_and_understands_either_till(without_decimals, start):
    appliance = start()
    own, iso = appliance.device("manager", "own"), appliance.device("manager", "iso")
    assert own.get("/v1/menu")["decimals"] == 0
    own.upload("orders", sale("1", "goulash", 2490), sale("2", "banquet", 249_000))
    assert own.totals("orders") == (2, 2 * (2490 + 249_000))
    iso.upload("orders", sale("3", "goulash", 224_100), sale("4", "lecso", None))
    iso = start().device("manager", "iso")
    iso.upload("orders", sale("5", "bread", 30_000))
    assert iso.totals("orders") == (5, 2 * (2490 + 249_000 + 2241 + 1890 + 300))


def test_an_older_restaurants_board_shows_either_tills_total(without_decimals, start):
    def shown(till, name, price):
        lines = [{"name": name, "quantity": 2, "price": price}]
        lane = till.put("/v1/lanes/1", order=str(price), lines=lines, total=2 * price)
        return lane["lines"][0]["price"], lane["total"]

    appliance = start()
    own, iso = appliance.device("board", "own"), appliance.device("board", "iso")
    assert shown(own, "Goulash", 2490) == shown(iso, "Goulash", 249_000) == (2490, 4980)
    assert shown(own, "Bread", 300) == shown(iso, "Bread", 30_000) == (300, 600)
    iso.upload("orders", sale("1", "goulash", 249_000))
    assert shown(start().device("board", "iso"), "Bread", 30_000) == (300, 600)


def test_an_older_restaurant_reads_a_file_in_iso_minor_units(without_decimals):
    export = "Order,Item,Price\n1,Goulash,249000\n"
    with pytest.raises(BadInput, match="100 times the menu's prices"):
        without_decimals.import_orders(export)
    without_decimals.import_orders(export, minor_units=True)
    assert without_decimals.rows("SELECT revenue FROM orders") == [(2490,)]
