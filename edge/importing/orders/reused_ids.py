"""A till gives a deleted dish's SKU to a new one, so an old export has two dishes under one id."""

from collections import defaultdict
from dataclasses import dataclass, field
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from edge.core.names import slug
from edge.core.wording import short_list
from edge.importing.catalogue import Catalogue, is_code
from edge.importing.tabular.dates import Times
from edge.importing.tabular.table import Table

_SAME_PRICE = 1.25  # what a price may have risen by
_ALIKE = 0.6
_SYSTEMATIC = 5  # so many dishes that the till calls otherwise show only that it has its own names


@dataclass
class _Dish:
    name: str
    category: str = ""
    latest: tuple[int, int] = (0, 0)
    prices: set[float] = field(default_factory=set)  # that one portion may have cost


def drop_reused_ids(
    table: Table,
    known: Catalogue,
    prices: NDArray[np.int64],
    quantities: NDArray[np.float64],
    times: Times,
) -> None:
    """The id stays with the menu's dish, or else the one sold last. The others go by name."""
    if not (doubtful := _doubtful_ids(table, known)):
        return
    ids, names, categories = map(table.column, ("item-id", "item", "category"))
    rows = [row for row, id in enumerate(ids) if id in doubtful]
    dishes = defaultdict[str, dict[str, _Dish]](dict)
    for row in rows:
        dish = dishes[ids[row]].setdefault(names[row], _Dish(names[row], categories[row]))
        dish.latest = max(dish.latest, (int(times.day[row]), int(times.at[row])))
        dish.prices |= {abs(prices[row]), abs(prices[row] / quantities[row])} - {0}
    others = {(id, n) for id, own in dishes.items() for n in _other_dishes(id, own, known)}
    for row in rows:
        ids[row] = "" if (ids[row], names[row]) in others else ids[row]
    if others:
        table.notice(
            "reused_ids",
            "Read by name, as another dish has their id: {names}.",
            names=short_list(sorted(f"{name} ({id})" for id, name in others)),
        )


def _doubtful_ids(table: Table, known: Catalogue) -> set[str]:
    names = defaultdict[str, list[str]](list)
    for id, name in set(zip(table.cells.get("item-id", ()), table.cells["item"], strict=False)):
        if is_code(id):
            names[id].append(name)
    listed = names.keys() & known.items.keys()
    renamed = {id for id in listed if not any(_alike(n, known.items[id].name) for n in names[id])}
    if len(renamed) >= max(_SYSTEMATIC, len(listed) / 2):
        return set()
    return renamed | {id for id, own in names.items() if len(own) > 1}


def _other_dishes(id: str, dishes: dict[str, _Dish], known: Catalogue) -> list[str]:
    """A new name alone is a renaming."""
    holder = max(dishes.values(), key=lambda dish: dish.latest)
    if item := known.items.get(id):
        listed = _Dish(item.name, prices={float(item.price)} - {0})
        holder = next((dish for dish in dishes.values() if _alike(dish.name, item.name)), listed)

    def is_another(dish: _Dish) -> bool:
        has_moved = dish.category and holder.category and dish.category != holder.category
        return bool(has_moved or known.has_name(dish.name) or _cost_otherwise(dish, holder))

    unlike = (dish for dish in dishes.values() if not _alike(dish.name, holder.name))
    return [d.name for d in unlike if is_another(d) and not known.as_the_lanes_read_it(d.name, id)]


def _cost_otherwise(one: _Dish, other: _Dish) -> bool:
    if not (one.prices and other.prices):
        return False
    cheaper, dearer = sorted((one.prices, other.prices), key=min)
    return min(dearer) > max(cheaper) * _SAME_PRICE


def _alike(one: str, other: str) -> bool:
    one, other = slug(one), slug(other)
    shared = set(one.split("-")) & set(other.split("-"))
    is_part = one in other or other in one or any(len(word) > 2 for word in shared)
    return is_part or SequenceMatcher(None, one, other).ratio() >= _ALIKE
