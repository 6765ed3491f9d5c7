"""What Spark writes and Ray reads. docs/data-scientist/cluster.md describes it."""

from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
from msgspec import Struct

from edge.core.errors import BadInput
from edge.menu.model.menu import Category
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import PastBasket

FORMAT = 1
VOCABULARY, REPORT = "vocabulary.json", "report.txt"
BASKETS, SAMPLE, REJECTED = "baskets", "sample", "rejected"
DRAFT = "_draft"
CONTENT = (VOCABULARY, REPORT, BASKETS, SAMPLE, REJECTED)

COLUMNS = {
    "store": pa.string(),
    "region": pa.string(),
    "number": pa.string(),
    "business_day": pa.date32(),
    "placed_by": pa.timestamp("us", "UTC"),
    "local_time": pa.timestamp("us"),
    "weather": pa.string(),
    "temperature_c": pa.float64(),
    "in_adding_order": pa.bool_(),
    "items": pa.list_(pa.string()),
}
FOR_TRAINING = [
    *("serial", "items", "in_adding_order"),
    *("local_time", "weather", "temperature_c", "store", "region"),
]


class Vocabulary(Struct, frozen=True):
    format: int
    orders: int
    until: datetime | None
    items: dict[str, int]  # how many baskets hold each
    context: dict[str, dict[str, int]]  # likewise, for each feature's values
    menu: tuple[Category, ...]


@dataclass(frozen=True)
class BasketFolder:
    path: Path
    vocabulary: Vocabulary

    @classmethod
    def open(cls, path: Path) -> "BasketFolder":
        try:
            vocabulary = msgspec.json.decode((path / VOCABULARY).read_bytes(), type=Vocabulary)
            if vocabulary.format != FORMAT:
                raise ValueError(f"it has format {vocabulary.format}")
        except (FileNotFoundError, ValueError) as error:
            raise unusable(path / VOCABULARY, error) from None
        return cls(path.absolute(), vocabulary)

    def shards(self) -> list[str]:
        return sorted(map(str, (self.path / BASKETS).glob("*/*.parquet")))


def unusable(path: Path, error: Exception) -> BadInput:
    why = getattr(error, "strerror", None) or str(error)
    return BadInput("bad_baskets", "{path} cannot be used ({why})", path=path, why=why)


def require_room(path: Path) -> None:
    """Only an earlier run's folder is ever replaced."""
    names = {entry.name for entry in path.iterdir()} if path.exists() else set()
    if names - {*CONTENT, DRAFT} or (names and not names & {VOCABULARY, DRAFT}):
        raise BadInput(
            "not_baskets", "{path} holds other files; choose a new or empty folder", path=path
        )


def cells(number: str, day: date | None, basket: PastBasket) -> tuple[Any, ...]:
    """In the order of `COLUMNS`."""
    at = basket.context
    times = basket.placed_by, at.local_time and at.local_time.replace(tzinfo=None)
    weather = at.weather, at.temperature_c
    return at.store, at.region, number, day, *times, *weather, basket.in_adding_order, basket.items


def baskets_in(table: pa.Table) -> list[PastBasket]:
    names = FOR_TRAINING[1:]
    times = table["placed_by"].to_pylist() if "placed_by" in table.column_names else None
    rows = zip(times or [None] * len(table), *(table[n].to_pylist() for n in names), strict=True)
    return [
        PastBasket(tuple(items), Context(*context), in_adding_order, placed_by)
        for placed_by, items, in_adding_order, *context in rows
    ]
