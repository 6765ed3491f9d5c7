"""A meal's parts, written as `Burger + Fries or Slaw + Cola`."""

import re
from itertools import chain

from edge.core.errors import BadCell, NotFound
from edge.importing.menu.download import OFF_THE_MENU
from edge.menu.model.lookup import items_called
from edge.menu.model.menu import Menu

_BETWEEN = re.compile(r"( ?[+;,&] ?| and | ?[|/] ?| or )", re.IGNORECASE)
_CHOICE = ("|", "/", "or")
_COUNT = re.compile(r"(\d) ?[x\u00d7]? (.+)", re.IGNORECASE)
_RETIRED = re.compile(rf"(\S+){re.escape(OFF_THE_MENU)}")
_MOST_PIECES = 200
_LONGEST_NAME = 9  # in pieces, where a name itself holds separators

Parts = tuple[tuple[str, ...], ...]


def read_parts(menu: Menu, cell: str) -> Parts:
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
