"""The mark by which a downloaded menu says which version it came from."""

import re
import secrets
from collections import Counter
from collections.abc import Iterable

_MARK = re.compile(r"v[0-9a-f]{16}-[0-9a-f]{6}")  # no spreadsheet takes it for a number


def mark_for(digest: str) -> str:
    """Its random end tells two people's copies of one version apart."""
    return f"v{digest}-{secrets.token_hex(3)}"


def mark_among(cells: Iterable[str]) -> str | None:
    """The commonest, since a new row may have none, or one that was counted up."""
    marks = Counter(cell for cell in map(str.casefold, cells) if _MARK.fullmatch(cell))
    return max(marks, key=marks.__getitem__, default=None)


def digest_in(mark: str) -> str:
    return mark[1:].partition("-")[0]
