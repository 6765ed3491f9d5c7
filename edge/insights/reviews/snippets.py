"""Which sentences are fit to quote, and for each dish its best praise and main complaints."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from edge.insights.reviews import text
from edge.insights.reviews.corpus import Corpus
from edge.insights.reviews.dishes import DishNames, Mention
from edge.insights.reviews.sentiment import Sentiment
from edge.insights.reviews.sentiment_fitting import BAD_BELOW, GOOD_FROM
from edge.insights.reviews.word_lists import FUNCTION_WORDS, ORDERABLE, QUALITIES
from edge.reviews.model import Quote

_ALIKE = 0.5  # the share of their words that two sentences have in common
_BROKEN_OFF = (",", ":", " and", " but", " the", " with")
_FEWEST_WORDS = 3
_LONGEST = 220  # characters; about three lines under a dish
_TURNS = frozenset(("but", "however", "though", "although", "except", "whereas", ";"))
_LIKELY, _SURE, _CERTAIN = 1.0, 2.2, 4.0  # log odds: about 73%, 90% and 98%
_LOST_LETTER = ("\ufffd", "ï¿½")  # what an earlier program put in its place
_MOST_DETAILS = 2
_BRIEF_WORDS, _COST_OF_A_WORD = 12, 0.15


def is_quotable(sentence: str) -> bool:
    return (
        len(sentence) <= _LONGEST
        and len(text.words(sentence)) >= _FEWEST_WORDS
        and not sentence.endswith(_BROKEN_OFF)
        and not any(mark in sentence for mark in _LOST_LETTER)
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
        stems = {text.stem(word) for word in text.words(sentence) if word not in FUNCTION_WORDS}
        if all(len(stems & other) < _ALIKE * len(stems | other) for _, other in chosen.values()):
            chosen[review] = sentence, stems
    return tuple(Quote.of(sentence) for sentence, _ in chosen.values())


class Remark(NamedTuple):
    """A sentence that names a dish."""

    dish: int
    sentence: int
    review: int
    names_others: bool  # on the menu or not
    appeal: float  # as a snippet, in the units of the next two
    about_dish: float  # log odds of praise, in the clause that names it
    overall: float  # and in the whole sentence


def remarks(corpus: Corpus, names: DishNames, sentiment: Sentiment | None) -> Iterator[Remark]:
    log_odds = sentiment.log_odds if sentiment else lambda words: 0.0
    for number, sentence in enumerate(corpus.sentences):
        if not (mentions := names.find(tokens := text.tokens(sentence))):
            continue
        masked = _masked(tokens, mentions)
        overall = log_odds(" ".join(masked))
        firsts = {mention.dish: mention for mention in reversed(mentions)}
        clauses = {dish: " ".join(_clause(masked, mention)) for dish, mention in firsts.items()}
        scores = {clause: log_odds(clause) for clause in set(clauses.values())}
        review = int(corpus.review_of[number])
        rest = [text.stem(token) for token in masked if token[:1].isalpha()]
        names_others, appeal = len(clauses) > 1 or not ORDERABLE.isdisjoint(rest), _appeal(rest)
        for dish, clause in clauses.items():
            yield Remark(dish, number, review, names_others, appeal, scores[clause], overall)


def praise_share(about_one_dish: Sequence[Remark]) -> float:
    """Each review has one vote, however often it names the dish."""
    by_review = defaultdict(list)
    for remark in about_one_dish:
        by_review[remark.review].append(remark.about_dish)
    return round(fmean(sum(odds) > 0 for odds in by_review.values()), 3)


def praise(corpus: Corpus, about_one_dish: Sequence[Remark], count: int) -> tuple[Quote, ...]:
    """None comes from a bad review, where kind words are too often sarcasm or about elsewhere."""
    kind = [r for r in about_one_dish if not corpus.stars[r.review] < BAD_BELOW]
    return _strongest(corpus, kind, 1, count)


def complaints(corpus: Corpus, about_one_dish: Sequence[Remark], count: int) -> tuple[Quote, ...]:
    return _strongest(corpus, about_one_dish, -1, count)


def _strongest(
    corpus: Corpus, candidates: Sequence[Remark], sign: int, count: int
) -> tuple[Quote, ...]:
    def strength(remark: Remark) -> float:
        return min(sign * remark.about_dish, sign * remark.overall)

    def rating_agrees(remark: Remark) -> bool:
        stars = corpus.stars[remark.review]
        return bool(stars >= GOOD_FROM if sign > 0 else stars < GOOD_FROM)

    def rank(remark: Remark) -> tuple[bool, float]:
        return remark.names_others, -min(strength(remark), _CERTAIN) - remark.appeal

    sure = (r for r in candidates if strength(r) >= (_LIKELY if rating_agrees(r) else _SURE))
    ranked = sorted(sure, key=rank)
    return first_quotes(((r.review, corpus.sentences[r.sentence]) for r in ranked), count)


def _appeal(stems: list[str]) -> float:
    """A cook learns more from "cold and soggy" than from "the worst ever", or from a ramble."""
    details = min(len(QUALITIES.intersection(stems)), _MOST_DETAILS)
    return details - _COST_OF_A_WORD * max(len(stems) - _BRIEF_WORDS, 0)


def _masked(tokens: list[str], mentions: list[Mention]) -> list[str]:
    """The model has opinions of the dishes' very names, which must not count as this writer's."""
    masked = list(tokens)
    for mention in mentions:
        masked[mention.start : mention.end] = [""] * (mention.end - mention.start)
    return masked


def _clause(tokens: list[str], mention: Mention) -> list[str]:
    turns = [place for place, token in enumerate(tokens) if token in _TURNS]
    start = max((place + 1 for place in turns if place < mention.start), default=0)
    return tokens[start : min((place for place in turns if place >= mention.end), default=None)]
