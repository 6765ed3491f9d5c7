"""Dishes and choices of an earlier menu keep the allergens that they have gained since."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from edge.core.names import slug
from edge.menu.model import sizes
from edge.menu.model.allergens import Allergen, Allergens
from edge.menu.model.menu import Choice, Item, Menu, OptionGroup, with_items


def of_items(then: Menu, items: Mapping[str, Item], listed: set[str]) -> dict[str, Allergens]:
    """By id. `items` are as they last stood, and `listed` has those on the menu now.

    A size that comes back also gets what its dish has gained while it was off the menu.
    """
    later = {
        id: added
        for id, item in then.items.items()
        if id in items
        if (added := frozenset(items[id].allergens or ()) - frozenset(item.allergens or ()))
    }
    lacking = sizes.lacking(then, Menu(0, sizes.with_allergens(then, later))).items()
    of_sizes = {id: added | later.get(id, added) for id, added in lacking if id not in listed}
    return later | of_sizes


def of_choices(
    then: Menu, items: Mapping[str, Item], choices: Mapping[str, Choice]
) -> dict[str, Allergens]:
    """By choice id. `items` and `choices` are as they last stood.

    A dish may have a copy of its group by now, so a choice is also known by its dish and its name.
    """
    found: dict[str, set[Allergen]] = {id: set() for id in then.choices}
    for id in found.keys() & choices.keys():
        found[id].update(choices[id].allergens or ())
    for item in (item for item in then.items.values() if item.id in items):
        had, has = ({group.id: group for group in i.options} for i in (item, items[item.id]))
        copies = _by_name(group for id, group in has.items() if id not in had)
        for name, choice in _by_name(group for id, group in had.items() if id not in has).items():
            if name in copies and choice.allergens is not None:
                found[choice.id].update(copies[name].allergens or ())
    added = {id: has.difference(then.choices[id].allergens or ()) for id, has in found.items()}
    return {id: frozenset(allergens) for id, allergens in added.items() if allergens}


def adding(menu: Menu, added: Mapping[str, Allergens]) -> Menu:
    """By item or choice id."""
    own = {id: allergens for id, allergens in added.items() if id in menu.items}
    menu = Menu(menu.version, sizes.with_allergens(menu, own))

    def marked(choice: Choice) -> Choice:
        if choice.id not in added:
            return choice
        return replace(
            choice, allergens=tuple(sorted(added[choice.id].union(choice.allergens or ())))
        )

    groups = {
        id: replace(g, choices=tuple(map(marked, g.choices))) for id, g in menu.groups.items()
    }
    items = (item for item in menu.items.values() if item.options)
    changed = {i.id: replace(i, options=tuple(groups[g.id] for g in i.options)) for i in items}
    return Menu(menu.version, with_items(menu.categories, changed))


def taken_off(before: Menu, after: Menu) -> list[str]:
    """Phrases such as `egg from Soup`."""
    was, now = before.entries, after.entries
    return [
        f"{', '.join(sorted(lost)).replace('_', ' ')} from {name_of(after, id)}"
        for id, new in now.items()
        if id in was and (lost := set(was[id].allergens or ()) - set(new.allergens or ()))
    ]


def name_of(menu: Menu, id: str) -> str:
    """Of an item, or of a choice with its group."""
    if id not in menu.choices:
        return menu.name_of(id)
    group = next(group for group in menu.groups.values() if menu.choices[id] in group.choices)
    return f"{menu.choices[id].name} ({group.name})"


def _by_name(groups: Iterable[OptionGroup]) -> dict[str, Choice]:
    return {slug(choice.name): choice for group in groups for choice in group.choices}
