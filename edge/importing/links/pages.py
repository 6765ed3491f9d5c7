"""A page of a till's orders is read order by order, so that an odd one holds up no other."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Protocol, TypeVar

import msgspec

from edge.core import limits
from edge.importing.links.model import Page, TillSale


class Changed(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def changed_at(self) -> datetime: ...


Order = TypeVar("Order", bound=Changed)


class _Named(msgspec.Struct):
    id: str = ""
    guid: str = ""


def page_of(
    orders: Iterable[msgspec.Raw], shape: type[Order], read: Callable[[Order], Iterable[TillSale]]
) -> Page:
    """It has reached its latest change."""
    page, changes = Page([], [], [], None), list[datetime]()
    for raw in orders:
        try:
            order = msgspec.json.decode(raw, type=shape, strict=False)
            changes.append(order.changed_at)
            page.sales.extend([*map(_within_limits, read(order))])
            page.read.append(order.id)
        except (msgspec.DecodeError, ValueError, ArithmeticError):
            page.unreadable.append(_id_in(raw))
    return page._replace(reached=max(changes, default=None))


def _within_limits(sale: TillSale) -> TillSale:
    fit = (0 <= n.amount <= limits.PRICE and n.portions <= limits.QUANTITY for n in sale.lines)
    is_plausible = 0 < len(sale.number) <= limits.ID_LENGTH and 1970 < sale.at.year < 2200
    if not (is_plausible and all(fit) and len(sale.lines) <= limits.RECORD_LINES):
        raise ValueError
    return sale


def _id_in(raw: msgspec.Raw) -> str:
    with suppress(msgspec.DecodeError):
        named = msgspec.json.decode(raw, type=_Named)
        return (named.id or named.guid)[: limits.ID_LENGTH] or "?"
    return "?"
