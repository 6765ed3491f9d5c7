"""What the owner has decided about items and categories. It outlives every version of the menu."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any, Self

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from edge.core import limits
from edge.core.decoding import Strict
from edge.core.settings import Settings, is_plausible
from edge.menu.model import hours

Hours = Annotated[
    tuple[Annotated[str, Meta(max_length=100, examples=["Mon-Fri 06:00-11:00"])], ...],
    Meta(max_length=limits.HOURS_STRETCHES, description="An empty list means always."),
]


class SoldOut(Struct, frozen=True, omit_defaults=True):
    """`but` lists the dish's sizes that were put back on sale since."""

    since: datetime
    for_today: bool = False
    but: frozenset[str] = frozenset()

    def holds(self, today: date, settings: Settings) -> bool:
        ends = self.for_today and is_plausible(self.since)
        return not ends or today <= settings.business_day(self.since)


class Pin(Strict, frozen=True, omit_defaults=False):
    """`until` is its last business day. With `suggest`, boards offer the item first too."""

    position: Annotated[int, Meta(ge=1, le=limits.MENU_DISHES)] = 1
    until: date | None = None
    suggest: bool = False

    def holds(self, today: date) -> bool:
        return self.until is None or today <= self.until


class ItemRules(Struct, frozen=True, omit_defaults=True):
    sold_out: SoldOut | None = None
    pin: Pin | None = None
    never_suggest: bool = False
    hours: tuple[str, ...] = ()

    def in_force(self, today: date, settings: Settings) -> Self:
        sold_out = self.sold_out if self.sold_out and self.sold_out.holds(today, settings) else None
        pin = self.pin if self.pin and self.pin.holds(today) else None
        return structs.replace(self, sold_out=sold_out, pin=pin)

    def phrases(self) -> Iterator[str]:
        if mark := self.sold_out:
            until = "the next business day" if mark.for_today else "further notice"
            but = f" (but not {', '.join(sorted(mark.but))})" if mark.but else ""
            yield f"sold out until {until}{but}"
        if pin := self.pin:
            also = " and suggested first" if pin.suggest else ""
            yield f"pinned at {pin.position}{also} until {pin.until or 'further notice'}"
        yield from _shared_phrases(self)


class CategoryRules(Struct, frozen=True, omit_defaults=True):
    fixed: bool = False
    never_suggest: bool = False
    hours: tuple[str, ...] = ()

    def phrases(self) -> Iterator[str]:
        if self.fixed:
            yield "kept in the owner's order"
        yield from _shared_phrases(self)


class MenuRules(Struct, frozen=True):
    """With `owners_order`, every new session gets the owner's order."""

    owners_order: bool = False
    items: dict[str, ItemRules] = {}
    categories: dict[str, CategoryRules] = {}

    def in_force(self, today: date, settings: Settings) -> Self:
        """What has run out is passed over and never deleted, since the clock may be wrong."""
        return self.with_items({id: r.in_force(today, settings) for id, r in self.items.items()})

    def with_items(self, changed: Mapping[str, ItemRules]) -> Self:
        items = {id: r for id, r in {**self.items, **changed}.items() if r != ItemRules()}
        return structs.replace(self, items=items)

    def with_categories(self, changed: Mapping[str, CategoryRules]) -> Self:
        every = {**self.categories, **changed}
        return structs.replace(
            self, categories={id: r for id, r in every.items() if r != CategoryRules()}
        )

    def after_clock_jump(self, start: datetime, end: datetime, jump: timedelta) -> Self:
        """Marks made between these two readings of a wrong clock move with it."""
        return self.with_items(
            {
                id: structs.replace(rules, sold_out=structs.replace(mark, since=mark.since + jump))
                for id, rules in self.items.items()
                if (mark := rules.sold_out) and start <= mark.since <= end
            }
        )


def _shared_phrases(rules: ItemRules | CategoryRules) -> Iterator[str]:
    if rules.never_suggest:
        yield "never suggested"
    if rules.hours:
        yield f"on sale {'; '.join(rules.hours)}"


class Until(StrEnum):
    NEXT_DAY = "next_day"
    FURTHER_NOTICE = "further_notice"


class _Edit(Strict, frozen=True, kw_only=True):
    never_suggest: bool | UnsetType = UNSET
    hours: Hours | UnsetType = UNSET

    def given(self) -> dict[str, Any]:
        given = {name: value for name, value in structs.asdict(self).items() if value is not UNSET}
        return given if self.hours is UNSET else given | {"hours": hours.tidied(self.hours)}


class ItemEdit(_Edit, frozen=True):
    """What is left out stays as it is."""

    pin: Pin | UnsetType | None = UNSET


class CategoryEdit(_Edit, frozen=True):
    """What is left out stays as it is. `fixed` keeps its dishes in the owner's order."""

    fixed: bool | UnsetType = UNSET
