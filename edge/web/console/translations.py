"""The fields in which a name or a description is translated."""

import re
from functools import cache

from babel import Locale
from flask import request

from edge.core.errors import BadInput
from edge.menu.model.fields import translated_fields
from edge.menu.model.menu import Category, Choice, Item, Menu, OptionGroup

Translated = Item | Category | OptionGroup | Choice
Texts = dict[str, str]  # by a key such as "name (fr)", as `translated_fields` gives them

_ANOTHER = "new"  # in a field's name: the language that is chosen in the field `language`
_FIELD = re.compile(r"(name|description) \((new|[a-z]{2,3}(?:-\w{1,4})?)\)")


def of(subject: Translated) -> Texts:
    return {key: " ".join(text.split()) for key, text in translated_fields(subject).items()}


def posted(shown: Texts, prefix: str = "") -> Texts:
    """A translation that the form has no field for stays."""
    texts = dict(shown)
    for name, typed in request.form.items():
        if name.startswith(prefix) and (match := _FIELD.fullmatch(name.removeprefix(prefix))):
            text = " ".join(typed.split())
            if match[2] != _ANOTHER:
                texts[match[0]] = text
            elif text:
                texts[f"{match[1]} ({_chosen_language()})"] = text
    return {key: text for key, text in texts.items() if text}


def fields_for(menu: Menu) -> dict[str, object]:
    """What the templates' translation fields need."""
    return {"languages": _languages_of(menu), "all_languages": _all_languages()}


def _languages_of(menu: Menu) -> list[tuple[str, str]]:
    """The code and the name of each language that the menu has anything in."""
    things: list[Translated] = [*menu.categories, *menu.items.values()]
    things += *menu.groups.values(), *menu.choices.values()
    codes = sorted({translation.language for thing in things for translation in thing.translations})
    return [(code, _name_of(code)) for code in codes]


@cache
def _all_languages() -> dict[str, str]:
    names = ((code, name) for code, name in Locale("en").languages.items() if len(code) == 2)
    return dict(sorted(names, key=lambda pair: pair[1]))


def _name_of(code: str) -> str:
    language, _, variant = code.partition("-")
    return _all_languages().get(language, language) + (f" ({variant})" if variant else "")


def _chosen_language() -> str:
    if (code := request.form.get("language", "")) not in _all_languages():
        raise BadInput("language_missing", "Choose the language of the new translation.")
    return code
