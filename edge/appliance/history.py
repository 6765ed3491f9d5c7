"""The stored orders, each joined to its weather."""

from collections.abc import Sequence
from pathlib import Path

from edge.errors import BadInput
from edge.fleet.office import baskets, database
from edge.fleet.office.database import Office
from edge.store import menus, orders, restaurant, weather
from edge.store.database import Store, has_restaurant
from edge.suggesting.history import History, PastBasket

MAX_ORDERS = 200_000


def load(store: Store, limit: int = MAX_ORDERS) -> History:
    with store.read() as db:
        settings, items = restaurant.settings(db), menus.known_items(db)
        records = weather.Records(db, settings)
        past = (
            PastBasket.of(order, items, settings, records.at(order.at, order.business_day))
            for order in orders.history(db, limit)
        )
        return History([basket for basket in past if basket.items], menus.current(db))


def in_folders(folder: Path, others: Sequence[Path] = ()) -> History:
    """The orders in stores' and head offices' data folders, which share the limit."""
    limit, histories, names = MAX_ORDERS // (1 + len(others)), [], set[str | None]()
    for one in (folder, *others):
        for history in _histories_in(one, limit, needs_name=bool(others)):
            if twice := names & history.stores:
                raise BadInput(f"{one}: the store {twice.pop()!r} is given twice")
            names |= history.stores
            histories.append(history)
    return histories[0].joined(histories[1:]) if len(histories) > 1 else histories[0]


def _histories_in(folder: Path, limit: int, needs_name: bool) -> list[History]:
    """A head office may be a restaurant too. If that shares, its orders are collected already."""
    found = []
    if database.is_in(folder):
        with Office(folder) as office, office.read() as db:
            found.append(baskets.history(db, limit))
        if not has_restaurant(folder):
            if not found[0].baskets:
                remedy = (
                    "run `maitre fleet collect` here, and `maitre fleet share on` at the stores"
                )
                raise BadInput(f"{folder}: no orders have been collected; {remedy}")
            return found
    with Store(folder) as store:
        if needs_name:
            require_name(store)
        own = load(store, limit)
    if not (found and found[0].baskets):
        return [own]
    return found if own.stores <= found[0].stores else [*found, own]


def require_name(store: Store) -> None:
    with store.read() as db:
        if restaurant.settings(db).store is None:
            remedy = "run `maitre settings --store NAME` there"
            raise BadInput(f"{store.folder}: the store has no name; {remedy}")
