"""Errors, grouped by what the caller can do. Each carries a notice: a code and parameters."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from edge.core.wording import PLAIN, Notice, Phrasebook


class MaitreError(Exception):
    """A failure that is reported without a traceback. `field` is the input that is at fault."""

    def __init__(
        self, code: str, template: str, /, field: str | None = None, **params: object
    ) -> None:
        self.notice, self.field = Notice(code, template, params), field

    def worded(self, phrasebook: Phrasebook) -> str:
        text = phrasebook.word(self.notice)
        has_own_words = self.notice.code in phrasebook.templates
        return f"{self.field}: {text}" if self.field and not has_own_words else text

    def __str__(self) -> str:
        return self.worded(PLAIN)

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can cross to another process, whatever its constructor takes."""
        return Exception.__new__, (type(self),), vars(self)


class BadInput(MaitreError):
    """Correct the value or the file; sending it again will not help."""


class BadCell(BadInput, ValueError):
    """What is wrong with one value in a file. The file's reader says where it is."""


class BadRow(BadInput):
    """`alike` gives every row with such a fault, for a reader that goes on without them."""

    def __init__(self, path: Path, row: int, problem: Notice) -> None:
        super().__init__("bad_row", "{path}, row {row}: {why}", path=path, row=row, why=problem)
        self.row, self.problem = row, problem
        self.alike: Iterable[BadRow] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """`alike` reads the whole table, which stays behind."""
        return Exception.__new__, (type(self),), vars(self) | {"alike": ()}


class NotFound(BadInput):
    """The input is well formed, but names something that does not exist."""


class Outdated(BadInput):
    """What the user agreed to would do something else by now. Show it to them again."""


class TryAgain(MaitreError):
    """The database is busy or cannot be written. Nothing was stored, so try the same call later."""


class SlowDown(MaitreError):
    """Too many wrong guesses have been made."""

    def __init__(self, wait_s: int) -> None:
        minutes = wait_s // 60 + 1
        super().__init__(
            "slow_down", "Too many wrong tries. Wait {n} min, then try again.", n=minutes
        )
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
