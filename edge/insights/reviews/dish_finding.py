"""Dishes found in the text, for when there is no menu."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

from edge.core.names import is_size, slug
from edge.insights.reviews import text
from edge.insights.reviews.corpus import Corpus
from edge.insights.reviews.review_menu import MenuDish
from edge.insights.reviews.word_lists import EDIBLE, INGREDIENTS, KIND_OF, ORDERABLE, is_stop_word

_MOST = 200
_LONGEST = 3
_ORDERING = frozenset(
    [
        *product(("ordered", "try", "tried", "recommend", "ate"), ("the", "their")),
        *product(("ordered",), ("a", "an")),
    ]
)
_ORDERED_SHARE = 0.04
_IN_NAMES = frozenset(("hot", "sweet", "crispy"))  # qualities, yet "hot dog" and "sweet tea"

Words = tuple[str, ...]


def find(corpus: Corpus) -> list[MenuDish]:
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
    return [MenuDish(slug(name), name.capitalize()) for name in found[:_MOST]]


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
        if 0 < len(name) <= _LONGEST:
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
