"""What the owner says about the till's feed."""

from collections.abc import Callable
from enum import StrEnum
from ipaddress import IPv6Address, ip_address
from math import log10
from typing import Annotated

from msgspec import Meta, field, structs

from edge.core import limits
from edge.core.decoding import Id, Strict, doc
from edge.core.errors import BadInput
from edge.core.money import Currency
from edge.core.names import order_number
from edge.tills.model.events import Decimals, OrderEvent, Reader, Stage
from edge.tills.model.xenial.reader import PosOutputReader

USUAL_PORT = 9300
_FIRST_FREE_PORT = 1024  # the service has no right to the lower ones
_ONLY_LANE = "1"

Word = Annotated[str, Meta(min_length=1, max_length=64)]
Words = Annotated[tuple[Word, ...], Meta(max_length=16)]
Terminals = Annotated[dict[Word, Id], Meta(max_length=limits.LANES)]


class Format(StrEnum):
    """`xenial` is Xenial's (SICOM) POSOutput."""

    XENIAL = "xenial"


_READERS: dict[Format, Callable[[Decimals], Reader]] = {Format.XENIAL: PosOutputReader}


class FeedSetup(Strict, frozen=True, omit_defaults=False):
    """How the appliance listens to a till."""

    enabled: Annotated[bool, doc("Whether it listens.")] = False
    format: Annotated[Format, doc("What the till sends.")] = Format.XENIAL
    addresses: Annotated[Words, doc("The tills' IP addresses. Any other is refused.")] = ()
    port: Annotated[int, doc("From 1024. 0 takes any free one.", ge=0, le=65535)] = USUAL_PORT
    lanes: Annotated[
        Terminals, doc("Each terminal's lane. If empty, every terminal fills lane 1.")
    ] = field(default_factory=dict)
    finishing: Annotated[Words, doc("Further states that finish an order.")] = ()
    cancelling: Annotated[Words, doc("Further states that cancel an order.")] = ()
    decimals: Annotated[
        Annotated[int, Meta(ge=0, le=4)] | None,
        doc("The decimals in the till's amounts. Null: the currency's, by ISO 4217."),
    ] = None

    def checked(self) -> "FeedSetup":
        if self.enabled and not self.addresses:
            raise BadInput("no_till_address", "give the till's IP address", field="addresses")
        if 0 < self.port < _FIRST_FREE_PORT:
            raise BadInput("low_port", "use a port from {n} up", field="port", n=_FIRST_FREE_PORT)
        return structs.replace(
            self,
            addresses=tuple(dict.fromkeys(map(plain_address, self.addresses))),
            lanes={order_number(terminal): lane for terminal, lane in self.lanes.items()},
        )

    @property
    def endpoint(self) -> tuple[str, int]:
        """Where to listen: no wider than its addresses need."""
        tills = list(map(ip_address, self.addresses))
        is_local, versions = all(t.is_loopback for t in tills), {t.version for t in tills}
        if 6 in versions:
            return "::1" if is_local and len(versions) == 1 else "::", self.port
        return "127.0.0.1" if is_local else "0.0.0.0", self.port

    def lane_of(self, terminal: str) -> str | None:
        return self.lanes.get(terminal) if self.lanes else _ONLY_LANE

    def reader(self, currency: Currency) -> Reader:
        iso = currency.decimals + round(log10(currency.iso_scale))
        till = iso if self.decimals is None else self.decimals
        return _READERS[self.format](Decimals(till, currency.decimals))

    def as_meant(self, event: OrderEvent) -> OrderEvent:
        """The owner knows the till's states better than its reader does."""
        for stage, words in (Stage.CANCELLED, self.cancelling), (Stage.FINISHED, self.finishing):
            if event.state.casefold() in map(str.casefold, words):
                return structs.replace(event, stage=stage)
        return event


def plain_address(typed: str) -> str:
    """One spelling for each address, whichever kind of socket saw it."""
    try:
        address = ip_address(typed.strip().partition("%")[0])
    except ValueError:
        raise BadInput(
            "bad_till_address",
            "{text!r} is not an IP address such as 192.168.1.60",
            field="addresses",
            text=typed,
        ) from None
    return str((isinstance(address, IPv6Address) and address.ipv4_mapped) or address)
