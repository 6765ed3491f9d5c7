"""The dishes that a till's short name may stand for. A manager decides; this only ranks.

Tills cut words short, drop their vowels, spell by sound and run them together: `DBL CHZBRGR`.
So each of the till's words is fitted to a dish's words, to pairs of them, and to their initials.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from edge.lanes.model.spelling import dish_and_size
from edge.menu.model.menu import Menu

MOST = 3
_LEAST_LIKENESS = 0.35
_EXPLAINED, _COVERED, _SIZE, _PRICE = 0.6, 0.3, 0.1, 0.08  # their weights
_SOUNDS = str.maketrans("zcqy", "skki")
_NO_VOWELS = str.maketrans("", "", "aeiou")
_FILLERS = {"and", "with", "w", "of", "the"}

_Places = tuple[int, ...]  # of words, in a dish's name


class Proposer:
    def __init__(self, menu: Menu) -> None:
        self._menu, self._names = menu, {id: _words(i.name) for id, i in menu.items.items()}
        self._uses: dict[str, list[tuple[str, _Places]]] = defaultdict(list)
        for id, (words, _) in self._names.items():
            for term, places in _terms(words):
                self._uses[term].append((id, places))
        self._sounds = {term: _sound(term) for term in self._uses}

    def propose(self, name: str, price: int | None) -> list[str]:
        """The likeliest first."""
        (words, size), items = _words(name), self._menu.items
        scores = {}
        for id, likeness in self._likenesses(words):
            if likeness >= _LEAST_LIKENESS:
                is_size, is_price = self._names[id][1] == size, items[id].price == price
                scores[id] = likeness + _SIZE * is_size + _PRICE * is_price
        return heapq.nlargest(MOST, scores, key=scores.__getitem__)

    def _likenesses(self, words: list[str]) -> Iterator[tuple[str, float]]:
        """How much of the till's name a dish explains, and how much of the dish's that takes."""
        explained, covered = defaultdict[str, float](float), defaultdict[str, set[int]](set)
        letters = sum(map(len, words))
        for word in words:
            for id, (fit, places) in self._best_fits(word).items():
                explained[id] += fit * len(word) / letters
                covered[id].update(places)
        for id, share in explained.items():
            yield id, share * (_EXPLAINED + _COVERED * len(covered[id]) / len(self._names[id][0]))

    def _best_fits(self, word: str) -> dict[str, tuple[float, _Places]]:
        sound, best = _sound(word), dict[str, tuple[float, _Places]]()
        for term, term_sound in self._sounds.items():
            if (term_sound[0] == sound[0] or len(sound) > 2) and (fit := _fit(sound, term_sound)):
                for id, places in self._uses[term]:
                    # A pair counts only where its first word alone does not do.
                    own = fit - 0.1 * (len(places) > 1 and word != term)
                    if own > best.get(id, (0,))[0]:
                        best[id] = own, places
        return best


def _words(name: str) -> tuple[list[str], list[str]]:
    dish, size = dish_and_size(name)
    return [word for word in dish if word not in _FILLERS] or dish, size


def _terms(words: list[str]) -> Iterator[tuple[str, _Places]]:
    yield from ((word, (n,)) for n, word in enumerate(words))
    yield from ((a + b, (n, n + 1)) for n, (a, b) in enumerate(pairwise(words)))
    if len(words) > 2:
        yield "".join(word[0] for word in words), tuple(range(len(words)))


def _sound(word: str) -> str:
    return word if word.isdecimal() else re.sub(r"(.)\1+", r"\1", word.translate(_SOUNDS))


def _consonants(word: str) -> str:
    return word[0] + word[1:].translate(_NO_VOWELS)


def _fit(short: str, word: str) -> float:
    """From 0 to 1."""
    if short == word or short.isdecimal():
        return float(short == word)
    if short[0] != word[0]:  # BRGR in Cheeseburger
        return 0.65 * (len(bare := _consonants(short)) > 2 and bare in _consonants(word))
    kept, rest = min(len(_consonants(short)) / len(_consonants(word)), 1), iter(word)
    if word.startswith(short):
        return 0.8 + 0.15 * kept
    if all(letter in rest for letter in short):
        return 0.6 + 0.35 * kept
    spelling = SequenceMatcher(None, short, word)
    return 0.75 * ratio if spelling.quick_ratio() > 0.7 < (ratio := spelling.ratio()) else 0
