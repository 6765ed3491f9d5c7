"""The collected orders as one history of many stores, to train on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from edge.core.errors import BadInput
from edge.core.settings import Settings
from edge.db import Db, Tx, restaurant
from edge.fleet.office import collected, database, releases
from edge.fleet.office.database import Office
from edge.fleet.records import ItemRecord, from_wire
from edge.fleet.topics import EVERY_STORE
from edge.fleet.tracks import Track
from edge.menu.model.menu import Category, Item, Menu
from edge.sales.sql.outbox import Kind
from edge.suggesting.installing import active_model
from edge.suggesting.model.history import History, PastBasket
from edge.suggesting.model.inference import Model
from edge.suggesting.sql import MAX_ORDERS, past_orders
from edge.weather.model import Reading


def history(tx: Tx, limit: int) -> History:
    """Each store's newest orders, up to an even share of `limit`. The menu is all of theirs."""
    profiles = collected.profiles(tx)
    counts = {store: collected.count(tx, store, Kind.ORDER) for store in profiles}
    histories = []
    # The smallest first, so that the share that it cannot fill goes to the others.
    for done, store in enumerate(sorted(profiles, key=counts.__getitem__)):
        share = limit // (len(profiles) - done)
        baskets = _baskets(tx, store, profiles[store].settings(store), share)
        histories.append(History(baskets, Menu(0, ())))
        limit -= len(baskets)
    return History([], menu(tx)).joined(histories)


def _baskets(tx: Tx, store: str, settings: Settings, limit: int) -> list[PastBasket]:
    items = {item.id: item for item, _ in collected.items(tx, store)}
    orders = collected.orders(tx, store)
    sold = list(islice((sale for sale in orders if not (sale.abandoned or sale.is_refund)), limit))
    sold.sort(key=lambda order: (len(order.number), order.number))  # for those without times
    baskets = (PastBasket.of(order, items, settings, Reading()) for order in sold)
    return [
        replace(basket, items=tuple(items[id].id for id in basket.items))  # one copy of each id
        for basket in baskets
        if basket.items
    ]


def menu(tx: Tx) -> Menu:
    """Without options, since two stores may mean different groups by one id."""
    listed = {
        record.item.id: record
        for store in collected.profiles(tx)
        for record in reversed(list(collected.newest_first(tx, store, Kind.ITEM, ItemRecord)))
        if record.category is not None
    }
    roles = {record.category: record.role for record in listed.values() if record.role}
    categories: defaultdict[str, list[Item]] = defaultdict(list)
    for record in listed.values():
        categories[str(record.category)].append(replace(from_wire(record.item, Item), options=()))
    joined = (Category(id, id, tuple(own), role=roles.get(id)) for id, own in categories.items())
    return Menu(0, tuple(joined))


def in_folders(folder: Path, others: Sequence[Path] = ()) -> History:
    """The orders in stores' and head offices' data folders, which share the limit."""
    limit, histories, names = MAX_ORDERS // (1 + len(others)), [], set[str | None]()
    for path in (folder, *others):
        for history in _histories_in(path, limit, needs_name=bool(others)):
            if twice := names & history.stores:
                raise BadInput(
                    "store_twice",
                    "{path}: the store {id!r} is given twice",
                    path=path,
                    id=twice.pop(),
                )
            names |= history.stores
            histories.append(history)
    return histories[0].joined(histories[1:]) if len(histories) > 1 else histories[0]


def _histories_in(folder: Path, limit: int, needs_name: bool) -> list[History]:
    """A head office may be a restaurant too. If that shares, its orders are collected already."""
    found = []
    if database.is_in(folder):
        with Office(folder) as office, office.read() as tx:
            found.append(history(tx, limit))
        if database.is_only_office(folder):
            if not found[0].baskets:
                raise BadInput("no_records", "{path} holds no collected orders", path=folder)
            return found
    with Db(folder) as db:
        if needs_name:
            require_name(db)
        own = past_orders(db, limit)
    if not (found and found[0].baskets):
        return [own]
    return found if own.stores <= found[0].stores else [*found, own]


def require_name(db: Db) -> None:
    with db.read() as tx:
        if restaurant.settings(tx).store is None:
            raise BadInput("unnamed_store", "{path}: the store has no name", path=db.folder)


def model_to_beat(folder: Path) -> Model | None:
    """At head office, the release that all stores are to run. At a store, its active model."""
    if database.is_in(folder):
        with Office(folder) as office, office.read() as tx:
            if release := releases.current(tx, Track.MODEL).get(EVERY_STORE):
                return Model(office.bundle(release.sha256))
        if database.is_only_office(folder):
            return None
    with Db(folder) as db:
        return active_model(db)
