"""Where a sentence names a dish."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from edge.core.names import without_size
from edge.insights.reviews import text
from edge.insights.reviews.review_menu import MenuDish
from edge.insights.reviews.word_lists import EDIBLE, ORDERABLE

_ASIDE = re.compile(r"\([^()]*\)")


class Mention(NamedTuple):
    dish: int
    start: int  # in the sentence's tokens
    end: int
    is_shortened: bool = False


class DishNames:
    """Case, accents, plurals and spacing do not matter, and the longest name wins.

    With `shortened`, an ending that only one dish has stands for it: "the crumble".
    """

    def __init__(self, dishes: Sequence[MenuDish], shortened: bool) -> None:
        names = [_stems(_plain(dish.name)) for dish in dishes]
        self._full: dict[str, int] = {}
        # As written first, so that "fries" means Fries even where Large Fries is listed above it.
        for spellings in ([_stems(dish.name) for dish in dishes], names):
            for number, spelling in enumerate(spellings):
                self._full.setdefault("".join(spelling), number)
        self._full.pop("", None)
        self._short = _unique_endings(names) if shortened else {}
        self._beginnings = {
            start for key in (*self._full, *self._short) for start in accumulate(key)
        }

    def find(self, tokens: list[str]) -> list[Mention]:
        stems, found, start = [text.stem(token) for token in tokens], [], 0
        while start < len(stems):
            if mention := self._longest(stems, start):
                found.append(mention)
            start = mention.end if mention else start + 1
        starts = {mention.start for mention in found}
        return [m for m in found if not _is_part_of_another(m, stems, starts)]

    def _longest(self, stems: list[str], start: int) -> Mention | None:
        longest, key = None, ""
        for end in range(start + 1, len(stems) + 1):
            if (key := key + stems[end - 1]) not in self._beginnings:
                break
            if key in self._full:
                longest = Mention(self._full[key], start, end)
            elif key in self._short:
                longest = Mention(self._short[key], start, end, is_shortened=True)
        return longest


def _plain(name: str) -> str:
    """Without its size, or anything in brackets."""
    return without_size(text.folded(_ASIDE.sub(" ", name).strip() or name))


def _stems(name: str) -> list[str]:
    return [text.stem(token) for token in text.tokens(name) if token[0].isalnum()]


def _unique_endings(names: list[list[str]]) -> dict[str, int]:
    holders = defaultdict(set)
    for name in names:
        for run in _runs(name):
            holders[run].add(tuple(name))
    endings: dict[str, int] = {}
    for number, name in enumerate(names):
        for ending in (tuple(name[start:]) for start in range(1, len(name))):
            if ending[0] in EDIBLE and ending[-1] in ORDERABLE and len(holders[ending]) == 1:
                endings.setdefault("".join(ending), number)
    return endings


def _runs(name: list[str]) -> Iterator[tuple[str, ...]]:
    return (tuple(name[start:end]) for end in range(len(name) + 1) for start in range(end))


def _is_part_of_another(mention: Mention, stems: list[str], starts: set[int]) -> bool:
    """A steak sandwich is not the steak, and a chocolate shake is not the vanilla shake."""
    after = stems[mention.end] if mention.end < len(stems) else ""
    before = stems[mention.start - 1] if mention.start else ""
    if after in ORDERABLE and mention.end not in starts:
        return True
    return mention.is_shortened and before in EDIBLE
