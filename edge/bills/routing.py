"""Which station makes a dish."""

from edge.menu.model.menu import Category, CategoryRole
from edge.menu.model.roles import role_of
from edge.menu.model.rules import Station
from edge.menu.snapshot import MenuConfig


def station_for(config: MenuConfig, category: Category) -> Station:
    own = config.stored_rules.categories.get(category.id)
    is_drink = role_of(config.menu, category) is CategoryRole.DRINK
    return (own and own.station) or (Station.BAR if is_drink else Station.KITCHEN)


def station_of(config: MenuConfig, item: str) -> Station:
    home = config.menu.homes.get(item)
    return station_for(config, home) if home else Station.KITCHEN
