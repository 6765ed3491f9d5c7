"""A menu file changes only what it changes: a three-way merge with the file's earlier state.

- A cell that is as it was changes nothing. A dish that is gone from the file is retired.
- Where the file and the menu have both changed a value, that is a clash. Unless the answer is
  the file's, the menu keeps its value. Allergens that the file adds are added all the same.
- An allergen added to one size is added to the others, which is a clash too. So is one that
  passes from a dish to the new rows that replace it.
- Where the file may have come from an older menu, going back to that menu's value is a clash.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from edge.menu.model import sizes
from edge.menu.model.allergens import Allergens
from edge.menu.model.fields import (
    Fields,
    fields_of,
    item_from,
    listed_fields,
    translated_fields,
    translations_from,
)
from edge.menu.model.menu import NO_MENU, Category, Item, Menu

LISTED = "on the menu"  # as a field, it is True or False


class Answer(StrEnum):
    KEEP = "keep"
    FILE = "file"


class Cause(Enum):
    """Of a clash in which the file and the menu have not simply both changed a value."""

    SIZE = auto()
    REPLACED = auto()
    OLDER = auto()


class Disagreement(NamedTuple):
    """A value in which the menu does not simply follow the file."""

    item: str
    field: str
    earlier: Any  # in the file's earlier state
    kept: Any
    in_file: Any
    cause: Cause | None = None

    @property
    def key(self) -> str:
        return f"{self.item} {'sizes' if self.cause is Cause.SIZE else self.field}"


Answers = Callable[[str], Answer | None]  # by a clash's key


@dataclass(frozen=True)
class Earlier:
    """The file's earlier state."""

    menu: Menu
    is_guess: bool = False  # then nothing is cleared or taken off without asking
    same_columns: Menu = NO_MENU  # what the last file of its kind said, if others came between
    lapsed: Mapping[str, Item] = field(default_factory=dict)  # as files last listed retired dishes
    older: Menu = NO_MENU  # one that it may have come from instead


@dataclass
class Merge:
    """`stated` has, by item, the fields that the file has a cell for. All ids are the file's."""

    earlier: Earlier
    current: Menu
    retired: Mapping[str, Item]
    file: Menu
    stated: Mapping[str, Collection[str]]
    answers: Answers
    clashes: list[Disagreement] = field(init=False, default_factory=list)
    kept: list[Disagreement] = field(init=False, default_factory=list)  # where the file is behind

    def __post_init__(self) -> None:
        self._old, self._now = listed_fields(self.earlier.menu), listed_fields(self.current)
        self._usual = listed_fields(self.earlier.same_columns)
        self._older = listed_fields(self.earlier.older)
        self._new = {
            id: {name: fields.get(name) for name in self.stated[id]}
            for id, fields in listed_fields(self.file).items()
        }
        merged = {id: fields for id in self._new if (fields := self._merged(id))}
        merged |= {id: self._now[id] for id in self._now if id not in self._new and self._stays(id)}
        self._pass_allergens_on(merged)
        self.categories = self._with_other_sizes(Menu(0, self._arranged(merged)))

    def to_remember(self, is_settled: bool) -> tuple[Category, ...] | None:
        """The next import's earlier state, unless the one before must serve again.

        A clash that had no answer comes up again.
        """
        stated = {id: self._old.get(id, {}) | fields for id, fields in self._new.items()}
        unanswered = [] if is_settled else [c for c in self.clashes if not self.answers(c.key)]
        if any(clash.cause is Cause.OLDER for clash in unanswered):
            return None
        unheard = set()
        for clash in unanswered:
            if clash.field == LISTED:
                stated[clash.item] = self._old[clash.item]
            elif clash.field == "allergens" and clash.kept is not None:
                stated[clash.item]["allergens"] = None
            elif clash.item in self._old:
                stated[clash.item][clash.field] = clash.earlier
            else:
                unheard.add(clash.item)
        items = {id: item_from(id, fields) for id, fields in stated.items() if id not in unheard}
        return tuple(
            replace(c, items=tuple(items[item.id] for item in c.items if item.id in items))
            for c in self.file.categories
        )

    def _merged(self, id: str) -> Fields | None:
        """None if it stays off the menu."""
        old, new = self._old.get(id, {}), self._new[id]
        if id not in self._now and (old or id in self._older) and not self._comes_back(id):
            return None
        if not old and id not in self._now and id in self.earlier.lapsed and id in self.retired:
            old, now = fields_of(self.earlier.lapsed[id]), fields_of(self.retired[id])
            return self._with_changes(id, old, now | {"category": new["category"]})
        if id in self._now:
            return self._with_changes(id, old, self._now[id])
        last = fields_of(self.retired[id]) if id in self.retired else {}
        filled = last | {name: value for name, value in new.items() if value is not None}
        if "allergens" in new:
            filled["allergens"] = self._value(id, "allergens", None, last.get("allergens"))
        return filled

    def _with_changes(self, id: str, old: Fields, now: Fields) -> Fields:
        return now | {n: self._value(id, n, old.get(n), now.get(n)) for n in self._new[id]}

    def _stays(self, id: str) -> bool:
        """It is on the menu, and not in the file."""
        if id not in self._old:
            self.kept.append(Disagreement(id, LISTED, False, True, False))
            return True
        is_doubtful = bool(self._older) and id not in self._older
        clash = Disagreement(id, LISTED, True, True, False, Cause.OLDER)
        return is_doubtful and self._settled(clash)

    def _comes_back(self, id: str) -> bool:
        """It was taken off since the file's earlier state."""
        if id not in self._old:
            return bool(self._settled(Disagreement(id, LISTED, False, False, True, Cause.OLDER)))
        found = Disagreement(id, LISTED, True, False, True)
        if all(self._old[id].get(name) == value for name, value in self._new[id].items()):
            self.kept.append(found)
            return False
        return bool(self._settled(found))

    def _value(self, id: str, name: str, old: Any, now: Any) -> Any:
        new = self._new[id][name]
        is_as_usual = id in self._usual and self._usual[id].get(name) == new
        if new == now:
            return now
        if new == old or (new is None and is_as_usual):
            self.kept.append(Disagreement(id, name, old, now, new))
            return now
        if id in self._older and self._older[id].get(name) == new:
            return self._settled(Disagreement(id, name, old, now, new, Cause.OLDER))
        takes_away = new is None or (name == "allergens" and bool(now and now - new))
        if now == old and not (takes_away and (is_as_usual or self.earlier.is_guess)):
            return new
        kept = _with_added(old, now, new) if name == "allergens" else now
        return new if kept == new else self._settled(Disagreement(id, name, old, kept, new))

    def _settled(self, clash: Disagreement) -> Any:
        self.clashes.append(clash)
        return clash.in_file if self.answers(clash.key) is Answer.FILE else clash.kept

    def _pass_allergens_on(self, merged: dict[str, Fields]) -> None:
        """A dish that is renamed, or split into sizes, has not lost what the file never knew of."""
        new = (id for id in merged if id not in self._now)
        added = [id for id in new if merged[id].get("allergens") is not None]
        for gone in (id for id in self._now if id not in merged and id in self._old):
            has, had = (side[gone]["allergens"] or frozenset() for side in (self._now, self._old))
            for id in (id for id in added if has - had and self._replaces(id, gone, merged)):
                if (own := merged[id]["allergens"]) != (both := own | (has - had)):
                    clash = Disagreement(id, "allergens", None, both, own, Cause.REPLACED)
                    merged[id]["allergens"] = self._settled(clash)

    def _replaces(self, id: str, gone: str, listed: Mapping[str, Fields]) -> bool:
        """It is a size of the same product, or in the same category with a like name or price."""
        ours, theirs = self.file.product_keys[id], self.current.product_keys[gone]
        new, old = listed[id], self._old[gone]
        is_like = new["price"] == old["price"] or get_close_matches(ours, [theirs])
        return ours == theirs or bool(is_like and set(new["category"]) & set(old["category"]))

    def _with_other_sizes(self, merged: Menu) -> tuple[Category, ...]:
        """Also for a size that the file adds, if the file is behind on the dish's allergens."""
        behind = sizes.lacking(self.file, merged).items()
        lacking = {id: missing for id, missing in behind if id not in self._now}
        added = {}
        for id, missing in (lacking | sizes.lacking(self.current, merged)).items():
            has = frozenset(merged.items[id].allergens or ())
            clash = Disagreement(id, "allergens", has, has | missing, has, Cause.SIZE)
            if self._settled(clash) != has:
                added[id] = missing
        return sizes.with_allergens(merged, added)

    def _arranged(self, merged: dict[str, Fields]) -> tuple[Category, ...]:
        members: dict[str, dict[str, Item]] = {}
        for id, fields in merged.items():
            for category in fields["category"]:
                members.setdefault(category, {})[id] = item_from(id, fields)
        menus = self.earlier.menu, self.current, self.file
        sides = [{c.id: c for c in menu.categories} for menu in menus]
        return tuple(
            _category(id, members[id], *(side.get(id) for side in sides))
            for id in _in_order(members, *map(list, sides))
        )


def _with_added(
    old: Allergens | None, now: Allergens | None, new: Allergens | None
) -> Allergens | None:
    """Unknown allergens stay unknown, which hides the dish from whoever avoids any."""
    return now if now is None or new is None else now | (new - (old or frozenset()))


def _category(id: str, items: dict[str, Item], *sides: Category | None) -> Category:
    """From its earlier state, the menu's and the file's. Only a file can change its names."""
    old, now, new = ({"name": c.name, **translated_fields(c)} if c else {} for c in sides)
    changed = {name: new.get(name) for name in {*old, *new} if new.get(name) != old.get(name)}
    fields: Fields = now | changed if now and new else now or new
    order = _in_order(items, *([item.id for item in c.items] if c else [] for c in sides))
    return Category(id, fields["name"], tuple(items[i] for i in order), translations_from(fields))


def _in_order(members: Collection[str], *sides: Sequence[str]) -> list[str]:
    """The file's order if it has moved any, or else the menu's. The rest follow a neighbour."""
    old, now, new = sides
    both = set(old) & set(new)
    has_moved = [id for id in old if id in both] != [id for id in new if id in both]
    lead, other = (new, now) if has_moved or not old else (now, new)
    order, place = [id for id in lead if id in members], 0
    for id in (id for id in other if id in members):
        if id not in order:
            order.insert(place, id)
        place = order.index(id) + 1
    return order
