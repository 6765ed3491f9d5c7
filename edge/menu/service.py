"""Changing the owner's rules. The API and the command line both come through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from msgspec import structs

from edge.core.errors import BadInput
from edge.core.settings import Settings, is_plausible, origin, restaurant_name
from edge.db import Tx, changes, restaurant
from edge.db.changes import Detail
from edge.menu.model.menu import Item, Menu, category_called, items_called
from edge.menu.model.rules import (
    CategoryEdit,
    CategoryRules,
    ItemEdit,
    ItemRules,
    MenuRules,
    SoldOut,
    Until,
)
from edge.menu.sql import menus


@dataclass
class Editor:
    """Each method answers with what now holds, in the words of the log."""

    tx: Tx
    who: str
    now: datetime

    def sell_out(self, name: str, until: Until) -> list[str]:
        for_today = until is Until.NEXT_DAY and is_plausible(self.now)
        mark = SoldOut(self.now, for_today)

        def marked(rules: ItemRules) -> ItemRules:
            same = rules.sold_out and structs.replace(rules.sold_out, since=self.now) == mark
            return rules if same else structs.replace(rules, sold_out=mark)

        return [self._change_item(item, marked) for item in items_called(self._menu, name)]

    def put_on_sale(self, name: str) -> list[str]:
        said = []
        for item in items_called(self._menu, name):
            self._except_from_its_dish(item)
            said.append(self._change_item(item, lambda r: structs.replace(r, sold_out=None)))
        return said

    def edit_item(self, name: str, edit: ItemEdit) -> list[str]:
        if edit.pin and not edit.pin.holds(self._today):
            raise BadInput(
                "pin_ended",
                "{day} has passed; today is {today}",
                field="pin.until",
                day=edit.pin.until,
                today=self._today,
            )
        return [
            self._change_item(item, lambda rules: structs.replace(rules, **edit.given()))
            for item in items_called(self._menu, name)
        ]

    def edit_category(self, name: str, edit: CategoryEdit) -> list[str]:
        category, house = category_called(self._menu, name), menus.current_rules(self.tx)
        before, subject = (
            house.categories.get(category.id, CategoryRules()),
            f"Category {category.name}",
        )
        after = structs.replace(before, **edit.given())
        house = house.with_categories({category.id: after})
        return [self._save(house, sentence(subject, after), _detail(subject, before, after))]

    def rules_of(self, item: str) -> ItemRules:
        """Its own, as far as they are in force."""
        own = menus.current_rules(self.tx).items.get(item, ItemRules())
        return own.in_force(self._today, self._settings)

    def use_owners_order(self, on: bool) -> list[str]:
        house = structs.replace(menus.current_rules(self.tx), owners_order=on)
        what = "the owner's order, outside the experiment" if on else "their arm's order"
        return [self._save(house, f"New sessions get {what}.")]

    def set_name(self, typed: str) -> None:
        if (name := restaurant_name(typed)) != (old := self._settings.name):
            restaurant.set_name(self.tx, name)
            said = f"The restaurant is called {name}." if name else "The restaurant has no name."
            self.log(said, [Detail("Restaurant", "name", old or "none", name or "none")])

    def allow_origins(self, typed: str) -> None:
        if set(allowed := origins_in(typed)) != set(before := restaurant.origins(self.tx)):
            restaurant.set_origins(self.tx, allowed)
            old, new = (", ".join(sites) or "none" for sites in (before, allowed))
            self.log(
                f"Web sites that may call the API: {new}.", [Detail("API", "web sites", old, new)]
            )

    def log(self, what: str, details: Sequence[Detail] = (), menu: int | None = None) -> None:
        changes.log(self.tx, self.now, self.who, what, details, menu)

    def _change_item(self, item: Item, change: Callable[[ItemRules], ItemRules]) -> str:
        house = menus.current_rules(self.tx)
        before = self.rules_of(item.id)
        said = sentence(item.name, after := change(before))
        if after == before:
            return said
        return self._save(
            house.with_items({item.id: after}), said, _detail(item.name, before, after)
        )

    def _except_from_its_dish(self, item: Item) -> None:
        """One size can come back while the dish as a whole stays sold out."""
        house = menus.current_rules(self.tx)
        excepted = {
            id: structs.replace(rules, sold_out=structs.replace(mark, but=mark.but | {item.id}))
            for id, rules in house.in_force(self._today, self._settings).items.items()
            if (mark := rules.sold_out) and id != item.id and item.id in self._menu.with_sizes(id)
        }
        self._save(house.with_items(excepted), f"{item.name}: on sale, apart from its other sizes.")

    def _save(self, house: MenuRules, said: str, *details: Detail) -> str:
        if house != menus.current_rules(self.tx):
            menus.put_rules(self.tx, house)
            self.log(said, details)
        return said

    @cached_property
    def _menu(self) -> Menu:
        return menus.current(self.tx)

    @cached_property
    def _settings(self) -> Settings:
        return restaurant.settings(self.tx)

    @property
    def _today(self) -> date:
        return self._settings.business_day(self.now)


def origins_in(typed: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(origin, typed.replace(",", " ").split())))


def _detail(subject: str, *both: ItemRules | CategoryRules) -> Detail:
    return Detail(subject, "rules", *(", ".join(rules.phrases()) or "none" for rules in both))


def sentence(subject: str, rules: ItemRules | CategoryRules) -> str:
    return f"{subject}: {', '.join(rules.phrases()) or 'on sale, with no rules'}."
