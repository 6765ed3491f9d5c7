"""Taking in a batch of sessions or orders: one transaction, and a result for each record."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar

import msgspec
from sqlite_utils import Database

from edge.appliance.clock import Clocks
from edge.errors import BadInput
from edge.restaurant import limits
from edge.restaurant.decoding import decode
from edge.restaurant.menu import Menu
from edge.restaurant.records import Line
from edge.restaurant.revisions import Result, Revisions, Status, with_revision
from edge.restaurant.settings import Settings
from edge.restaurant.uploads import Id, StatedTime, Upload
from edge.store import menus, refused, sales
from edge.store.sales import Kind, Receipt, Stored


class _Identified(msgspec.Struct):
    id: Id


@dataclass
class Intake(ABC):
    kind: ClassVar[Kind]

    db: Database
    settings: Settings
    device: int
    clocks: Clocks

    def take_all(self, records: Iterable[msgspec.Raw]) -> list[Result]:
        return [self._take_or_keep(record) for record in records]

    @abstractmethod
    def take(self, record: msgspec.Raw) -> Result:
        """Store one record. BadInput rejects it, and must come before anything is written."""

    def true_time(self, stated: StatedTime) -> datetime:
        return self.clocks.true_time(self.settings.to_utc(stated.value))

    def priced(self, upload: Upload, served: Menu, earlier: Stored[Any] | None) -> tuple[Line, ...]:
        """A missing price is what the record had before this revision, else the price as served."""
        before = earlier.record.lines if earlier else ()
        paid = {line.item: line.unit_price for line in before}
        lines = []
        for number, line in enumerate(upload.lines):
            price = paid.get(line.item) if line.price is None else line.price
            price = self._listed_price(line.item, served) if price is None else price
            if price is None:
                message = f"{line.item!r} was never on the menu, and the line has no price"
                raise BadInput(message, f"lines[{number}].item")
            lines.append(Line(line.item, line.quantity, line.quantity * price))
        if sum(line.amount for line in lines) > limits.RECORD_REVENUE:
            raise BadInput(f"they add up to more than {limits.RECORD_REVENUE}", "lines")
        return tuple(lines)

    def supersede(
        self, earlier: Stored[Any] | None, upload: Upload, stated: StatedTime | None
    ) -> Receipt:
        """Set aside the record that `upload` replaces, and give the receipt for the new one."""
        seen: Revisions = {}
        stated_at = self.settings.to_utc(stated.value) if stated else None
        if earlier:
            sales.keep_superseded(self.db, self.kind, earlier, self.clocks.now)
            seen, stated_at = earlier.receipt.revisions, earlier.receipt.stated_at or stated_at
        revisions = with_revision(seen, upload)
        return Receipt(self.clocks.arrived_at, revisions, self.clocks.sent_at, stated_at)

    def _take_or_keep(self, record: msgspec.Raw) -> Result:
        try:
            result = self.take(record)
        except BadInput as error:
            result = Result(_id_of(record), Status.REJECTED, str(error))
        if result.status in (Status.CONFLICT, Status.REJECTED):
            refused.keep(
                self.db, self.device, self.kind, result, bytes(record), self.clocks.sent_at
            )
        return result

    def _listed_price(self, item: str, served: Menu) -> int | None:
        return served.items[item].price if item in served.items else menus.last_price(self.db, item)


def _id_of(record: msgspec.Raw) -> str | None:
    try:
        return decode(record, _Identified, whole="record").id
    except BadInput:
        return None
