"""Sentences and words. A saved model depends on these, so a change needs a new format."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

_MARKS = "\u0300-\u036f\u0900-\u0963\u0970-\u0eff"  # accents and Indic vowels, which \w leaves out
_LETTER = rf"(?:[^\W\d_¼½¾]|[{_MARKS}])"
_WORD = re.compile(rf"{_LETTER}{{1,40}}")
_TOKEN = re.compile(rf"{_LETTER}{{1,40}}|\d+|[.,;:!?()]|[\u2600-\u27bf\U0001f300-\U0001faff]")
_APOSTROPHE = re.compile(r"(?<=\w)['\u2019`\ufffd](?=(?:t|s|d|m|ll|re|ve)\b)")
_SENTENCE_END = re.compile(
    r"""\n | (?<=[。\uff01\uff1f])
      | (?<=[.!?]) (?<!\b[Mm]r\.)(?<!\b[Mm]rs\.)(?<!\b[DdMRr][rs]\.)(?<!\b[Ss]t\.)(?<!\bvs\.)\s+
      | (?<=[^\W\d]{2}[.!?])(?=[^\W\d_]{2})(?!com\b|ly\b)  # with no space after the stop
      | (?<=[.!]{2})(?=[^\W_])""",
    re.VERBOSE,
)
# A link, an e-mail address, a social media handle or a telephone number.
CONTACT = re.compile(r"(?:https?:|www\.|@\w|\.com\b)\S*|(?:\d[ ().-]{0,2}){9}", re.IGNORECASE)
_NEGATIONS = """not no never nothing nobody none neither nor without hardly barely cannot cant dont
    didnt doesnt isnt wasnt werent arent wont wouldnt couldnt shouldnt havent hasnt hadnt aint didn
    doesn isn wasn couldn wouldn"""
NEGATIONS = frozenset(_NEGATIONS.split())
_CLAUSE_ENDS = frozenset([*".,;:!?()", "but", "however", "though", "although", "and"])
_NEGATION_REACH = 4
_NEGATED = "¬"
_BULLET = re.compile(r"^(?:[-*•>]+|\d{1,2}[.)](?!\d))\s*")
_OTHER_SPELLINGS = {
    "ambiance": "ambience",
    "chili": "chilli",
    "doughnut": "donut",
    "flavor": "flavour",
    "kabab": "kebab",
    "min": "minute",
    "omelet": "omelette",
    "yoghurt": "yogurt",
}


def sentences(text: str) -> list[str]:
    parts = (_BULLET.sub("", part.strip()) for part in _SENTENCE_END.split(text))
    return [part for part in parts if any(map(str.isalpha, part))]


def words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def tokens(text: str) -> list[str]:
    """Words, numbers, emoji and punctuation."""
    return _TOKEN.findall(folded(text))


def marked_tokens(text: str) -> Iterator[str]:
    """`not very good` gives `not ¬very ¬good`, so that a negated word has a weight of its own."""
    reach = 0
    for token in tokens(text):
        reach = 0 if token in _CLAUSE_ENDS else reach
        yield _NEGATED + token if reach else token
        reach = _NEGATION_REACH if token in NEGATIONS else max(reach - 1, 0)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """One key for a noun's singular and plural. It need not be a word: `fries` gives `fry`."""
    word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    if len(word) > 3 and not word.endswith(("ss", "us")):
        word = re.sub("(?:(?<=ch|sh|ss)|(?<=[ox]))es$|s$", "", word)
    return re.sub("(?<=..)ie?$", "y", _OTHER_SPELLINGS.get(word, word))


def stemmed(text: str) -> str:
    """With a space at each end, so that `in` finds only whole words."""
    return f" {' '.join(map(stem, words(text)))} "


def folded(text: str) -> str:
    return _APOSTROPHE.sub("", CONTACT.sub(" ", text).casefold()).replace("&", " and ")
