"""Sessions and orders as the appliance keeps them: priced, and placed in time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from operator import attrgetter
from typing import NamedTuple

from edge.core.names import order_number, slug
from edge.menu.model.menu import Menu
from edge.menu.model.options import Picked
from edge.sales.model.uploads import Feedback, LineUpload

REFUND_PREFIX = "refund:"
_AMOUNT = attrgetter("amount")
_STAND_IN = ".till"  # no slug has a dot


def stand_in_id(name: str) -> str:
    """For what a till has sold under a name that matches no item."""
    return slug(name)[:100] + _STAND_IN


def is_stand_in(item: str) -> bool:
    return item.endswith(_STAND_IN)


class Line(NamedTuple):
    item: str
    quantity: int
    # The line's total, with its options. A till's line total need not divide by its quantity.
    amount: int
    options: tuple[Picked, ...] = ()
    parts: tuple[Picked, ...] = ()  # of a meal

    @property
    def unit_price(self) -> int:
        return round(self.amount / self.quantity)

    @property
    def own_price(self) -> int:
        """For one, without its options."""
        return max(self.unit_price - added_by(self.options), 0)

    def cost(self, menu: Menu) -> int:
        """No option has a cost of its own, so each is taken as an item without one is."""
        options = menu.cost_of("", added_by(self.options))
        return self.quantity * (menu.cost_of(self.item, self.own_price) + options)


def added_by(options: Iterable[Picked]) -> int:
    return sum(option.price for option in options)


def quantities(lines: Iterable[Line | LineUpload]) -> Counter[str]:
    """What was sold, however the lines are split or sorted."""
    sold: Counter[str] = Counter()
    for line in lines:
        sold[line.item] += line.quantity
    return sold


@dataclass(frozen=True, slots=True, kw_only=True)
class Sale:
    id: str
    lines: tuple[Line, ...]
    abandoned: bool = False

    @property
    def revenue(self) -> int:
        return sum(map(_AMOUNT, self.lines))

    @property
    def basket(self) -> tuple[str, ...]:
        """The distinct items, in the order of their first lines."""
        return tuple(dict.fromkeys(line.item for line in self.lines))

    @property
    def counted_revenue(self) -> int:
        return 0 if self.abandoned else self.revenue


@dataclass(frozen=True, slots=True, kw_only=True)
class Session(Sale):
    device: int
    sequence_id: str | None
    started_at: datetime
    duration_s: float
    covers: int | None
    hidden: tuple[str, ...]
    feedback: Feedback


@dataclass(frozen=True, slots=True, kw_only=True)
class Order(Sale):
    # None where an imported file has no times, or no dates.
    at: datetime | None
    business_day: date | None
    # False where a till sorted its export: the lines then say nothing of what came next.
    in_adding_order: bool = True
    lane: str | None = None
    weather: str | None = None
    temperature_c: float | None = None
    # A till's export lists a refund apart from its sale. Its lines are negative.
    is_refund: bool = False
    # The lines that an export marks as void, by which a later export is told from an earlier one.
    voided: tuple[Line, ...] = ()
    # Those of them that it calls refunded. It may list their refund as well. Not stored.
    refunded: tuple[Line, ...] = ()

    @property
    def number(self) -> str:
        return REFUND_PREFIX * self.is_refund + order_number(self.id)
