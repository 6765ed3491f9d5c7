"""The fourteen allergens that EU and UK menus must declare. They cover the US's nine."""

import re
from collections.abc import Iterable
from enum import StrEnum

from edge.core.errors import BadCell
from edge.core.names import slug


class Allergen(StrEnum):
    """One of the 14 allergens that EU and UK law names."""

    CELERY = "celery"
    CRUSTACEAN = "crustacean"
    EGG = "egg"
    FISH = "fish"
    GLUTEN = "gluten"
    LUPIN = "lupin"
    MILK = "milk"
    MOLLUSC = "mollusc"
    MUSTARD = "mustard"
    PEANUT = "peanut"
    SESAME = "sesame"
    SOY = "soy"
    SULPHITE = "sulphite"
    TREE_NUT = "tree_nut"


Allergens = frozenset[Allergen]

# A word that people use for two allergens means both.
_OTHER_WORDS = {
    Allergen.CELERY: "celeriac",
    Allergen.CRUSTACEAN: "shellfish, seafood, crustacean shellfish, prawn, shrimp, crab, lobster",
    Allergen.FISH: "seafood",
    Allergen.GLUTEN: "cereal, cereals containing gluten, wheat, barley, rye, oat, spelt",
    Allergen.MILK: "dairy, lactose",
    Allergen.MOLLUSC: "shellfish, seafood, mollusk",
    Allergen.PEANUT: "nut, groundnut",
    Allergen.SESAME: "sesame seed",
    Allergen.SOY: "soya, soybean, soya bean",
    Allergen.SULPHITE: "sulfite, sulphur dioxide, sulfur dioxide",
    Allergen.TREE_NUT: "nut, almond, brazil nut, cashew, hazelnut, macadamia, pecan, pistachio, "
    "walnut",
}
_GERMAN_AND_FRENCH = {
    Allergen.CELERY: "sellerie, celeri",
    Allergen.CRUSTACEAN: "krebstiere, crustace",
    Allergen.EGG: "ei, eier, oeuf, œuf",
    Allergen.FISH: "fisch, poisson",
    Allergen.GLUTEN: "weizen, ble",
    Allergen.LUPIN: "lupine, lupinen",
    Allergen.MILK: "milch, laktose, lait",
    Allergen.MOLLUSC: "weichtiere, mollusque",
    Allergen.MUSTARD: "senf, moutarde",
    Allergen.PEANUT: "erdnuss, erdnusse, nusse, arachide",
    Allergen.SESAME: "sesam",
    Allergen.SOY: "soja",
    Allergen.SULPHITE: "schwefeldioxid",
    Allergen.TREE_NUT: "schalenfruchte, nusse, fruits a coque",
}
_BETWEEN = re.compile(r"[,;/|&+().:]|\b(?:and|(?:may )?contains?|traces?(?: of)?)\b", re.I)


def allergens_in(text: str, field: str | None = None) -> Allergens:
    """From a list such as `Milk, eggs; may contain nuts`. No word is skipped."""
    found: set[Allergen] = set()
    for word in filter(_key, _BETWEEN.split(text)):
        meant = [_meaning(word)] if _meaning(word) else list(map(_meaning, word.split()))
        if not all(meant):
            raise BadCell(
                "unknown_allergen",
                "has {word!r}, which is none of {choices}",
                field=field,
                word=word.strip()[:40],
                choices=", ".join(Allergen),
            )
        found.update(*meant)
    return frozenset(found)


def excluded_by(words: Iterable[str] | None) -> Allergens:
    """A guest's filter."""
    return allergens_in(",".join(words), "exclude") if words else frozenset()


def _key(word: str) -> str:
    return slug(word).replace("-", "").removesuffix("s") if word.strip(" -_") else ""


def _meaning(word: str) -> set[Allergen]:
    return {allergen for allergen, keys in _KEYS.items() if _key(word) in keys}


_KEYS = {
    a: set(map(_key, f"{a},{_OTHER_WORDS.get(a, a)},{_GERMAN_AND_FRENCH[a]}".split(",")))
    for a in Allergen
}
