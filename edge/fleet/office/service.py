"""Head office in the serving process, which has neither the broker nor the signing key."""

import threading
import time
from pathlib import Path

from edge.core.errors import NotFound
from edge.fleet.office import dashboard, database
from edge.fleet.office.dashboard import Dashboard
from edge.fleet.office.database import Office

_LONGEST_KEPT_S = 30  # stores fall silent, and days end, with no commit
_QUICK_S = 0.03
_REST_RATIO = 10


class HeadOffice:
    """It does nothing in a folder that is only a restaurant's."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.RLock()
        self._office: Office | None = None
        self._dashboard: Dashboard | None = None
        self._version, self._built_at, self._took_s = -1, 0.0, 0.0

    @property
    def is_here(self) -> bool:
        return self._office is not None or database.is_in(self._folder)

    def require(self) -> None:
        if not self.is_here:
            raise NotFound("not_head_office", "this is not a chain's head office")

    @property
    def office(self) -> Office:
        if self._office and not self._office.is_replaced:
            return self._office
        self.require()
        with self._lock:
            if not self._office or self._office.is_replaced:
                self.close()
                self._office, self._version = Office(self._folder), -1
            return self._office

    @property
    def dashboard(self) -> Dashboard:
        """A small chain's is up to date. A large one's is as `run` last left it."""
        if self._dashboard and self._took_s > _QUICK_S:
            return self._dashboard
        return self._refreshed()

    def run(self) -> None:
        if self.is_here and time.monotonic() - self._built_at > _REST_RATIO * self._took_s:
            self._refreshed()

    def close(self) -> None:
        if self._office:
            self._office.close()

    def _refreshed(self) -> Dashboard:
        with self._lock:
            version, began = (office := self.office).data_version(), time.monotonic()
            is_fresh = version == self._version and began - self._built_at < _LONGEST_KEPT_S
            if not (self._dashboard and is_fresh):
                spent = time.thread_time()
                self._dashboard, self._version = dashboard.build(office), version
                self._built_at, self._took_s = began, time.thread_time() - spent
            return self._dashboard
