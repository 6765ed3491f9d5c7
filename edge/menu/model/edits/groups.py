"""Changes to option groups. In what is given, a group or a choice whose id is empty is new."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from edge.core.errors import NotFound
from edge.core.names import slug
from edge.menu.model.edits import dishes, tidying
from edge.menu.model.menu import Choice, Item, Menu, OptionGroup, with_items
from edge.menu.model.options import choice_id


def group(menu: Menu, id: str) -> OptionGroup:
    if id not in menu.groups:
        raise unknown(id, "id")
    return menu.groups[id]


def unknown(id: str, field: str) -> NotFound:
    return NotFound("unknown_group", "no dish has an option group {id!r}", field=field, id=id)


def items_with(menu: Menu, id: str) -> list[Item]:
    return [item for item in menu.items.values() if any(g.id == id for g in item.options)]


def sharing(menu: Menu) -> dict[str, list[str]]:
    """For each group, the ids of its items."""
    found: dict[str, list[str]] = {}
    for item in menu.items.values():
        for each in item.options:
            found.setdefault(each.id, []).append(item.id)
    return found


def create(menu: Menu, new: OptionGroup, items: Collection[str]) -> tuple[Menu, str]:
    """A group exists only while an item has it. Also gives its id."""
    made = _with_ids(menu, replace(new, id=_new_id(menu, new)))
    return _attached(menu, made, items), made.id


def change(menu: Menu, changed: OptionGroup) -> Menu:
    """For every item that shares it. A choice with no id keeps that of one with its name."""
    new = _with_ids(menu, changed, group(menu, changed.id))
    sharing = [item.id for item in items_with(menu, new.id)]
    return _with_options(menu, sharing, lambda own: (new if g.id == new.id else g for g in own))


def attach(menu: Menu, id: str, items: Collection[str]) -> Menu:
    return _attached(menu, group(menu, id), items)


def detach(menu: Menu, id: str, items: Collection[str]) -> Menu:
    return _with_options(menu, items, lambda own: (g for g in own if g.id != id))


def give_only_to(menu: Menu, id: str, items: Collection[str]) -> Menu:
    others = [item.id for item in items_with(menu, id) if item.id not in items]
    return detach(attach(menu, id, items), id, others)


def remove(menu: Menu, id: str) -> Menu:
    return give_only_to(menu, id, ())


def copy(menu: Menu, id: str, items: Collection[str], name: str | None = None) -> tuple[Menu, str]:
    """These items get the copy in place of the group, so it can change for them alone."""
    old = group(menu, id)
    choices = tuple(replace(choice, id="") for choice in old.choices)
    menu, new = create(menu, replace(old, name=name or old.name, choices=choices), items)
    made = menu.groups[new]
    swapped = _with_options(menu, items, lambda own: (made if g.id == id else g for g in own))
    return swapped, new


def set_options(menu: Menu, item: str, given: Sequence[OptionGroup]) -> Menu:
    """All of one item's groups, in order.

    A group with an id is changed wherever it is shared. One without is shared with an equal group
    if there is one. Otherwise it is this item's alone, and no other item changes.
    """
    own, ids = dishes.item(menu, item), list[str]()
    stated = {each.id for each in given}
    for each in map(tidying.group, given):
        id = each.id or _id_meant(menu, own, each, stated.union(ids))
        if id not in menu.groups:
            menu = _attached(menu, _with_ids(menu, replace(each, id=id)), [own.id])
        elif each.id or not is_equal(each, menu.groups[id]):
            menu = change(menu, replace(each, id=id))
        menu = attach(menu, id, [own.id])
        ids.append(id)
    listed = menu.groups
    return _with_options(menu, [own.id], lambda _: (listed[id] for id in ids))


def is_equal(given: OptionGroup, other: OptionGroup) -> bool:
    """Apart from ids, and from translations that `given` leaves out."""

    def filled(choice: Choice, like: Choice) -> Choice:
        return replace(choice, id=like.id, translations=choice.translations or like.translations)

    if len(given.choices) != len(other.choices):
        return False
    choices = tuple(map(filled, given.choices, other.choices))
    translations = given.translations or other.translations
    return replace(given, id=other.id, choices=choices, translations=translations) == other


def _id_meant(menu: Menu, item: Item, given: OptionGroup, used: set[str]) -> str:
    own = [g for g in item.options if g.id not in used and slug(g.name) == slug(given.name)]
    equal = (g for g in (*own, *menu.groups.values()) if g.id not in used and is_equal(given, g))
    unshared = (g for g in own if len(items_with(menu, g.id)) == 1)
    found = next(equal, None) or next(unshared, None)
    return found.id if found else _new_id(menu, given, used)


def _new_id(menu: Menu, new: OptionGroup, used: Iterable[str] = ()) -> str:
    return tidying.free_id(slug(tidying.one_line(new.name)), {*menu.groups, *used})


def _with_ids(menu: Menu, given: OptionGroup, old: OptionGroup | None = None) -> OptionGroup:
    given = tidying.group(given)
    stated = {choice.id for choice in given.choices}
    spare = {slug(c.name): c.id for c in (old.choices if old else ()) if c.id not in stated}
    taken, choices = {*stated, *menu.choices, *menu.items}, []
    for choice in given.choices:
        id = choice.id or spare.pop(slug(choice.name), "")
        taken.add(id := id or tidying.free_id(choice_id(given.id, choice.name), taken))
        choices.append(replace(choice, id=id))
    return replace(given, choices=tuple(choices))


def _attached(menu: Menu, new: OptionGroup, items: Collection[str]) -> Menu:
    return _with_options(menu, items, lambda own: (*own, new))


def _with_options(
    menu: Menu,
    items: Collection[str],
    options: Callable[[tuple[OptionGroup, ...]], Iterable[OptionGroup]],
) -> Menu:
    changed = {
        item.id: replace(item, options=tuple({g.id: g for g in options(item.options)}.values()))
        for item in (dishes.item(menu, id) for id in items)
    }
    return Menu(0, with_items(menu.categories, changed))
