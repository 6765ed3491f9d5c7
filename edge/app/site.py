"""What the server serves: a data folder, and its appliance once there is a restaurant in it."""

import logging
import os
import signal
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from edge.access.model import Login
from edge.app.appliance import WARM_UP_S, Appliance
from edge.core.errors import NotSetUp
from edge.db import Db
from edge.runtime.tasks import PeriodicTask, Runtime, TaskLane
from edge.system.backup import repair
from edge.system.first_run import DemoLinks, FirstRun

# Enough for a short history to load. With a long one, the first polls get the saved rankings.
_FIRST_POLLS_WAIT_S = 0.15
_REPAIR_AGAIN_S = range(1, 900)

log = logging.getLogger(__name__)


class Site:
    def __init__(self, folder: Path, appliance: Appliance | None = None) -> None:
        self.first_run, self.demo = FirstRun(folder), DemoLinks.read(folder)
        self._appliance, self._lock, self._cleanup = appliance, threading.Lock(), ExitStack()
        self._repair_at, self._repair_wait_s = 0.0, _REPAIR_AGAIN_S.start
        # Apart from the appliance's runtime, which this stops and replaces.
        watching = PeriodicTask("watching the database", self._watch_database, every_s=0.25)
        self._watcher = Runtime(TaskLane("database", watching))

    @property
    def appliance(self) -> Appliance | None:
        """A restaurant may appear at any time, from the first-run page or from `maitre init`."""
        return self._appliance or (self.open() if self.first_run.has_restaurant else None)

    def open(self) -> Appliance:
        if self._appliance:
            return self._appliance
        with self._lock:
            if not self.first_run.has_restaurant:
                raise NotSetUp(
                    "not_set_up", "this appliance is not set up yet; open its address in a browser"
                )
            return self._appliance or self._start(_FIRST_POLLS_WAIT_S)

    def open_if_set_up(self) -> None:
        """From now on the folder is watched, too."""
        repair.repairing(self.first_run.folder, lambda: self.appliance)
        self._watcher.start()

    def close(self) -> None:
        self._watcher.stop()
        self._cleanup.close()

    def _start(self, wait_s: float) -> Appliance:
        with ExitStack() as started:
            feed = self._appliance.feed if self._appliance else None
            appliance = Appliance(started.enter_context(Db(self.first_run.folder)), feed)
            appliance.start(wait_s)
            started.callback(appliance.stop)
            self._appliance, self._cleanup = appliance, started.pop_all()
        return appliance

    def _watch_database(self) -> None:
        """The old appliance answers polls until the new one is warm. It can store nothing."""
        if self._appliance and self._appliance.db.needs_new_process:
            os.kill(os.getpid(), signal.SIGTERM)  # gunicorn starts another worker
            return
        if self._appliance and self._appliance.db.damage() and time.monotonic() >= self._repair_at:
            self._repair(self._appliance.db)
        if self._appliance and self._appliance.db.is_replaced and self.first_run.has_restaurant:
            log.info("Loading the restored data")
            with self._lock:
                old = self._cleanup
                self._start(WARM_UP_S)
            old.close()

    def _repair(self, db: Db) -> None:
        """A try reads the whole database and holds uploads up, so one that fails waits longer."""
        self._repair_wait_s = min(2 * self._repair_wait_s, _REPAIR_AGAIN_S.stop)
        self._repair_at = time.monotonic() + self._repair_wait_s
        repair.repair_database(self.first_run.folder)
        db.forget_damage()
        self._repair_wait_s = _REPAIR_AGAIN_S.start

    @property
    def is_owned(self) -> bool:
        return bool(self.appliance and self.appliance.access.current.has_logins)

    @property
    def origins(self) -> tuple[str, ...]:
        return self._appliance.access.current.origins if self._appliance else ()

    def login_of(self, token: str) -> Login | None:
        return self.appliance.access.current.login_with(token) if self.appliance else None
