"""The stored orders, each joined to its weather."""

from edge.db import restaurant
from edge.db.database import Db
from edge.menu.sql import menus
from edge.sales.sql import orders
from edge.suggesting.model.history import History, PastBasket
from edge.weather import sql as weather_sql

MAX_ORDERS = 200_000


def load(store: Db, limit: int = MAX_ORDERS) -> History:
    with store.read() as db:
        settings, items = restaurant.settings(db), menus.known_items(db)
        records = weather_sql.Records(db, settings)
        past = (
            PastBasket.of(order, items, settings, records.at(order.at, order.business_day))
            for order in orders.history(db, limit)
        )
        return History([basket for basket in past if basket.items], menus.current(db))
