"""Waiters and cooks. They decide from the staff's two lists, and keep to their own tables."""

import random
import re
import time
import uuid
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from firmware_sim.link import Json, Link, Refused
from firmware_sim.picking import Picker

# A guest or a colleague was quicker. The next look shows what has become of the bill.
CLASH = re.compile(r'"code": ?"invalid".*"field": ?(null|"table")')

_STATES = ("sent", "seen", "served")
# After what share of the pace. Requests, and rounds that missed their bill, take `_ANSWERED`.
_REACHED = {"kitchen": (0, 0.3, 1), "bar": (0, 0.2, 0.6)}
_ANSWERED, _FORGOTTEN, _SOONEST_FORGOTTEN_S = 0.6, 12, 10
# The chance that a new round leads to each.
_ODDS = {"void": 0.06, "comp": 0.04, "spoken order": 0.05, "move": 0.03, "merge": 0.02}
_REASONS = {"void": ("Changed their mind", "Sent by mistake"), "comp": ("Long wait", "Birthday")}


class Call(NamedTuple):
    name: str
    method: str
    path: str
    body: Json
    bill: int | None = None


class Staff:
    def __init__(
        self, tables: Mapping[str, bool], picker: Picker, dice: random.Random, pace_s: float
    ) -> None:
        """`tables` says of each whether it keeps its own tab. A round takes about `pace_s`."""
        self.tables, self.pace_s = tables, pace_s
        self.is_closing = False  # they then finish everything at once
        self._with_bills = {table for table, keeps_tab in tables.items() if not keeps_tab}
        self._picker, self._dice = picker, dice
        self._noticed: dict[Hashable, tuple[float, float]] = {}  # when, and their pace for it

    def work(self, link: Link) -> int:
        """Looks once, and makes the calls that are due. Gives how many were."""
        calls = self.calls(link.get("/v1/tickets")["tickets"], link.get("/v1/bills")["bills"])
        for call in calls:
            try:
                self.hear(call, link.send(call.method, call.path, call.body))
            except Refused as refusal:
                if not CLASH.search(str(refusal)):
                    raise
        return len(calls)

    def close_up(self, link: Link) -> None:
        """A party's sales count only once its bill is closed."""
        self.is_closing = True
        while self.work(link):
            pass
        self.is_closing = False

    def calls(self, tickets: list[Json], bills: list[Json]) -> list[Call]:
        waiting = [t for t in tickets if not t["done"] and t["table"] in self.tables]
        own = {bill["id"]: bill for bill in bills if bill["table"] in self.tables}
        new = [t for t in waiting if t["serial"] not in self._noticed and _is_round(t)]
        self._notice([*(t["serial"] for t in waiting), *map(_stage, own.values())])
        ticks = (call for ticket in waiting for call in self._ticks(ticket))
        changes = (
            call
            for ticket in new
            if ticket["bill"] in own and not self.is_closing
            for call in self._changes(ticket, own)
        )
        return [*changes, *self._closings(waiting, own), *ticks]

    def hear(self, call: Call, answer: Json) -> None:
        """For staff who keep notes."""

    def skip(self, seconds: float) -> None:
        """As if that much time had passed."""
        self._noticed = {key: (at - seconds, pace) for key, (at, pace) in self._noticed.items()}

    def _notice(self, keys: list[Hashable]) -> None:
        now, known = time.monotonic(), self._noticed
        self._noticed = {
            key: known.get(key) or (now, self.pace_s * self._dice.uniform(0.6, 1.4)) for key in keys
        }

    def _is_due(self, key: Hashable, paces: float, soonest_s: float = 0) -> bool:
        since, pace_s = self._noticed[key]
        return self.is_closing or time.monotonic() - since >= max(paces * pace_s, soonest_s)

    def _ticks(self, ticket: Json) -> Iterator[Call]:
        serial, path = ticket["serial"], f"/v1/tickets/{ticket['serial']}"
        if _asks_to_pay(ticket) and not self.is_closing:
            return
        if self.is_closing or not (_is_round(ticket) and ticket["lines"]):
            if self._is_due(serial, _ANSWERED):
                yield Call("tick", "PUT", path, {"done": True})
            return
        for station, reached in _REACHED.items():
            states = (line["stations"].get(station, "served") for line in ticket["lines"])
            due = max(step for step, paces in enumerate(reached) if self._is_due(serial, paces))
            if min(map(_STATES.index, states)) < due:
                body = {"station": station, "state": _STATES[due]}
                yield Call("tick", "PUT", f"{path}/state", body)

    def _closings(self, waiting: list[Json], bills: dict[int, Json]) -> Iterator[Call]:
        """Once all is served, and the table has asked to pay or has long gone quiet."""
        eating = {ticket["bill"] for ticket in waiting if _is_round(ticket)}
        asking = (ticket for ticket in waiting if _asks_to_pay(ticket))
        paying = {ticket["bill"] for ticket in asking if self._is_due(ticket["serial"], _ANSWERED)}
        for id, bill in bills.items():
            is_quiet = self._is_due(_stage(bill), _FORGOTTEN, _SOONEST_FORGOTTEN_S)
            if id not in eating and (id in paying or is_quiet):
                yield Call("close", "POST", f"/v1/bills/{id}/close", {"total": bill["total"]}, id)

    def _changes(self, ticket: Json, bills: dict[int, Json]) -> Iterator[Call]:
        dice, id = self._dice, ticket["bill"]
        (name,) = dice.choices([*_ODDS, ""], [*_ODDS.values(), 1 - sum(_ODDS.values())])
        path, others = f"/v1/bills/{id}", [other for other in bills if other != id]
        lines = [line["id"] for line in bills[id]["lines"] if line["ticket"] == ticket["id"]]
        if name in _REASONS and lines:
            reason = {"reason": dice.choice(_REASONS[name])}
            yield Call(name, "POST", f"{path}/lines/{dice.choice(lines)}/{name}", reason, id)
        elif name == "spoken order" and (spoken := self._spoken(bills[id])):
            order = {"id": uuid.uuid4().hex, "bill": id, "lines": spoken}
            yield Call(name, "POST", "/v1/bills", order, id)
        elif name == "move" and (free := self._with_bills - {b["table"] for b in bills.values()}):
            yield Call(name, "PATCH", path, {"table": dice.choice(sorted(free))}, id)
        elif name == "merge" and others:
            merging = {"into": dice.choice(others), "keeps_tablet": dice.random() < 0.5}
            yield Call(name, "POST", f"{path}/merge", merging, id)

    def _spoken(self, bill: Json) -> list[Json]:
        safe = self._picker.on_sale(bill["excluded"])
        return self._picker.lines(safe and [self._dice.choice(safe)], self._dice, bill["excluded"])


def _is_round(ticket: Json) -> bool:
    return bool(ticket["kind"] == "order" and ticket["origin"] != "closed")


def _asks_to_pay(ticket: Json) -> bool:
    """Closing its bill ticks it off."""
    return ticket["kind"] == "bill" and ticket["bill"] is not None


def _stage(bill: Json) -> tuple[int, int]:
    return bill["id"], len(bill["lines"])
