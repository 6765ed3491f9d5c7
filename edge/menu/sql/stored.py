"""How a whole menu is written.

A record states only the fields that differ from a blank one. An option group is spelt out where it
is first used, and goes by its id after that.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any, TypeVar

from msgspec import UNSET, Struct, UnsetType, structs

from edge.db import values
from edge.menu.model.allergens import Allergen
from edge.menu.model.diets import Diet
from edge.menu.model.menu import Category, CategoryRole, Choice, Item, OptionGroup, Translation

Thing = TypeVar("Thing", Category, Item, OptionGroup, Choice)


class Record(Struct, omit_defaults=True):
    id: str
    name: str | UnsetType = UNSET
    translations: tuple[Translation, ...] | UnsetType = UNSET


class StoredChoice(Record):
    price: int | UnsetType = UNSET
    allergens: tuple[Allergen, ...] | UnsetType | None = UNSET


class StoredGroup(Record):
    min: int | UnsetType = UNSET
    max: int | UnsetType = UNSET
    choices: tuple[StoredChoice, ...] = ()


class StoredItem(Record):
    price: int | UnsetType = UNSET
    cost: int | UnsetType | None = UNSET
    size: str | UnsetType | None = UNSET
    size_of: str | UnsetType | None = UNSET
    parts: tuple[tuple[str, ...], ...] | UnsetType = UNSET
    description: str | UnsetType | None = UNSET
    photo: str | UnsetType | None = UNSET
    allergens: tuple[Allergen, ...] | UnsetType | None = UNSET
    kcal: int | UnsetType | None = UNSET
    diets: tuple[Diet, ...] | UnsetType = UNSET
    last_day: date | UnsetType | None = UNSET
    options: tuple[str | StoredGroup, ...] = ()


class StoredCategory(Record):
    role: CategoryRole | UnsetType | None = UNSET
    items: tuple[StoredItem, ...] = ()


R = TypeVar("R", bound=Record)

BLANK_CHOICE, BLANK_GROUP = Choice("", ""), OptionGroup("", "", 0, 0, ())
BLANK_ITEM, BLANK_CATEGORY = Item("", "", 0), Category("", "", ())
_CHILDREN = ("items", "options", "choices")


def record(kind: type[R], old: Thing, new: Thing, **children: Any) -> R:
    """The fields in which the two differ, apart from what they contain."""
    was = vars(old)
    own = {k: v for k, v in vars(new).items() if v != was[k] and k not in ("id", *_CHILDREN)}
    return kind(new.id, **own | children)


def applied(stored: Record, old: Thing, **children: Any) -> Thing:
    own = {k: v for k, v in structs.asdict(stored).items() if v is not UNSET and k not in _CHILDREN}
    return replace(old, **own | children)


def whole_text(categories: tuple[Category, ...]) -> str:
    return values.json_text(records(categories))


def records(categories: tuple[Category, ...]) -> list[StoredCategory]:
    seen: set[str] = set()

    def category(own: Category) -> StoredCategory:
        items = tuple(stored_item(item, seen) for item in own.items)
        return record(StoredCategory, BLANK_CATEGORY, own, items=items)

    return list(map(category, categories))


def from_whole(text: str) -> tuple[Category, ...]:
    """Format 8 wrote every field, and reads the same way."""
    return from_records(values.from_json(text, list[StoredCategory]))


def from_records(found: list[StoredCategory]) -> tuple[Category, ...]:
    items = items_from([item for category in found for item in category.items], {})
    return tuple(
        applied(c, BLANK_CATEGORY, items=tuple(items[item.id] for item in c.items)) for c in found
    )


def stored_item(item: Item, seen: set[str]) -> StoredItem:
    """`seen` has the groups that need no spelling out, and gains this item's."""
    options = tuple(
        group.id if group.id in seen else _stored_group(group) for group in item.options
    )
    seen.update(group.id for group in item.options)
    return record(StoredItem, BLANK_ITEM, item, **({"options": options} if options else {}))


def items_from(found: Iterable[StoredItem], known: Mapping[str, OptionGroup]) -> dict[str, Item]:
    """A `known` group is used in place of a stored one with its id."""
    found = list(found)
    spelt = (group for item in found for group in item.options if isinstance(group, StoredGroup))
    groups = {group.id: _group_from(group) for group in spelt} | dict(known)

    def options(item: StoredItem) -> tuple[OptionGroup, ...]:
        ids = (group if isinstance(group, str) else group.id for group in item.options)
        return tuple(groups[id] for id in ids if id in groups)

    return {item.id: applied(item, BLANK_ITEM, options=options(item)) for item in found}


def _stored_group(group: OptionGroup) -> StoredGroup:
    choices = tuple(record(StoredChoice, BLANK_CHOICE, choice) for choice in group.choices)
    return record(StoredGroup, BLANK_GROUP, group, choices=choices)


def _group_from(stored: StoredGroup) -> OptionGroup:
    choices = tuple(applied(choice, BLANK_CHOICE) for choice in stored.choices)
    return applied(stored, BLANK_GROUP, choices=choices)
