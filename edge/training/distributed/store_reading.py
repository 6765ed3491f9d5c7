"""One store's pieces into baskets, by the importer that one machine uses. Runs on an executor."""

import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from edge.cluster.rejects import Excerpt, Rejected
from edge.core import limits
from edge.core.decoding import decode
from edge.core.errors import BadInput, BadRow
from edge.core.names import slug
from edge.core.settings import now
from edge.core.wording import notice
from edge.fleet.records import OrderRecord, from_wire
from edge.importing.catalogue import Catalogue
from edge.importing.orders import exported, sales_file
from edge.importing.orders.row_order import find_row_order, sample_step
from edge.importing.tabular.dates import zone_in
from edge.importing.tabular.options import DateOrder, Options, RowOrder
from edge.importing.tabular.sources import question
from edge.importing.tabular.table import NoRows
from edge.menu.model.menu import Item
from edge.sales.booking.comparing import MatchResult, match_result
from edge.sales.model.records import Order
from edge.sales.sql.sales import Arrival, Stored
from edge.suggesting.model.history import PastBasket
from edge.training.distributed import pieces
from edge.training.distributed.facts import ChainFacts, StoreFacts, store_key
from edge.training.distributed.pieces import Broken, FileRows, StoredOrders
from edge.training.distributed.tally import BasketTally
from edge.weather.model import Reading

MOST_ROWS = 5_000_000  # of one store, whose orders one task holds
_MOST_ATTEMPTS = 25  # each finds all the rows with one kind of fault
_OFFSET = re.compile(r"^(\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+) ?([+-]\d\d:?\d\d)$")
DUPLICATE, CORRECTED = "repeated in another file", "voided or added to in another file"
SPLIT = "split between files"
REFUND, VOID, EMPTY = "refunds", "void or abandoned", "with no known item"


class StoreReading:
    def __init__(
        self, name: str, packed: Iterable[bytes], facts: ChainFacts, options: Options
    ) -> None:
        store, self._is_from_a_till = store_key(name), False
        self.tally, self._orders = BasketTally(), Deduplicator()
        self.rejected = self._orders.rejected
        self._store, self._facts, self._options = store, facts, options
        self._items: dict[str, Item] = dict(facts.catalogue.items)
        self._categories: dict[str, str] = {}
        self._packed: dict[str, list[bytes]] = defaultdict(list)
        self._dates: dict[str, DateOrder] = {}
        stated = self._survey(packed)
        self._has_zone = bool(facts.zone_of(store) or stated.zone)
        self._settings = facts.settings_of(store, name, stated)
        self._name = self._settings.store or ""

    def baskets(self) -> Iterator[tuple[Order, PastBasket]]:
        """Oldest first. The tally is whole once they have all been taken."""
        for name in sorted(self._packed):
            self._take(list(map(pieces.unpacked, self._packed.pop(name))))
        weather = self._facts.weather if self._facts.is_own(self._store) else None
        for order in self._with_row_order(self._orders.sold()):
            reading = weather.at(order.at, order.business_day) if weather else Reading()
            basket = PastBasket.of(order, self._items, self._settings, reading)
            if basket.items:
                self.tally.count(self._name, order.business_day, basket)
                yield order, basket
            else:
                self._orders.counts[EMPTY] += 1
        self.tally.describe(self._items, self._categories)
        self.tally.orders_apart.update(+self._orders.counts)
        self.tally.rejects.add(self.rejected)
        self.tally.zoneless += bool(self.tally.stores) and not self._has_zone
        if self._facts.listed and self._store not in self._facts.listed:
            self.tally.unlisted = set(self.tally.stores)

    def _with_row_order(self, orders: list[Order]) -> Iterable[Order]:
        """One day's file may be too short to show that the till sorts its rows."""
        if self._is_from_a_till and not self._options.row_order:
            sample = (order.lines for order in orders[:: sample_step(len(orders))])
            names = defaultdict(str, {id: item.name for id, item in self._items.items()})
            if find_row_order(sample, names).order is RowOrder.SORTED:
                return (replace(order, in_adding_order=False) for order in orders)
        return orders

    def _survey(self, packed: Iterable[bytes]) -> StoreFacts:
        regions, zones = set[str](), set[str]()
        for data in packed:
            if isinstance(piece := pieces.unpacked(data), Broken):
                self.rejected += map(pickle.loads, piece.rejected)
                continue
            self._packed[piece.file if isinstance(piece, FileRows) else piece.origin].append(data)
            regions.add(piece.region)
            zones.add(piece.zone)
            if isinstance(piece, FileRows) and piece.dates:
                self._dates[piece.file] = piece.dates
        region = max(regions, default="")
        return StoreFacts(slug(region) if region else None, zone_in(max(zones, default="")))

    def _take(self, own: list[pieces.Piece]) -> None:
        if lines := [piece for piece in own if isinstance(piece, FileRows)]:
            numbered = sorted(row for piece in lines for row in piece.numbered)
            first = lines[0]
            self._take_file(Excerpt(Path(first.file), first.headings, numbered), first.order_at)
        for records in (piece for piece in own if isinstance(piece, StoredOrders)):
            self._items |= {item.id: item for item in records.items}
            for body in records.orders:
                try:
                    order = from_wire(decode(body, OrderRecord), Order)
                    self._orders.add(order, records.origin, has_prices=True)
                except BadInput as error:
                    reason = notice(
                        "bad_stored_order",
                        "{path}: an order of {store}: {why}",
                        path=records.origin,
                        store=self._store,
                        why=error.notice,
                    )
                    self.rejected.append(Rejected(records.origin, 0, reason))

    def _take_file(self, excerpt: Excerpt, order_at: list[int]) -> None:
        file, rows, options = str(excerpt.path), len(excerpt.numbered), self._options
        if rows > limits.FILE_LINES:
            why = too_many(self._store, limits.FILE_LINES).notice
            raise question(excerpt.path, excerpt.numbered[-1][0], why)
        if not self._has_zone:
            _keep_wall_clocks(excerpt)
        dropped, refusals = list[Rejected](), list[BadInput]()
        while len(refusals) < _MOST_ATTEMPTS:
            try:
                self._import(excerpt, options)
            except NoRows:
                self.tally.rows_skipped["nothing sold"] += len(excerpt.numbered)
            except BadInput as refusal:
                refusals.append(refusal)
                if isinstance(refusal, BadRow):
                    dropped += excerpt.drop(refusal, order_at)
                elif refusal.notice.code == "ambiguous_dates" and (order := self._date_order(file)):
                    options = replace(options, dates=order)
                else:
                    break
                continue
            self.rejected += dropped
            return
        self.rejected.append(Rejected(file, 0, refusals[-1].notice, rows))

    def _date_order(self, file: str) -> DateOrder | None:
        """As the file's other stores show it, or else all of this store's other files."""
        shown = set(self._dates.values())
        return self._dates.get(file) or (shown.pop() if len(shown) == 1 else None)

    def _import(self, excerpt: Excerpt, options: Options) -> None:
        known = Catalogue(self._facts.catalogue.menu, self._items)
        file = sales_file.read_sales(excerpt, self._settings, known, options)
        for order in list(file.orders):  # all of them first, since any may still be refused
            self._orders.add(order, str(excerpt.path), file.has_prices)
        for category, item in file.items:
            self._items.setdefault(item.id, item)
            self._categories.setdefault(item.id, category)
        self._is_from_a_till |= sales_file.layout_of(excerpt) is not exported.ORDERS
        self.tally.rows_skipped.update(file.table.skipped)


def too_many(store: str, most: int) -> BadInput:
    store = f"store {store}" if store else "one store"
    return BadInput(
        "store_too_big", "there are over {most:,} rows of {store}", most=most, store=store
    )


def _keep_wall_clocks(excerpt: Excerpt) -> None:
    """With the store's zone unknown, a time that has an offset is taken to be its local time."""
    first = excerpt.numbered[0][1] if excerpt.numbered else []
    is_ours = sales_file.layout_of(excerpt) is exported.ORDERS
    for place in (place for place, cell in enumerate(first) if _OFFSET.match(cell)):
        offsets = {row[place][-5:] for _, row in excerpt.numbered}
        if is_ours or offsets - {"00:00", "+0000", ""}:
            for _, row in excerpt.numbered:
                row[place] = _OFFSET.sub(r"\1", row[place])


class Deduplicator:
    """One store's orders, each once, however many files hold it."""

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
        sold = (order for order in orders if not (order.abandoned or order.is_refund))
        return sorted(sold, key=_age)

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
