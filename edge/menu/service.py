"""Changing the owner's rules. The API, the console and the commands all come through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, partial

from msgspec import structs

from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.settings import Settings, is_plausible, origin, restaurant_name
from edge.db import Tx, changes, restaurant
from edge.db.changes import Detail
from edge.menu import locks
from edge.menu.model.availability import Availability, AvailabilityCache
from edge.menu.model.effects import in_words, of_hours, of_selling_out
from edge.menu.model.lookup import category_called, choices_called, items_called
from edge.menu.model.menu import Category, Choice, Item, Menu
from edge.menu.model.pairings import pairable
from edge.menu.model.rules import (
    CategoryEdit,
    CategoryRules,
    ItemEdit,
    ItemRules,
    Kind,
    MenuRules,
    Rules,
    SoldOut,
    Until,
)
from edge.menu.sql import menus, rule_changes


@dataclass
class Editor:
    """Each method answers with what now holds, in the words of the log."""

    tx: Tx
    who: str
    now: datetime

    def sell_out(self, name: str, until: Until) -> list[str]:
        return self.mark("item", name, until)

    def put_on_sale(self, name: str) -> list[str]:
        return self.mark("item", name, None)

    def mark(self, kind: Kind, name: str, until: Until | None) -> list[str]:
        """Sells out an item, a category or a choice. Without `until`, puts it back on sale."""
        also = in_words(of_selling_out(self.availability, kind, name) if until else [])
        marked = partial(self._marked, until=until)
        if kind == "category":
            return [self._change_category(category_called(self.menu, name), marked), *also]
        if kind == "choice":
            return [*(self._mark_choice(c, until) for c in choices_called(self.menu, name)), *also]
        items = items_called(self.menu, name)
        for item in () if until else items:
            self._except_from_other_marks(item)
        return [*(self._change_item(item, marked) for item in items), *also]

    def edit_item(self, name: str, edit: ItemEdit) -> list[str]:
        if edit.pin and not edit.pin.holds(self.today):
            raise BadInput(
                "pin_ended",
                "{day} has passed; today is {today}",
                field="pin.until",
                day=edit.pin.until,
                today=self.today,
            )
        also = in_words(of_hours(self.menu, "item", name) if edit.sets_hours else [])
        items = items_called(self.menu, name)
        if edit.pairings:
            had = self.rules_of(items[0].id).pairings
            edit = structs.replace(edit, pairings=pairable(self.menu, edit.pairings, had, items[0]))
        return [*(self._change_item(item, edit.applied_to) for item in items), *also]

    def edit_category(self, name: str, edit: CategoryEdit) -> list[str]:
        also = in_words(of_hours(self.menu, "category", name) if edit.sets_hours else [])
        category = category_called(self.menu, name)
        if edit.pairings:
            had = self._rules.categories.get(category.id, CategoryRules()).pairings
            edit = structs.replace(edit, pairings=pairable(self.menu, edit.pairings, had))
        return [self._change_category(category, edit.applied_to), *also]

    def rules_of(self, item: str) -> ItemRules:
        """Its own, as far as they are in force."""
        return self._rules.items.get(item, ItemRules()).in_force(self.today, self.settings)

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

    def _marked(self, rules: Rules, until: Until | None) -> Rules:
        if not until:
            return structs.replace(rules, sold_out=None)
        mark = SoldOut(self.now, until is Until.NEXT_DAY and is_plausible(self.now))
        same = rules.sold_out and structs.replace(rules.sold_out, since=self.now) == mark
        return rules if same else structs.replace(rules, sold_out=mark)

    def _change_item(self, item: Item, change: Callable[[ItemRules], ItemRules]) -> str:
        after = change(before := self.rules_of(item.id))
        rules = self._rules.with_items({item.id: after})
        return self._change(rules, told_apart(self.menu, item), before, after)

    def _change_category(
        self, category: Category, change: Callable[[CategoryRules], CategoryRules]
    ) -> str:
        after = change(before := self._in_force.categories.get(category.id, CategoryRules()))
        rules = self._rules.with_categories({category.id: after})
        return self._change(rules, f"Category {category.name}", before, after)

    def _mark_choice(self, choice: Choice, until: Until | None) -> str:
        after = self._marked(before := ItemRules(self._in_force.choices.get(choice.id)), until)
        marks = {**self._rules.choices, choice.id: after.sold_out}
        rules = structs.replace(self._rules, choices={id: m for id, m in marks.items() if m})
        return self._change(rules, choice_subject(self.menu, choice), before, after)

    def _change(self, rules: MenuRules, subject: str, before: Rules, after: Rules) -> str:
        old, new = (", ".join(own.phrases(self.menu)) or "none" for own in (before, after))
        what, detail = sentence(self.menu, subject, after), Detail(subject, "rules", old, new)
        return what if after == before else self._save(rules, what, detail)

    def _except_from_other_marks(self, item: Item) -> None:
        """One item can come back while the rest of its dish, or of its category, stays sold out."""
        menu, rules = self.menu, self._in_force
        dishes = {
            id: _excepting(own, {item.id})
            for id, own in rules.items.items()
            if own.sold_out and id != item.id and item.id in menu.with_sizes(id)
        }
        what = f"{told_apart(menu, item)}: on sale, apart from"
        self._save(self._rules.with_items(dishes), f"{what} its other sizes.")
        categories = {
            id: _excepting(own, menu.with_sizes(item.id))
            for id, own in rules.categories.items()
            if own.sold_out and item.id in menu.under(id)
        }
        self._save(self._rules.with_categories(categories), f"{what} the rest of its category.")

    def _save(self, rules: MenuRules, what: str, *details: Detail) -> str:
        if rules != (before := self._rules):
            locks.require_rules_allowed(self.tx, before, rules, self.today)
            menus.put_rules(self.tx, rules)
            self.log(what, details)
            rule_changes.note(self.tx, before, rules)
        return what

    @property
    def menu(self) -> Menu:
        return menus.current(self.tx)

    @property
    def _rules(self) -> MenuRules:
        return menus.current_rules(self.tx)

    @property
    def _in_force(self) -> MenuRules:
        return self._rules.in_force(self.today, self.settings)

    @property
    def availability(self) -> Availability:
        return AvailabilityCache(self.menu, self._rules, self.settings).at(self.now)

    @cached_property
    def settings(self) -> Settings:
        return restaurant.settings(self.tx)

    @property
    def today(self) -> date:
        return self.settings.business_day(self.now)


def _excepting(rules: Rules, items: set[str]) -> Rules:
    mark = rules.sold_out and structs.replace(rules.sold_out, but=rules.sold_out.but | items)
    return structs.replace(rules, sold_out=mark)


def origins_in(typed: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(origin, typed.replace(",", " ").split())))


def sentence(menu: Menu, subject: str, rules: ItemRules | CategoryRules) -> str:
    return f"{subject}: {', '.join(rules.phrases(menu)) or 'on sale, with no rules'}."


def told_apart(menu: Menu, item: Item) -> str:
    """Its name, with its category and id if another item has that name too."""
    if sum(slug(other.name) == slug(item.name) for other in menu.items.values()) < 2:
        return item.name
    return f"{item.name} in {menu.homes[item.id].name} (id {item.id})"


def choice_subject(menu: Menu, choice: Choice) -> str:
    group = next(group for group in menu.groups.values() if choice in group.choices)
    return f"Choice {choice.name} of {group.name}"
