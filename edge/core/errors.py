"""Errors, grouped by what the caller can do. Each message is one line and gives the remedy."""

from collections.abc import Iterable
from pathlib import Path


class MaitreError(Exception):
    """A failure that the command line and the API report without a traceback."""


class BadInput(MaitreError):
    """Correct the value or the file; sending it again will not help."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.field = field


class BadRow(BadInput):
    """`alike` gives every row with such a fault, for a reader that goes on without them."""

    def __init__(self, path: Path, row: int, problem: str) -> None:
        super().__init__(f"{path}, row {row}: {problem}")
        self.row, self.problem = row, problem
        self.alike: Iterable[BadRow] = ()


class NotFound(BadInput):
    """The input is well formed, but names something that does not exist."""


class Outdated(BadInput):
    """What the user agreed to would do something else by now. Show it to them again."""


class TryAgain(MaitreError):
    """The store is busy or cannot be written. Nothing was stored; the same call may work later."""


class SlowDown(MaitreError):
    """Too many wrong guesses have been made."""

    def __init__(self, wait_s: int) -> None:
        super().__init__(f"Too many wrong tries. Wait {wait_s // 60 + 1} min, then try again.")
        self.wait_s = wait_s


class NotSetUp(MaitreError):
    """There is no restaurant yet."""


class NeedsRepair(MaitreError):
    """The data folder or the installation needs a person's attention."""


class BrokerError(MaitreError):
    """The fleet's broker cannot be used."""


class BrokerUnreachable(BrokerError):
    """It may be back later."""


class BrokerRefused(BrokerError):
    """The credentials, the certificate or the broker's ACL must change."""
