"""A menu file changes only what it changes: a three-way merge with the file's earlier state.

These rules hold alike for dishes, categories, option groups and choices:

- A cell that is as it was changes nothing. A row that is gone from the file is taken off.
- Where the file and the menu have both changed a value, that is a clash. Unless the answer is
  the file's, the menu keeps its value. Allergens that the file adds are added all the same.
- An allergen passes from a row to the new rows that replace it, which is a clash too.
- Where the file may have come from an older menu, going back to that menu's value is a clash.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from edge.menu.model.allergens import Allergens
from edge.menu.model.fields import Fields
from edge.menu.model.menu import NO_MENU, Item, Menu

LISTED = "on the menu"  # as a field, it is True or False

Rows = dict[str, Fields]  # by key, which for an item is its id
Stated = Mapping[str, Collection[str]]  # by key, the fields that the file has a cell for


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

    row: str
    field: str
    earlier: Any  # in the file's earlier state
    kept: Any
    in_file: Any
    cause: Cause | None = None

    @property
    def key(self) -> str:
        return f"{self.row} {'sizes' if self.cause is Cause.SIZE else self.field}"


Answers = Callable[[str], Answer | None]  # by a clash's key


@dataclass(frozen=True)
class Earlier:
    """The file's earlier state."""

    menu: Menu
    is_guess: bool = False  # then nothing is cleared or taken off without asking
    same_columns: Menu = NO_MENU  # what the last file of its kind said, if others came between
    lapsed: Mapping[str, Item] = field(default_factory=dict)  # as files last listed retired dishes
    older: Menu = NO_MENU  # one that it may have come from instead


class Terms(NamedTuple):
    earlier: Earlier
    answers: Answers
    takes_off: bool = True  # or else what the file leaves out stays


class ThreeWay:
    """Of one kind of row. `rows_of` gives those of an earlier menu."""

    def __init__(
        self, terms: Terms, rows_of: Callable[[Menu], Rows], now: Rows, file: Rows, stated: Stated
    ) -> None:
        earlier, self._terms, self.now = terms.earlier, terms, now
        states = earlier.menu, earlier.same_columns, earlier.older
        self.old, self._usual, self.older = map(rows_of, states)
        self.new = {key: {name: row.get(name) for name in stated[key]} for key, row in file.items()}
        self.clashes: list[Disagreement] = []
        self.kept: list[Disagreement] = []  # where the file is behind

    def merged(self, added: Callable[[str], Fields]) -> Rows:
        """`added` gives a row of the file that the menu does not have."""
        merged = {}
        for key in self.new:
            if key in self.now:
                merged[key] = self.with_changes(key, self.old.get(key, {}), self.now[key])
            elif (key not in self.old and key not in self.older) or self._comes_back(key):
                merged[key] = added(key)
        absent = (key for key in self.now if key not in self.new)
        return merged | {key: self.now[key] for key in absent if self._stays(key)}

    def with_changes(self, key: str, old: Fields, now: Fields) -> Fields:
        return now | {n: self.value(key, n, old.get(n), now.get(n)) for n in self.new[key]}

    def value(self, key: str, name: str, old: Any, now: Any) -> Any:
        new = self.new[key][name]
        is_as_usual = key in self._usual and self._usual[key].get(name) == new
        if new == now:
            return now
        if new == old or (new is None and is_as_usual):
            self.kept.append(Disagreement(key, name, old, now, new))
            return now
        if key in self.older and self.older[key].get(name) == new:
            return self.settled(Disagreement(key, name, old, now, new, Cause.OLDER))
        takes_away = new is None or (name == "allergens" and bool(now and now - new))
        if now == old and not (takes_away and (is_as_usual or self._terms.earlier.is_guess)):
            return new
        if name == "options" and now != old:
            return _with_both_changes(old or (), now or (), new or ())
        kept = _with_added(old, now, new) if name == "allergens" else now
        return new if kept == new else self.settled(Disagreement(key, name, old, kept, new))

    def settled(self, clash: Disagreement) -> Any:
        self.clashes.append(clash)
        return clash.in_file if self._terms.answers(clash.key) is Answer.FILE else clash.kept

    def pass_allergens_on(self, merged: Rows, replaces: Callable[[str, str], bool]) -> None:
        """A row that is renamed, or split up, has not lost what the file never knew of."""
        new = (key for key in merged if key not in self.now)
        added = [key for key in new if merged[key].get("allergens") is not None]
        for gone in (key for key in self.now if key not in merged and key in self.old):
            has, had = (side[gone].get("allergens") or frozenset() for side in (self.now, self.old))
            for key in (key for key in added if has - had and replaces(key, gone)):
                if (own := merged[key]["allergens"]) != (both := own | (has - had)):
                    clash = Disagreement(key, "allergens", None, both, own, Cause.REPLACED)
                    merged[key]["allergens"] = self.settled(clash)

    def to_remember(self, is_settled: bool) -> Rows:
        """The next import's earlier state, in which a clash that had no answer comes up again."""
        said = {key: self.old.get(key, {}) | fields for key, fields in self.new.items()}
        unheard = set()
        for clash in () if is_settled else self.clashes:
            if self._terms.answers(clash.key) or clash.row not in said:
                continue
            if clash.field == LISTED:
                said[clash.row] = dict(self.old[clash.row])
            elif clash.field == "allergens" and clash.kept is not None:
                said[clash.row]["allergens"] = None
            elif clash.row in self.old:
                said[clash.row][clash.field] = clash.earlier
            else:
                unheard.add(clash.row)
        return {key: fields for key, fields in said.items() if key not in unheard}

    def _stays(self, key: str) -> bool:
        """It is on the menu, and not in the file."""
        if not self._terms.takes_off:
            return True
        if key not in self.old:
            self.kept.append(Disagreement(key, LISTED, False, True, False))
            return True
        is_doubtful = bool(self._terms.earlier.older.items) and key not in self.older
        clash = Disagreement(key, LISTED, True, True, False, Cause.OLDER)
        return is_doubtful and self.settled(clash)

    def _comes_back(self, key: str) -> bool:
        """It was taken off since the file's earlier state."""
        if key not in self.old:
            return bool(self.settled(Disagreement(key, LISTED, False, False, True, Cause.OLDER)))
        found = Disagreement(key, LISTED, True, False, True)
        if all(self.old[key].get(name) == value for name, value in self.new[key].items()):
            self.kept.append(found)
            return False
        return bool(self.settled(found))


def _with_added(
    old: Allergens | None, now: Allergens | None, new: Allergens | None
) -> Allergens | None:
    """Unknown allergens stay unknown, which hides the dish from whoever avoids any."""
    return now if now is None or new is None else now | (new - (old or frozenset()))


def _with_both_changes(*sides: Sequence[str]) -> tuple[str, ...] | None:
    old, now, new = map(set, sides)
    return tuple(in_order((now & new) | ((now | new) - old), *sides)) or None


def in_order(members: Collection[str], *sides: Sequence[str]) -> list[str]:
    """The file's order if it has moved any, or else the menu's. The rest follow a neighbour."""
    old, now, new = sides
    both = set(old) & set(new)
    has_moved = [id for id in old if id in both] != [id for id in new if id in both]
    lead, other = (new, now) if has_moved or not old else (now, new)
    order, place = [id for id in dict.fromkeys(lead) if id in members], 0
    for id in (id for id in other if id in members):
        if id not in order:
            order.insert(place, id)
        place = order.index(id) + 1
    return order
