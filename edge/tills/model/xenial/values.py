"""The values of POSOutput's attributes."""

import re
from decimal import Decimal
from xml.etree.ElementTree import Element

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.wording import printable
from edge.lanes.model.lines import tidied
from edge.tills.model.events import Decimals

_WHOLE = re.compile(r"[+-]?[0-9]{1,15}")
_WITH_POINT = re.compile(r"[+-]?[0-9]{0,12}\.[0-9]{1,6}")


def text(element: Element, *names: str) -> str:
    """The first of these attributes that is not blank."""
    values = (tidied(printable(element.get(name, ""))) for name in names)
    return next(filter(None, values), "")[: limits.ID_LENGTH]


def is_marked(element: Element, *names: str) -> bool:
    return any(text(element, name).lower() in ("yes", "true", "y", "1") for name in names)


def quantity(element: Element) -> int:
    written = re.sub(r"\.0*$", "", text(element, "qty")) or "1"
    if not _WHOLE.fullmatch(written) or abs(int(written)) > limits.QUANTITY:
        raise _unreadable(element, written)
    return int(written)


def money(element: Element, decimals: Decimals, *names: str) -> int | None:
    """A whole number is in the till's minor units, and one with a point in major units."""
    if not (written := text(element, *names)):
        return None
    if not ((is_whole := _WHOLE.fullmatch(written)) or _WITH_POINT.fullmatch(written)):
        raise _unreadable(element, written)
    shift = decimals.restaurant - (decimals.till if is_whole else 0)
    if abs(amount := round(Decimal(written).scaleb(shift))) > limits.PRICE:
        raise _unreadable(element, written)
    return amount


def _unreadable(element: Element, written: str) -> BadInput:
    return BadInput(
        "message_number",
        "A message's {tag} has {text!r}, which is not a usable number.",
        tag=element.tag[:40],
        text=written[:40],
    )
