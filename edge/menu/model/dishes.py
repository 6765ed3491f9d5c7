"""Which items are sizes of one dish.

In one category, items are if the menu says so, or if their names differ only by a size.
Two with the very same name are not.
Across categories it takes more, since a starter and a main often share a name: the menu must say
so or the size must be a plain measure, and no name may come twice.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edge.core.names import slug, without_measure, without_size


class Named(NamedTuple):
    id: str
    name: str
    size_of: str | None
    categories: frozenset[str]


class Dish(NamedTuple):
    key: str  # the slug of its name without a size
    sizes: tuple[str, ...]  # item ids, in the owner's order
    is_course: bool  # each size is named as a serving, as in "Soup (Main)" or "Kids Burger"


def dishes_among(items: Sequence[Named]) -> dict[str, Dish]:
    """For each item, its dish."""
    stated = Counter(slug(item.size_of) for item in items if item.size_of)
    stated.update(slug(i.name) for i in items if not i.size_of and slug(i.name) in stated)
    by_key: dict[str, list[Named]] = {}
    for item in items:
        name = item.size_of or item.name
        key = slug(name) if stated[slug(name)] > 1 else without_size(name)
        by_key.setdefault(key, []).append(item)
    dishes = (dish for key, alike in by_key.items() for dish in _told_apart(key, alike))
    return {id: dish for dish in dishes for id in dish.sizes}


def _told_apart(key: str, alike: list[Named]) -> Iterator[Dish]:
    plain: list[list[Named]] = []
    for group in _neighbours(alike):
        names = [item.size_of or item.name for item in group]
        if len(group) > 1 and len({slug(item.name) for item in group}) == 1:
            yield from (Dish(key, (item.id,), is_course=False) for item in group)
        elif any(key in (slug(name), without_measure(name)) for name in names):
            plain.append(group)
        else:
            yield Dish(key, tuple(item.id for item in group), is_course=True)
    names = [name for group in plain for name in {slug(item.name) for item in group}]
    if plain and len(names) == len(set(names)):
        plain = [sorted((item for group in plain for item in group), key=alike.index)]
    yield from (Dish(key, tuple(item.id for item in group), is_course=False) for group in plain)


def _neighbours(items: list[Named]) -> list[list[Named]]:
    """Groups of items that are linked by sharing a category."""
    groups: list[frozenset[str]] = []
    for item in items:
        linked = [group for group in groups if group & item.categories]
        groups = [*(g for g in groups if g not in linked), item.categories.union(*linked)]
    return [[item for item in items if item.categories & group] for group in groups]
