"""What must hold of every menu, whoever makes it. Only what has changed is checked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sized
from itertools import chain

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.menu.model.menu import Category, Choice, Item, Menu, OptionGroup

MEAL_PARTS = 20
LANGUAGES = 50


def require_valid(before: Menu, after: Menu) -> None:
    _at_most(after.listings, limits.MENU_DISHES, "dishes on a menu", "category")
    _at_most(after.categories, limits.MENU_DISHES, "categories on a menu", "category")
    for category in after.categories:
        _check_words(category, "category")
    for id, item in after.items.items():
        if (old := before.items.get(id)) != item:
            _check_item(item)
            _check_parts(after, item, old)
    _check_shared(after)
    for id, group in after.groups.items():
        if before.groups.get(id) != group:
            _check_group(group)


def require_distinct_names(before: Menu, after: Menu) -> None:
    """Guests could not tell two of one name apart in a category. Only a file may make those."""
    earlier = [ids for _, ids in _namesakes(before)]
    for category, ids in _namesakes(after):
        if not any(ids <= known for known in earlier):
            raise BadInput(
                "item_name_taken",
                "{name!r} is on the menu already, in {category}; choose another name",
                field="name",
                name=next(item.name for item in category.items if item.id in ids),
                category=category.name,
            )


def _namesakes(menu: Menu) -> Iterator[tuple[Category, set[str]]]:
    for category in menu.categories:
        by_name: dict[str, set[str]] = {}
        for item in category.items:
            by_name.setdefault(slug(item.name), set()).add(item.id)
        yield from ((category, ids) for ids in by_name.values() if len(ids) > 1)


def _check_item(item: Item) -> None:
    _check_words(item, "name")
    _within(item.price, limits.PRICE, "price")
    _within(item.cost, limits.PRICE, "cost")
    _within(item.kcal, limits.KCAL, "kcal")
    _at_most(item.description or "", limits.DESCRIPTION_LENGTH, "characters", "description")
    _at_most(item.options, limits.OPTION_GROUPS, "option groups for one dish", "options")
    _distinct((group.id for group in item.options), "options")


def _check_parts(menu: Menu, item: Item, old: Item | None) -> None:
    if item.parts == (old.parts if old else ()):
        return
    _at_most(item.parts, MEAL_PARTS, "parts in a meal", "parts")
    if not all(item.parts):
        raise BadInput("empty_part", "each part of a meal needs at least one dish", field="parts")
    meals = [i for i in menu.items.values() if i.parts]
    inside = set(chain.from_iterable(part for meal in meals for part in meal.parts))
    own = set(chain(*item.parts))
    for meal in (m for m in meals if m.id in own or (m.id == item.id and m.id in inside)):
        raise BadInput(
            "meal_in_meal",
            "{name!r} cannot be both a meal and a part of one",
            field="parts",
            name=meal.name,
        )


def require_listed_parts(before: Menu, after: Menu) -> None:
    """A part may outlive its dish, but no meal may gain one that is not on the menu."""
    had = {id for item in before.items.values() for part in item.parts for id in part}
    for item in after.items.values():
        for id in (id for id in chain(*item.parts) if id not in after.items and id not in had):
            raise BadInput("unknown_part", "no item {id!r} is on the menu", field="parts", id=id)


def _check_shared(menu: Menu) -> None:
    for group in (group for item in menu.items.values() for group in item.options):
        if group is not menu.groups[group.id] and group != menu.groups[group.id]:
            raise BadInput(
                "groups_differ",
                "two different option groups have the id {id!r}",
                field="options",
                id=group.id,
            )
    ids = (choice.id for group in menu.groups.values() for choice in group.choices)
    for id in _repeated(chain(menu.items, ids)):
        raise id_taken(id, "options")


def id_taken(id: str, field: str) -> BadInput:
    return BadInput("id_taken", "another item or choice has the id {id!r}", field=field, id=id)


def _check_group(group: OptionGroup) -> None:
    _check_words(group, "options")
    _at_most(group.choices, limits.GROUP_CHOICES, "choices in a group", "options")
    if not group.choices:
        raise BadInput(
            "no_choices", "{name!r} needs at least one choice", field="options", name=group.name
        )
    for choice in group.choices:
        _check_words(choice, "options")
        _within(choice.price, limits.PRICE, "options")
    _distinct((choice.name.casefold() for choice in group.choices), "options")
    if not (0 <= group.min <= group.max and 1 <= group.max <= limits.GROUP_CHOICES):
        raise BadInput(
            "bad_choice_range",
            "in {name!r}, the most that a guest may pick must be from 1 to {most}, "
            "and not below the fewest",
            field="options",
            name=group.name,
            most=limits.GROUP_CHOICES,
        )
    if group.min > len(group.choices):
        raise BadInput(
            "too_few_choices",
            "{name!r} asks for {min} choices, but has only {count}",
            field="options",
            name=group.name,
            min=group.min,
            count=len(group.choices),
        )


def _check_words(subject: Item | Category | OptionGroup | Choice, field: str) -> None:
    if not subject.name:
        raise BadInput("empty_name", "a name cannot be empty", field=field)
    _at_most(subject.id, limits.ID_LENGTH, "characters in an id", field)
    _at_most(subject.translations, LANGUAGES, "languages", "translations")
    # A file may join a dish's name and its size, each of them as long as the limit.
    most = limits.NAME_LENGTH * 2 + 3 if getattr(subject, "size", None) else limits.NAME_LENGTH
    for name in (subject.name, *(t.name for t in subject.translations)):
        _at_most(name or "", most, "characters in a name", field)
    for text in (t.description or "" for t in subject.translations):
        _at_most(text, limits.DESCRIPTION_LENGTH, "characters", "translations")


def _within(number: int | None, most: int, field: str) -> None:
    if number is not None and not 0 <= number <= most:
        raise BadInput(
            "number_out_of_range",
            "{n:,} is not from 0 to {most:,}",
            field=field,
            n=number,
            most=most,
        )


def _at_most(things: Sized, most: int, what: str, field: str) -> None:
    if len(things) > most:
        raise BadInput(
            "over_menu_limit", "the limit is {most:,} {what}", field=field, most=most, what=what
        )


def _distinct(values: Iterable[str], field: str) -> None:
    for value in _repeated(values):
        raise BadInput("given_twice", "{value!r} is there twice", field=field, value=value)


def _repeated(values: Iterable[str]) -> list[str]:
    return [value for value, count in Counter(values).items() if count > 1]
