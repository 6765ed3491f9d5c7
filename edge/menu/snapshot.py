"""The menu and its rules, as requests read them."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from edge.core.clock import Clock
from edge.core.settings import Settings
from edge.db import Tx, item_ids, restaurant
from edge.menu.model.allergens import Allergens
from edge.menu.model.availability import Availability, AvailabilityCache
from edge.menu.model.menu import Menu
from edge.menu.model.rules import MenuRules
from edge.menu.sql import menus

NEW_FOR = timedelta(days=14)


@dataclass(frozen=True)
class MenuConfig:
    clock: Clock
    settings: Settings
    menu: Menu
    stored_rules: MenuRules  # with the marks and pins that have run out
    cache: AvailabilityCache
    added: dict[str, datetime]  # items that joined the menu lately
    is_moving_ids: bool  # older sales still have items' former ids

    @property
    def rules(self) -> MenuRules:
        """As they are in force just now."""
        return self.stored_rules.in_force(self.today, self.settings)

    @property
    def today(self) -> date:
        """Nothing starts or ends early because of a clock that has only just jumped."""
        return self.settings.business_day(self.clock.passed(self.clock.now()))

    def availability(
        self, stated: datetime | None = None, excluded: Allergens = frozenset()
    ) -> Availability:
        """Hours follow the time that a device states. No mark or pin ends early by it."""
        now = self.clock.now()
        return self.cache.at(stated or now, excluded, self.clock.passed(now))

    def new_items(self) -> list[str]:
        if not self.added:
            return []
        since = self.clock.now() - NEW_FOR
        return [item for item, at in self.added.items() if at > since and item in self.menu.items]


@dataclass
class MenuLoader:
    """It keeps what is costly to work out, as long as the menu and its rules are the same."""

    clock: Clock
    last: MenuConfig | None = None

    def __call__(self, tx: Tx) -> MenuConfig:
        settings, menu, rules = restaurant.settings(tx), menus.current(tx), menus.current_rules(tx)
        cache, is_moving_ids = AvailabilityCache(menu, rules, settings), item_ids.is_under_way(tx)
        if (last := self.last) and last.menu == menu:
            added = last.added
            if (last.settings, last.stored_rules) == (settings, rules):
                cache = last.cache
        else:
            added = menus.added_since(tx, self.clock.now() - NEW_FOR)
        self.last = MenuConfig(self.clock, settings, menu, rules, cache, added, is_moving_ids)
        return self.last
