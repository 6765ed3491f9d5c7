"""What is said to people: notices, which each front end words in its own way, and small phrases."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct

# Controls, line breaks, changes of direction and stray bytes. Persian and emoji need their joiners.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u00ad\u200b\u200e\u200f\u2060\ufeff]")


class Notice(Struct, frozen=True):
    """Something to tell a person. `template` states it without naming a flag, a command or a page.

    Users' text goes in `params`, never in the template. A parameter may be another notice, or a
    list of them. One that is named `path` is a file that the user gave.
    """

    code: str
    template: str
    params: dict[str, Any]

    def __str__(self) -> str:
        return PLAIN.word(self)

    def __hash__(self) -> int:
        return hash(self.code)


def notice(code: str, template: str, /, **params: object) -> Notice:
    return Notice(code, template, params)


def within(parts: Iterable[object]) -> Iterator[Notice]:
    """The notices among these, and those in their parameters."""
    for part in parts:
        if isinstance(part, Notice):
            yield part
            yield from within(part.params.values())
        elif isinstance(part, list):
            yield from within(part)


class Phrasebook:
    """A front end's own templates, by code. In them, `{plain}` is the notice's own sentence."""

    def __init__(self, *templates: Mapping[str, str]) -> None:
        self.templates = {code: text for part in templates for code, text in part.items()}

    def word(self, notice: Notice) -> str:
        params = {name: self.parameter(name, value) for name, value in notice.params.items()}
        plain = notice.template.format_map(params)
        return self.templates.get(notice.code, "{plain}").format_map(params | {"plain": plain})

    def parameter(self, name: str, value: object) -> object:
        match value:
            case Notice():
                return self.word(value)
            case [Notice(), *_]:
                return "; ".join(str(self.parameter(name, part)) for part in value)
        return value


PLAIN = Phrasebook()


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def short_list(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def normalised(text: str) -> str:
    """One form for text that looks the same, whether it was typed, pasted or read from a file."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\r\n", "\n")


def printable(text: str) -> str:
    """Another machine's words must not steer a terminal, or pass for a line of our own."""
    return _UNPRINTABLE.sub(" ", text)
