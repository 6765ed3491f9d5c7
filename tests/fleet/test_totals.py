"""Head office counts what the store counts."""

import json

import pytest

from tests.fleet.chain import Shop
from tests.fleet.direct import answer
from tests.support import MENU, PASSWORD, Browser, eventually, maitre, order, session
from tests.web.console.forms import Form

HEADINGS = "Order,Date,Item,Quantity,Price,Void\n"
EXPORT = f"""{HEADINGS}1,2026-03-01 12:00,Burger,1,12.00,false
2,2026-03-01 12:05,Wrap,1,8.00,true
2,2026-03-01 12:05,Cola,1,4.00,true
3,2026-03-01 12:10,Soup,1,5.00,true
3,2026-03-01 12:10,Salad,1,7.00,false
"""
REFUNDS = f"""{HEADINGS}1,2026-03-02 12:00,Burger,-1,-12.00,false
9,2026-03-02 12:30,Steak,-1,-25.00,false
"""


@pytest.fixture
def shop(chain):
    with chain.collecting():
        yield chain.shop("a", "--share", menu=MENU).start()


def agreed(chain, shop):
    """The orders, their revenue and the sessions, once they are the same in both places."""
    eventually(lambda: shop.waiting == 0)
    (view,) = json.loads(chain.run("status", "--json"))["stores"]
    revenue = sum(one.counted_revenue for one in chain.orders_of("a"))
    at_the_store = (*shop.client.totals("orders"), shop.client.totals("sessions")[0])
    assert (view["orders"], revenue, view["sessions"]) == at_the_store
    here, there = answer("status", chain.office.folder), shop.client.get("/v1/status")
    assert all(here[name] == there[name] for name in ("orders", "sessions", "refunds"))
    return at_the_store


def undo_last_import(shop):
    shop.run_job("imports", "undo", json.loads(shop.run_job("imports", "list", "--json"))[0]["id"])


def test_an_order_whose_every_line_is_void_is_not_counted(chain, shop):
    shop.import_orders(EXPORT)
    assert agreed(chain, shop) == (2, 1900, 0)


def test_a_refund_is_an_order_only_under_a_number_of_its_own(chain, shop):
    shop.import_orders(EXPORT)
    shop.import_orders(REFUNDS)
    assert agreed(chain, shop) == (3, -1800, 0)


def test_cars_and_tables_that_left_are_not_counted(chain, shop):
    shop.client.upload("orders", order("1"), order("2"), order("3", abandoned=True))
    shop.client.upload("sessions", session("1"), session("2", abandoned=True))
    assert agreed(chain, shop) == (2, 2400, 1)
    shop.client.upload("orders", order("2", abandoned=True, revision=1))
    assert agreed(chain, shop) == (1, 1200, 1)


def test_a_managers_void_a_correction_and_an_undone_import_reach_head_office(chain, shop):
    shop.import_orders(EXPORT)
    assert agreed(chain, shop) == (2, 1900, 0)
    shop.add_login("owner", "manager")
    shop.appliance.snapshots.refresh()
    (owner := Browser(shop.app)).submit("/sign-in", name="owner", password=PASSWORD)
    void = Form(owner, "/console/sales/order?number=1&day=2026-03-01", "/console/sales/void")
    void.send(reason="A test")
    assert agreed(chain, shop) == (1, 700, 0)
    shop.import_orders(f"{HEADINGS}4,2026-03-03 12:00,Steak,1,25.00,false\n")
    assert agreed(chain, shop) == (2, 3200, 0)
    undo_last_import(shop)
    assert agreed(chain, shop) == (1, 700, 0)
    page = "/console/sales/order?number=3&day=2026-03-01"
    Form(owner, page, "/console/sales/correct").send(**{"quantity-0": "2"})
    assert agreed(chain, shop) == (1, 1400, 0)


def test_a_sale_that_came_by_two_roads_and_its_refund_count_once(chain, shop):
    shop.client.upload("orders", order("mm7k2q9xw4hz8p3v", at="2026-03-01T12:00"))
    shop.import_orders(f"{HEADINGS}1,2026-03-02 12:00,Burger,-1,-12.00,false\n")
    assert agreed(chain, shop) == (2, 0, 0)
    shop.import_orders(f"{HEADINGS}1,2026-03-01 12:00,Burger,1,12.00,false\n")
    assert agreed(chain, shop) == (1, 0, 0)
    undo_last_import(shop)
    assert agreed(chain, shop) == (2, 0, 0)


def test_a_box_that_replaces_a_dead_one_tells_head_office_what_it_lacks(chain, shop, tmp_path):
    shop.import_orders(EXPORT)
    agreed(chain, shop)
    shop.run_job("backup", "--out", tmp_path / "backup.zip")
    undo_last_import(shop)
    shop.client.upload("orders", order("later"))
    assert agreed(chain, shop) == (1, 1200, 0)
    shop.stop()
    key = "--recovery-key-file", shop.folder / "recovery-key"
    maitre("restore", tmp_path / "backup.zip", "--replace", *key, "--data", tmp_path / "new")
    Shop(chain, "a", tmp_path / "new").start()

    def figures():
        found = answer("status", chain.office.folder, "--store", "a")
        return found["orders"], found["set_aside"]

    eventually(lambda: figures() == ({"count": 2, "revenue": 1900}, {"lost": 1}))


def test_imported_weather_reaches_the_orders_at_head_office(chain, shop):
    shop.import_orders(EXPORT)
    agreed(chain, shop)
    shop.run_job("weather", "import", shop.file("Date,Weather\n2026-03-01,rain\n"))
    agreed(chain, shop)
    assert {one.weather for one in chain.orders_of("a")} == {"rain"}
