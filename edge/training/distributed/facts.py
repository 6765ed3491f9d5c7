"""What is known of the stores before a single order is read."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from zoneinfo import ZoneInfo

from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.settings import Settings
from edge.db import restaurant
from edge.db.database import Db, has_restaurant
from edge.fleet.office import baskets, collected, database
from edge.fleet.office.database import Office
from edge.importing.catalogue import Catalogue
from edge.importing.menu.service import catalogue
from edge.training.distributed.store_file import StoreFacts, store_key
from edge.weather import sql as weather_sql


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
        stores = {
            store_key(slug(id)): baskets.settings_of(id, profile)
            for id, profile in profiles.items()
        }
        if has_restaurant(folder):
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
