"""A world is some people, and the menu on which a benchmark meets them."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from firmware_sim.worlds.drivers import shops
from firmware_sim.worlds.drivers.cravings import Cravings
from firmware_sim.worlds.drivers.responses import unmoved
from firmware_sim.worlds.drivers.stock import Stock
from firmware_sim.worlds.drivers.traffic import Temper, Traffic
from firmware_sim.worlds.guests.browsers import Browsers, Manners
from firmware_sim.worlds.guests.menus import MenuShape
from firmware_sim.worlds.guests.parties import Guests
from firmware_sim.worlds.menus import Categories


class GuestWorld(NamedTuple):
    guests: Callable[[Categories, int], Guests]  # for any menu and seed
    shape: MenuShape = MenuShape()
    may_skip: bool = False
    has_gain: bool = True  # some ranking earns more than another


def browsing(manners: Manners, shape: MenuShape, may_skip: bool = False) -> GuestWorld:
    return GuestWorld(partial(Browsers, manners), shape, may_skip, not manners.has_budget)


class DriverWorld(NamedTuple):
    """Its menu, and what its drivers order anyway, are the same for every seed."""

    temper: Temper
    shop: shops.Shop
    town: int

    @property
    def menu(self) -> Categories:
        return shops.invent(self.shop, self.town)

    @property
    def responds(self) -> bool:
        return self.temper.temptation is not unmoved

    def traffic(self, seed: int, menu: Categories | None = None) -> Traffic:
        """On its own menu, unless another is given."""
        cravings = _on_own_menu(self) if menu is None else self.cravings(menu)
        return Traffic(self.temper, cravings, seed)

    def cravings(self, menu: Categories) -> Cravings:
        return Cravings(Stock(menu), self.temper.hunger, self.town)


@cache
def _on_own_menu(world: DriverWorld) -> Cravings:
    return world.cravings(world.menu)
