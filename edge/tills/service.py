"""The running feed. It outlives its appliance, so a restore drops no connection and no order."""

import logging
import os
import threading
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from edge.core import limits
from edge.core.clock import Clocks, uptime
from edge.core.clock_votes import TOLERANCE
from edge.core.errors import BadInput, MaitreError
from edge.core.wording import Notice, notice
from edge.db import Db, Tx, changes
from edge.lanes.service import Lanes
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot
from edge.sales.intake import Batch
from edge.sales.model.uploads import Result, Status
from edge.tills import sql, storing
from edge.tills.listener import Listener
from edge.tills.model.events import Heard, OrderEvent, Reader
from edge.tills.model.orders import Change, Clear, Sale, Show
from edge.tills.model.recognising import REMEMBERED, KnownOrders
from edge.tills.model.setup import FeedSetup
from edge.tills.model.status import FeedStatus, Hearing
from edge.tills.model.tracker import Tracker

_STORED_AT_ONCE = 50

log = logging.getLogger(__name__)


class Host(NamedTuple):
    """What the feed needs of an appliance."""

    db: Db
    setup: ConfigSnapshot[FeedSetup]
    config: ConfigSnapshot[MenuConfig]
    lanes: Lanes
    store: Callable[[Callable[[Tx], Batch]], list[Result]]


class TillFeed:
    def __init__(self, host: Host) -> None:
        self.host, self._hearing = host, Hearing()
        self._lock, self._switching, self._storing = (threading.Lock() for _ in range(3))
        self._tracker = Tracker(KnownOrders(host.config.current.settings.business_day))
        self._listener: Listener | None = None
        self._opened_as: object = None
        self._has_remembered = False
        self._since_connecting = Counter[str]()  # messages, by address
        self._waiting: dict[tuple[str, datetime], Sale] = {}
        self._cannot_listen: Notice | None = None
        self._cannot_store: Notice | None = None

    @property
    def problem(self) -> str | None:
        problem = self._cannot_listen or self._cannot_store
        return str(problem) if problem else None

    @property
    def status(self) -> FeedStatus:
        listener, heard, lag = self._listener, self._hearing, self._tracker.known.clock.lag
        setup = self.host.setup.current
        said = {word.casefold() for word in setup.finishing + setup.cancelling}
        return FeedStatus(
            setup=setup,
            port=listener.port if listener else None,
            problem=self.problem,
            connections=len(listener.connections) if listener else 0,
            messages=heard.messages,
            waiting=len(self._waiting),
            clock_behind_s=round(lag.total_seconds()) if lag and abs(lag) > TOLERANCE else 0,
            terminals=list(heard.terminals.values()),
            unknown_states=[
                s for s in heard.unknown_states.latest if s.what.casefold() not in said
            ],
            faults=heard.faults.latest,
            refused=[each for each in heard.refused.latest if not self.is_till(each.what)],
        )

    def save(self, who: str, change: Callable[[FeedSetup], FeedSetup]) -> FeedStatus:
        """`change` is given the saved set-up, inside the transaction."""
        with self.host.setup.change() as tx:
            if (new := change(old := sql.setup(tx)).checked()) != old:
                sql.put_setup(tx, new)
                changes.log(tx, self._now(), who, _what_changed(old, new))
        self.follow_setup()
        return self.status

    def follow_setup(self) -> None:
        """Opens or closes the port. One that is in use is tried again at the next call."""
        with self._switching:
            setup = self.host.setup.current
            wanted = (setup.endpoint, setup.format, setup.decimals) if setup.enabled else None
            if wanted != self._opened_as:
                self._stop_listening()
                if wanted and self._listen(*setup.endpoint):
                    self._opened_as = wanted
            elif not wanted:
                self._cannot_listen = None

    def store(self) -> None:
        """The till is never told, so an order waits here for as long as the disk refuses it."""
        with self._lock:
            self._apply(self._tracker.expire(uptime()))
            due = list(self._waiting.items())[:_STORED_AT_ONCE]
        with self._storing:
            try:
                for key, sale in due:
                    self._store(key, sale)
                self._cannot_store = None
            except MaitreError as error:
                self._cannot_store = notice(
                    "feed_waits", "The till's orders wait in memory: {why}", why=error.notice
                )

    def stop(self) -> None:
        with self._switching:
            self._stop_listening()
        with self._lock:
            self._apply(self._tracker.stop())
        while self._waiting:
            self.store()
            if self._cannot_store:
                log.error("%d of the till's orders could not be stored", len(self._waiting))
                return

    @property
    def has_room(self) -> bool:
        return len(self._waiting) < limits.FEED_WAITING_ORDERS

    def is_till(self, address: str) -> bool:
        return address in self.host.setup.current.addresses

    def connected(self, address: str) -> Reader | None:
        if not self.is_till(address):
            self._hearing.refused.note(address, self._now())
            return None
        with self._lock:
            if self._since_connecting.pop(address, 0) != 1:  # some tills connect for each message
                self._tracker.note_gap(address)
        return self.host.setup.current.reader(self.host.config.current.settings.currency)

    def heard(self, address: str, heard: Heard) -> None:
        setup, clock = self.host.setup.current, self.host.config.current.clock
        with self._lock:
            self._since_connecting[address] += 1
            if isinstance(heard, OrderEvent):
                event, lane, now = setup.as_meant(heard), setup.lane_of(heard.terminal), clock.now()
                clocks = Clocks(now, None, clock.is_sure)
                self._apply(self._tracker.hear(event, address, lane, clocks))
                self._hearing.note(event, address, lane, now)
            else:
                self._tracker.note_gap(address)
                self._note_fault(heard)

    def _apply(self, found: list[Change]) -> None:
        for change in found:
            match change:
                case Show():
                    self._show(change)
                case Clear():
                    self.host.lanes.clear(*change)
                case Sale():
                    self._waiting[change.id, change.at] = change

    def _show(self, show: Show) -> None:
        try:
            self.host.lanes.fill(*show)
        except BadInput as fault:
            self._note_fault(fault)

    def _store(self, key: tuple[str, datetime], sale: Sale) -> None:
        with self._lock:
            if self._waiting.get(key) is not sale:
                return
            self._waiting[key] = self._waiting.pop(key)  # so that one that fails holds up no other
        results = self.host.store(partial(storing.batch, self.host.config.current.settings, sale))
        with self._lock:
            if self._waiting.get(key) is sale:
                del self._waiting[key]
            for result in results:
                if result.status in (Status.CONFLICT, Status.REJECTED):
                    self._note_fault(_refusal(result))

    def _listen(self, host: str, port: int) -> bool:
        self._remember()
        try:
            self._listener, self._cannot_listen = Listener(host, port, self), None
        except OSError as error:
            why = os.strerror(error.errno or 0).lower()
            self._cannot_listen = notice(
                "feed_port", "The till's feed cannot use port {port}: {why}.", port=port, why=why
            )
        return bool(self._listener)

    def _stop_listening(self) -> None:
        if self._listener:
            self._listener.stop()
        self._listener = self._opened_as = None

    def _remember(self) -> None:
        if not self._has_remembered:
            with self.host.db.read() as tx, self._lock:
                for id, at, arrived_at in sql.latest_orders(tx, REMEMBERED):
                    self._tracker.known.remember(id, at, Clocks(arrived_at, None, True))
            self._has_remembered = True

    def _note_fault(self, fault: object) -> None:
        self._hearing.faults.note(str(fault), self._now())

    def _now(self) -> datetime:
        return self.host.config.current.clock.now()


def _refusal(result: Result) -> Notice:
    return notice(
        "feed_refused", "Order {id} was not stored: {why}", id=result.id, why=result.reason
    )


def _what_changed(old: FeedSetup, new: FeedSetup) -> str:
    if old.enabled == new.enabled:
        return "Changed the till feed's set-up."
    return f"Switched the till feed {'on' if new.enabled else 'off'}."
