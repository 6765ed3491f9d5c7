"""Taking in a batch of sessions or orders: one transaction, and a result for each record."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import ClassVar

import msgspec
from sqlite_utils import Database

from edge.errors import BadInput
from edge.restaurant import limits
from edge.restaurant.decoding import decode
from edge.restaurant.menu import Menu
from edge.restaurant.records import Line
from edge.restaurant.revisions import Result, Revisions, Status, with_revision
from edge.restaurant.settings import Settings
from edge.restaurant.uploads import Id, OrderUpload, SessionUpload, StatedTime
from edge.store import menus, refused
from edge.store.sales import Kind, Receipt

# Less than this between `sent_at` and arrival is the network's delay, not a wrong clock.
_CLOCK_TOLERANCE = timedelta(minutes=2)


class _Identified(msgspec.Struct):
    id: Id


@dataclass
class Intake(ABC):
    kind: ClassVar[Kind]

    db: Database
    settings: Settings
    device: int
    received_at: datetime
    sent_at: StatedTime | None

    def take_all(self, records: Iterable[msgspec.Raw]) -> list[Result]:
        return [self._take_or_keep(record) for record in records]

    @abstractmethod
    def take(self, record: msgspec.Raw) -> Result:
        """Store one record. BadInput rejects it, and must come before anything is written."""

    def true_time(self, stated: StatedTime) -> datetime:
        return self.settings.to_utc(stated.value) + self._clock_error

    def priced(self, upload: SessionUpload | OrderUpload, served: Menu) -> tuple[Line, ...]:
        lines = []
        for number, line in enumerate(upload.lines):
            price = line.price if line.price is not None else self._price(line.item, served)
            if price is None:
                message = f"{line.item!r} was never on the menu, and the line has no price"
                raise BadInput(message, f"lines[{number}].item")
            lines.append(Line(line.item, line.quantity, line.quantity * price))
        if sum(line.amount for line in lines) > limits.RECORD_REVENUE:
            raise BadInput(f"they add up to more than {limits.RECORD_REVENUE}", "lines")
        return tuple(lines)

    def receipt(
        self,
        upload: SessionUpload | OrderUpload,
        stated: StatedTime | None,
        earlier: Receipt | None,
    ) -> Receipt:
        seen: Revisions = earlier.revisions if earlier else {}
        stated_at = (earlier and earlier.stated_at) or (str(stated) if stated else None)
        return Receipt(self.received_at, with_revision(seen, upload), stated_at)

    def _take_or_keep(self, record: msgspec.Raw) -> Result:
        try:
            result = self.take(record)
        except BadInput as error:
            result = Result(_id_of(record), Status.REJECTED, str(error))
        if result.status in (Status.CONFLICT, Status.REJECTED):
            refused.keep(self.db, self.device, self.kind, result, bytes(record))
        return result

    def _price(self, item: str, served: Menu) -> int | None:
        return served.items[item].price if item in served.items else menus.last_price(self.db, item)

    @cached_property
    def _clock_error(self) -> timedelta:
        """How far the device's clock is behind. A Pi that woke up in 1970 does not judge that."""
        if self.sent_at is None or self.received_at < self.settings.created_at:
            return timedelta()
        error = self.received_at - self.settings.to_utc(self.sent_at.value)
        return error if abs(error) > _CLOCK_TOLERANCE else timedelta()


def _id_of(record: msgspec.Raw) -> str | None:
    try:
        return decode(record, _Identified, whole="record").id
    except BadInput:
        return None
