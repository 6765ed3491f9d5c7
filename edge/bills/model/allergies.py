"""Which of a party's dishes may not be safe for it, and of which the staff have yet to hear."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from edge.bills.model.tickets import Risk, Ticket, TicketKind, TicketLine
from edge.core.names import slug, without_size
from edge.menu.model.allergens import Allergens
from edge.menu.model.menu import Menu

Named = tuple[str, str]  # an item's or a choice's id and name


def checked(line: TicketLine, avoided: Allergens, menu: Menu) -> TicketLine:
    risks = (
        Risk(id, name, allergen)
        for (id, name), contained in _contents(line, menu)
        for allergen in ([None] if contained is None else sorted(contained & avoided))
    )
    return structs.replace(line, risks=tuple(dict.fromkeys(risks)) if avoided else ())


def _listed_as(ordered: Named, menu: Menu) -> list[str]:
    """An item that has a new id is followed by its name, or else to every size of it."""
    id, name = ordered
    if id in menu.items:
        return [id]
    sizes = [id for id, key in menu.product_keys.items() if key == without_size(name)]
    return [id for id in sizes if slug(menu.items[id].name) == slug(name)] or sizes


def _contents(line: TicketLine, menu: Menu) -> Iterator[tuple[Named, Allergens | None]]:
    """A meal is judged by what was picked, and by every item of a part for which nothing was."""
    dish, inside = (line.item, line.name), list(line.choices)
    picked = {id for part in inside for id in _listed_as(part, menu)}
    if not (listed := _listed_as(dish, menu)):
        yield dish, None
    for item in (menu.items[id] for id in listed):
        yield dish, frozenset(item.allergens or ()) if item.parts else menu.allergens[item.id]
        open_parts = (id for part in item.parts if picked.isdisjoint(part) for id in part)
        inside += [(id, menu.name_of(id)) for id in open_parts]
    for part in inside:
        for contained in [menu.allergens[id] for id in _listed_as(part, menu)] or [None]:
            yield part, contained
    for id, name, _ in line.options:
        added = menu.choices[id].allergens if id in menu.choices else None
        yield (id, name), None if added is None else frozenset(added)


@dataclass(frozen=True)
class RiskReview:
    """`marked` has the new lines of each order whose risks have changed, by its serial."""

    marked: dict[int, list[TicketLine]]
    to_warn: list[TicketLine]


@dataclass(frozen=True)
class PartyTickets:
    """All that one party has sent. `party` is None if it has no bill."""

    device: int
    session: str | None
    party: int | None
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
        return risk.item not in menu.choices and not _listed_as((risk.item, risk.name), menu)

    if line.is_cancelled:
        return structs.replace(line, risks=())
    found = [risk for risk in checked(line, avoided, menu).risks if not is_gone(risk)]
    return structs.replace(line, risks=(*found, *filter(is_gone, line.risks)))
