"""One store's orders, each once, however many files hold it."""

from collections import Counter
from dataclasses import replace
from datetime import date

from edge.cluster.rejects import Rejected
from edge.core.settings import now
from edge.core.wording import notice
from edge.sales.booking.comparing import MatchResult, match_result
from edge.sales.model.records import Order
from edge.sales.sql.sales import Arrival, Stored

DUPLICATE, CORRECTED = "repeated in another file", "voided or added to in another file"
SPLIT = "split between files"
REFUND, VOID, EMPTY = "refunds", "void or abandoned", "with no known item"


class Deduplicator:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.rejected: list[Rejected] = []
        self._orders: dict[tuple[date | None, str], Order] = {}
        self._arrival = Arrival(now())

    def add(self, order: Order, file: str, has_prices: bool) -> None:
        key = order.business_day, order.number
        if (known := self._orders.setdefault(key, order)) is order:
            return
        match match_result(order, Stored(known, self._arrival), has_prices):
            case MatchResult.NEWER:
                self._orders[key] = order
                self.counts[CORRECTED] += 1
            case MatchResult.DIFFERENT if set(order.basket) != set(known.basket):
                self._join(known, order, file)
            case _:
                self.counts[DUPLICATE] += 1

    def sold(self) -> list[Order]:
        """Oldest first, as one machine trains on them."""
        orders = self._orders.values()
        self.counts[REFUND] = sum(order.is_refund for order in orders)
        self.counts[VOID] = sum(order.abandoned and not order.is_refund for order in orders)
        return sorted(
            (order for order in orders if not (order.abandoned or order.is_refund)), key=_age
        )

    def _join(self, known: Order, order: Order, file: str) -> None:
        """A warehouse cuts its files anywhere. But with another time, this is another order."""
        if order.at is None or order.at != known.at:
            reason = notice(
                "order_in_two_files",
                "{path}: order {order!r} is in another file with other items",
                path=file,
                order=order.id,
            )
            self.rejected.append(Rejected(file, 0, reason, len(order.lines + order.voided)))
            return
        self._orders[order.business_day, order.number] = replace(
            known,
            lines=known.lines + order.lines,
            voided=known.voided + order.voided,
            abandoned=known.abandoned and order.abandoned,
            in_adding_order=False,
        )
        self.counts[SPLIT] += 1


def _age(order: Order) -> tuple[date, float, int, str]:
    at = order.at.timestamp() if order.at else 0
    return order.business_day or date.min, at, len(order.number), order.number
