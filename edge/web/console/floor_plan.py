"""The dining room at one moment: each table with its bills, its tablet and what it waits for."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from urllib.parse import urlencode

from edge.access.model import device_name
from edge.app.appliance import Appliance
from edge.bills.model.bills import Bill
from edge.bills.model.tickets import Ticket, TicketKind

TABLES = "/console/tables"

_OUT_OF_TOUCH = timedelta(seconds=45)
_URGENCY = TicketKind.ALLERGY, TicketKind.CALL, TicketKind.BILL, TicketKind.ORDER


@dataclass
class Table:
    name: str
    device: int | None = None
    bill: Bill | None = None  # of the party that sits there. A merged one may name another table.
    left_open: list[Bill] = field(default_factory=list)  # its other bills
    waiting: list[Ticket] = field(default_factory=list)  # oldest first
    looking: str | None = None  # the session on its tablet, while nobody there has a bill
    is_out_of_touch: bool = False

    @property
    def most_urgent(self) -> Ticket | None:
        return min(self.waiting, key=lambda ticket: _URGENCY.index(ticket.kind), default=None)


class FloorPlan:
    def __init__(self, appliance: Appliance) -> None:
        self._appliance, config = appliance, appliance.config.current
        self.view, self.now = appliance.floor.view(), config.clock.now()
        self._day_began = config.settings.start_of(config.settings.business_day(self.now))

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By name, with 2 before 10."""
        found = {name: Table(name, device) for name, device in self.view.tablets.items()}
        for bill in self.view.bills.values():
            _place(bill, found.setdefault(bill.table, Table(bill.table)))
        for ticket in self.view.waiting:
            if ticket.table in found:
                found[ticket.table].waiting.append(ticket)
        self._follow_tablets({table.device: table for table in found.values() if table.device})
        return {name: found[name] for name in sorted(found, key=natural)}

    @cached_property
    def to_close(self) -> list[Bill]:
        """Those that nobody may think of: their party has gone, or their day has."""
        seated = {table.bill.id for table in self.tables.values() if table.bill}
        bills = self.view.bills.values()
        forgotten = (bill for bill in bills if bill.id not in seated or self.is_old(bill))
        return [bill for bill in forgotten if not bill.waiting(TicketKind.BILL)]

    def is_old(self, bill: Bill) -> bool:
        return bill.opened_at < self._day_began

    def minutes_since(self, moment: datetime) -> int:
        return max((self.now - moment) // timedelta(minutes=1), 0)

    def table_called(self, typed: str) -> Table:
        """`4` and `table 4` both find Table 4. Any other name is a table with no tablet."""
        if (name := device_name(typed, "table")) in self.tables:
            return self.tables[name]
        alike = defaultdict(list)
        for table in self.tables.values():
            words = table.name.casefold().split()
            for short in {"".join(words), words[-1], re.sub(r"^\D+", "", words[-1])}:
                alike[short].append(table)
        found = alike["".join(name.casefold().split())]
        return found[0] if len(found) == 1 else Table(name)

    def _follow_tablets(self, by_device: dict[int, Table]) -> None:
        for bill in self.view.bills.values():
            seats = (party.seat for party in bill.parties if party.seat and not party.has_left)
            for table in filter(None, (by_device.get(seat.device) for seat in seats)):
                table.bill = table.bill or bill
        heard, browsing = (
            self._appliance.presence.last_seen(),
            self._appliance.floor.polls.browsing(),
        )
        for device, table in by_device.items():
            table.looking = None if table.bill else browsing.get(device)
            table.is_out_of_touch = device not in heard or self.now - heard[device] > _OUT_OF_TOUCH


@lru_cache(maxsize=4_096)
def natural(name: str) -> tuple[str | int, ...]:
    parts = re.split(r"(\d+)", name.casefold())
    return tuple(int(part) if place % 2 else part for place, part in enumerate(parts))


def address(page: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value is not None})
    return f"{TABLES}/{page}?{given}"


def bill_address(id: int) -> str:
    return address("bill", number=id)


def _place(bill: Bill, table: Table) -> None:
    """Bills come oldest first, so the last party that has not left is the one that sits there."""
    if bill.has_left:
        table.left_open.append(bill)
    else:
        table.left_open += [table.bill] if table.bill else []
        table.bill = bill
