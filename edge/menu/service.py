"""Changing the owner's rules. The API, the console and the commands all come through here."""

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
    Rules,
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

        return [self._change_item(item, marked) for item in items_called(self.menu, name)]

    def put_on_sale(self, name: str) -> list[str]:
        sentences = []
        for item in items_called(self.menu, name):
            self._except_from_its_dish(item)
            sentences.append(self._change_item(item, lambda r: structs.replace(r, sold_out=None)))
        return sentences

    def edit_item(self, name: str, edit: ItemEdit) -> list[str]:
        if edit.pin and not edit.pin.holds(self._today):
            raise BadInput(
                "pin_ended",
                "{day} has passed; today is {today}",
                field="pin.until",
                day=edit.pin.until,
                today=self._today,
            )
        return [self._change_item(item, edit.applied_to) for item in items_called(self.menu, name)]

    def edit_category(self, name: str, edit: CategoryEdit) -> list[str]:
        category = category_called(self.menu, name)
        before = self._rules.categories.get(category.id, CategoryRules())
        rules = self._rules.with_categories({category.id: (after := edit.applied_to(before))})
        return [self._change(rules, f"Category {category.name}", before, after)]

    def rules_of(self, item: str) -> ItemRules:
        """Its own, as far as they are in force."""
        return self._rules.items.get(item, ItemRules()).in_force(self._today, self.settings)

    def use_owners_order(self, on: bool) -> list[str]:
        rules = structs.replace(self._rules, owners_order=on)
        what = "the owner's order, outside the experiment" if on else "their arm's order"
        return [self._save(rules, f"New sessions get {what}.")]

    def set_name(self, typed: str) -> None:
        if (name := restaurant_name(typed)) != (old := self.settings.name):
            restaurant.set_name(self.tx, name)
            what = f"The restaurant is called {name}." if name else "The restaurant has no name."
            self.log(what, [Detail("Restaurant", "name", old or "none", name or "none")])

    def allow_origins(self, typed: str) -> None:
        if set(allowed := origins_in(typed)) != set(before := restaurant.origins(self.tx)):
            restaurant.set_origins(self.tx, allowed)
            old, new = (", ".join(sites) or "none" for sites in (before, allowed))
            detail = Detail("API", "web sites", old, new)
            self.log(f"Web sites that may call the API: {new}.", [detail])

    def log(self, what: str, details: Sequence[Detail] = (), menu: int | None = None) -> None:
        changes.log(self.tx, self.now, self.who, what, details, menu)

    def _change_item(self, item: Item, change: Callable[[ItemRules], ItemRules]) -> str:
        after = change(before := self.rules_of(item.id))
        return self._change(self._rules.with_items({item.id: after}), item.name, before, after)

    def _change(self, rules: MenuRules, subject: str, before: Rules, after: Rules) -> str:
        old, new = (", ".join(own.phrases()) or "none" for own in (before, after))
        what, detail = sentence(subject, after), Detail(subject, "rules", old, new)
        return what if after == before else self._save(rules, what, detail)

    def _except_from_its_dish(self, item: Item) -> None:
        """One size can come back while the dish as a whole stays sold out."""
        excepted = {
            id: structs.replace(rules, sold_out=structs.replace(mark, but=mark.but | {item.id}))
            for id, rules in self._rules.in_force(self._today, self.settings).items.items()
            if (mark := rules.sold_out) and id != item.id and item.id in self.menu.with_sizes(id)
        }
        what = f"{item.name}: on sale, apart from its other sizes."
        self._save(self._rules.with_items(excepted), what)

    def _save(self, rules: MenuRules, what: str, *details: Detail) -> str:
        if rules != self._rules:
            menus.put_rules(self.tx, rules)
            self.log(what, details)
        return what

    @property
    def menu(self) -> Menu:
        return menus.current(self.tx)

    @property
    def _rules(self) -> MenuRules:
        return menus.current_rules(self.tx)

    @cached_property
    def settings(self) -> Settings:
        return restaurant.settings(self.tx)

    @property
    def _today(self) -> date:
        return self.settings.business_day(self.now)


def origins_in(typed: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(origin, typed.replace(",", " ").split())))


def sentence(subject: str, rules: ItemRules | CategoryRules) -> str:
    return f"{subject}: {', '.join(rules.phrases()) or 'on sale, with no rules'}."
