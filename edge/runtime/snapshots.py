"""What the owner has set up, as one snapshot that requests read without a lock or a query."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from edge.access import sql as access_sql
from edge.access.model import Device, Login, SignIn, token_hash
from edge.core.clock import Clock
from edge.core.settings import Settings
from edge.db import Tx, item_ids, restaurant
from edge.db.database import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, MenuExperiment, Period, Step
from edge.menu.model.allergens import Allergens
from edge.menu.model.availability import Availability, AvailabilityCache
from edge.menu.model.menu import Menu
from edge.menu.model.rules import MenuRules
from edge.menu.sql import menus
from edge.reviews import sql as reviews_sql
from edge.suggesting import sql as suggesting_sql
from edge.weather import sql as weather_sql
from edge.weather.sql import Current

# How long a request waits for another writer, such as an import, before it gets a 503.
REQUEST_WAIT_S = 5.0
SAVE_WAIT_S = 2.0  # for what can be saved later instead
NEW_FOR = timedelta(days=14)


@dataclass(frozen=True)
class Setup:
    version: int
    settings: Settings
    secret: bytes
    rulebook: AvailabilityCache
    clock: Clock
    devices: dict[bytes, Device]
    sign_ins: dict[bytes, SignIn]
    has_logins: bool
    origins: tuple[str, ...]
    menu_period: Period[MenuExperiment]
    board_period: Period[BoardExperiment]
    models: dict[int, str]
    weather: Current | None
    added: dict[str, datetime]  # items that joined the menu lately
    quotes: dict[str, str]  # from reviews, by item
    is_moving_ids: bool = False  # older sales still have items' former ids

    @classmethod
    def load(cls, tx: Tx, clock: Clock, earlier: "Setup | None" = None) -> "Setup":
        settings, menu = restaurant.settings(tx), menus.current(tx)
        since = clock.now() - NEW_FOR
        return cls(
            version=restaurant.setup_version(tx),
            settings=settings,
            secret=restaurant.secret(tx),
            rulebook=AvailabilityCache(menu, menus.current_rules(tx), settings),
            clock=clock,
            devices=access_sql.devices_by_token_hash(tx),
            sign_ins=access_sql.signed_in(tx),
            has_logins=bool(access_sql.all_logins(tx)),
            origins=restaurant.origins(tx),
            menu_period=experiments_sql.current_period(tx, MenuExperiment),
            board_period=experiments_sql.current_period(tx, BoardExperiment),
            models=suggesting_sql.installed(tx),
            weather=weather_sql.current(tx),
            added=earlier.added
            if earlier and earlier.menu == menu
            else menus.added_since(tx, since),
            quotes=reviews_sql.quotes(tx),
            is_moving_ids=item_ids.is_under_way(tx),
        )

    @property
    def menu(self) -> Menu:
        return self.rulebook.menu

    @cached_property
    def quotes_digest(self) -> str:
        return hashlib.sha256(repr(self.quotes).encode()).hexdigest()[:8]

    @property
    def active_model(self) -> str | None:
        return next(iter(self.models.values()), None)

    @property
    def house(self) -> MenuRules:
        """As they are in force just now."""
        today = self.settings.business_day(self.clock.passed(self.clock.now()))
        return self.rulebook.house.in_force(today, self.settings)

    def rules(
        self, stated: datetime | None = None, excluded: Allergens = frozenset()
    ) -> Availability:
        """Hours follow the time that a device states. Nothing runs out early on its word."""
        moment = self.clock.now()
        return self.rulebook.at(stated or moment, excluded, self.clock.passed(moment))

    @property
    def menu_step(self) -> Step:
        """What the menu's learners aim at just now."""
        period = self.menu_period
        return period.experiment.step_after(self.clock.now() - period.started_at)

    def new_items(self) -> list[str]:
        if not self.added:
            return []
        since = self.clock.now() - NEW_FOR
        return [item for item, at in self.added.items() if at > since and item in self.menu.items]

    def device_with(self, token: str) -> Device | None:
        return self.devices.get(token_hash(token))

    def login_with(self, token: str) -> Login | None:
        found = self.sign_ins.get(token_hash(token))
        own_time = self.clock.now() - self.clock.behind  # which no device can move
        return found.login if found and own_time < found.expires_at else None


class LiveSetup:
    def __init__(self, db: Db) -> None:
        self._db = db
        self._lock = threading.Lock()
        with db.read() as tx:
            self.current = Setup.load(tx, Clock())

    def refresh(self) -> None:
        with self._lock, self._db.read() as tx:
            if restaurant.setup_version(tx) != self.current.version:
                self.current = Setup.load(tx, self.current.clock, self.current)

    @contextmanager
    def change(self) -> Iterator[Tx]:
        """A write that the very next request sees."""
        with self._db.write(REQUEST_WAIT_S, urgent=True) as tx:
            yield tx
        self.refresh()
