"""What the appliance holds, as tables for people and for `import`."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from typing import TextIO

import msgspec

from edge.access import sql as access_sql
from edge.core.settings import Settings
from edge.db import Tx, restaurant, values
from edge.experiments.model.targets import LONGEST_SESSION_S
from edge.importing.menu import download
from edge.importing.orders import exported
from edge.importing.orders.exported_picks import picks_cell
from edge.importing.tabular.cells import guarded
from edge.impressions.model import AnyImpression, Sequence
from edge.impressions.sql import exposures, sequences
from edge.menu.model.menu import Item
from edge.menu.sql import menus
from edge.sales.model.records import Line, Order, Sale
from edge.sales.sql import orders, sessions

Row = Iterable[object]
ENCODING = "utf-8-sig"  # without the byte-order mark, Excel would not take it for UTF-8
_SHOWN = ("Basket", "Suggested", "Source", "Probabilities", "Replaces")


class SalesTables:
    """Orders and sessions as rows, for a restaurant and for head office alike."""

    def __init__(self, settings: Settings, items: Mapping[str, Item]) -> None:
        self._settings, self._items = settings, items

    def orders(self, sold: Iterable[Order]) -> Iterator[Row]:
        yield exported.ORDER_COLUMNS.values()
        for order in sold:
            about = (
                *(order.id, order.business_day, self.local(order.at)),
                *("refund" if order.is_refund else "sale", not order.abandoned),
                *(order.in_adding_order, order.lane, order.weather, order.temperature_c),
            )
            yield from ((*about, *line) for line in self._lines(order, order.voided))

    def sessions(self, named: Iterable[exported.Named]) -> Iterator[Row]:
        yield exported.SESSION_COLUMNS.values()
        for device, session in named:
            hidden = values.json_text(session.hidden) if session.hidden else None
            about = (
                *(device, session.id, *self.when(session.started_at)),
                *(not session.abandoned, session.duration_s, session.covers),
                *(*msgspec.structs.astuple(session.feedback), hidden, session.sequence_id),
            )
            yield from ((*about, *line) for line in self._lines(session))

    def _lines(self, sale: Sale, voided: tuple[Line, ...] = ()) -> Iterator[Row]:
        lines, currency = (*sale.lines, *voided) or [Line("", 0, 0)], self._settings.currency
        for index, (item, quantity, amount, options, parts) in enumerate(lines):
            is_void = bool(voided) and index >= len(sale.lines)
            revenue = 0 if is_void or sale.abandoned else amount
            name = self._items[item].name if item in self._items else item
            money = currency.amount(amount), is_void, currency.amount(revenue), currency.code
            picks = picks_cell(options, currency), picks_cell(parts, currency)
            yield index + 1, item, name, quantity, *money, *picks

    def when(self, moment: datetime) -> Row:
        return self._settings.business_day(moment), self.local(moment)

    def local(self, moment: datetime | None) -> str | None:
        return self._settings.to_local(moment).isoformat(timespec="seconds") if moment else None


class Export:
    """Each table is its headings, then its rows. The bounds are business days, and included."""

    def __init__(self, tx: Tx, first: date | None, last: date | None) -> None:
        self._tx, self._days, self._settings = tx, (first, last), restaurant.settings(tx)
        self.menu, self._sales = (
            menus.current(tx),
            SalesTables(self._settings, menus.known_items(tx)),
        )
        self._devices = {device.id: device.name for device in access_sql.all_devices(tx)}
        start_of, end_of_time = self._settings.start_of, datetime.max.replace(tzinfo=UTC)
        start = start_of(first) if first else datetime(1, 1, 2, tzinfo=UTC)
        self._times = start, start_of(last + timedelta(1)) if last else end_of_time

    def tables(self) -> dict[str, Iterator[Row]]:
        at_tables = sessions.between(self._tx, *self._times)
        return {
            "menu": self.menu_table(),
            "orders": self._sales.orders(orders.between(self._tx, *self._days)),
            "sessions": self._sales.sessions((self._devices[s.device], s) for s in at_tables),
            "sequences": self._sequences(),
            "suggestions": self._suggestions(),
            "table-suggestions": self._table_suggestions(),
        }

    def menu_table(self) -> Iterator[Row]:
        return download.current_rows(self._tx)

    def _sequences(self) -> Iterator[Row]:
        yield (
            *("Device", "Session", "Sequence id", "Business day", "Served at", "Period", "Arm"),
            *("Instead of", "Shuffled", "State", "Category", "Items", "Placed by the owner"),
        )
        long_ago = restaurant.corrected_now(self._tx) - timedelta(seconds=LONGEST_SESSION_S)
        for sequence, is_closed in sequences.between(self._tx, *self._times):
            unclosed = "never closed" if sequence.served_at < long_ago else "open"
            device, state = self._devices[sequence.device], "closed" if is_closed else unclosed
            about = (
                *(device, sequence.session, sequence.id, *self._sales.when(sequence.served_at)),
                *(sequence.period, sequence.arm, sequence.instead_of, sequence.shuffled, state),
            )
            yield from ((*about, *category) for category in _as_first_shown(sequence))

    def _suggestions(self) -> Iterator[Row]:
        yield (
            *("Order", "Business day", "First asked at", "Period", "Arm", "Instead of"),
            *(*_SHOWN, "Turn"),
        )
        logged = exposures.between(self._tx, *self._days)
        for car, impressions in groupby(logged, lambda found: found[0].exposure):
            for turn, (impression, seen_at) in enumerate(impressions, 1):
                yield (
                    *(car.number, car.business_day, self._sales.local(seen_at)),
                    *(car.period, car.arm, car.instead_of, *_shown(impression), turn),
                )

    def _table_suggestions(self) -> Iterator[Row]:
        yield "Device", "Session", "Business day", "Shown at", "Arm", *_SHOWN
        for impression, seen_at in exposures.at_tables(self._tx, *self._times):
            device, session, arm = impression.exposure
            yield (
                self._devices[device],
                session,
                *self._sales.when(seen_at),
                arm,
                *_shown(impression),
            )


def _shown(impression: AnyImpression) -> Row:
    ids = map(values.json_text, (impression.basket, impression.items))
    return *ids, impression.source, *map(values.json_text, impression.by_place())


def _as_first_shown(sequence: Sequence) -> Iterator[Row]:
    menu, positions, held = sequence.menu, sequence.first_positions(), set(sequence.held)
    for category, span in zip(menu.categories, menu.spans, strict=True):
        shown = [dish for dish in sequence.ranking[span].tolist() if positions[dish]]
        lists = shown, [dish for dish in shown if dish in held]
        ids = ([menu.listings[dish].item for dish in dishes] for dishes in lists)
        yield category.id, *map(values.json_text, ids)


def write(file: TextIO, table: Iterable[Row]) -> int:
    """As CSV in which no text is a formula. Returns the number of rows below the headings."""
    writer, rows = csv.writer(file), -1
    for row in table:
        writer.writerow(guarded(cell) if isinstance(cell, str) else cell for cell in row)
        rows += 1
    return rows
