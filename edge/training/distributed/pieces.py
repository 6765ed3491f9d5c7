"""What crosses Spark's shuffle: a little of one store's history at a time."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

import msgspec
import pyarrow as pa
from msgspec import Struct

from edge.importing.tabular.options import DateOrder
from edge.menu.model.menu import Item
from edge.training.distributed.store_file import store_key

T = TypeVar("T")
ROWS = 500  # Spark batches by count, so a piece must stay small

SCHEMA = pa.schema(
    {"store": pa.string(), "name": pa.string(), "rows": pa.int64(), "piece": pa.binary()}
)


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
