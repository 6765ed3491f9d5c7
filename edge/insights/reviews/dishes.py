"""Where a sentence names a dish, and which dishes there are when no menu is given."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from edge.core.names import is_size, slug, without_size
from edge.insights.reviews import text
from edge.insights.reviews.corpus import Corpus
from edge.insights.reviews.review_file import MenuDish
from edge.insights.reviews.word_lists import EDIBLE, INGREDIENTS, KIND_OF, ORDERABLE, is_stop_word

_BRACKETED = re.compile(r"\([^()]*\)")
_MOST_FOUND = 200
_LONGEST_NAME = 3
_ORDERING = {("ordered", "a"), ("ordered", "an")}.union(
    product(("ordered", "try", "tried", "recommend", "ate"), ("the", "their"))
)
_ORDERED_SHARE = 0.04
_IN_NAMES = frozenset(("hot", "sweet", "crispy"))  # qualities, yet "hot dog" and "sweet tea"
Words = tuple[str, ...]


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
    return without_size(text.folded(_BRACKETED.sub(" ", name).strip() or name))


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


def find_dishes(corpus: Corpus) -> list[MenuDish]:
    """A dish ends in a known word for one, or else is something that people say they ordered."""
    spellings: dict[str, Counter[Words]] = defaultdict(Counter)
    ordered: Counter[str] = Counter()
    for sentence in dict.fromkeys(corpus.sentences):
        for name, was_ordered in _names(text.tokens(sentence)):
            spellings[key := "".join(map(text.stem, name))][name] += 1
            ordered[key] += was_ordered
    fewest = 2 if len(corpus.reviews) < 500 else 5
    found = [
        " ".join(name)
        for key, counts in sorted(spellings.items(), key=lambda pair: -pair[1].total())
        if counts.total() >= fewest
        and _is_dish(name := counts.most_common(1)[0][0], ordered[key], counts.total())
    ]
    return [MenuDish(slug(name), name.capitalize()) for name in found[:_MOST_FOUND]]


def _is_dish(name: Words, ordered: int, mentions: int) -> bool:
    *rest, last = map(text.stem, name)
    if name[0] in _IN_NAMES and not ordered:
        return False
    if last in ORDERABLE or "".join((*rest, last)) in ORDERABLE:
        return True
    if last in INGREDIENTS and (not rest or rest[-1] in EDIBLE):
        return bool(rest)  # "butter chicken", but not "chicken"
    return ordered >= max(2, _ORDERED_SHARE * mentions)


def _names(tokens: list[str]) -> Iterator[tuple[Words, bool]]:
    """Each stretch of words that could be a name, and whether it follows "tried the" or such."""
    start = 0
    for end, token in enumerate([*tokens, "."]):
        if _could_name(token):
            continue
        name = _trimmed(tokens[start:end])
        if 0 < len(name) <= _LONGEST_NAME:
            yield name, tuple(tokens[max(start - 2, 0) : start]) in _ORDERING
        start = end + 1


def _could_name(token: str) -> bool:
    if not token[0].isalpha() or is_stop_word(token) or is_size(token):
        return False
    return token in _IN_NAMES or text.stem(token) in EDIBLE or text.stem(token) not in KIND_OF


def _trimmed(words: list[str]) -> Words:
    """What follows the last word for food is not of the name: "the fries arrived"."""
    ends = [end for end, word in enumerate(words, 1) if text.stem(word) in ORDERABLE]
    name = tuple(words[: ends[-1]] if ends else words)
    return () if name and name[-1] in _IN_NAMES else name
