"""What head office holds of a store's menu, and what it leaves to the store."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from msgspec import Struct, structs

from edge.core.money import Currency
from edge.menu.model.allergens import Allergens
from edge.menu.model.fields import with_only
from edge.menu.model.menu import Choice, Item, Menu, with_items
from edge.menu.model.rules import CategoryRules, ItemRules, MenuRules


class Setting(StrEnum):
    """Head office says of each whether a store may change it."""

    PRICES = "prices"
    COSTS = "costs"
    TEXTS = "texts"
    PHOTOS = "photos"
    OPTIONS = "options"
    LABELS = "labels"
    DISHES = "dishes"
    ORDER = "order"
    HOURS = "hours"
    PROMOTION = "promotion"
    EXPERIMENTS = "experiments"


SETTING_WORDS = {
    Setting.PRICES: "Prices",
    Setting.COSTS: "Costs",
    Setting.TEXTS: "Names, descriptions and translations",
    Setting.PHOTOS: "Photos",
    Setting.OPTIONS: "Options, and the parts of meals",
    Setting.LABELS: "Calories and diets",
    Setting.DISHES: "Which dishes are on the menu",
    Setting.ORDER: "Categories, and the order of dishes",
    Setting.HOURS: "Hours",
    Setting.PROMOTION: "Pins, pairings and what is never suggested",
    Setting.EXPERIMENTS: "Experiments",
}
USUALLY_OPEN = frozenset(
    {Setting.COSTS, Setting.ORDER, Setting.HOURS, Setting.PROMOTION, Setting.EXPERIMENTS}
)
# The rules that go down. The others, such as sold-out marks and stations, are a store's own.
RULE_SETTINGS = {
    "hours": Setting.HOURS,
    "pin": Setting.PROMOTION,
    "never_suggest": Setting.PROMOTION,
    "pairings": Setting.PROMOTION,
    "fixed": Setting.ORDER,
}


class Variation(Struct, frozen=True, omit_defaults=True):
    """Of a region or a store. A store's comes on top of its region's."""

    prices: dict[str, int] = {}  # by the id of an item or a choice
    left_out: frozenset[str] = frozenset()  # items
    currency: Currency | None = None  # of the prices, unless it is the chain's

    def prices_in(self, currency: Currency, chains: Currency) -> dict[str, int]:
        """Prices in another currency count for nothing."""
        return self.prices if (self.currency or chains) == currency else {}

    def applied_to(self, menu: Menu) -> Menu:
        def priced(entry: Item | Choice) -> int:
            return self.prices.get(entry.id, entry.price)

        groups = {
            id: replace(group, choices=tuple(replace(c, price=priced(c)) for c in group.choices))
            for id, group in menu.groups.items()
        }
        items = {
            id: replace(item, price=priced(item), options=tuple(groups[g.id] for g in item.options))
            for id, item in menu.items.items()
        }
        return with_only(Menu(0, with_items(menu.categories, items)), items.keys() - self.left_out)


def varied(menu: Menu, chains: Currency, own: Currency, variations: Sequence[Variation]) -> Menu:
    """In another currency than the chain's, a store has only the dishes that have a price in it."""
    usable = (found.prices_in(own, chains) for found in variations)
    prices = {id: price for found in usable for id, price in found.items()}
    left_out = frozenset[str]().union(*(found.left_out for found in variations))
    if own != chains:
        left_out |= _unpriced(menu, prices)
        costless = {id: replace(item, cost=None) for id, item in menu.items.items()}
        menu = Menu(0, with_items(menu.categories, costless))
    return Variation(prices, left_out).applied_to(menu)


def _unpriced(menu: Menu, prices: Container[str]) -> set[str]:
    """A free choice is free in any currency."""
    choices = (id for id, choice in menu.choices.items() if choice.price and id not in prices)
    offering = (item for choice in choices for item in menu.items_offering[choice])
    return {*offering, *(id for id in menu.items if id not in prices)}


@dataclass(frozen=True)
class Held:
    """Head office's menu for one store. `added` has the allergens that the store has added."""

    menu: Menu
    rules: MenuRules
    open: frozenset[str]  # the settings that the store may change
    added: Mapping[str, Allergens] = field(default_factory=dict)


def sent_rules(rules: MenuRules, menu: Menu) -> MenuRules:
    def sent(own: ItemRules | CategoryRules) -> dict[str, object]:
        return {name: v for name, v in structs.asdict(own).items() if name in RULE_SETTINGS}

    listed = {category.id for category in menu.categories}
    items = {id: own for id, own in rules.items.items() if id in menu.items}
    categories = {id: own for id, own in rules.categories.items() if id in listed}
    return (
        MenuRules()
        .with_items({id: structs.replace(ItemRules(), **sent(r)) for id, r in items.items()})
        .with_categories(
            {id: structs.replace(CategoryRules(), **sent(r)) for id, r in categories.items()}
        )
    )
