"""Which rules pass to what is new in a menu, so that reshaping it lifts none of them."""

from collections.abc import Iterator, Mapping

from msgspec import structs

from edge.menu.model.menu import Menu
from edge.menu.model.rules import CategoryRules, ItemRules, MenuRules


def passed_on(
    house: MenuRules,
    before: Menu,
    after: Menu,
    new_ids: Mapping[str, str],
    gone: Mapping[str, set[str]],
) -> MenuRules:
    """`gone` has the items of each category that is no longer on the menu, as it last stood."""
    own = {id: rules for id, rules in house.items.items() if id not in new_ids.values()}
    moved = {new_ids.get(id, id): _with_new_ids(rules, new_ids) for id, rules in own.items()}
    house = structs.replace(house, items=moved)
    return house.with_items(dict(_new_sizes(house, before, after, new_ids))).with_categories(
        dict(_new_categories(house, before, after, new_ids, gone))
    )


def _with_new_ids(rules: ItemRules, new_ids: Mapping[str, str]) -> ItemRules:
    if not (mark := rules.sold_out):
        return rules
    but = frozenset(new_ids.get(id, id) for id in mark.but)
    return structs.replace(rules, sold_out=structs.replace(mark, but=but))


def _new_sizes(
    house: MenuRules, before: Menu, after: Menu, new_ids: Mapping[str, str]
) -> Iterator[tuple[str, ItemRules]]:
    """A new size has what all the dish's earlier sizes had."""
    earlier: dict[str, list[ItemRules]] = {}
    for id, thing in before.product_keys.items():
        earlier.setdefault(thing, []).append(house.items.get(id, ItemRules()))
    known = {*before.items, *new_ids.values(), *house.items}
    for id, thing in after.product_keys.items():
        if id not in known and (others := earlier.get(thing)):
            shared = {
                name: getattr(others[0], name)
                for name in ("sold_out", "never_suggest", "hours")
                if all(getattr(rules, name) for rules in others)
            }
            yield id, structs.replace(ItemRules(), **shared)


def _new_categories(
    house: MenuRules,
    before: Menu,
    after: Menu,
    new_ids: Mapping[str, str],
    gone: Mapping[str, set[str]],
) -> Iterator[tuple[str, CategoryRules]]:
    """A new category is an old one, renamed or split, if they have half of either in common."""
    known = {*(category.id for category in before.categories), *house.categories}
    for category in after.categories:
        items = {item.id for item in category.items}
        for old in (
            sorted(gone.keys() & house.categories.keys()) if category.id not in known else ()
        ):
            theirs = {new_ids.get(id, id) for id in gone[old]}
            if 2 * len(items & theirs) >= min(len(items), len(theirs)):
                yield category.id, house.categories[old]
