"""The words and phrases behind good and bad visits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from edge.insights.reviews import text
from edge.insights.reviews.corpus import Corpus
from edge.insights.reviews.sentiment import Phrase, Sentiment, TellingWords
from edge.insights.reviews.word_lists import FUNCTION_WORDS

_KEPT = 40
_LONGEST = 3
_MOST_REVIEWS = 20_000  # plenty to tell which phrases are common
_FEWEST_SHARE = 0.002
_FEWEST_RESTAURANTS = 8  # in a large group; a waiter's name is common only in one
_IDIOM_SHARE = 0.6

Words = tuple[str, ...]


def find(corpus: Corpus, sentiment: Sentiment) -> TellingWords:
    texts = map(" ".join, _candidates(corpus))
    ranked = sorted(
        (Phrase(phrase, round(sentiment.log_odds(phrase), 2)) for phrase in texts),
        key=lambda phrase: (-abs(phrase.log_odds), phrase.text),
    )
    good, bad = (_varied(p for p in ranked if sign * p.log_odds > 0) for sign in (1, -1))
    return TellingWords(good, bad)


def _candidates(corpus: Corpus) -> list[Words]:
    """Common single words, negations ("not worth") and idioms ("to die for")."""
    reviews = corpus.reviews[:: int(np.ceil(len(corpus.reviews) / _MOST_REVIEWS))]
    counts = Counter(phrase for review in reviews for phrase in set(_phrases(review.text)))
    fewest = max(2, _FEWEST_SHARE * len(reviews))
    common = {p for p, count in counts.items() if count >= fewest and _is_unit(p, counts)}
    common -= {_rarest(phrase, counts) for phrase in common if _is_idiom(phrase, counts)}
    places = defaultdict(set)
    for review in reviews:
        for phrase in common.intersection(_phrases(review.text)):
            places[phrase].add(review.restaurant)
    fewest_places = min(_FEWEST_RESTAURANTS, len(corpus.restaurants) / 4)
    return [phrase for phrase in common if len(places[phrase]) >= fewest_places]


def _phrases(review: str) -> Iterator[Words]:
    for sentence in text.sentences(review):
        tokens = text.tokens(sentence)
        for length in range(1, _LONGEST + 1):
            runs = zip(*(tokens[start:] for start in range(length)), strict=False)
            yield from (run for run in runs if all(token[0].isalpha() for token in run))


def _is_unit(phrase: Words, counts: Counter[Words]) -> bool:
    if FUNCTION_WORDS.issuperset(phrase) or len(max(phrase, key=len)) < 3:
        return False
    is_negation = phrase[0] in text.NEGATIONS and phrase[-1] not in FUNCTION_WORDS
    return len(phrase) == 1 or is_negation or _is_idiom(phrase, counts)


def _is_idiom(phrase: Words, counts: Counter[Words]) -> bool:
    """Its rarest word seldom occurs outside it. "The best" is none."""
    ends = {phrase[0], phrase[-1]} - ({"to", "for"} if len(phrase) == _LONGEST else set())
    if not FUNCTION_WORDS.isdisjoint(ends):
        return False
    return len(phrase) > 1 and counts[phrase] >= _IDIOM_SHARE * counts[_rarest(phrase, counts)]


def _rarest(phrase: Words, counts: Counter[Words]) -> Words:
    return min(((word,) for word in phrase), key=counts.__getitem__)


def _varied(ranked: Iterable[Phrase]) -> list[Phrase]:
    """After "worst", "the worst" adds nothing."""
    kept, used = [], set[str]()
    for phrase in ranked:
        stems = {text.stem(word)[:6] for word in phrase.text.split() if word not in FUNCTION_WORDS}
        if used.isdisjoint(stems):
            kept.append(phrase)
            used |= stems
    return kept[:_KEPT]
