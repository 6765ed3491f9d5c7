"""How two menus differ, in the words of the change log."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from edge.core.money import Currency
from edge.core.wording import short_list
from edge.db.changes import Detail
from edge.menu.model import ordering
from edge.menu.model.edits import categories, dishes, groups
from edge.menu.model.fields import listed_fields, with_new_ids
from edge.menu.model.later_allergens import name_of
from edge.menu.model.menu import Category, Choice, Menu, OptionGroup
from edge.menu.model.merge import LISTED
from edge.menu.model.rules import CategoryRules, ItemRules, MenuRules
from edge.menu.pictures import exported_name

_OF_A_NEW_ITEM = ("price", "category", "allergens")
_FIELDS = {"last_day": "last day", "kcal": "calories"}
_NAMES_IN_A_LIST = 8


class MenuWording:
    """Names come from the last of these menus that has the item or category."""

    def __init__(self, currency: Currency, *menus: Menu) -> None:
        self._currency = currency
        self.names = {id: item.name for menu in menus for id, item in menu.items.items()}
        self._categories = {c.id: c.name for menu in menus for c in menu.categories}

    def detail(self, item: str, field: str, old: Any, new: Any) -> Detail:
        if field == "name" and old and new and old[0] == new[0]:
            return Detail(self.names[item], "size", _size(old), _size(new))
        values = self.value(field, old), self.value(field, new)
        return Detail(self.names[item], _FIELDS.get(field, field), *values)

    def value(self, field: str, value: Any) -> str:
        if value is None:
            return "unknown" if field == "allergens" else "none"
        match field:
            case "price" | "cost":
                return self._currency.format(value)
            case "allergens" | "diets":
                return ", ".join(sorted(value)).replace("_", " ") or "none"
            case "parts":
                return " + ".join(" or ".join(self.names.get(i, i) for i in ids) for ids in value)
            case "category":
                return ", ".join(self._categories.get(id, id) for id in value)
            case "name":
                return str(value[0])
            case "photo":
                return exported_name(value)
            case "options":
                return "; ".join(f"{group.name} ({self.group(group)})" for group in value)
        return ("yes" if value else "no") if field == LISTED else str(value)

    def group(self, group: OptionGroup) -> str:
        return f"{_range(group)}: {short_list(list(map(self.choice, group.choices)))}"

    def choice(self, choice: Choice) -> str:
        return choice.name + (f" +{self._currency.format(choice.price)}" if choice.price else "")


def details_of(
    currency: Currency, before: Menu, after: Menu, new_ids: Mapping[str, str]
) -> list[Detail]:
    """The first menu has none."""
    listed = ((old, new) for old, new in new_ids.items() if new in after.items)
    ids = [Detail(after.items[new].name, "id", old, new) for old, new in listed]
    if not (before.version or before.items):
        return []
    return differences(with_new_ids(before, new_ids), after, currency) + ids


def differences(before: Menu, after: Menu, currency: Currency) -> list[Detail]:
    """An item must have the same id in both."""
    ids = categories.renamed(before, after)
    before = Menu(0, tuple(replace(c, id=ids.get(c.id, c.id)) for c in before.categories))
    wording = MenuWording(currency, before, after)
    kinds = _of_items, _of_groups, _of_categories
    return [detail for kind in kinds for detail in kind(before, after, wording)]


def summary(before: Menu, after: Menu, details: list[Detail]) -> str:
    """A sentence for what was added, one for what was removed, and one for the rest."""
    listings = [detail for detail in details if detail.field == LISTED]
    added = [detail.subject for detail in listings if detail.old == "no"]
    removed = [detail.subject for detail in listings if detail.old != "no"]
    said = [f"{w} {short_list(n)}." for w, n in (("Added", added), ("Removed", removed)) if n]
    if rest := [detail for detail in details if detail.field != LISTED]:
        names = list(dict.fromkeys(detail.subject for detail in rest))
        *others, last = dict.fromkeys(detail.field for detail in rest)
        fields = f"{', '.join(others[:_NAMES_IN_A_LIST])} and {last}" if others else last
        said.append(f"{short_list(names)}: changed the {fields}.")
    lacking = {meal.id for meal in dishes.incomplete_meals(before)}
    if meals := [meal.name for meal in dishes.incomplete_meals(after) if meal.id not in lacking]:
        said.append(f"{short_list(meals)} cannot be ordered while a part is missing.")
    return " ".join(said) or "Changed the menu."


def rule_differences(menu: Menu, before: MenuRules, after: MenuRules) -> Iterator[Detail]:
    def worded(rules: MenuRules) -> dict[tuple[str, str], str]:
        names = {category.id: category.name for category in menu.categories}
        subjects: dict[tuple[str, str], ItemRules | CategoryRules] = {
            **{(id, menu.name_of(id)): own for id, own in rules.items.items()},
            **{(id, f"Category {names.get(id, id)}"): own for id, own in rules.categories.items()},
        }
        found = {subject: ", ".join(own.phrases(menu)) for subject, own in subjects.items()}
        found |= {(id, name_of(menu, id)): str(mark) for id, mark in rules.choices.items()}
        return found | ({("", "New sessions"): "the owner's order"} if rules.owners_order else {})

    old, new = worded(before), worded(after)
    for subject in (subject for subject in old | new if old.get(subject) != new.get(subject)):
        yield Detail(subject[1], "rules", old.get(subject, "none"), new.get(subject, "none"))


def _of_items(before: Menu, after: Menu, wording: MenuWording) -> Iterator[Detail]:
    was, now = map(listed_fields, _less_unchanged(before, after))
    for id, new in now.items():
        if (old := was.get(id)) is None:
            price, where, allergens = (wording.value(f, new[f]) for f in _OF_A_NEW_ITEM)
            listing = f"yes, at {price} in {where}; allergens: {allergens}"
            yield Detail(wording.names[id], LISTED, "no", listing)
        elif old != new:
            for field in old | new:
                if field != "options" and old.get(field) != new.get(field):
                    yield wording.detail(id, field, old.get(field), new.get(field))
            asked = ({g.id: g.name for g in menu.items[id].options} for menu in (before, after))
            yield from _of_order(wording.names[id], asked, field="order of options")
    yield from (wording.detail(id, LISTED, True, False) for id in was if id not in now)


def _less_unchanged(before: Menu, after: Menu) -> list[Menu]:
    moved = {listing.item for listing in set(before.listings) ^ set(after.listings)}
    same = {id for id, item in after.items.items() if before.items.get(id) is item} - moved
    return [Menu(0, tuple(categories.less(c, same) for c in m.categories)) for m in (before, after)]


def _of_groups(before: Menu, after: Menu, wording: MenuWording) -> Iterator[Detail]:
    """Once for each group, however many dishes share it."""
    had, has = groups.sharing(before), groups.sharing(after)
    for id, group in (before.groups | after.groups).items():
        subject, old, new = f"Options “{group.name}”", had.get(id, []), has.get(id, [])
        if not old:
            where = short_list([wording.names[item] for item in new])
            yield Detail(subject, LISTED, "no", f"yes, for {where}; {wording.group(group)}")
        elif not new:
            yield Detail(subject, LISTED, "yes", "no")
        else:
            yield from _of_group(subject, before.groups[id], group, wording)
            for items, words in (
                ({*new} - {*old}, ("no", "yes")),
                ({*old} - {*new}, ("yes", "no")),
            ):
                stayed = items & before.items.keys() & after.items.keys()
                if names := sorted(wording.names[item] for item in stayed):
                    yield Detail(short_list(names), f"options “{group.name}”", *words)


def _of_group(
    subject: str, old: OptionGroup, new: OptionGroup, wording: MenuWording
) -> Iterator[Detail]:
    def fields(choice: Choice) -> dict[str, str]:
        values = {
            name: wording.value(name, getattr(choice, name)) for name in ("price", "allergens")
        }
        return _names(choice) | values

    yield from _of_words(subject, *(_names(g) | {"number to pick": _range(g)} for g in (old, new)))
    was, now = ({choice.id: choice for choice in group.choices} for group in (old, new))
    for id, choice in (was | now).items():
        name = f"{new.name}: {choice.name}"
        if id not in was:
            said = "yes, at {price}; allergens: {allergens}".format_map(fields(choice))
            yield Detail(name, LISTED, "no", said)
        elif id not in now:
            yield Detail(name, LISTED, "yes", "no")
        elif choice != was[id]:
            yield from _of_words(name, fields(was[id]), fields(choice))
    yield from _of_order(subject, ({id: c.name for id, c in s.items()} for s in (was, now)))


def _of_categories(before: Menu, after: Menu, wording: MenuWording) -> Iterator[Detail]:
    was, now = ({c.id: c for c in menu.categories} for menu in (before, after))
    for id, category in (was | now).items():
        subject, old, new = f"Category {category.name}", was.get(id), now.get(id)
        if old and new:
            yield from _of_words(
                subject, *(_names(c) | {"role": c.role or "none"} for c in (old, new))
            )
            items = ({item.id: wording.names[item.id] for item in c.items} for c in (old, new))
            yield from _of_order(subject, items)
        elif not category.items:  # otherwise its dishes tell
            yield Detail(subject, LISTED, *(("yes", "no") if old else ("no", "yes")))
    yield from _of_order("Categories", ({id: c.name for id, c in s.items()} for s in (was, now)))


def _of_words(subject: str, old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[Detail]:
    for field in (field for field in {**old, **new} if old.get(field) != new.get(field)):
        yield Detail(subject, field, str(old.get(field, "none")), str(new.get(field, "none")))


def _of_order(
    subject: str, sides: Iterable[dict[str, str]], field: str = "order"
) -> Iterator[Detail]:
    """A long list is not spelt out: only what has moved in it, with its place."""
    old, new = sides  # names by id
    was, now = [id for id in old if id in new], [id for id in new if id in old]
    if was == now:
        return
    if len(was) <= _NAMES_IN_A_LIST:
        yield Detail(subject, field, *(", ".join(new[id] for id in ids) for ids in (was, now)))
        return
    moved = ordering.moved(was, now)
    places = (
        [f"{new[id]} at {n}" for n, id in enumerate(ids, 1) if id in moved] for ids in (old, new)
    )
    yield Detail(subject, field, *map(short_list, places))


def _names(subject: Category | OptionGroup | Choice) -> dict[str, str]:
    translated = {f"name ({t.language})": t.name for t in subject.translations if t.name}
    return {"name": subject.name, **translated}


def _range(group: OptionGroup) -> str:
    return f"pick {group.min}" + (f" to {group.max}" if group.max != group.min else "")


def _size(name: tuple[str, str | None, str | None]) -> str:
    _, size, dish = name
    return f"{size or 'one'} of {dish}" if dish else "none"
