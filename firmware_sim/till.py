"""A stand-in for a drive-thru till that sends POSOutput XML over TCP. No real till was compared."""

import socket
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from firmware_sim.link import Offline

_PROLOG = b'<?xml version="1.0"?>\n<!DOCTYPE POSOutput >\n'
_NAME_WIDTH = 13


class Rung(NamedTuple):
    """One line on the till. `amount` is for all its portions, with their qualifiers."""

    name: str
    amount: int
    quantity: int = 1
    plu: str = "0"
    qualifiers: Sequence[str] = ()
    parts: Sequence[str] = ()  # of a meal
    tax: int = 0  # on top of the amount


class TillOrder(NamedTuple):
    number: int | str
    began: float  # Unix time
    lines: Sequence[Rung] = ()
    terminal: str = "0"

    @property
    def total(self) -> int:
        return sum(line.amount + line.tax for line in self.lines)

    def message(self, state: str, building: Rung | None = None) -> bytes:
        root = Element("POSOutput", vendor="Simulated", terminal=self.terminal)
        stated = {"number": str(self.number), "state": state, "order_time": str(int(self.began))}
        order = SubElement(root, "Order", stated)
        for section, lines in ("MainOrder", self.lines), ("ItemBuild", building and [building]):
            if lines:
                SubElement(SubElement(order, section), "ProductDetail").extend(map(_item, lines))
        tax = sum(line.tax for line in self.lines)
        SubElement(order, "Subtotal", value=str(self.total - tax))
        SubElement(SubElement(order, "Taxes"), "Tax", name="TAX", value=str(tax))
        SubElement(order, "Total", value=str(self.total))
        return _PROLOG + tostring(root, "unicode").encode() + b"\n"

    def ringing_up(self) -> Iterator[bytes]:
        """The first item as it is keyed, and then a message for each line."""
        yield self._replace(lines=()).message("New", building=next(iter(self.lines), None))
        for count in range(1, len(self.lines) + 1):
            yield self._replace(lines=self.lines[:count]).message("InProgress")


class Till:
    """It hears no answer, as an order display gives none."""

    def __init__(self, host: str, port: int) -> None:
        self._address = host, port
        self._socket: socket.socket | None = None

    def send(self, data: bytes) -> None:
        """On a new connection, if the old one has broken."""
        for _ in range(2):
            try:
                self._connection().sendall(data)
                return
            except OSError as error:
                self.close()
                problem = error
        raise Offline(f"the till's feed: {problem}")

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _connection(self) -> socket.socket:
        if not self._socket:
            self._socket = socket.create_connection(self._address, timeout=60)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._socket


def _item(line: Rung) -> Element:
    item = _named("ValueMeal" if line.parts else "Product", line.name, line.quantity, line.amount)
    item.set("plu", line.plu)
    item.extend(_named("Product", part) for part in line.parts)
    item.extend(_named("Qualifier", qualifier) for qualifier in line.qualifiers)
    return item


def _named(tag: str, name: str, quantity: int = 1, amount: int = 0) -> Element:
    short = name.upper()[:_NAME_WIDTH].ljust(_NAME_WIDTH)
    numbers = {"qty": quantity, "price": amount // quantity, "extended_price": amount}
    long_name = name if len(name) > _NAME_WIDTH else ""
    return Element(
        tag, {key: str(n) for key, n in numbers.items()}, name=short, long_name=long_name
    )
