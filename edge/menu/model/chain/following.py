"""A store's menu follows head office's: a three-way merge with what head office held before.

1. A value is head office's, unless the store has changed it and that setting is open.
2. A store may fill in a text, photo, cost or calorie count that head office leaves empty.
3. Allergens are head office's, and any that the store has added.
4. What head office never listed is the store's own, and stays.
5. Where head office lists something for the first time, each value that it has takes the lead.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from msgspec import structs

from edge.core.names import slug
from edge.menu.model import later_allergens
from edge.menu.model.allergens import Allergens
from edge.menu.model.chain.terms import RULE_SETTINGS, Held, Setting
from edge.menu.model.edits.categories import renamed
from edge.menu.model.fields import Fields, fields_of, item_from
from edge.menu.model.menu import Category, Choice, Item, Menu, OptionGroup
from edge.menu.model.merge import in_order
from edge.menu.model.rules import CategoryRules, ItemRules, MenuRules, Rules

Food = TypeVar("Food", Item, Choice)
Entry = TypeVar("Entry", Choice, OptionGroup, Category)

_OF_ITEMS = {
    "price": Setting.PRICES,
    "cost": Setting.COSTS,
    "photo": Setting.PHOTOS,
    "options": Setting.OPTIONS,
    "parts": Setting.OPTIONS,
    "kcal": Setting.LABELS,
    "diets": Setting.LABELS,
    "last_day": Setting.DISHES,
}
_NEVER_FILLED_IN = {"options", "parts", "diets", "last_day"}


def namesakes(held: Menu, own: Menu, new: Menu) -> dict[str, str]:
    """The store's id to head office's, where head office brings a dish that has one's name."""
    going = [item for id, item in own.items.items() if id not in new.items]
    coming = [
        item for id, item in new.items.items() if id not in own.items and id not in held.items
    ]
    counts = Counter(slug(item.name) for item in (*going, *coming))
    ids = {slug(item.name): item.id for item in coming}
    return {i.id: ids[name] for i in going if (name := slug(i.name)) in ids and counts[name] == 2}


class Following:
    """All three menus must use the same ids. `replaced` are dishes of the store's that may go."""

    def __init__(self, held: Held, own: Menu, new: Held, replaced: Collection[str] = ()) -> None:
        self._old, self._own, self._new, self._open = held.menu, own, new.menu, new.open
        self.held, self.added = held, _added_allergens(held, own, new.menu)
        self._groups = {id: self._group(group) for id, group in new.menu.groups.items()}
        gone = {*held.menu.items, *replaced}
        items = {id: item for id, item in own.items.items() if id not in gone}
        items |= {id: self._item(i) for id, i in new.menu.items.items() if self._is_listed(id)}
        self.menu = self._with_new_sizes(Menu(0, self._arranged(items)))

    def _is_listed(self, id: str) -> bool:
        is_taken_off = id in self._old.items and id not in self._own.items
        return not (is_taken_off and Setting.DISHES in self._open)

    def _item(self, new: Item) -> Item:
        old, own = self._old.items.get(new.id), self._own.items.get(new.id)
        is_unchanged = own and old and _with_group_ids(own) == _with_group_ids(old)
        if own and is_unchanged and new is old:  # as nearly all are, when an edit is checked
            return own
        if own and not is_unchanged:
            own = own if old else replace(own, last_day=None)  # a special has joined the menu
            before, ours, theirs = _fields(old) if old else None, _fields(own), _fields(new)
            fields = {
                name: _value(
                    before, ours, theirs, name, _OF_ITEMS.get(name, Setting.TEXTS), self._open
                )
                for name in ours | theirs
            }
            known = self._own.groups | self._new.groups
            groups = tuple(known[id] for id in fields["options"] or ())
            merged = item_from(new.id, fields | {"options": groups})
            new = replace(merged, allergens=new.allergens)
        return self._with_added(new, own)

    def _group(self, new: OptionGroup) -> OptionGroup:
        old, own = self._old.groups.get(new.id), self._own.groups.get(new.id)
        choices = {choice.id: self._choice(choice) for choice in new.choices}
        if old and own and Setting.OPTIONS in self._open:
            had, has = ([choice.id for choice in group.choices] for group in (old, own))
            names = {choice.name.casefold() for choice in new.choices}
            extra = (c for c in own.choices if c.id not in had and c.name.casefold() not in names)
            sent, listed = list(choices), {choice.id: choice for choice in extra} | choices
            members = listed.keys() - (set(had) - set(has))
            if len(members) >= max(new.min, own.min, 1):
                choices = {id: listed[id] for id in in_order(members, had, sent, has)}
                is_limited = (own.min, own.max) != (old.min, old.max)
                new = replace(new, min=own.min, max=own.max) if is_limited else new
        merged = replace(self._named(old, own, new), choices=tuple(choices.values()))
        return own if own and own == merged else merged  # the same object is quicker to compare

    def _choice(self, new: Choice) -> Choice:
        old, own = self._old.choices.get(new.id), self._own.choices.get(new.id)
        if old and own and own.price != old.price and Setting.PRICES in self._open:
            new = replace(new, price=own.price)
        return self._with_added(self._named(old, own, new), own)

    def _named(self, old: Entry | None, own: Entry | None, new: Entry) -> Entry:
        if own is None:
            return new
        sides = vars(old) if old else None, vars(own), vars(new)
        name, words = (
            _value(*sides, n, Setting.TEXTS, self._open) for n in ("name", "translations")
        )
        return replace(new, name=name, translations=words)

    def _with_added(self, new: Food, own: Food | None) -> Food:
        """Where head office does not know the allergens, a store that has entered them does."""
        added = self.added.get(new.id, frozenset())
        if new.allergens is not None:
            return (
                replace(new, allergens=tuple(sorted(added.union(new.allergens)))) if added else new
            )
        old = self._old.entries.get(new.id)
        is_entered = own is not None and (added or old is None or old.allergens is None)
        return replace(new, allergens=own.allergens) if own and is_entered else new

    def _with_new_sizes(self, menu: Menu) -> Menu:
        """A size that is new to the store has what the store added to the dish's others."""
        new = (
            i.id
            for i in menu.items.values()
            if i.id not in self._own.items and i.allergens is not None
        )
        lacking = {
            id: found
            for id in new
            if (found := frozenset().union(*(self.added.get(s, ()) for s in menu.sizes_of(id))))
        }
        return later_allergens.adding(menu, lacking) if lacking else menu

    def _arranged(self, items: Mapping[str, Item]) -> tuple[Category, ...]:
        ids = renamed(self._old, self._new)
        old, own, new = (
            {moved.get(c.id, c.id): c for c in menu.categories}
            for menu, moved in ((self._old, ids), (self._own, ids), (self._new, {}))
        )
        members: dict[str, set[str]] = {}
        homes = [_homes(categories) for categories in (old, own, new)]
        for id in items:
            before, ours, theirs = (found.get(id) for found in homes)
            is_moved = before and ours and ours != before and Setting.ORDER in self._open
            for home in (ours if is_moved else theirs or ours) or ():
                members.setdefault(home, set()).add(id)
        # A store's own category stays though it is empty, and so does one that it has emptied.
        empty = (id for id, c in own.items() if not c.items and (id in new or id not in old))
        found = {}
        for id in self._in_order({*members, *empty}, list(old), list(own), list(new)):
            sides = ([item.id for item in s[id].items] if id in s else [] for s in (old, own, new))
            listed = (
                self._with_groups(items[i]) for i in self._in_order(members.get(id, ()), *sides)
            )
            category = self._named(old.get(id), own.get(id), new[id]) if id in new else own[id]
            found[id] = replace(category, items=tuple(listed), role=self._role(id, old, own, new))
        return tuple(found.values())

    def _role(self, id: str, *sides: Mapping[str, Category]) -> Any:
        old, own, new = (vars(side[id]) if id in side else None for side in sides)
        if not (own and new):
            return (own or new or {})["role"]
        return _value(old, own, new, "role", Setting.ORDER, self._open)

    def _in_order(self, members: Collection[str], *sides: Sequence[str]) -> list[str]:
        old, own, new = sides
        if own == new:
            return [id for id in new if id in members]
        if old and Setting.ORDER in self._open:
            return in_order(members, old, new, own)
        return in_order(members, (), own, new)

    def _with_groups(self, item: Item) -> Item:
        """A special may share a group with head office's dishes."""
        groups = tuple(self._groups.get(group.id, group) for group in item.options)
        return item if groups == item.options else replace(item, options=groups)


def followed_rules(
    held: Held, own: MenuRules, new: Held, in_force: Callable[[MenuRules], MenuRules]
) -> MenuRules:
    """A pin that has run out is no change of the store's, whether or not it is still stored."""
    old, current = in_force(held.rules), in_force(own)

    def merged(stored: Rules, before: Rules | None, ours: Rules, theirs: Rules) -> Rules:
        sides = (
            structs.asdict(before) if before else None,
            structs.asdict(ours),
            structs.asdict(theirs),
        )
        values = {
            name: _value(*sides, name, setting, new.open)
            for name, setting in RULE_SETTINGS.items()
            if name in sides[1]
        }
        return structs.replace(stored, **values)

    items, categories = {}, {}
    for id in sorted((own.items.keys() | new.rules.items.keys()) & new.menu.items.keys()):
        stored, before, ours, theirs = (
            r.items.get(id, ItemRules()) for r in (own, old, current, new.rules)
        )
        items[id] = merged(stored, before if id in held.menu.items else None, ours, theirs)
    had = {category.id for category in held.menu.categories}
    for id in (category.id for category in new.menu.categories):
        sides = [r.categories.get(id, CategoryRules()) for r in (own, old, current, new.rules)]
        categories[id] = merged(sides[0], sides[1] if id in had else None, sides[2], sides[3])
    return own.with_items(items).with_categories(categories)


def _value(
    old: Fields | None, own: Fields, new: Fields, name: str, setting: Setting, open: Collection[str]
) -> Any:
    ours, theirs = own.get(name), new.get(name)
    if old is None and not _is_empty(theirs):
        return theirs
    before = theirs if old is None else old.get(name)
    is_gap = _is_empty(before) and _is_empty(theirs)
    may_fill = is_gap and name not in _NEVER_FILLED_IN and name not in RULE_SETTINGS
    return ours if ours != before and (setting in open or may_fill) else theirs


def _is_empty(value: object) -> bool:
    """A price of 0 is a value."""
    return value is None or value is False or value == ()


def _with_group_ids(item: Item) -> Fields:
    return vars(item) | {"options": [group.id for group in item.options]}


def _fields(item: Item) -> Fields:
    return fields_of(item) | {"options": tuple(group.id for group in item.options) or None}


def _homes(categories: Mapping[str, Category]) -> dict[str, set[str]]:
    homes: dict[str, set[str]] = {}
    for id, category in categories.items():
        for item in category.items:
            homes.setdefault(item.id, set()).add(id)
    return homes


def _added_allergens(held: Held, own: Menu, new: Menu) -> dict[str, Allergens]:
    """By item or choice. It outlasts a time off the menu, or in which head office lists it too."""
    found = dict(held.added)
    for id, entry in own.entries.items():
        if theirs := held.menu.entries.get(id) or new.entries.get(id):
            has = frozenset(entry.allergens or ())
            found[id] = has.difference(theirs.allergens or ()) | (has & found.get(id, frozenset()))
    return {id: added for id, added in found.items() if added}
