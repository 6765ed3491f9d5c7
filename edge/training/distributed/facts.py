"""What is known of the stores before an order is read: from a list, and from the data folder."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from edge.core.errors import BadCell, BadInput
from edge.core.names import slug
from edge.core.settings import Settings
from edge.core.wording import notice
from edge.db import Db, restaurant
from edge.fleet.office import baskets, collected, database
from edge.fleet.office.database import Office
from edge.importing.catalogue import Catalogue, read_name
from edge.importing.menu.service import catalogue
from edge.importing.orders.columns import STORE_HEADINGS
from edge.importing.tabular import sources
from edge.importing.tabular.dates import zone_in
from edge.importing.tabular.header import Layout, fits
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import read_table
from edge.weather import sql as weather_sql

REGION_HEADINGS = ("region", "region name", "region id")
ZONE_HEADINGS = ("time zone", "tz")
_LAYOUT = Layout(
    {"store": (*STORE_HEADINGS, "id", "name"), "region": REGION_HEADINGS, "zone": ZONE_HEADINGS},
    frozenset({"store"}),
)


class StoreFrom(StrEnum):
    """Whose name is the store's, in place of a column."""

    FILE = "file"
    FOLDER = "folder"


def store_key(name: str) -> str:
    """Of a slug. A spreadsheet saves store 0042 as 42."""
    return name.lstrip("0") or name if name.isdecimal() else name


class StoreFacts(NamedTuple):
    region: str | None = None
    zone: ZoneInfo | None = None


def read_stores(path: Path, encoding: str = "utf-8") -> dict[str, StoreFacts]:
    """By `store_key`."""
    with sources.opened(path, options := Options(encoding)) as source:
        table = read_table(source, _LAYOUT, options) if fits(source, _LAYOUT, options) else None
    if table is None or len(table.headings) == 1:
        raise BadInput(
            "not_a_store_list",
            "{path}: it needs the headings Store, and Region or Time zone",
            path=path,
        )
    names, regions = table.parse("store", read_name), table.column("region")
    stores: dict[str, StoreFacts] = {}
    for index, zone in enumerate(table.each("zone", _zone)):
        facts = StoreFacts(slug(regions[index]) if regions[index] else None, zone)
        if stores.setdefault(store_key(slug(names[index])), facts) != facts:
            why = notice("store_listed_twice", "is listed twice, differently")
            raise table.cell_error(index, "store", names[index], why)
    return stores


def _zone(cell: str) -> ZoneInfo | None:
    if cell and not zone_in(cell):
        raise BadCell("not_a_store_zone", "is not a zone such as America/New_York")
    return zone_in(cell) if cell else None


@dataclass(frozen=True)
class ChainFacts:
    """A `store` is its `store_key`."""

    usual: Settings  # the data folder's; its `store` is that of files which name none
    catalogue: Catalogue
    weather: weather_sql.PastWeather | None = None  # at that store
    stores: dict[str, Settings] = field(default_factory=dict)
    listed: dict[str, StoreFacts] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path, listed: dict[str, StoreFacts]) -> "ChainFacts":
        if not database.is_in(folder):
            return cls._of_restaurant(folder, listed)
        with Office(folder) as office, office.read() as tx:
            profiles, menu = collected.profiles(tx), baskets.menu(tx)
        stores = {store_key(slug(id)): profile.settings(id) for id, profile in profiles.items()}
        if not database.is_only_office(folder):
            return replace(cls._of_restaurant(folder, listed), stores=stores)
        if not stores:
            raise BadInput("no_store_reported", "{path}: no store has reported", path=folder)
        usual = replace(next(iter(stores.values())), store=None, region=None)
        return cls(usual, Catalogue(menu, menu.items), None, stores, listed)

    @classmethod
    def _of_restaurant(cls, folder: Path, listed: dict[str, StoreFacts]) -> "ChainFacts":
        with Db(folder) as db, db.read() as tx:
            own = restaurant.settings(tx)
            return cls(own, catalogue(tx), weather_sql.PastWeather(tx, own), listed=listed)

    def is_own(self, store: str) -> bool:
        return store == store_key(self.usual.store or "")

    def zone_of(self, store: str) -> ZoneInfo | None:
        known = self.usual if self.is_own(store) else self.stores.get(store)
        return self.listed.get(store, StoreFacts()).zone or (known.zone if known else None)

    def settings_of(self, store: str, name: str, stated: StoreFacts) -> Settings:
        """The list of stores outranks the data folder, and that outranks what the files state."""
        unknown = replace(self.usual, store=name, region=None)
        known = self.usual if self.is_own(store) else self.stores.get(store, unknown)
        region = self.listed.get(store, StoreFacts()).region or known.region or stated.region
        return replace(known, region=region, zone=self.zone_of(store) or stated.zone or known.zone)
