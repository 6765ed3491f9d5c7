"""What crosses Spark's shuffle: a little of one store's history at a time."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec
import pyarrow as pa
from msgspec import Struct
from pyarrow import parquet

from edge.core.names import slug
from edge.db import Db, restaurant
from edge.fleet.office import baskets, collected, database
from edge.fleet.office.database import Office
from edge.fleet.records import OrderRecord, to_wire
from edge.importing.tabular.options import DateOrder
from edge.menu.model.menu import Item
from edge.menu.sql import menus
from edge.sales.model.records import Order
from edge.sales.sql import orders
from edge.sales.sql.outbox import Kind
from edge.training.distributed.facts import store_key
from edge.weather import sql as weather_sql
from edge.weather.model import Reading

ROWS = 500  # Spark batches by count, so a piece must stay small
SCHEMA = pa.schema(
    {"store": pa.string(), "name": pa.string(), "rows": pa.int64(), "piece": pa.binary()}
)
_PIECES_A_GROUP = 200
T = TypeVar("T")


class FileRows(Struct, tag=True):
    file: str
    headings: list[str]
    order_at: list[int]
    numbered: list[tuple[int, list[str]]]
    region: str = ""
    zone: str = ""
    dates: DateOrder | None = None  # as any store's row in the file shows


class Broken(Struct, tag=True):
    """Lines of a file that are not rows at all."""

    rejected: list[bytes]  # each a pickled `Rejected`


class StoredOrders(Struct, tag=True):
    """Orders from a data folder, each as JSON."""

    origin: str
    orders: list[bytes]
    items: list[Item] = []
    region: str = ""
    zone: str = ""


Piece = FileRows | Broken | StoredOrders
_DECODER: "msgspec.msgpack.Decoder[Piece]" = msgspec.msgpack.Decoder(Piece)


def chunks(rows: Iterable[T], size: int = ROWS) -> Iterator[list[T]]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, size)):
        yield chunk


def batch(pieces: Iterable[tuple[str, Piece]]) -> pa.RecordBatch:
    rows = [
        {
            "store": store_key(store),
            "name": store,
            "rows": _size(piece),
            "piece": zlib.compress(msgspec.msgpack.encode(piece), 1),
        }
        for store, piece in pieces
    ]
    return pa.RecordBatch.from_pylist(rows, SCHEMA)


def unpacked(data: bytes) -> Piece:
    return _DECODER.decode(zlib.decompress(data))


def _size(piece: Piece) -> int:
    match piece:
        case FileRows(numbered=rows) | Broken(rejected=rows) | StoredOrders(orders=rows):
            return len(rows)


def copy_stored(folders: Sequence[Path], target: Path) -> None:
    """A store's or head office's orders, for Spark, since SQLite cannot be shared between nodes."""
    records = (pair for folder in folders for pair in _in(folder, needs_name=len(folders) > 1))
    with parquet.ParquetWriter(target, SCHEMA) as writer:
        for group in chunks(records, _PIECES_A_GROUP):
            writer.write_batch(batch(group))


def _in(folder: Path, needs_name: bool) -> Iterator[tuple[str, StoredOrders]]:
    if database.is_in(folder):
        yield from _collected(folder)
    if not database.is_only_office(folder):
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
    for chunk in chunks(bodies):
        yield store, StoredOrders(first.origin, chunk)
