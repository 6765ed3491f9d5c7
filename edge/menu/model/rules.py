"""What the owner has decided about items and categories. It outlives every version of the menu.

A rule is a field of `ItemRules` or `CategoryRules`. Storage, the API, the console's forms and
inheritance all follow from that field.
"""

from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any, Literal, Self, TypeVar

from msgspec import UNSET, Meta, Struct, UnsetType, defstruct, structs

from edge.core import limits
from edge.core.decoding import Id, Strict, doc
from edge.core.settings import Settings, is_plausible
from edge.menu.model import hours
from edge.menu.model.menu import Menu

Hours = Annotated[
    tuple[Annotated[str, Meta(max_length=100, examples=["Mon-Fri 06:00-11:00"])], ...],
    doc("When it is on sale, by local time. Empty: always.", max_length=limits.TIME_RANGES),
]
Pairings = Annotated[
    tuple[Id, ...],
    doc("Items to suggest with it, the best first, by id or name.", max_length=limits.PAIRINGS),
]


class SoldOut(Struct, frozen=True, omit_defaults=True):
    """A mark that an item, a category or a choice is sold out."""

    since: Annotated[datetime, doc("When it was marked.")]
    for_today: Annotated[bool, doc("The mark ends with that business day.")] = False
    but: Annotated[frozenset[str], doc("Ids of items put back on sale.")] = frozenset()

    def holds(self, today: date, settings: Settings) -> bool:
        ends = self.for_today and is_plausible(self.since)
        return not ends or today <= settings.business_day(self.since)

    def __str__(self) -> str:
        until = "the next business day" if self.for_today else "further notice"
        but = f" (but not {', '.join(sorted(self.but))})" if self.but else ""
        return f"sold out until {until}{but}"


class Pin(Strict, frozen=True, omit_defaults=False):
    """Holds an item at one position in its category."""

    position: Annotated[int, doc("1 is first.", ge=1, le=limits.MENU_DISHES)] = 1
    until: Annotated[date | None, doc("Its last business day. Null: no end.")] = None
    suggest: Annotated[bool, doc("Boards offer the item first too.")] = False

    def holds(self, today: date) -> bool:
        return self.until is None or today <= self.until


class ItemRules(Struct, frozen=True, omit_defaults=True):
    """The owner's rules for one item. A rule that is not set is left out."""

    sold_out: Annotated[SoldOut | None, doc("Set while it is marked sold out.")] = None
    pin: Annotated[Pin | None, doc("Its fixed position. Null means no pin.")] = None
    never_suggest: Annotated[bool, doc("It is kept out of suggestions.")] = False
    hours: Annotated[tuple[str, ...], doc("When it is on sale. Empty: always.")] = ()
    pairings: Annotated[tuple[str, ...], doc("Ids of the items to suggest with it.")] = ()

    def in_force(self, today: date, settings: Settings) -> Self:
        sold_out = self.sold_out if self.sold_out and self.sold_out.holds(today, settings) else None
        pin = self.pin if self.pin and self.pin.holds(today) else None
        return structs.replace(self, sold_out=sold_out, pin=pin)

    def phrases(self, menu: Menu) -> Iterator[str]:
        if self.sold_out:
            yield str(self.sold_out)
        if pin := self.pin:
            also = " and suggested first" if pin.suggest else ""
            yield f"pinned at {pin.position}{also} until {pin.until or 'further notice'}"
        yield from _shared_phrases(self, menu)


class Station(StrEnum):
    """Where dishes are made."""

    KITCHEN = "kitchen"
    BAR = "bar"


class CategoryRules(Struct, frozen=True, omit_defaults=True):
    """The owner's rules for one category. A rule that is not set is left out."""

    fixed: Annotated[bool, doc("Its dishes stay in the owner's order.")] = False
    never_suggest: Annotated[bool, doc("Its dishes are kept out of suggestions.")] = False
    hours: Annotated[tuple[str, ...], doc("When it is on sale. Empty: always.")] = ()
    station: Annotated[Station | None, doc("Where its dishes are made. Null: by its role.")] = None
    sold_out: Annotated[SoldOut | None, doc("Set while all its dishes are sold out.")] = None
    pairings: Annotated[tuple[str, ...], doc("Ids of the items to suggest with its dishes.")] = ()

    def in_force(self, today: date, settings: Settings) -> Self:
        has_run_out = self.sold_out and not self.sold_out.holds(today, settings)
        return structs.replace(self, sold_out=None) if has_run_out else self

    def phrases(self, menu: Menu) -> Iterator[str]:
        if self.sold_out:
            yield str(self.sold_out)
        if self.fixed:
            yield "kept in the owner's order"
        if self.station:
            yield f"made in the {self.station}"
        yield from _shared_phrases(self, menu)


Rules = TypeVar("Rules", ItemRules, CategoryRules)


class MenuRules(Struct, frozen=True):
    """All the owner's rules."""

    owners_order: Annotated[bool, doc("Every new session gets the owner's order.")] = False
    items: Annotated[dict[str, ItemRules], doc("By item id.")] = {}
    categories: Annotated[dict[str, CategoryRules], doc("By category id.")] = {}
    choices: Annotated[dict[str, SoldOut], doc("Those that are sold out, by choice id.")] = {}

    def in_force(self, today: date, settings: Settings) -> Self:
        """What has run out is ignored and never deleted, since the clock may be wrong."""
        marks = {id: mark for id, mark in self.choices.items() if mark.holds(today, settings)}
        items = {id: rules.in_force(today, settings) for id, rules in self.items.items()}
        categories = {id: own.in_force(today, settings) for id, own in self.categories.items()}
        return structs.replace(self, choices=marks).with_items(items).with_categories(categories)

    def with_items(self, changed: Mapping[str, ItemRules]) -> Self:
        items = {id: r for id, r in {**self.items, **changed}.items() if r != ItemRules()}
        return structs.replace(self, items=items)

    def with_categories(self, changed: Mapping[str, CategoryRules]) -> Self:
        kept = {id: r for id, r in {**self.categories, **changed}.items() if r != CategoryRules()}
        return structs.replace(self, categories=kept)

    def after_clock_jump(self, start: datetime, end: datetime, jump: timedelta) -> Self:
        """Marks made between these two readings of a wrong clock move with it."""

        def moved(mark: SoldOut) -> SoldOut:
            is_affected = start <= mark.since <= end
            return structs.replace(mark, since=mark.since + jump) if is_affected else mark

        return self.with_marks(moved)

    def with_marks(self, change: Callable[[SoldOut], SoldOut]) -> Self:
        """With every sold-out mark changed, whatever it is for."""

        def changed(rules: Rules) -> Rules:
            return structs.replace(rules, sold_out=rules.sold_out and change(rules.sold_out))

        return structs.replace(
            self,
            items={id: changed(own) for id, own in self.items.items()},
            categories={id: changed(own) for id, own in self.categories.items()},
            choices={id: change(mark) for id, mark in self.choices.items()},
        )


def _shared_phrases(rules: ItemRules | CategoryRules, menu: Menu) -> Iterator[str]:
    if rules.never_suggest:
        yield "never suggested"
    if rules.hours:
        yield f"on sale {'; '.join(rules.hours)}"
    if rules.pairings:
        yield f"paired with {' and '.join(map(menu.name_of, rules.pairings))}"


Kind = Literal["item", "category", "choice"]  # of what can be sold out


class Until(StrEnum):
    """How long something stays sold out: until the next business day, or until it is put back."""

    NEXT_DAY = "next_day"
    FURTHER_NOTICE = "further_notice"


class _Edit(Strict, frozen=True, kw_only=True):
    hours: Hours | UnsetType = UNSET  # as typed, and so with limits that the stored form lacks
    pairings: Pairings | UnsetType = UNSET

    @property
    def sets_hours(self) -> bool:
        return self.hours is not UNSET and any(map(str.strip, self.hours))

    def applied_to(self, rules: Rules) -> Rules:
        given = {name: value for name, value in structs.asdict(self).items() if value is not UNSET}
        tidy = {} if self.hours is UNSET else {"hours": hours.tidied(self.hours)}
        return structs.replace(rules, **given | tidy)


def _edit_of(rules: type[Rules]) -> Any:
    """Each rule as a field that may be left out. Selling out has calls of its own."""
    apart = "sold_out", *_Edit.__struct_fields__
    plain = (field for field in structs.fields(rules) if field.name not in apart)
    fields = [(field.name, field.type | UnsetType, UNSET) for field in plain]
    return defstruct("Edit", fields, bases=(_Edit,), kw_only=True)


class ItemEdit(_edit_of(ItemRules)):  # type: ignore[misc]
    """A change to an item's rules. What is left out stays as it is."""


class CategoryEdit(_edit_of(CategoryRules)):  # type: ignore[misc]
    """A change to a category's rules. What is left out stays as it is."""


def passed_on(
    rules: MenuRules,
    before: Menu,
    after: Menu,
    new_ids: Mapping[str, str],
    gone: Mapping[str, set[str]],
) -> MenuRules:
    """The rules for a reshaped menu, so that no new id, size or category lifts one.

    `gone` has the items of each category that has left the menu, as it last stood.
    """
    rules = rules.with_marks(lambda mark: _with_new_ids(mark, new_ids))
    rules = rules.with_categories({id: _paired(r, new_ids) for id, r in rules.categories.items()})
    own = {id: r for id, r in rules.items.items() if id not in new_ids.values()}
    items = {new_ids.get(id, id): _paired(r, new_ids) for id, r in own.items()}
    sizes = dict(_new_sizes(items, before, after, new_ids))
    moved = {old: {new_ids.get(id, id) for id in ids} for old, ids in gone.items()}
    categories = dict(_new_categories(rules.categories, before, after, moved))
    return structs.replace(rules, items=items).with_items(sizes).with_categories(categories)


def _with_new_ids(mark: SoldOut, new_ids: Mapping[str, str]) -> SoldOut:
    return structs.replace(mark, but=frozenset(new_ids.get(id, id) for id in mark.but))


def _paired(rules: Rules, new_ids: Mapping[str, str]) -> Rules:
    return structs.replace(rules, pairings=tuple(new_ids.get(id, id) for id in rules.pairings))


def _new_sizes(
    rules: Mapping[str, ItemRules], before: Menu, after: Menu, new_ids: Mapping[str, str]
) -> Iterator[tuple[str, ItemRules]]:
    """A new size has each rule that all the dish's earlier sizes had, but for a pin.

    If none of those is left, the new ones stand in for the dish of that name that has gone.
    """
    old_ids = {new_ids.get(id, id): id for id in before.items}
    gone = {before.product_keys[old]: old for id, old in old_ids.items() if id not in after.items}
    for id in (id for id in after.items if id not in old_ids and id not in rules):
        kept = (old_ids[size] for size in after.sizes_of(id) if size in old_ids)
        if old := next(kept, gone.get(after.product_keys[id])):
            sizes = [rules.get(new_ids.get(s, s), ItemRules()) for s in before.sizes_of(old)]
            first = structs.asdict(structs.replace(sizes[0], pin=None)).items()
            yield id, ItemRules(**{n: v for n, v in first if all(getattr(r, n) for r in sizes)})


def _new_categories(
    rules: Mapping[str, CategoryRules], before: Menu, after: Menu, gone: Mapping[str, set[str]]
) -> Iterator[tuple[str, CategoryRules]]:
    """A new category is an old one, renamed or split, if they have half of either in common."""
    known = {*(category.id for category in before.categories), *rules}
    for category in (category for category in after.categories if category.id not in known):
        items = {item.id for item in category.items}
        for old in sorted(gone.keys() & rules.keys()):
            if 2 * len(items & gone[old]) >= min(len(items), len(gone[old])):
                yield category.id, rules[old]
