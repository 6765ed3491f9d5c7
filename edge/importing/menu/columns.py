"""Which columns of a price list Maitre reads, and in which languages."""

import re
import unicodedata
from functools import cache

from babel import Locale

from edge.core.names import is_size, language_tag
from edge.importing import catalogue
from edge.importing.menu import HAS_GROUP, till_columns, words
from edge.importing.tabular import locations
from edge.importing.tabular.header import Layout, Places, heading_key

_HEADINGS = {
    "item": (*catalogue.ITEM_HEADINGS, "name", "title", "gericht", "bezeichnung", "nom", "nombre"),
    "price": (
        *("price", "unit price", "item price", "product price", "selling price", "menu price"),
        *("base price", "sale price", "price cents", "preis", "prix", "precio", "prezzo", "prijs"),
        "regular price",
    ),
    "cost": ("cost", "unit cost", "cost price", "item cost", "food cost", "default unit cost"),
    "category": ("categories", *catalogue.CATEGORY_HEADINGS),
    "item-id": (*catalogue.ITEM_ID_HEADINGS, "id", "code", "item no", "artikelnummer"),
    "plu": ("plu", "plu code", "plu number", "plu no"),  # beside a column of other ids
    "size": catalogue.SIZE_HEADINGS,
    "parts": ("parts", "meal parts", "includes", "components"),
    "description": ("description", "item description", "beschreibung", "descripcion"),
    "photo": ("photo", "image", "picture", "photo file", "image file", "image url"),
    "allergens": ("allergens",),
    "kcal": ("calories", "kcal", "kcals", "calorie count", "energy kcal", "energy", "kalorien"),
    "diets": (
        *("diets", "diet", "dietary preferences", "dietary", "diet marks", "suitable for"),
        *("dietary info", "dietary information", "dietary requirements"),
    ),
    "last-day": ("last day", "last date", "special until"),
    "role": ("category role", "role"),
    "options": ("options", "option groups", "modifier sets", "modifier groups", "modifiers"),
    "option-group": ("option group", "modifier group", "modifier set"),
    "min": ("min", "minimum", "min choices"),
    "max": ("max", "maximum", "max choices"),
    "archived": ("archived", "discontinued", "deleted", "hidden"),
    "sellable": ("sellable", "active", "available", "available for sale", "status"),
    "currency": ("currency",),
    "version": ("menu version",),
    "spare-id": ("guid", "uuid"),  # only tells apart the dishes that have one name or one SKU
    "no-dish": (),
    "taxonomy": (),  # a web shop's category, where the owner has given none
}
_HEADINGS = {
    field: (*_HEADINGS.get(field, ()), *words.HEADINGS.get(field, ()))
    for field in _HEADINGS | words.HEADINGS
}
_KEYS = {field: set(map(heading_key, spellings)) for field, spellings in _HEADINGS.items()}
_IN_A_LANGUAGE = re.compile(r"(.+?)(?: ?[(\[]([^)\]]+)[)\]]|[ _:-]+(\w+?(?:[-_][A-Z]{2})?))")
_WORDS_TOO = ("id", "no", "nr")  # Item No is not in Norwegian
PRICE_OF, MORE_ALLERGENS = "price of ", "allergens "
_WORD_PRICE = re.compile(r"\bprice\b|[()\[\]_]", re.IGNORECASE)
_ALLERGENS = re.compile(r"allerg(ens?|ene|ies|yinformation)\d*")
_TRACES = re.compile(r"maycontain.*|traces?(of)?")
_TILLS_GROUP = re.compile(
    r'(?:modifier set|conjunto de modificadores) - (.+)|modifi(?:er|cador|cateur) - "(.+)"',
    re.IGNORECASE,
)


def _more_columns(headings: list[str]) -> Places:
    places = (
        (till_columns.of_a_known_till(headings) or {})
        | till_columns.option_values(headings)
        | till_columns.loyverse(headings, _KEYS["sellable"], _KEYS["price"])
        | _translated_columns(headings)
        | locations.library_columns(headings)
        | catalogue.square_token(headings)
        | _size_columns(headings)
        | _allergen_columns(headings)
        | _group_columns(headings)
        | _ingredient_column(headings)
    )
    return _mark_columns(headings, places) | places


LAYOUT = Layout(
    _HEADINGS,
    frozenset({"item", "price"}),
    more=_more_columns,
    multiline=("description",),
    never_in_totals="version",
)


def _translated_columns(headings: list[str]) -> Places:
    """`Name (fr)`, `description_de` or `Category (Spanish)`, as fields such as `item in fr`."""
    places: Places = {}
    headings = [unicodedata.normalize("NFKC", heading) for heading in headings]  # wide brackets
    own = None  # the menu's own language, if even its names' column states one
    for field in ("item", "description", "category"):
        keys = _KEYS[field]
        found = {
            place: language
            for place, heading in enumerate(headings)
            if (match := _IN_A_LANGUAGE.fullmatch(heading[:80])) and heading_key(match[1]) in keys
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


def field_under(heading: str) -> str | None:
    return next((field for field, keys in _KEYS.items() if heading_key(heading) in keys), None)


def languages_in(fields: list[str], *kinds: str) -> list[str]:
    pairs = (field.partition(" in ") for field in fields)
    languages = (language for kind, _, language in pairs if language and kind in kinds)
    return list(dict.fromkeys(languages))


def _language(text: str) -> str | None:
    """As a tag such as `fr` or `pt-BR`."""
    name, _, variant = text.replace("_", "-").partition("-")
    if not (code := _codes().get(name.strip().casefold())) or not re.fullmatch(r"\w{0,4}", variant):
        return None
    return language_tag(f"{code}-{variant}") if variant else code


@cache
def _codes() -> dict[str, str]:
    names = {code: name for code, name in Locale("en").languages.items() if len(code) == 2}
    return {code: code for code in names} | {name.casefold(): code for code, name in names.items()}


def _size_columns(headings: list[str]) -> Places:
    """Such as `Small` and `Large`, or `Price (12")`."""
    labels = (" ".join(_WORD_PRICE.sub(" ", heading).split()) for heading in headings)
    found = {PRICE_OF + label: [place] for place, label in enumerate(labels) if is_size(label)}
    if len(found) < 2:
        return {}
    plain = [place for place, heading in enumerate(headings) if heading.casefold() == "price"]
    return found | {"price": plain[:1] or next(iter(found.values()))}


def _allergen_columns(headings: list[str]) -> Places:
    """They may run on into columns without a heading, or have one for what a dish may contain."""
    found, keys = list[int](), list(map(heading_key, headings))
    for place, heading in enumerate(headings):
        if _ALLERGENS.fullmatch(keys[place]) or (not heading and place - 1 in found):
            found.append(place)
    if found:
        found += (place for place, key in enumerate(keys) if _TRACES.fullmatch(key))
    more = {f"{MORE_ALLERGENS}{number}": [place] for number, place in enumerate(found[1:], 2)}
    return {"allergens": found[:1]} | more if found else {}


def _mark_columns(headings: list[str], places: Places) -> Places:
    """A row is for sale only if all of them say so."""
    taken, found = {place for columns in places.values() for place in columns}, Places()
    for field in ("sellable", "archived"):
        own = (p for p, h in enumerate(headings) if heading_key(h) in _KEYS[field])
        for n, place in enumerate((p for p in own if p not in taken), 1 + (field in places)):
            found[field if n == 1 else f"{field} {n}"] = [place]
    return found


def group_named_in(heading: str) -> str | None:
    """Square and Loyverse have a column of Y and N for each group."""
    return (match[1] or match[2]) if (match := _TILLS_GROUP.fullmatch(heading)) else None


def _group_columns(headings: list[str]) -> Places:
    return {f"{HAS_GROUP}{n + 1}": [n] for n, h in enumerate(headings) if group_named_in(h)}


def _ingredient_column(headings: list[str]) -> Places:
    """Square's name for the 14 allergens."""
    keys = list(map(heading_key, headings))
    is_squares = "ingredients" in keys and catalogue.square_token(headings)
    return {"ingredients": [keys.index("ingredients")]} if is_squares else {}
