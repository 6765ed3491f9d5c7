"""A till's sales are booked as an export's are, under one import for each month.

Unlike a file, a link knows which of two versions is the later, so a changed order takes the place
of its earlier record. Nothing here remembers what was fetched: fetching it again changes nothing.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, date
from itertools import count

from edge.core import limits
from edge.core.errors import BadCell
from edge.core.names import order_number, slug
from edge.core.wording import normalised
from edge.db import Db, Tx, editions, restaurant
from edge.importing.links.model import Connection, TillLine, TillSale
from edge.importing.menu.service import catalogue
from edge.importing.orders.order_table import is_no_item
from edge.importing.orders.sold_items import name_as_known
from edge.menu.model.menu import Item
from edge.menu.sql import menus
from edge.sales.booking import drafts
from edge.sales.booking.book import Book, BookingResult
from edge.sales.booking.matching import Matcher
from edge.sales.model.records import REFUND_PREFIX, Line, Order
from edge.sales.model.roads import TWIN_MARK
from edge.sales.sql import imports, order_search, refunds
from edge.sales.sql.copies import Booked, Copy
from edge.sales.sql.sales import Arrival

_RECENT_DAYS = 2


class Booker:
    """`outcomes` counts `added`, `changed` and `held` records."""

    def __init__(self, db: Db, connection: Connection, items: Mapping[str, str]) -> None:
        self._db, self._connection, self._items = db, connection, items
        self.outcomes, self.has_added_old = Counter[str](), False

    def book(self, sales: Iterable[TillSale]) -> None:
        """In short writes, and in none if there is nothing new."""
        latest = {(sale.number, sale.at, sale.is_refund): sale for sale in sales}
        if not latest:
            return
        with drafts.excluded(self._db):
            with self._db.read() as tx:
                self._settings, self._known = restaurant.settings(tx), catalogue(tx)
                self._new_items = dict[str, Item]()
                oldest_first = sorted(latest.values(), key=lambda sale: sale.at)
                news = [sale for sale in oldest_first if self._is_news(tx, sale)]
            self._matcher = Matcher(self._settings)
            drafts.in_batches(lambda: self._db.write(background=True), news, self._book)

    def _is_news(self, tx: Tx, sale: TillSale) -> bool:
        order = self._order(sale)
        if (found := next(self._earlier(tx, sale), None)) is None:
            return order is not None
        booked, record = found
        said = refunds.as_exported(tx, record.order)
        is_same = order and (_content(said), said.at) == (_content(order), order.at)
        return not (is_same or booked.row.receipt.by_manager)

    def _book(self, tx: Tx, sale: TillSale) -> None:
        book, order = Book(tx, self._settings), self._order(sale)
        if found := next(self._earlier(tx, sale), None):
            booked, record = found
            if booked.row.receipt.by_manager:  # meanwhile
                return
            book.withdraw(booked.row.key, record.import_id or 0)
            editions.touch(tx)
        if order and order.business_day:
            import_id, moment = self._import(tx, order.business_day), restaurant.corrected_now(tx)
            id = found[1].order.id if found else self._free_number(tx, order)
            copy = Copy(replace(order, id=id), Arrival(moment), import_id=import_id)
            menus.remember(tx, self._new_items.values())
            self._new_items.clear()
            (plan,) = self._matcher.plans(tx, [copy])
            outcome = book.add_and_reconsider(plan)
            if order.is_refund:
                refunds.settle(tx, order.business_day)
            self.has_added_old |= (moment - sale.at).days >= _RECENT_DAYS
            if outcome is BookingResult.HELD or not found:
                self.outcomes[outcome.name.lower()] += 1
        else:
            book.reconsider()
        self.outcomes["changed"] += bool(found)

    def _order(self, sale: TillSale) -> Order | None:
        sold = [n for n in sale.lines if n.portions and not is_no_item(n.dish, self._known)]
        sign, at = -1 if sale.is_refund else 1, sale.at.astimezone(UTC).replace(microsecond=0)
        lines, voided = (
            tuple(
                Line(self._item(line), sign * line.portions, sign * line.amount)
                for line in sold
                if line.is_void == is_void
            )
            for is_void in (False, True)
        )
        order = Order(
            id=sale.number,
            lines=lines,
            voided=voided,
            abandoned=not lines,
            is_refund=sale.is_refund,
            at=at,
            business_day=self._settings.business_day(at),
        )
        return order if sold else None

    def _item(self, line: TillLine) -> str:
        if (id := self._items.get(line.key, "")) in self._known.items:
            return id
        given = id or (line.key if line.key in self._known.items else "")
        dish, size = (tidy(text) for text in (line.dish, line.size))
        name = name_as_known(self._known, dish or "Open item", size, given)
        try:
            id = self._known.id_of_sale(name, given)
        except BadCell:  # several dishes have its name, and a sale cannot wait for an answer
            id = slug(f"{name} {line.key}")
        if id not in self._known.items:
            self._known.items[id] = self._new_items[id] = Item(
                id, name, line.amount // line.portions
            )
        return id

    def _earlier(self, tx: Tx, sale: TillSale) -> Iterator[tuple[Booked, Copy]]:
        number = REFUND_PREFIX * sale.is_refund + order_number(sale.number)
        day = None if sale.is_number_unique else self._settings.business_day(sale.at)
        for booked, record in self._own_records(tx, number, day):
            if sale.is_number_unique or record.order.at == sale.at.replace(microsecond=0):
                yield booked, record

    def _free_number(self, tx: Tx, order: Order) -> str:
        """A till may give one number to two orders of a day, and one order may have two refunds."""
        own = self._own_records(tx, order.number, order.business_day)
        taken = {record.order.id for _, record in own}
        twins = (f"{order_number(order.id)}{TWIN_MARK}{n}" for n in count(2))
        return next(id for id in twins if id not in taken) if order.id in taken else order.id

    def _own_records(self, tx: Tx, number: str, day: date | None) -> list[tuple[Booked, Copy]]:
        found = list(order_search.on_day(tx, number, day))
        ours = imports.of_a_link(tx, self._connection.account) if found else set()
        return [(booked, record) for booked, record in found if record.import_id in ours]

    def _import(self, tx: Tx, day: date) -> int:
        mark = imports.links_month(self._connection.account, f"{day:%Y-%m}")
        if found := imports.of_file(tx, mark):
            return found.id
        name = f"{self._connection.vendor.brand} link, {day:%B %Y}"
        return imports.record(tx, name, mark, restaurant.corrected_now(tx))


def tidy(name: str) -> str:
    """With room for a size after it."""
    return " ".join(normalised(name).split())[: limits.NAME_LENGTH // 2 - 2].strip()


def _content(order: Order) -> object:
    return [sorted(line[:3] for line in lines) for lines in (order.lines, order.voided)]
