"""Head office gets what was picked, and the menu's options, calories, diets and roles."""

from dataclasses import replace
from datetime import date

import pytest

from edge.fleet.office import baskets, collected
from edge.fleet.records import SessionRecord, from_wire
from edge.menu.model.diets import Diet
from edge.menu.model.menu import CategoryRole
from edge.menu.model.options import Picked
from edge.menu.sql import menus
from edge.sales.model.records import Line, Session
from edge.sales.sql.outbox import Kind
from tests.sales.options import CHEESE, COLA, burger, change, meal, offer
from tests.support import MENU, eventually, session


@pytest.fixture
def shop(chain):
    with chain.collecting():
        yield chain.shop("a", "--share", menu=MENU)


@pytest.mark.slow
def test_they_arrive_and_training_counts_the_dish(chain, shop):
    offer(shop, CHEESE)
    change(shop, "burger", kcal=700, diets=(Diet.HALAL,), last_day=date(2099, 1, 1))
    with shop.db.write() as tx:
        mains, extras = menus.current(tx).categories
        menus.publish(tx, (replace(mains, role=CategoryRole.MAIN), extras))
    lines = [burger(CHEESE), meal()]
    shop.start().client.upload("orders", {"id": "1", "lines": lines})
    shop.client.upload("sessions", session(lines=lines))
    eventually(lambda: shop.waiting == 0)
    with chain.office.read() as tx:
        (visit,) = collected.newest_first(tx, "a", Kind.SESSION, SessionRecord)
        items, history = collected.items(tx, "a"), baskets.history(tx, 10)
    (order,) = chain.orders_of("a")
    sold = Line("burger", 1, 1350, (CHEESE,)), Line("wrap", 1, 800, (), (COLA,))
    assert order.lines == from_wire(visit, Session).lines == sold
    assert (shop.menu().items["burger"], "mains") in items
    assert [basket.items for basket in history.baskets] == [("burger", "wrap")]
    assert {c.id: c.role for c in history.menu.categories} == {"mains": "main", "extras": None}


@pytest.mark.slow
def test_an_order_too_large_for_the_broker_goes_without_its_options(chain, shop):
    offer(shop, *(long := [Picked(f"c{n}", f"{n:0200}", 1) for n in range(100)]))
    shop.start().client.upload("orders", {"id": "1", "lines": [burger(*long)] * 50})
    eventually(lambda: shop.waiting == 0)
    assert [order.lines for order in chain.orders_of("a")] == [(Line("burger", 1, 1300),) * 50]
