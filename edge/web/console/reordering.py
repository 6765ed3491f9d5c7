"""Lists that a user puts in order. A row posts its key as `row`, and its place as `place.KEY`."""

from collections.abc import Sequence

from flask import request

from edge.core import limits
from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.menu.model import ordering

SHOWN = "shown_rows"  # the field that has the keys, in the order that the page showed


def posted() -> list[str]:
    """A row whose number was changed goes to just that place, and the others make room."""
    keys = list(dict.fromkeys(request.form.getlist("row")))
    if len(keys) > limits.MENU_DISHES:
        raise BadInput("too_many_rows", "A list may have {n:,} rows.", n=limits.MENU_DISHES)
    places = ((_place(key) or shown, shown, key) for shown, key in enumerate(keys, 1))
    moved = {key: place for place, shown, key in sorted(places) if place != shown}
    order, last = [key for key in keys if key not in moved], -1
    for key, place in moved.items():
        order.insert(last := max(place - 1, last + 1), key)
    return order


def merged(current: Sequence[str], typed: Sequence[str]) -> list[str]:
    """The rows of `current`, with the moves that the user made. Someone else's moves stay too."""
    shown = decode(request.form.get(SHOWN, "[]").encode(), list[str])[: limits.MENU_DISHES]
    existing = set(current)
    moved = existing & (ordering.moved(shown, typed) | set(typed).difference(shown))
    others_moved = ordering.moved(shown, current) - moved  # so no row is placed after these
    order, after = [key for key in current if key not in moved], None
    for key in (key for key in typed if key in existing and key not in others_moved):
        if key in moved:
            order.insert(order.index(after) + 1 if after else 0, key)
        after = key
    return order


def _place(key: str) -> int | None:
    typed = request.form.get(f"place.{key}", "").strip()
    if typed and not (typed.isdecimal() and len(typed) < 6 and int(typed)):
        raise BadInput("bad_place", "{typed!r} is not a place. 1 is first.", typed=typed[:20])
    return int(typed) if typed else None
