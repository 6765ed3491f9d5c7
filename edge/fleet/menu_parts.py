"""What a menu release consists of: parts, each named by its hash in the part above it.

    signed manifest -> schedule -> edition -> dishes, without their prices
                                           -> a region's or a store's variation
                                           -> list of photos -> photo

So one signature covers all of them, and a store fetches only those that it lacks.
"""

import zlib
from datetime import date
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.core.money import Currency
from edge.experiments.model.arms import BoardExperiment, MenuExperiment
from edge.fleet.manifests import Sha256, chunks_of, digest
from edge.menu.model.chain.terms import Variation
from edge.menu.model.menu import Menu
from edge.menu.model.rules import MenuRules
from edge.menu.sql import stored

LATER_MENUS = 10
_UNPACKED_BYTES = 32 * 2**20

T = TypeVar("T")


class Part(Struct, frozen=True, array_like=True):
    size: Annotated[int, Meta(gt=0)]
    sha256: Sha256
    chunks: tuple[Sha256, ...]

    @classmethod
    def of(cls, data: bytes) -> "Part":
        return cls(len(data), digest(data), tuple(map(digest, chunks_of(data))))


class Entry(Struct, frozen=True):
    """`from_day` is a business day of the store's, or null for at once."""

    from_day: date | None
    edition: Part

    def is_due(self, today: date) -> bool:
        return self.from_day is None or self.from_day <= today


class Schedule(Struct, frozen=True):
    """The earliest first. It repeats what is to run meanwhile, for a store that has missed that."""

    entries: Annotated[tuple[Entry, ...], Meta(min_length=1, max_length=LATER_MENUS + 1)]

    def from_today(self, today: date) -> tuple[Entry, ...]:
        """The entry that is in force, if any, and those to come."""
        due = [entry for entry in self.entries if entry.is_due(today)]
        return *due[-1:], *(entry for entry in self.entries if not entry.is_due(today))


class Experiments(Struct, frozen=True):
    """Null where head office has no say."""

    menu: MenuExperiment | None = None
    board: BoardExperiment | None = None


class Edition(Struct, frozen=True):
    """`prices` are in the order of the items, and then of the choices.

    `open` has the settings that a store may change. `photos` is a part with a `PhotoList`.
    """

    currency: Currency
    dishes: Part
    prices: list[int]
    rules: MenuRules
    experiments: Experiments
    open: frozenset[str]
    photos: Part
    regions: dict[str, Part]
    stores: dict[str, Part]

    def menu(self, dishes: bytes) -> Menu:
        menu = Menu(0, stored.from_records(unpack(dishes, list[stored.StoredCategory])))
        if len(menu.entries) != len(self.prices):
            raise BadInput("menu_prices_differ", "it does not have one price for each dish")
        return Variation(dict(zip(menu.entries, self.prices, strict=True))).applied_to(menu)

    def variations_for(self, store: str, region: str | None) -> list[Part]:
        return [*filter(None, (self.regions.get(region or ""), self.stores.get(store)))]


PhotoList = dict[str, Part]  # by the photo's id


def dishes_and_prices(menu: Menu) -> tuple[bytes, list[int]]:
    """Apart, since prices change often and are a small share of a menu's bytes."""
    prices = {id: entry.price for id, entry in menu.entries.items()}
    free = Variation(dict.fromkeys(prices, 0)).applied_to(menu)
    return pack(stored.records(free.categories)), list(prices.values())


def pack(value: object) -> bytes:
    """The same value gives the same bytes, and so the same part."""
    return zlib.compress(msgspec.json.encode(value, order="deterministic"), 9)


def unpack(data: bytes, shape: type[T]) -> T:
    try:
        text = (inflater := zlib.decompressobj()).decompress(data, _UNPACKED_BYTES)
    except zlib.error:
        text = b""
    if not inflater.eof:
        raise BadInput("menu_part_damaged", "it is not a whole Maitre menu, or is too large")
    return decode(text, shape, "menu")
