"""Tickets, and the allergens that a party must be warned of. Revenue never comes from tickets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Annotated

from msgspec import Struct, structs

from edge.core import limits
from edge.core.decoding import Id, Strict, doc
from edge.core.names import slug, without_size
from edge.menu.model.allergens import Allergen, Allergens, excluded_by
from edge.menu.model.menu import Menu
from edge.sales.model.uploads import Exclusions, LineUpload

Named = tuple[str, str]  # an item's id and name


class Risk(Struct, frozen=True):
    """A dish, or a part of a meal, that may not be safe for the party."""

    item: Annotated[str, doc("The id of the dish or the part.")]
    name: Annotated[str, doc("Its name.")]
    allergen: Annotated[Allergen | None, doc("Null if the item's allergens are unknown.")]


def listed_as(ordered: Named, menu: Menu) -> list[str]:
    """An item that has a new id is followed by its name, or else to every size of it."""
    id, name = ordered
    if id in menu.items:
        return [id]
    sizes = [id for id, key in menu.product_keys.items() if key == without_size(name)]
    return [id for id in sizes if slug(menu.items[id].name) == slug(name)] or sizes


def _contents(
    dish: Named, choices: Sequence[Named], menu: Menu
) -> Iterator[tuple[Named, Allergens | None]]:
    """A meal is judged by what was picked, and by every choice of a part for which nothing was."""
    picked = {id for choice in choices for id in listed_as(choice, menu)}
    inside = list(choices)
    if not (listed := listed_as(dish, menu)):
        yield dish, None
    for item in (menu.items[id] for id in listed):
        yield dish, frozenset(item.allergens or ()) if item.parts else menu.allergens[item.id]
        open_parts = (id for part in item.parts if picked.isdisjoint(part) for id in part)
        inside += [(id, menu.name_of(id)) for id in open_parts]
    for part in inside:
        for contained in [menu.allergens[id] for id in listed_as(part, menu)] or [None]:
            yield part, contained


class TicketKind(StrEnum):
    """A round of dishes, a request for the bill, or an allergy declared after ordering."""

    ORDER = "order"
    BILL = "bill"
    ALLERGY = "allergy"


class TicketOrigin(StrEnum):
    """`conflict` is from a tablet, under a used id. `menu` is the appliance's allergy warning."""

    TABLET = "tablet"
    CONFLICT = "conflict"
    MENU = "menu"


class AskedLine(LineUpload, frozen=True):
    """One dish on a ticket."""

    choices: Annotated[tuple[Id, ...], doc("Ids picked for a meal's parts.", max_length=100)] = ()


class TicketUpload(Strict, frozen=True):
    """A table's request to the staff. It counts in no total, so upload the session too."""

    id: Annotated[Id, doc("New for this device, and the same in a resend.")]
    kind: Annotated[TicketKind, doc("What the table asks for.")]
    lines: Annotated[tuple[AskedLine, ...], doc("The dishes.", max_length=limits.RECORD_LINES)]
    exclude: Exclusions | None = None
    waited_s: Annotated[float, doc("Seconds since the first try.", ge=0, le=limits.DURATION_S)] = 0
    session: Annotated[Id | None, doc("Null: the next session that is uploaded.")] = None


class TicketLine(Struct, frozen=True):
    """One dish on the staff's list."""

    item: Annotated[str, doc("The item's id.")]
    name: Annotated[str, doc("Its name when it was ordered.")]
    quantity: Annotated[int, doc("How many.")]
    amount: Annotated[int, doc("The line's total, in minor units.")]
    choices: Annotated[tuple[tuple[str, str], ...], doc("Each picked part's id and name.")]
    risks: Annotated[tuple[Risk, ...], doc("Why it may not be safe.")] = ()

    @classmethod
    def of(cls, asked: AskedLine, menu: Menu) -> "TicketLine":
        amount = asked.quantity * (asked.unit_price(menu) or 0)
        choices = tuple((id, menu.name_of(id)) for id in asked.choices)
        return cls(asked.item, menu.name_of(asked.item), asked.quantity, amount, choices)

    def checked(self, avoided: Allergens, menu: Menu) -> "TicketLine":
        risks = (
            Risk(id, name, allergen)
            for (id, name), contained in _contents((self.item, self.name), self.choices, menu)
            for allergen in ([None] if contained is None else sorted(contained & avoided))
        )
        return structs.replace(self, risks=tuple(dict.fromkeys(risks)) if avoided else ())

    def is_as(self, asked: AskedLine) -> bool:
        """A price that was left out came from the menu, which may have changed since."""
        same = (self.item, self.quantity, tuple(id for id, _ in self.choices))
        is_priced_so = asked.price is None or asked.quantity * asked.price == self.amount
        return is_priced_so and same == (asked.item, asked.quantity, asked.choices)


class Ticket(Struct, frozen=True):
    """A request on the staff's list."""

    serial: Annotated[int, doc("The appliance's number for it.")]
    table: Annotated[str, doc("The name of the device that it is from.")]
    kind: Annotated[TicketKind, doc("What the table asks for.")]
    asked_at: Annotated[datetime, doc("When the guest asked.")]
    lines: Annotated[tuple[TicketLine, ...], doc("The dishes concerned.")]
    excluded: Annotated[tuple[Allergen, ...], doc("The allergens that the party avoids.")]
    was_late: Annotated[bool, doc("The tablet took over 20 seconds to send it.")]
    ordered_since: Annotated[bool, doc("The party has sent another order since.")]
    done: Annotated[bool, doc("The staff have ticked it off.")]
    origin: Annotated[TicketOrigin, doc("What put it on the list.")]
    session: Annotated[str | None, doc("The party's session id. Null if none was sent.")]

    @property
    def warns(self) -> bool:
        is_risky = self.kind is TicketKind.ORDER and any(line.risks for line in self.lines)
        return is_risky or self.kind is TicketKind.ALLERGY

    def is_as(self, upload: TicketUpload) -> bool:
        same = (self.kind, self.session, frozenset(self.excluded), len(self.lines))
        sent = (upload.kind, upload.session, excluded_by(upload.exclude), len(upload.lines))
        return same == sent and all(map(TicketLine.is_as, self.lines, upload.lines))


@dataclass(frozen=True)
class RiskReview:
    """`marked` has the new lines of each order whose risks have changed, by its serial."""

    marked: dict[int, list[TicketLine]]
    to_warn: list[TicketLine]


@dataclass(frozen=True)
class Party:
    device: int
    session: str | None
    has_left: bool
    tickets: list[Ticket]  # oldest first

    @cached_property
    def avoided(self) -> Allergens:
        return frozenset().union(*(ticket.excluded for ticket in self.tickets))

    def at_risk(self, menu: Menu) -> list[TicketLine]:
        return [line for _, lines in self._orders(menu) for line in lines if line.risks]

    def review(self, menu: Menu) -> RiskReview:
        """The staff have been warned of a risk that is on its order, or on an allergy ticket."""
        declared = (ticket for ticket in self.tickets if ticket.kind is TicketKind.ALLERGY)
        warned = {
            (line.item, r) for ticket in declared for line in ticket.lines for r in line.risks
        }
        review = RiskReview({}, [])
        for order, lines in self._orders(menu):
            if tuple(lines) != order.lines:
                review.marked[order.serial] = lines
            for before, line in zip(order.lines, lines, strict=True):
                if any((line.item, r) not in warned for r in set(line.risks) - set(before.risks)):
                    review.to_warn.append(line)
        return review

    def _orders(self, menu: Menu) -> list[tuple[Ticket, list[TicketLine]]]:
        """Each with its lines as `menu` judges them. A party that has left eats only what waits."""
        return [
            (ticket, [_judged(line, avoided, menu) for line in ticket.lines])
            for ticket, avoided in self._newest_first()
            if ticket.kind is TicketKind.ORDER and not (self.has_left and ticket.done)
        ][::-1]

    def _newest_first(self) -> Iterator[tuple[Ticket, Allergens]]:
        """An allergy covers all that was ordered up to the last ticket that names it."""
        avoided: Allergens = frozenset()
        declared = [ticket for ticket in self.tickets if ticket.kind is TicketKind.ALLERGY]
        for ticket in reversed(self.tickets):
            avoided = avoided.union(ticket.excluded)
            # An allergy can overtake an order that was held back.
            later = (other.excluded for other in declared if other.asked_at > ticket.asked_at)
            yield ticket, avoided.union(*later)


def _judged(line: TicketLine, avoided: Allergens, menu: Menu) -> TicketLine:
    """Leaving the menu changes nothing in a dish that was ordered."""

    def is_gone(risk: Risk) -> bool:
        return not listed_as((risk.item, risk.name), menu)

    found = [risk for risk in line.checked(avoided, menu).risks if not is_gone(risk)]
    return structs.replace(line, risks=(*found, *filter(is_gone, line.risks)))
