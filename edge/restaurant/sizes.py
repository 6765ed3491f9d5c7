"""Which items are sizes of one thing, as far as their names show."""

import re

from edge.restaurant.menu import slug

_SIZE = re.compile(
    r"""\b(?:extra[ -]|x-)?(?:small|medium|large|regular|sml?|med|lr?ge?|reg|x{1,2}l)\b
      | \b(?:mini|jr|junior|kids?|tall|grande|venti|jumbo|footlong)\b
      | \b(?:half|full|whole|pint|bottle|can)\b
      | \((?:[sml]|main|starter|side|glass|\d+(?:/\d)?)\)
      | (?<=\s)[sml]$
      | \b\d+(?:[.,]\d+)?[ -]?(?:(?:[mc]?l|ltr|lit(?:re|er)|(?:fl\ )?oz|k?g|in|inch|cm)\b|")
      | \b\d+[ -]?(?:pcs?|pieces?|ct|count|pack)\b | \bx\ ?\d+\b | ^\d+x?\s""",
    re.IGNORECASE | re.VERBOSE,
)


def without_size(name: str) -> str:
    """`Fries (Large)`, `Small fries` and `Fries` all give `fries`."""
    plain = _SIZE.sub(" ", name)
    return slug(plain if any(map(str.isalnum, plain)) else name)
