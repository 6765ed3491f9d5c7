"""A menu taken apart into flat records and lists, so that two menus can be compared by field."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

from edge.core.names import slug
from edge.menu.model.edits.categories import renamed
from edge.menu.model.menu import NO_MENU, Category, Choice, Item, Menu, OptionGroup

Fields = dict[str, Any]


class Kind(Enum):
    MENU = auto()
    CATEGORY = auto()
    ITEM = auto()
    GROUP = auto()
    CHOICE = auto()


class Key(NamedTuple):
    kind: Kind
    id: str


ROOT = Key(Kind.MENU, "")
CHILDREN = "children"  # as a field: the keys of what a record contains, in order
_NAMED = ("name", "size", "size_of")  # one value, since each depends on the others
_SHAPES: dict[Kind, tuple[Any, str, Kind | None]] = {
    Kind.MENU: (Menu, "categories", Kind.CATEGORY),
    Kind.CATEGORY: (Category, "items", Kind.ITEM),
    Kind.ITEM: (Item, "options", Kind.GROUP),
    Kind.GROUP: (OptionGroup, "choices", Kind.CHOICE),
    Kind.CHOICE: (Choice, "", None),
}


def keys(menu: Menu) -> list[Key]:
    ids: dict[Kind, Iterable[str]] = {
        Kind.CATEGORY: [category.id for category in menu.categories],
        Kind.ITEM: menu.items,
        Kind.GROUP: menu.groups,
        Kind.CHOICE: menu.choices,
    }
    return [ROOT, *(Key(kind, id) for kind, own in ids.items() for id in own)]


def record(menu: Menu, key: Key) -> Fields | None:
    if (thing := _thing(menu, key)) is None:
        return None
    _, inside, kind = _SHAPES[key.kind]
    fields = (
        {} if key == ROOT else {k: v for k, v in vars(thing).items() if k not in ("id", inside)}
    )
    if key.kind is Kind.ITEM:
        fields["name"] = tuple(map(fields.pop, _NAMED))
    return fields | {CHILDREN: [Key(kind, c.id) for c in getattr(thing, inside)] if kind else []}


def records(menu: Menu) -> dict[Key, Fields]:
    return {key: fields for key in keys(menu) if (fields := record(menu, key))}


def reachable(found: dict[Key, Fields]) -> set[Key]:
    """What the menu contains, at any depth."""
    seen, level = {ROOT}, {ROOT}
    while level:
        level = {child for key in level if key in found for child in found[key][CHILDREN]}
        seen |= level
    return seen


def menu_from(found: dict[Key, Fields]) -> Menu:
    built: dict[Key, Any] = {}

    def build(key: Key) -> Any:
        if key not in built:
            shape, inside, kind = _SHAPES[key.kind]
            fields = dict(found[key])
            children = tuple(map(build, fields.pop(CHILDREN)))
            if key.kind is Kind.ITEM:
                fields |= zip(_NAMED, fields["name"], strict=True)
            id = slug(fields["name"]) if key.kind is Kind.CATEGORY else key.id
            built[key] = shape(id, **fields, **({inside: children} if kind else {}))
        return built[key]

    return Menu(0, tuple(map(build, found[ROOT][CHILDREN])))


def with_lasting_ids(versions: Iterable[Menu]) -> Iterator[Menu]:
    """Of consecutive versions. A category keeps the id that it first had, through any renaming."""
    lasting: dict[str, str] = {}
    earlier = NO_MENU
    for menu in versions:
        for old, new in renamed(earlier, menu).items():
            lasting[new] = lasting.get(old, old)
            lasting[old] = f"{old} {menu.version}"  # for a later category that takes the name
        earlier = menu
        categories = (replace(c, id=lasting.get(c.id, c.id)) for c in menu.categories)
        yield Menu(menu.version, tuple(categories)) if lasting else menu


def _thing(menu: Menu, key: Key) -> object:
    match key.kind:
        case Kind.CATEGORY:
            return next((category for category in menu.categories if category.id == key.id), None)
        case Kind.ITEM:
            return menu.items.get(key.id)
        case Kind.GROUP:
            return menu.groups.get(key.id)
        case Kind.CHOICE:
            return menu.choices.get(key.id)
    return menu
