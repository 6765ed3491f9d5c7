"""A few true words for each suggestion. They come from sales alone, so they hide the arm."""

from collections.abc import Collection, Sequence

from edge.restaurant.menu import Menu
from edge.suggesting.counts import Counts

_FEWEST_ORDERS = 5
_MORE_THAN_USUAL = 1.25
_BEST_SELLERS = 10


def reasons(
    picked: Sequence[str],
    basket: Sequence[str],
    hour: int | None,
    counts: Counts,
    menu: Menu,
    new: Collection[str],
) -> list[str]:
    numbers = counts.numbers
    # Plain numbers: for so few, numpy's arrays cost more than they save.
    cell, baskets = counts.together.item, counts.baskets
    partners = [
        (item, n, cell(n, n))
        for item in basket[-8:]
        if (n := numbers.get(item)) is not None and item in menu.items
    ]

    def reason(item: str) -> str:
        if item in new:
            return "New on the menu"
        if (number := numbers.get(item)) is None or (sold := cell(number, number)) < _FEWEST_ORDERS:
            return "From our menu"
        best, partner = _MORE_THAN_USUAL * sold / baskets, None
        for other, other_number, other_sold in partners:
            both = cell(number, other_number)
            if both >= _FEWEST_ORDERS and both / other_sold > best:
                best, partner = both / other_sold, other
        if partner:
            return f"Often ordered with {menu.items[partner].name}"
        if hour is not None and counts.hour_lift.item(hour, number) > _MORE_THAN_USUAL:
            return "Popular at this time of day"
        return "A best seller" if item in counts.most_popular[:_BEST_SELLERS] else "From our menu"

    return list(map(reason, picked))
