"""One form for each value, so that a menu saved twice is equal to itself."""

from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import count
from typing import TypeVar

from edge.core import limits
from edge.core.names import language_tag, slug
from edge.core.wording import normalised, printable
from edge.menu.model.allergens import Allergen
from edge.menu.model.menu import Category, Choice, Item, OptionGroup, Translation

Named = TypeVar("Named", Item, Category, OptionGroup, Choice)


def one_line(text: str | None) -> str:
    return " ".join(normalised(printable(text or "")).split())


def named(subject: Named) -> Named:
    """With its name and its translations tidied."""
    found = {
        tag: Translation(tag, one_line(t.name) or None, _text(t.description))
        for t in subject.translations
        for tag in [language_tag(t.language)]
    }
    kept = tuple(t for _, t in sorted(found.items()) if t.name or t.description)
    return replace(subject, name=one_line(subject.name), translations=kept)


def item(given: Item) -> Item:
    return replace(
        named(given),
        description=_text(given.description),
        parts=tuple(tuple(dict.fromkeys(part)) for part in given.parts),
        allergens=_allergens(given.allergens),
        diets=tuple(sorted(set(given.diets))),
    )


def group(given: OptionGroup) -> OptionGroup:
    choices = (replace(named(c), allergens=_allergens(c.allergens)) for c in given.choices)
    return replace(named(given), choices=tuple(choices))


def free_id(wanted: str, taken: Container[str]) -> str:
    if wanted not in taken:
        return wanted
    stem = wanted[: limits.ID_LENGTH - 8]
    return next(id for number in count(2) if (id := f"{stem}-{number}") not in taken)


def copy_name(name: str, others: Iterable[str]) -> str:
    taken, stem = set(map(slug, others)), name[: limits.NAME_LENGTH - 12]
    names = (f"{stem} copy {number}" if number > 1 else f"{stem} copy" for number in count(1))
    return next(name for name in names if slug(name) not in taken)


def _allergens(given: Iterable[Allergen] | None) -> tuple[Allergen, ...] | None:
    return None if given is None else tuple(sorted(set(given)))


def _text(text: str | None) -> str | None:
    return normalised(text or "").strip() or None
