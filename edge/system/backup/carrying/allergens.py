"""A restored menu lists every allergen that either it or the live menu has for a dish."""

from dataclasses import replace

from edge.core.names import slug
from edge.menu.model.allergens import Allergen
from edge.menu.model.menu import Item, Menu


def with_those_of(restored: Menu, live: Menu, retired: dict[str, Item]) -> Menu:
    """`retired` has the last listing of each dish that has left the live menu."""
    by_name: dict[str, list[Item]] = {}
    for item in live.items.values():
        by_name.setdefault(slug(item.name), []).append(item)

    def counterparts(item: Item) -> list[Item]:
        if item.id in live.items:
            return [live.items[item.id]]
        renumbered = [
            dish for dish in by_name.get(slug(item.name), []) if dish.id not in restored.items
        ]
        return [*renumbered, *filter(None, [retired.get(item.id)])]

    live_items = {id: counterparts(item) for id, item in restored.items.items()}
    own = _adding(restored, {id: [item.allergens for item in live_items[id]] for id in live_items})
    # A meal may have gained a part since, which the restored meal lacks.
    of_parts = {
        id: [tuple(_contained(live, it) - _contained(own, own.items[id])) or None for it in items]
        for id, items in live_items.items()
    }
    return _adding(own, of_parts)


def gains(before: Menu, after: Menu) -> dict[str, list[Allergen]]:
    """By item id."""
    found = {
        id: sorted(set(item.allergens or ()) - set(before.items[id].allergens or ()))
        for id, item in after.items.items()
    }
    return {id: allergens for id, allergens in found.items() if allergens}


def _contained(menu: Menu, item: Item) -> set[Allergen]:
    """As far as they are known."""
    parts = (menu.items.get(part) for choice in item.parts for part in choice)
    return {allergen for dish in (item, *parts) if dish for allergen in dish.allergens or ()}


def _adding(menu: Menu, lists: dict[str, list[tuple[Allergen, ...] | None]]) -> Menu:
    def changed(item: Item) -> Item:
        entered = [listed for listed in (item.allergens, *lists[item.id]) if listed is not None]
        union = {allergen for listed in entered for allergen in listed}
        if not entered or (item.allergens is not None and union == set(item.allergens)):
            return item
        return replace(item, allergens=tuple(sorted(union)))

    categories = (replace(c, items=tuple(map(changed, c.items))) for c in menu.categories)
    return Menu(menu.version, tuple(categories))
