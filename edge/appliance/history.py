"""The stored orders, each joined to its weather."""

from collections.abc import Sequence
from pathlib import Path

from edge.errors import BadInput
from edge.store import menus, orders, restaurant, weather
from edge.store.database import Store
from edge.suggesting.history import History, PastBasket

MAX_ORDERS = 200_000


def load(store: Store, limit: int = MAX_ORDERS) -> History:
    with store.read() as db:
        settings, items = restaurant.settings(db), menus.known_items(db)
        records = weather.Records(db, settings)
        baskets = (
            PastBasket.of(order, items, settings, records.at(order.at, order.business_day))
            for order in orders.history(db, limit)
        )
        return History([basket for basket in baskets if basket.items], menus.current(db))


def load_with(store: Store, other_folders: Sequence[Path]) -> History:
    """This store's orders and those in other stores' data folders, which share the limit."""
    limit = MAX_ORDERS // (1 + len(other_folders))
    own, others = load(store, limit), []
    if not other_folders:
        return own
    names = {_name_of(store)}
    for folder in other_folders:
        with Store(folder) as other:
            if (name := _name_of(other)) in names:
                raise BadInput(f"{folder}: the store {name!r} is given twice")
            names.add(name)
            others.append(load(other, limit))
    return own.joined(others)


def _name_of(store: Store) -> str:
    with store.read() as db:
        if name := restaurant.settings(db).store:
            return name
    raise BadInput(
        f"{store.folder}: the store has no name; run `maitre settings --store NAME` there"
    )
