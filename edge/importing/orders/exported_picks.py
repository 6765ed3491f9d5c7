"""A line's options, or a meal's parts, in one cell of Maitre's own export."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from edge.core import limits
from edge.core.decoding import Id
from edge.core.errors import BadCell
from edge.core.money import Currency
from edge.db import values
from edge.menu.model.options import Picked


class _Written(Struct, forbid_unknown_fields=True):
    id: Id
    name: str
    price: Decimal


_CELL = msgspec.json.Decoder(Annotated[list[_Written], Meta(max_length=limits.LINE_OPTIONS)])


def picks_cell(picks: Sequence[Picked], currency: Currency) -> str | None:
    if not picks:
        return None
    return values.json_text([_Written(p.id, p.name, currency.amount(p.price)) for p in picks])


def read_picks(currency: Currency, cell: str) -> tuple[Picked, ...]:
    if not cell.strip():
        return ()
    try:
        written = _CELL.decode(cell)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadCell("invalid_cell", "is not valid: {detail}", detail=str(error)) from None
    return tuple(Picked(w.id, w.name, _minor_units(w.price, currency)) for w in written)


def _minor_units(price: Decimal, currency: Currency) -> int:
    most = currency.amount(limits.PRICE)
    if not (price.is_finite() and 0 <= price <= most):
        raise BadCell("bad_option_price", "has a price that is not from 0 to {most:,}", most=most)
    return round(price.scaleb(currency.decimals))
