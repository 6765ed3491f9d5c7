"""A meal's parts, written as `Burger + Fries or Slaw + Cola`."""

import re
from collections.abc import Callable, Iterable
from itertools import chain

from edge.core.errors import BadCell, NotFound
from edge.core.names import slug
from edge.core.wording import short_list
from edge.importing import catalogue
from edge.importing.menu.download import OFF_THE_MENU
from edge.importing.tabular.table import Table
from edge.menu.model.lookup import items_called
from edge.menu.model.menu import Category, Item, Menu

_BETWEEN = re.compile(r"( ?[+;,&] ?| and | ?[|/] ?| or )", re.IGNORECASE)
_CHOICE = ("|", "/", "or")
_COUNT = re.compile(r"(\d) ?[x\u00d7]? (.+)", re.IGNORECASE)
_RETIRED = re.compile(rf"(\S+){re.escape(OFF_THE_MENU)}")
_MOST_PIECES = 200
_LONGEST_NAME = 9  # in pieces, where a name itself holds separators

Parts = tuple[tuple[str, ...], ...]


def unsold_parts(dishes: Table, unsold: Table) -> list[Item]:
    """The dishes that the file lists only as not for sale."""
    if not any(dishes.column("parts")):
        return []
    return _others(_named(unsold), _named(dishes))


def skip_broken_meals(dishes: Table, unsold: list[Item], menu: Menu) -> None:
    """A meal does without one of its choices, but not without a whole part."""
    if not unsold:
        return
    read = parts_reader(_named(dishes), unsold, menu)
    broken = dishes.parse("parts", lambda cell: () in read(cell))
    if names := [name for name, flag in zip(dishes.cells["item"], broken, strict=True) if flag]:
        dishes.notice(
            "meals_without_a_part",
            "Left out, as one of their parts is not for sale: {names}.",
            names=short_list(names),
        )
    dishes.skip(broken, "a meal that lacks a part")


def parts_reader(sold: list[Item], unsold: list[Item], menu: Menu) -> Callable[[str], Parts]:
    """A part may be on the menu already, and not in the file."""
    listed = [*sold, *unsold]
    listed += _others(menu.items.values(), listed)
    every, gone = Menu(0, (Category("", "", tuple(listed)),)), {item.id for item in unsold}
    return lambda cell: tuple(
        tuple(id for id in choice if id not in gone) for choice in _read_parts(every, cell)
    )


def _others(items: Iterable[Item], listed: list[Item]) -> list[Item]:
    ids, names = {item.id for item in listed}, {slug(item.name) for item in listed}
    return [item for item in items if item.id not in ids and slug(item.name) not in names]


def _named(table: Table) -> list[Item]:
    rows = zip(*map(table.column, ("item", "size", "item-id")), strict=True)
    return [
        Item(id or slug(name), name, 0, size=size or None, size_of=dish if size else None)
        for dish, size, id in rows
        if (name := catalogue.sized_name(dish, size))
    ]


def _read_parts(menu: Menu, cell: str) -> Parts:
    pieces, parts, joins = _BETWEEN.split(cell.strip("+;, ")), list[list[str]](), False
    if len(pieces) > _MOST_PIECES:
        raise BadCell("too_many_parts", "has over {most} parts and choices", most=_MOST_PIECES // 2)
    while any(pieces):
        used, count, items = _longest_name(menu, pieces)
        if joins:
            parts[-1] += items
        else:
            parts += [items] * count
        joins = "".join(pieces[used : used + 1]).strip().casefold() in _CHOICE
        del pieces[: used + 1]
    return tuple(tuple(dict.fromkeys(choice)) for choice in parts)


def _longest_name(menu: Menu, pieces: list[str]) -> tuple[int, int, list[str]]:
    """So that `Fish and Chips` is one part where the menu has that dish."""
    for used in range(min(len(pieces), _LONGEST_NAME), 0, -2):
        text = "".join(pieces[:used])
        if retired := _RETIRED.fullmatch(text):
            return used, 1, [retired[1]]
        with_count = [(int(m[1]), m[2])] if (m := _COUNT.fullmatch(text)) else []
        for count, name in chain([(1, text)], with_count):
            try:
                return used, max(count, 1), [item.id for item in items_called(menu, name, False)]
            except NotFound:
                continue
    raise BadCell(
        "part_not_listed",
        "has {name!r}, which is not on the menu; list it, or leave it out",
        name=pieces[0][:40],
    )
