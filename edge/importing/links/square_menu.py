"""Square's catalogue, as one location sells it."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from edge.importing.links.model import SoldOut, TillDish
from edge.importing.links.square_orders import Money, Time
from edge.menu.model.menu import Choice, OptionGroup

TYPES = "ITEM,CATEGORY,MODIFIER_LIST"
_FOR_GUESTS = (None, "REGULAR", "FOOD_AND_BEV")


class _Override(Struct):
    location_id: str | None = None
    price_money: Money | None = None
    pricing_type: str | None = None
    sold_out: bool = False
    sold_out_valid_until: Time | None = None


class _Reference(Struct):
    id: str | None = None


class _Food(Struct):
    calorie_count: int | None = None


class _Counts(Struct, kw_only=True):
    min_selected_modifiers: int | None = None
    max_selected_modifiers: int | None = None

    @property
    def range(self) -> tuple[int, int] | None:
        """None if it is not set, for which Square writes -1. A most of 0 is no limit."""
        given = self.min_selected_modifiers, self.max_selected_modifiers
        least, most = (max(count or 0, 0) for count in given)
        return None if set(given) <= {None, -1} else (least, most)


class _Use(_Counts):
    modifier_list_id: str
    enabled: bool | None = None
    ordinal: int | None = None


class _Data(_Counts):
    """Of any kind of object."""

    name: str | None = None
    description_plaintext: str | None = None
    description: str | None = None
    product_type: str | None = None
    is_archived: bool | None = None
    categories: list[_Reference] | None = None
    category_id: str | None = None
    reporting_category: _Reference | None = None
    food_and_beverage_details: _Food | None = None
    modifier_list_info: list[_Use] | None = None
    variations: "list[Entry] | None" = None
    modifiers: "list[Entry] | None" = None
    selection_type: str | None = None
    sku: str | None = None
    sellable: bool | None = None
    pricing_type: str | None = None
    price_money: Money | None = None
    location_overrides: list[_Override] | None = None

    def at(self, location: str) -> _Override:
        own = (each for each in self.location_overrides or () if each.location_id == location)
        return next(own, _Override())


class Entry(Struct):
    type: str
    id: str
    is_deleted: bool | None = None
    present_at_all_locations: bool | None = None
    present_at_location_ids: list[str] | None = None
    absent_at_location_ids: list[str] | None = None
    item_data: _Data | None = None
    item_variation_data: _Data | None = None
    category_data: _Data | None = None
    modifier_list_data: _Data | None = None
    modifier_data: _Data | None = None

    @property
    def data(self) -> _Data:
        own = self.item_data or self.item_variation_data or self.category_data
        return own or self.modifier_list_data or self.modifier_data or _Data()

    def is_at(self, location: str) -> bool:
        if self.is_deleted or location in (self.absent_at_location_ids or ()):
            return False
        listed = self.present_at_location_ids or ()
        return self.present_at_all_locations is not False or location in listed

    def parts_at(self, location: str) -> "list[Entry]":
        parts = self.data.variations or self.data.modifiers or []
        return [part for part in parts if part.is_at(location)]


class Catalogue:
    def __init__(self, entries: list[Entry], location: str) -> None:
        self._location = location
        self._entries = {entry.id: entry for entry in entries if entry.is_at(location)}

    def dishes(self) -> Iterator[TillDish]:
        for item in self._of_type("ITEM"):
            own, variations = item.data, item.parts_at(self._location)
            is_listed = own.product_type in _FOR_GUESTS and not own.is_archived
            uses = sorted(own.modifier_list_info or (), key=lambda use: use.ordinal or 0)
            options = tuple(filter(None, map(self._group, uses)))
            for variation in variations:
                yield TillDish(
                    key=variation.id,
                    code=variation.data.sku or variation.id,
                    category=self._category(own),
                    dish=own.name or "",
                    size=variation.data.name or "",
                    price=self._price(variation.data) if is_listed else None,
                    description=own.description_plaintext or own.description,
                    kcal=(own.food_and_beverage_details or _Food()).calorie_count,
                    options=options,
                )

    def sold_out(self, now: datetime) -> SoldOut:
        def marked(kind: str) -> Iterator[Entry]:
            for part in (
                p for whole in self._of_type(kind) for p in whole.parts_at(self._location)
            ):
                here = part.data.at(self._location)
                if here.sold_out and (here.sold_out_valid_until or now) >= now:
                    yield part

        choices = frozenset(modifier.data.name or "" for modifier in marked("MODIFIER_LIST"))
        return SoldOut(frozenset(variation.id for variation in marked("ITEM")), choices)

    def _of_type(self, kind: str) -> Iterator[Entry]:
        return (entry for entry in self._entries.values() if entry.type == kind)

    def _category(self, item: _Data) -> str:
        references = [item.reporting_category, *(item.categories or ())]
        ids = [*(reference.id for reference in references if reference), item.category_id]
        return next((self._entries[id].data.name or "" for id in ids if id in self._entries), "")

    def _price(self, sold: _Data) -> int | None:
        here = sold.at(self._location)
        is_typed_in = (here.pricing_type or sold.pricing_type) == "VARIABLE_PRICING"
        money = here.price_money or sold.price_money
        return money.amount if money and not is_typed_in and sold.sellable is not False else None

    def _group(self, use: _Use) -> OptionGroup | None:
        if use.enabled is False or not (group := self._entries.get(use.modifier_list_id)):
            return None
        usual = group.data.range or (0, int(group.data.selection_type == "SINGLE"))
        least, most = use.range or usual
        # A dish that has its own limits needs its own group.
        id = group.id if (least, most) == usual else f"{group.id}.{least}-{most}"
        choices = tuple(
            Choice(f"{id}.{each.id}", each.data.name or "", self._price(each.data) or 0)
            for each in group.parts_at(self._location)
        )
        return OptionGroup(id, group.data.name or "", least, most, choices)
