"""What the appliance holds, as tables for people and for `import`."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import groupby, pairwise, repeat

import msgspec
import numpy as np

from edge.access import sql as access_sql
from edge.core.settings import Settings
from edge.db import Tx, restaurant, values
from edge.experiments.model.targets import LONGEST_SESSION_S
from edge.importing.menu import download
from edge.importing.orders import exported
from edge.importing.orders.exported_picks import picks_cell
from edge.importing.tabular.writing import Row, Rows, as_csv
from edge.impressions.model import AnyImpression, Sequence
from edge.impressions.sql import exposures, sequences
from edge.menu.model.menu import Item, Menu, Ranking
from edge.menu.sql import menus
from edge.sales.model.records import Line, Order, Sale
from edge.sales.sql import orders, sessions

Table = Iterator[Row | Rows]
_LINES_KEPT = 10_000
_SHOWN = ("Basket", "Suggested", "Source", "Probabilities", "Replaces")


class SalesTables:
    """Orders and sessions as rows, for a restaurant and for head office alike."""

    def __init__(self, settings: Settings, items: Mapping[str, Item]) -> None:
        self._settings, self._items = settings, items
        self._cells = lru_cache(_LINES_KEPT)(self._cells_of)

    def orders(self, sold: Iterable[Order]) -> Table:
        yield exported.ORDER_COLUMNS.values()
        for order in sold:
            about = (
                *(order.id, order.business_day, self.local(order.at)),
                *("refund" if order.is_refund else "sale", not order.abandoned),
                *(order.in_adding_order, order.lane, order.weather, order.temperature_c),
            )
            yield Rows(about, self._lines(order, order.voided))

    def sessions(self, named: Iterable[exported.Named]) -> Table:
        yield exported.SESSION_COLUMNS.values()
        for device, session in named:
            hidden = values.json_text(session.hidden) if session.hidden else None
            about = (
                *(device, session.id, *self.when(session.started_at)),
                *(not session.abandoned, session.duration_s, session.covers),
                *(*msgspec.structs.astuple(session.feedback), hidden, session.sequence_id),
            )
            yield Rows(about, self._lines(session))

    def _lines(self, sale: Sale, voided: tuple[Line, ...] = ()) -> list[str]:
        sold = sale.lines if sale.lines or voided else [Line("", 0, 0)]
        cells = [self._cells(line, False, sale.abandoned) for line in sold]
        cells += [self._cells(line, True, sale.abandoned) for line in voided]
        return [f"{number},{own}" for number, own in enumerate(cells, 1)]

    def _cells_of(self, line: Line, is_void: bool, is_abandoned: bool) -> str:
        (item, quantity, amount, options, parts), currency = line, self._settings.currency
        revenue = 0 if is_void or is_abandoned else amount
        name = self._items[item].name if item in self._items else item
        money = currency.amount(amount), is_void, currency.amount(revenue), currency.code
        picks = picks_cell(options, currency), picks_cell(parts, currency)
        return as_csv((item, name, quantity, *money, *picks))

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

    def tables(self) -> dict[str, Table]:
        at_tables = sessions.between(self._tx, *self._times)
        return {
            "menu": download.current_rows(self._tx),
            "orders": self._sales.orders(orders.between(self._tx, *self._days)),
            "sessions": self._sales.sessions((self._devices[s.device], s) for s in at_tables),
            "sequences": self._sequences(),
            "suggestions": self._suggestions(),
            "table-suggestions": self._table_suggestions(),
        }

    def _sequences(self) -> Table:
        yield (
            *("Device", "Session", "Sequence id", "Business day", "Served at", "Period", "Arm"),
            *("Instead of", "Shuffled", "State", "Category", "Items", "Placed by the owner"),
        )
        long_ago = restaurant.corrected_now(self._tx) - timedelta(seconds=LONGEST_SESSION_S)
        categories = lru_cache(4)(lambda version: _Categories(menus.by_version(self._tx, version)))
        for sequence, is_closed in sequences.between(self._tx, *self._times):
            unclosed = "never closed" if sequence.served_at < long_ago else "open"
            device, state = self._devices[sequence.device], "closed" if is_closed else unclosed
            about = (
                *(device, sequence.session, sequence.id, *self._sales.when(sequence.served_at)),
                *(sequence.period, sequence.arm, sequence.instead_of, sequence.shuffled, state),
            )
            yield Rows(about, categories(sequence.menu.version).first_shown(sequence))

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


class _Categories:
    """The ends of the rows of one menu's sequences."""

    def __init__(self, menu: Menu) -> None:
        self._starts = [as_csv([category.id]) for category in menu.categories]
        # Each id as it stands in a list that has been made a cell.
        cells = (as_csv([values.json_text([dish.item])]) for dish in menu.listings)
        self._ids = np.array([cell[2:-2] for cell in cells], object)
        self._menu, self._numbers = menu, np.arange(len(menu.categories) + 1)

    def first_shown(self, sequence: Sequence) -> list[str]:
        shown = sequence.ranking
        if sequence.withheld or sequence.closed:
            shown = shown[sequence.first_positions()[shown] > 0]
        held = self._lists(shown[np.isin(shown, sequence.held)]) if sequence.held else None
        cells = zip(self._starts, self._lists(shown), held or repeat("[]"), strict=False)
        return list(map(",".join, cells))

    def _lists(self, dishes: Ranking) -> list[str]:
        ids, numbers = self._ids[dishes].tolist(), self._menu.category_numbers[dishes]
        bounds = pairwise(numbers.searchsorted(self._numbers).tolist())
        return [f'"[{",".join(ids[a:b])}]"' if a < b else "[]" for a, b in bounds]
