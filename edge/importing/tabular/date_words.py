"""Dates that are written with another language's words, such as `13 de julio de 2026, 7:30 p. m.`.

The words are Babel's. A column is in one language: the one that explains most of its cells.
"""

import pickle
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from babel import Locale, localedata
from dateutil import parser

from edge.core.wording import Notice, notice, short_list
from edge.importing.tabular.table import Table

Words = dict[str, set[str]]  # what each may mean: a month or am or pm in English, or one of these:
_WEEKDAY, _FILLER = "weekday", ""

_ENGLISH = parser.parserinfo()
_MONTHS = [names[0] for names in _ENGLISH.MONTHS]
# Babel lacks most words for the "at" before a time, and the German spreadsheets' March.
_AT = {"da": "kl", "de": "um uhr", "es": "a la las", "fi": "klo", "fr": "a", "it": "alle ore"}
_AT |= {"nl": "om", "no": "kl", "pl": "o", "pt": "as", "ru": "\u0432", "sv": "kl"}
_DIGITS = str.maketrans("123456789", "0" * 9)
_WORD = re.compile(r"[^\s\d!-/:-@\[-`{-~\u060c]+")  # \w lacks the vowel signs of Indian scripts
_YEAR_FIRST = re.compile(r"(\d{4}) ?(?:[年년]|\. ) ?(\d\d?) ?[月월.] ?(\d\d?) ?[日일.]?")
_DOTTED_HALF = re.compile(r"(?<=[\d ])([ap])\. ?m\.?(?!\w)", re.IGNORECASE)
_CLOCK = re.compile(r"(?<![\d:])\d\d?:\d\d(?::\d\d)?")
_ZONE = re.compile(r"(?<=[\d ])(?:[A-Z]{3,5}|Z)?(?: ?[+-]\d\d?(?::?\d\d)?)?$")
_MOST_SHAPES = 300
_LONGEST = 80


def in_english(table: Table, name: str) -> list[str]:
    """The column. A cell that cannot be translated stays as it is."""
    cells = table.cells[name]
    if all(_is_english(shape) for shape in {cell.translate(_DIGITS) for cell in set(cells)}):
        return cells
    plain = {cell: _plain(cell) for cell in set(cells)}
    words = _words_of(table, name, [plain[cell] for cell in cells])
    translate = _Translator(words)
    english = {cell: translate(text) or text for cell, text in plain.items()}
    return [english[cell] for cell in cells]


def _is_english(cell: str) -> bool:
    return _plain(cell) == cell and all(map(_is_english_word, _WORD.findall(_split_zone(cell)[0])))


def _is_english_word(word: str) -> bool:
    kinds = _ENGLISH.month, _ENGLISH.weekday, _ENGLISH.ampm, _ENGLISH.hms
    return _ENGLISH.jump(word) or any(kind(word) is not None for kind in kinds)


def _plain(cell: str) -> str:
    text = _YEAR_FIRST.sub(lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2} ", cell[:_LONGEST])
    return " ".join(_DOTTED_HALF.sub(r"\1m", text).split())


def _split_zone(cell: str) -> tuple[str, str]:
    clock = _CLOCK.search(cell)
    zone = _ZONE.search(cell, clock.end()) if clock else None
    return (cell[: zone.start()], zone[0]) if zone else (cell, "")


def _words_of(table: Table, name: str, cells: list[str]) -> Words:
    shapes = [cell.translate(_DIGITS) for cell in cells]
    example = dict(zip(shapes, range(len(cells)), strict=True))
    common = {example[shape]: rows for shape, rows in Counter(shapes).most_common(_MOST_SHAPES)}
    foreign = [index for index in common if not _is_english(cells[index])]
    if not foreign:
        return {}
    languages = _languages()
    if chosen := table.options.language:
        return languages.get(re.split("[-_]", chosen.casefold())[0], {})
    seen = {word for index in foreign for word in _WORD.findall(_folded(cells[index]))}
    readings = {
        code: dict(
            zip(common, map(_Translator(words), map(cells.__getitem__, common)), strict=True)
        )
        for code, words in languages.items()
        if code == "en" or any(word in seen for key in words for word in _WORD.findall(key)[:1])
    }
    scores = {code: sum(common[i] for i in read if read[i]) for code, read in readings.items()}
    best = [code for code, score in scores.items() if score == max(scores.values())]
    if "en" in best:
        return {}
    for index in common:
        if len({readings[code][index] for code in best} - {None}) > 1:
            why = _in_doubt({code: readings[code][index] for code in best})
            raise table.question(index, table.about_cell(name, table.cells[name][index], why))
    return languages[best[0]]


def _in_doubt(readings: Mapping[str, str | None]) -> Notice:
    names = {code: Locale("en").languages.get(code, code) for code in readings if readings[code]}
    ways = defaultdict[str | None, list[str]](list)
    for code, name in names.items():
        ways[readings[code]].append(f"{name} ({code})")
    return notice(
        "ambiguous_date_words",
        "depends on the language: it is {ways}",
        ways=" and ".join(f"{way} in {short_list(some, 3)}" for way, some in ways.items()),
        languages=names,
    )


class _Translator:
    def __init__(self, words: Words) -> None:
        self._words = words
        phrases = (re.escape(key).replace(r"\ ", r"[-. ]*") for key in words if " " in key)
        either = "".join(rf"{p}(?!\w)|" for p in sorted(phrases, key=len, reverse=True))
        self._pattern = re.compile(rf"({either}{_WORD.pattern})\.?")

    def __call__(self, cell: str) -> str | None:
        """None if the cell has a word that this language lacks, or leaves in doubt."""
        text, zone = _split_zone(cell)
        pieces = self._pattern.split(_folded(text))
        meanings = list(map(self._meanings, pieces[1::2]))
        if not (self._words and all(meanings)):
            return cell if _is_english(cell) else None
        if sum(not meaning.isdisjoint(_MONTHS) for meaning in meanings) > 1:
            meanings[0] &= {_WEEKDAY}  # as in Spanish, where `mar` is Tuesday and March
        chosen = [meaning - {_WEEKDAY, _FILLER} or (meaning and {""}) for meaning in meanings]
        if any(len(meaning) != 1 for meaning in chosen):
            return None
        words = [meaning.pop() for meaning in chosen]
        pieces[1::2] = (f" {word} " if word in _MONTHS else " " for word in words)
        half = "".join(word for word in words if word in ("am", "pm"))
        english = " ".join(re.sub(r"[,()\u060c]", " ", "".join(pieces)).split())
        english, clocks = _CLOCK.subn(lambda clock: f"{clock[0]} {half}".strip(), english, count=1)
        return f"{english} {half * (not clocks)} {zone}".strip().replace("  ", " ")

    def _meanings(self, word: str) -> set[str]:
        if own := self._words.get(_key(word)):
            return set(own)
        if word in ("am", "pm"):
            return {word}
        return {_MONTHS[month - 1]} if (month := _ENGLISH.month(word)) else set()


def _key(phrase: str) -> str:
    return " ".join(re.sub("[-.]", " ", phrase).split())


def _folded(text: str) -> str:
    """Without the accents, which many a till leaves out."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", letters)


@cache
def _languages() -> dict[str, Words]:
    """Each with the words of all its regions and scripts."""
    found: dict[str, Words] = defaultdict(lambda: defaultdict(set))
    for name in sorted(localedata.locale_identifiers()):
        # Babel's own loader would keep every locale in memory.
        with Path(localedata.resolve_locale_filename(name)).open("rb") as file:
            for spelling, meaning in _words_in(pickle.load(file)):
                if _WORD.search(key := _key(_folded(spelling))):
                    found[name.partition("_")[0]][key].add(meaning)
    for code, words in _AT.items():
        for word in words.split():
            found[code][word].add(_FILLER)
    found["de"]["mrz"].add("Mar")
    return {code: dict(words) for code, words in found.items()}


def _words_in(locale: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield from ((name, _MONTHS[month - 1]) for month, name in _names(locale.get("months", {})))
    yield from ((name, _WEEKDAY) for _, name in _names(locale.get("days", {})))
    yield from (
        (name, half) for half, name in _names(locale.get("day_periods", {})) if half in ("am", "pm")
    )
    for pattern in (
        *locale.get("date_formats", {}).values(),
        *locale.get("datetime_formats", {}).values(),
    ):
        text = str(getattr(pattern, "pattern", pattern))
        literal = re.sub(r"'([^']*)'|[A-Za-z]+", lambda match: f" {match[1] or ''} ", text)
        yield from ((word, _FILLER) for word in _WORD.findall(literal))


def _names(contexts: Mapping[str, Any]) -> Iterable[tuple[Any, str]]:
    """What is no dict refers to another width, or to the parent locale."""
    widths = (context for context in contexts.values() if isinstance(context, dict))
    tables = (width.get(size) for width in widths for size in ("wide", "abbreviated"))
    return (pair for table in tables if isinstance(table, dict) for pair in table.items())
