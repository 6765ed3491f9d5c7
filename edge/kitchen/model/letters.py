"""Users' text in the letters that a printer has. No byte of the result is a printer's command."""

import re
import unicodedata
from functools import lru_cache

from edge.kitchen.model.printers import CodePage

GAP = "[...]"  # in place of what cannot be written
_MISSING = "\0"
_MISSING_WORDS = re.compile(f"{_MISSING}(?: ?{_MISSING})*")
_UNSEEN = ("Cc", "Cf", "Cs")  # the categories of controls, joiners and stray halves
# Those that Unicode does not take apart into plainer ones.
_PLAINER = {
    **dict.fromkeys("\u2018\u2019\u201a\u2032\u02bc", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u2033«»", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212•·", "-"),
    **dict(zip("\u00d7\u2044øØłŁđĐ\u0131", "x/oOlLdDi", strict=True)),
    **{"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "€": "EUR", "£": "GBP"},
    **{"\ufe0e": "", "\ufe0f": ""},  # they only say how to draw an emoji
}


def spelt(text: str, page: CodePage) -> tuple[str, bool]:
    """The text on one line, and whether all of it could be written."""
    letters = "".join(_letter(char, page) for char in unicodedata.normalize("NFC", text))
    line, gaps = _MISSING_WORDS.subn(GAP, " ".join(letters.split()))
    return line, not gaps


@lru_cache(maxsize=2048)
def _letter(char: str, page: CodePage) -> str:
    category = unicodedata.category(char)
    if char.isspace():
        return " "
    if category in _UNSEEN:
        return ""
    parts = unicodedata.normalize("NFKD", char)
    plainer = "".join(_PLAINER.get(part, part) for part in parts if not _is_accent(part))
    for spelling in (char, plainer):
        if _can_print(spelling, page):
            return spelling
    # A guest may write an allergy as a picture of peanuts.
    name = unicodedata.name(char, "") if category == "So" else ""
    return f"[{name.lower()}]" if name else _MISSING


def _is_accent(char: str) -> bool:
    return "\u0300" <= char <= "\u036f"


def _can_print(text: str, page: CodePage) -> bool:
    try:
        return all(byte >= 0x20 and byte != 0x7F for byte in text.encode(page))
    except UnicodeEncodeError:
        return False
