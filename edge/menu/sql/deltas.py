"""A menu version as its difference from the one before, so that an edit stores only itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, Generic, NamedTuple

from msgspec import Struct

from edge.menu.model.menu import Category, Item, Menu, OptionGroup
from edge.menu.sql import stored
from edge.menu.sql.stored import (
    R,
    StoredCategory,
    StoredChoice,
    StoredGroup,
    StoredItem,
    Thing,
    applied,
    record,
)


class Splice(NamedTuple):
    """In a list of ids, these take the place of those from `start` up to `end`."""

    start: int
    end: int
    ids: list[str]


class Changed(Struct, Generic[R], omit_defaults=True):
    """Of one kind of record. `lists` has, by record, what changed in the ids that it contains."""

    new: list[R] = []
    edited: list[R] = []
    lists: dict[str, list[Splice]] = {}


class Delta(Struct, omit_defaults=True):
    order: list[Splice] = []  # of the categories
    categories: Changed[StoredCategory] | None = None
    items: Changed[StoredItem] | None = None
    groups: Changed[StoredGroup] | None = None
    choices: Changed[StoredChoice] | None = None


def between(before: Menu, after: Menu) -> Delta:
    old, new = ({category.id: category for category in m.categories} for m in (before, after))
    return Delta(
        _splices(list(old), list(new)),
        _changed(StoredCategory, stored.BLANK_CATEGORY, old, new),
        _changed(StoredItem, stored.BLANK_ITEM, before.items, after.items),
        _changed(StoredGroup, stored.BLANK_GROUP, before.groups, after.groups),
        _changed(StoredChoice, stored.BLANK_CHOICE, before.choices, after.choices),
    )


def apply(menu: Menu, deltas: Iterable[Delta]) -> tuple[Category, ...]:
    """What no delta touches stays the same object, so that versions share their memory."""
    order = [category.id for category in menu.categories]
    categories = _Table(stored.BLANK_CATEGORY, dict(zip(order, menu.categories, strict=True)))
    items, groups = _Table(stored.BLANK_ITEM, menu.items), _Table(stored.BLANK_GROUP, menu.groups)
    choices = _Table(stored.BLANK_CHOICE, menu.choices)
    for delta in deltas:
        _splice(order, delta.order)
        categories.take(delta.categories)
        items.take(delta.items)
        groups.take(delta.groups)
        choices.take(delta.choices)
    groups.fill("choices", choices)
    items.fill("options", groups)
    categories.fill("items", items)
    return tuple(categories.things[id] for id in order)


class _Table(Generic[Thing]):
    def __init__(self, blank: Thing, things: Mapping[str, Thing]) -> None:
        self.things: dict[str, Thing] = dict(things)
        self.touched: set[str] = set()
        self._blank: Thing = blank
        self._lists: dict[str, list[str]] = {}

    def take(self, changed: Changed[R] | None) -> None:
        if changed is None:
            return
        for new in changed.new:
            self.things[new.id], self._lists[new.id] = applied(new, self._blank), []
        for edit in changed.edited:
            self.things[edit.id] = applied(edit, self.things[edit.id])
        for id, splices in changed.lists.items():
            _splice(self._lists.setdefault(id, _ids_in(self.things[id])), splices)
        self.touched.update([each.id for each in changed.new + changed.edited])

    def fill(self, name: str, children: "_Table[Any]") -> None:
        for id, thing in self.things.items() if children.touched or self._lists else ():
            ids = self._lists[id] if id in self._lists else _ids_in(thing)
            if id in self._lists or not children.touched.isdisjoint(ids):
                contents: dict[str, Any] = {name: tuple(children.things[child] for child in ids)}
                self.things[id] = replace(thing, **contents)
                self.touched.add(id)


def _changed(
    kind: type[R], blank: Thing, before: Mapping[str, Thing], after: Mapping[str, Thing]
) -> Changed[R] | None:
    found: Changed[R] = Changed()
    for id, new in after.items():
        if (old := before.get(id, blank)) is new or old == new:
            continue
        if old is blank:
            found.new.append(record(kind, old, new))
        elif (edit := record(kind, old, new)) != kind(id):
            found.edited.append(edit)
        if splices := _splices(_ids_in(old), _ids_in(new)):
            found.lists[id] = splices
    return found if found != Changed() else None


def _ids_in(thing: object) -> list[str]:
    match thing:
        case Category(items=children) | Item(options=children) | OptionGroup(choices=children):
            return [child.id for child in children]
    return []


def _splices(old: list[str], new: list[str]) -> list[Splice]:
    """The last comes first, so that each leaves the others' places as they are."""
    if old == new:
        return []
    steps = reversed(SequenceMatcher(None, old, new, autojunk=False).get_opcodes())
    return [Splice(start, end, new[a:b]) for tag, start, end, a, b in steps if tag != "equal"]


def _splice(ids: list[str], splices: Sequence[Splice]) -> None:
    for start, end, new in splices:
        ids[start:end] = new
