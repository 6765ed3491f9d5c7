"""A sentence's chance of being praise. `sentiment_fitting` learns the weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from edge.insights.reviews import text
from edge.insights.reviews.review_file import REVIEW_LENGTH

_PIECE_LENGTHS = (3, 4, 5)
_PIECE = "#"  # no token starts with it, so a piece is never taken for a word


def word_features(sentence: str) -> list[str]:
    """Tokens and their pairs, with negation marked."""
    tokens = list(text.marked_tokens(sentence))
    return list(dict.fromkeys([*tokens, *map(" ".join, pairwise(tokens))]))


def piece_features(sentence: str) -> list[str]:
    """Runs of letters, through which "delicous" and "crispiest" learn from their relatives."""
    return list(dict.fromkeys(piece for word in text.words(sentence) for piece in _pieces(word)))


# Each view of a sentence is scaled to unit length, so that the many pieces do not drown the words.
VIEWS: tuple[Callable[[str], list[str]], ...] = (word_features, piece_features)


@dataclass(frozen=True)
class Sentiment:
    weights: dict[str, float]

    def log_odds(self, sentence: str) -> float:
        """There is no intercept: a sentence with nothing known in it gets even odds."""
        views = (view(sentence[:REVIEW_LENGTH]) for view in VIEWS)
        return sum(
            sum(self.weights.get(feature, 0) for feature in features) / math.sqrt(len(features))
            for features in views
            if features
        )

    def probability(self, sentence: str) -> float:
        return (1 + math.tanh(self.log_odds(sentence) / 2)) / 2  # the logistic, without overflow


class Phrase(Struct, frozen=True):
    text: str
    log_odds: float  # of praise, were it said on its own


class TellingWords(Struct, frozen=True):
    good: list[Phrase]  # strongest first
    bad: list[Phrase]


@lru_cache(maxsize=20_000)
def _pieces(word: str) -> tuple[str, ...]:
    padded = f" {word} "
    starts = ((start, n) for n in _PIECE_LENGTHS for start in range(len(padded) - n + 1))
    return tuple(_PIECE + padded[start : start + n] for start, n in starts)
