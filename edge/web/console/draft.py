"""A spoken order before it is sent.

It lives in its page's address, so a reload loses nothing and the appliance keeps nothing.
Its id stays the same through every change, so it can be sent only once.
"""

import base64
import secrets
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
from msgspec import Struct, field, structs

from edge.bills.model.allergies import checked
from edge.bills.model.pricing import Pricing
from edge.bills.model.tickets import AskedLine, AskedLines, TicketLine
from edge.core import limits
from edge.core.decoding import Id, decode
from edge.core.errors import BadInput
from edge.menu.model.allergens import Allergen, Allergens
from edge.menu.model.availability import Availability
from edge.menu.model.menu import Menu
from edge.menu.model.rules import Station

_LONGEST_TEXT = 2_400  # the server takes an address of 4,094 bytes


class Draft(Struct, frozen=True):
    id: Id = field(default_factory=lambda: secrets.token_urlsafe(9))
    lines: AskedLines = ()
    avoided: tuple[Allergen, ...] = ()

    @classmethod
    def read(cls, text: str) -> "Draft":
        if not text:
            return cls()
        try:
            packed = base64.urlsafe_b64decode(text)
            return decode(zlib.decompressobj().decompress(packed, limits.BODY_BYTES), cls)
        except (ValueError, zlib.error, BadInput):
            raise BadInput("form_outdated", "This form is out of date. Reload the page.") from None

    @property
    def text(self) -> str:
        text = base64.urlsafe_b64encode(zlib.compress(msgspec.json.encode(self))).decode()
        if len(text) > _LONGEST_TEXT:
            raise BadInput("long_draft", "This round is full. Send it, and then begin another.")
        return text

    def with_line(self, line: AskedLine | None, place: int | None = None) -> "Draft":
        """In place of another, or added. The same dish in the same way only counts up."""
        lines = list(self.lines)
        if place is None and line:
            same = (n for n, old in enumerate(lines) if _of(old, 1) == _of(line, 1))
            if (place := next(same, None)) is not None:
                line = _of(line, min(line.quantity + lines[place].quantity, limits.QUANTITY))
        place = len(lines) if place is None else place
        lines[place : place + 1] = [line] if line else []
        return structs.replace(self, lines=tuple(lines))


@dataclass(frozen=True)
class Offer:
    """The menu as one party may order from it."""

    served: Menu  # whose prices it pays
    availability: Availability
    avoided: Allergens

    def price(self, id: str) -> int:
        menu = self.served if id in self.served.items else self.availability.menu
        return menu.items[id].price

    def choice_price(self, id: str) -> int:
        menu = self.served if id in self.served.choices else self.availability.menu
        return menu.choices[id].price

    def priced(self, draft: Draft) -> Iterator[TicketLine | None]:
        """None for a line that has sold out, or that the menu does not fit any more."""
        menu = self.availability.menu
        pricing = Pricing(self.served, menu, tuple, lambda _: Station.KITCHEN, is_billed=True)
        for asked in draft.lines:
            try:
                (line,) = pricing.lines([asked])
            except BadInput:
                yield None
            else:
                yield checked(line, self.avoided, menu) if self._is_on_sale(line) else None

    def _is_on_sale(self, line: TicketLine) -> bool:
        has_dishes = self.availability.available.issuperset((line.item, *dict(line.choices)))
        picked = (choice.id for choice in line.options)
        return has_dishes and self.availability.sold_out_choices.isdisjoint(picked)


def _of(line: AskedLine, quantity: int) -> AskedLine:
    return structs.replace(line, quantity=quantity)
