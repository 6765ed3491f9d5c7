"""Restaurants and dishes by name: the one that a person means, and how a dish is introduced."""

import difflib
from collections.abc import Mapping

from edge.core.errors import NotFound
from edge.core.names import slug
from edge.core.wording import counted, short_list
from edge.reviews.model import DishOpinion


def dish_heading(dish: DishOpinion) -> str:
    praise = "" if dish.praise_share is None else f", {dish.praise_share:.0%} praise"
    return f"{dish.name}: {counted(dish.mentions, 'review')}{praise}"


def choose(given: str, names: Mapping[str, str], what: str) -> str:
    """The key of `names` that `given` is, or whose name it is, or whose name alone holds it."""
    if given in names:
        return given
    wanted, slugs = slug(given), {id: slug(name) for id, name in names.items()}
    found = [id for id, name in slugs.items() if name == wanted]
    found = found or [id for id, name in slugs.items() if f"-{wanted}-" in f"-{name}-"]
    if len(found) == 1:
        return found[0]
    if found:
        raise NotFound(
            "ambiguous_name",
            "{name!r} could be {listed}; give one of those",
            name=given,
            listed=short_list(list(map(repr, found))),
        )
    close = difflib.get_close_matches(given, names.values()) or list(names.values())
    hint = f"; there is {short_list(list(map(repr, close)), 3)}" if close else ""
    raise NotFound(
        "name_not_in_reviews",
        "no {what} is called {name!r}{hint}",
        what=what,
        name=given,
        hint=hint,
    )
