"""The stored orders, each joined to its weather."""

from edge.db import restaurant
from edge.db.database import Db
from edge.menu.sql import menus
from edge.sales.sql import orders
from edge.suggesting.model.history import History, PastBasket
from edge.weather import sql as weather_sql

MAX_ORDERS = 200_000


def load(db: Db, limit: int = MAX_ORDERS) -> History:
    with db.read() as tx:
        settings, items = restaurant.settings(tx), menus.known_items(tx)
        records = weather_sql.Records(tx, settings)
        past = (
            PastBasket.of(order, items, settings, records.at(order.at, order.business_day))
            for order in orders.history(tx, limit)
        )
        return History([basket for basket in past if basket.items], menus.current(tx))
