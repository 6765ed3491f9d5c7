"""Maitre's own export. Its rows say what they are, so nothing has to be worked out."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from edge.core import limits
from edge.core.decoding import Id, StatedTime
from edge.core.money import Currency
from edge.core.settings import Settings
from edge.core.wording import notice
from edge.importing.catalogue import Catalogue
from edge.importing.orders.exported_picks import read_picks
from edge.importing.orders.order_rows import Groups, too_long
from edge.importing.orders.sold_items import SoldItems
from edge.importing.tabular import dates
from edge.importing.tabular.header import Layout
from edge.importing.tabular.numbers import MoneyColumn, as_exported, decimal_marks, read_quantity
from edge.importing.tabular.table import Table, read_flag
from edge.menu.model.options import Picked
from edge.sales.model.records import Line, Order, Session, added_by
from edge.sales.model.uploads import Celsius, Feedback, Stars, Weather

# Each file's fields and headings, in the order of its columns.
_LINE = {
    "line": "Line",
    "item-id": "Item id",
    "item": "Item",
    "quantity": "Quantity",
    "price": "Line total",
    "void": "Void",
    "revenue": "Revenue",
    "currency": "Currency",
    "options": "Options",
    "parts": "Parts",
}
ORDER_COLUMNS = {
    "id": "Order",
    "date": "Business day",
    "at": "Placed at",
    "kind": "Kind",
    "counted": "Counted",
    "added": "In order of adding",
    "lane": "Lane",
    "weather": "Weather",
    "celsius": "Temperature C",
    **_LINE,
}
_STARS = {name: f"{name.capitalize()} stars" for name in Feedback.__struct_fields__}
SESSION_COLUMNS = {
    "device": "Device",
    "id": "Session",
    "day": "Business day",
    "at": "Started at",
    "counted": "Counted",
    "seconds": "Duration s",
    "covers": "Covers",
    **_STARS,
    "hidden": "Hidden",
    "sequence": "Sequence id",
    **_LINE,
}
_FOR_READERS = ("revenue", "day", "sequence")
_KEPT_AS_WRITTEN = ("id", "device", "lane")
_NUMBERS = ("seconds", "celsius", "covers", *_STARS)
_OPTIONAL = {"options", "parts"}  # version 0.1.0 did not write them

Named = tuple[str, Session]  # with its device's name


def _layout(columns: dict[str, str]) -> Layout:
    headings = {name: (heading,) for name, heading in columns.items() if name not in _FOR_READERS}
    return Layout(dict(headings), frozenset(headings) - _OPTIONAL, is_exact=True)


ORDERS, SESSIONS = _layout(ORDER_COLUMNS), _layout(SESSION_COLUMNS)


class Records:
    """The rows of each record, in the order of their lines. One with no lines has a bare row."""

    def __init__(self, table: Table, settings: Settings, known: Catalogue, *key: str) -> None:
        self._table, self._settings = table, settings
        self._quantities = table.array("quantity", read_quantity, np.int32)
        prices = MoneyColumn(table, "price", settings.currency, limits.RECORD_REVENUE)
        self._amounts = prices.amounts()
        self._marks = {name: decimal_marks(table, name) for name in _NUMBERS if name in table.cells}
        self._void = table.array("void", read_flag, bool)
        table.cells["item"] = [name.strip() or "-" for name in table.cells["item"]]
        self.items = SoldItems(table, known)
        self._options = table.parse("options", partial(read_picks, settings.currency))
        self._parts = table.parse("parts", partial(_read_parts, settings.currency, known))
        sold = np.flatnonzero((self._quantities > 0) & ~self._void)
        paid = np.rint(self._amounts[sold] / self._quantities[sold])
        added = np.fromiter(map(added_by, self._options), np.int64)[sold]
        own = np.where(added != 0, (paid - added).clip(0), paid)
        self.items.note_sales(sold, own, is_plain=np.ones(len(sold), bool))
        keys = np.fromiter(map(hash, zip(*map(table.column, key), strict=True)), np.int64)
        _, first_rows, which = np.unique(keys, return_index=True, return_inverse=True)
        self.groups = Groups.of(first_rows[which], table.array("line", read_quantity, np.intp))

    def lines(self, rows: list[int], void: bool = False) -> tuple[Line, ...]:
        if len(rows) > 2 * limits.RECORD_LINES:
            raise self._table.error(rows[0], too_long(self._table.cells["id"][rows[0]]))
        wanted = (row for row in rows if self._quantities[row] and self._void[row] == void)
        return tuple(map(self._line, wanted))

    def _line(self, row: int) -> Line:
        item = self.items.mentions[self.items.of_rows[row]].id
        quantity, amount = int(self._quantities[row]), int(self._amounts[row])
        return Line(item, quantity, amount, self._options[row], self._parts[row])

    def value(self, row: int, name: str, shape: Any) -> Any:
        """The cell, within the same limits as an upload's."""
        cell = self._table.cells[name][row]
        cell = cell if name in _KEPT_AS_WRITTEN else cell.strip()
        try:
            if shape is bool:
                return read_flag(cell)
            if shape is datetime:
                return self._settings.to_utc(StatedTime(cell).value)
            if shape is list:
                return msgspec.json.decode(cell or "[]", type=tuple[Id, ...])
            text = as_exported(cell, self._marks[name]) if name in self._marks else cell
            return msgspec.convert(text or None, shape, strict=False)
        except (ValueError, msgspec.DecodeError) as error:
            why = notice("invalid_cell", "is not valid: {detail}", detail=str(error))
            raise self._table.cell_error(row, name, cell, why) from None


def _read_parts(currency: Currency, known: Catalogue, cell: str) -> tuple[Picked, ...]:
    """A part is an item, so it takes the id that the item has here."""
    parts = read_picks(currency, cell)
    return tuple(
        part if part.id in known.items else part._replace(id=known.id_of_sale(part.name, part.id))
        for part in parts
    )


class ExportedOrders(Records):
    def __init__(self, table: Table, settings: Settings, known: Catalogue) -> None:
        super().__init__(table, settings, known, "id", "date", "kind")
        self._days = dates.read_times(table, settings, may_be_blank=True)

    def __iter__(self) -> Iterator[Order]:
        value = self.value
        for rows in self.groups:
            row = rows[0]
            yield Order(
                id=value(row, "id", Id),
                lines=self.lines(rows),
                voided=self.lines(rows, void=True),
                abandoned=not value(row, "counted", bool),
                is_refund=value(row, "kind", Literal["sale", "refund"]) == "refund",
                at=value(row, "at", datetime) if self._table.cells["at"][row] else None,
                business_day=self._days.of(row).day,
                in_adding_order=value(row, "added", bool),
                lane=value(row, "lane", Id | None),
                weather=value(row, "weather", Weather | None),
                temperature_c=value(row, "celsius", Celsius | None),
            )


def read_sessions(table: Table, settings: Settings, known: Catalogue) -> Iterator[Named]:
    """The import turns each device's name into `Session.device`."""
    records = Records(table, settings, known, "device", "id")
    value = records.value
    seconds = Annotated[float, msgspec.Meta(ge=0, le=limits.DURATION_S)]
    for rows in records.groups:
        row = rows[0]
        device = value(row, "device", Id)
        session = Session(
            id=value(row, "id", Id),
            lines=records.lines(rows),
            abandoned=not value(row, "counted", bool),
            device=0,
            sequence_id=None,
            started_at=value(row, "at", datetime),
            duration_s=value(row, "seconds", seconds),
            covers=value(row, "covers", Annotated[int, msgspec.Meta(ge=1, le=1000)] | None),
            hidden=value(row, "hidden", list),
            feedback=Feedback(*(value(row, name, Stars | None) for name in _STARS)),
        )
        yield device, session
