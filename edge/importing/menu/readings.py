"""Allergens, calories, diets and roles, as people write them in a cell."""

import re
from collections.abc import Collection, Iterator

from edge.core import limits
from edge.core.errors import BadCell
from edge.core.names import slug
from edge.menu.model.allergens import Allergen, allergens_in
from edge.menu.model.diets import Diet
from edge.menu.model.menu import CategoryRole

_NOT_ENTERED = ("", "-", "\u2013", "?", "n/a", "unknown", "tbc", "tbd")
_FREE_OF_ALL = ("none", "no allergens", "nil")
_NUMBER = r"([1-9]\d?[., ']\d{3}|\d{1,6})([.,]\d+)?"
_KCAL = re.compile(
    rf"(?:~|c\.|ca\.?|approx\.?|about|kcal:?)? ?{_NUMBER} ?(?:k?cals?|(?:kilo)?calories)?\.?", re.I
)
_KILOJOULES = re.compile(r"\(?\d[\d.,]{0,9} ?kj\)?", re.IGNORECASE)
_BETWEEN_DIETS = re.compile(r"[,;/|&+()\[\]]|\band\b", re.IGNORECASE)
_DIET_WORDS = {diet.replace("_", "-"): diet for diet in Diet} | {
    **dict.fromkeys(("v", "veggie", "vegetarians", "vegetarisch", "vegetarien"), Diet.VEGETARIAN),
    **dict.fromkeys(("vg", "ve", "vgn", "vegans", "plant-based"), Diet.VEGAN),
    **dict.fromkeys(("gf", "glutenfree", "glutenfrei", "sans-gluten"), Diet.GLUTEN_FREE),
    **dict.fromkeys(("df", "dairyfree"), Diet.DAIRY_FREE),
    "pescetarian": Diet.PESCATARIAN,
}


def allergens(cell: str) -> tuple[Allergen, ...] | None:
    """Only a cell that says so in a word is free of them all."""
    words = [word for word in cell.casefold().split(", ") if word not in _NOT_ENTERED[:3]]
    if any(word in _NOT_ENTERED for word in words):
        return None
    try:
        found = allergens_in(", ".join(word for word in words if word not in _FREE_OF_ALL))
    except BadCell as error:
        raise BadCell("bad_allergens_cell", "{why}; correct it", why=error.notice) from None
    return tuple(sorted(found)) if found or set(words) & set(_FREE_OF_ALL) else None


def kcal(cell: str) -> int | None:
    if cell.casefold() in (*_NOT_ENTERED, "none"):
        return None
    match = _KCAL.fullmatch(_KILOJOULES.sub("", cell[:60]).strip(" /|,;()"))
    figure = match and round(float(re.sub(r"\D", "", match[1]) + "." + (match[2] or ".0")[1:]))
    if figure is None or figure > limits.KCAL:
        raise BadCell("not_kcal", "is not one figure for a portion, such as 540 kcal")
    return figure


def diet_words(cell: str) -> Iterator[str]:
    """`V GF` is two, but `not vegan` and `vegan option` are one each."""
    for piece in map(str.strip, _BETWEEN_DIETS.split(cell)):
        if piece.casefold() not in (*_NOT_ENTERED, "none"):
            is_list = all(slug(word) in _DIET_WORDS for word in piece.split())
            yield from piece.split() if is_list else [piece]


def diet_meanings(words: Collection[str]) -> dict[str, Diet | None]:
    """For all the words in a file. Where it has both VG and VE, one must mean vegetarian."""
    both = {"vg", "ve"}
    unclear = both if both <= set(map(slug, words)) else set()
    sure = (word for word in words if slug(word) not in unclear and not re.search("[*?]", word))
    return dict.fromkeys(words) | {word: _DIET_WORDS.get(slug(word)) for word in sure}


def role(cell: str) -> CategoryRole | None:
    if cell.casefold() in (*_NOT_ENTERED, "none"):
        return None
    try:
        return CategoryRole(cell.casefold().removesuffix("s"))
    except ValueError:
        raise BadCell("not_a_role", "is none of {roles}", roles=", ".join(CategoryRole)) from None
