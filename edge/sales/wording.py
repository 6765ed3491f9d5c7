"""A session or an order, and a change to one, in a manager's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from edge.core.settings import Settings
from edge.core.wording import short_list
from edge.db import Tx
from edge.db.changes import Detail
from edge.sales.model.picks import Variant, variant
from edge.sales.model.records import Line, Order, Session
from edge.sales.sql import finding

_LINES_NAMED = 12
_PICKS_NAMED = 8


@dataclass(frozen=True)
class SaleWording:
    tx: Tx
    settings: Settings
    table: str | None  # a session's device

    def title(self, record: Session | Order) -> str:
        if isinstance(record, Session):
            return f"the visit at {self.table} on {self._time(record.started_at)}"
        day = f"of {record.business_day:%-d %b %Y}" if record.business_day else "without a date"
        return f"{'refund' if record.is_refund else 'order'} {record.id} {day}"

    def lines(self, lines: Sequence[Line]) -> str:
        names, money = finding.names(self.tx, lines), self.settings.currency.format
        texts = [f"{abs(n.quantity)} \u00d7 {_name(n, names)} ({money(n.amount)})" for n in lines]
        return short_list(texts, _LINES_NAMED) or "nothing"

    def differences(self, before: Session | Order, after: Session | Order) -> list[Detail]:
        """In what counts, so a void shows each dish going."""
        both, money = (before, after), self.settings.currency.format
        names = finding.names(self.tx, lines := (*before.lines, *after.lines))
        found = [
            Detail(_name(line, names), "sold", *(self._sold(kind, sale) for sale in both))
            for kind, line in {variant(line): line for line in lines}.items()
        ]
        if isinstance(before, Session) and isinstance(after, Session):
            times = self._time(before.started_at), self._time(after.started_at)
            found.append(Detail("Visit", "time", *times))
        found.append(Detail("All", "total", *(money(sale.counted_revenue) for sale in both)))
        return [detail for detail in found if detail.old != detail.new]

    def _sold(self, kind: Variant, record: Session | Order) -> str:
        lines = [line for line in record.lines if variant(line) == kind and not record.abandoned]
        portions, amount = sum(n.quantity for n in lines), sum(n.amount for n in lines)
        return f"{abs(portions)} for {self.settings.currency.format(amount)}" if lines else "none"

    def _time(self, moment: datetime) -> str:
        return f"{self.settings.to_local(moment):%-d %b %Y, %H:%M}"


def _name(line: Line, names: dict[str, str]) -> str:
    picks = [picked.name for picked in (*line.parts, *line.options)]
    return f"{names[line.item]} [{short_list(picks, _PICKS_NAMED)}]" if picks else names[line.item]
