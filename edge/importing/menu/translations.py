"""Columns in other languages: `Name (fr)`, `description_de`, `Category (Spanish)`."""

import re
from functools import cache

from babel import Locale

from edge.importing.tabular.header import Places, heading_key

_HEADING = re.compile(r"(.+?)(?: ?[(\[]([^)\]]+)[)\]]|[ _:-]+(\w+?(?:[-_][A-Z]{2})?))")
_WORDS_TOO = ("id", "no", "nr")  # Item No is not in Norwegian


def translated_columns(headings: list[str], fields: dict[str, tuple[str, ...]]) -> Places:
    """Under fields such as `item in fr`. `fields` begins with `item`."""
    places: Places = {}
    own = None  # the menu's own language, if even its names' column states one
    for field, spellings in fields.items():
        keys = set(map(heading_key, spellings))
        found = {
            place: language
            for place, heading in enumerate(headings)
            if (match := _HEADING.fullmatch(heading[:80])) and heading_key(match[1]) in keys
            if match[2] or match[3].casefold() not in _WORDS_TOO
            if (language := _language(match[2] or match[3]))
        }
        places |= {f"{field} in {language}": [place] for place, language in found.items()}
        others = (heading for place, heading in enumerate(headings) if place not in found)
        if found and keys.isdisjoint(map(heading_key, others)):
            own = own or (found[min(found)] if field == "item" else None)
            if own and (stand_in := places.get(f"{field} in {own}")):
                places[field] = stand_in
    return places


def languages_in(fields: list[str], *kinds: str) -> list[str]:
    pairs = (field.partition(" in ") for field in fields)
    return list(
        dict.fromkeys(language for kind, _, language in pairs if language and kind in kinds)
    )


def _language(text: str) -> str | None:
    """As a tag such as `fr` or `pt-BR`."""
    name, _, variant = text.replace("_", "-").partition("-")
    if not (code := _codes().get(name.strip().casefold())) or not re.fullmatch(r"\w{0,4}", variant):
        return None
    return (
        f"{code}-{variant.title() if len(variant) == 4 else variant.upper()}" if variant else code
    )


@cache
def _codes() -> dict[str, str]:
    names = {code: name for code, name in Locale("en").languages.items() if len(code) == 2}
    return {code: code for code in names} | {name.casefold(): code for code, name in names.items()}
