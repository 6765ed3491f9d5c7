"""An order as a till states it: while it is under way, and as a finished order's lines."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from edge.core import limits
from edge.core.decoding import Strict, doc
from edge.core.errors import BadInput
from edge.menu.model.allergens import Allergens
from edge.sales.model.uploads import OrderLine

Code = Annotated[str, Meta(max_length=limits.ID_LENGTH)]
Plu = Code | Annotated[int, Meta(ge=0, le=2**53)]
Text = Annotated[str, Meta(max_length=limits.NAME_LENGTH)]
Amount = Annotated[int, Meta(ge=-limits.PRICE, le=limits.PRICE)]
Quantity = Annotated[int, Meta(ge=1, le=limits.QUANTITY)]
Options = Annotated[tuple[Text, ...], Meta(max_length=limits.LINE_OPTIONS)]


class Label(NamedTuple):
    """What a till calls one product. Either part may be empty."""

    plu: str
    name: str


class TillLine(Strict, frozen=True):
    """One line as the till shows it. It needs an `item`, a `plu` or a `name`."""

    item: Annotated[Code | None, doc("The item's id. Null if the till does not know it.")] = None
    plu: Annotated[Plu | None, doc("The till's code. Null: none.")] = None
    name: Annotated[Text | None, doc("The till's name for it. Null: none.")] = None
    quantity: Annotated[Quantity | None, doc("How many. Null: 1.")] = 1
    price: Annotated[
        Amount | None, doc("For one with its options, in minor units. Null: not stated.")
    ] = None
    amount: Annotated[
        Amount | None, doc("The line's total. A discount's is negative. Null: not stated.")
    ] = None
    options: Annotated[Options | None, doc("As text, such as No onions. Null: none.")] = ()

    @property
    def label(self) -> Label:
        """An id that is not the menu's may be the till's own name or code."""
        plu, name = tidied(str(self.plu or "")), tidied(self.name or "")
        plu = plu if plu.strip("0") else ""  # tills write 0 for none
        return Label(plu, name if name or plu else tidied(self.item or ""))

    @property
    def portions(self) -> int:
        return self.quantity or 1

    @property
    def cost(self) -> int | None:
        """Of the whole line, if the till has said."""
        is_known = self.amount is not None or self.price is None
        return self.amount if is_known else self.portions * (self.price or 0)

    @property
    def is_discount(self) -> bool:
        return (self.cost or 0) < 0

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(filter(None, map(tidied, self.options or ())))


class Car(Struct, frozen=True):
    """All that a till says of the order at a lane."""

    order: str
    lines: tuple[TillLine, ...] = ()
    tax: int | None = None
    total: int | None = None
    excluded: Allergens = frozenset()
    # From a till that sends only ids or names: one for each portion.
    basket: tuple[str, ...] | None = None

    @classmethod
    def of_basket(cls, order: str, basket: tuple[str, ...]) -> "Car":
        lines = (TillLine(item, quantity=n) for item, n in Counter(basket).items())
        return cls(order, tuple(lines), basket=basket)


def tidied(text: str) -> str:
    """Tills pad their fields, with spaces or NULs."""
    return " ".join(text.replace("\0", " ").split())


def require_named(lines: Iterable[TillLine]) -> None:
    for number, line in enumerate(lines):
        if not any(line.label):
            raise BadInput(
                "unnamed_line", "give an item, a plu or a name", field=f"lines[{number}]"
            )


def sold_lines(lines: Sequence[TillLine]) -> list[OrderLine]:
    """For a finished order. They add up to the till's lines, to the last cent.

    They do not depend on the menu, so an order that is sent again is the same record.
    A discount is shared among the other lines, as it is in an import.
    """
    sold = [line for line in lines if any(line.label) and not line.is_discount]
    discount = -sum(line.cost or 0 for line in lines if line.is_discount)
    left, found = sum(line.cost or 0 for line in sold), list[OrderLine]()
    for line in sold:
        if cost := line.cost:
            share = min(discount * cost // left, cost)
            discount, left, cost = discount - share, left - cost, cost - share
        found += _at_unit_prices(line, cost)
    return found


def _at_unit_prices(line: TillLine, cost: int | None) -> Iterator[OrderLine]:
    """Three for 1,000 are two at 333 and one at 334."""
    price, dearer = divmod(cost or 0, line.portions)
    plu, name = line.label
    options = tuple(text[: limits.ID_LENGTH] for text in line.texts)
    for portions, each in ((line.portions - dearer, price), (dearer, price + 1)):
        if portions:
            yield OrderLine(
                item=line.item or (name or plu)[: limits.ID_LENGTH],
                quantity=portions,
                price=None if cost is None else each,
                options=options,
                plu=plu or None,
                name=name or None,
            )
