"""Calories, as a range where they depend on what the guest picks."""

from collections.abc import Iterable

from edge.menu.model.menu import Menu

Range = tuple[int, int]


def of_item(menu: Menu, id: str) -> Range | None:
    """A meal with no figure of its own adds up its parts. None if any of them has no figure."""
    item = menu.items[id]
    if item.kcal is not None:
        return item.kcal, item.kcal
    lowest = highest = 0
    for part in item.parts:
        figures = [menu.items[id].kcal for id in part if id in menu.items]
        if not (span := _spanning(None if kcal is None else (kcal, kcal) for kcal in figures)):
            return None
        lowest, highest = lowest + span[0], highest + span[1]
    return (lowest, highest) if item.parts else None


def of_sizes(menu: Menu, sizes: Iterable[str]) -> Range | None:
    return _spanning(of_item(menu, id) for id in sizes)


def to_show(menu: Menu, id: str) -> tuple[int | None, Range | None]:
    """The item's one figure, if it has one, and its range: a meal's own, or that of its sizes."""
    if (own := of_item(menu, id)) is None or own[0] != own[1]:
        return None, own
    sizes = of_sizes(menu, menu.sizes_of(id))
    return own[0], None if sizes == own else sizes


def _spanning(ranges: Iterable[Range | None]) -> Range | None:
    """A range that left out an unknown figure could understate it."""
    given = list(ranges)
    if not given or len(known := list(filter(None, given))) < len(given):
        return None
    return min(low for low, _ in known), max(high for _, high in known)
