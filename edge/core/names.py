"""What names say: ids, order numbers, which are sizes of one product, and which this machine."""

import hashlib
import re
import unicodedata
from functools import lru_cache
from ipaddress import ip_address

from edge.core import limits

_ACCENTS = re.compile("[\u0300-\u036f]")
_MEASURES = r"""
    \b(?:extra[ -]|x-)?(?:small|medium|large|regular|sml?|med|lr?ge?|reg|x{1,2}l)\b
  | \b(?:tall|grande|venti|jumbo|footlong)\b | \([sml]\) | (?<=\s)[sml]$
  | \b\d+(?:[.,]\d+)?[ -]?(?:(?:[mc]?l|ltr|lit(?:re|er)|(?:fl\ )?oz|k?g|in|inch|cm)\b|")
"""
_SERVINGS = r"""
    \b(?:mini|jr|junior|kids?|half|full|whole|pint|bottle|can)\b
  | \((?:main|starter|side|glass|\d+(?:/\d)?)\) | \bglass$ | ^glass\ of\b | (?<=bottle\ )of\b
  | \b\d+[ -]?(?:pcs?|pieces?|ct|count|pack)\b | \bx\ ?\d+\b | ^\d+x?\s
"""
_MEASURE = re.compile(_MEASURES, re.IGNORECASE | re.VERBOSE)
_SIZE = re.compile(f"{_MEASURES}|{_SERVINGS}", re.IGNORECASE | re.VERBOSE)
_WRITTEN_NUMBER = re.compile(r"#? ?0*(\d+|[1-9]\d{0,2}(?:[., ]\d{3})+)(?:[.,]00?)?")


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """An id that depends on the name alone, so every store derives the same one.

    Stored records and bundles hold these ids: the result must never change for a name.
    """
    plain = unicodedata.normalize("NFKD", name).casefold()
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", plain)).replace("+", " plus ")
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split()
    text = "-".join(words)
    if text and len(text) <= limits.ID_LENGTH:
        return text
    return hashlib.sha256(plain.encode()).hexdigest()[:16]


def language_tag(text: str) -> str:
    """In its usual capitals: `fr`, `pt-BR` or `zh-Hant`."""
    code, dash, variant = text.partition("-")
    return code.lower() + dash + (variant.title() if len(variant) == 4 else variant.upper())


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_size(text: str) -> bool:
    return bool(_SIZE.fullmatch(text))


@lru_cache(maxsize=4096)
def without_size(name: str) -> str:
    """`Fries (Large)`, `Small fries` and `Fries` all give `fries`."""
    return _without(_SIZE, name)


def without_measure(name: str) -> str:
    """As `without_size`, but a serving stays: `Kids Burger`, `Soup (Starter)`, `Lager Pint`."""
    return _without(_MEASURE, name)


def _without(sizes: re.Pattern[str], name: str) -> str:
    plain = sizes.sub(" ", name)
    return slug(plain if any(map(str.isalnum, plain)) else name)


def order_number(id: str) -> str:
    """Tills and spreadsheets write one number as `0017`, `#17` or `17.0`, and 1700 as `1,700`."""
    if id.isdecimal() and id[0] != "0":  # most are, and a long file has many
        return id
    match = _WRITTEN_NUMBER.fullmatch(id)
    return re.sub(r"\D", "", match[1]) if match else id
