"""Taking in a batch of sessions or orders: one transaction, and a result for each record."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, NamedTuple

import msgspec

from edge.core.clock import Clocks
from edge.core.decoding import Id, StatedTime, decode
from edge.core.errors import BadInput
from edge.core.settings import Settings
from edge.db import Tx
from edge.menu.model.menu import Menu
from edge.menu.sql import menus
from edge.sales.model.picks import has_picks, variants, with_picks
from edge.sales.model.records import Line, quantities
from edge.sales.model.uploads import Result, Status, Upload, with_revision
from edge.sales.pricing import as_listed, priced
from edge.sales.sql import refused, sales
from edge.sales.sql.sales import Arrival, Kind, Stored

_REFUSED = (Status.CONFLICT, Status.REJECTED)
_DISPUTED = "id: a manager has {} this record; the console's Sales page offers this revision"


class Batch(NamedTuple):
    """Records that came together."""

    device: int
    clocks: Clocks
    records: Sequence[msgspec.Raw]


@dataclass
class _Disputed(Exception):
    """A manager's change stands against a later revision, until a manager chooses between them."""

    earlier: Stored[Any]


class _Identified(msgspec.Struct):
    id: Id


@dataclass
class Intake(ABC):
    kind: ClassVar[Kind]

    tx: Tx
    settings: Settings
    device: int
    clocks: Clocks

    def take_all(self, records: Iterable[msgspec.Raw]) -> list[Result]:
        results = [self._take_or_keep(record) for record in records]
        if any(result.status in _REFUSED for result in results):
            refused.make_room(self.tx)
        return results

    @abstractmethod
    def take(self, record: msgspec.Raw) -> Result:
        """Store one record. BadInput rejects it, and must come before anything is written."""

    def true_time(self, stated: StatedTime) -> datetime:
        return self.clocks.true_time(self.settings.to_utc(stated.value))

    def priced(self, upload: Upload, served: Menu, earlier: Stored[Any] | None) -> tuple[Line, ...]:
        before = earlier.record.lines if earlier else ()
        if earlier and earlier.receipt.is_import:  # whose prices hold options that it does not name
            before = with_picks(before, list(as_listed(self.tx, upload, served)))
        return priced(self.tx, self.settings.currency, self.device, upload, served, before)

    def supersede(
        self,
        earlier: Stored[Any] | None,
        upload: Upload,
        stated: StatedTime | None,
        note: str | None = None,
    ) -> Arrival:
        """Keep the record that `upload` replaces as an earlier state, and say how this arrived.

        With a `note`, the upload is a manager's own correction. Otherwise it must not undo one.
        """
        stated_at = self.settings.to_utc(stated.value) if stated else None
        seen = earlier.receipt.revisions if earlier else {}
        by_manager = earlier.receipt.by_manager if earlier else None
        by_manager = "corrected" if note else by_manager
        if earlier:
            if self._undoes_a_managers_change(upload, earlier, bool(note)):
                raise _Disputed(earlier)
            sales.keep_superseded(self.tx, self.kind, earlier, self.clocks.now, note)
            if not note:
                refused.settle(self.tx, self.kind, sales.key_of(earlier.record))
            stated_at = earlier.receipt.stated_at or stated_at
        clocks, revisions = self.clocks, with_revision(seen, upload)
        return Arrival(clocks.arrived_at, revisions, clocks.sent_at, stated_at, by_manager)

    def _undoes_a_managers_change(
        self, upload: Upload, earlier: Stored[Any], is_from_a_manager: bool
    ) -> bool:
        if earlier.receipt.by_manager != "corrected" or is_from_a_manager:
            return earlier.receipt.by_manager == "void"
        sent, kept = self.priced(upload, menus.current(self.tx), earlier), earlier.record
        is_same = quantities(sent) == quantities(kept.lines) and upload.abandoned == kept.abandoned
        if has_picks(sent) and has_picks(kept.lines):
            is_same &= variants(sent) == variants(kept.lines)
        return not is_same or sum(line.amount for line in sent) != kept.revenue

    def _take_or_keep(self, record: msgspec.Raw) -> Result:
        disputes = None
        try:
            result = self.take(record)
        except BadInput as error:
            result = Result(_id_of(record), Status.REJECTED, str(error))
        except _Disputed as disputed:
            done = "voided" if disputed.earlier.receipt.by_manager == "void" else "corrected"
            result = Result(_id_of(record), Status.CONFLICT, _DISPUTED.format(done))
            disputes = sales.key_of(disputed.earlier.record)
        if result.status in _REFUSED:
            sent_at = self.clocks.sent_at
            refused.keep(self.tx, self.device, self.kind, result, bytes(record), sent_at, disputes)
        return result


def _id_of(record: msgspec.Raw) -> str | None:
    try:
        return decode(record, _Identified, whole="record").id
    except BadInput:
        return None
