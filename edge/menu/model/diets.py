"""Diet marks. The owner enters them, and none is ever worked out from a dish's allergens."""

from collections.abc import Iterable
from enum import StrEnum

from edge.menu.model.allergens import Allergen, Allergens


class Diet(StrEnum):
    """A diet that a dish suits."""

    VEGETARIAN = "vegetarian"
    VEGAN = "vegan"
    PESCATARIAN = "pescatarian"
    HALAL = "halal"
    KOSHER = "kosher"
    GLUTEN_FREE = "gluten_free"
    DAIRY_FREE = "dairy_free"


# Vegan is not here: a vegan dish lists milk if it may contain traces of it.
RULED_OUT_BY = {Diet.GLUTEN_FREE: Allergen.GLUTEN, Diet.DAIRY_FREE: Allergen.MILK}


def shown_diets(marks: Iterable[Diet], contained: Allergens | None) -> tuple[Diet, ...]:
    """Vegan is vegetarian too. A "free of" mark goes as soon as the dish has that allergen."""
    given = set(marks)
    if Diet.VEGAN in given:
        given.add(Diet.VEGETARIAN)
    return tuple(d for d in Diet if d in given and RULED_OUT_BY.get(d) not in (contained or ()))
