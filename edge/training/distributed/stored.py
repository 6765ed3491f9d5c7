"""The orders in data folders, a store's or head office's, copied to where Spark can read them.

SQLite cannot be shared between machines, so the driver does this, a few hundred at a time.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
from pyarrow import parquet

from edge.core.names import slug
from edge.db import restaurant
from edge.db.database import Db, has_restaurant
from edge.fleet.office import baskets, collected, database
from edge.fleet.office.database import Office
from edge.fleet.records import OrderRecord, to_wire
from edge.menu.sql import menus
from edge.sales.model.records import Order
from edge.sales.sql import orders
from edge.sales.sql.outbox import Kind
from edge.training.distributed import pieces
from edge.training.distributed.pieces import StoredOrders
from edge.weather import sql as weather_sql
from edge.weather.model import Reading

_PIECES_A_GROUP = 200


def copy(folders: Sequence[Path], target: Path) -> None:
    records = (pair for folder in folders for pair in _in(folder, needs_name=len(folders) > 1))
    with parquet.ParquetWriter(target, pieces.SCHEMA) as writer:
        for group in pieces.chunks(records, _PIECES_A_GROUP):
            writer.write_batch(pieces.batch(group))


def _in(folder: Path, needs_name: bool) -> Iterator[tuple[str, StoredOrders]]:
    if database.is_in(folder):
        yield from _collected(folder)
    if has_restaurant(folder) or not database.is_in(folder):
        yield from _own(folder, needs_name)


def _collected(folder: Path) -> Iterator[tuple[str, StoredOrders]]:
    with Office(folder) as office, office.read() as tx:
        for store, profile in collected.profiles(tx).items():
            items = [item for item, _ in collected.items(tx, store)]
            first = StoredOrders(str(folder), [], items, profile.region or "", profile.timezone)
            yield from _pieces(slug(store), first, collected.bodies(tx, store, Kind.ORDER))


def _own(folder: Path, needs_name: bool) -> Iterator[tuple[str, StoredOrders]]:
    with Db(folder) as db:
        if needs_name:
            baskets.require_name(db)
        with db.read() as tx:
            settings = restaurant.settings(tx)
            items = list(menus.known_items(tx).values())
            first = StoredOrders(f"{folder}/", [], items, settings.region or "", settings.zone.key)
            outside = weather_sql.PastWeather(tx, settings)
            sold = (_with_weather(order, outside) for order in orders.between(tx, None, None))
            bodies = (msgspec.json.encode(to_wire(order, OrderRecord)) for order in sold)
            yield from _pieces(settings.store or "", first, bodies)


def _with_weather(order: Order, outside: weather_sql.PastWeather) -> Order:
    own = Reading(order.weather, order.temperature_c)
    return replace(order, **own.filled_from(outside.at(order.at, order.business_day))._asdict())


def _pieces(
    store: str, first: StoredOrders, bodies: Iterable[bytes]
) -> Iterator[tuple[str, StoredOrders]]:
    yield store, first
    for chunk in pieces.chunks(bodies):
        yield store, StoredOrders(first.origin, chunk)
