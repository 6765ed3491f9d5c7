"""Option groups merge once for the whole menu, so all dishes that share one get the same."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from edge.core.names import slug
from edge.menu.model.fields import Fields, translated_fields, translations_from
from edge.menu.model.menu import Choice, Item, Menu, OptionGroup
from edge.menu.model.merge import Rows, Stated, Terms, ThreeWay, in_order

Groups = Mapping[str, OptionGroup]  # by id
RANGE, GROUP = "choices to pick", "option group"
_GROUP, _CHOICE = "group:", "choice:"


class Range(NamedTuple):
    """One value, since a minimum and a maximum from two sides may not fit together."""

    min: int
    max: int

    def __str__(self) -> str:
        return str(self.min) if self.min == self.max else f"{self.min} to {self.max}"


def key_of(subject: OptionGroup | Choice) -> str:
    return (_GROUP if isinstance(subject, OptionGroup) else _CHOICE) + subject.id


def known_groups(menu: Menu, retired: Iterable[Item]) -> dict[str, OptionGroup]:
    """Also those that only retired dishes have, with the allergens of every copy."""
    found: dict[str, OptionGroup] = {}
    for group in (g for item in retired for g in item.options if g.id not in menu.groups):
        found[group.id] = _with_allergens_of(found.get(group.id, group), group)
    return menu.groups | found


def _with_allergens_of(group: OptionGroup, other: OptionGroup) -> OptionGroup:
    theirs = {choice.id: choice.allergens for choice in other.choices}

    def marked(choice: Choice) -> Choice:
        if choice.allergens is None or not (more := theirs.get(choice.id)):
            return choice
        return replace(choice, allergens=tuple(sorted({*choice.allergens, *more})))

    return replace(group, choices=tuple(map(marked, group.choices)))


class OptionMerge:
    """`defined` are the groups that the file has rows for. It changes no other."""

    def __init__(
        self,
        terms: Terms,
        known: Groups,
        last_choices: Mapping[str, Choice],
        defined: Groups,
        stated: Stated,
    ) -> None:
        self._known, self._last_choices, self._defined = known, last_choices, defined
        self._earlier = known_groups(terms.earlier.menu, terms.earlier.lapsed.values())

        def rows_of(menu: Menu) -> Rows:
            groups = self._earlier if menu is terms.earlier.menu else menu.groups
            return _rows(group for id, group in groups.items() if id in known)

        now = _rows(group for id, group in known.items() if id in defined)
        self.rows = ThreeWay(terms, rows_of, now, file := _rows(defined.values()), stated)
        merged = self.rows.merged(lambda key: self._added(key, file[key]))
        self.rows.now = _rows(known.values())  # a new group may replace any other
        self.rows.pass_allergens_on(merged, lambda new, gone: self._replaces(merged[new], gone))
        self.groups = {**known, **self._groups(merged)}

    def to_remember(self, is_settled: bool) -> dict[str, OptionGroup]:
        """Of a group that no file has defined, a file knows no choice."""
        bare = {id: replace(group, choices=()) for id, group in self.groups.items()}
        return bare | self._earlier | self._groups(self.rows.to_remember(is_settled))

    @property
    def names(self) -> dict[str, str]:
        names = {}
        for side in (self._earlier, self._defined, self._known, self.groups):
            for group in side.values():
                names[key_of(group)] = f"Option group {group.name}"
                names |= {key_of(c): f"{group.name}: {c.name}" for c in group.choices}
        return names

    def _added(self, key: str, new: Fields) -> Fields:
        """A choice that comes back loses no allergen unasked. Unknown ones stay unknown."""
        last = self._last_choices.get(key.removeprefix(_CHOICE))
        if not (last and last.allergens) or new["allergens"] is None:
            return new
        had = frozenset(last.allergens)
        return new | {"allergens": self.rows.value(key, "allergens", None, had)}

    def _replaces(self, new: Fields, gone: str) -> bool:
        old = self.rows.old[gone]
        ours, theirs = slug(new["name"]), slug(old["name"])
        if new[GROUP] != old[GROUP]:
            return ours == theirs
        return new["price"] == old["price"] or bool(get_close_matches(ours, [theirs]))

    def _groups(self, rows: Rows) -> dict[str, OptionGroup]:
        members: dict[str, dict[str, Choice]] = {id: {} for id in self._defined}
        for key, fields in rows.items():
            if key.startswith(_CHOICE) and fields[GROUP] in members:
                choice = _choice(key.removeprefix(_CHOICE), fields)
                members[fields[GROUP]][choice.id] = choice
        return {
            id: self._group(id, rows[_GROUP + id], choices)
            for id, choices in members.items()
            if _GROUP + id in rows
        }

    def _group(self, id: str, fields: Fields, choices: dict[str, Choice]) -> OptionGroup:
        sides = (side.get(id) for side in (self._earlier, self._known, self._defined))
        order = in_order(choices, *([c.id for c in g.choices] if g else [] for g in sides))
        least, most = fields.get(RANGE) or (self._defined[id].min, self._defined[id].max)
        listed = tuple(choices[choice] for choice in order)
        return OptionGroup(id, fields["name"], least, most, listed, translations_from(fields))


def _rows(groups: Iterable[OptionGroup]) -> Rows:
    rows: Rows = {}
    for group in groups:
        own = {"name": group.name, RANGE: Range(group.min, group.max)}
        rows[key_of(group)] = own | translated_fields(group)
        for choice in group.choices:
            allergens = None if choice.allergens is None else frozenset(choice.allergens)
            fields = {"name": choice.name, "price": choice.price, "allergens": allergens}
            rows[key_of(choice)] = fields | {GROUP: group.id} | translated_fields(choice)
    return rows


def _choice(id: str, fields: Fields) -> Choice:
    allergens = None if (found := fields.get("allergens")) is None else tuple(sorted(found))
    return Choice(id, fields["name"], fields["price"], allergens, translations_from(fields))
