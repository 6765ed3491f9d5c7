"""The ways of writing one name or one code, which are no guess: case, spacing, accents, sizes."""

import re
from collections import Counter
from functools import lru_cache

from edge.core.names import slug, without_size

_USUAL = {
    short: usual
    for usual, shorts in {
        "small": "sm sml",
        "medium": "md med",
        "large": "lg lge lrg lrge",
        "xl": "xlg xlarge",
        "regular": "reg",
        "pc": "pcs piece pieces pce ct count",
        "oz": "ounce",
        "inch": "in",
        "junior": "jr",
        "kids": "kid",
        "and": "n",
    }.items()
    for short in shorts.split()
}
_LETTERS = {"s": "small", "m": "medium", "l": "large"}  # only as a name's first or last word
_APOSTROPHES = re.compile("['\u2019`]")
_WORDS = re.compile(r"\d+|[^\d-]+")
_FORMATTED = re.compile(r"(\d{1,3}(?:[,.\s]\d{3})+|\d+)(?:[.,]00?)?")
_EXTRA_LARGE = re.compile(r"\b(extra|x) large\b")


def code_key(code: str) -> str:
    """`001042`, `1042` and a spreadsheet's `1,042` or `1042.0` are one PLU."""
    plain = code.strip().casefold()
    if number := _FORMATTED.fullmatch(plain):
        plain = re.sub(r"\D", "", number[1])
    return (plain.lstrip("0") or "0") if plain.isdecimal() else plain


def words(name: str) -> list[str]:
    """In lower case, with each size in one spelling."""
    found = _WORDS.findall(slug(_APOSTROPHES.sub("", name).replace("&", " and ")))
    found = [_USUAL.get(word, word) for word in found]
    for end in (0, -1) if len(found) > 1 else ():
        found[end] = _LETTERS.get(found[end], found[end])
    return _EXTRA_LARGE.sub("xl", " ".join(found)).split()


def dish_and_size(name: str) -> tuple[list[str], list[str]]:
    """Its words, apart from those of its size. The regular size is the plain dish."""
    whole = words(name)
    dish = without_size(" ".join(whole)).split("-")
    size = Counter(whole) - Counter(dish)
    return dish, sorted(word for word in size.elements() if word != "regular")


@lru_cache(maxsize=8192)
def name_key(name: str) -> str:
    """`LG FRIES`, `Large fries` and `Fries (Large)` have one. So do `Hot dog` and `HOTDOG`."""
    dish, size = dish_and_size(name)
    return " ".join(["".join(f"{word}." if word.isdecimal() else word for word in dish), *size])


def is_part_of(short: str, name: str) -> bool:
    """`BURGER` is part of `Cheeseburger (Large)`. `SM BURGER` is not."""
    whole, parts = words(name), words(short)
    return bool(parts) and all(
        part in whole or (not part.isdecimal() and any(part in word for word in whole))
        for part in parts
    )
