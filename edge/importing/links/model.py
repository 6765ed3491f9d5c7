"""What a link needs of a till, in terms that no till has."""

from collections.abc import Iterator
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple, Protocol

from msgspec import Struct

from edge.core.errors import MaitreError
from edge.menu.model.menu import OptionGroup


class Vendor(StrEnum):
    SQUARE = "square"
    TOAST = "toast"

    @property
    def brand(self) -> str:
        return self.value.capitalize()


class Credentials(Struct, frozen=True, omit_defaults=True):
    """With a client's id and secret, Square's token is a refresh token. Toast needs no token."""

    token: str = ""
    client_id: str = ""
    client_secret: str = ""

    def __repr__(self) -> str:
        return "Credentials(...)"


class Connection(Struct, frozen=True):
    vendor: Vendor
    url: str
    credentials: Credentials
    since: date  # the first business day to fetch
    location: str = ""  # Square's id, or Toast's GUID
    location_name: str = ""
    follows_menu: bool = True

    @property
    def account(self) -> str:
        return f"{self.vendor} {self.location}"


class LinkFault(MaitreError):
    """The till's service could not be read. What was stored until then stays."""


class LinkRefused(LinkFault):
    """It will not work until the till is connected again."""


class NotUnderstood(LinkFault):
    """The service answers, but not as its documents say."""


class Stopping(BaseException):
    """The appliance is stopping. Not an Exception, so that it is taken for no fault."""


class Location(NamedTuple):
    id: str
    name: str
    currency: str | None = None


class TillLine(NamedTuple):
    key: str  # the till's id for the item
    dish: str
    size: str
    portions: int
    amount: int  # after discounts, with tax only if the menu's prices include it; never negative
    is_void: bool = False


class TillSale(NamedTuple):
    """A sale or a refund. With no lines, it has been deleted."""

    number: str
    at: datetime
    lines: tuple[TillLine, ...]
    is_refund: bool = False
    is_number_unique: bool = False  # or else only with its time


class Page(NamedTuple):
    sales: list[TillSale]
    read: list[str]  # the till's ids of all the orders that were understood
    unreadable: list[str]
    reached: datetime | None  # every change up to then has been in a page


class TillDish(NamedTuple):
    key: str
    code: str  # the id that the till's exports give it, if any
    category: str
    dish: str
    size: str
    price: int | None  # None if it is not for guests to order
    description: str | None = None
    kcal: int | None = None
    options: tuple[OptionGroup, ...] = ()


class SoldOut(NamedTuple):
    dishes: frozenset[str]  # by key
    choices: frozenset[str]  # by name, as the staff mark them


class Till(Protocol):
    def locations(self) -> list[Location]: ...

    def sales(self, since: datetime) -> Iterator[Page]:
        """Those that have changed since then, by the till's clock."""

    def dishes(self, afresh: bool) -> list[TillDish]:
        """Unless `afresh`, it may give the last list again if the till reports no change."""

    def sold_out(self) -> SoldOut:
        """Among the last list of dishes."""

    def close(self) -> None: ...


def portions(quantity: float) -> int:
    """Half a kilo of something is one portion."""
    return max(round(abs(quantity)), 1)
