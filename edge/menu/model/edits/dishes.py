"""Changes to dishes, their sizes and meals."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from edge.core.errors import BadInput, NotFound
from edge.core.names import slug
from edge.menu.model.edits import categories, tidying
from edge.menu.model.lookup import category_called
from edge.menu.model.menu import Item, Menu, with_items

Known = Mapping[str, Item]  # every item that was ever listed or sold, by id

_PLAIN_SIZES = ("", "regular", "standard", "default", "default title")


def sized_name(dish: str, size: str) -> str:
    """A regular one keeps the plain name, whichever other sizes the dish has."""
    is_plain = size.casefold() in _PLAIN_SIZES or f"-{slug(size)}-" in f"-{slug(dish)}-"
    return dish if is_plain else f"{dish} ({size})"


def item(menu: Menu, id: str) -> Item:
    """By id alone: a second tap on Remove must not find another dish by its name."""
    if id not in menu.items:
        raise NotFound("unknown_item_id", "no item {id!r} is on the menu", field="id", id=id[:60])
    return menu.items[id]


def sizes_of(menu: Menu, id: str) -> list[Item]:
    """The item itself, and the others that are stated to be sizes of its dish."""
    own = item(menu, id)
    alike = [menu.items[size] for size in menu.sizes_of(own.id)]
    stated = [i for i in alike if slug(i.size_of or i.name) == slug(own.size_of or own.name)]
    return stated if any(size.size_of for size in stated) else [own]


def id_for(menu: Menu, known: Known, name: str) -> str:
    """A dish that comes back under its old name gets its id back, and with it its history."""
    key = slug(name := tidying.one_line(name))
    retired = [i for i in known.values() if i.id not in menu.items and slug(i.name) == key]
    if retired:
        return max(reversed(retired), key=lambda i: i.name == name).id
    return tidying.free_id(key, {*known, *menu.items, *menu.choices})


def add(menu: Menu, new: Item, category: str) -> Menu:
    """After its other sizes, or at the end of the category, which is made if it is new.

    `new.id` comes from `id_for`.
    """
    menu, home = categories.found_or_added(menu, category)
    new, dish = tidying.item(new), slug(new.size_of or "")
    sizes = [i for i in home.items if new.size_of and slug(i.size_of or i.name) == dish]
    if not sizes:
        return categories.put(menu, replace(home, items=(*home.items, new)))
    menu = change_many(menu, (replace(i, size_of=i.size_of or i.name) for i in sizes))
    return _put_after(menu, sizes[-1].id, [new])


def sized(new: Item, dish: str | None, size: str | None) -> Item:
    """Its name may have the size in it already."""
    if not (dish or size):
        return new
    size = tidying.one_line(size) or None
    dish = tidying.one_line(dish or new.name).removesuffix(f" ({size})")
    return _as_size(new, dish, size)


def change(menu: Menu, id: str, /, **fields: Any) -> Menu:
    """Of this size alone. For names see `rename`, and for options the module `groups`."""
    return change_many(menu, [changed(menu, item(menu, id), **fields)])


def changed(menu: Menu, own: Item, /, **fields: Any) -> Item:
    """A meal that becomes a plain dish keeps its parts' allergens, unless it is given others."""
    new = replace(own, **fields)
    if own.parts and not new.parts and new.allergens == own.allergens:
        contained = menu.allergens[own.id]
        return replace(new, allergens=None if contained is None else tuple(contained))
    return new


def change_many(menu: Menu, items: Iterable[Item]) -> Menu:
    differing = {i.id: tidying.item(i) for i in items if i != item(menu, i.id)}
    return Menu(0, with_items(menu.categories, differing))


def rename(menu: Menu, id: str, name: str) -> Menu:
    """The dish's name, without a size. All its sizes follow, and keep their ids."""
    name, sizes = tidying.one_line(name), sizes_of(menu, id)
    if name == (sizes[0].size_of or sizes[0].name):
        return menu
    renamed = (_as_size(i, name, i.size) if i.size_of else replace(i, name=name) for i in sizes)
    return change_many(menu, renamed)


def set_name(menu: Menu, id: str, name: str) -> Menu:
    """The item's whole name. If that lacks its size, it becomes a dish of its own."""
    own, name = item(menu, id), tidying.one_line(name)
    dish = name.removesuffix(f" ({own.size})")
    if own.size_of and sized_name(dish, own.size or "") != name:
        return change(menu, id, name=name, size=None, size_of=None)
    return rename(menu, id, dish if own.size_of else name)


def set_dish(menu: Menu, id: str, dish: str | None) -> Menu:
    """Renames the dish that it is a size of. With None, it becomes a dish of its own."""
    if dish is None:
        return change(menu, id, size=None, size_of=None)
    return rename(menu, id, dish)


def rename_size(menu: Menu, id: str, size: str | None) -> Menu:
    """With no size, a dish that has no others is a plain dish again."""
    own, size = item(menu, id), tidying.one_line(size) or None
    if size == own.size:
        return menu
    sized = _as_size(own, own.size_of or own.name, size)
    is_plain = not size and len(sizes_of(menu, id)) == 1
    return change_many(menu, [replace(sized, size_of=None) if is_plain else sized])


def add_size(menu: Menu, known: Known, id: str, size: str, price: int) -> tuple[Menu, str]:
    """It is like the item `id`, but has no cost or calories yet. Also gives the new id."""
    if not (size := tidying.one_line(size)):
        raise BadInput("no_size_name", "give the size a name, such as Large", field="size")
    own = item(menu, id)
    dish = own.size_of or own.name
    menu = change(menu, own.id, size_of=dish)
    new = replace(_as_size(own, dish, size), price=price, cost=None, kcal=None)
    new = replace(new, id=id_for(menu, known, new.name))
    return _put_after(menu, sizes_of(menu, own.id)[-1].id, [new]), new.id


def copy(menu: Menu, known: Known, id: str, name: str | None = None) -> tuple[Menu, str]:
    """With all its sizes, right after it. Also gives the id of the copy of `id`."""
    sizes = sizes_of(menu, id)
    new = copies(menu, known, sizes, name)
    return _put_after(menu, sizes[-1].id, new), new[sizes.index(item(menu, id))].id


def copies(menu: Menu, known: Known, sizes: Sequence[Item], name: str | None = None) -> list[Item]:
    """Translated names stay behind, since they name the other dish."""
    names = (i.size_of or i.name for i in menu.items.values())
    dish = tidying.one_line(name) or tidying.copy_name(sizes[0].size_of or sizes[0].name, names)
    new = []
    for size in sizes:
        twin = _as_size(size, dish, size.size) if size.size_of else replace(size, name=dish)
        translations = tuple(replace(t, name=None) for t in twin.translations)
        twin = replace(twin, id=id_for(menu, known, twin.name), translations=translations)
        new.append(tidying.item(twin))
    return new


def list_in(menu: Menu, id: str, wanted: Sequence[str]) -> Menu:
    """Afterwards the dish, with its sizes, is in just these categories. New ones are made."""
    if not wanted:
        raise BadInput("no_category", "a dish needs at least one category", field="category")
    here = {i.id for i in menu.homes[item(menu, id).id].items}
    sizes, homes = [size for size in sizes_of(menu, id) if size.id in here], set()
    for name in wanted:
        menu, home = categories.found_or_added(menu, name)
        missing = (size for size in sizes if size not in home.items)
        menu = categories.put(menu, replace(home, items=(*home.items, *missing)))
        homes.add(home.id)
    ids = {size.id for size in sizes}
    return Menu(0, tuple(c if c.id in homes else categories.less(c, ids) for c in menu.categories))


def reorder(menu: Menu, category: str, first: Sequence[str]) -> Menu:
    """These items come first, and the rest follow as they were. Sizes stay side by side."""
    home = category_called(menu, category)
    rest = {i.id: i for i in home.items}
    if strangers := [id for id in first if id not in rest]:
        raise BadInput(
            "not_in_category",
            "{id!r} is not in {category}",
            field="items",
            id=strangers[0],
            category=home.name,
        )
    blocks = in_dishes(rest[id] for id in dict.fromkeys([*first, *rest]))
    return categories.put(menu, replace(home, items=tuple(i for block in blocks for i in block)))


def place(menu: Menu, id: str, category: str, position: int) -> Menu:
    """1 is first. A dish with several sizes counts as one."""
    blocks = [[i.id for i in block] for block in in_dishes(category_called(menu, category).items)]
    own = next((block for block in blocks if id in block), [id])
    others = [block for block in blocks if block != own]
    others.insert(max(position, 1) - 1, own)
    return reorder(menu, category, [id for block in others for id in block])


def in_dishes(items: Iterable[Item]) -> list[list[Item]]:
    """Each dish as the list of its sizes."""
    found: dict[str, list[Item]] = {}
    for each in items:
        found.setdefault(slug(each.size_of) if each.size_of else f"#{each.id}", []).append(each)
    return list(found.values())


def remove(menu: Menu, ids: Collection[str]) -> Menu:
    """Meals stop offering them. A part keeps its last items, so that meal cannot be ordered."""
    gone = {item(menu, id).id for id in ids}
    menu = Menu(0, tuple(categories.less(category, gone) for category in menu.categories))

    def rest(part: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(id for id in part if id not in gone) or part

    meals = (i for i in menu.items.values() if i.parts)
    return change_many(menu, (replace(m, parts=tuple(map(rest, m.parts))) for m in meals))


def incomplete_meals(menu: Menu) -> list[Item]:
    """Those with a part of which nothing is on the menu."""
    listed = menu.items
    return [i for i in listed.values() if any(listed.keys().isdisjoint(part) for part in i.parts)]


def remove_category(menu: Menu, category: str) -> Menu:
    """Its dishes go with it, unless another category lists them too."""
    home = category_called(menu, category)
    menu = remove(menu, [i.id for i in home.items if len(menu.listings_of[i.id]) == 1])
    return Menu(0, tuple(c for c in menu.categories if c.id != home.id))


def copy_category(menu: Menu, known: Known, category: str, name: str | None = None) -> Menu:
    """Right after it, with a copy of each dish."""
    home = category_called(menu, category)
    name = tidying.one_line(name) or tidying.copy_name(home.name, (c.name for c in menu.categories))
    menu = categories.change(categories.add(menu, name), name, role=home.role)
    for sizes in in_dishes(home.items):
        new, twin = copies(menu, known, sizes), category_called(menu, name)
        menu = categories.put(menu, replace(twin, items=(*twin.items, *new)))
    return categories.place(menu, name, [c.id for c in menu.categories].index(home.id) + 2)


def _as_size(own: Item, dish: str, size: str | None) -> Item:
    def resized(name: str | None) -> str | None:
        if not name or size == own.size:
            return name
        return sized_name(name.removesuffix(f" ({own.size})"), size or "")

    translations = tuple(replace(t, name=resized(t.name)) for t in own.translations)
    name = sized_name(dish, size or "") if dish else ""
    return replace(own, name=name, size=size, size_of=dish, translations=translations)


def _put_after(menu: Menu, id: str, new: Sequence[Item]) -> Menu:
    for home in categories.listing(menu, id):
        end = [i.id for i in home.items].index(id) + 1
        items = (*home.items[:end], *new, *home.items[end:])
        menu = categories.put(menu, replace(home, items=items))
    return menu
