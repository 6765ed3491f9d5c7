"""Following dishes from an older version of the menu to a newer one."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from edge.core.names import slug
from edge.menu.model.menu import Listing, Menu, Ranking


def places_in(menu: Menu, older: Menu) -> NDArray[np.intp]:
    """For each of the menu's listings, its index in the older's, or one past the end if it is new.

    A dish is followed through a renamed category by its id, and through a new id by its name.
    """
    if menu.listings == older.listings:  # as after most edits
        return np.arange(len(menu.listings))
    places, current = {dish: n for n, dish in enumerate(older.listings)}, set(menu.listings)
    gone = {dish: n for dish, n in places.items() if dish not in current}
    by_id = {dish.item: n for dish, n in gone.items()}
    by_name = {slug(older.items[dish.item].name): n for dish, n in gone.items()}

    def place(dish: Listing) -> int:
        if dish in places:
            return places[dish]
        return by_id.get(dish.item, by_name.get(slug(menu.items[dish.item].name), len(places)))

    return np.array(list(map(place, menu.listings)), np.intp)


def places_among_neighbours_in(menu: Menu, older: Menu) -> NDArray[np.intp]:
    """As `places_in`, but a dish that came over from another category counts as new.

    A category with a new id goes on from the one that most of its dishes came from.
    """
    places, new = places_in(menu, older), len(older.listings)
    numbers = {category.id: number for number, category in enumerate(older.categories)}
    for category, span in zip(menu.categories, menu.spans, strict=True):
        known = span.start + np.flatnonzero(places[span] != new)
        origins = older.category_numbers[places[known]]
        origin = numbers.get(category.id, -1)
        if origin not in origins:
            origin = int(np.bincount(origins, minlength=1).argmax())
        places[known[origins != origin]] = new
    return places


def carried_on(ranking: Ranking, older: Menu, menu: Menu) -> Ranking:
    """A ranking of the older menu, for a party that is still reading it.

    Its dishes keep their order. One that is new to a category goes last, and a size joins its dish.
    """
    if menu.version == older.version:
        return ranking
    ranks = np.append(np.argsort(ranking), len(ranking))[_remembered_places(menu, older)]
    return menu.gathered(np.lexsort((ranks, menu.category_numbers)).astype(np.uint16))


# Every seated party asks after an edit, and they hold only a few versions between them.
_remembered_places = lru_cache(maxsize=8)(places_among_neighbours_in)
