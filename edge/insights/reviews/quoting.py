"""Which sentences are fit to be shown on their own."""

from collections.abc import Iterable

from edge.importing.tabular.cells import DAMAGE
from edge.insights.reviews import text
from edge.insights.reviews.word_lists import FUNCTION_WORDS
from edge.reviews.model import Quote

_ALIKE = 0.5  # the share of their words that two sentences have in common
_BROKEN_OFF = (",", ":", " and", " but", " the", " with")
_FEWEST_WORDS = 3
_LONGEST = 220  # characters; about three lines under a dish


def is_quotable(sentence: str) -> bool:
    return (
        len(sentence) <= _LONGEST
        and len(text.words(sentence)) >= _FEWEST_WORDS
        and not sentence.endswith(_BROKEN_OFF)
        and DAMAGE not in sentence
        and not text.CONTACT.search(sentence)
    )


def first_quotes(ranked: Iterable[tuple[int, str]], count: int) -> tuple[Quote, ...]:
    """From pairs of a review's number and a sentence: no review twice, and no two much alike."""
    chosen: dict[int, tuple[str, set[str]]] = {}
    for review, sentence in ranked:
        if len(chosen) == count:
            break
        if review in chosen or not is_quotable(sentence):
            continue
        said = {text.stem(word) for word in text.words(sentence) if word not in FUNCTION_WORDS}
        if all(len(said & other) < _ALIKE * len(said | other) for _, other in chosen.values()):
            chosen[review] = sentence, said
    return tuple(Quote.of(sentence) for sentence, _ in chosen.values())
