"""An allergen that is added to one size of a dish is most likely in its other sizes too."""

from collections.abc import Mapping
from dataclasses import replace

from edge.menu.model.allergens import Allergen, Allergens
from edge.menu.model.menu import Category, Item, Menu, with_items


def other_sizes(menu: Menu, id: str) -> list[Item]:
    keys = menu.product_keys
    return [item for item in menu.items.values() if item.id != id and keys[item.id] == keys[id]]


def lacking(before: Menu, after: Menu) -> dict[str, Allergens]:
    """By item, what another size has gained while this one is still offered as free of it."""
    gained: dict[str, set[Allergen]] = {}
    both = [id for id in after.items if id in before.items]
    for id in both:
        added = set(after.items[id].allergens or ()) - set(before.items[id].allergens or ())
        gained.setdefault(after.product_keys[id], set()).update(added)
    return {
        id: missing
        for id in both
        if (had := before.allergens[id]) is not None and (has := after.allergens[id]) is not None
        if (missing := frozenset(gained[after.product_keys[id]] - had - has))
    }


def with_allergens(menu: Menu, added: Mapping[str, Allergens]) -> tuple[Category, ...]:
    def marked(item: Item) -> Item:
        return replace(item, allergens=tuple(sorted(added[item.id].union(item.allergens or ()))))

    return with_items(menu.categories, {id: marked(menu.items[id]) for id in added})
