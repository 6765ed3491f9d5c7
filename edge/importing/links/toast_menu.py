"""Toast's published menus."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

from edge.core.money import Currency
from edge.importing.links.model import SoldOut, TillDish
from edge.importing.links.toast_orders import Shape, minor_units
from edge.menu.model.menu import Choice, OptionGroup


class _TimeRule(Shape):
    base_price: Decimal | None = None


class _Rules(Shape):
    size_specific_pricing_guid: str | None = None
    time_specific_pricing_rules: list[_TimeRule] | None = None


class _Item(Shape):
    """Or an option."""

    guid: str
    name: str | None = None
    description: str | None = None
    price: Decimal | None = None
    pricing_strategy: str | None = None
    pricing_rules: _Rules | None = None
    sku: str | None = None
    calories: int | None = None
    visibility: list[str] | None = None
    is_deferred: bool | None = None
    modifier_group_references: list[int] | None = None


class _Section(Shape):
    """A menu, or a group in one."""

    name: str | None = None
    visibility: list[str] | None = None
    menu_items: list[_Item] | None = None
    menu_groups: "list[_Section] | None" = None


class _Group(Shape):
    guid: str
    name: str | None = None
    min_selections: int | None = None
    max_selections: int | None = None
    is_multi_select: bool | None = None
    required_mode: str | None = None
    modifier_option_references: list[int] | None = None


class Menus(Shape):
    last_updated: str | None = None
    menus: list[_Section] | None = None
    modifier_group_references: dict[int, _Group] | None = None
    modifier_option_references: dict[int, _Item] | None = None


class Reader:
    def __init__(self, menus: Menus, currency: Currency) -> None:
        self._menus, self._currency = menus.menus or [], currency
        self._groups = menus.modifier_group_references or {}
        self._options = menus.modifier_option_references or {}

    def dishes(self) -> Iterator[TillDish]:
        for menu in self._menus:
            yield from self._within(menu.menu_groups or [], "", menu.visibility != [])

    def sold_out(self, guids: frozenset[str]) -> SoldOut:
        marked = (option for option in self._options.values() if option.guid in guids)
        return SoldOut(guids, frozenset(option.name or "" for option in marked))

    def _within(self, groups: Iterable[_Section], top: str, is_shown: bool) -> Iterator[TillDish]:
        """A subgroup's dishes go under its group, as in Toast's exports."""
        for group in groups:
            category, is_visible = top or group.name or "", is_shown and group.visibility != []
            for item in group.menu_items or ():
                dish = self._dish(item, category)
                is_listed = is_visible and item.visibility != [] and not item.is_deferred
                yield dish if is_listed else dish._replace(price=None)
            yield from self._within(group.menu_groups or (), category, is_visible)

    def _dish(self, item: _Item, category: str) -> TillDish:
        """Toast sells a size as an option, so the dish has the price of its smallest."""
        ids = (id for id in item.modifier_group_references or () if id in self._groups)
        groups, price = [self._group(self._groups[id]) for id in ids], self._price(item)
        of_sizes = item.pricing_rules and item.pricing_rules.size_specific_pricing_guid
        for place, group in enumerate(groups):
            if group.id == of_sizes and group.choices:
                price = min(size.price for size in group.choices)
                sizes = tuple(replace(size, price=size.price - price) for size in group.choices)
                groups[place] = replace(group, min=1, max=1, choices=sizes)
        about = item.description or None, item.calories, tuple(groups)
        return TillDish(item.guid, item.sku or "", category, item.name or "", "", price, *about)

    def _price(self, item: _Item) -> int | None:
        """Outside any happy hour. None if it is typed in, or depends on something else."""
        timed = (item.pricing_rules and item.pricing_rules.time_specific_pricing_rules) or ()
        usual = next((rule.base_price for rule in timed if rule.base_price is not None), item.price)
        is_open = usual is None or item.pricing_strategy == "OPEN_PRICE"
        return None if is_open else minor_units(usual or Decimal(), self._currency)

    def _group(self, group: _Group) -> OptionGroup:
        """An option with no one price is left out, since a guest would be told a wrong total."""
        ids = (id for id in group.modifier_option_references or () if id in self._options)
        choices = tuple(
            Choice(f"{group.guid}.{option.guid}", option.name or "", price)
            for option in map(self._options.__getitem__, ids)
            if option.visibility != [] and (price := self._price(option)) is not None
        )
        least = group.min_selections or int(group.required_mode == "REQUIRED")
        most = group.max_selections or int(group.is_multi_select is False)
        return OptionGroup(group.guid, group.name or "", least, most, choices)
