"""The columns that tills' menu exports number, or repeat for each store."""

import re
from itertools import pairwise

import msgspec

from edge.importing.menu import words
from edge.importing.tabular.header import Places, heading_key
from edge.importing.tabular.locations import ENABLED, PRICE
from edge.importing.tabular.tills import TillLayout, data_file, recognised

MORE_SIZES = "size "

_NUMBER = re.compile(r"[1-4]|one|two|three")
_OF_A_STORE = re.compile(r"(.+?) ?\[(.+)\]")
_LOYVERSE = ("handle", "item-id", "item", "category", "description")

_TILLS = msgspec.convert(data_file(__package__, "tills.toml"), dict[str, TillLayout]).values()


def of_a_known_till(headings: list[str]) -> Places | None:
    if not (till := recognised(_TILLS, headings)):
        return None
    return {field: places for field, places in till.places(headings).items() if places}


def option_values(headings: list[str]) -> Places:
    """Such as `Option 2 value`. Square has them too, but its variation's name has them all."""
    keys = list(map(heading_key, headings))
    found = [place for place, key in enumerate(keys) if _is_option_value(key)]
    if "token" in keys or not (found := found or [name + 1 for name in _option_pairs(headings)]):
        return {}
    found = [place for place, key in enumerate(keys) if key == "size"][:1] + found
    return {f"{MORE_SIZES}{n + 1}" if n else "size": [place] for n, place in enumerate(found)}


def _is_option_value(key: str) -> bool:
    rest, numbers = _NUMBER.subn("", key)
    is_of_an_option = rest not in words.OPTION_VALUE and not re.search("weight|tax|nutri", rest)
    return numbers == 1 and is_of_an_option and any(word in rest for word in words.OPTION_VALUE)


def _option_pairs(headings: list[str]) -> list[int]:
    """In any language, Loyverse has a name and a value for three options, and then its stores."""
    numbers = "".join(found[0] if (found := re.findall("[1-9]", h)) else " " for h in headings)
    start = numbers.find("112233")
    return [start, start + 2, start + 4] if start in (5, 6) and _stores(headings) else []


def _stores(headings: list[str]) -> dict[str, list[int]]:
    stores: dict[str, list[int]] = {}
    for place, heading in enumerate(headings):
        if match := _OF_A_STORE.fullmatch(heading[:200]):
            stores.setdefault(match[2], []).append(place)
    return {name: places for name, places in stores.items() if len(places) > 1}


def loyverse(headings: list[str], sellable: set[str], price: set[str]) -> Places:
    """By position, where the language is unknown. `sellable` and `price` are the known headings."""
    keys, pairs = list(map(heading_key, headings)), _option_pairs(headings)
    places = {name: [n] for n, name in enumerate(_LOYVERSE[: pairs[0] - 1] if pairs else ())}
    stores = {
        name: pair
        for name, columns in _stores(headings).items()
        for pair in list(pairwise(columns))[:1]
        if pairs or (keys[pair[0]] in sellable and keys[pair[1]] in price)
    }
    if not stores:
        return places
    own = {place for pair in stores.values() for place in pair}
    usual = [place for place, key in enumerate(keys) if key in price and place not in own]
    enabled, priced = next(iter(stores.values()))
    if len(stores) == 1 and not usual:
        return places | {"sellable": [enabled], "price": [priced]}
    for name, (enabled, at_the_store) in stores.items():
        places |= {ENABLED + name: [enabled], PRICE + name: [at_the_store]}
    return places | {"price": usual[:1] or [priced]}
