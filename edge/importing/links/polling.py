"""The serving appliance's link: a round each minute, on a thread of its own, since it waits."""

import logging
import threading
import time
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from edge.core import priority
from edge.core.errors import MaitreError, NeedsRepair
from edge.core.settings import now
from edge.core.wording import Notice, notice
from edge.db import Db
from edge.importing.links import storing
from edge.importing.links.model import Connection, LinkRefused, Stopping, Vendor

if TYPE_CHECKING:
    from edge.importing.links.syncing import Link

EVERY_S, THOROUGH_EVERY_S = 60, 3600
_AFTER_A_REFUSAL_S = 900  # a service may lock out a client that keeps signing in wrongly
_LASTING_S = 1800
_STOP_WAIT_S = 2
_NO_CREDENTIALS = notice(
    "till_credentials_gone",
    "The till must be connected again, since no backup holds its credentials",
)

log = logging.getLogger(__name__)


class Status(NamedTuple):
    vendor: Vendor | None = None  # None if no till is linked
    connection: Connection | None = None
    synced_at: datetime | None = None
    is_syncing: bool = False
    reading_day: datetime | None = None
    fault: Notice | None = None
    is_down: bool = False  # the fault has lasted, or will not pass by itself
    problems: tuple[Notice, ...] = ()
    has_tried: bool = False


class _Round(NamedTuple):
    connection: Connection | None = None
    synced_at: datetime | None = None
    problems: tuple[Notice, ...] = ()
    fault: Notice | None = None
    down_at: float = 0  # by the timer


class Poller:
    def __init__(self, db: Db) -> None:
        self._db, self._last = db, _Round()
        self._link: Link | None = None
        self._thread: threading.Thread | None = None
        self._stopping, self._turn = threading.Event(), threading.Lock()
        self._due_at = self._thorough_at = 0.0

    def run(self) -> None:
        """Starts a round, if one is due."""
        with self._turn:
            if self._is_syncing or not (connection := self._connection()):
                return
            if connection != self._last.connection:
                self._due_at = self._thorough_at = 0.0
            if time.monotonic() >= self._due_at:
                self._thread = threading.Thread(
                    target=self._sync, args=[connection], name="till link", daemon=True
                )
                self._thread.start()

    def sync_now(self) -> None:
        self._due_at = self._thorough_at = 0.0
        self.run()

    def interrupt(self) -> None:
        """Ends the round under way, so that the link can be changed."""
        with self._turn:
            self._stopping.set()
            if self._thread:
                self._thread.join(_STOP_WAIT_S)
            self._stopping, link, self._link = threading.Event(), self._link, None
            self._due_at = time.monotonic() + EVERY_S
        if link:
            link.close()

    def status(self) -> Status:
        with self._db.read() as tx:
            progress = storing.PROGRESS.get(tx)
        if not (connection := self._connection()):
            gone = Status(fault=_NO_CREDENTIALS, is_down=True, has_tried=True)
            return gone._replace(vendor=progress.vendor) if progress else Status()
        last = self._last if self._last.connection == connection else _Round()
        stored = progress.synced_at if progress and progress.account == connection.account else None
        return Status(
            *(connection.vendor, connection, last.synced_at or stored, self._is_syncing),
            reading_day=link.reading_day if (link := self._link) else None,
            fault=last.fault,
            is_down=bool(last.fault) and time.monotonic() >= last.down_at,
            problems=last.problems,
            has_tried=bool(last.connection),
        )

    @property
    def _is_syncing(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def _connection(self) -> Connection | None:
        try:
            return storing.connection(self._db.folder)
        except NeedsRepair:
            return None

    def _sync(self, connection: Connection) -> None:
        from edge.importing.links.syncing import Link  # few restaurants need its memory

        priority.lower()
        began, wait_s = time.monotonic(), EVERY_S
        try:
            if not ((link := self._link) and link.connection == connection):
                link = self._link = Link(self._db, connection, self._stopping)
            synced = link.sync(is_thorough := began >= self._thorough_at)
            self._thorough_at = began + THOROUGH_EVERY_S if is_thorough else self._thorough_at
            self._last = _Round(connection, now(), tuple(synced.problems))
        except Stopping:
            return
        except LinkRefused as error:
            self._fail(connection, error.notice, began)
            wait_s = _AFTER_A_REFUSAL_S
        except MaitreError as error:
            self._fail(connection, error.notice, began + _LASTING_S)
        except Exception:
            log.exception("The till link failed, and will be tried again")
            why = notice("till_link_broken", "an internal error, which is in the log")
            self._fail(connection, why, began + _LASTING_S)
        self._due_at = time.monotonic() + wait_s

    def _fail(self, connection: Connection, why: Notice, down_at: float) -> None:
        last = self._last if self._last.connection == connection else _Round(connection)
        if why != last.fault:
            log.warning("Till link: %s", why)
        self._last = last._replace(
            fault=why, down_at=min(down_at, last.down_at) if last.fault else down_at
        )
