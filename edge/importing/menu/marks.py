"""The mark in each row of a download, which says what version of the menu it came from."""

import hashlib
import re
import secrets
from collections import Counter
from collections.abc import Iterable

NO_DIGEST = "0" * 16  # before the first menu
_MARK = re.compile(r"v[0-9a-f]{16}-[0-9a-f]{6}", re.I)  # no spreadsheet takes it for a number


def new_mark(digest: str) -> str:
    """Its random end tells two people's copies of one version apart."""
    return f"v{digest or NO_DIGEST}-{secrets.token_hex(3)}"


def of_a_link(account: str) -> str:
    """A till's menu comes from no version of this one, and always has the same mark."""
    return f"v{NO_DIGEST}-{hashlib.sha256(account.encode()).hexdigest()[:6]}"


def is_mark(cell: str) -> bool:
    return bool(_MARK.fullmatch(cell))


def mark_among(cells: Iterable[str]) -> str | None:
    """The commonest, since a new row may have none, or one that was counted up."""
    marks = Counter(cell.casefold() for cell in cells if is_mark(cell))
    return max(marks, key=marks.__getitem__, default=None)


def digest_in(mark: str) -> str:
    return mark[1:].partition("-")[0]
