"""The orders in data folders, a store's or head office's, copied to where Spark can read them.

SQLite cannot be shared between machines, so the driver does this, a few hundred at a time.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import msgspec
from pyarrow import parquet

from edge.appliance import history
from edge.fleet.office import collected, database
from edge.fleet.office.database import Office
from edge.fleet.records import Listing
from edge.restaurant.menu import Item
from edge.restaurant.names import slug
from edge.restaurant.records import Order
from edge.restaurant.weather import Reading
from edge.store import menus, orders, restaurant, weather
from edge.store.database import Store, has_restaurant
from edge.store.outbox import Kind
from edge.training.chain import pieces
from edge.training.chain.pieces import Records

_PIECES_A_GROUP = 200


def copy(folders: Sequence[Path], target: Path) -> None:
    every = (pair for folder in folders for pair in _in(folder, needs_name=len(folders) > 1))
    with parquet.ParquetWriter(target, pieces.SCHEMA) as writer:
        while (batch := pieces.batch(islice(every, _PIECES_A_GROUP))).num_rows:
            writer.write_batch(batch)


def _in(folder: Path, needs_name: bool) -> Iterator[tuple[str, Records]]:
    if database.is_in(folder):
        yield from _collected(folder)
    if has_restaurant(folder) or not database.is_in(folder):
        yield from _own(folder, needs_name)


def _collected(folder: Path) -> Iterator[tuple[str, Records]]:
    with Office(folder) as office, office.read() as db:
        for store, profile in collected.profiles(db).items():
            items = [one.item for one in collected.newest_first(db, store, Kind.ITEM, Listing)]
            first = Records(str(folder), [], items, profile.region or "", profile.timezone)
            yield from _pieces(slug(store), first, collected.bodies(db, store, Kind.ORDER))


def _own(folder: Path, needs_name: bool) -> Iterator[tuple[str, Records]]:
    with Store(folder) as store:
        if needs_name:
            history.require_name(store)
        with store.read() as db:
            settings = restaurant.settings(db)
            items: list[Item] = list(menus.known_items(db).values())
            first = Records(f"{folder}/", [], items, settings.region or "", settings.zone.key)
            outside = weather.Records(db, settings)
            every = (_with_weather(order, outside) for order in orders.between(db, None, None))
            yield from _pieces(settings.store or "", first, map(msgspec.json.encode, every))


def _with_weather(order: Order, outside: weather.Records) -> Order:
    own = Reading(order.weather, order.temperature_c)
    return replace(order, **own.filled_from(outside.at(order.at, order.business_day))._asdict())


def _pieces(store: str, first: Records, bodies: Iterable[bytes]) -> Iterator[tuple[str, Records]]:
    yield store, first
    remaining = iter(bodies)
    while some := list(islice(remaining, pieces.ROWS)):
        yield store, Records(first.origin, some)
