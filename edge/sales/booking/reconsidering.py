"""What was held back against an order may be clear once that order has changed or gone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from edge.db import Tx
from edge.sales.booking.book import Book
from edge.sales.booking.matching import Matcher
from edge.sales.model.roads import Doubt
from edge.sales.sql import copies, held
from edge.sales.sql.copies import Copy, Key

_MOST_LOOKALIKES = 50


def release(tx: Tx, key: Key) -> list[Copy]:
    """Take them out, to be matched afresh. Undated lookalikes may have had each other's rivals."""
    is_gone, released = copies.booked(tx, key) is None, dict[int, Copy]()
    for copy in copies.of_order(tx, key):
        if copy.doubt and (is_gone or copy.doubt is not Doubt.REVISION):
            alike = held.like(tx, copy, _MOST_LOOKALIKES) if copy.doubt is Doubt.UNDATED else []
            released |= {one.serial: one for one in (copy, *alike)}
    copies.remove(tx, released.values())
    return [replace(copy, doubt=None) for copy in released.values()]


def by_source(records: Iterable[Copy]) -> list[list[Copy]]:
    """Each oldest first."""
    grouped = defaultdict(list)
    for copy in sorted(records, key=lambda one: (one.key.day, str(one.order.at))):
        grouped[copy.source].append(copy)
    return list(grouped.values())


def reconsider(book: Book) -> None:
    """Within one transaction, for an upload, which concerns a few orders at most."""
    for records in by_source(one for key in book.to_reconsider for one in release(book.tx, key)):
        for plan in Matcher(book.settings).plans(book.tx, records):
            book.add(plan)
    book.to_reconsider.clear()
